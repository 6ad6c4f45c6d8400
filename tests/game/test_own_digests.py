"""The digest of an operator's table, and the same table as JSON."""

import json
from copy import deepcopy
from dataclasses import replace

import pytest
import tomlkit

from croupier.game.table.cache import TableCache
from croupier.game.table.catalog import load_catalog
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.describe import describe
from croupier.game.table.export import document_of, tables_in
from croupier.messages.requests import Bounds, Limits, Table
from tests.support.cases import catalog_with, example_files
from tests.support.plain_digest import digest_of
from tests.support.server import ROOT
from tests.support.sheets import GAMES

GAME = tomlkit.loads("""
[rule_set]
wheel = { clockwise = "0 3 1 4 2 5 6", red = "1 3 5", green = "0", sectors = { arc = "0 3 1" } }
zero_rule = "half"
offers = { announced = true }
spares = { 0 = "odd" }
named_bets = { pair = "1-2 5" }
aliases = { first_one = "1" }
limits = { min = 2, max = 90, inside_min = 3, total_min = 4, total_max = 99, step = 2, max_win = 500 }
felt.grid = { pockets = "1..6", columns = 3, y = 100 }
felt.rails = { x = [0] }
felt.outside = { odd = { kind = "even_money", pockets = "1 3 5" }, ends = { pockets = "1 6" } }
felt.cells = { 0 = { x = 0, y = 0, width = 300 }, odd = { x = 0, y = 400 } }

[payout_table]
max_boost = "20:1"
payouts = { straight = "4:1", split = "2:1", even_money = "1:1", special = "2:1" }
position_payouts = { 1-2 = "3:2" }
boost_plan = { counts = { 0 = 9, 1 = 1 }, odds = { "10:1" = 3, "20:1" = 1 } }
""").unwrap()

CHANGES = [
    'rule_set.wheel.clockwise = "0 1 3 4 2 5 6"',
    'rule_set.wheel.red = "1 3"',
    'rule_set.wheel.green = "0 6"',
    'rule_set.wheel.sectors.arc = "0 3"',
    'rule_set.spares.0 = "odd ends"',
    "rule_set.spares.0 = []",
    'rule_set.named_bets.pair = "5 1-2"',
    'rule_set.named_bets.pair = "1-2 5 5"',
    'rule_set.named_bets.more = "1"',
    'rule_set.aliases.first_one = "2"',
    'rule_set.aliases.another = "1"',
    "rule_set.zero_combinations = false",
    "rule_set.offers.special = false",
    *(f"rule_set.limits.{name} = {bound + 1}" for name, bound in GAME["rule_set"]["limits"].items()),
    "rule_set.limits.by_kind.special.max = 5",
    "rule_set.felt.grid.columns = 2",
    "rule_set.felt.grid.gap = 1",
    'rule_set.felt.grid.pockets = "3 2 1 6 5 4"',
    "rule_set.felt.rails.x = [300]",
    "rule_set.felt.rails = { x = [], y = [0] }",
    'rule_set.felt.outside.ends.pockets = "3 4"',
    'rule_set.felt.outside.odd.kind = "special"',
    *(f"rule_set.felt.cells.odd.{name} = 401" for name in ("x", "y", "width", "height")),
    'rule_set.felt.cells.odd.color = "red"',
    "rule_set.felt.cells.ends = { x = 0, y = 600 }",
    "rule_set.felt.cells.1-2 = { x = 0, y = 600 }",
    'payout_table.max_boost = "21:1"',
    'payout_table.payouts.special = "1:1"',
    'payout_table.position_payouts.1-2 = "1:1"',
    'payout_table.position_payouts.1-2-3 = "1:1"',
    "payout_table.boost_plan = false",
    "payout_table.boost_plan.counts.1 = 2",
    "payout_table.boost_plan.counts.2 = 1",
    'payout_table.boost_plan.odds."10:1" = 4',
    'payout_table.boost_plan.odds."11:1" = 1',
    'rule_set.wheel = { repeats = true, clockwise = "0 3 1*2 4 2 5 6" }',
    'rule_set.wheel = { repeats = true, clockwise = "0 3 1*3 4 2 5 6" }',
    'rule_set.wheel = { repeats = true, clockwise = "0 3 1 4 2 1 5 6" }',
    'payout_table.boosted_kinds = "split"',
]
REWRITINGS = [
    'rule_set.description = "Other words"',
    'payout_table.description = "Other words"',
    'rule_set.felt.cells.odd.label = "Impair"',
    'rule_set.wheel = { clockwise = [4, 2, 5, 6, 0, 3, 1], red = ["5", "3", "1"], green = 0 }',
    'rule_set.felt.grid.pockets = "1, 2, 3, 4..6"',
    "rule_set.felt.rails.x = [0, 0]",
    "rule_set.felt.grid.pockets = '1..5'\nrule_set.felt.cells.6 = { x = 200, y = 200 }",
    'rule_set.felt.outside.ends = { kind = "special", pockets = [6, 1] }',
    'rule_set.spares.0 = ["IMPAIR"]',
    'rule_set.named_bets.pair = ["2-1", 5]',
    'rule_set.aliases.first_one = "number 1"',
    "rule_set.limits.by_kind.split.max = 90",
    'payout_table.position_payouts = { 1-2 = "6:4", 2-3 = "2:1" }',
    'payout_table.payouts.dozen = "2:1"',
    'payout_table.position_payouts.1-2 = "1.5:1"',
    "rule_set.balls = 1",
    "rule_set.wheel.repeats = true",
    'rule_set.wheel = { repeats = true, clockwise = "0*1 3 1*1 4 2 5 6" }',
    'rule_set.wheel.tints.1 = "#123456"',
    'rule_set.felt.cells.odd.tint = "#123456"',
    "rule_set.felt.outside.ends.same_pocket = false",
    "payout_table.boosted_kinds = []",
    "payout_table.boosted_kinds = false",
    'payout_table.boosted_kinds = "line basket"',  # The first has no price, and the second no spot.
]

