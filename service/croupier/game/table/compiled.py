"""A table as one value, and as compiled for play."""

from typing import Self

from msgspec import Struct, json
from msgspec.structs import replace

from croupier.game.felt.notation import Notation, notation_for
from croupier.game.messages.requests import Limits
from croupier.game.table.digest import lines_of_limits, lines_of_terms
from croupier.game.table.felt_digest import digest_of
from croupier.game.table.limits import TableLimits, limits_over
from croupier.game.table.odds import odds_text, parse_odds
from croupier.game.table.payouts import PayoutTable
from croupier.game.table.rules import RuleSet
from croupier.game.table.terms import Terms


class ResolvedTable(Struct, frozen=True):
    """All that decides an answer, with every file and override laid in. The digest is a function of it."""

    rules: RuleSet
    payouts: PayoutTable

    def to_json(self) -> bytes:
        return json.encode(self, enc_hook=odds_text)

    @classmethod
    def from_json(cls, text: bytes) -> Self:
        return json.decode(text, type=cls, dec_hook=lambda _, odds: parse_odds(odds, ""))


class CompiledTable(Struct, eq=False):
    terms: Terms
    limits: TableLimits | None
    digest: str
    lines: list[str]
    """The digest's lines for all but the limits."""

    @classmethod
    def of(cls, table: ResolvedTable, notation: Notation | None = None) -> "CompiledTable":
        terms = Terms(notation or notation_for(table.rules.plan), table.rules, table.payouts)
        lines = lines_of_terms(terms)
        return cls(terms, None, digest_of(lines), lines).with_limits(None)

    def with_limits(self, asked: Limits | None) -> "CompiledTable":
        """Operators vary limits by player and currency, so new ones rebuild nothing else."""
        stated = limits_over(self.terms.rules.limits, asked)
        if stated is None:
            return self
        limits = TableLimits(stated, "table.limits")
        digest = digest_of(self.lines + lines_of_limits(limits, self.terms))
        return CompiledTable(self.terms, limits, digest, self.lines)

    @property
    def max_win(self) -> int | None:
        return self.limits.stated.max_win if self.limits else None

    @property
    def resolved(self) -> ResolvedTable:
        limits = self.limits.stated if self.limits else None
        return ResolvedTable(replace(self.terms.rules, limits=limits), self.terms.payouts)
