"""Every spot, and every pair and triple of pockets, for the presets with 36 numbers, through both doors."""

from itertools import combinations

import pytest

from tests.support.sheets import GAMES

SPOT_COUNTS = {
    "american": 161,
    "milton-bradley-1939": 156,
    "atlantic-city": 161,
    "european": 157,
    "french": 161,
    "en-prison": 161,
    "triple-zero": 165,
}


@pytest.mark.parametrize("name", GAMES)
def test_the_table_lists_exactly_the_legal_spots(doors, name):
    spots = doors.describe(name)["spots"]

    assert len(spots) == SPOT_COUNTS[name]
    assert {spot["position"]: (spot["kind"], spot["pockets"]) for spot in spots} == GAMES[name].spots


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
            if position in game.layout.spots
            else "NOT_ON_LAYOUT"
        )
        assert check.get("violation", {}).get("reason") == expected, position


def test_62_of_the_703_pairs_on_a_double_zero_felt_are_splits(doors):
    pairs = [{"position": f"{a} {b}", "stake": 1} for a, b in combinations(GAMES["american"].pockets, 2)]
    checks = doors.validate("american", pairs)["checks"]
    assert (sum("violation" not in check for check in checks), len(checks)) == (62, 703)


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
