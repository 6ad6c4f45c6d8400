"""The boosts that a table takes, and how often its plan draws each."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import accumulate
from math import lcm
from operator import mul

from croupier.game.felt.places import MOST_POCKETS_INSIDE
from croupier.game.felt.wheel import Wheel
from croupier.game.table.payouts import PayoutTable, odds_text, parse_odds
from croupier.messages.answers import BoostPlan
from croupier.messages.errors import clipped, field_path, quoted, refusal

# Python's int will not read or print a longer number, so callers could not use the edge.
_MOST_DIGITS = 4300
_UNPRINTABLE = 10**_MOST_DIGITS


Chances = Iterable[tuple[Fraction | None, Fraction]]
"""The odds to which the winning pocket may be boosted, or None for no boost, each with its chance."""

_NEVER_BOOSTED: Chances = [(None, Fraction(1))]


class Boosts:
    def __init__(self, wheel: Wheel, least: Mapping[str, Fraction], payouts: PayoutTable, path: str) -> None:
        """`least` is the price of each pocket that can be boosted: none, without a max_boost."""
        self._wheel, self._least = wheel, least
        self.kinds = ("straight", *payouts.boosted_kinds) if least else ()
        """The kinds whose spots a boost can pay more."""
        self.highest = dict.fromkeys(least, payouts.max_boost) if payouts.max_boost else {}
        """Every pocket at max_boost."""
        self._plan = payouts.boost_plan and self._checked(payouts.boost_plan, f"{path}.boost_plan")

    def chances(self) -> Chances:
        return self._plan.chances() if self._plan else _NEVER_BOOSTED

    def pooled_chances(self, above: Fraction) -> Chances:
        """Merges the boosts higher than `above` into one, at their mean. The rest count as no boost."""
        return self._plan.pooled_chances(above) if self._plan else _NEVER_BOOSTED

    def read(self, boosts: Mapping[str, str]) -> dict[str, Fraction]:
        self._check_possible("boosts")
        odds = {}
        for pocket in sorted(boosts):
            path = field_path("boosts", pocket)
            if pocket not in self._wheel.ranks:
                raise refusal(path, "INVALID_RULES", f"{quoted(pocket)} is not a pocket of {self._wheel}.")
            odds[pocket] = parse_odds(boosts[pocket], path)
            self._check(pocket, odds[pocket], path)
        return odds

    def check_drawable(self, boosts: Mapping[str, Fraction]) -> None:
        """Under a plan, a round with other boosts would not have the table's published return."""
        if self._plan and (cause := self._plan.why_not_drawable(boosts)):
            advice = "Send the boosts that DrawSpin gave, or use a payout table with no boost plan."
            raise refusal("boosts", "INVALID_RULES", f"{cause} {advice}")

    def _checked(self, plan: BoostPlan, path: str) -> "_Plan":
        self._check_possible(path)
        pockets, most_boosts = self._wheel.pockets, plan.counts[-1].count
        if most_boosts > len(pockets):
            message = f"The boost plan boosts up to {most_boosts} pockets, and there are {len(pockets)}."
            raise refusal(path, "INVALID_RULES", message)
        for text in (plan.odds[0].odds, plan.odds[-1].odds):
            odds = parse_odds(text, path)
            for pocket in pockets:
                self._check(pocket, odds, path, f"The boost plan has {text}. ")
        return _Plan(plan, len(pockets), path)

    def _check_possible(self, path: str) -> None:
        if not self.highest:
            raise refusal(path, "INVALID_RULES", "Boosts need a table with straight-up bets and a max_boost.")

    def _check(self, pocket: str, odds: Fraction, path: str, preamble: str = "") -> None:
        if pocket not in self._least:
            raise refusal(path, "INVALID_RULES", f"{preamble}{pocket} is not offered straight up.")
        least, most = self._least[pocket], self.highest[pocket]
        if not least <= odds <= most:
            message = f"{preamble}A boost on {pocket} lies between {odds_text(least)} and {odds_text(most)}."
            raise refusal(path, "INVALID_RULES", message)


class _Plan:
    """A plan may list thousands of odds. Running totals let each spot's edge pool them in one step."""

    def __init__(self, plan: BoostPlan, pockets: int, path: str) -> None:
        self._odds = [parse_odds(each.odds, path) for each in plan.odds]
        self._weights = [each.weight for each in plan.odds]
        self._counts, self._listed_odds = [each.count for each in plan.counts], frozenset(self._odds)
        self._denominator = lcm(*{odds.denominator for odds in self._odds})
        # No term of a spot's mean odds can be larger than this.
        largest = MOST_POCKETS_INSIDE * (self._odds[-1] + 1) * sum(self._weights) * self._denominator
        if largest >= _UNPRINTABLE:
            message = (
                "The boost plan's odds have so many different denominators that its exact edge would pass "
                f"{_MOST_DIGITS:,} digits. Use fewer, such as by writing all of them to 1 or to 100."
            )
            raise refusal(path, "INVALID_RULES", message)
        numerators = (odds.numerator * self._denominator // odds.denominator for odds in self._odds)
        self._weights_before = list(accumulate(self._weights, initial=0))
        self._numerators_before = list(accumulate(map(mul, numerators, self._weights), initial=0))
        boosts = sum(each.count * each.weight for each in plan.counts)
        self._boosted = Fraction(boosts, pockets * sum(each.weight for each in plan.counts))
        """The chance that the winning pocket is boosted."""

    def why_not_drawable(self, boosts: Mapping[str, Fraction]) -> str | None:
        if len(boosts) not in self._counts:
            counts = clipped(", ".join(map(str, self._counts)))
            return (
                f"This round has {len(boosts)} boosts, and the boost plan draws only these numbers: {counts}."
            )
        for pocket, odds in boosts.items():
            if odds not in self._listed_odds:
                return f"The boost plan never draws {odds_text(odds)}, which {pocket} has here."
        return None

    def chances(self) -> Chances:
        yield None, 1 - self._boosted
        for odds, weight in zip(self._odds, self._weights, strict=True):
            yield odds, self._boosted * weight / self._weights_before[-1]

    def pooled_chances(self, above: Fraction) -> Chances:
        first = bisect_right(self._odds, above)
        if not (weight := self._weights_before[-1] - self._weights_before[first]):
            return _NEVER_BOOSTED
        mean = Fraction(
            self._numerators_before[-1] - self._numerators_before[first], weight * self._denominator
        )
        chance = self._boosted * weight / self._weights_before[-1]
        return [(None, 1 - chance), (mean, chance)]
