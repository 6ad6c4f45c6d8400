"""Exact returns come from published house edges, or from the arithmetic beside them."""

import json
import random
from collections import Counter
from fractions import Fraction
from functools import cache
from hashlib import sha256
from itertools import pairwise

import pytest
from click.testing import CliRunner

from croupier import Bet, Rules, SettleSpinRequest, Table, load_catalog
from croupier.analysis.simulation import RepeatedRound, simulate_spins
from croupier.analysis.statistics import chi_square_tail, independence, uniformity
from croupier.cli.play import draw, simulate
from croupier.game.table.cache import TableCache
from tests.support.server import ROOT, croupier
from tests.support.sheets import EVERY_GAME

EXAMPLES = ROOT / "docs/examples"
TABLES = TableCache(load_catalog(EXAMPLES))
PRISON = {"rule_set": "en-prison"}


def bet(position, stake, **rest):
    return {"position": position, "stake": stake, **rest}


def round_of(table, *bets, **rest):
    return json.dumps(
        {"table": {"rule_set": table} if isinstance(table, str) else table, "bets": bets, **rest}
    )


def report_of(round_, spins=5000, rules_dir=EXAMPLES):
    flags = [f"--spins={spins}", "--seed=1", "--json", f"--rules-dir={rules_dir}"]
    result = CliRunner().invoke(simulate, flags, input=round_)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


EXACT = {
    "the basket": (round_of("american", bet("basket", 5)), "35/38"),
    "stakes weigh": (round_of("american", bet("basket", 1), bet("17", 3)), "143/152"),
    "announced": (round_of("french", bet("voisins", 9), bet("complete-17", 40)), "36/37"),
    "half back": (round_of("french", bet("red", 10)), "73/74"),
    "half of 1 is 0": (round_of("french", bet("red", 1)), "36/37"),
    "half of 3 is 1": (round_of("french", bet("red", 3)), "109/111"),
    "mini": (round_of("mini", bet("7", 10)), "25/26"),
    "prison": (round_of(PRISON, bet("red", 1)), "73/74"),
    "two zeros": (round_of("milton-bradley-1939", bet("red", 2)), "675/703"),
    "deep prison": (
        round_of(PRISON | {"rules": {"prison_overflow": "lose", "max_prison_depth": 2}}, bet("red", 7)),
        "49302/49987",
    ),
    "boosts": (round_of({"rule_set": "european", "payout_table": "multiplier-drawn"}, bet("7", 1)), "36/37"),
    # 34 times in 37 it pays 30, and otherwise the cap leaves 41.
    "capped boosts": (
        round_of(
            {"rule_set": "european", "payout_table": "multiplier-drawn", "limits": {"max_win": 40}},
            bet("7", 1),
        ),
        "1143/1369",
    ),
    # 1,200 on 17, and 200 on each of the other 17 black numbers.
    "a shared cap": (
        round_of({"rule_set": "european", "limits": {"max_win": 1000}}, bet("17", 100), bet("black", 100)),
        "23/37",
    ),
    "only a free chip": (round_of("french", bet("red", 10, free=True)), "18/37"),
    "a free chip on top": (round_of("european", bet("red", 10), bet("red", 10, free=True)), "54/37"),
    "a rejected bet": (round_of("european", bet("red", 1), bet("3-4", 99), on_invalid="return"), "36/37"),
    "a cap": (round_of({"rule_set": "european", "limits": {"max_win": 3000}}, bet("17", 100)), "31/37"),
    # 24 segments pay 2, and one pays 41.
    "a money wheel": (round_of("example.money-wheel", bet("1", 1), bet("joker", 1)), "89/108"),
    "a shared boost": (round_of("example.shared-boosts", bet("16-17-18", 3)), "36/37"),
    # 34 times in 37 it pays 10, and otherwise 16, 33, 66, 100, 133 or 166, which is 34.11 on average.
    "a rounded share": (round_of("example.shared-boosts", bet("16-17-18", 1)), "132699/136900"),
    "two balls": (round_of("example.two-balls", bet("17", 1)), "1331/1369"),
    # Of 1,369 spins, 264 pay 4 and not 4.5, and 16 pay 8.
    "rounded for one ball": (round_of("example.two-balls", bet("1-2-4-5", 1)), "32/37"),
}


