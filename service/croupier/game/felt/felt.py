"""Which bet a chip makes, and from that, every legal spot."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from croupier.game.felt.cells import Geometry, Rail, Touch, X, Y, lay_out, overlap, span
from croupier.game.felt.places import Coordinates, FeltSpot
from croupier.game.felt.plan import FeltPlan, Rails, items_of
from croupier.game.felt.wheel import Wheel
from croupier.game.messages.answers import Cell
from croupier.game.messages.vocabulary import KINDS, Kind

_KIND_BY_SIZE: dict[int, Kind] = {1: "straight", 2: "split", 3: "street", 4: "corner", 5: "basket", 6: "line"}
_DOUBLES: dict[Kind, Kind] = {"dozen": "double_dozen", "column": "double_column"}


class Felt:
    def __init__(self, plan: FeltPlan) -> None:
        self.plan = plan
        self.wheel = Wheel(plan.wheel)
        self.cells = lay_out(plan.felt, self.wheel)
        self.geometry = Geometry(self.cells, plan.felt.rails or Rails())
        self._found: dict[str, FeltSpot] = {}
        self.outside = {
            name: self._spot(name, outside.kind, items_of(outside.pockets))
            for name, outside in plan.felt.outside.items()
            if outside
        }
        """The outside spots that the plan names, in its order."""
        self._by_touch = self._drop_a_chip_everywhere()
        self.spots = {spot.position: spot for spot in sorted(self._found.values(), key=self._listing_order)}
        self.covering = {
            pocket: frozenset(spot for spot in self.spots.values() if pocket in spot.pockets)
            for pocket in self.wheel.pockets
        }

    def spot_at(self, x: float, y: float) -> FeltSpot | None:
        return self._by_touch.get(self.geometry.touch(x, y))

    def touched_by(self, x: float, y: float) -> list[Cell]:
        return self.geometry.touched(self.geometry.touch(x, y))[0]

    def _drop_a_chip_everywhere(self) -> dict[Touch, FeltSpot]:
        by_touch: dict[Touch, FeltSpot] = {}
        centres: defaultdict[FeltSpot, set[Coordinates]] = defaultdict(set)
        samples = {}
        for touch, sample in self.geometry.every_touch().items():
            cells, rails = self.geometry.touched(touch)
            if cells and (read := self._read_chip(cells, rails[0] if rails else None)):
                spot, centre = read
                by_touch[touch], samples[spot] = spot, sample
                centres[spot].add(centre)
        for spot, points in centres.items():
            # Among cells that do not line up, the point where they meet may make another bet.
            true = (point for point in points if by_touch.get(self.geometry.touch(*point)) is spot)
            spot.points = tuple(sorted(true)) or (samples[spot],)
        return by_touch

    def _read_chip(self, cells: list[Cell], rail: Rail | None) -> tuple[FeltSpot, Coordinates] | None:
        """The bet of a chip that touches `cells`, and the best point at which to draw it."""
        colors = self.wheel.colors
        numbers = [cell for cell in cells if colors.get(cell.position, "green") != "green"]
        rail = rail if numbers else None
        if rail:  # An outside cell beyond the rail is ignored.
            cells = [
                cell for cell in cells if cell.position in colors or overlap(cell, numbers[0], rail.axis)
            ]
        names, centre = list(dict.fromkeys(cell.position for cell in cells)), _meeting_point(cells)
        if not all(name in colors for name in names):
            spot = self._outside_spot(names)
        elif rail:
            rows = {pocket for number in numbers for pocket in self._row_of(number, rail.axis)}
            zeros = () if rows.issuperset(names) else self.wheel.zeros
            spot = self._inside_spot([*zeros, *rows])
            centre = (rail.at, centre[Y]) if rail.axis == X else (centre[X], rail.at)
        else:
            spot = self._inside_spot(names)
        return (spot, centre) if spot else None

    def _row_of(self, number: Cell, axis: int) -> list[str]:
        """The unbroken run of pockets that are in line with `number`."""
        across = span(number, 1 - axis)
        pockets = (cell for cell in self.cells if cell.position in self.wheel.ranks)
        row: list[Cell] = []
        for cell in sorted((c for c in pockets if span(c, 1 - axis) == across), key=lambda c: span(c, axis)):
            if row and span(row[-1], axis)[1] != span(cell, axis)[0]:
                if number in row:
                    break
                row = []
            row.append(cell)
        return [cell.position for cell in row]

    def _inside_spot(self, names: Iterable[str]) -> FeltSpot | None:
        pockets = self.wheel.in_order(names)
        kind, zeros = _KIND_BY_SIZE.get(len(pockets)), sum(pocket in self.wheel.zeros for pocket in pockets)
        if kind == "split" and zeros == 2:
            kind = "zero_split"
        elif kind == "street" and zeros:
            kind = "trio"
        return kind and self._spot("-".join(pockets), kind, pockets)

    def _outside_spot(self, names: Sequence[str]) -> FeltSpot | None:
        spots = [spot for name, spot in self.outside.items() if name in names]
        match spots if len(spots) == len(names) else None:
            case [spot]:
                return spot
            case [first, second] if first.kind == second.kind and first.kind in _DOUBLES:
                position = f"{first.position}-{second.position.rpartition('-')[2]}"
                return self._spot(position, _DOUBLES[first.kind], first.pockets + second.pockets)
        return None

    def _spot(self, position: str, kind: Kind, names: Iterable[str]) -> FeltSpot:
        pockets = self.wheel.in_order(names)
        combines_a_zero = len(pockets) > 1 and any(zero in pockets for zero in self.wheel.zeros)
        return self._found.setdefault(position, FeltSpot(position, kind, pockets, combines_a_zero))

    def _listing_order(self, spot: FeltSpot) -> tuple[int, list[int]]:
        return KINDS.index(spot.kind), [self.wheel.ranks[pocket] for pocket in spot.pockets]


def _meeting_point(cells: Sequence[Cell]) -> Coordinates:
    """The middle of the area, edge or corner that the cells share."""
    x, y = ([span(cell, axis) for cell in cells] for axis in (X, Y))
    return _middle(x), _middle(y)


def _middle(spans: Sequence[tuple[int, int]]) -> int:
    return (max(low for low, _ in spans) + min(high for _, high in spans)) // 2
