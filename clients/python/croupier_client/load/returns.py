"""The observed and the expected return of new bets, counted as a table's house edges count them."""

from collections.abc import Iterable
from fractions import Fraction

from croupier.game.messages.answers import Result, Spot
from croupier.game.messages.requests import Bet
from croupier_client.load.referee import Referee, odds_of


class Returns:
    def __init__(self, referee: Referee) -> None:
        self._referee, self._pockets = referee, len(referee.table.wheel)
        self._of_one = {
            name: float(sum(n * _return_of(spot) for spot, n in position.chips) / position.chip_count)
            for name, position in referee.positions.items()
        }
        self._chance_of_a_boost = self._mean_boost = 0.0
        if plan := referee.table.boost_plan:
            self._chance_of_a_boost = _mean([(c.count, c.weight) for c in plan.counts]) / self._pockets
            self._mean_boost = _mean([(float(odds_of(each.odds)), each.weight) for each in plan.odds])

    def expected(self, bets: Iterable[Bet]) -> float:
        return sum(bet.stake * self._of_one[bet.position or ""] for bet in bets)

    def observed(self, results: Iterable[Result], spin: str, boost: str | None) -> float:
        """The return before max_win, with a new prisoner at its exact worth and boosts at their average."""
        returned = 0.0
        for result in results:
            if result.outcome != "lost":
                returned += result.payout + result.capped + result.held * self._worth_in_prison(result)
                position = self._referee.positions[result.position]
                for spot, count in position.chips if self._chance_of_a_boost else ():
                    if spot.position == spin:
                        returned -= self._luck(result.stake // position.chip_count * count, spot, boost)
        return returned

    def _worth_in_prison(self, result: Result) -> float:
        """A prisoner's worth: the part of the spot's exact return that does not come from wins."""
        if not result.held:
            return 0
        spot, _ = self._referee.positions[result.position].chips[0]
        wins = len(spot.pockets) * (1 + odds_of(spot.pays))
        return float(_return_of(spot) * self._pockets - wins) / len(self._referee.sparing[spot.position])

    def _luck(self, stake: int, spot: Spot, boost: str | None) -> float:
        price = float(odds_of(spot.pays))
        mean_odds = price + self._chance_of_a_boost * (self._mean_boost - price)
        return int(stake * odds_of(boost or spot.pays)) - stake * mean_odds


def _return_of(spot: Spot) -> Fraction:
    return 1 - Fraction(spot.house_edge)


def _mean(weighted: list[tuple[float, int]]) -> float:
    return sum(value * weight for value, weight in weighted) / sum(weight for _, weight in weighted)