@pytest.mark.parametrize(("round_", "exact"), EXACT.values(), ids=EXACT)
def test_the_exact_return_and_an_observed_one_near_it(round_, exact):
    report = report_of(round_)
    low, high = report["confidence_interval"]

    assert (report["exact_fraction"], report["exact_leaves_out"]) == (exact, [])
    assert report["exact_return_to_player"] == float(Fraction(exact))
    assert abs(report["observed_return_to_player"] - Fraction(exact)) < high - low


def played(table, spins, *bets):
    round_ = RepeatedRound(TABLES.find(table), SettleSpinRequest(table, bets=list(bets)))
    return simulate_spins(round_, map(round_.table.spins.read, spins))


def test_prisoners_are_carried_and_the_last_count_at_their_worth():
    report = played(Table("en-prison"), ["0", "1", "0", "2", "0"], Bet(position="red", stake=10))
    assert (report.stake, report.payout, report.held) == (50, 30, 10)
    assert report.observed_return_to_player == (30 + 5) / 50


def test_a_deeper_prisoner_is_worth_less():
    # At depth 1 it is worth a = (18 + b) / 37, and at depth 2, b = 18a / 37: 666/1351 and 324/1351.
    table = Table("en-prison", rules=Rules(max_prison_depth=2, prison_overflow="lose"))
    report = played(table, ["0", "0"], Bet(position="red", stake=1351))
    assert report.observed_return_to_player == (666 + 324) / (2 * 1351)


def test_a_bet_that_a_prisoner_crowds_out_is_not_staked_and_the_report_says_so():
    report = report_of(round_of(PRISON | {"limits": {"max": 10}}, bet("red", 10)))
    assert 10 * (5000 - report["pockets"]["0"]) <= report["stake"] < 10 * 5000
    assert ["maximum" in note for note in report["exact_leaves_out"]] == [True]


def test_a_cap_that_a_prisoner_shares_is_said_to_be_left_out():
    table = PRISON | {"rules": {"prison_win": "pay"}, "limits": {"max_win": 10}}
    assert [
        "max_win" in note for note in report_of(round_of(table, bet("red", 10)), 1)["exact_leaves_out"]
    ] == [True]
    assert report_of(round_of(table, bet("17", 10)), 1)["exact_leaves_out"] == []


@pytest.mark.parametrize(
    ("rule_set", "position", "spins", "exact"),
    [
        ("en-prison", "red", 300, 73 / 74),
        ("european", "17", 100, 36 / 37),
        ("european", "1-2-3", 150, 36 / 37),
    ],
)
def test_the_interval_holds_the_exact_return_19_times_in_20(rule_set, position, spins, exact):
    table, dice = TABLES.find(Table(rule_set)), random.Random(1)
    round_ = RepeatedRound(table, SettleSpinRequest(bets=[Bet(position=position, stake=2)]))
    round_.mean_payout, round_.moment = cache(round_.mean_payout), cache(round_.moment)
    intervals = [
        simulate_spins(round_, dice.choices(table.spins.all, k=spins)).confidence_interval for _ in range(400)
    ]
    assert 368 <= sum(low <= exact <= high for low, high in intervals) <= 392


def test_a_run_with_no_win_still_has_an_interval():
    # The deviation of one spin is 216/37, so that of a hundred spins' return is a tenth of it.
    report = played(Table("european"), ["1"] * 100, Bet(position="17", stake=5))
    assert report.confidence_interval == pytest.approx((0, 1.959964 * 21.6 / 37))


@pytest.mark.parametrize(
    ("statistic", "freedom", "tail"),
    [
        (3.841, 1, 0.05),
        (9.210, 2, 0.01),
        (50.998, 36, 0.05),
        (69.346, 37, 0.001),
        (77.929, 100, 0.95),
        (0, 5, 1),
    ],
)
def test_the_tail_matches_the_printed_tables(statistic, freedom, tail):
    assert chi_square_tail(statistic, freedom) == pytest.approx(tail, rel=1e-3)


