"""Odds as text, winnings to stake, and as exact fractions."""

import re
from fractions import Fraction
from functools import lru_cache

from croupier.game.errors import quoted, refusal

_MAX_TERM = 100_000
_ODDS = re.compile(r" {0,8}([1-9][0-9]{0,5}) {0,8}: {0,8}([1-9][0-9]{0,5}) {0,8}")
# A batch may price a million spots, mostly alike. Sharing their odds and fates saves a third of its memory.
_shared = lru_cache(1024)(Fraction)


def parse_odds(text: str, field: str) -> Fraction:
    if match := _ODDS.fullmatch(text):
        winnings, stake = int(match[1]), int(match[2])
        if max(winnings, stake) <= _MAX_TERM:
            return _shared(winnings, stake)
    message = (
        f"{quoted(text)} is not odds. Write winnings:stake, such as 35:1 or 1:2, "
        f"with whole numbers from 1 to {_MAX_TERM:,}."
    )
    raise refusal(field, "INVALID_RULES", message)


def odds_text(odds: Fraction) -> str:
    return f"{odds.numerator}:{odds.denominator}"


def fraction_text(fraction: Fraction) -> str:
    """Unlike `str`, keeps the denominator of a whole number: `0/1`."""
    return f"{fraction.numerator}/{fraction.denominator}"
