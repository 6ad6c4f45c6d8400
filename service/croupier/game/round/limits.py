"""Holds each player's bets to the table's limits: maxima in list order, and then minima."""

from collections import defaultdict
from math import inf

from croupier.game.errors import violation
from croupier.game.felt.places import FeltSpot, Place
from croupier.game.messages.requests import Bet, CarriedBet
from croupier.game.messages.vocabulary import INSIDE_KINDS, Reason
from croupier.game.round.placement import Placement
from croupier.game.table.limits import TableLimits


def apply_limits(placement: Placement, limits: TableLimits, *, is_open: bool) -> None:
    """Adds to the placement's violations. While betting is open, no minimum applies."""
    bets, stated = placement.bets, limits.stated
    doubtful = []
    if not is_open:
        # A bet of at least this much on one spot meets the minima of spots and of inside bets by itself.
        enough = max([stated.inside_min or 0, *filter(None, limits.minima.values())])
        doubtful = [index for index, bet in enumerate(bets) if bet.stake < enough] + placement.announced
    slips = _Slips(placement, limits, {bets[index].player or "" for index in doubtful})
    slips.apply_maxima()
    if doubtful:
        slips.apply_minima(doubtful)
    if stated.total_min and not is_open:
        slips.apply_total_min(stated.total_min)


class _Slips:
    """What each player has, in all and on each spot, of the bets that count."""

    def __init__(self, placement: Placement, limits: TableLimits, watched: set[str]) -> None:
        self._placement, self._limits = placement, limits
        self._uncounted = placement.late.union(placement.violations)
        self._totals = dict(placement.stakes)
        for player, stake in placement.carried_stakes.items():
            self._totals[player] = self._totals.get(player, 0) + stake
        for index in self._uncounted:
            self._totals[placement.bets[index].player or ""] -= placement.bets[index].stake
        # Most players' whole slips are below every maximum, and need no adding up spot by spot.
        tightest = min(filter(None, (limits.stated.total_max, *limits.maxima.values())), default=inf)
        watched = watched.union(player for player, total in self._totals.items() if total > tightest)
        self._spots: dict[str, dict[FeltSpot, int]] = {player: {} for player in watched}
        for bet, place in zip(placement.carried, placement.carried_places, strict=True):
            self._spread(bet, place, bet.stake)

    def apply_maxima(self) -> None:
        placement, slips, uncounted = self._placement, self._spots, self._uncounted
        maxima, total_max = self._limits.maxima, self._limits.stated.total_max or inf
        if not slips:
            return
        heavy = (player for player in slips if self._totals[player] > total_max)
        so_far = {player: placement.carried_stakes.get(player, 0) for player in heavy}
        for index, (bet, place) in enumerate(zip(placement.bets, placement.places, strict=True)):
            if (slip := slips.get(bet.player or "")) is None or (uncounted and index in uncounted):
                continue
            message = None
            for spot, share in ((place, bet.stake),) if type(place) is FeltSpot else place.shares(bet.stake):
                slip[spot] = total = slip[spot] + share if spot in slip else share
                if total > (maxima[spot.kind] or total) and not message:
                    message = f"The player's total on {spot.position} would be {total}; "
                    message += f"the maximum is {maxima[spot.kind]}."
            if so_far and (player := bet.player or "") in so_far and not message:
                if (total := so_far[player] + bet.stake) > total_max:
                    message = f"The player's bets would total {total}; the maximum is {total_max}."
                else:
                    so_far[player] = total
            if message:
                self._refuse(index, "ABOVE_MAXIMUM", message)

    def apply_minima(self, indexes: list[int]) -> None:
        """In one pass: a bet that is refused here does not make another short."""
        bets, places = self._placement.bets, self._placement.places
        by_player: defaultdict[str, set[int]] = defaultdict(set)
        for index in indexes:
            if index not in self._uncounted:
                by_player[bets[index].player or ""].add(index)
        for player, own in by_player.items():
            slip = self._spots[player]
            inside = sum([total for spot, total in slip.items() if spot.kind in INSIDE_KINDS])
            for index, message in [(index, self._shortfall(slip, inside, places[index])) for index in own]:
                if message:
                    self._refuse(index, "BELOW_MINIMUM", message)

    def apply_total_min(self, least: int) -> None:
        short = {player: total for player, total in self._totals.items() if total < least}
        for index, bet in enumerate(self._placement.bets if short else ()):
            if (player := bet.player or "") in short and index not in self._uncounted:
                message = f"The player's bets total {short[player]}; the minimum is {least}."
                self._refuse(index, "BELOW_MINIMUM", message)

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
        if (slip := self._spots.get(bet.player or "")) is not None:
            for spot, share in place.shares(stake):
                slip[spot] = slip.get(spot, 0) + share