def test_a_biased_wheel_and_a_sticky_one_are_found_out():
    fair = random.Random(1).choices(range(37), k=20_000)
    biased = [17 if index % 100 == 0 else spin for index, spin in enumerate(fair)]
    sticky = [fair[index - 1] if index % 25 == 1 else spin for index, spin in enumerate(fair)]

    def passes(spins):
        even = [Fraction(1, 37)] * 37
        tests = uniformity(list(Counter(spins).values()), even), independence(Counter(pairwise(spins)), even)
        return [test.p_value > 0.001 for test in tests]

    assert [passes(spins) for spins in (fair, biased, sticky)] == [[True, True], [False, True], [True, False]]


def passes_both_tests(name, spins):
    report = played(Table(name), spins, Bet(position="1", stake=1))
    return [test.p_value > 0.001 for test in (report.uniformity, report.independence)]


def test_a_money_wheel_is_held_to_its_segments():
    game, dice = EVERY_GAME["example.money-wheel"], random.Random(1)
    fair, by_pocket = (dice.choices(each, k=15_000) for each in (game.layout.clockwise, game.pockets))
    one_more_joker = dice.choices([*game.layout.clockwise, "joker"], k=15_000)

    found = [passes_both_tests("example.money-wheel", spins) for spins in (fair, by_pocket, one_more_joker)]

    assert found == [[True, True], [False, True], [False, True]]


def test_a_biased_second_ball_and_one_that_follows_the_first_are_found_out():
    dice = random.Random(1)
    fair = [dice.choices(range(37), k=2) for _ in range(8000)]
    biased = [(first, 17 if at % 40 == 0 else second) for at, (first, second) in enumerate(fair)]
    following = [(first, first if at % 12 == 0 else second) for at, (first, second) in enumerate(fair)]

    found = [
        passes_both_tests("example.two-balls", [f"{first}+{second}" for first, second in spins])
        for spins in (fair, biased, following)
    ]

    assert found == [[True, True], [False, True], [True, False]]


@pytest.mark.parametrize(
    ("name", "balls", "freedom"), [("example.money-wheel", 1, 6), ("example.two-balls", 2, 36)]
)
def test_the_draws_of_other_wheels_are_uniform(name, balls, freedom):
    report = report_of(round_of(name, bet("1", 1)), 1000)
    assert sum(report["pockets"].values()) == 1000 * balls
    assert report["uniformity"]["degrees_of_freedom"] == freedom
    assert report["uniformity"]["p_value"] > 0.001


def test_a_win_too_rare_for_the_run_gets_no_interval(tmp_path):
    (tmp_path / "a.toml").write_text(
        '[rule_set]\nname = "acme.a"\npayout_table = "acme.a"\n'
        'wheel = { clockwise = "R*999 G", repeats = true }\nfelt.grid = { pockets = "R G", columns = 2 }\n'
        '[payout_table]\nname = "acme.a"\nposition_payouts.G = "899:1"'
    )
    short, long = (report_of(round_of("acme.a", bet("G", 1)), spins, tmp_path) for spins in (170, 2500))

    assert (short["exact_fraction"], short["confidence_interval"]) == ("9/10", None)
    assert long["confidence_interval"][0] < 0.9 < long["confidence_interval"][1]


def test_a_seed_plays_the_spins_that_draw_prints():
    printed = CliRunner().invoke(draw, ["mini", "--count=2500", f"--server-seed={sha256(b'1').hexdigest()}"])
    report = report_of(round_of("mini", bet("0", 1)), 2500)
    assert report["pockets"] == Counter(printed.stdout.split())
    assert report["payout"] == 12 * report["pockets"]["0"]


def test_the_readable_report_says_what_too_few_spins_cannot_show():
    result = croupier("simulate", "--spins=50", stdin=round_of("european", bet("17", 1), spin="void"))
    for words in ("97.297% (36/37)", "too few spins for an interval", "needs 185 spins", "needs 6,845 spins"):
        assert words in result.stdout


@pytest.mark.parametrize(
    ("round_", "words"),
    [
        (round_of("european"), "no new bet"),
        (round_of("european", bet("3-4", 1)), "NOT_ON_LAYOUT"),
        ("[", "MALFORMED"),
    ],
)
def test_a_round_that_cannot_be_played_is_refused(round_, words):
    result = croupier("simulate", stdin=round_)
    assert (result.returncode, result.stdout, words in result.stderr) == (1, "", True)
