import json
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import tomlkit
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from msgspec import convert
from msgspec.structs import replace

from croupier import Engine, RefusedError, Table, load_catalog
from croupier.cli.options import compiled_table
from croupier.game.table.catalog import Catalog
from croupier.game.table.export import document_of, rule_file_text, tables_in
from tests.support import strategies
from tests.support.cases import catalog_with, example_files
from tests.support.own_games import OwnGame
from tests.support.server import CROUPIER, ROOT, croupier, running_server
from tests.support.traffic import doors_of

CATALOG = load_catalog(ROOT / "docs/examples")
ENGINE = Engine(CATALOG)


def assert_round_trip(table, engine=ENGINE):
    original = engine.describe_table(table)
    text = rule_file_text(compiled_table(engine.catalog, table), "acme.copy", engine.catalog)
    with TemporaryDirectory() as directory:
        Path(directory, "copy.toml").write_text(text, encoding="utf-8")
        copy = Engine(load_catalog(directory)).describe_table(Table("acme.copy", allow_player_edge=True))
    assert copy == replace(original, rule_set="acme.copy", payout_table="acme.copy")
    assert "extends" not in text


@pytest.mark.parametrize("name", CATALOG.rule_sets)
def test_every_preset_and_example(name):
    assert_round_trip(Table(name))


@pytest.mark.parametrize("name", CATALOG.payout_tables)
def test_every_payout_table(name):
    rule_set = name if name in ("example.money-wheel", "example.two-balls") else "european"
    assert_round_trip(Table(rule_set, name, allow_player_edge=True))


def test_a_boost_plan_whose_counts_have_unequal_weights(tmp_path):
    plan = 'boost_plan = { counts = { 0 = 7, 2 = 3, 5 = 1 }, odds = { "49:1" = 2, "99:1" = 5 } }'
    (tmp_path / "a.toml").write_text(f'[payout_table]\nname = "acme.a"\nextends = "multiplier"\n{plan}')
    assert_round_trip(Table("european", "acme.a"), Engine(load_catalog(tmp_path)))


def test_repeats_tints_shared_boosts_and_two_balls_together(tmp_path):
    games = [own for own in map(OwnGame, range(25, 36)) if own.felt.is_legal]
    files = {own.name: tomlkit.dumps(own.as_file()) for own in games}
    engine = Engine(catalog_with(tmp_path, example_files() | files))
    for name in ["test.segments", "test.pairs", "test.sharing", *files]:
        assert_round_trip(Table(name, allow_player_edge=True), engine)


@pytest.mark.parametrize("name", CATALOG.rule_sets)
def test_a_document_keeps_its_names_and_reads_back_through_json(name):
    rules, payouts = tables_in(json.loads(json.dumps(document_of(*named_tables(name)))))
    copy = Engine(Catalog({name: rules}, {payouts.name: payouts}))
    assert copy.describe_table(Table(name)) == ENGINE.describe_table(Table(name))


def named_tables(name):
    return CATALOG.rule_sets[name], CATALOG.payout_tables[CATALOG.rule_sets[name].payout_table]


def some_of(**fields):
    return st.fixed_dictionaries({}, optional=fields)


kinds = st.sampled_from(["straight", "split", "trio", "column", "double_dozen", "even_money", "special"])
low, high = st.integers(1, 9), st.integers(10, 2**63 - 1)
overrides = some_of(
    payout_table=st.sampled_from(list(CATALOG.payout_tables)),
    rules=st.builds(
        dict.__or__,
        strategies.rules,
        some_of(
            late_bets=st.just("forfeit"),
            rounding=st.just("refuse"),
            offers=st.dictionaries(kinds | st.just("announced"), st.booleans()),
        ),
    ),
    payouts=st.dictionaries(kinds, strategies.odds),
    position_payouts=st.dictionaries(st.sampled_from(["number 7", "Rouge", "5, 2", "ODD"]), strategies.odds),
    max_boost=st.just("1000:1"),
    limits=some_of(
        **dict.fromkeys(["min", "inside_min", "total_min", "step"], low),
        **dict.fromkeys(["max", "total_max", "max_win"], high),
        by_kind=st.dictionaries(kinds, some_of(min=low, max=high)),
    ),
)


