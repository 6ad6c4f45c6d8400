"""A spin as a value, and every spin that a wheel can give."""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache

from msgspec import Struct

from croupier.game.errors import quoted, refusal
from croupier.game.felt.wheel import Wheel
from croupier.game.messages.vocabulary import NO_SPIN, VOID, Color


class Spin(Struct, frozen=True, gc=False):
    text: str
    """The spin as answers write it."""
    pockets: tuple[str, ...] = ()
    """The pocket that came up. There is none for no-spin and void."""
    boost: Fraction | None = None
    """The odds to which that pocket is boosted. A boost on any other pocket changes nothing."""

    @property
    def key(self) -> str:
        """The same for every way to write this spin."""
        return self.text

    def boosted(self, boosts: Mapping[str, Fraction]) -> "Spin":
        return Spin(self.text, self.pockets, boosts[self.text]) if self.text in boosts else self


class SpinGroup:
    """Spins that all treat one spot alike, so that `example` can stand for them."""

    def __init__(self, spins: "Spins", pockets: Iterable[str]) -> None:
        self.indexes = tuple(map(spins.wheel.ranks.__getitem__, pockets))
        """The place of each spin in `Spins.all`."""
        self.example = spins.all[self.indexes[0]]
        self.chance = Fraction(sum(spins.weights[index] for index in self.indexes), spins.total_weight)


class Spins:
    """Every spin with a pocket. Each comes up `weights[index]` times in `total_weight`."""

    def __init__(self, wheel: Wheel) -> None:
        self.wheel = wheel
        self.all = [Spin(pocket, (pocket,)) for pocket in wheel.pockets]
        self.weights = [wheel.segments[pocket] for pocket in wheel.pockets]
        self.total_weight = sum(self.weights)
        self.identity = " ".join(f"{pocket}*{wheel.segments[pocket]}" for pocket in wheel.pockets)
        """Equal for wheels that give the same spins with the same chances."""
        self._by_text = {spin.text: spin for spin in (*self.all, Spin(NO_SPIN), Spin(VOID))}

    def read(self, text: str) -> Spin:
        if spin := self._by_text.get(text := text.strip()):
            return spin
        cause = f"{quoted(text)} is not a spin" if text else "The spin is missing"
        raise refusal("spin", "INVALID_SPIN", f"{cause}. Send a pocket of {self.wheel}, no-spin or void.")

    def color_of(self, spin: Spin) -> Color | None:
        return self.wheel.colors.get(spin.text)

    def groups(self, covered: tuple[str, ...], sparing: tuple[str, ...]) -> Iterator[SpinGroup]:
        """The spins that do not miss a spot, given its pockets and the zeros that spare it."""
        return (SpinGroup(self, pockets) for pockets in (covered, sparing) if pockets)

    def highest_by_pocket(self, amounts: list[int]) -> list[int]:
        """Given an amount for each spin, the highest that each pocket can bring, in pocket order."""
        return amounts

    @cached_property
    def singly(self) -> list[SpinGroup]:
        """Each spin as a group of its own."""
        return [SpinGroup(self, spin.pockets) for spin in self.all]


spins_of = lru_cache(256)(Spins)
