"""Percentiles of any number of timings, in bounded memory."""

import math
from bisect import bisect_left
from collections import Counter
from itertools import accumulate

_SIGNIFICANT_BITS = 11


class Latencies:
    """Each timing is rounded up by under 0.1%, so every doubling of the range adds at most 1,024 counters."""

    def __init__(self) -> None:
        self._counts: Counter[int] = Counter()

    def add(self, seconds: float) -> None:
        microseconds = round(seconds * 1e6)
        dropped_bits = max(microseconds.bit_length() - _SIGNIFICANT_BITS, 0)
        self._counts[microseconds | (1 << dropped_bits) - 1] += 1

    def milliseconds_at(self, per_mille: int, unanswered: int = 0) -> float:
        """The time within which this share of the requests was answered. Unanswered ones rank last."""
        timings = sorted(self._counts)
        reached = list(accumulate(self._counts[timing] for timing in timings))
        index = bisect_left(reached, (self._counts.total() + unanswered) * per_mille / 1000)
        return timings[index] / 1000 if index < len(timings) else math.inf
