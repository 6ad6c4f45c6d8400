"""The felt as geometry: which bet a chip makes, and from that, every legal spot."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product
from typing import Final

from croupier.api.answers import Cell
from croupier.api.vocabulary import KINDS, Kind
from croupier.game.cells import COLUMNS, DOZENS, OUTSIDE, RAILS, ROWS, lay_out
from croupier.game.wheel import POCKET_ORDER, ZEROS, Wheel

CHIP_REACH: Final = 15

_KIND_BY_SIZE: dict[int, Kind] = {1: "straight", 2: "split", 3: "street", 4: "corner", 5: "basket", 6: "line"}


@dataclass(frozen=True, slots=True, eq=False)
class Spot:
    position: str
    kind: Kind
    pockets: tuple[str, ...]
    points: tuple[tuple[int, int], ...] = ()

    @property
    def combines_a_zero(self) -> bool:
        return len(self.pockets) > 1 and self.pockets[0] in ZEROS


class Felt:
    def __init__(self, wheel: Wheel) -> None:
        self.wheel = wheel
        self.cells = lay_out(wheel)
        self._xs = sorted({edge for cell in self.cells for edge in (cell.x, cell.x + cell.width)})
        self._ys = sorted({edge for cell in self.cells for edge in (cell.y, cell.y + cell.height)})
        self._x_zones, self._y_zones = _Zones(self._xs), _Zones(self._ys)
        self._spot_by_zone: dict[tuple[int, int], Spot] = {}
        self.spots = self._derive_spots()

    def spot_at(self, x: float, y: float) -> Spot | None:
        return self._spot_by_zone.get((self._x_zones.of(x), self._y_zones.of(y)))

    def touched_by(self, x: float, y: float) -> list[Cell]:
        return [
            cell
            for cell in self.cells
            if cell.y - CHIP_REACH <= y <= cell.y + cell.height + CHIP_REACH
            and cell.x - CHIP_REACH <= x <= cell.x + cell.width + CHIP_REACH
        ]

    def _derive_spots(self) -> dict[str, Spot]:
        """Drop a chip on every line and between every two, and keep the bets that it makes."""
        found: dict[str, Spot] = {}
        positions: dict[tuple[int, int], str] = {}
        for x, y in product(_with_midpoints(self._xs), _with_midpoints(self._ys)):
            if spot := self._read_chip(x, y):
                earlier = found.get(spot.position, spot)
                found[spot.position] = replace(spot, points=tuple(sorted({*earlier.points, *spot.points})))
                positions[self._x_zones.of(x), self._y_zones.of(y)] = spot.position
        self._spot_by_zone = {zone: found[position] for zone, position in positions.items()}
        return {spot.position: spot for spot in sorted(found.values(), key=_listing_order)}

    def _read_chip(self, x: int, y: int) -> Spot | None:
        cells = self.touched_by(x, y)
        rail = next((rail for rail in RAILS if abs(x - rail) <= CHIP_REACH), None)
        rows = [row for row in ROWS if any(cell.position in row for cell in cells)]
        if rail is not None and rows:
            cells = [cell for cell in cells if cell.position not in DOZENS]
        names = [cell.position for cell in cells]
        if not cells:
            return None
        point = _meeting_point(cells)
        if not all(name in POCKET_ORDER for name in names):
            return _outside_spot(names, point)
        if rail is None or not rows:
            return _inside_spot(names, point)
        zeros = self.wheel.zeros if names[0] in ZEROS else ()
        return _inside_spot([*zeros, *(number for row in rows for number in row)], (rail, point[1]))


class _Zones:
    """Cuts an axis into the bands where a chip is on a line and the gaps between them.

    Every point of a zone touches the same cells, so one sample stands for all of it.
    """

    def __init__(self, lines: Sequence[int]) -> None:
        self._band_starts = [line - CHIP_REACH for line in lines]
        self._band_ends = [line + CHIP_REACH for line in lines]

    def of(self, coordinate: float) -> int:
        return bisect_right(self._band_starts, coordinate) + bisect_left(self._band_ends, coordinate)


def in_pocket_order(pockets: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(pockets, key=POCKET_ORDER.__getitem__))


def _inside_spot(names: Iterable[str], point: tuple[int, int]) -> Spot:
    pockets = in_pocket_order(names)
    kind = _KIND_BY_SIZE[len(pockets)]
    if kind == "split" and pockets[1] in ZEROS:
        kind = "zero_split"
    elif kind == "street" and pockets[0] in ZEROS:
        kind = "trio"
    return Spot("-".join(pockets), kind, pockets, (point,))


def _outside_spot(names: Sequence[str], point: tuple[int, int]) -> Spot | None:
    kind: Kind
    match names:
        case [position]:
            kind = "dozen" if position in DOZENS else "column" if position in COLUMNS else "even_money"
        case [first, second] if first in DOZENS and second in DOZENS:
            position, kind = f"{first}-{second[-1]}", "double_dozen"
        case [first, second] if first in COLUMNS and second in COLUMNS:
            position, kind = f"{first}-{second[-1]}", "double_column"
        case _:
            return None
    return Spot(
        position, kind, in_pocket_order(pocket for name in names for pocket in OUTSIDE[name]), (point,)
    )


def _meeting_point(cells: Sequence[Cell]) -> tuple[int, int]:
    """The middle of the area, edge or corner that the cells share."""
    left, right = max(cell.x for cell in cells), min(cell.x + cell.width for cell in cells)
    top, bottom = max(cell.y for cell in cells), min(cell.y + cell.height for cell in cells)
    return (left + right) // 2, (top + bottom) // 2


def _with_midpoints(lines: Sequence[int]) -> list[int]:
    return [*lines, *((low + high) // 2 for low, high in pairwise(lines))]


def _listing_order(spot: Spot) -> tuple[int, list[int]]:
    return KINDS.index(spot.kind), [POCKET_ORDER[pocket] for pocket in spot.pockets]
