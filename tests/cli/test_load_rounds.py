"""Generated rounds are legal at any table, and the referee and the engine agree on them."""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from msgspec import convert

from croupier import Table, load_catalog
from croupier.engine import Engine
from croupier_client.load import rounds
from croupier_client.load.plan import Plan
from tests.support.server import ROOT

# The newer games, combined with one another and with a prison.
COMBINED = {
    "repeats": """
        extends = "mini"
        payout_table = "example.shared-boosts"
        wheel = { repeats = true, clockwise = "0*2 1..12 7*3 0", red = "1 3 5 8 10 12", green = "0" }
        zero_rule = "prison"
        spares = { 0 = "red black" }
        offers = { announced = true }
        named_bets = { medley = "7 7-8 1-2-3" }
    """,
    "balls": """
        extends = "test.repeats"
        payout_table = "example.two-balls"
        balls = 2
        zero_rule = "lose"
        felt.outside.low-pair = { pockets = "0..7", same_pocket = true }
    """,
    "long": """
        extends = "test.balls"
        wheel = { repeats = true, clockwise = "0*988 1..12" }
    """,
}


def engine_with_examples():
    with TemporaryDirectory() as directory:
        shutil.copytree(ROOT / "docs/examples", directory, dirs_exist_ok=True)
        for name, keys in COMBINED.items():
            Path(directory, f"{name}.toml").write_text(f'[rule_set]\nname = "test.{name}"\n{keys}')
        return Engine(load_catalog(Path(directory)))


ENGINE = engine_with_examples()
EUROPEAN, PRISON = {"rule_set": "european"}, {"rule_set": "multiple-prison"}
BOOSTED = {"rule_set": "french", "payout_table": "multiplier-drawn"}
TABLES = [
    *({"rule_set": name} for name in ENGINE.catalog.rule_sets if name != "test.long"),
    BOOSTED,
    BOOSTED | {"limits": {"max_win": 900}, "position_payouts": {"17": "59:2"}},
    {"rule_set": "american", "payout_table": "multiplier", "rules": {"offers": {"announced": True}}},
    EUROPEAN | {"position_payouts": {"0-1-2-3": "6:1", "0-2-3": "31:3"}, "rules": {"rounding": "refuse"}},
    EUROPEAN | {"limits": {"min": 7, "max": 9}},
    EUROPEAN | {"limits": {"max": 100, "total_min": 700, "total_max": 750, "inside_min": 300}},
    EUROPEAN | {"limits": {"min": 10**9, "step": 7, "total_min": 10**12}},
    EUROPEAN | {"limits": {"total_max": 3}},
    EUROPEAN | {"limits": {"min": 5, "by_kind": {"street": {"min": 3000}, "split": {"min": 1, "max": 2}}}},
    {"rule_set": "mini", "rules": {"rounding": "refuse"}, "limits": {"step": 5, "max": 15}},
    PRISON | {"rules": {"prison_win": "pay", "max_prison_depth": 2}, "limits": {"max_win": 60, "max": 100}},
    PRISON | {"rules": {"prison_overflow": "lose", "max_prison_depth": 2}},
    {"rule_set": "example.boule", "rules": {"zero_rule": "prison"}},
    {"rule_set": "example.shared-boosts", "limits": {"max_win": 900}, "position_payouts": {"17-20": "30:1"}},
    {"rule_set": "test.balls", "rules": {"rounding": "refuse"}, "limits": {"max_win": 900}},
]


@pytest.fixture(autouse=True)
def _few_slips(monkeypatch):
    monkeypatch.setattr(rounds, "_MOST_SLIPS", 4)


def generated(table, call="settle", bets=25, rounds_per_request=1):
    table = convert(table | {"allow_player_edge": True}, Table)
    timing = {"seconds": 1, "concurrency": 1, "rate": None, "max_p99_seconds": None, "max_errors": 0}
    plan = Plan(
        table=table,
        call=call,
        mode="unary",
        bets=bets,
        rounds_per_request=rounds_per_request,
        seed=1,
        **timing,
    )
    return rounds.generated_rounds(plan, ENGINE.describe_table(table))


@pytest.mark.parametrize("table", TABLES, ids=json.dumps)
def test_the_referee_and_the_engine_agree(table):
    settled = list(generated(table))
    for round_ in settled:
        assert (ENGINE.settle_spin(round_.request), round_.bets) == (round_.answer, 25)
    for slip in generated(table, "validate"):
        assert ENGINE.validate_bets(slip.request) == slip.answer
    assert sum(each.returned for each in settled) == pytest.approx(
        sum(each.expected_return for each in settled)
    )


@pytest.mark.parametrize(("rule_set", "spins"), [("example.money-wheel", 54), ("example.two-balls", 37 * 37)])
def test_a_slip_meets_each_spin_as_often_as_the_wheel_gives_it(monkeypatch, rule_set, spins):
    monkeypatch.setattr(rounds, "_MOST_SLIPS", 1)
    assert len(list(generated({"rule_set": rule_set}, bets=1))) == spins


def test_a_wheel_with_too_many_spins_is_sampled_and_promises_no_return():
    settled = list(generated({"rule_set": "test.long"}, bets=3))

    assert len(settled) == 5000
    assert all(ENGINE.settle_spin(each.request) == each.answer for each in settled[:200])
    assert not any(each.expected_return for each in settled)


def test_rounds_use_what_the_table_has():
    table = PRISON | {
        "payout_table": "multiplier-drawn",
        "rules": {"max_prison_depth": 2},
        "limits": {"max_win": 999},
    }
    settled = list(generated(table, bets=100))
    results = [result for each in settled for result in each.answer.results]
    outcomes = {result.outcome for each in settled for result in each.answer.carried_results}

    assert outcomes == {"released", "imprisoned", "lost"}
    assert any(result.chips and result.payout for result in results)
    assert any(result.capped for result in results)
    assert all(each.request.boosts for each in settled)
    assert not any(each.request.carried or each.request.boosts for each in generated(EUROPEAN))


def test_announced_bets_leave_the_fullest_batch_legal():
    round_ = next(generated(EUROPEAN, bets=95, rounds_per_request=1000))
    assert 95 < sum(len(result.chips or [result]) for result in round_.answer.results) <= 100


def test_limits_that_so_few_bets_cannot_meet_are_named():
    with pytest.raises(ValueError, match="Change --bets"):
        next(generated(EUROPEAN | {"limits": {"max": 1, "total_min": 100}}, bets=2))
