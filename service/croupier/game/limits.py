"""Table limits, which hold for each player's total on each spot."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import msgspec

from croupier.api.errors import Violation, refusal, violation
from croupier.api.requests import Bet, Bounds, CarriedBet, Limits
from croupier.api.vocabulary import INSIDE_KINDS, SPOT_KINDS, Kind
from croupier.game.rules import by_kind
from croupier.game.wagers import Wager

Placed = tuple[int, Bet | CarriedBet, Wager]
"""A bet, with its index in the request and its wager."""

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

    def breaches(self, carried: Iterable[Placed], bets: Iterable[Placed]) -> Iterator[tuple[int, Violation]]:
        """The index and violation of each new bet that breaks a limit: maxima first, then minima."""
        slips: defaultdict[str, _Slip] = defaultdict(_Slip)
        for _, bet, wager in carried:
            slips[bet.player or ""].add(wager.shares(bet.stake), maxima={})
        # A plain bet of at least this much meets every minimum by itself.
        enough = max([self.inside_min or 0, *self.minima.values()])
        maybe_short: list[Placed] = []
        for index, bet, wager in bets:
            if excess := slips[bet.player or ""].add(wager.shares(bet.stake), self.maxima):
                yield index, violation(f"bets[{index}].stake", "ABOVE_MAXIMUM", excess)
            elif bet.stake < enough or wager.chips:
                maybe_short.append((index, bet, wager))
        for index, bet, wager in maybe_short:
            if shortfall := self._shortfall(slips[bet.player or ""], wager):
                yield index, violation(f"bets[{index}].stake", "BELOW_MINIMUM", shortfall)

    def _shortfall(self, slip: "_Slip", wager: Wager) -> str | None:
        for spot, _ in wager.chips or ((wager, 1),):
            total, least = slip.on_spot[spot.position], self.minima.get(spot.kind, 0)
            if total < least:
                return f"The player's total on {spot.position} is {total}; the minimum is {least}."
        if self.inside_min and wager.kind in INSIDE_KINDS and slip.inside < self.inside_min:
            return f"The player's inside bets total {slip.inside}; the minimum is {self.inside_min}."
        return None


class _Slip(msgspec.Struct, gc=False):
    """One player's counted stakes."""

    on_spot: dict[str, int] = msgspec.field(default_factory=dict)
    inside: int = 0

    def add(self, shares: Sequence[tuple[Wager, int]], maxima: Mapping[Kind | None, int]) -> str | None:
        """Count all of one bet's shares, or none of them and say which maximum they would cross."""
        on_spot = self.on_spot
        for spot, share in shares:
            total = on_spot.get(spot.position, 0) + share
            if total > maxima.get(spot.kind, total):
                most = maxima[spot.kind]
                return f"The player's total on {spot.position} would be {total}; the maximum is {most}."
        for spot, share in shares:
            on_spot[spot.position] = on_spot.get(spot.position, 0) + share
            if spot.kind in INSIDE_KINDS:
                self.inside += share
        return None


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