TWO_BALLS = {
    "rule_set": GAME["rule_set"] | {"zero_rule": "lose", "balls": 2},
    "payout_table": {key: GAME["payout_table"][key] for key in ("payouts", "position_payouts")},
}
CHANGES_TO_TWO_BALLS = [
    "rule_set.balls = 1",
    "rule_set.felt.outside.ends.same_pocket = true",
    'payout_table.both_payouts.straight = "5:1"',
    'payout_table.both_payouts.straight = "6:1"',
    'payout_table.both_payouts.special = "5:1"',
    'payout_table.both_payouts.corner = "5:1"',
    'payout_table.both_payouts.split = "2:1"',  # This is the usual price of every split but 1-2.
]
REWRITINGS_OF_TWO_BALLS = [
    'payout_table.both_payouts.straight = "8:2"',
    'payout_table.both_payouts.dozen = "5:1"',
    'payout_table.both_payouts.corner = "5:1"\nrule_set.offers.corner = false',
]


def laid_over(base, changes):
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: laid_over(base.get(key), value) for key, value in changes.items()}


def tables_with(directory, files):
    return TableCache(catalog_with(directory, files))


def digests_after(directory, game, changes):
    files = {}
    for number, change in enumerate(["", *changes]):
        file, name = deepcopy(laid_over(game, tomlkit.loads(change).unwrap())), f"a.{number}"
        file["rule_set"] |= {"name": name, "payout_table": name}
        file["payout_table"]["name"] = name
        files[name] = tomlkit.dumps(file)
    tables = tables_with(directory, files)
    return [tables.find(Table(name, allow_player_edge=True)).digest for name in files]


@pytest.mark.parametrize(("game", "changes"), [(GAME, CHANGES), (TWO_BALLS, CHANGES_TO_TWO_BALLS)])
def test_every_part_of_a_file_changes_the_digest(tmp_path, game, changes):
    digests = digests_after(tmp_path, game, changes)

    assert [
        change for change, digest in zip(changes, digests[1:], strict=True) if digests.count(digest) > 1
    ] == []


