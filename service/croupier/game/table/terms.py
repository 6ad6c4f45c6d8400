"""What a rule set and a payout table offer and pay on a felt.

It holds a price for each kind, not for each spot, so that it is quick to make and small to keep.
"""

from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property, lru_cache
from math import gcd, lcm

from croupier.game.errors import member, quoted, refusal
from croupier.game.felt.notation import Notation
from croupier.game.felt.places import Announced, FeltSpot, Place
from croupier.game.table.edge import house_edge
from croupier.game.table.fates import LOST, Fate, Landing, fate_of, won_at
from croupier.game.table.odds import odds_text, parse_odds
from croupier.game.table.rules import PayoutTable, RuleSet


class Terms:
    def __init__(self, notation: Notation, rules: RuleSet, payouts: PayoutTable) -> None:
        self.notation, self.felt, self.wheel = notation, notation.felt, notation.felt.wheel
        self.rules, self.play, self.payouts = rules, rules.play, payouts
        self._wins = {kind: won_at(odds) for kind, odds in payouts.prices.items()}
        spots = self.felt.spots
        self.spared = {zero: [spots[name] for name in rules.spared_by(zero)] for zero in self.wheel.zeros}
        self.sparing: dict[FeltSpot, list[str]] = {}
        """The zeros that do something other than take a bet on the spot."""
        for zero, spared in self.spared.items() if rules.zero_rule != "lose" else ():
            for spot in spared:
                self.sparing.setdefault(spot, []).append(zero)
        self.offered = _shared(frozenset(spot for spot in spots.values() if not self._why_not_spot(spot)))
        self.kinds = {spot.kind for spot in self.offered}
        self.take_any_stake = self.offered
        if rules.rounding == "refuse":
            self.take_any_stake = _shared(frozenset(s for s in self.offered if self.stake_step(s) == 1))

    def won(self, spot: FeltSpot, boost: Fate | None = None) -> Fate:
        return boost if boost and spot.kind == "straight" else self._wins[spot.kind]

    def fate(self, spot: FeltSpot, pocket: str, depth: int = 0, boost: Fate | None = None) -> Fate:
        landing: Landing = "covered"
        if spot not in self.felt.covering[pocket]:
            landing = "spared" if pocket in self.sparing.get(spot, ()) else "missed"
        return fate_of(self.play, self.won(spot, boost), landing, depth)

    def survivors(self, pocket: str) -> frozenset[FeltSpot]:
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
        spared = fate_of(self.play, LOST, "spared") if place in self.sparing else LOST
        return lcm(self.won(place).denominator, spared.denominator)

    def edge(self, spot: FeltSpot) -> Fraction:
        zeros = len(self.sparing.get(spot, ()))
        return house_edge(self.play, self.won(spot), len(spot.pockets), zeros, len(self.wheel.pockets))

    @cached_property
    def player_edge(self) -> FeltSpot | None:
        """The first spot that favours the player, if there is one."""
        unlike: dict[object, FeltSpot] = {}
        for spot in self.spots():
            unlike.setdefault(spot if spot in self.sparing else (spot.kind, len(spot.pockets)), spot)
        return next((spot for spot in unlike.values() if self.edge(spot).numerator < 0), None)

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

    def read_boosts(self, boosts: Mapping[str, str]) -> dict[str, Fraction]:
        least, most = self.payouts.prices.get("straight"), self.payouts.max_boost
        if most is None or least is None or "straight" not in self.rules.offers:
            message = "Boosts need a table with straight-up bets and a max_boost."
            raise refusal("boosts", "INVALID_RULES", message)
        odds = {}
        for pocket in sorted(boosts):
            path = member("boosts", pocket)
            if pocket not in self.wheel.ranks:
                raise refusal(path, "INVALID_RULES", f"{quoted(pocket)} is not a pocket of {self.wheel}.")
            odds[pocket] = parse_odds(boosts[pocket], path)
            if not least <= odds[pocket] <= most:
                message = f"A boost at this table lies between {odds_text(least)} and {odds_text(most)}."
                raise refusal(path, "INVALID_RULES", message)
        return odds

    def _why_not_spot(self, spot: FeltSpot) -> str | None:
        if spot.combines_a_zero and not self.rules.zero_combinations:
            return "the rule set does not let a zero share a chip with another pocket"
        if spot.kind not in self.rules.offers:
            return f"the rules do not offer {spot.kind} bets"
        if spot.kind not in self._wins:
            return f"the payout table has no price for {spot.kind} bets"
        return None


@lru_cache(256)
def _shared(spots: frozenset[FeltSpot]) -> frozenset[FeltSpot]:
    """Most tables on a felt offer the same spots, and a copy for each would be most of their memory."""
    return spots
