"""A table as a value: a rule set, a payout table and limits, with every override laid over them."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Final, Self, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from croupier.game.errors import member, quoted, refusal
from croupier.game.felt.notation import notation_for
from croupier.game.felt.plan import FeltPlan
from croupier.game.messages.requests import Limits
from croupier.game.messages.rules import Play, Rules
from croupier.game.messages.vocabulary import KINDS, SPOT_KINDS, Kind
from croupier.game.table.odds import odds_text, parse_odds

ValueT = TypeVar("ValueT")

DEEPEST_PRISON: Final = 3
COMMON_KINDS: Final = frozenset(KINDS) - {"double_dozen", "double_column", "announced"}


class RuleSet(Play, frozen=True, kw_only=True):
    name: str
    description: str = ""
    payout_table: str = "standard"
    wheel: str
    plan: FeltPlan
    zero_combinations: bool = True
    spares: Mapping[str, frozenset[str]] = {}
    offers: frozenset[Kind] = COMMON_KINDS

    @property
    def play(self) -> Play:
        return Play(*(getattr(self, name) for name in Play.__struct_fields__))

    def spared_by(self, zero: str) -> list[str]:
        outside = notation_for(self.plan).felt.outside
        usual = [name for name, spot in outside.items() if spot.kind == "even_money"]
        return [position for position in usual if position in self.spares.get(zero, usual)]

    def overridden(self, rules: Rules, path: str) -> Self:
        if rules.max_prison_depth is not None and not 1 <= rules.max_prison_depth <= DEEPEST_PRISON:
            message = f"The depth must be from 1 to {DEEPEST_PRISON}."
            raise refusal(f"{path}.max_prison_depth", "INVALID_RULES", message)
        switches = {kind: on for kind, on, _ in by_kind(rules.offers, f"{path}.offers", KINDS)}
        offers = frozenset(kind for kind in KINDS if switches.get(kind, kind in self.offers))
        stated = {
            name: value for name in Play.__struct_fields__ if (value := getattr(rules, name)) is not None
        }
        return replace(self, offers=offers, **stated)


class PayoutTable(Struct, frozen=True):
    name: str
    description: str = ""
    prices: Mapping[Kind, Fraction] = {}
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


class ResolvedTable(Struct, frozen=True):
    """All that decides an answer. The digest and the compiled table are functions of it."""

    rules: RuleSet
    payouts: PayoutTable
    limits: Limits | None = None

    def to_json(self) -> bytes:
        return msgspec.json.encode(self, enc_hook=odds_text)

    @classmethod
    def from_json(cls, text: bytes) -> Self:
        return msgspec.json.decode(text, type=cls, dec_hook=lambda _, odds: parse_odds(odds, ""))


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
