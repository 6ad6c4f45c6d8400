"""A table, compiled once: every name and override resolved, and every spot priced."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property
from heapq import nsmallest

from croupier.api.errors import member, quoted, refusal
from croupier.api.requests import Limits
from croupier.game.announced import Announced
from croupier.game.digest import rules_digest
from croupier.game.edge import house_edge
from croupier.game.fates import won_at
from croupier.game.felt import Spot
from croupier.game.limits import TableLimits
from croupier.game.notation import Nowhere, Place, notation_for
from croupier.game.odds import odds_text, parse_odds
from croupier.game.rules import PayoutTable, RuleSet
from croupier.game.wagers import Wager, announced_wager, faulty_wager, spot_wager
from croupier.game.wheel import POCKET_ORDER

_SUGGESTIONS = 4


class CompiledTable:
    def __init__(self, rules: RuleSet, payouts: PayoutTable, limits: Limits | None = None) -> None:
        self.rules = rules
        self.payouts = payouts
        self.stated_limits = limits
        self.limits = None if limits is None else TableLimits.resolve(limits, "table.limits")
        self.notation = notation_for(rules.wheel)
        self.felt = self.notation.felt
        self.wheel = self.felt.wheel
        wins = {kind: won_at(odds) for kind, odds in payouts.prices.items()}
        self.offered: dict[Place, Wager] = {
            spot: spot_wager(rules, spot, wins[spot.kind])
            for spot in self.felt.spots.values()
            if not self._why_not_offered(spot)
        }
        self.spots = [spot for spot in self.felt.spots.values() if spot in self.offered]
        self.edges = self._house_edges()
        self.digest = rules_digest(rules, payouts, self.limits, {spot.kind for spot in self.spots})

    @cached_property
    def player_edge(self) -> Spot | None:
        """A spot that favours the player, if there is one."""
        return next((spot for spot, edge in self.edges.items() if edge.numerator < 0), None)

    def wager_on(self, place: Place) -> Wager:
        if isinstance(place, Nowhere):
            return faulty_wager(place.text, None, place.reason, place.message + self._suggest(place.pockets))
        if isinstance(place, Spot):
            why_not = self._why_not_offered(place)
            return self._not_offered(place, why_not) if why_not else self.offered[place]
        if why_not := self._why_not_announced(place):
            return self._not_offered(place, why_not)
        return announced_wager(place.position, [(self.offered[spot], n) for spot, n in place.chips.items()])

    def read_boosts(self, boosts: Mapping[str, str]) -> dict[str, Fraction]:
        least, most = self.payouts.prices.get("straight"), self.payouts.max_boost
        if most is None or least is None or "straight" not in self.rules.offers:
            message = "Boosts need a table with straight-up bets and a max_boost."
            raise refusal("boosts", "INVALID_RULES", message)
        odds = {}
        for pocket in sorted(boosts):
            path = member("boosts", pocket)
            if pocket not in self.wheel.pockets:
                raise refusal(path, "INVALID_RULES", f"{quoted(pocket)} is not a pocket of the {self.wheel}.")
            odds[pocket] = parse_odds(boosts[pocket], path)
            if not least <= odds[pocket] <= most:
                message = f"A boost at this table lies between {odds_text(least)} and {odds_text(most)}."
                raise refusal(path, "INVALID_RULES", message)
        return odds

    def _house_edges(self) -> dict[Spot, Fraction]:
        # Spots of one kind differ only in the even-money bets that a zero may spare.
        edges: dict[str, Fraction] = {}
        by_spot = {}
        for spot in self.spots:
            family = spot.position if spot.kind == "even_money" else spot.kind
            if family not in edges:
                edges[family] = house_edge(self.offered[spot], self.wheel)
            by_spot[spot] = edges[family]
        return by_spot

    def _why_not_offered(self, spot: Spot) -> str | None:
        if spot.combines_a_zero and not self.rules.zero_combinations:
            return "the rule set does not let a zero share a chip with another pocket"
        if spot.kind not in self.rules.offers:
            return f"the rules do not offer {spot.kind} bets"
        if spot.kind not in self.payouts.prices:
            return f"the payout table has no price for {spot.kind} bets"
        return None

    def _why_not_announced(self, bet: Announced) -> str | None:
        if "announced" not in self.rules.offers:
            return "the rules do not offer announced bets"
        if not bet.chips:
            return "it is a sector of the single-zero wheel"
        if missing := next((spot for spot in bet.chips if spot not in self.offered), None):
            return f"it puts a chip on {missing.position}, and {self._why_not_offered(missing)}"
        return None

    @staticmethod
    def _not_offered(place: Spot | Announced, why_not: str) -> Wager:
        kind = place.kind if isinstance(place, Spot) else "announced"
        return faulty_wager(
            place.position, kind, "NOT_OFFERED", f"{place.position} is not offered: {why_not}."
        )

    def _suggest(self, pockets: frozenset[str]) -> str:
        """The offered spots that differ from `pockets` least."""
        if not pockets:
            return ""
        wanted = _mask(pockets)
        overlapping = [
            ((wanted ^ mask).bit_count(), rank, position)
            for rank, (position, mask) in enumerate(self._combinations)
            if wanted & mask
        ]
        nearest = [position for _, _, position in nsmallest(_SUGGESTIONS, overlapping)]
        return f" The nearest legal spots are {', '.join(nearest)}." if nearest else ""

    @cached_property
    def _combinations(self) -> list[tuple[str, int]]:
        """Among equally near spots, those beside a zero are the least likely to be meant."""
        spots = sorted(self.spots, key=lambda spot: spot.combines_a_zero)
        return [(spot.position, _mask(frozenset(spot.pockets))) for spot in spots if len(spot.pockets) > 1]


def _mask(pockets: frozenset[str]) -> int:
    # Bits keep a round of 100,000 different mistakes cheap.
    return sum(1 << POCKET_ORDER[pocket] for pocket in pockets)
