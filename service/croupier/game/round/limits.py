"""Holds each player's bets to the table's limits: maxima in list order, and then minima."""

from collections import defaultdict
from math import inf

from croupier.game.felt.places import FeltSpot, Place
from croupier.game.round.placement import Placement
from croupier.game.table.rules import TableLimits
from croupier.messages.errors import violation
from croupier.messages.requests import Bet, CarriedBet
from croupier.messages.vocabulary import INSIDE_KINDS, Reason


def apply_limits(placement: Placement, limits: TableLimits, *, is_open: bool) -> None:
    """Adds to the placement's violations. While betting is open, no minimum applies."""
    small = [] if is_open else _bets_that_may_be_too_small(placement, limits)
    slips = _Slips(placement, limits, {placement.bets[index].player or "" for index in small})
    slips.apply_maxima()
    slips.apply_minima(small)
    if limits.stated.total_min and not is_open:
        slips.apply_total_min(limits.stated.total_min)


def _bets_that_may_be_too_small(placement: Placement, limits: TableLimits) -> list[int]:
    """Announced bets, and stakes below the highest minimum. Any other bet meets the minima alone."""
    enough = max([limits.stated.inside_min or 0, *filter(None, limits.minima.values())])
    small = [index for index, bet in enumerate(placement.bets) if bet.stake < enough]
    return small + placement.announced_indexes


class _Slips:
    """Each player's bets that count, added up in all and, for the players near a limit, spot by spot."""

    def __init__(self, placement: Placement, limits: TableLimits, near_a_minimum: set[str]) -> None:
        self._placement, self._limits = placement, limits
        self._uncounted = placement.late_indexes.union(placement.violations)
        self._totals = placement.stakes_on_the_felt()
        for index in self._uncounted:
            self._totals[placement.bets[index].player or ""] -= placement.bets[index].stake
        # Most players' whole slips are below every maximum, and need no adding up spot by spot.
        tightest = min(filter(None, (limits.stated.total_max, *limits.maxima.values())), default=inf)
        watched = near_a_minimum.union(player for player, total in self._totals.items() if total > tightest)
        self._on_spots: dict[str, dict[FeltSpot, int]] = {player: {} for player in watched}
        for bet, place in zip(placement.carried, placement.carried_places, strict=True):
            self._spread(bet, place, bet.stake)

    def apply_maxima(self) -> None:
        """In list order: the bet that would cross a maximum is refused, and those before it stand."""
        if not self._on_spots:
            return
        placement, total_max = self._placement, self._limits.stated.total_max or inf
        so_far = {player: placement.carried_stakes.get(player, 0) for player in self._on_spots}
        for index, (bet, place) in enumerate(zip(placement.bets, placement.places, strict=True)):
            if (player := bet.player or "") not in so_far or index in self._uncounted:
                continue
            total = so_far[player] + bet.stake
            if excess := self._add_to_spots(self._on_spots[player], place, bet.stake):
                self._refuse(index, "ABOVE_MAXIMUM", excess)
            elif total > total_max:
                message = f"The player's bets would total {total}; the maximum is {total_max}."
                self._refuse(index, "ABOVE_MAXIMUM", message)
            else:
                so_far[player] = total

    def apply_minima(self, indexes: list[int]) -> None:
        """Every bet is judged before any is refused, so that one refusal does not make another bet short."""
        bets, places = self._placement.bets, self._placement.places
        by_player: defaultdict[str, set[int]] = defaultdict(set)
        for index in indexes:
            if index not in self._uncounted:
                by_player[bets[index].player or ""].add(index)
        for player, own in by_player.items():
            slip = self._on_spots[player]
            inside = sum([total for spot, total in slip.items() if spot.kind in INSIDE_KINDS])
            shortfalls = {index: self._shortfall(slip, inside, places[index]) for index in own}
            for index, message in shortfalls.items():
                if message:
                    self._refuse(index, "BELOW_MINIMUM", message)

    def apply_total_min(self, least: int) -> None:
        short = {player: total for player, total in self._totals.items() if total < least}
        for index, bet in enumerate(self._placement.bets if short else ()):
            if (player := bet.player or "") in short and index not in self._uncounted:
                message = f"The player's bets total {short[player]}; the minimum is {least}."
                self._refuse(index, "BELOW_MINIMUM", message)

    def _add_to_spots(self, slip: dict[FeltSpot, int], place: Place, stake: int) -> str | None:
        """Returns a message if a spot is then above its maximum."""
        excess = None
        for spot, share in place.shares(stake):
            slip[spot] = total = slip.get(spot, 0) + share
            if (most := self._limits.maxima[spot.kind]) and total > most and not excess:
                excess = f"The player's total on {spot.position} would be {total}; the maximum is {most}."
        return excess

    def _shortfall(self, slip: dict[FeltSpot, int], inside: int, place: Place) -> str | None:
        for spot, _ in place.shares(0):
            if slip[spot] < (least := self._limits.minima[spot.kind] or 0):
                return f"The player's total on {spot.position} is {slip[spot]}; the minimum is {least}."
        if place.kind in INSIDE_KINDS and inside < (least := self._limits.stated.inside_min or 0):
            return f"The player's inside bets total {inside}; the minimum is {least}."
        return None

    def _refuse(self, index: int, reason: Reason, message: str) -> None:
        """The bet no longer counts."""
        bet = self._placement.bets[index]
        self._placement.violations[index] = violation(f"bets[{index}].stake", reason, message)
        self._uncounted.add(index)
        self._totals[bet.player or ""] -= bet.stake
        self._spread(bet, self._placement.places[index], -bet.stake)

    def _spread(self, bet: Bet | CarriedBet, place: Place, stake: int) -> None:
        if (slip := self._on_spots.get(bet.player or "")) is not None:
            self._add_to_spots(slip, place, stake)
