"""A bet's worth on average, with its prisoners played to their end, and so its edge and deviation."""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from math import sqrt
from operator import add

from croupier.game.felt.places import Announced, FeltSpot
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.wager import Fate, Wager, surrendered

_NOTHING = Fraction(0)


def worth_by_depth(
    wager: Wager, value_of: Callable[[Fate], Fraction | int], *, pooled: bool = False, surrender_at: int = 0
) -> list[Fraction]:
    """The mean value of the fate that ends a bet: first for a new bet, then for a prisoner at each depth.

    A spin moves a bet by one depth at most. So, from the deepest up, the worth at each depth can be written
    as `sure + slope * (the worth one depth higher)`. A new bet has no depth above it, so its worth is
    `sure`, and the others follow from that. With `surrender_at`, a prisoner gives up at that depth.
    """
    chances, equations = list(wager.chances(pooled=pooled)), []
    if not wager.deepest_prison:
        return [_sum([chance * value_of(wager.fate(spin)) for spin, chance in chances])]
    sure, slope = Fraction(value_of(surrendered(surrender_at))) if surrender_at else _NOTHING, _NOTHING
    for depth in range(surrender_at - 1 if surrender_at else wager.deepest_prison, -1, -1):
        fates = [(wager.fate(spin, depth), chance) for spin, chance in chances]
        ending = _sum([chance * value_of(fate) for fate, chance in fates if not fate.held])
        higher, same, deeper = (
            _sum([chance for fate, chance in fates if fate.held and fate.prison_depth == depth + move])
            for move in (-1, 0, +1)
        )
        leaving = 1 - same - deeper * slope
        sure, slope = (ending + deeper * sure) / leaving, higher / leaving
        equations.append((sure, slope))
    worths = [_NOTHING]
    for sure, slope in reversed(equations):
        worths.append(sure + slope * worths[-1])
    return worths[1:]


def _sum(terms: list[Fraction]) -> Fraction:
    """Most of these sums have one term or none, and adding fractions is slow."""
    return reduce(add, terms) if terms else _NOTHING


def house_edge(wager: Wager) -> Fraction:
    """The share of a stake that the house keeps, before rounding and max_win."""
    return 1 - worth_by_depth(wager, lambda fate: fate.exact_return, pooled=True)[0]


def best_return(wager: Wager) -> Fraction:
    """The return on a stake of 1 to a player who surrenders a prisoner at the best depth, or never.

    A prisoner moves one depth at a time, so only the first depth at which it would surrender matters.
    """
    return max(
        worth_by_depth(wager, lambda fate: fate.exact_return, pooled=True, surrender_at=depth)[0]
        for depth in range(wager.deepest_prison + 1)
    )


def spots_favouring_the_player(table: CompiledTable) -> list[FeltSpot]:
    favouring = {table.odds_key(each.spot) for each in table.representatives if best_return(each) > 1}
    return [spot for spot in table.spots() if table.odds_key(spot) in favouring] if favouring else []


def chance_of_a_win(wager: Wager) -> Fraction:
    return _sum([group.chance for group, fate in wager.prospects if fate.outcome == "won"])


def deviation(wager: Wager) -> float:
    """The standard deviation of the return on a stake of 1."""
    mean_square = worth_by_depth(wager, lambda fate: fate.exact_return**2)[0]
    return sqrt(mean_square - (1 - house_edge(wager)) ** 2)


class Edges:
    """The house edge of each bet that a table offers."""

    def __init__(self, table: CompiledTable) -> None:
        self._table = table
        self._by_odds_key = {table.odds_key(each.spot): house_edge(each) for each in table.representatives}

    def of(self, place: FeltSpot | Announced) -> Fraction:
        if isinstance(place, FeltSpot):
            return self._by_odds_key[self._table.odds_key(place)]
        return _sum([self.of(spot) * count for spot, count in place.chips.items()]) / place.chip_count