@pytest.mark.parametrize(("game", "changes"), [(GAME, REWRITINGS), (TWO_BALLS, REWRITINGS_OF_TWO_BALLS)])
def test_the_same_game_in_other_words_keeps_its_digest(tmp_path, game, changes):
    first, *others = digests_after(tmp_path, game, changes)

    assert [change for change, digest in zip(changes, others, strict=True) if digest != first] == []


def test_a_built_in_wheel_spelt_out_keeps_its_digest(tmp_path):
    spelt_out = tomlkit.loads(
        (ROOT / "service/croupier/game/presets/wheels/single.toml").read_text()
    ).unwrap()
    rule_set = spelt_out | {"name": "a.b", "offers": {"announced": True}}

    tables = tables_with(tmp_path, {"a": tomlkit.dumps({"rule_set": rule_set})})

    assert tables.find(Table("a.b")).digest == tables.find(Table("european")).digest


def test_a_built_in_wheel_without_its_sectors_is_another_wheel(tmp_path):
    spelt_out = tomlkit.loads(
        (ROOT / "service/croupier/game/presets/wheels/single.toml").read_text()
    ).unwrap()
    del spelt_out["wheel"]["sectors"]
    rule_set = spelt_out | {"name": "a.b", "offers": {"announced": True}}

    tables = tables_with(tmp_path, {"a": tomlkit.dumps({"rule_set": rule_set})})

    # This table refuses voisins, which european takes, so the two must not share a digest.
    game = replace(GAMES["european"], layout=replace(GAMES["european"].layout, sectors={}))
    pinned = "sha256:375cefcfbd738d6991075d644dfb77819ce812912f57859635e8d285df386d40"
    assert tables.find(Table("a.b")).digest == pinned == digest_of(game)


def test_each_table_lists_its_named_bets_in_its_own_order(tmp_path):
    start = '[rule_set]\nextends = "american"\noffers.announced = true\n'
    files = {a + b: f'{start}name = "x.{a}"\nnamed_bets = {{ {a} = 1, {b} = 1 }}' for a, b in ("ab", "ba")}

    tables = tables_with(tmp_path, files)

    assert [describe(tables.find(Table(name))).named_bets[0].position for name in ("x.a", "x.b")] == [
        "a",
        "b",
    ]


def test_a_file_and_a_request_that_resolve_alike_share_a_digest(tmp_path):
    limits = Limits(min=5, max=100, total_max=500, by_kind={"straight": Bounds(1, 20)})
    asked = Table("european", limits=limits, position_payouts={"17": "30:1", "0-1-2-3": "6:1", "1": "35:1"})

    tables = tables_with(tmp_path, example_files())

    assert tables.find(asked).digest == tables.find(Table("test.layers")).digest


@pytest.mark.parametrize("overrides", [{}, {"limits": Limits(max_win=7), "position_payouts": {"1": "2:3"}}])
def test_every_table_survives_json(tmp_path, overrides):
    game = laid_over(
        GAME, {"rule_set": {"name": "a.b", "payout_table": "a.b"}, "payout_table": {"name": "a.b"}}
    )
    game = laid_over(game, {"rule_set": {"wheel": {"green": 0, "red": [1, "3"]}}})
    tables = tables_with(tmp_path, example_files() | {"a": tomlkit.dumps(game)})

    for name in load_catalog(tmp_path).rule_sets:
        table = tables.find(Table(name, allow_player_edge=True, **overrides))
        document = json.loads(json.dumps(document_of(table.rule_set, table.payouts)))

        assert describe(CompiledTable(*tables_in(document))) == describe(table)


def test_an_alias_is_in_its_normal_form_unless_it_is_a_list_of_pockets(tmp_path):
    aliases = {"Côté_Rouge2": "red", " 1, 6 ": "1-2-3-4-5-6"}
    file = {"rule_set": {"name": "a.b", "extends": "european", "aliases": aliases}}

    tables = tables_with(tmp_path, {"a": tomlkit.dumps(file)})

    game = replace(GAMES["european"], aliases={"cote-rouge-2": "red", "1, 6": "1-2-3-4-5-6"})
    assert tables.find(Table("a.b")).digest == digest_of(game)
