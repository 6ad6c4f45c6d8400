"""A wager is a position as one table prices it. A bet is a player's stake on a wager."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import gcd, lcm

from croupier.api.answers import Chip
from croupier.api.vocabulary import Kind, Reason
from croupier.game.fates import LOST, WITHOUT_A_POCKET, Fate, Fates, new_bet_fates, prisoner_fates, won_at
from croupier.game.felt import Spot
from croupier.game.rules import RuleSet


@dataclass(slots=True, eq=False)
class Wager:
    """Shared between requests and never changed. Freezing it would slow the building of a table."""

    position: str
    kind: Kind | None
    fates: Fates
    stake_step: int = 1
    """A new bet's stake must be a multiple of this."""
    prisoners: Sequence["Wager"] = ()
    """The same bet in prison, at depth 1, 2 and so on."""
    chips: Sequence[tuple["Wager", int]] = ()
    """An announced bet's spots, with the number of chips on each."""
    fault: tuple[Reason, str] | None = None
    """Why the table does not take the bet."""
    chip_count: int = field(init=False)
    ordinary: bool = field(init=False)
    """Any stake will do, and `fates` says everything about it."""

    def __post_init__(self) -> None:
        self.chip_count = sum(count for _, count in self.chips) if self.chips else 1
        self.ordinary = self.stake_step == 1 and not self.chips and not self.fault

    def shares(self, stake: int) -> list[tuple["Wager", int]]:
        """How `stake` is spread over the spots."""
        if not self.chips:
            return [(self, stake)]
        chip_value = stake // self.chip_count  # Exact: other stakes are never accepted.
        return [(spot, chip_value * count) for spot, count in self.chips]

    def settle_chips(self, stake: int, pocket: str) -> list[Chip]:
        return [
            Chip(spot.position, share, spot.fates.get(pocket, LOST).payout(share))
            for spot, share in self.shares(stake)
        ]


def spot_wager(rules: RuleSet, spot: Spot, won: Fate) -> Wager:
    fates = new_bet_fates(rules, spot, won)
    wager = Wager(spot.position, spot.kind, fates, _stake_step(rules, fates))
    if spot.kind == "even_money" and any(fate.prison_depth for fate in fates.values()):
        wager.prisoners = [
            Wager(spot.position, spot.kind, prisoner_fates(rules, spot, won, depth))
            for depth in range(1, rules.max_prison_depth + 1)
        ]
    return wager


def announced_wager(position: str, chips: Sequence[tuple[Wager, int]]) -> Wager:
    # Each spot's share must be a whole number of that spot's steps.
    chip_step = lcm(*(spot.stake_step // gcd(spot.stake_step, count) for spot, count in chips))
    chip_count = sum(count for _, count in chips)
    return Wager(position, "announced", WITHOUT_A_POCKET, chip_step * chip_count, chips=chips)


def faulty_wager(position: str, kind: Kind | None, reason: Reason, message: str) -> Wager:
    return Wager(position, kind, WITHOUT_A_POCKET, fault=(reason, message))


def boosted(wagers: list[Wager], odds: Fraction | None) -> list[Wager]:
    """`wagers` with every straight-up chip at `odds`. Only the one on the winning pocket is ever paid."""
    if odds is None:
        return wagers
    won = won_at(odds)

    def boost(wager: Wager) -> Wager:
        if wager.chips:
            return replace(wager, chips=[(boost(spot), count) for spot, count in wager.chips])
        if wager.kind == "straight":
            return replace(wager, fates={**wager.fates, wager.position: won})
        return wager

    boosts = {wager: boost(wager) for wager in set(wagers)}
    return [boosts[wager] for wager in wagers]


def _stake_step(rules: RuleSet, fates: Fates) -> int:
    return lcm(*(fate.denominator for fate in fates.values())) if rules.rounding == "refuse" else 1
