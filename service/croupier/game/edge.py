"""The exact house edge of a wager, from the same fates that settle it."""

from collections import Counter
from fractions import Fraction

from croupier.game.wagers import Wager
from croupier.game.wheel import Wheel


def house_edge(wager: Wager, wheel: Wheel) -> Fraction:
    """The share of a stake that the house keeps on average, before rounding, with prisoners played out.

    A spin moves a stake by one prison depth at most. So, from the deepest cell up, the worth of a stake
    at each depth can be written as `sure + slope * (its worth one level up)`. Depth 0 has no level above.
    """
    sure = slope = Fraction(0)
    for depth, state in reversed(list(enumerate([wager, *wager.prisoners]))):
        paid = Fraction(0)
        moves: Counter[int] = Counter()
        fates = Counter(state.fates[pocket] for pocket in wheel.pockets if pocket in state.fates)
        for fate, pockets in fates.items():
            if fate.held:
                moves[fate.prison_depth - depth] += pockets
            else:
                paid += Fraction(fate.numerator * pockets, fate.denominator)
        deciding = len(wheel.pockets) - moves[0] - moves[+1] * slope
        sure, slope = (paid + moves[+1] * sure) / deciding, moves[-1] / deciding
    return 1 - sure
