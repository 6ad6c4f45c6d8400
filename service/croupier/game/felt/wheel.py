"""A wheel's pockets, their segments, their order and their colours."""

import re
from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from itertools import groupby

from croupier.game.felt.plan import Items, WheelPlan, check_tint, items_of, mistake
from croupier.messages.errors import field_path, quoted
from croupier.messages.sizes import MAX_POCKETS, MAX_SEGMENTS
from croupier.messages.vocabulary import Color

_CLOCKWISE = "wheel.clockwise"
_RUN_LENGTH = re.compile(r"[1-9][0-9]{0,17}")
_LABEL = re.compile(r"[A-Za-z0-9]{1,8}")


class Wheel:
    def __init__(self, plan: WheelPlan) -> None:
        clockwise = _segments_of(plan)
        self.pockets = tuple(sorted(set(clockwise), key=_pocket_order))
        if not 2 <= len(self.pockets) <= MAX_POCKETS:
            raise mistake(_CLOCKWISE, f"A wheel has 2 to {MAX_POCKETS} pockets, not {len(self.pockets):,}.")
        self.segments = Counter(clockwise)
        """The number of segments that each pocket has. Every segment is as likely as any other."""
        self.ranks = {pocket: rank for rank, pocket in enumerate(self.pockets)}
        self._description = f"this wheel ({', '.join(_runs(self.pockets))})"
        red = self.read(plan.red, "wheel.red")
        self.zeros = self.in_order(self.read(plan.green, "wheel.green"))
        if both := [pocket for pocket in red if pocket in self.zeros]:
            raise mistake("wheel.green", f"{both[0]} is also red.")
        self.colors: dict[str, Color] = {
            pocket: "green" if pocket in self.zeros else "red" if pocket in red else "black"
            for pocket in self.pockets
        }
        for pocket, tint in plan.tints.items():
            self._check_pocket(pocket, "wheel.tints")
            check_tint(tint, field_path("wheel.tints", pocket))
        self.tints = plan.tints
        self.by_weight = sorted(clockwise, key=self.ranks.__getitem__)
        """Each pocket once for each of its segments, in pocket order. A draw chooses from this."""
        start = clockwise.index(self.zeros[0]) if self.zeros else 0
        self.clockwise = (*clockwise[start:], *clockwise[:start])

    def read(self, items: Items, key: str) -> list[str]:
        """The pockets that a file lists under `key`."""
        pockets: dict[str, None] = {}
        for pocket in items_of(items, key):
            self._check_pocket(pocket, key)
            if pocket in pockets:
                raise mistake(key, f"{pocket} is listed twice.")
            pockets[pocket] = None
        return list(pockets)

    def in_order(self, pockets: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted(set(pockets), key=self.ranks.__getitem__))

    @property
    def has_repeats(self) -> bool:
        return len(self.clockwise) > len(self.pockets)

    def chances(self) -> dict[str, Fraction]:
        """The chance that a ball comes to rest in each pocket, clockwise."""
        return {pocket: Fraction(self.segments[pocket], len(self.clockwise)) for pocket in self.clockwise}

    def around(self, pocket: str, reach: int) -> list[str]:
        """`pocket` and `reach` pockets on each side of it, clockwise."""
        centre, size = self.clockwise.index(pocket), len(self.clockwise)
        return [self.clockwise[(centre + step) % size] for step in range(-reach, reach + 1)]

    def __str__(self) -> str:
        return self._description

    def _check_pocket(self, pocket: str, key: str) -> None:
        if pocket not in self.ranks:
            raise mistake(key, f"{quoted(pocket)} is not a pocket of {self}.{_hint(pocket)}")


def _segments_of(plan: WheelPlan) -> list[str]:
    """The pocket of each segment, clockwise from the file's first."""
    runs = list(map(_run_in, items_of(plan.clockwise, _CLOCKWISE, "segments" if plan.repeats else "items")))
    if (count := sum(length for _, length in runs)) > MAX_SEGMENTS and plan.repeats:
        raise mistake(_CLOCKWISE, f"A wheel has at most {MAX_SEGMENTS:,} segments, not {count:,}.")
    listings = Counter[str]()
    for label, length in runs:
        listings[label] += length
        if listings[label] > 1 and not plan.repeats:
            cause = f"{label} is listed twice or more. If it has several segments, set repeats = true."
            raise mistake(_CLOCKWISE, cause)
    return [label for label, length in runs for _ in range(length)]


def _run_in(item: str) -> tuple[str, int]:
    """`R*99` is 99 segments of `R`."""
    label, star, length = item.partition("*")
    if star and not (label and _RUN_LENGTH.fullmatch(length)):
        cause = "A repeat is a pocket, * and a count from 1, with no spaces, such as R*99."
    elif not _LABEL.fullmatch(label):
        cause = "A label is 1 to 8 ASCII letters or digits." + _hint(label)
    else:
        return label, int(length or 1)
    raise mistake(_CLOCKWISE, f"{quoted(item)} will not do. {cause}")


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
