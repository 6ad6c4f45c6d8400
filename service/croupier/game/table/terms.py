"""What a rule set and a payout table offer and pay on a felt.

It is built from a price for each kind, not for each spot, so that it is quick to make and small to keep.
"""

from fractions import Fraction
from functools import cached_property, lru_cache
from math import gcd, lcm

from croupier.game.errors import refusal
from croupier.game.felt.notation import Notation
from croupier.game.felt.places import Announced, FeltSpot, Place
from croupier.game.messages.sizes import MAX_EXACT_NUMBER
from croupier.game.messages.vocabulary import INSIDE_KINDS
from croupier.game.table.boosts import Boosts
from croupier.game.table.edge import house_edge
from croupier.game.table.fates import LOST, Fate, Landing, fate_of, won_at
from croupier.game.table.payouts import PayoutTable
from croupier.game.table.rules import RuleSet


class Terms:
    def __init__(
        self,
        notation: Notation,
        rules: RuleSet,
        payouts: PayoutTable,
        rules_path: str = "table.rules",
        prices_path: str = "table",
    ) -> None:
        self.notation, self.felt, self.wheel = notation, notation.felt, notation.felt.wheel
        self.rules, self.play, self.payouts = rules, rules.play, payouts
        self.own_prices = payouts.own_prices(notation, prices_path)
        for spot, odds in self.own_prices.items():
            if spot.kind == "straight" and payouts.max_boost and odds > payouts.max_boost:
                message = f"The straight-up odds are above max_boost, {payouts.max_boost_text}."
                raise refusal(f"{prices_path}.position_payouts.{spot.position}", "INVALID_RULES", message)
        self._own_wins = {spot: won_at(odds) for spot, odds in self.own_prices.items()}
        self._wins = {kind: won_at(odds) for kind, odds in payouts.prices.items()}
        self.top_boost = won_at(payouts.max_boost) if payouts.max_boost else None

        self.spared_fate = fate_of(self.play, LOST, "spared")
        self.spared = {zero: rules.spots_spared_by(zero, notation) for zero in self.wheel.zeros}
        self.sparing: dict[FeltSpot, list[str]] = {}
        """The zeros that do something other than take a bet on the spot."""
        for zero, spared in self.spared.items():
            for spot in spared:
                self._check_spared(zero, spot, rules_path)
                if rules.zero_rule != "lose":
                    self.sparing.setdefault(spot, []).append(zero)

        spots = [spot for spot in self.felt.spots.values() if not self._why_not_spot(spot)]
        self.offered = self.take_any_stake = _shared(frozenset(spots))
        self.kinds = {spot.kind for spot in spots}
        if rules.rounding == "refuse":
            self.take_any_stake = _shared(frozenset(spot for spot in spots if self.stake_step(spot) == 1))
        plan = payouts.boost_plan
        self._mean_odds = self.boosts.mean_odds(plan, f"{prices_path}.boost_plan") if plan else {}

        unlike: dict[object, FeltSpot] = {}
        for spot in spots:
            is_unusual = spot in self.sparing or spot in self.own_prices
            unlike.setdefault(spot if is_unusual else (spot.kind, len(spot.pockets)), spot)
        self.player_edge = next((spot for spot in unlike.values() if self.edge(spot).numerator < 0), None)
        """The first spot that favours the player, if there is one."""
        wins = [*map(self.won, unlike.values()), self.top_boost or LOST]
        highest_return = max(-(-won.numerator // won.denominator) for won in wins)
        self.max_total_stake = MAX_EXACT_NUMBER // max(2, highest_return)

    @cached_property
    def boosts(self) -> Boosts:
        straight = (self.felt.spots[pocket] for pocket in self.wheel.pockets)
        prices = self.own_prices, self.payouts.prices
        least = {s.position: prices[0].get(s) or prices[1][s.kind] for s in straight if s in self.offered}
        return Boosts(self.wheel, least, self.payouts.max_boost)

    @cached_property
    def top_wins(self) -> dict[FeltSpot, Fate]:
        """What each spot on offer pays at max_boost."""
        return {spot: self.won(spot, self.top_boost) for spot in self.offered}

    def won(self, spot: FeltSpot, boost: Fate | None = None) -> Fate:
        if boost and spot.kind == "straight":
            return boost
        return self._own_wins.get(spot) or self._wins[spot.kind]

    def fate(self, spot: FeltSpot, pocket: str, depth: int = 0, boost: Fate | None = None) -> Fate:
        landing: Landing = "covered"
        if spot not in self.felt.covering[pocket]:
            landing = "spared" if pocket in self.sparing.get(spot, ()) else "missed"
        return fate_of(self.play, self.won(spot, boost), landing, depth)

    def survivors(self, pocket: str) -> set[FeltSpot]:
        """The spots on which a new bet may be anything but lost."""
        covering = self.felt.covering[pocket]
        return covering.union(self.sparing) if pocket in self.spared else covering

    def deepest_prison(self, place: Place) -> int:
        return self.play.max_prison_depth if self.play.zero_rule == "prison" and place in self.sparing else 0

    def stake_step(self, place: FeltSpot | Announced) -> int:
        """A new bet's stake must be a multiple of this."""
        if self.play.rounding != "refuse":
            return place.chip_count
        if isinstance(place, Announced):
            # Each spot's share must be a whole number of that spot's steps.
            steps = ((self.stake_step(spot), count) for spot, count in place.chips.items())
            return place.chip_count * lcm(*(step // gcd(step, count) for step, count in steps))
        spared = self.spared_fate if place in self.sparing else LOST
        return lcm(self.won(place).denominator, spared.denominator)

    def edge(self, spot: FeltSpot) -> Fraction:
        mean = self._mean_odds.get(spot.position)
        won, zeros = won_at(mean) if mean else self.won(spot), len(self.sparing.get(spot, ()))
        return house_edge(self.play, won, len(spot.pockets), zeros, len(self.wheel.pockets))

    def spots(self) -> list[FeltSpot]:
        """Those on offer, in the order in which they are listed."""
        return [spot for spot in self.felt.spots.values() if spot in self.offered]

    def why_not_offered(self, place: FeltSpot | Announced) -> str | None:
        if isinstance(place, FeltSpot):
            return self._why_not_spot(place)
        if "announced" not in self.rules.offers:
            return "the rules do not offer announced bets"
        if not place.chips:
            return "it is a sector of another wheel"
        if missing := next((spot for spot in place.chips if spot not in self.offered), None):
            return f"it puts a chip on {missing.position}, and {self._why_not_spot(missing)}"
        return None

    def _check_spared(self, zero: str, spot: FeltSpot, path: str) -> None:
        if self.rules.zero_rule == "prison" and spot.kind != "even_money":
            message = f"Only even-money bets can be imprisoned, and {zero} spares {spot.position}."
            raise refusal(f"{path}.zero_rule", "INVALID_RULES", message)
        if spot.kind in INSIDE_KINDS and "announced" in self.rules.offers:
            message = f"Announced bets cannot be offered, as {zero} spares the inside spot {spot.position}."
            raise refusal(f"{path}.offers.announced", "INVALID_RULES", message)

    def _why_not_spot(self, spot: FeltSpot) -> str | None:
        if spot.combines_a_zero and not self.rules.zero_combinations:
            return "the rule set does not let a zero share a chip with another pocket"
        if spot.kind not in self.rules.offers:
            return f"the rules do not offer {spot.kind} bets"
        if spot.kind not in self._wins and spot not in self._own_wins:
            return f"the payout table has no price for {spot.kind} bets"
        return None


@lru_cache(256)
def _shared(spots: frozenset[FeltSpot]) -> frozenset[FeltSpot]:
    """Most tables on a felt offer the same spots, and a copy for each would be most of their memory."""
    return spots