@settings(max_examples=60)
@given(st.sampled_from(list(CATALOG.rule_sets)), overrides)
def test_random_overrides(name, overrides):
    table = convert({"rule_set": name, "allow_player_edge": True} | overrides, Table)
    try:
        ENGINE.draw_spin(table)
    except RefusedError:
        assume(False)
    assert_round_trip(table)


BASE = """
[rule_set]
name = "acme.base"
extends = "milton-bradley-1939"
felt.cells.red = false
felt.cells.low = false
felt.outside.low = false
spares.00 = ["noir"]
aliases = { "Très \\"rouge\\" \\\\ 赤.1" = "red", cells = "black" }
"""


@pytest.mark.parametrize(
    "keys",
    [
        'description = "\\u001b[2J \\u007f \\n\\t 赤"',
        'wheel = "single"',  # It inherits what 00 spares, and has no 00.
        "felt.cells.red = [{ x = 0, y = 500 }, { x = 600, y = 0, label = '赤' }]",  # Now the last cell.
        "felt.rails = {}\nspares.0 = []",
        "felt.outside.limits = { pockets = ['1', '36'] }\nfelt.cells.limits = { x = 600, y = 0 }",
    ],
)
def test_an_operators_own_files(tmp_path, keys):
    (tmp_path / "base.toml").write_text(BASE, encoding="utf-8")
    (tmp_path / "a.toml").write_text(f'[rule_set]\nname = "acme.a"\nextends = "acme.base"\n{keys}', "utf-8")
    assert_round_trip(Table("acme.a"), Engine(load_catalog(tmp_path)))


def test_a_prisoner_is_played_out_on_a_frozen_table(tmp_path, doors):
    table = {"rule_set": "en-prison", "rules": {"prison_win": "pay"}, "limits": {"max": 500}}
    before = doors.settle(table, "0", [{"position": "red", "stake": 10}])
    digest = before["rules_digest"]

    croupier("export", "--table=-", "--output", tmp_path / "old.toml", stdin=json.dumps(table))
    frozen = {"rule_set": f"frozen.en-prison-{digest[7:15]}", "expect_digest": digest}
    with running_server("--rules-dir", tmp_path) as server, doors_of(server) as later:
        after = later.settle(frozen, "1", carried=before["carried"])

    assert after["totals"]["payout"] == 20


def test_the_file_is_utf8_whatever_the_terminal(tmp_path):
    (tmp_path / "base.toml").write_text(BASE, encoding="utf-8")
    run = croupier("export", "acme.base", "--rules-dir", tmp_path, env={"PYTHONIOENCODING": "ascii"})
    assert "赤" in run.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["french", "--name=old"], "with a dot inside"), (["--table=-"], "not the ones expected")],
)
def test_a_refusal_leaves_no_file(tmp_path, arguments, cause):
    table = '{"rule_set": "french", "expect_digest": "sha256:0"}'
    run = croupier("export", *arguments, "--output", tmp_path / "a.toml", stdin=table)
    assert (run.returncode, cause in run.stderr, list(tmp_path.iterdir())) == (1, True, [])


def test_redirecting_into_the_rules_directory_is_explained(tmp_path):
    with (tmp_path / "a.toml").open("w") as file:
        command = [CROUPIER, "export", "french", "--rules-dir", tmp_path]
        run = subprocess.run(command, stdout=file, stderr=subprocess.PIPE, text=True, timeout=120)
    assert (run.returncode, "use --output" in run.stderr) == (2, True)


def test_a_file_with_other_contents_is_replaced_only_by_force(tmp_path):
    def export(rule_set, *flags):
        return croupier("export", rule_set, "--name=acme.old", "--output", tmp_path / "old.toml", *flags)

    def wheel():
        return len(Engine(load_catalog(tmp_path)).describe_table(Table("acme.old")).wheel)

    assert [export("european").returncode, export("European").returncode] == [0, 0]
    refused = export("american")
    assert (refused.returncode, "--force" in refused.stderr, wheel()) == (1, True, 37)
    assert (export("american", "--force").returncode, wheel()) == (0, 38)
