"""The boosts that a table takes, and how often its plan draws each."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from math import lcm

from croupier.game.errors import member, quoted, refusal
from croupier.game.felt.wheel import Wheel
from croupier.game.messages.answers import BoostPlan
from croupier.game.table.odds_text import odds_text, parse_odds
from croupier.game.table.payouts import PayoutTable
from croupier.game.table.spin import Spin

# Python's int will not read or print a longer number, so callers could not use the edge.
_MOST_DIGITS = 4300
_UNPRINTABLE = 10**_MOST_DIGITS


class Boosts:
    def __init__(self, wheel: Wheel, least: Mapping[str, Fraction], payouts: PayoutTable, path: str) -> None:
        """`least` is the price of each pocket that can be boosted: none, without a max_boost."""
        self._wheel, self._least, self.most = wheel, least, payouts.max_boost
        self.kinds = ("straight", *payouts.boosted_kinds) if least else ()
        """The kinds whose spots a boost can pay more."""
        self.highest = dict.fromkeys(least, self.most) if self.most else {}
        """Every pocket at max_boost."""
        self._chances: dict[Fraction | None, Fraction] = {None: Fraction(1)}
        """How likely the pocket that comes up is to be boosted to each of the odds, or not at all."""
        if payouts.boost_plan:
            self._follow(payouts.boost_plan, f"{path}.boost_plan")

    def read(self, boosts: Mapping[str, str]) -> dict[str, Fraction]:
        self._check_possible("boosts")
        odds = {}
        for pocket in sorted(boosts):
            path = member("boosts", pocket)
            if pocket not in self._wheel.ranks:
                raise refusal(path, "INVALID_RULES", f"{quoted(pocket)} is not a pocket of {self._wheel}.")
            odds[pocket] = parse_odds(boosts[pocket], path)
            self._check(pocket, odds[pocket], path)
        return odds

    def drawn_on(self, spin: Spin, chance: Fraction) -> Iterator[tuple[Spin, Fraction]]:
        """The spin with each boost that a draw can give it, and the share of `chance` that falls to each."""
        return (
            (Spin(spin.text, spin.pockets, odds), chance * share) for odds, share in self._chances.items()
        )

    def _follow(self, plan: BoostPlan, path: str) -> None:
        self._check_possible(path)
        pockets, most_boosts = self._wheel.pockets, plan.counts[-1].count
        if most_boosts > len(pockets):
            message = f"The boost plan boosts up to {most_boosts} pockets, and there are {len(pockets)}."
            raise refusal(path, "INVALID_RULES", message)
        weights = {parse_odds(each.odds, path): each.weight for each in plan.odds}
        if lcm(*{odds.denominator for odds in weights}) >= _UNPRINTABLE:
            message = (
                "The boost plan's odds have so many different stakes that its exact edge would run past "
                f"{_MOST_DIGITS:,} digits. Use fewer, such as by writing all of them to 1 or to 100."
            )
            raise refusal(path, "INVALID_RULES", message)
        for extreme in (min(weights), max(weights)):
            for pocket in pockets:
                self._check(pocket, extreme, path, f"The boost plan has {odds_text(extreme)}. ")
        boosts = sum(each.count * each.weight for each in plan.counts)
        boosted = Fraction(boosts, len(pockets) * sum(each.weight for each in plan.counts))
        for_each_weight = boosted / sum(weights.values())
        self._chances = {None: 1 - boosted, **{odds: for_each_weight * n for odds, n in weights.items()}}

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
