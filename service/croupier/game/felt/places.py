"""The places that a bet's position or point can name: one spot, chips on several, or nowhere.

Places are compared by identity, which is quick.
"""

from dataclasses import dataclass
from typing import ClassVar, Final

from croupier.messages.vocabulary import Kind, Reason

Coordinates = tuple[float, float]

MOST_POCKETS_INSIDE: Final = 6


@dataclass(slots=True, eq=False)
class FeltSpot:
    """A place where one chip may lie. The `Spot` of an answer is this with a table's price on it."""

    position: str
    kind: Kind
    pockets: tuple[str, ...]
    combines_a_zero: bool
    same_pocket: bool = False
    """Only two balls that share one of its pockets are on this spot."""
    points: tuple[Coordinates, ...] = ()
    chip_count: ClassVar[int] = 1

    def shares(self, stake: int) -> list[tuple["FeltSpot", int]]:
        return [(self, stake)]


@dataclass(slots=True, eq=False)
class Announced:
    """One name for chips on several spots. A sector of another wheel has none."""

    position: str
    chips: dict[FeltSpot, int]
    chip_count: int
    kind: ClassVar[Kind] = "announced"

    def shares(self, stake: int) -> list[tuple[FeltSpot, int]]:
        chip_value = stake // self.chip_count  # Exact: other stakes are never accepted.
        return [(spot, chip_value * count) for spot, count in self.chips.items()]


@dataclass(slots=True, eq=False)
class Nowhere:
    position: str
    """The position as it was sent."""
    reason: Reason
    message: str
    pockets: frozenset[str] = frozenset()
    """Set when the pockets are real but form no spot."""
    kind: ClassVar[None] = None
    chip_count: ClassVar[int] = 1

    def shares(self, stake: int) -> list[tuple[FeltSpot, int]]:
        return []


Place = FeltSpot | Announced | Nowhere
