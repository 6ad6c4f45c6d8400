"""The observed and the expected return of new bets, counted as a table's house edges count them."""

from collections.abc import Iterable
from fractions import Fraction

from croupier.messages.answers import BoostPlan, Result, Spot
from croupier.messages.requests import Bet
from croupier_client.load.referee import Referee, Spin, odds_of


class Returns:
    def __init__(self, referee: Referee) -> None:
        self._referee = referee
        self._of_one = {
            name: float(sum(n * _return_of(spot) for spot, n in position.chips) / position.chip_count)
            for name, position in referee.positions.items()
        }
        plan = referee.table.boost_plan
        self._mean_odds = {s.position: self._odds_under(plan, s) for s in referee.table.spots} if plan else {}

    def expected(self, bets: Iterable[Bet]) -> float:
        return sum(bet.stake * self._of_one[bet.position or ""] for bet in bets)

    def observed(self, results: Iterable[Result], spin: Spin, boost: str | None) -> float:
        """The return before max_win, with a new prisoner at its exact worth and boosts at their average."""
        returned = 0.0
        for result in results:
            if result.outcome != "lost":
                returned += result.payout + result.capped + result.held * self._worth_in_prison(result)
            if result.outcome == "won" and self._mean_odds:
                returned -= self._luck(result, spin, boost)
        return returned

    def _worth_in_prison(self, result: Result) -> float:
        """A prisoner's worth: the part of the spot's exact return that does not come from wins."""
        if not result.held:
            return 0
        spot, _ = self._referee.positions[result.position].chips[0]
        wins = self._chance_of(spot.pockets) * (1 + odds_of(spot.pays))
        return float((_return_of(spot) - wins) / self._chance_of(self._referee.sparing[spot.position]))

    def _chance_of(self, pockets: list[str]) -> Fraction:
        segments = self._referee.segments
        return Fraction(sum(segments[pocket] for pocket in pockets), segments.total())

    def _luck(self, result: Result, spin: Spin, boost: str | None) -> float:
        """How much more the bet won than the plan's boosts would give it on average."""
        position, luck = self._referee.positions[result.position], 0.0
        for spot, count in position.chips:
            if price := self._referee.price(spot, spin, boost):
                stake = result.stake // position.chip_count * count
                luck += int(stake * odds_of(price)) - stake * self._mean_odds[spot.position]
        return luck

    def _odds_under(self, plan: BoostPlan, spot: Spot) -> float:
        """The average odds of a win on the spot."""

        def odds(boost: str | None) -> float:
            return float(odds_of(self._referee.price(spot, (spot.pockets[0],), boost) or spot.pays))

        chance = _mean([(each.count, each.weight) for each in plan.counts]) / len(self._referee.segments)
        return (1 - chance) * odds(None) + chance * _mean([(odds(e.odds), e.weight) for e in plan.odds])


def _return_of(spot: Spot) -> Fraction:
    return 1 - Fraction(spot.house_edge)


def _mean(weighted: list[tuple[float, int]]) -> float:
    return sum(value * weight for value, weight in weighted) / sum(weight for _, weight in weighted)
