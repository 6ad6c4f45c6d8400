"""A round's bets as they are played on spin after spin, and what they return on average."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from croupier.game.messages.answers import DescribeTableResponse
from croupier.game.messages.requests import CarriedBet, DescribeTableRequest, SettleSpinRequest
from croupier.house import House

Prisoners = tuple[CarriedBet, ...]

_REMEMBERED_ROUNDS = 4096


class Played(NamedTuple):
    """One spin. A bet that is handed back, being rejected or late, was never staked."""

    stake: int
    free_stake: int
    payout: int
    prisoners: Prisoners


class Slip:
    def __init__(self, house: House, request: SettleSpinRequest) -> None:
        """Raises RefusedError if the round would be refused."""
        self._house = house
        self.table: DescribeTableResponse = house.describe_table(DescribeTableRequest(request.table))
        self.pockets = [each.pocket for each in self.table.wheel]
        self._request = replace(request, spin=self.pockets[0], carried=None, boosts=None, omit_results=False)
        self._has_rejected_bets = any(each.violation for each in house.settle_spin(self._request).results)
        # Settling is pure, and the same few rounds come up again and again.
        self.play = lru_cache(_REMEMBERED_ROUNDS)(self._play)
        self._worth_at_each_depth = cache(self._solve_prison)

    def _play(self, spin: str, boost: str | None, prisoners: Prisoners) -> Played:
        boosts = {spin: boost} if boost else None
        # Prisoners count toward the maxima, so they may crowd out a bet that was valid without them.
        request = replace(
            self._request, spin=spin, boosts=boosts, carried=list(prisoners), on_invalid="return"
        )
        answer = self._house.settle_spin(request)
        unplayed = sum(each.payout for each in answer.results if each.outcome in ("rejected", "returned"))
        totals = answer.totals
        return Played(
            totals.stake - unplayed, totals.free_stake, totals.payout - unplayed, tuple(answer.carried)
        )

    def first_spin(self) -> Played:
        return self.play(self.pockets[0], None, ())

    def mean_payout(self) -> Fraction:
        """Over every pocket and boost, with each new prisoner played to its end as if it were alone."""
        mean = Fraction(0)
        for spin in self.pockets:
            for boost, chance in self._boosts():
                played = self.play(spin, boost, ())
                mean += chance * (played.payout + self.worth_of(played.prisoners))
        return mean / len(self.pockets)

    def left_out_of_the_mean(self) -> list[str]:
        """The ways in which prisoners can change what the same player's other bets are paid."""
        limits = self.table.limits
        if not limits or not any(self.play(spin, None, ()).prisoners for spin in self.pockets):
            return []
        notes = []
        even_money = (limits.by_kind or {}).get("even_money")
        if limits.max or limits.total_max or (even_money and even_money.max):
            notes.append("A bet is handed back when it and the player's prisoners would pass a maximum.")
        if limits.max_win and self.table.rules.prison_win == "pay":
            notes.append("A prisoner that wins uses up max_win before the player's other bets.")
        if self._has_rejected_bets and (limits.min or limits.total_min or (even_money and even_money.min)):
            notes.append("A player's prisoners can lift bets that were handed back over a minimum.")
        return notes

    def worth_of(self, prisoners: Sequence[CarriedBet]) -> Fraction:
        worths = (self._worth_at_each_depth(b.position, b.stake)[b.prison_depth or 0] for b in prisoners)
        return sum(worths, Fraction(0))

    def _boosts(self) -> Iterator[tuple[str | None, Fraction]]:
        """Each thing that a draw can do to the winning pocket's price, and its chance."""
        boosted = Fraction(0)
        if plan := self.table.boost_plan:
            counts, weights = sum(c.weight for c in plan.counts), sum(each.weight for each in plan.odds)
            boosted = Fraction(sum(c.count * c.weight for c in plan.counts), counts * len(self.pockets))
            yield from ((each.odds, boosted * each.weight / weights) for each in plan.odds)
        yield None, 1 - boosted

    def _solve_prison(self, position: str, stake: int) -> list[Fraction]:
        """A spin moves a prisoner by one depth at most. So, from the deepest up, its worth at each depth
        is `sure + slope * (its worth at one less)`.
        """
        terms, sure, slope = [], Fraction(0), Fraction(0)
        for depth in range(self.table.rules.max_prison_depth, 0, -1):
            carried, paid, moves = (
                [CarriedBet(position=position, stake=stake, prison_depth=depth)],
                0,
                Counter[int](),
            )
            for spin in self.pockets:
                answer = self._house.settle_spin(SettleSpinRequest(self._request.table, spin, None, carried))
                paid += answer.totals.payout
                moves.update((bet.prison_depth or 0) - depth for bet in answer.carried)
            deciding = len(self.pockets) - moves[0] - moves[+1] * slope
            sure, slope = (paid + moves[+1] * sure) / deciding, moves[-1] / deciding
            terms.append((sure, slope))
        worths = [Fraction(0)]
        for sure, slope in reversed(terms):
            worths.append(sure + slope * worths[-1])
        return worths
