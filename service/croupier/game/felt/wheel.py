"""A wheel's pockets, their order and their colours."""

import re
from collections.abc import Iterable
from itertools import groupby

from croupier.game.errors import quoted
from croupier.game.felt.plan import Items, WheelPlan, items_of, mistake
from croupier.game.messages.sizes import MAX_POCKETS
from croupier.game.messages.vocabulary import Color

_LABEL = re.compile(r"[A-Za-z0-9]{1,8}")


class Wheel:
    def __init__(self, plan: WheelPlan) -> None:
        clockwise = items_of(plan.clockwise, "wheel.clockwise")
        if odd := [label for label in clockwise if not _LABEL.fullmatch(label)]:
            cause = f"{quoted(odd[0])} will not do. A label is 1 to 8 ASCII letters or digits."
            raise mistake("wheel.clockwise", cause + _hint(odd[0]))
        if not 2 <= len(clockwise) <= MAX_POCKETS:
            raise mistake(
                "wheel.clockwise", f"A wheel has 2 to {MAX_POCKETS} pockets, not {len(clockwise):,}."
            )
        self.pockets = tuple(sorted(set(clockwise), key=_pocket_order))
        self.ranks = {pocket: rank for rank, pocket in enumerate(self.pockets)}
        self._description = f"this wheel ({', '.join(_runs(self.pockets))})"
        self.read(plan.clockwise, "wheel.clockwise")  # Finds a pocket that is listed twice.
        red = self.read(plan.red, "wheel.red")
        self.zeros = self.in_order(self.read(plan.green, "wheel.green"))
        if both := [pocket for pocket in red if pocket in self.zeros]:
            raise mistake("wheel.green", f"{both[0]} is also red.")
        self.colors: dict[str, Color] = {
            pocket: "green" if pocket in self.zeros else "red" if pocket in red else "black"
            for pocket in self.pockets
        }
        start = clockwise.index(self.zeros[0]) if self.zeros else 0
        self.clockwise = (*clockwise[start:], *clockwise[:start])

    def read(self, items: Items, key: str) -> list[str]:
        """The pockets that a file lists under `key`."""
        pockets: dict[str, None] = {}
        for pocket in items_of(items, key):
            if pocket not in self.ranks:
                raise mistake(key, f"{quoted(pocket)} is not a pocket of {self}.{_hint(pocket)}")
            if pocket in pockets:
                raise mistake(key, f"{pocket} is listed twice.")
            pockets[pocket] = None
        return list(pockets)

    def in_order(self, pockets: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted(set(pockets), key=self.ranks.__getitem__))

    def around(self, pocket: str, reach: int) -> list[str]:
        """`pocket` and `reach` pockets on each side of it, clockwise."""
        centre, size = self.clockwise.index(pocket), len(self.clockwise)
        return [self.clockwise[(centre + step) % size] for step in range(-reach, reach + 1)]

    def __str__(self) -> str:
        return self._description


def _hint(item: str) -> str:
    return "" if item.isalnum() else " Put spaces between pockets, and write a rising range as 1..12."


def _pocket_order(label: str) -> tuple[bool, int, int, str]:
    """By number and then by length, so 0, 00, 1, with lettered pockets last."""
    return (False, int(label), len(label), "") if label.isdigit() else (True, 0, 0, label)


def _runs(pockets: Iterable[str]) -> Iterable[str]:
    """`0`, `00` and `1 to 36`, for a double-zero wheel."""

    def run_of(ranked: tuple[int, str]) -> object:
        rank, pocket = ranked
        return int(pocket) - rank if pocket.isdigit() and pocket[0] != "0" else pocket

    for _, run in groupby(enumerate(pockets), run_of):
        first, *others = (pocket for _, pocket in run)
        yield f"{first} to {others[-1]}" if others else first
