"""What a spin does to a stake. Settlement, exposure and the house edge all read these rules."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from typing import Final, Literal

from croupier.game.messages.rules import Play
from croupier.game.messages.vocabulary import Outcome
from croupier.game.table.odds import odds_text

Landing = Literal["covered", "spared", "missed", "no-spin", "void"]
"""How a spin stands to a bet: on one of its pockets, on a zero that spares it, on another, or on none."""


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

    def payout(self, stake: int) -> int:
        """Rounds down: rounding up would pay a stake of 1 at evens on 24 numbers."""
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
STANDS: Final = Fate("stands", held=True)

_FREE_OUTCOMES: dict[Outcome, Outcome] = {"halved": "lost", "imprisoned": "lost", "stands": "returned"}


@lru_cache(1024)
def won_at(odds: Fraction) -> Fate:
    return Fate("won", odds.numerator + odds.denominator, odds.denominator, odds_text(odds))


def fate_of(play: Play, won: Fate, landing: Landing, depth: int = 0) -> Fate:
    """`won` is the spot's price, and `depth` is 0 for a bet that is no prisoner."""
    if depth:
        return _prisoners_fate(play, won, landing, depth)
    match landing:
        case "covered":
            return won
        case "spared" if play.zero_rule == "half":
            return HALVED
        case "spared" if play.zero_rule == "prison":
            return _imprisoned(1)
        case "no-spin":
            return STANDS
        case "void":
            return RETURNED
    return LOST


def _prisoners_fate(play: Play, won: Fate, landing: Landing, depth: int) -> Fate:
    match landing:
        case "covered" if depth > 1:
            return _imprisoned(depth - 1)
        case "covered":
            return won if play.prison_win == "pay" else RELEASED
        case "spared" if depth < play.max_prison_depth:
            return _imprisoned(depth + 1)
        case "spared" if play.prison_overflow == "stay":
            return _imprisoned(depth)
        case "no-spin" | "void":
            return Fate("stands", held=True, prison_depth=depth)
    return LOST


@lru_cache(256)
def if_free(fate: Fate) -> Fate:
    """A free chip is paid its winnings and nothing else. No zero spares it, and it never stays."""
    if fate.outcome == "won":
        return replace(fate, numerator=fate.numerator - fate.denominator, is_free=True)
    return Fate(_FREE_OUTCOMES.get(fate.outcome, fate.outcome), is_free=True)


def surrendered(depth: int) -> Fate:
    return Fate("surrendered", 1, 2**depth)


def late_fate(play: Play) -> Fate:
    return FORFEITED if play.late_bets == "forfeit" else RETURNED


def _imprisoned(depth: int) -> Fate:
    return Fate("imprisoned", held=True, prison_depth=depth)
