"""A wheel's pockets, their order and their colours."""

from collections.abc import Iterable
from itertools import groupby

from croupier.game.felt.plan import WheelPlan, items_of
from croupier.game.messages.vocabulary import Color


class Wheel:
    def __init__(self, plan: WheelPlan) -> None:
        clockwise, red, green = map(items_of, (plan.clockwise, plan.red, plan.green))
        self.clockwise = tuple(clockwise)
        self.pockets = tuple(sorted(clockwise, key=lambda pocket: (int(pocket), len(pocket))))
        """In pocket order."""
        self.ranks = {pocket: rank for rank, pocket in enumerate(self.pockets)}
        self.colors: dict[str, Color] = {
            pocket: "green" if pocket in green else "red" if pocket in red else "black"
            for pocket in self.pockets
        }
        self.zeros = self.in_order(green)
        self._description = f"this wheel ({', '.join(_runs(self.pockets))})"

    def in_order(self, pockets: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted(set(pockets), key=self.ranks.__getitem__))

    def around(self, pocket: str, reach: int) -> list[str]:
        """`pocket` and `reach` pockets on each side of it, clockwise."""
        centre, size = self.clockwise.index(pocket), len(self.clockwise)
        return [self.clockwise[(centre + step) % size] for step in range(-reach, reach + 1)]

    def __str__(self) -> str:
        return self._description


def _runs(pockets: Iterable[str]) -> Iterable[str]:
    """`0`, `00` and `1 to 36`, for a double-zero wheel."""

    def run_of(ranked: tuple[int, str]) -> object:
        rank, pocket = ranked
        return int(pocket) - rank if pocket.isdigit() and pocket[0] != "0" else pocket

    for _, run in groupby(enumerate(pockets), run_of):
        first, *others = (pocket for _, pocket in run)
        yield f"{first} to {others[-1]}" if others else first
