"""What each spin does to a stake. Settlement, exposure and the house edge all read these rules."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Final

from croupier.api.vocabulary import NO_SPIN, VOID, Outcome
from croupier.game.felt import Spot
from croupier.game.odds import odds_text
from croupier.game.rules import RuleSet
from croupier.game.wheel import WHEELS


@dataclass(frozen=True, slots=True)
class Fate:
    """`numerator / denominator` of the stake is paid, or else all of it is held at `prison_depth`."""

    outcome: Outcome
    numerator: int = 0
    denominator: int = 1
    pays: str | None = None
    held: bool = False
    prison_depth: int = 0

    def payout(self, stake: int) -> int:
        """Rounds down: rounding up would pay a stake of 1 at evens on 24 numbers."""
        return stake * self.numerator // self.denominator


Fates = Mapping[str, Fate]
"""A bet's fate on each spin. On any spin that is not listed, it is lost."""

LOST: Final = Fate("lost")
FORFEITED: Final = Fate("forfeited")
RETURNED: Final = Fate("returned", 1)
REJECTED: Final = Fate("rejected", 1)
RELEASED: Final = Fate("released", 1)
HALVED: Final = Fate("halved", 1, 2)
WITHOUT_A_POCKET: Final[Fates] = {NO_SPIN: Fate("stands", held=True), VOID: RETURNED}


def won_at(odds: Fraction) -> Fate:
    return Fate("won", odds.numerator + odds.denominator, odds.denominator, odds_text(odds))


def new_bet_fates(rules: RuleSet, spot: Spot, won: Fate) -> Fates:
    fates = {**WITHOUT_A_POCKET, **dict.fromkeys(spot.pockets, won)}
    if spot.kind == "even_money" and rules.zero_rule != "lose":
        spared = HALVED if rules.zero_rule == "half" else _imprisoned(1)
        fates |= dict.fromkeys(_zeros_that_spare(rules, spot), spared)
    return fates


def prisoner_fates(rules: RuleSet, spot: Spot, won: Fate, depth: int) -> Fates:
    freed = won if rules.prison_win == "pay" else RELEASED
    covered = freed if depth == 1 else _imprisoned(depth - 1)
    if depth < rules.max_prison_depth:
        spared = _imprisoned(depth + 1)
    else:
        spared = _imprisoned(depth) if rules.prison_overflow == "stay" else LOST
    return {
        **dict.fromkeys(WITHOUT_A_POCKET, Fate("stands", held=True, prison_depth=depth)),
        **dict.fromkeys(spot.pockets, covered),
        **dict.fromkeys(_zeros_that_spare(rules, spot), spared),
    }


def surrender_fates(depth: int) -> Fates:
    return dict.fromkeys(WITHOUT_A_POCKET, Fate("surrendered", 1, 2**depth))


def late_fate(rules: RuleSet) -> Fate:
    return FORFEITED if rules.late_bets == "forfeit" else RETURNED


def _imprisoned(depth: int) -> Fate:
    return Fate("imprisoned", held=True, prison_depth=depth)


def _zeros_that_spare(rules: RuleSet, spot: Spot) -> list[str]:
    return [zero for zero in WHEELS[rules.wheel].zeros if spot.position in rules.spared_by(zero)]
