"""Works out the bet that a chip makes, and from that, every legal spot."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from croupier.game.felt.geometry import Geometry, Rail, Touch, X, Y, lay_out, overlap, rows_along, span
from croupier.game.felt.places import Coordinates, FeltSpot
from croupier.game.felt.plan import FeltPlan, Outside, Rails, mistake
from croupier.game.felt.wheel import Wheel
from croupier.messages.answers import Cell
from croupier.messages.errors import field_path
from croupier.messages.sizes import MAX_SPOTS
from croupier.messages.vocabulary import KINDS, Kind

_KIND_BY_SIZE: dict[int, Kind] = {1: "straight", 2: "split", 3: "street", 4: "corner", 5: "basket", 6: "line"}
_DOUBLES: dict[Kind, Kind] = {"dozen": "double_dozen", "column": "double_column"}
_MOST_RAILS = 16


class Felt:
    def __init__(self, plan: FeltPlan) -> None:
        self.plan = plan
        self.wheel = Wheel(plan.wheel)
        self.cells = lay_out(plan.felt, self.wheel)
        rails = plan.felt.rails or Rails()
        if len(rails.x + rails.y) > _MOST_RAILS:
            raise mistake("felt.rails", f"A felt has at most {_MOST_RAILS} rails.")
        self.geometry = Geometry(self.cells, rails)
        pocket_cells = [cell for cell in self.cells if cell.position in self.wheel.ranks]
        self._rows = [rows_along(axis, pocket_cells) for axis in (X, Y)]
        self.by_pockets: dict[frozenset[str], FeltSpot] = {}
        self._same_pocket_spots: dict[frozenset[str], FeltSpot] = {}
        """These are kept apart, since a list of pockets never names one."""
        self.outside = {name: self._stated(name, each) for name, each in plan.felt.outside.items() if each}
        """The outside spots that the plan names, in its order."""
        self._by_touch = self._drop_a_chip_everywhere()
        listed = sorted(
            [*self.by_pockets.values(), *self._same_pocket_spots.values()], key=self._listing_order
        )
        self.spots = {spot.position: spot for spot in listed}
        self.covering: dict[str, set[FeltSpot]] = {pocket: set() for pocket in self.wheel.pockets}
        for spot in listed:
            if self.spots[spot.position] is not spot:
                raise mistake(
                    field_path("felt.outside", spot.position), "Another spot on the felt has this name."
                )
            for pocket in spot.pockets:
                self.covering[pocket].add(spot)
        if hidden := [pocket for pocket in self.wheel.pockets if pocket not in self.spots]:
            raise mistake(
                "felt.rails", f"Rails cover the cell of {hidden[0]}, so no chip can bet on it alone."
            )

    def spot_at(self, x: float, y: float) -> FeltSpot | None:
        return self._by_touch.get(self.geometry.touch(x, y))

    def rows_of(self, cells: Sequence[Cell], rail: Rail) -> list[frozenset[str]]:
        """The rows, running away from the rail, of those cells that are pockets and not zeros."""
        return [frozenset(self._rows[rail.axis][cell.x, cell.y]) for cell in self._numbers_among(cells)]

    def bet_on_rail(self, cells: Sequence[Cell], rail: Rail) -> tuple[str, ...]:
        """A chip on a rail takes in whole rows, and every zero if it touches a further one."""
        rows = {pocket for row in self.rows_of(cells, rail) for pocket in row}
        touches_a_zero = any(
            cell.position in self.wheel.zeros and cell.position not in rows for cell in cells
        )
        return self.wheel.in_order(rows.union(self.wheel.zeros) if rows and touches_a_zero else rows)

    def _numbers_among(self, cells: Sequence[Cell]) -> list[Cell]:
        return [cell for cell in cells if self.wheel.colors.get(cell.position, "green") != "green"]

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
            on_spot = (point for point in points if by_touch.get(self.geometry.touch(*point)) is spot)
            spot.points = tuple(sorted(on_spot)) or (samples[spot],)
        return by_touch

    def _read_chip(self, cells: list[Cell], rail: Rail | None) -> tuple[FeltSpot, Coordinates] | None:
        """The bet of a chip that touches `cells`, and the best point at which to draw it."""
        colors, numbers = self.wheel.colors, self._numbers_among(cells)
        rail = rail if numbers else None
        if rail:  # An outside cell beyond the rail is ignored.
            cells = [
                cell
                for cell in cells
                if cell.position in colors or any(overlap(cell, number, rail.axis) for number in numbers)
            ]
        names, centre = list(dict.fromkeys(cell.position for cell in cells)), _meeting_point(cells)
        if not all(name in colors for name in names):
            spot = self._spot_of_other_cells(names)
        elif rail:
            spot = self._inside_spot(self.bet_on_rail(cells, rail))
            centre = (rail.at, centre[Y]) if rail.axis == X else (centre[X], rail.at)
        else:
            spot = self._inside_spot(names)
        return (spot, centre) if spot else None

    def _inside_spot(self, names: Iterable[str]) -> FeltSpot | None:
        pockets = self.wheel.in_order(names)
        kind, zeros = _KIND_BY_SIZE.get(len(pockets)), sum(pocket in self.wheel.zeros for pocket in pockets)
        if kind == "split" and zeros == 2:
            kind = "zero_split"
        elif kind == "street" and zeros:
            kind = "trio"
        return kind and self._spot("-".join(pockets), kind, pockets)

    def _spot_of_other_cells(self, names: Sequence[str]) -> FeltSpot | None:
        spots = sorted(
            (self.outside[name] for name in names if name in self.outside), key=self._listing_order
        )
        match names, spots:
            case [_], [only]:
                return only
            case [position], []:
                return self._inside_spot(position.split("-"))
            case [_, _], [first, second] if first.kind == second.kind and first.kind in _DOUBLES:
                position = f"{first.position}-{second.position.rpartition('-')[2]}"
                return self._spot(position, _DOUBLES[first.kind], first.pockets + second.pockets)
        return None

    def _stated(self, name: str, outside: Outside) -> FeltSpot:
        key = field_path("felt.outside", name)
        if outside.same_pocket and outside.kind != "special":
            raise mistake(
                f"{key}.same_pocket", f"Only a special spot can have this, and its kind is {outside.kind}."
            )
        if pockets := self.wheel.read(outside.pockets, f"{key}.pockets"):
            return self._spot(name, outside.kind, pockets, same_pocket=outside.same_pocket)
        raise mistake(f"{key}.pockets", "A spot covers at least one pocket.")

    def _spot(
        self, position: str, kind: Kind, names: Iterable[str], *, same_pocket: bool = False
    ) -> FeltSpot:
        pockets = self.wheel.in_order(names)
        combines_a_zero = len(pockets) > 1 and not set(pockets).isdisjoint(self.wheel.zeros)
        spot = (self._same_pocket_spots if same_pocket else self.by_pockets).setdefault(
            frozenset(pockets), FeltSpot(position, kind, pockets, combines_a_zero, same_pocket)
        )
        if (spot.position, spot.kind) != (position, kind):
            cause = f"The {spot.kind} {spot.position} and the {kind} {position} cover the same pockets."
            key = position if position in self.plan.felt.outside else spot.position
            raise mistake(field_path("felt.outside", key), cause)
        if len(self.by_pockets) + len(self._same_pocket_spots) > MAX_SPOTS:
            raise mistake("felt", f"A table has at most {MAX_SPOTS:,} spots.")
        return spot

    def _listing_order(self, spot: FeltSpot) -> tuple[int, list[int]]:
        return KINDS.index(spot.kind), [self.wheel.ranks[pocket] for pocket in spot.pockets]


def _meeting_point(cells: Sequence[Cell]) -> Coordinates:
    """The middle of the area, edge or corner that the cells share."""
    x, y = ([span(cell, axis) for cell in cells] for axis in (X, Y))
    return _middle(x), _middle(y)


def _middle(spans: Sequence[tuple[int, int]]) -> int:
    return (max(low for low, _ in spans) + min(high for _, high in spans)) // 2
