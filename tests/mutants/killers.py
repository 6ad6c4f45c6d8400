"""The tests of the game and the books, in a few large groups, since each mutant collects them again."""

import inspect
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from croupier import Limits, Table, load_catalog
from tests import test_cases
from tests.books import (
    conftest,
    test_accepting,
    test_audit,
    test_books,
    test_corrections,
    test_database,
    test_ledger,
    test_open_files,
    test_report,
    test_report_figures,
    test_sums,
)
from tests.game import (
    test_digest,
    test_documents,
    test_draw,
    test_explanation,
    test_mistakes,
    test_notation,
    test_odds,
    test_own_digests,
    test_own_games,
    test_refusals,
    test_rule_files,
    test_spins,
)
from tests.mutants.plugin import kept_with_the_tables
from tests.support.cases import CASES, InProcess, catalog_with, example_files

# These are small, and have each combination of rules.
RANDOM_GAMES = [own for own in test_own_games.GAMES if own.number in (25, 27, 28, 29, 30, 31, 32, 35, 36)]


def run(tests, **given):
    """Calls each test with each row of its parameters, the `given` values, and its module's own fixtures."""
    for test in tests:
        marks = [mark for mark in getattr(test, "pytestmark", ()) if not rows_of(mark)[0].keys() & given]
        for row in product(*map(rows_of, marks)):
            with ExitStack() as stack:
                call(test, {name: value for part in row for name, value in part.items()} | given, stack)


def call(function, values, stack):
    wanted = inspect.signature(function).parameters
    for name in (name for name in wanted if name not in values):
        if name == "tmp_path":
            values[name] = Path(stack.enter_context(TemporaryDirectory()))
        else:
            values[name] = call((vars(conftest) | function.__globals__)[name].__wrapped__, values, stack)
    return function(**{name: values[name] for name in wanted})


def rows_of(mark):
    names, rows = mark.args
    if isinstance(names, str):
        return [{names: row} for row in rows]
    return [dict(zip(names, getattr(row, "values", row), strict=True)) for row in rows]


def all_in(module, only="test_", but=""):
    """The module's tests, by words in their names."""

    def has(name, words):
        return name.startswith("test_") and any(word in name for word in words.split())

    return [test for name, test in vars(module).items() if has(name, only) and not has(name, but)]


def engine_with(files):
    with TemporaryDirectory() as directory:
        return InProcess(catalog_with(Path(directory), files))


@kept_with_the_tables
def presets():
    return InProcess(load_catalog())


@kept_with_the_tables
def examples():
    return engine_with(example_files())


@kept_with_the_tables
def engine_of(own):
    return engine_with(test_own_games.files_of([own]))


@pytest.mark.parametrize("file", sorted({name.partition(":")[0] for name in CASES}))
def test_data_cases(file):
    cases = [case for name, case in CASES.items() if name.startswith(f"{file}:")]
    engine = examples() if any(words in str(cases) for words in ("example.", "test.")) else presets()
    for case in cases:
        test_cases.test_case(engine, case)


@pytest.mark.parametrize("own", RANDOM_GAMES, ids=lambda own: own.name)
def test_a_random_table(own):
    tests = all_in(test_own_games, only="description near_fair deviations chance_of seeded_draws")
    run(tests, own=own, engine=engine_of(own))


@pytest.mark.parametrize("own", RANDOM_GAMES, ids=lambda own: own.name)
def test_random_rounds(own):
    run(all_in(test_own_games, only="settlement validation houses_gain"), own=own, engine=engine_of(own))


def test_refusals_and_bounds():
    run(all_in(test_refusals, but="most_bets"), engine=examples())


def test_explanations():
    run(all_in(test_explanation), engine=examples())


def test_digests():
    run(all_in(test_digest), doors=presets(), engine=examples())


def test_digests_of_own_games():
    run(all_in(test_own_digests, but="survives_json"))


def test_tables_through_json():
    overrides = {"limits": Limits(max_win=7), "position_payouts": {"1": "2:3"}}
    run([test_own_digests.test_every_table_survives_json], overrides=overrides)


def test_documents_of_tables():
    run(all_in(test_documents))


def test_spins_and_losses():
    run(all_in(test_spins), engine=examples())


def test_the_most_bets():
    run(all_in(test_refusals, only="most_bets"), engine=presets())


def test_draws():
    table = presets().tables.find(Table("european", "multiplier-drawn"))
    run(all_in(test_draw, but="as_often_as every_preset"), table=table)


def test_published_odds():
    run(all_in(test_odds), doors=presets(), engine=examples())


def test_positions_and_odds_as_text():
    run(all_in(test_notation), doors=presets())


def test_mistakes_in_files():
    """Those that the felt's code finds are left out, as that code is not mutated."""
    for start, rows in test_mistakes.MISTAKES.items():
        for text, key, cause in rows:
            is_of_the_felt = key.startswith(("wheel.", "felt", "named_bets", "aliases"))
            if not is_of_the_felt or "same_pocket" in key or text.endswith(".x = false"):
                run(
                    [test_mistakes.test_a_mistake],
                    text=test_mistakes.STARTS[start] + text,
                    key=key,
                    cause=cause,
                )
    run(all_in(test_mistakes, but="a_mistake largest pythons_stack is_told"))


def test_reading_files():
    run(all_in(test_rule_files))


def test_books_sums():
    run(all_in(test_sums))


def test_revisions():
    run(all_in(test_corrections, only="changes_no_answer malformed"), doors=presets())


def test_books_corrections():
    run(all_in(test_corrections, but="changes_no_answer malformed"))


def test_books_rows():
    run(all_in(test_report, only="share_its_spin cancel currencies earliest in_the_zone turnover boost_plan"))


def test_books_history():
    run(
        all_in(
            test_audit,
            only="retry settled_twice split voided drew_it share_a_wheel draw_is_settled comes_back currency",
        )
    )
    run(all_in(test_accepting, only="accepted invented_prisoner still_one"))
    run(all_in(test_database, only="stored_sample"))
    run(all_in(test_books, only="withdraws"))
    run(all_in(test_open_files, only="equal_prisoner"))


def test_books_ledger():
    run(all_in(test_ledger), seed=1)


def test_books_figures():
    with TemporaryDirectory() as directory:
        history = test_report_figures.history_in(Path(directory))
        run(all_in(test_report_figures, only="sum_over"), history=history)
