"""Says what a spin does to a bet on one spot. Settling, exposure, edges and explanations all ask here."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache
from math import lcm
from typing import Final, NamedTuple

from msgspec.structs import replace

from croupier.game.felt.places import FeltSpot
from croupier.game.table.boosts import Boosts
from croupier.game.table.payouts import odds_text
from croupier.game.table.rules import RuleSet
from croupier.game.table.spin import Coverage, Landing, Spin, SpinGroup
from croupier.messages.vocabulary import VOID, Outcome

_FREE_OUTCOMES: dict[Outcome, Outcome] = {"halved": "lost", "imprisoned": "lost", "stands": "returned"}


@dataclass(frozen=True, slots=True)
class Fate:
    """`numerator / denominator` of the stake is paid, or else all of it is held at `prison_depth`."""

    outcome: Outcome
    numerator: int = 0
    denominator: int = 1
    pays: str | None = None
    held: bool = False
    prison_depth: int = 0
    is_free: bool = False

    @property
    def exact_return(self) -> Fraction:
        """The payout on a stake of 1, before rounding."""
        return Fraction(self.numerator, self.denominator)

    def payout(self, stake: int) -> int:
        """Rounds down. Rounding up would let a stake of 1 at 1:2 win 1, which favours the player.

        `PayoutsBySpin.add` repeats this sum for speed, so change the two together.
        """
        return stake * self.numerator // self.denominator

    def winnings(self, stake: int) -> int:
        """A stake that comes back is not winnings."""
        return self.payout(stake) - (0 if self.is_free else stake) if self.outcome == "won" else 0


LOST: Final = Fate("lost")
FORFEITED: Final = Fate("forfeited")
RETURNED: Final = Fate("returned", 1)
REJECTED: Final = Fate("rejected", 1)
RELEASED: Final = Fate("released", 1)
HALVED: Final = Fate("halved", 1, 2)


@lru_cache(1024)
def won_at(odds: Fraction) -> Fate:
    return Fate("won", odds.numerator + odds.denominator, odds.denominator, odds_text(odds))


@lru_cache(1024)
def boosted(won: Fate, boost: Fraction, pockets: int) -> Fate:
    """A spot of several pockets shares the boost as if its stake were spread over them.

    Fractions are slow, so the cache settles about 40% more large rounds with shared boosts.
    """
    return won_at(max(won.exact_return, (boost + 1) / pockets) - 1)


@cache
def held_at(outcome: Outcome, depth: int) -> Fate:
    return Fate(outcome, held=True, prison_depth=depth)


def surrendered(depth: int) -> Fate:
    return Fate("surrendered", 1, 2**depth)


def without_a_pocket(spin: Spin, depth: int) -> Fate:
    """No-spin and void treat every bet alike, wherever it lies. A void round keeps its prisoners."""
    return RETURNED if spin.text == VOID and not depth else held_at("stands", depth)


@lru_cache(256)
def if_free(fate: Fate) -> Fate:
    """A free chip is paid its winnings and nothing else. No zero spares it, and it never stays."""
    if fate.outcome == "won":
        return Fate("won", fate.numerator - fate.denominator, fate.denominator, fate.pays, is_free=True)
    return Fate(_FREE_OUTCOMES.get(fate.outcome, fate.outcome), is_free=True)


Prospects = Sequence[tuple[SpinGroup, Fate]]
"""A bet's fate under each group of spins. Under any other spin it is lost."""


class Prices(NamedTuple):
    """The odds of one spot. A spot that is on offer has at least one of the two."""

    usual: Fraction | None
    both: Fraction | None
    """The odds that are paid in place of the usual ones when two balls are both on the spot."""


