"""The rectangles and rails printed on a felt, and which of them a chip touches."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from operator import itemgetter, xor
from typing import Final, NamedTuple

from croupier.game.felt.places import MOST_POCKETS_INSIDE, Coordinates
from croupier.game.felt.plan import Box, Drawing, Rails, check_tint, mistake
from croupier.game.felt.wheel import Wheel
from croupier.messages.answers import Cell
from croupier.messages.errors import field_path, quoted
from croupier.messages.sizes import MAX_NAME_LENGTH, MAX_SPOTS

CHIP_REACH: Final = 15
X: Final = 0
Y: Final = 1

Span = tuple[int, int]
Touch = int
"""The things that a chip touches, with a bit for each cell and each rail."""

_FARTHEST = 1_000_000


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
        """Each set of cells and rails that a chip can touch, with one point where it does."""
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


def lay_out(drawing: Drawing, wheel: Wheel) -> list[Cell]:
    """The pockets' cells in pocket order, and then the others as they were written."""
    boxes = list(_boxes(drawing, wheel))
    if len(boxes) > MAX_SPOTS:
        raise mistake("felt.cells", f"A felt has at most {MAX_SPOTS:,} cells.")
    keyed = [(key, _cell(key, name, box, drawing, wheel)) for key, name, box in boxes]
    _check_apart(keyed)
    cells = [cell for _, cell in keyed]
    if bare := wheel.in_order(set(wheel.pockets) - {cell.position for cell in cells}):
        raise mistake(
            "felt", f"{bare[0]} is on the wheel but has no cell. Add it to the grid or to the cells."
        )
    return sorted(cells, key=lambda cell: wheel.ranks.get(cell.position, len(wheel.ranks)))


def _check_apart(keyed: list[tuple[str, Cell]]) -> None:
    laid: list[tuple[int, int, int, int, str]] = []
    for key, cell in keyed:
        (left, right), (top, bottom) = span(cell, X), span(cell, Y)
        for other_left, other_right, other_top, other_bottom, other in laid:
            if left < other_right and other_left < right and top < other_bottom and other_top < bottom:
                raise mistake(key, f"The cell of {cell.position} overlaps that of {other}.")
        laid.append((left, right, top, bottom, cell.position))


def _boxes(drawing: Drawing, wheel: Wheel) -> Iterator[tuple[str, str, Box]]:
    """Each rectangle, with its key in the file and the name of its spot."""
    if grid := drawing.grid:
        if grid.columns < 1:
            raise mistake("felt.grid.columns", "A grid has 1 or more columns.")
        for index, pocket in enumerate(wheel.read(grid.pockets, "felt.grid.pockets")):
            row, column = divmod(index, grid.columns)
            x, y = grid.x + column * (grid.width + grid.gap), grid.y + row * (grid.height + grid.gap)
            yield "felt.grid", pocket, Box(x, y, grid.width, grid.height)
    for name, boxes in drawing.cells.items():
        for box in (boxes,) if isinstance(boxes, Box) else boxes or ():
            yield field_path("felt.cells", name), name, box


def _cell(key: str, name: str, box: Box, drawing: Drawing, wheel: Wheel) -> Cell:
    position = name
    if name not in drawing.outside:
        pockets = name.split("-")
        if not set(pockets) <= wheel.ranks.keys():
            cause = f"is not an outside spot, a pocket of {wheel}, or such pockets joined by '-'"
            raise mistake(key, f"{quoted(name)} {cause}.")
        if not len(set(pockets)) == len(pockets) <= MOST_POCKETS_INSIDE:
            raise mistake(key, "An inside spot is at most six pockets, each named once.")
        position = "-".join(wheel.in_order(pockets))
    if min(box.width, box.height) <= 2 * CHIP_REACH:
        raise mistake(key, f"A cell must be wider and higher than a chip, which is {2 * CHIP_REACH}.")
    if max(abs(box.x), abs(box.y), box.width, box.height) > _FARTHEST:
        raise mistake(key, f"A cell's place and size are at most {_FARTHEST:,}.")
    label, color = position if box.label is None else box.label, wheel.colors.get(position, box.color)
    if len(label) > MAX_NAME_LENGTH or not label.isprintable():
        raise mistake(f"{key}.label", f"A label is one line of up to {MAX_NAME_LENGTH} characters.")
    if box.color not in (None, color):
        raise mistake(f"{key}.color", f"{position} is {color} on the wheel.")
    tint = wheel.tints.get(position) if position in wheel.ranks else box.tint
    if box.tint is not None:
        check_tint(box.tint, f"{key}.tint")
        if box.tint != tint:
            raise mistake(f"{key}.tint", "A pocket's cell has its segments' tint. Put it in wheel.tints.")
    return Cell(position, label, box.x, box.y, box.width, box.height, color, tint)
