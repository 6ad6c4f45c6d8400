"""Finds the cells and rails that a chip touches."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise
from operator import itemgetter, xor
from typing import Final, NamedTuple

from croupier.game.felt.places import Coordinates
from croupier.game.felt.plan import Rails
from croupier.game.messages.answers import Cell

CHIP_REACH: Final = 15
X: Final = 0
Y: Final = 1

Span = tuple[int, int]
Touch = int
"""The things that a chip touches, with a bit for each cell and each rail."""


class Rail(NamedTuple):
    axis: int
    at: int


def span(cell: Cell, axis: int) -> Span:
    return (cell.x, cell.x + cell.width) if axis == X else (cell.y, cell.y + cell.height)


def overlap(first: Cell, second: Cell, axis: int) -> bool:
    (first_low, first_high), (second_low, second_high) = span(first, axis), span(second, axis)
    return first_low < second_high and second_low < first_high


def rows_along(axis: int, cells: Sequence[Cell]) -> dict[Coordinates, set[str]]:
    """For each cell, by its x and y, the unbroken run of cells that are in line with it."""
    rows: dict[Coordinates, set[str]] = {}
    ending_at: dict[tuple[Span, int], set[str]] = {}
    for cell in sorted(cells, key=lambda cell: span(cell, axis)):
        across, (start, end) = span(cell, 1 - axis), span(cell, axis)
        row = rows[cell.x, cell.y] = ending_at[across, end] = ending_at.get((across, start), set())
        row.add(cell.position)
    return rows


class Geometry:
    def __init__(self, cells: Sequence[Cell], rails: Rails) -> None:
        self.cells = cells
        self.rails = [Rail(axis, at) for axis, lines in ((X, rails.x), (Y, rails.y)) for at in lines]
        self._x, self._y = self._axis(X), self._axis(Y)

    def touch(self, x: float, y: float) -> Touch:
        return self._x.touch(x) & self._y.touch(y)

    def every_touch(self) -> dict[Touch, Coordinates]:
        """Each different thing that a chip can do, with a point where it does so."""
        across, above = self._x.samples().items(), 0
        found: dict[Touch, Coordinates] = {}
        for along_y, y in self._y.samples().items():
            # Only a chip near what has changed can touch something new. On tall, staggered cells, that
            # test saves four fifths of the time.
            changed, above = along_y ^ above, along_y
            found |= {along_x & along_y: (x, y) for along_x, x in across if along_x & changed}
        return found

    def touched(self, touch: Touch) -> tuple[list[Cell], list[Rail]]:
        indexes = []
        while touch:
            indexes.append(touch.bit_length() - 1)
            touch ^= 1 << indexes[-1]
        count = len(self.cells)
        return (
            [self.cells[index] for index in reversed(indexes) if index < count],
            [self.rails[index - count] for index in reversed(indexes) if index >= count],
        )

    def _axis(self, axis: int) -> "_Axis":
        spans = [span(cell, axis) for cell in self.cells]
        whole = min(low for low, _ in spans), max(high for _, high in spans)
        return _Axis(spans + [(rail.at, rail.at) if rail.axis == axis else whole for rail in self.rails])


class _Axis:
    """Cuts an axis at each point where a chip starts or stops reaching a span."""

    def __init__(self, spans: Sequence[Span]) -> None:
        self._starts = sorted(low - CHIP_REACH for low, _ in spans)
        self._ends = sorted(high + CHIP_REACH for _, high in spans)
        cuts = sorted(
            cut
            for index, (low, high) in enumerate(spans)
            for cut in ((low - CHIP_REACH, False, 1 << index), (high + CHIP_REACH, True, 1 << index))
        )
        self._touches = list(accumulate((bit for _, _, bit in cuts), xor, initial=0))

    def touch(self, coordinate: float) -> Touch:
        return self._touches[bisect_right(self._starts, coordinate) + bisect_left(self._ends, coordinate)]

    def samples(self) -> dict[Touch, float]:
        """A coordinate for each different touch, in rising order, and away from its ends if it can be."""
        cuts = sorted({*self._starts, *self._ends})
        between = [(low + high) / 2 for low, high in pairwise(cuts)]
        samples = {self.touch(coordinate): coordinate for coordinate in (*cuts, *between)}
        return dict(sorted(samples.items(), key=itemgetter(1)))
