import pytest

from croupier.game.felt.notation import notation_for
from croupier.game.felt.plan import built_in_plan
from tests.support.sheets import LAYOUTS


@pytest.mark.parametrize(
    ("wheel", "x", "y", "position"),
    [
        ("double", 250, 150, "1"),
        ("double", 284.99, 150, "1"),
        ("double", 285, 150, "1-2"),
        ("double", 315, 150, "1-2"),
        ("double", 315.01, 150, "2"),
        ("double", 250, 200, "1-4"),
        ("double", 300, 200, "1-2-4-5"),
        ("double", 185, 150, "1-2-3"),
        ("double", 184.9, 150, "dozen-1"),
        ("double", 215, 150, "1-2-3"),
        ("double", 515, 150, "1-2-3"),
        ("double", 515.1, 150, None),
        ("double", 200, 500, "10-11-12-13-14-15"),
        ("double", 150, 500, "dozen-1-2"),
        ("double", 400, 1350, "column-2-3"),
        ("double", 200, 1350, "column-1"),
        ("double", 250, 1300, None),
        ("double", 200, 1300, None),
        ("double", 50, 700, None),
        ("double", 100, 600, None),
        ("double", -15, 600, "red"),
        ("double", 50, 50, None),
        ("double", 200, 50, "0"),
        ("double", 350, 50, "0-00"),
        ("double", 325, 100, "0-2"),
        ("double", 350, 100, "0-00-2"),
        ("double", 375, 100, "00-2"),
        ("double", 400, 100, "00-2-3"),
        ("double", 200, 100, "0-00-1-2-3"),
        ("double", 500, 100, "0-00-1-2-3"),
        ("double", 350, -50, None),
        ("double", 1e308, -1e308, None),
        ("single", 350, 100, "0-2"),
        ("single", 500, 100, "0-1-2-3"),
        ("triple", 350, -50, "000"),
        ("triple", 200, 0, "0-000"),
        ("triple", 350, 0, "0-00-000"),
        ("triple", 200, 100, "0-00-000-1-2-3"),
    ],
)
def test_what_a_chip_bets(wheel, x, y, position):
    spot = notation_for(built_in_plan(wheel)).felt.spot_at(x, y)
    assert (spot and spot.position) == position


@pytest.mark.parametrize("wheel", LAYOUTS)
def test_a_sweep_of_the_felt_reaches_exactly_the_legal_spots(wheel):
    felt = notation_for(built_in_plan(wheel)).felt
    reached = {felt.spot_at(x, y) for x in range(-30, 535, 5) for y in range(-130, 1435, 5)} - {None}
    assert {spot.position for spot in reached} == set(LAYOUTS[wheel].spots)


@pytest.mark.parametrize("wheel", LAYOUTS)
def test_a_chip_off_the_rails_bets_exactly_the_pockets_that_it_touches(wheel):
    felt = notation_for(built_in_plan(wheel)).felt
    for x in range(220, 485, 5):
        cells = [cell for cell in LAYOUTS[wheel].cells if -15 <= x - cell[1] <= cell[3] + 15]
        for y in range(0, 1285, 5):
            touched = {cell[0] for cell in cells if -15 <= y - cell[2] <= cell[4] + 15}
            assert set(felt.spot_at(x, y).pockets) == touched
