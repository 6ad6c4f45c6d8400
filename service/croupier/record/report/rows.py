"""Adds the parts of settlements up into rows. The sums are exact until the last three figures are given."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from math import sqrt
from operator import add, attrgetter, mul
from typing import NamedTuple

from croupier.record.report.parts import Amounts, Part


class Figures(NamedTuple):
    """The columns of a row, after its keys."""

    settlements: int
    retries: int
    bets: int
    stake: int
    free_stake: int
    carried_in: int
    payout: int
    held: int
    capped: int
    gain: int
    expected_gain: float
    deviation: float
    z: float | None


Row = tuple[Sequence[str], Figures]


def rows_of(parts: Iterable[Part]) -> Iterator[Row]:
    """`parts` are in the order of their keys, and then of their spins."""
    for keys, row in groupby(parts, attrgetter("keys")):
        sums = _Sums()
        for _, of_one_spin in groupby(row, attrgetter("spin")):
            sums.add_spin(of_one_spin)
        yield keys, sums.figures()


class _Sums:
    def __init__(self) -> None:
        self._settlements = self._retries = 0
        self._amounts: Sequence[int] = Amounts()
        # Each maps denominators to numerators. Adding a Fraction for each spin would be much slower.
        self._means, self._variances = Counter[int](), Counter[int]()

    def add_spin(self, parts: Iterable[Part]) -> None:
        """One spin decides all of these, so their gains are added first. Other spins are independent."""
        gains: Sequence[int] = ()
        for part in parts:
            if part.is_retry:
                self._retries += 1
                continue
            self._settlements += 1
            self._amounts = list(map(add, self._amounts, part.amounts))
            gains, weights = list(map(add, gains, part.gains)) if gains else part.gains, part.weights
        if gains:
            weighted, total_weight = list(map(mul, weights, gains)), sum(weights)
            total, total_of_squares = sum(weighted), sum(map(mul, weighted, gains))
            self._means[total_weight] += total
            self._variances[total_weight**2] += total_weight * total_of_squares - total**2

    def figures(self) -> Figures:
        amounts = Amounts(*self._amounts)
        expected, deviation = _sum_of(self._means), sqrt(_sum_of(self._variances))
        z = float(amounts.gain - expected) / deviation if deviation else None
        return Figures(
            self._settlements, self._retries, *amounts, amounts.gain, float(expected), deviation, z
        )


def _sum_of(fractions: Counter[int]) -> Fraction:
    return sum((Fraction(above, below) for below, above in fractions.items()), Fraction())
