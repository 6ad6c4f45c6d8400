"""Holds each player's bets to the table's limits: maxima in list order, and then minima."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from croupier.game.errors import Violation, violation
from croupier.game.felt.places import FeltSpot, Place
from croupier.game.messages.requests import Bet, CarriedBet
from croupier.game.messages.vocabulary import INSIDE_KINDS
from croupier.game.table.limits import TableLimits

Found = Iterator[tuple[int, Violation]]


class Slips:
    """What each player has on each spot, of the bets that count."""

    def __init__(
        self,
        limits: TableLimits,
        bets: Sequence[Bet],
        places: Sequence[Place],
        carried: Iterable[tuple[CarriedBet, Place]],
    ) -> None:
        self._limits, self._bets, self._places = limits, bets, places
        self._slips: defaultdict[str, dict[FeltSpot, int]] = defaultdict(dict)
        for bet, place in carried:
            self._add(bet, place, bet.stake)

    def above_maxima(self, uncounted: Collection[int], stakes: dict[str, int]) -> Found:
        """Counts the other bets. `stakes` has what each player would add if all of them counted."""
        slips, maxima, total_max = self._slips, self._limits.maxima, self._limits.stated.total_max
        # Few players come near total_max, and only theirs are added up bet by bet.
        totals = {player: self._total(player) for player in stakes} if total_max else {}
        totals = {
            player: total for player, total in totals.items() if total + stakes[player] > (total_max or 0)
        }
        for index, (bet, place) in enumerate(zip(self._bets, self._places, strict=True)):
            if uncounted and index in uncounted:
                continue
            player, message = bet.player or "", None
            slip = slips[player]
            for spot, share in place.shares(bet.stake):
                slip[spot] = total = slip.get(spot, 0) + share
                if total > (maxima[spot.kind] or total) and not message:
                    most = maxima[spot.kind]
                    message = (
                        f"The player's total on {spot.position} would be {total}; the maximum is {most}."
                    )
            if totals and player in totals and not message:
                if (total := totals[player] + bet.stake) > (total_max or 0):
                    message = f"The player's bets would total {total}; the maximum is {total_max}."
                else:
                    totals[player] = total
            if message:
                self._add(bet, place, -bet.stake)
                yield index, violation(f"bets[{index}].stake", "ABOVE_MAXIMUM", message)

    def below_minima(self, uncounted: Collection[int], announced: Iterable[int]) -> Found:
        bets, stated = self._bets, self._limits.stated
        # A bet of at least this much on one spot meets the minima of spots and of inside bets by itself.
        enough = max([stated.inside_min or 0, *filter(None, self._limits.minima.values())])
        small = {index for index, bet in enumerate(bets) if bet.stake < enough}.union(announced)
        small.difference_update(uncounted)
        inside = {
            player: sum(total for spot, total in self._slips[player].items() if spot.kind in INSIDE_KINDS)
            for player in {bets[index].player or "" for index in small}
        }
        short = {index: message for index in small if (message := self._shortfall(index, inside))}
        if stated.total_min:
            for index in short:
                self._add(bets[index], self._places[index], -bets[index].stake)
            low = {p: total for p in self._slips if (total := self._total(p)) < stated.total_min}
            for index, bet in enumerate(bets if low else ()):
                if (total := low.get(bet.player or "", -1)) >= 0 and index not in uncounted:
                    short.setdefault(
                        index, f"The player's bets total {total}; the minimum is {stated.total_min}."
                    )
        for index, message in short.items():
            yield index, violation(f"bets[{index}].stake", "BELOW_MINIMUM", message)

    def _shortfall(self, index: int, inside: dict[str, int]) -> str | None:
        player, place = self._bets[index].player or "", self._places[index]
        for spot, _ in place.shares(0):
            if (total := self._slips[player][spot]) < (least := self._limits.minima[spot.kind] or 0):
                return f"The player's total on {spot.position} is {total}; the minimum is {least}."
        if place.kind in INSIDE_KINDS and inside[player] < (least := self._limits.stated.inside_min or 0):
            return f"The player's inside bets total {inside[player]}; the minimum is {least}."
        return None

    def _add(self, bet: Bet | CarriedBet, place: Place, stake: int) -> None:
        slip = self._slips[bet.player or ""]
        for spot, share in place.shares(stake):
            slip[spot] = slip.get(spot, 0) + share

    def _total(self, player: str) -> int:
        return sum(self._slips[player].values())
