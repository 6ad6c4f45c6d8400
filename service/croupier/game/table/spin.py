"""A spin as a value, every spin that a wheel can give, and which spots each one covers."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import combinations_with_replacement, product
from math import prod
from typing import Literal, TypeVar

from msgspec import Struct

from croupier.game.felt.notation import notation_for
from croupier.game.felt.places import FeltSpot
from croupier.game.felt.wheel import Wheel
from croupier.game.table.rules import RuleSet
from croupier.messages.errors import quoted, refusal
from croupier.messages.vocabulary import NO_SPIN, VOID, Color

Pockets = tuple[str, ...]
Landing = Literal["covered", "covered twice", "spared", "missed"]
"""One ball is on the spot, both are, a zero came up and zero_rule applies ("spared"), or none of these."""

KeyT = TypeVar("KeyT")
ValueT = TypeVar("ValueT")


class Spin(Struct, frozen=True, gc=False):
    text: str
    """The spin as answers write it."""
    pockets: Pockets = ()
    """The pocket of each ball. There are none for no-spin and void."""
    boost: Fraction | None = None
    """The odds to which the winning pocket is boosted. A boost on any other pocket changes nothing."""

    @classmethod
    def of(cls, pockets: Sequence[str]) -> "Spin":
        return cls("+".join(pockets), tuple(pockets))

    @property
    def key(self) -> str:
        """The same in any order of the balls."""
        return "+".join(sorted(self.pockets)) or self.text

    def boosted(self, boosts: Mapping[str, Fraction]) -> "Spin":
        return Spin(self.text, self.pockets, boosts[self.text]) if self.text in boosts else self


class SpinGroup:
    """Spins that all treat one spot alike, so that `example` can stand for them."""

    def __init__(self, spins: "Spins", weight: int, members: Callable[[], Iterable[Pockets]]) -> None:
        self._spins, self._members = spins, members
        self.example = Spin.of(next(iter(members())))
        self.chance = Fraction(weight, spins.total_weight)

    @cached_property
    def indexes(self) -> tuple[int, ...]:
        """The place of each spin in `Spins.all`. Two balls make many, so they are listed only when needed."""
        return tuple(map(self._spins.index_of.__getitem__, self._members()))


class Spins:
    """Every spin of one ball that has a pocket. Each comes up `weights[index]` times in `total_weight`."""

    balls = 1
    _wanted = "a pocket of {}"

    def __init__(self, wheel: Wheel) -> None:
        self.wheel = wheel
        self.all = list(map(Spin.of, combinations_with_replacement(wheel.pockets, self.balls)))
        self.index_of: dict[Pockets, int] = {}
        """Where each spin is in `all`, in any order of its balls."""
        self.weights = [0] * len(self.all)
        for index, spin in enumerate(self.all):
            for pockets in {spin.pockets, spin.pockets[::-1]}:
                self.index_of[pockets] = index
                self.weights[index] += prod(wheel.segments[pocket] for pocket in pockets)
        self.total_weight = sum(self.weights)
        self.identity = f"{self.balls}: " + " ".join(
            f"{each}*{wheel.segments[each]}" for each in wheel.pockets
        )
        """Equal for wheels that give the same spins with the same chances."""
        self._by_text = {
            spin.text: spin for spin in (*map(Spin.of, self.index_of), Spin(NO_SPIN), Spin(VOID))
        }

    def read(self, text: str) -> Spin:
        if spin := self._by_text.get(text) or self._by_text.get("+".join(map(str.strip, text.split("+", 2)))):
            return spin
        cause = f"{quoted(text.strip())} is not a spin" if text.strip() else "The spin is missing"
        wanted = self._wanted.format(self.wheel)
        raise refusal("spin", "INVALID_SPIN", f"{cause}. Send {wanted}, no-spin or void.")

    def color_of(self, spin: Spin) -> Color | None:
        """Only the spin of one ball has a colour."""
        return self.wheel.colors.get(spin.text)

    def groups(self, spot: FeltSpot, sparing: Pockets) -> Iterator[SpinGroup]:
        """The spins that do not miss a spot, given the zeros that spare it."""
        return (self._group_on(pockets) for pockets in (spot.pockets, sparing) if pockets)

    def highest_by_pocket(self, amounts: list[int]) -> list[int]:
        """Given an amount for each spin, the highest that each pocket can bring, in pocket order."""
        return amounts

    @cached_property
    def singly(self) -> list[SpinGroup]:
        """Each spin as a group of its own, for when boosts set them apart."""
        return [self._group_on(spin.pockets) for spin in self.all]

    def _group_on(self, pockets: Pockets) -> SpinGroup:
        return SpinGroup(self, self._segments_in(pockets), lambda: product(pockets))

    def _segments_in(self, pockets: Pockets) -> int:
        return sum(map(self.wheel.segments.__getitem__, pockets))


class TwoBallSpins(Spins):
    """Every spin of two balls, which are independent and may share a pocket."""

    balls = 2
    _wanted = "two pockets of {} joined by +"

    def groups(self, spot: FeltSpot, sparing: Pockets) -> Iterator[SpinGroup]:
        """No zero spares a bet here."""
        on, off = spot.pockets, tuple(set(self.wheel.pockets).difference(spot.pockets))
        if spot.same_pocket:
            yield SpinGroup(
                self, sum(self.wheel.segments[each] ** 2 for each in on), lambda: zip(on, on, strict=True)
            )
            return
        if off:
            yield SpinGroup(
                self, 2 * self._segments_in(on) * self._segments_in(off), lambda: product(on, off)
            )
        yield SpinGroup(self, self._segments_in(on) ** 2, lambda: combinations_with_replacement(on, 2))

    def highest_by_pocket(self, amounts: list[int]) -> list[int]:
        return [max(map(amounts.__getitem__, indexes)) for indexes in self._indexes_by_pocket]

    @cached_property
    def _indexes_by_pocket(self) -> list[list[int]]:
        pockets = self.wheel.pockets
        return [[self.index_of[pocket, other] for other in pockets] for pocket in pockets]


@lru_cache(256)
def spins_of(wheel: Wheel, balls: int) -> Spins:
    return Spins(wheel) if balls == 1 else TwoBallSpins(wheel)


class Coverage:
    """Which spins cover, spare or miss each spot. Prices do not change that, so tables share it."""

    def __init__(self, rule_set: RuleSet) -> None:
        self.notation = notation_for(rule_set.plan)
        self.felt = felt = self.notation.felt
        self.spins = spins_of(felt.wheel, rule_set.balls)
        self.spared = {zero: rule_set.spots_spared_by(zero, self.notation) for zero in felt.wheel.zeros}
        """The spots to which each zero applies the zero rule."""
        self.sparing: dict[FeltSpot, tuple[str, ...]] = {}
        """The same from the other side: the zeros that spare each spot, if any do."""
        for zero, spots in self.spared.items():
            self.sparing |= {spot: (*self.sparing.get(spot, ()), zero) for spot in spots}
        self.groups = {
            spot: tuple(self.spins.groups(spot, self.sparing.get(spot, ()))) for spot in felt.spots.values()
        }
        """For each spot, the spins that do not miss it."""
        first_alike: dict[object, FeltSpot] = {}
        self.first_alike = {
            spot: first_alike.setdefault(self._kind_and_chances(spot), spot) for spot in self.groups
        }
        """For each spot, the first with the same kind and chances."""
        self._reached_from = Memo(self._spots_reached_from)

    def landing(self, spot: FeltSpot, spin: Spin) -> Landing:
        """The spin must have a pocket."""
        first, last = spin.pockets[0], spin.pockets[-1]
        if spot.same_pocket:
            return "covered" if first == last and first in spot.pockets else "missed"
        if first in spot.pockets:
            return "covered twice" if len(spin.pockets) == 2 and last in spot.pockets else "covered"
        if last in spot.pockets:
            return "covered"
        return "spared" if first in self.sparing.get(spot, ()) else "missed"

    def reached_by(self, spin: Spin) -> frozenset[FeltSpot]:
        """The spots that some ball does not miss. A bet on any other is lost."""
        first, last = self._reached_from[spin.pockets[0]], self._reached_from[spin.pockets[-1]]
        return first if first is last else first | last

    def _spots_reached_from(self, pocket: str) -> frozenset[FeltSpot]:
        spin = Spin.of([pocket])
        return frozenset(spot for spot in self.groups if self.landing(spot, spin) != "missed")

    def _kind_and_chances(self, spot: FeltSpot) -> object:
        return spot.kind, *((self.landing(spot, group.example), group.chance) for group in self.groups[spot])


class Memo(dict[KeyT, ValueT]):
    def __init__(self, work_out: Callable[[KeyT], ValueT]) -> None:
        self._work_out = work_out

    def __missing__(self, key: KeyT) -> ValueT:
        return self.setdefault(key, self._work_out(key))
