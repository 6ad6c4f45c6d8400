"""The rectangles printed on the felt, and the pockets that the outside ones stand for."""

from collections.abc import Iterator
from typing import Final

from croupier.api.answers import Cell
from croupier.game.wheel import COLORS, NUMBERS, Wheel

RAILS: Final = (200, 500)
ROWS: Final = tuple(NUMBERS[start : start + 3] for start in range(0, 36, 3))

DOZENS: Final = {f"dozen-{index + 1}": NUMBERS[12 * index : 12 * index + 12] for index in range(3)}
COLUMNS: Final = {f"column-{index + 1}": NUMBERS[index::3] for index in range(3)}
EVEN_MONEY: Final = {
    "red": tuple(number for number in NUMBERS if COLORS[number] == "red"),
    "black": tuple(number for number in NUMBERS if COLORS[number] == "black"),
    "odd": NUMBERS[0::2],
    "even": NUMBERS[1::2],
    "low": NUMBERS[:18],
    "high": NUMBERS[18:],
}
OUTSIDE: Final = DOZENS | COLUMNS | EVEN_MONEY

_ORDINALS = ("1st", "2nd", "3rd")


def lay_out(wheel: Wheel) -> tuple[Cell, ...]:
    return (*_zero_cells(wheel), *_number_cells(), *_outside_cells())


def _zero_cells(wheel: Wheel) -> Iterator[Cell]:
    side_by_side = wheel.zeros[:2]
    width = 300 // len(side_by_side)
    for index, zero in enumerate(side_by_side):
        yield Cell(zero, zero, 200 + index * width, 0, width, 100, "green")
    if "000" in wheel.zeros:
        yield Cell("000", "000", 200, -100, 300, 100, "green")


def _number_cells() -> Iterator[Cell]:
    for row, numbers in enumerate(ROWS):
        for column, number in enumerate(numbers):
            yield Cell(number, number, 200 + 100 * column, 100 + 100 * row, 100, 100, COLORS[number])


def _outside_cells() -> Iterator[Cell]:
    # Felts print "2 to 1" under a column, but here the price belongs to the payout table.
    for index, (column, ordinal) in enumerate(zip(COLUMNS, _ORDINALS, strict=True)):
        yield Cell(column, f"{ordinal} col", 200 + 100 * index, 1300, 100, 100)
    for index, (dozen, ordinal) in enumerate(zip(DOZENS, _ORDINALS, strict=True)):
        yield Cell(dozen, f"{ordinal} 12", 100, 100 + 400 * index, 100, 400)
    yield Cell("low", "1 to 18", 0, 100, 100, 200)
    yield Cell("even", "Even", 0, 300, 100, 200)
    yield Cell("red", "Red", 0, 500, 100, 200, "red")
    yield Cell("black", "Black", 0, 700, 100, 200, "black")
    yield Cell("odd", "Odd", 0, 900, 100, 200)
    yield Cell("high", "19 to 36", 0, 1100, 100, 200)
