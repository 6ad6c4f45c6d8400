"""The three wheels, and the colours of their pockets."""

from dataclasses import dataclass
from functools import cached_property
from typing import Final, Literal

from croupier.api.vocabulary import Color

WheelName = Literal["single", "double", "triple"]

ZEROS: Final = ("0", "00", "000")
NUMBERS: Final = tuple(str(number) for number in range(1, 37))
POCKET_ORDER: Final = {pocket: rank for rank, pocket in enumerate(ZEROS + NUMBERS)}

_REDS = (1, 3, 5, 7, 9, 12, 14, 16, 18, 19, 21, 23, 25, 27, 30, 32, 34, 36)
COLORS: Final[dict[str, Color]] = {
    pocket: "green" if pocket in ZEROS else "red" if int(pocket) in _REDS else "black"
    for pocket in POCKET_ORDER
}


@dataclass(frozen=True, eq=False)
class Wheel:
    name: WheelName
    clockwise: tuple[str, ...]

    @cached_property
    def zeros(self) -> tuple[str, ...]:
        return tuple(zero for zero in ZEROS if zero in self.clockwise)

    @cached_property
    def pockets(self) -> tuple[str, ...]:
        """In pocket order."""
        return self.zeros + NUMBERS

    def around(self, pocket: str, reach: int) -> list[str]:
        """`pocket` and `reach` pockets on each side of it, clockwise."""
        centre, size = self.clockwise.index(pocket), len(self.clockwise)
        return [self.clockwise[(centre + step) % size] for step in range(-reach, reach + 1)]

    def __str__(self) -> str:
        return f"{self.name}-zero wheel ({', '.join(self.zeros)} and 1 to 36)"


_EUROPEAN = (
    "32 15 19 4 21 2 25 17 34 6 27 13 36 11 30 8 23 10 5 24 16 33 1 20 14 31 9 22 18 29 7 28 12 35 3 26"
)
_AMERICAN = (
    "28 9 26 30 11 7 20 32 17 5 22 34 15 3 24 36 13 1 00 27 10 25 29 12 8 19 31 18 6 21 33 16 4 23 35 14 2"
)

WHEELS: Final[dict[WheelName, Wheel]] = {
    "single": Wheel("single", ("0", *_EUROPEAN.split())),
    "double": Wheel("double", ("0", *_AMERICAN.split())),
    "triple": Wheel("triple", ("0", "000", "00", *_EUROPEAN.split())),
}
