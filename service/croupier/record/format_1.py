"""The table in a `rules` line of format 1."""

from typing import Self

from msgspec import Struct, json

from croupier.game.table.odds_text import odds_text, parse_odds
from croupier.game.table.payouts import PayoutTable
from croupier.game.table.rules import RuleSet


class ResolvedTable(Struct, frozen=True):
    rules: RuleSet
    payouts: PayoutTable

    def to_json(self) -> bytes:
        return json.encode(self, enc_hook=odds_text)

    @classmethod
    def from_json(cls, text: bytes) -> Self:
        return json.decode(text, type=cls, dec_hook=lambda _, odds: parse_odds(odds, ""))
