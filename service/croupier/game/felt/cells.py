"""The rectangles printed on a felt, from a file's drawing of them."""

from collections.abc import Iterator

from croupier.game.errors import member, quoted
from croupier.game.felt.geometry import CHIP_REACH, X, Y, span
from croupier.game.felt.places import MOST_POCKETS_INSIDE
from croupier.game.felt.plan import Box, Drawing, check_tint, mistake
from croupier.game.felt.wheel import Wheel
from croupier.game.messages.answers import Cell
from croupier.game.messages.sizes import MAX_NAME_LENGTH, MAX_SPOTS

_FARTHEST = 1_000_000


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
            yield member("felt.cells", name), name, box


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