class Wager:
    """One spot at one table. A `depth` is a prisoner's, and 0 for a bet that is no prisoner."""

    __slots__ = (
        "_boosts",
        "_coverage",
        "_won",
        "_won_twice",
        "prices",
        "prospects",
        "prospects_at_max_boost",
        "rule_set",
        "spot",
    )

    def __init__(
        self, spot: FeltSpot, prices: Prices, rule_set: RuleSet, coverage: Coverage, boosts: Boosts
    ) -> None:
        self.spot, self.prices, self.rule_set, self._coverage = spot, prices, rule_set, coverage
        self._won = won_at(prices.usual) if prices.usual else LOST
        self._won_twice = won_at(prices.both) if prices.both else self._won
        self._boosts = boosts if spot.kind in boosts.kinds else None
        # Validation asks for these two with every bet, so they are worked out once.
        self.prospects = self._prospects_under({}, 0)
        self.prospects_at_max_boost = (
            self._prospects_under(boosts.highest, 0) if self._boosts else self.prospects
        )

    def landing(self, spin: Spin) -> Landing:
        return self._coverage.landing(self.spot, spin)

    def fate(self, spin: Spin, depth: int = 0) -> Fate:
        if not spin.pockets:
            return without_a_pocket(spin, depth)
        match self._coverage.landing(self.spot, spin):
            case "covered":
                return self._fate_if_covered(spin, depth)
            case "covered twice":
                return self._won_twice
            case "spared":
                return self._fate_if_spared(depth)
        return LOST

    def chances(self, *, pooled: bool) -> Iterator[tuple[Spin, Fraction]]:
        """A spin for each thing that a draw can do to a bet here, with its chance. The rest lose the bet.

        The exact return rises in step with any boost that beats the spot's price. So for its mean, those
        boosts may be `pooled`, which spares a pass over a long plan.
        """
        for group in self._coverage.groups[self.spot]:
            if not self._boosts:
                yield group.example, group.chance
                continue
            break_even = self._won.exact_return * len(self.spot.pockets) - 1
            for boost, chance in (
                self._boosts.pooled_chances(break_even) if pooled else self._boosts.chances()
            ):
                yield replace(group.example, boost=boost), group.chance * chance

    def prospects_under(self, boosts: Mapping[str, Fraction], depth: int) -> Prospects:
        if not depth and not (boosts and self._boosts):
            return self.prospects
        if not depth and self._boosts and boosts is self._boosts.highest:
            return self.prospects_at_max_boost
        return self._prospects_under(boosts, depth)

    @property
    def pays(self) -> str:
        """The shortest odds at which a bet here wins."""
        return self._won.pays or self.pays_both

    @property
    def pays_both(self) -> str:
        return self._won_twice.pays or ""

    @property
    def needs_both(self) -> bool:
        return self.spot.same_pocket or self._won is LOST

    @property
    def takes_boosts(self) -> bool:
        return self._boosts is not None

    @property
    def deepest_prison(self) -> int:
        """0 where no spin imprisons a bet."""
        return self.rule_set.max_prison_depth if any(fate.held for _, fate in self.prospects) else 0

    @property
    def stake_step(self) -> int:
        """A new bet's stake must be a multiple of this. A boost is rounded down, so it does not count."""
        if self.rule_set.rounding != "refuse":
            return 1
        return lcm(*(fate.denominator for _, fate in self.prospects))

    def _prospects_under(self, boosts: Mapping[str, Fraction], depth: int) -> Prospects:
        groups: Sequence[SpinGroup] = self._coverage.groups[self.spot]
        if boosts and self._boosts:
            groups = [self._coverage.spins.singly[index] for group in groups for index in group.indexes]
        fates = [(group, self.fate(group.example.boosted(boosts), depth)) for group in groups]
        return tuple([(group, fate) for group, fate in fates if fate is not LOST])

    def _fate_if_covered(self, spin: Spin, depth: int) -> Fate:
        if depth > 1:
            return held_at("imprisoned", depth - 1)
        if depth and self.rule_set.prison_win == "release":
            return RELEASED
        if spin.boost and self._boosts:
            return boosted(self._won, spin.boost, len(self.spot.pockets))
        return self._won

    def _fate_if_spared(self, depth: int) -> Fate:
        rules = self.rule_set
        if rules.zero_rule != "prison":
            return HALVED if rules.zero_rule == "half" else LOST
        if depth < rules.max_prison_depth:
            return held_at("imprisoned", depth + 1)
        return held_at("imprisoned", depth) if rules.prison_overflow == "stay" else LOST
