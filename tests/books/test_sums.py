"""Small logs whose figures are worked out here, one for each way in which a sum could go wrong."""

from fractions import Fraction
from itertools import product
from math import sqrt

import pytest

from croupier import Engine, load_catalog
from croupier.cli.audit import audit
from tests.books.logs import Writer, bet, codes, rows_of, run, verdict_of

RED = [bet("red", id="1")]


@pytest.fixture
def log():
    return Writer()


def test_each_retry_is_counted_for_each_of_its_players(log, tmp_path):
    for _ in range(3):
        log.settle("r1", "1", [bet("red"), bet("red", player="bob")])
    rows = rows_of(*log.save(tmp_path), "--by=player", "--by=payout_table")
    assert [(row["payout_table"], row["retries"], row["stake"]) for row in rows] == [("standard", 2, 10)] * 2


@pytest.mark.parametrize(
    "other",
    [bet("red", player="", free=True), bet("red", player="XXXX"), bet("red", player="", id="XXXX")],
)
def test_a_request_with_another_bet_is_no_retry(log, tmp_path, other):
    log.settle("r1", "1", [bet("red", player="")])
    log.settle("r1", "1", [other])
    assert verdict_of(audit, *log.save(tmp_path))["retries"] == 0


def test_a_request_with_another_carried_bet_is_no_retry(log, tmp_path):
    for prisoner in log.settle("r1", "0", [bet("red"), bet("odd")], "en-prison")["carried"]:
        log.settle("r2", "1", [], "en-prison", carried=[prisoner])
    (_, row) = rows_of(*log.save(tmp_path), "--by=round")
    assert (row["retries"], row["payout"]) == (0, 20)


@pytest.mark.parametrize("currency", ["EUR", "XTS"])
def test_a_currency_has_its_row_though_a_later_round_has_none(log, tmp_path, currency):
    for _ in range(2):
        log.settle("r1", "1", RED, tags={"currency": currency})
    log.settle("r2", "2", RED)
    rows = rows_of(*log.save(tmp_path))
    assert [(row["tag.currency"], row["payout"]) for row in rows] == [("", 0), (currency, 20)]


def test_the_winnings_of_free_chips_add_up(log, tmp_path):
    log.settle("r1", "1", [bet("red", 10, free=True), bet("1", 2, free=True), bet("odd", 1)])
    (row,) = rows_of(*log.save(tmp_path))
    assert (row["free_payout"], row["payout"], row["turnover"], row["actual_return"]) == (80, 82, 1, 82)
    assert row["expected_return"] == pytest.approx((18 * 10 + 70 + 18 * 2) / 37)


def test_a_surrender_leaves_nothing_to_chance(log, tmp_path):
    (prisoner,) = log.settle("r1", "0", RED, "en-prison")["carried"]
    log.settle("r2", "no-spin", [], "en-prison", carried=[prisoner | {"surrender": True}])
    (_, row) = rows_of(*log.save(tmp_path), "--by=round")
    assert (row["gain"], row["expected_gain"], row["deviation"]) == (5, 5, 0)


def test_a_corrected_round_varies_as_one_round_and_its_note_adds_up_its_requests(log, tmp_path):
    for revision, player in product((0, 1), ("ann", "bob")):
        log.settle("r1", "21"[revision], [bet("red", player=player)], revision=revision)
    (row,) = rows_of(*log.save(tmp_path))
    # Two bets of 10 on red win or lose 20 together, with a mean gain of 20/37.
    assert row["deviation"] == pytest.approx(sqrt(400 - (20 / 37) ** 2))
    assert "the payout by +40." in run(audit, tmp_path).stdout


