"""Which boosts a table takes, and what its boost plan is worth."""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from croupier.game.errors import member, quoted, refusal
from croupier.game.felt.wheel import Wheel
from croupier.game.messages.answers import BoostPlan
from croupier.game.table.odds import odds_text, parse_odds


class Boosts(NamedTuple):
    wheel: Wheel
    least: Mapping[str, Fraction]
    """The price of each pocket that is on offer straight up."""
    most: Fraction | None

    def read(self, boosts: Mapping[str, str]) -> dict[str, Fraction]:
        self._check_possible("boosts")
        odds = {}
        for pocket in sorted(boosts):
            path = member("boosts", pocket)
            if pocket not in self.wheel.ranks:
                raise refusal(path, "INVALID_RULES", f"{quoted(pocket)} is not a pocket of {self.wheel}.")
            odds[pocket] = parse_odds(boosts[pocket], path)
            self._check(pocket, odds[pocket], path)
        return odds

    def mean_odds(self, plan: BoostPlan, path: str) -> dict[str, Fraction]:
        """What each pocket pays on average when it comes up, if boosts are drawn by `plan`."""
        self._check_possible(path)
        pockets, odds = self.wheel.pockets, [parse_odds(each.odds, path) for each in plan.odds]
        if plan.counts[-1].count > len(pockets):
            message = (
                f"The boost plan boosts up to {plan.counts[-1].count} pockets, and there are {len(pockets)}."
            )
            raise refusal(path, "INVALID_RULES", message)
        for pocket in pockets:
            for extreme in (odds[0], odds[-1]):
                self._check(pocket, extreme, path, f"The boost plan has {odds_text(extreme)}. ")
        chance = _mean([(each.count, each.weight) for each in plan.counts]) / len(pockets)
        boosted = _mean([(value, each.weight) for value, each in zip(odds, plan.odds, strict=True)])
        means = {price: price + chance * (boosted - price) for price in set(self.least.values())}
        return {pocket: means[price] for pocket, price in self.least.items()}

    def _check_possible(self, path: str) -> None:
        if self.most is None or not self.least:
            raise refusal(path, "INVALID_RULES", "Boosts need a table with straight-up bets and a max_boost.")

    def _check(self, pocket: str, odds: Fraction, path: str, preamble: str = "") -> None:
        least, most = self.least.get(pocket), self.most
        if least is None or most is None:
            raise refusal(path, "INVALID_RULES", f"{preamble}{pocket} is not offered straight up.")
        if not least <= odds <= most:
            message = f"{preamble}A boost on {pocket} lies between {odds_text(least)} and {odds_text(most)}."
            raise refusal(path, "INVALID_RULES", message)


def _mean(weighted: list[tuple[Fraction | int, int]]) -> Fraction:
    return Fraction(sum(value * weight for value, weight in weighted), sum(weight for _, weight in weighted))
