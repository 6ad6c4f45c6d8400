"""Rule sets and payout tables, and the overrides that a file or a request lays over them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Final, Self, TypeVar

from msgspec.structs import asdict

from croupier.api.errors import member, quoted, refusal
from croupier.api.requests import Rules
from croupier.api.vocabulary import (
    KINDS,
    SPOT_KINDS,
    Kind,
    LateBets,
    PrisonOverflow,
    PrisonWin,
    Rounding,
    ZeroRule,
)
from croupier.game.cells import EVEN_MONEY
from croupier.game.odds import odds_text, parse_odds
from croupier.game.wheel import WheelName

ValueT = TypeVar("ValueT")

DEEPEST_PRISON: Final = 3
COMMON_KINDS: Final = frozenset(KINDS) - {"double_dozen", "double_column", "announced"}


@dataclass(frozen=True)
class RuleSet:
    """The defaults are part of the rule-file format, so they never change."""

    name: str
    wheel: WheelName
    description: str = ""
    payout_table: str = "standard"
    zero_combinations: bool = True
    spares: Mapping[str, frozenset[str]] = field(default_factory=dict)
    zero_rule: ZeroRule = "lose"
    max_prison_depth: int = 1
    prison_overflow: PrisonOverflow = "stay"
    prison_win: PrisonWin = "release"
    late_bets: LateBets = "return"
    rounding: Rounding = "down"
    offers: frozenset[Kind] = COMMON_KINDS

    def spared_by(self, zero: str) -> list[str]:
        return [position for position in EVEN_MONEY if position in self.spares.get(zero, EVEN_MONEY)]

    def overridden(self, rules: Rules, path: str) -> Self:
        if rules.max_prison_depth is not None and not 1 <= rules.max_prison_depth <= DEEPEST_PRISON:
            message = f"The depth must be from 1 to {DEEPEST_PRISON}."
            raise refusal(f"{path}.max_prison_depth", "INVALID_RULES", message)
        switches = {kind: on for kind, on, _ in by_kind(rules.offers, f"{path}.offers", KINDS)}
        offers = frozenset(kind for kind in KINDS if switches.get(kind, kind in self.offers))
        stated = {name: value for name, value in asdict(rules).items() if value is not None}
        stated["offers"] = offers
        return replace(self, **stated)


@dataclass(frozen=True)
class PayoutTable:
    name: str
    description: str = ""
    prices: Mapping[Kind, Fraction] = field(default_factory=dict)
    max_boost: Fraction | None = None

    def overridden(self, payouts: Mapping[str, str] | None, max_boost: str | None, path: str) -> Self:
        prices = dict(self.prices)
        for kind, text, kind_path in by_kind(payouts, f"{path}.payouts", SPOT_KINDS):
            prices[kind] = parse_odds(text, kind_path)
        boost = self.max_boost if max_boost is None else parse_odds(max_boost, f"{path}.max_boost")
        if boost is not None and boost < prices.get("straight", 0):
            message = f"The straight-up odds are above max_boost, {odds_text(boost)}."
            stated = "payouts.straight" if max_boost is None else "max_boost"
            raise refusal(f"{path}.{stated}", "INVALID_RULES", message)
        return replace(self, prices=prices, max_boost=boost)

    def price_list(self) -> dict[str, str]:
        return {kind: odds_text(self.prices[kind]) for kind in SPOT_KINDS if kind in self.prices}

    @property
    def max_boost_text(self) -> str | None:
        return None if self.max_boost is None else odds_text(self.max_boost)


def by_kind(
    values: Mapping[str, ValueT] | None, path: str, kinds: Sequence[Kind]
) -> Iterator[tuple[Kind, ValueT, str]]:
    """Each entry of a map whose keys must be among `kinds`, with its path."""
    values = values or {}
    # The least, not the first: a protobuf map has no order, and both doors must answer alike.
    stranger = min((key for key in values if key not in kinds), default=None)
    if stranger == "announced":
        message = "An announced bet has no price or limit of its own: its chips take their spots'."
        raise refusal(member(path, stranger), "INVALID_RULES", message)
    if stranger is not None:
        message = f"{quoted(stranger)} is not a kind of bet. The kinds are: {', '.join(kinds)}."
        raise refusal(member(path, stranger), "INVALID_RULES", message)
    return ((kind, values[kind], f"{path}.{kind}") for kind in kinds if kind in values)
