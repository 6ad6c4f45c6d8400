"""Callers store digests, so the values here must never change."""

from hashlib import sha256

import pytest

# Worked out from the canonical form in docs/tables.md, apart from the service.
PRESETS = {
    "american": "027071ca5a4d3d960748fff8f22011274550deae4f879717903770ea6805d3f6",
    "milton-bradley-1939": "170b2de61b9a0ed648afae4551a1ababa9444dab3efc00a13071b2936156a94e",
    "atlantic-city": "552d4dded3419d6de6e6e4578180fd25d2eeee755fc246e5903607468339c037",
    "european": "00c8406bd91b8b49ec7cc2fab97d90477fc52e51133cb6a5c7a933ef00dfcbf6",
    "french": "2f991cf20a96283d6539950296bac915314e1fadd2404e0fb1f34e1f98ecbda2",
    "en-prison": "9a64aeed4c65a4d216513add4d7b415d1edec46c57e31463339603cf24f1e44f",
    "triple-zero": "68c42e733fcc88fdfa053990ef1e76b7d646b177bf455e37ad2c6bc3fe5aba4b",
}
CANONICAL_FORM = """\
announced=false
inside_min=20
late_bets=return
max.even_money=500
max.straight=50
max_boost=500:1
max_prison_depth=2
min.even_money=5
min.straight=5
pays.even_money=1:1
pays.straight=29:1
prison_overflow=stay
prison_win=release
rounding=down
spares.0=black,even,high,low,odd,red
wheel=single
zero_combinations=true
zero_rule=prison
"""


def digest(doors, **table):
    return doors.describe({"rule_set": "en-prison"} | table)["rules_digest"]


@pytest.mark.parametrize(("name", "pinned"), PRESETS.items())
def test_a_presets_digest_is_pinned(doors, name, pinned):
    assert digest(doors, rule_set=name) == f"sha256:{pinned}"


def test_the_canonical_form_with_every_sort_of_line(doors):
    others = ["split", "street", "trio", "corner", "line", "dozen", "column", "double_dozen", "double_column"]
    found = digest(
        doors,
        payout_table="multiplier",
        rules={"max_prison_depth": 2, "offers": dict.fromkeys([*others, "announced"], False)},
        limits={"min": 5, "max": 500, "inside_min": 20, "by_kind": {"straight": {"max": 50}}},
    )
    assert found == f"sha256:{sha256(CANONICAL_FORM.encode()).hexdigest()}"


@pytest.mark.parametrize(
    "table",
    [
        {"rule_set": "french", "rules": {"zero_rule": "prison"}},
        {"payouts": {"straight": "70:2"}},
        {"rules": {"offers": {"split": True}}, "payouts": {}, "limits": {"by_kind": {"line": {}}}},
        {"allow_player_edge": True},
    ],
)
def test_tables_that_resolve_alike_have_one_digest(doors, table):
    assert digest(doors, **table) == digest(doors)


def test_every_rule_changes_the_digest(doors):
    rules = {
        "zero_rule": "half",
        "max_prison_depth": 2,
        "prison_overflow": "lose",
        "prison_win": "pay",
        "late_bets": "forfeit",
        "rounding": "refuse",
    }
    tables = [
        {},
        *({"rules": {name: value}} for name, value in rules.items()),
        *({"rules": {"offers": {kind: False}}} for kind in ("trio", "announced")),
        *({"limits": {bound: 5}} for bound in ("min", "max", "inside_min")),
        {"limits": {"by_kind": {"split": {"max": 5}}}},
        {"payouts": {"line": "4:1"}},
        {"max_boost": "50:1"},
    ]
    assert len({digest(doors, **table) for table in tables}) == len(tables)


def test_the_digest_of_a_validation_settles(doors):
    table = {"rule_set": "american", "limits": {"max": 10}}
    expected = {"expect_digest": doors.validate(table)["rules_digest"]}

    assert doors.settle(table | expected, "1")["rules_digest"] == expected["expect_digest"]
    assert (
        doors.settle({"rule_set": "american"} | expected, "1")["violations"][0]["reason"] == "RULES_CHANGED"
    )
