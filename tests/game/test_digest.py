"""Callers store digests, so the values here must never change."""

from hashlib import sha256

import pytest

from tests.support.plain_digest import digest_of
from tests.support.sheets import EVERY_GAME, table_named

# Worked out from the canonical form in docs/reference/formats.md, apart from the service.
PINNED = {
    "american": "027071ca5a4d3d960748fff8f22011274550deae4f879717903770ea6805d3f6",
    "milton-bradley-1939": "170b2de61b9a0ed648afae4551a1ababa9444dab3efc00a13071b2936156a94e",
    "atlantic-city": "552d4dded3419d6de6e6e4578180fd25d2eeee755fc246e5903607468339c037",
    "european": "00c8406bd91b8b49ec7cc2fab97d90477fc52e51133cb6a5c7a933ef00dfcbf6",
    "french": "2f991cf20a96283d6539950296bac915314e1fadd2404e0fb1f34e1f98ecbda2",
    "en-prison": "9a64aeed4c65a4d216513add4d7b415d1edec46c57e31463339603cf24f1e44f",
    "triple-zero": "68c42e733fcc88fdfa053990ef1e76b7d646b177bf455e37ad2c6bc3fe5aba4b",
    "mini": "d28be8f082c0bcd0ecf253326ae5c7cdd4da333dc9ee28fe50a3a934bfaa8d93",
    "no-zero": "2ee982c53acd2f4f8add68d856048a551b272916e70a4b4d0dfb6253c183744f",
    "multiple-prison": "d7dbd21f3da801f6a4796017c6d023263fcf126fa5f48932791bab5552a5cd4e",
    "european with multiplier": "7f13d2c413ca27fdae927830fc706a3ed272981cd69d65cb61c1c4b0024906a3",
    "european with multiplier-drawn": "5305e8dfbfecc78ea75b72b35832861c506d7bb275ef3b8769bf1ced852d132d",
    "example.boule": "cc2f0118c06793f1a5c201a44f0db8fc903bdb9448b241645a4f663dbc3009fe",
    "example.house": "8060c2a2c9ad98ccfa4f2be35d352fb41279b7706f5c5062d677b3cebf3381c6",
    "example.money-wheel": "0bf3a006e25e2f3a3add29e54502653144a17d4120a9c3b64c5029bdedd33c2d",
    "example.shared-boosts": "78cd6220b6cd2344a0110d5e4fd54e7f321128d3c3a5b5889ad2fdbcb5318b4d",
    "example.two-balls": "0a071804bfcd01431d488f9527f8b4fa11089bc314427dfece7c1a4600f93cdc",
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


@pytest.mark.parametrize("name", EVERY_GAME)
def test_the_digest_of_a_preset_or_an_example_is_pinned(engine, name):
    found = engine.validate(table_named(name))["rules_digest"]
    assert found == f"sha256:{PINNED[name]}" == digest_of(EVERY_GAME[name])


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


def test_boosted_kinds_add_nothing_where_no_pocket_can_be_boosted(engine):
    table = {"rule_set": "american", "rules": {"offers": {"straight": False}}}
    sharing, plain = (digest(engine, **table, payout_table=name) for name in ("test.sharing", "multiplier"))
    assert sharing == plain
