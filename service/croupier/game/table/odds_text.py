"""Odds as text, winnings to stake, and as exact fractions."""

import re
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from croupier.game.errors import quoted, refusal

_MAX_TERM = 100_000
_TERM = r" {0,8}([1-9][0-9]{0,11}|(?:0|[1-9][0-9]{0,11})?\.[0-9]{1,4}) {0,8}"
_ODDS = re.compile(f"{_TERM}:{_TERM}")


def parse_odds(text: str, field: str) -> Fraction:
    match = _ODDS.fullmatch(text)
    odds = _ratio(*match.groups()) if match else None
    if not odds:
        cause = "is not odds. Write winnings:stake, such as 35:1, 1:2 or 6.5:1, with 4 decimals at most."
        if "," in text:
            cause = "has a comma, which could mean two things. Write odds such as 6.5:1 or 1000:1."
    elif max(odds.numerator, odds.denominator) > _MAX_TERM:
        cause = f"is {odds_text(odds)} in lowest terms, and each side of odds is at most {_MAX_TERM:,}."
    else:
        return odds
    raise refusal(field, "INVALID_RULES", f"{quoted(text)} {cause}")


# A batch may price a million spots, mostly alike. Sharing their odds and fates saves a third of its memory.
@lru_cache(1024)
def _ratio(winnings: str, stake: str) -> Fraction | None:
    (a, b), (c, d) = Decimal(winnings).as_integer_ratio(), Decimal(stake).as_integer_ratio()
    return Fraction(a * d, b * c) if c else None


def odds_text(odds: Fraction) -> str:
    return f"{odds.numerator}:{odds.denominator}"


def odds_against(chance: Fraction) -> str:
    return f"{chance.denominator - chance.numerator}:{chance.numerator}"


def fraction_text(fraction: Fraction) -> str:
    """A whole number keeps its denominator: `0/1`. Decimal prints digits past the 4,300 of an int."""
    return f"{Decimal(fraction.numerator)}/{Decimal(fraction.denominator)}"
