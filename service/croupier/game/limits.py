"""Table limits, which hold for each player's total on each spot."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from croupier.api.errors import Violation, refusal, violation
from croupier.api.requests import Bounds, Limits
from croupier.api.vocabulary import INSIDE_KINDS, SPOT_KINDS, Kind
from croupier.game.rules import by_kind
from croupier.game.wagers import Wager

Placed = tuple[str, Wager, int]
"""A player, a wager and a stake."""

_FALLBACKS: dict[Kind, Kind] = {"zero_split": "split", "trio": "street"}
_LARGEST_BOUND = 2**63 - 1


@dataclass(frozen=True)
class TableLimits:
    minima: dict[Kind | None, int]
    maxima: dict[Kind | None, int]
    inside_min: int | None

    @classmethod
    def resolve(cls, limits: Limits, path: str) -> Self:
        _check_range(limits.inside_min, f"{path}.inside_min")
        _check_bounds(limits.min, limits.max, path)
        stated: dict[Kind, Bounds] = {}
        for kind, bounds, kind_path in by_kind(limits.by_kind, f"{path}.by_kind", SPOT_KINDS):
            _check_bounds(bounds.min, bounds.max, kind_path)
            stated[kind] = bounds
        resolved = cls({}, {}, limits.inside_min)
        for kind in SPOT_KINDS:
            own, fallback = stated.get(kind, Bounds()), stated.get(_FALLBACKS.get(kind, kind), Bounds())
            least, most = own.min or fallback.min or limits.min, own.max or fallback.max or limits.max
            _check_bounds(least, most, f"{path}.by_kind.{kind}")
            if least:
                resolved.minima[kind] = least
            if most:
                resolved.maxima[kind] = most
        return resolved

    def breaches(
        self, carried: Iterable[Placed], bets: Iterable[tuple[int, Placed]]
    ) -> Iterator[tuple[int, Violation]]:
        """The index and violation of each new bet that breaks a limit: maxima first, then minima."""
        slips: defaultdict[str, _Slip] = defaultdict(_Slip)
        for player, wager, stake in carried:
            slips[player].add(wager, stake)
        counted: list[tuple[int, _Slip, Wager]] = []
        for index, (player, wager, stake) in bets:
            slip = slips[player]
            if excess := self._excess(slip, wager.shares(stake)):
                yield index, violation(f"bets[{index}].stake", "ABOVE_MAXIMUM", excess)
            else:
                slip.add(wager, stake)
                counted.append((index, slip, wager))
        for index, slip, wager in counted:
            if shortfall := self._shortfall(slip, wager):
                yield index, violation(f"bets[{index}].stake", "BELOW_MINIMUM", shortfall)

    def _excess(self, slip: "_Slip", shares: Sequence[tuple[Wager, int]]) -> str | None:
        for spot, share in shares:
            total, most = slip.on_spot.get(spot.position, 0) + share, self.maxima.get(spot.kind)
            if most and total > most:
                return f"The player's total on {spot.position} would be {total}; the maximum is {most}."
        return None

    def _shortfall(self, slip: "_Slip", wager: Wager) -> str | None:
        for spot, _ in wager.chips or ((wager, 1),):
            total, least = slip.on_spot[spot.position], self.minima.get(spot.kind, 0)
            if total < least:
                return f"The player's total on {spot.position} is {total}; the minimum is {least}."
        if self.inside_min and wager.kind in INSIDE_KINDS and slip.inside < self.inside_min:
            return f"The player's inside bets total {slip.inside}; the minimum is {self.inside_min}."
        return None


class _Slip:
    """One player's counted stakes."""

    __slots__ = ("inside", "on_spot")

    def __init__(self) -> None:
        self.on_spot: dict[str, int] = {}
        self.inside = 0

    def add(self, wager: Wager, stake: int) -> None:
        for spot, share in wager.shares(stake):
            self.on_spot[spot.position] = self.on_spot.get(spot.position, 0) + share
        if wager.kind in INSIDE_KINDS:
            self.inside += stake


def _check_range(bound: int | None, path: str) -> None:
    if bound is not None and not 1 <= bound <= _LARGEST_BOUND:
        raise refusal(
            path, "INVALID_RULES", "A limit is 1 or more and fits 64 bits. Leave it out for no limit."
        )


def _check_bounds(least: int | None, most: int | None, path: str) -> None:
    _check_range(least, f"{path}.min")
    _check_range(most, f"{path}.max")
    if least and most and least > most:
        raise refusal(path, "INVALID_RULES", f"The minimum, {least}, is above the maximum, {most}.")
