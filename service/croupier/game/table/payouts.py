"""A payout table with its overrides, and odds as text and as exact fractions."""

import re
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from croupier.game.felt.notation import Notation
from croupier.game.felt.places import FeltSpot
from croupier.game.table.rules import by_kind
from croupier.messages.answers import BoostPlan
from croupier.messages.errors import field_path, quoted, refusal
from croupier.messages.sizes import MAX_SPOTS
from croupier.messages.vocabulary import SPOT_KINDS, Kind

_MAX_TERM = 100_000
_TERM = r" {0,8}([1-9][0-9]{0,11}|(?:0|[1-9][0-9]{0,11})?\.[0-9]{1,4}) {0,8}"
_ODDS = re.compile(f"{_TERM}:{_TERM}")


class PayoutTable(Struct, frozen=True):
    name: str
    description: str = ""
    prices: Mapping[Kind, Fraction] = {}
    max_boost: Fraction | None = None
    position_prices: tuple[Mapping[str, Fraction], ...] = ()
    """Each map wins over those before it. Only a felt can tell which of their keys name one spot."""
    boost_plan: BoostPlan | None = None
    boosted_kinds: tuple[Kind, ...] = ()
    """The kinds that share the boost of a straight-up bet, in the order of KINDS."""
    both_prices: Mapping[Kind, Fraction] = {}
    """The odds that each kind pays when two balls are both on a spot."""

    def overridden(
        self,
        payouts: Mapping[str, str] | None,
        max_boost: str | None,
        path: str,
        position_payouts: Mapping[str, str] | None = None,
    ) -> Self:
        prices = {**self.prices, **prices_in(payouts, f"{path}.payouts")}
        boost = self.max_boost if max_boost is None else parse_odds(max_boost, f"{path}.max_boost")
        if boost is not None and boost < prices.get("straight", 0):
            message = f"The straight-up odds are above max_boost, {odds_text(boost)}."
            stated = "payouts.straight" if max_boost is None else "max_boost"
            raise refusal(f"{path}.{stated}", "INVALID_RULES", message)
        layers, path = self.position_prices, f"{path}.position_payouts"
        if position_payouts:
            if len(position_payouts) > MAX_SPOTS:
                raise refusal(path, "INVALID_RULES", f"No felt has more than {MAX_SPOTS:,} spots.")
            # Sorted, because a protobuf map has no order, and both doors must answer alike.
            layers += (
                {
                    key: parse_odds(text, field_path(path, key))
                    for key, text in sorted(position_payouts.items())
                },
            )
        return replace(self, prices=prices, max_boost=boost, position_prices=layers)

    def own_prices(self, notation: Notation, path: str) -> dict[FeltSpot, Fraction]:
        """The spots of one felt that have their own price."""
        prices: dict[FeltSpot, Fraction] = {}
        for layer in self.position_prices:
            keys: dict[FeltSpot, str] = {}
            for key, odds in layer.items():
                spot, cause = notation.read_position(key), None
                if not isinstance(spot, FeltSpot):
                    cause = f"{quoted(key)} is not a spot on this felt."
                elif keys.setdefault(spot, key) != key:
                    cause = f"{quoted(key)} and {quoted(keys[spot])} are both {spot.position}."
                else:
                    prices[spot] = odds
                if cause:
                    raise refusal(field_path(f"{path}.position_payouts", key), "INVALID_RULES", cause)
        return prices

    @property
    def max_boost_text(self) -> str | None:
        return None if self.max_boost is None else odds_text(self.max_boost)


def prices_in(payouts: Mapping[str, str] | None, path: str) -> dict[Kind, Fraction]:
    return {kind: parse_odds(text, kind_path) for kind, text, kind_path in by_kind(payouts, path, SPOT_KINDS)}


def price_list(prices: Mapping[Kind, Fraction]) -> dict[str, str]:
    return {kind: odds_text(prices[kind]) for kind in SPOT_KINDS if kind in prices}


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
