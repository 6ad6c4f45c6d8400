"""The exact house edge of a bet, from the same fates that settle it."""

from collections import Counter
from fractions import Fraction
from functools import lru_cache

from croupier.game.messages.rules import Play
from croupier.game.table.fates import Fate, Landing, fate_of


@lru_cache(4096)
def house_edge(play: Play, won: Fate, covered: int, spared: int, pockets: int) -> Fraction:
    """The share of a stake that the house keeps on average, before rounding, with prisoners played out.

    A spin moves a stake by one prison depth at most. So, from the deepest cell up, the worth of a stake
    at each depth can be written as `sure + slope * (its worth one level up)`. Depth 0 has no level above.
    """
    landings: dict[Landing, int] = {
        "covered": covered,
        "spared": spared,
        "missed": pockets - covered - spared,
    }
    deepest = play.max_prison_depth if spared and play.zero_rule == "prison" else 0
    sure = slope = Fraction(0)
    for depth in range(deepest, -1, -1):
        paid = Fraction(0)
        moves: Counter[int] = Counter()
        for landing, count in landings.items():
            fate = fate_of(play, won, landing, depth)
            if fate.held:
                moves[fate.prison_depth - depth] += count
            elif fate.numerator:
                paid += Fraction(fate.numerator * count, fate.denominator)
        deciding = pockets - moves[0] - moves[+1] * slope
        sure, slope = (paid + moves[+1] * sure) / deciding, moves[-1] / deciding
    return 1 - sure