def test_two_boost_plans_share_a_pocket_and_draw_their_boosts_apart(tmp_path):
    plans = {"a": (1, 49), "b": (2, 99)}
    for name, (count, odds) in plans.items():
        (tmp_path / f"{name}.toml").write_text(
            f'[payout_table]\nname = "acme.{name}"\nextends = "multiplier"\n'
            f'boost_plan = {{ counts = {{ {count} = 1 }}, odds = {{ "{odds}:1" = 1 }} }}'
        )
    log = Writer(engine=Engine(load_catalog(tmp_path)))
    for name, (count, odds) in plans.items():
        table = {"rule_set": "european", "payout_table": f"acme.{name}"}
        boosts = {str(1 + each): f"{odds}:1" for each in range(count)}
        log.settle("r1", "5", [bet("17", 1, name)], table, boosts=boosts)

    # On 17, each bet is paid 30 unless its own plan has boosted that pocket.
    each_bet = [[(Fraction(n, 37), odds + 1), (Fraction(37 - n, 37), 30)] for n, odds in plans.values()]
    gains = [(Fraction(36, 37), 2), *((p * q / 37, 2 - a - b) for (p, a), (q, b) in product(*each_bet))]
    mean = sum(chance * gain for chance, gain in gains)
    variance = sum(chance * (gain - mean) ** 2 for chance, gain in gains)
    (row,) = rows_of(*log.save(tmp_path / "rounds"))
    assert (row["expected_gain"], row["deviation"]) == pytest.approx((float(mean), sqrt(variance)))


@pytest.mark.parametrize(("is_changed", "problems"), [(False, []), (True, ["spin_differs"])])
def test_a_settlement_has_the_boosts_that_were_drawn_however_it_spells_them(
    log, tmp_path, is_changed, problems
):
    table = {"rule_set": "european", "payout_table": "multiplier-drawn"}
    drawn = log.draw("r1", 0, table)
    boosts = {pocket: odds.replace(":1", ".0:1") for pocket, odds in drawn["boosts"].items()}
    if is_changed:
        boosts = dict.fromkeys(boosts, "499:1")
    log.settle("r1", drawn["spin"], RED, table, boosts=boosts)
    assert codes(problems_in(log, tmp_path)) == problems


def imprison(log, round_id, count=1):
    """Bets with no id, which the books cannot tell apart."""
    return log.settle(round_id, "0", [bet("red")] * count, "en-prison")["carried"]


def play(log, round_id, prisoners, revision=0):
    log.settle(round_id, "1", [], "en-prison", carried=prisoners, revision=revision)


def problems_in(log, directory):
    return verdict_of(audit, *log.stop().save(directory))["problems"]


def test_only_the_prisoner_that_is_one_too_many_is_invented(log, tmp_path):
    prisoners = imprison(log, "r1", 2)
    for round_id in ("r2", "r3", "r4"):
        play(log, round_id, prisoners[:1])
    assert [each["round_id"] for each in problems_in(log, tmp_path)] == ["r4"]


@pytest.mark.parametrize(("kept", "problems"), [(2, []), (1, ["correction_differs"])])
def test_a_correction_keeps_each_of_two_equal_prisoners(log, tmp_path, kept, problems):
    prisoners = imprison(log, "r1", 2)
    play(log, "r2", prisoners)
    play(log, "r2", prisoners[:kept], revision=1)
    assert codes(problems_in(log, tmp_path)) == problems


@pytest.mark.parametrize(("is_withdrawn_first", "is_another_waiting"), [(0, 0), (0, 1), (1, 0)])
def test_a_withdrawn_prisoner_may_be_left_out_among_equal_ones(
    log, tmp_path, is_withdrawn_first, is_another_waiting
):
    play(log, "r2", imprison(log, "r1"))
    prisoners = imprison(log, "r3")
    steps = [
        lambda: play(log, "r4", prisoners),
        lambda: log.settle("r3", "2", [bet("red")], "en-prison", revision=1),
    ]
    for step in reversed(steps) if is_withdrawn_first else steps:
        step()
    play(log, "r4", [], revision=1)
    if is_another_waiting:
        imprison(log, "r5")
    assert problems_in(log, tmp_path) == []


def test_a_correction_may_not_move_a_prisoner_to_a_later_round(log, tmp_path):
    prisoners = imprison(log, "r1")
    play(log, "r2", prisoners)
    play(log, "r2", [], revision=1)
    play(log, "r3", prisoners)
    assert codes(problems_in(log, tmp_path)) == ["correction_differs"]


def test_a_third_request_of_a_round_must_have_its_spin_too(log, tmp_path):
    for player, spin in ("ann", "1"), ("bob", "1"), ("cy", "2"):
        log.settle("r1", spin, [bet("red", player=player)])
    assert codes(problems_in(log, tmp_path)) == ["spin_differs"]


def test_the_unnamed_players_bet_is_nobody_elses(log, tmp_path):
    for player in "", "XXXX":
        log.settle("r1", "1", [bet("red", player=player, id="1")])
    assert problems_in(log, tmp_path) == []
