"""A resolved table, ready to play, and the way there from the table that a request names."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Final, Self

from msgspec import json

from croupier.game.errors import RefusedError, refusal, too_long
from croupier.game.felt.notation import Notation, notation_for
from croupier.game.messages.requests import Limits, Rules, Table
from croupier.game.messages.sizes import MAX_NAME_LENGTH
from croupier.game.table.catalog import Catalog, unknown_name
from croupier.game.table.digest import digest_of, lines_of_limits, lines_of_terms
from croupier.game.table.limits import TableLimits
from croupier.game.table.odds import fraction_text
from croupier.game.table.rules import ResolvedTable
from croupier.game.table.terms import Terms

CACHED_TABLES: Final = 2048


@dataclass(slots=True, eq=False)
class CompiledTable:
    terms: Terms
    limits: TableLimits | None
    digest: str
    _lines: list[str]

    @classmethod
    def of(cls, table: ResolvedTable, notation: Notation | None = None) -> "CompiledTable":
        terms = Terms(notation or notation_for(table.rules.plan), table.rules, table.payouts)
        lines = lines_of_terms(terms)
        return cls(terms, None, digest_of(lines), lines).with_limits(table.limits)

    def with_limits(self, stated: Limits | None) -> Self:
        """Operators vary limits by player and currency, so new ones rebuild nothing else."""
        if stated is None:
            return self
        limits = TableLimits(stated, "table.limits")
        digest = digest_of(self._lines + lines_of_limits(limits, self.terms))
        return type(self)(self.terms, limits, digest, self._lines)

    @property
    def resolved(self) -> ResolvedTable:
        return ResolvedTable(
            self.terms.rules, self.terms.payouts, self.limits.stated if self.limits else None
        )


class Tables:
    """A catalog's tables, with any overrides. Each is compiled when it is first asked for, and then kept."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._notations: dict[str, Notation] = {}
        # Maps cannot be hashed, so overrides are keys as JSON.
        self._without_limits = lru_cache(CACHED_TABLES)(self._compile)
        self._with_limits = lru_cache(CACHED_TABLES)(self._limit)

    def find(self, choice: Table) -> CompiledTable:
        overrides = None
        if choice.rules or choice.payouts or choice.max_boost is not None:
            overrides = json.encode(
                Table(rules=choice.rules, payouts=choice.payouts, max_boost=choice.max_boost)
            )
        key = choice.rule_set, choice.payout_table, overrides
        table = (
            self._with_limits(key, json.encode(choice.limits))
            if choice.limits
            else self._without_limits(*key)
        )
        if (spot := table.terms.player_edge) and not choice.allow_player_edge:
            message = (
                f"{spot.kind} bets such as {spot.position} favour the player: the house edge is "
                f"{fraction_text(table.terms.edge(spot))}. Correct the odds, or set allow_player_edge."
            )
            raise refusal("table", "PLAYER_EDGE", message)
        if choice.expect_digest is not None and choice.expect_digest != table.digest:
            message = f"The rules are not the ones expected. This table's digest is {table.digest}."
            raise refusal("table.expect_digest", "RULES_CHANGED", message)
        return table

    def _limit(self, key: tuple[str, str | None, bytes | None], limits: bytes) -> CompiledTable:
        return self._without_limits(*key).with_limits(json.decode(limits, type=Limits))

    def _compile(self, rule_set: str, payout_table: str | None, overrides: bytes | None) -> CompiledTable:
        for field, text in (("table.rule_set", rule_set), ("table.payout_table", payout_table or "")):
            if len(text) > MAX_NAME_LENGTH:
                raise RefusedError([too_long(field, text)])
        rule_sets, payout_tables = self._catalog.rule_sets, self._catalog.payout_tables
        if rule_set not in rule_sets:
            raise refusal("table.rule_set", "UNKNOWN_RULE_SET", unknown_name(rule_set, rule_sets))
        rules = rule_sets[rule_set]
        name = rules.payout_table if payout_table is None else payout_table
        if name not in payout_tables:
            raise refusal("table.payout_table", "UNKNOWN_PAYOUT_TABLE", unknown_name(name, payout_tables))
        choice = json.decode(overrides or b"{}", type=Table)
        table = ResolvedTable(
            rules.overridden(choice.rules or Rules(), "table.rules"),
            payout_tables[name].overridden(choice.payouts, choice.max_boost, "table"),
        )
        if rule_set not in self._notations:
            self._notations[rule_set] = notation_for(rules.plan)
        return CompiledTable.of(table, self._notations[rule_set])
