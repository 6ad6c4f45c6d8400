"""The statistics of a run of spins: a confidence interval for its return, and tests of its pockets."""

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from statistics import NormalDist

from msgspec import Struct

CONFIDENCE = 0.95

_FEWEST_FOR_AN_INTERVAL = 100
_FEWEST_EXPECTED = 5


class ChiSquare(Struct):
    """Pearson's test. `p_value` is the chance that a fair wheel gives a statistic at least this large."""

    chi_square: float
    degrees_of_freedom: int
    p_value: float


def interval(observed: float, variance: float) -> tuple[float, float]:
    """The interval for a return, by the normal approximation. `variance` is exact, and not estimated."""
    margin = NormalDist().inv_cdf((1 + CONFIDENCE) / 2) * math.sqrt(variance)
    return max(0.0, observed - margin), observed + margin


def spins_for_an_interval(variance: Fraction, third_moment: Fraction) -> int:
    """A rare big win skews the return. The approximation holds once it is expected two or three times."""
    squared_skewness = third_moment**2 / variance**3 if variance else 0
    return max(_FEWEST_FOR_AN_INTERVAL, math.ceil(2.5 * squared_skewness))


def draws_needed(chances: Sequence[Fraction], in_a_row: int) -> int:
    """The draws for a test of runs of this length. On fewer, the chi-square distribution misleads."""
    return math.ceil(_FEWEST_EXPECTED / min(chances) ** in_a_row)


def uniformity(counts: Sequence[int], chances: Sequence[Fraction]) -> ChiSquare | None:
    """Whether each pocket came up as often as its chance says."""
    if (total := sum(counts)) < draws_needed(chances, 1):
        return None
    expected = [float(total * chance) for chance in chances]
    statistic = sum((count - mean) ** 2 / mean for count, mean in zip(counts, expected, strict=True))
    return _tested(statistic, len(counts) - 1)


def independence(successions: Counter[tuple[str, str]], chances: Sequence[Fraction]) -> ChiSquare | None:
    """Whether a pocket says anything of the next. `successions` counts each pocket with the next."""
    if (total := successions.total()) + 1 < draws_needed(chances, 2):
        return None
    befores, afters = Counter[str](), Counter[str]()
    for (before, after), count in successions.items():
        befores[before] += count
        afters[after] += count
    statistic = 0.0
    for before in befores:
        for after in afters:
            expected = befores[before] * afters[after] / total
            statistic += (successions[before, after] - expected) ** 2 / expected
    return _tested(statistic, (len(chances) - 1) ** 2)


def _tested(statistic: float, freedom: int) -> ChiSquare:
    return ChiSquare(statistic, freedom, chi_square_tail(statistic, freedom))


def chi_square_tail(statistic: float, freedom: int) -> float:
    """For whole degrees of freedom, the incomplete gamma function is a finite sum."""
    if not (half := statistic / 2):
        return 1.0
    powers = (each / 2 for each in range(freedom % 2, freedom, 2))
    tail = sum(math.exp(power * math.log(half) - half - math.lgamma(power + 1)) for power in powers)
    return min(1.0, tail + (math.erfc(math.sqrt(half)) if freedom % 2 else 0))
