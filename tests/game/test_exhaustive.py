"""Every spot on every pocket, and every pair and triple of pockets, for every preset."""

from itertools import combinations

import pytest

from tests.support.sheets import FELTS, GAMES, RED

SPOT_COUNTS = {
    "american": 161,
    "milton-bradley-1939": 156,
    "atlantic-city": 161,
    "european": 157,
    "french": 161,
    "en-prison": 161,
    "triple-zero": 165,
}
SINGLE = (
    "0 32 15 19 4 21 2 25 17 34 6 27 13 36 11 30 8 23 10 5 24 16 33 1 20 14 31 9 22 18 29 7 28 12 35 3 26"
)
DOUBLE = (
    "0 28 9 26 30 11 7 20 32 17 5 22 34 15 3 24 36 13 1 00 27 10 25 29 12 8 19 31 18 6 21 33 16 4 23 35 14 2"
)


@pytest.mark.parametrize("name", GAMES)
def test_the_table_lists_exactly_the_legal_spots(doors, name):
    spots = doors.describe(name)["spots"]

    assert len(spots) == SPOT_COUNTS[name]
    assert {spot["position"]: (spot["kind"], spot["pockets"]) for spot in spots} == GAMES[name].spots


@pytest.mark.parametrize("name", GAMES)
def test_every_spot_on_every_pocket(doors, name):
    game = GAMES[name]
    bets = [{"position": position, "stake": 7} for position in game.spots]
    for pocket in game.pockets:
        answer = doors.settle(name, pocket, bets)

        paid = [(result["outcome"], result["payout"], result["held"]) for result in answer["results"]]
        expected = [game.settle(position, 7, pocket) for position in game.spots]
        assert paid == [(outcome, payout, 7 if depth else 0) for outcome, payout, depth in expected]
        assert answer["color"] == ("green" if int(pocket) == 0 else "red" if int(pocket) in RED else "black")


@pytest.mark.parametrize("size", [2, 3])
@pytest.mark.parametrize("name", GAMES)
def test_every_pair_and_triple_of_pockets(doors, name, size):
    game = GAMES[name]
    groups, offered = list(combinations(game.pockets, size)), game.spots
    bets = [{"position": ",".join(reversed(group)), "stake": 1} for group in groups]

    checks = doors.validate(name, bets)["checks"]

    for group, check in zip(groups, checks, strict=True):
        position = "-".join(group)
        expected = (
            None
            if position in offered
            else "NOT_OFFERED"
            if position in FELTS[game.wheel]
            else "NOT_ON_LAYOUT"
        )
        assert check.get("violation", {}).get("reason") == expected, position


def test_62_of_the_703_pairs_on_a_double_zero_felt_are_splits(doors):
    pairs = [{"position": f"{a} {b}", "stake": 1} for a, b in combinations(GAMES["american"].pockets, 2)]
    checks = doors.validate("american", pairs)["checks"]
    assert (sum("violation" not in check for check in checks), len(checks)) == (62, 703)


@pytest.mark.parametrize(
    ("name", "order"),
    [("european", SINGLE), ("american", DOUBLE), ("triple-zero", SINGLE.replace("0", "0 000 00", 1))],
)
def test_the_wheel_runs_clockwise_from_zero(doors, name, order):
    assert [pocket["pocket"] for pocket in doors.describe(name)["wheel"]] == order.split()


@pytest.mark.parametrize("name", GAMES)
def test_a_chip_on_a_listed_point_makes_that_bet(doors, name):
    placed = [(spot["position"], point) for spot in doors.describe(name)["spots"] for point in spot["points"]]

    checks = doors.validate(name, [{"point": point, "stake": 1} for _, point in placed])["checks"]

    assert [check["position"] for check in checks] == [position for position, _ in placed]
    assert {position for position, _ in placed} == set(GAMES[name].spots)


@pytest.mark.parametrize("name", GAMES)
def test_an_outside_bet_may_be_written_as_all_its_numbers(doors, name):
    spots = GAMES[name].spots
    bets = [{"position": ", ".join(reversed(pockets)), "stake": 1} for _, pockets in spots.values()]
    assert [check["position"] for check in doors.validate(name, bets)["checks"]] == list(spots)
