"""A rule set and a payout table, checked against each other and ready for play."""

from collections.abc import Iterator
from copy import copy
from fractions import Fraction
from functools import lru_cache
from math import ceil, gcd, lcm
from typing import Self

from msgspec.structs import replace

from croupier.game.felt.places import Announced, FeltSpot
from croupier.game.table.boosts import Boosts
from croupier.game.table.digest import Offer, digest_of_table, lines_of_table
from croupier.game.table.payouts import PayoutTable
from croupier.game.table.rules import RuleSet, TableLimits, limits_over
from croupier.game.table.spin import Coverage, Memo, Spin
from croupier.game.table.wager import Prices, Wager
from croupier.messages.errors import refusal
from croupier.messages.requests import Limits
from croupier.messages.sizes import MAX_EXACT_NUMBER
from croupier.messages.vocabulary import INSIDE_KINDS, Kind


class CompiledTable:
    """Operators vary prices by request, so a table is cheap to make: each wager waits for its first use."""

    def __init__(
        self,
        rule_set: RuleSet,
        payouts: PayoutTable,
        coverage: Coverage | None = None,
        paths: tuple[str, str] = ("table.rules", "table"),
    ) -> None:
        """A refusal names its field under `paths`: the first for a rule, and the second for a price."""
        self.rule_set, self.payouts = rule_set, payouts
        self.coverage = coverage or Coverage(rule_set)
        self.notation, self.felt, self.spins = self.coverage.notation, self.coverage.felt, self.coverage.spins
        self.own_prices = payouts.own_prices(self.notation, paths[1])
        self._kinds_with_own_prices = {spot.kind for spot in self.own_prices}
        _check_fit(self, *paths)

        spots = [spot for spot in self.felt.spots.values() if not self._why_not_spot(spot)]
        self.offered = _shared(frozenset(spots))
        self.boosts = Boosts(self.felt.wheel, self._least_boosts(spots), payouts, paths[1])
        self.wagers = _wagers_at(rule_set, payouts, self.own_prices, self.coverage, self.boosts)
        """Only a spot on offer has a wager, since any other may have no price."""
        self.representatives = [self.wagers[spot] for spot in {self.odds_key(s): s for s in spots}.values()]
        """One wager for each `odds_key`, which stands for the others with that key."""
        _check_prices_for_both(self, paths[1])

        self.kinds = {wager.spot.kind for wager in self.representatives}
        self.max_total_stake = MAX_EXACT_NUMBER // self._highest_return()
        self.spots_for_any_stake = self._spots_that_spots_for_any_stake()
        offered_prices = {spot: odds for spot, odds in self.own_prices.items() if spot in self.offered}
        offer = Offer(self.kinds, offered_prices, self.both_prices(), self.boosted_kinds())
        self._digest_lines = lines_of_table(rule_set, payouts, self.coverage, offer)
        self._resolve_limits()

    def with_limits(self, asked: Limits) -> Self:
        """Operators vary limits by player and currency, so the copy shares everything else."""
        table = copy(self)
        table.rule_set = replace(self.rule_set, limits=limits_over(self.rule_set.limits, asked))
        table._resolve_limits()
        return table

    def spots(self) -> list[FeltSpot]:
        """Those on offer, in the order in which they are listed."""
        return [spot for spot in self.felt.spots.values() if spot in self.offered]

    def boosted_kinds(self) -> list[Kind]:
        """Those that have a spot on offer, at a table where some pocket can be boosted."""
        return [kind for kind in self.boosts.kinds if kind in self.kinds and kind != "straight"]

    def both_prices(self) -> dict[Kind, Fraction]:
        """The prices for both balls that some spot on offer pays in place of a shorter one, or of none."""
        prices = ((wager.spot.kind, *wager.prices) for wager in self.representatives)
        return {kind: both for kind, usual, both in prices if both and both != usual}

    def odds_key(self, spot: FeltSpot) -> object:
        """A key that is equal for spots with the same kind, chances and price, and so the same edge."""
        alike = self.coverage.first_alike[spot]
        return (alike, self.own_prices[spot]) if spot in self.own_prices else alike

    def every_draw(self) -> Iterator[tuple[Spin, Fraction]]:
        """Every spin that a draw can give, with its boost, and the chance of it."""
        for boost, chance in self.boosts.chances():
            for spin, weight in zip(self.spins.all, self.spins.weights, strict=True):
                yield replace(spin, boost=boost), chance * weight / self.spins.total_weight

    def stake_step(self, place: FeltSpot | Announced) -> int:
        """A new bet's stake must be a multiple of this, so that each spot's share suits that spot."""
        if isinstance(place, FeltSpot):
            return self.wagers[place].stake_step
        steps = ((self.wagers[spot].stake_step, count) for spot, count in place.chips.items())
        return place.chip_count * lcm(*(step // gcd(step, count) for step, count in steps))

    def why_not_offered(self, place: FeltSpot | Announced) -> str | None:
        if isinstance(place, FeltSpot):
            return self._why_not_spot(place)
        if "announced" not in self.rule_set.offers:
            return "the rules do not offer announced bets"
        if not place.chips:
            return "it is a sector of another wheel"
        if missing := next((spot for spot in place.chips if spot not in self.offered), None):
            return f"it puts a chip on {missing.position}, and {self._why_not_spot(missing)}"
        return None

    def _why_not_spot(self, spot: FeltSpot) -> str | None:
        if spot.combines_a_zero and not self.rule_set.zero_combinations:
            return "the rule set does not let a zero share a chip with another pocket"
        if spot.kind not in self.rule_set.offers:
            return f"the rules do not offer {spot.kind} bets"
        if spot.kind in self.payouts.prices or spot in self.own_prices:
            return None
        if spot.kind in self.payouts.both_prices and not spot.same_pocket:
            return None
        if spot.kind in self._kinds_with_own_prices:
            return f"the payout table prices {spot.kind} bets one by one, and has no price for this one"
        return f"the payout table has no price for {spot.kind} bets"

    def _least_boosts(self, spots: list[FeltSpot]) -> dict[str, Fraction]:
        straight_up = [spot for spot in spots if spot.kind == "straight"] if self.payouts.max_boost else []
        return {
            spot.position: self.own_prices.get(spot) or self.payouts.prices[spot.kind] for spot in straight_up
        }

    def _highest_return(self) -> int:
        """The most that a stake of 1 can be paid, rounded up, and at least 2."""
        prices = [odds for wager in self.representatives for odds in wager.prices if odds]
        return 1 + max(map(ceil, [1, self.payouts.max_boost or 1, *prices]))

    def _spots_that_spots_for_any_stake(self) -> frozenset[FeltSpot]:
        if uneven := {self.odds_key(wager.spot) for wager in self.representatives if wager.stake_step > 1}:
            return _shared(frozenset(spot for spot in self.offered if self.odds_key(spot) not in uneven))
        return self.offered

    def _resolve_limits(self) -> None:
        stated = self.rule_set.limits
        self.limits = TableLimits(stated, "table.limits") if stated else None
        self.max_win = stated.max_win if stated else None
        self.digest = digest_of_table(self._digest_lines, self.limits, self.kinds)


def _wagers_at(
    rule_set: RuleSet,
    payouts: PayoutTable,
    own_prices: dict[FeltSpot, Fraction],
    coverage: Coverage,
    boosts: Boosts,
) -> Memo[FeltSpot, Wager]:
    """The map holds no reference to its table, so a table that is dropped is freed at once."""

    def wager_on(spot: FeltSpot) -> Wager:
        usual = own_prices.get(spot) or payouts.prices.get(spot.kind)
        both = None if spot.same_pocket else payouts.both_prices.get(spot.kind)
        return Wager(spot, Prices(usual, both), rule_set, coverage, boosts)

    return Memo(wager_on)


@lru_cache(256)
def _shared(spots: frozenset[FeltSpot]) -> frozenset[FeltSpot]:
    """Most tables on a felt offer the same spots, and a copy for each would be most of their memory."""
    return spots


def _check_fit(table: CompiledTable, rules_path: str, prices_path: str) -> None:
    """Refuses rules and prices that are each legal, but not together."""
    _check_own_prices(table, prices_path)
    _check_spares(table, rules_path)
    _check_balls(table, rules_path, prices_path)


def _check_prices_for_both(table: CompiledTable, path: str) -> None:
    for wager in table.representatives:
        usual, both = wager.prices
        if usual and both and both < usual:
            message = (
                f"One ball would pay {wager.pays} on the {wager.spot.kind} {wager.spot.position}, "
                f"and both only {wager.pays_both}. The price for both may not be the shorter."
            )
            raise refusal(f"{path}.both_payouts.{wager.spot.kind}", "INVALID_RULES", message)


def _check_own_prices(table: CompiledTable, path: str) -> None:
    most = table.payouts.max_boost
    for spot, odds in table.own_prices.items():
        if most and spot.kind == "straight" and odds > most:
            message = f"The straight-up odds are above max_boost, {table.payouts.max_boost_text}."
            raise refusal(f"{path}.position_payouts.{spot.position}", "INVALID_RULES", message)


def _check_spares(table: CompiledTable, path: str) -> None:
    for spot, (zero, *_) in table.coverage.sparing.items():
        if table.rule_set.zero_rule == "prison" and spot.kind != "even_money":
            message = f"Only even-money bets can be imprisoned, and {zero} spares {spot.position}."
            raise refusal(f"{path}.zero_rule", "INVALID_RULES", message)
        if spot.kind in INSIDE_KINDS and "announced" in table.rule_set.offers:
            message = f"Announced bets cannot be offered, as {zero} spares the inside spot {spot.position}."
            raise refusal(f"{path}.offers.announced", "INVALID_RULES", message)


def _check_balls(table: CompiledTable, rules_path: str, prices_path: str) -> None:
    if table.rule_set.balls == 1:
        if table.payouts.both_prices:
            message = (
                f"{table.payouts.name} has a price for both balls, which needs a rule set with balls = 2."
            )
            raise refusal(f"{prices_path}.both_payouts", "INVALID_RULES", message)
    elif table.rule_set.zero_rule != "lose":
        raise refusal(f"{rules_path}.zero_rule", "INVALID_RULES", "With two balls, the zero_rule is lose.")
    elif table.payouts.max_boost:
        message = "Two balls take no boosts, so the payout table and the request may have no max_boost."
        raise refusal(f"{prices_path}.max_boost", "INVALID_RULES", message)
