"""Published chances and house edges."""

from fractions import Fraction

import pytest

from croupier import Rules, Table
from croupier.game.table.edge import Edges, spots_favouring_the_player, worth_by_depth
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


def test_the_edge_of_a_spot_whose_own_price_beats_some_of_its_shares(engine):
    # Boosted, the split returns 25.25 or its share of 25, 50, 100, 150, 200 or 250: 52.15 on average.
    table = {"rule_set": "example.shared-boosts", "payouts": {"split": "24.25:1"}, "allow_player_edge": True}
    returned = Fraction(2, 37) * (Fraction(34, 37) * Fraction("25.25") + Fraction(3, 37) * Fraction("52.15"))
    assert edges(engine, table)["split"] == {str(1 - returned)}


def test_the_edge_of_an_announced_bet_is_that_of_its_chips(engine):
    # At 10:1 the trio's edge is 4/37, and it takes 2 of the 9 chips.
    table = engine.tables.find(Table("european", position_payouts={"0-2-3": "10:1"}))
    assert Edges(table).of(table.notation.read_position("voisins")) == Fraction(2 * 4 + 7, 9 * 37)


def test_a_fair_spot_does_not_favour_the_player(engine):
    prices = {"1": "36:1", "2": "37:1"}
    table = engine.tables.find(Table("european", position_payouts=prices, allow_player_edge=True))
    assert [spot.position for spot in spots_favouring_the_player(table)] == ["2"]


def test_a_prisoners_worth_at_each_depth(engine):
    # At depth 1 it is worth a = (18 + b) / 37, and at depth 2, b = 18a / 37.
    table = engine.tables.find(Table("en-prison", rules=Rules(max_prison_depth=2, prison_overflow="lose")))
    worths = worth_by_depth(table.wagers[table.felt.spots["red"]], lambda fate: fate.payout(1351))
    assert worths[1:] == [666, 324]
