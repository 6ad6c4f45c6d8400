"""The things that can become of a stake. A wager says which of them a spin brings."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, lru_cache
from typing import Final, Literal

from croupier.game.messages.vocabulary import VOID, Outcome
from croupier.game.table.odds_text import odds_text
from croupier.game.table.spin import Spin

Landing = Literal["covered", "covered twice", "spared", "missed"]
"""How a spin stands to a spot: one ball is on it, both are, a zero spares it, or none of these."""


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
        """The payout is rounded down, because rounding up would pay a stake of 1 at evens on 24 numbers."""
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

_FREE_OUTCOMES: dict[Outcome, Outcome] = {"halved": "lost", "imprisoned": "lost", "stands": "returned"}


@lru_cache(1024)
def won_at(odds: Fraction) -> Fate:
    return Fate("won", odds.numerator + odds.denominator, odds.denominator, odds_text(odds))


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
        return replace(fate, numerator=fate.numerator - fate.denominator, is_free=True)
    return Fate(_FREE_OUTCOMES.get(fate.outcome, fate.outcome), is_free=True)
