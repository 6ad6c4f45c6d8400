"""Published chances and house edges."""

import pytest

from tests.support.sheets import GAMES


def edges(doors, table):
    found = {}
    for spot in doors.describe(table)["spots"]:
        found.setdefault(spot["kind"], set()).add(spot["house_edge"])
    return found


@pytest.mark.parametrize(
    ("name", "usual", "exceptions"),
    [
        # From Wikipedia's "Roulette".
        ("european", "1/37", {}),
        ("american", "1/19", {"basket": "3/38"}),
        ("triple-zero", "1/13", {}),
        ("french", "1/37", {"even_money": "1/74"}),
        ("en-prison", "1/37", {"even_money": "1/74"}),
        # Calculated.
        ("atlantic-city", "1/19", {"basket": "3/38", "even_money": "1/38"}),
        ("milton-bradley-1939", "1/19", {"even_money": "28/703"}),
    ],
)
def test_the_presets_house_edges(doors, name, usual, exceptions):
    kinds = {kind for kind, _ in GAMES[name].spots.values()}
    assert edges(doors, name) == {kind: {exceptions.get(kind, usual)} for kind in kinds}


@pytest.mark.parametrize(
    ("name", "rules", "edge"),
    [
        ("en-prison", {"prison_overflow": "lose"}, "19/1369"),
        ("en-prison", {"prison_overflow": "lose", "max_prison_depth": 2}, "685/49987"),
        ("en-prison", {"prison_win": "pay"}, "0/1"),
        ("milton-bradley-1939", {"prison_win": "pay"}, "1/37"),
    ],
)
def test_the_edge_of_other_prisons(doors, name, rules, edge):
    assert edges(doors, {"rule_set": name, "rules": rules})["even_money"] == {edge}


def test_the_1939_table_of_chances(doors):
    spots = doors.describe("milton-bradley-1939")["spots"]
    # The sheet prints 12 to 1 for three numbers, which is 35 to 3 rounded.
    printed = {1: "37:1", 2: "18:1", 3: "35:3", 4: "17:2", 6: "16:3", 12: "13:6", 18: "10:9", 24: "7:12"}
    assert {(len(spot["pockets"]), spot["odds_against"]) for spot in spots} == set(printed.items())


def test_a_description_gives_the_rules_in_force(doors):
    limits = {"min": 2, "by_kind": {"straight": {"max": 50}}}
    table = doors.describe(
        {"rule_set": "milton-bradley-1939", "rules": {"rounding": "refuse"}, "limits": limits}
    )

    assert table["spares"] == [
        {"pocket": "0", "positions": ["red", "odd", "high"]},
        {"pocket": "00", "positions": ["black", "even", "low"]},
    ]
    assert (table["rules"]["zero_rule"], table["rules"]["rounding"]) == ("prison", "refuse")
    assert (table["rules"]["offers"]["double_dozen"], table["rules"]["offers"]["announced"]) == (True, False)
    assert (table["zero_combinations"], table["limits"], "max_boost" in table) == (False, limits, False)


def test_the_catalog(doors):
    catalog = doors.call("ListCatalog", {})

    tables = {table["name"]: table for table in catalog["payout_tables"]}
    standard = GAMES["american"].payouts
    later = ["mini", "no-zero", "multiple-prison"]
    assert [rules["name"] for rules in catalog["rule_sets"]] == [*sorted(GAMES), *later]
    assert tables["standard"]["payouts"] == standard
    assert tables["multiplier"]["payouts"] == standard | {"straight": "29:1"}
    assert tables["multiplier"]["max_boost"] == "500:1"
    assert set(standard) - set(tables["milton-bradley-1939"]["payouts"]) == {"zero_split", "trio", "basket"}
