"""The way from the table that a request names to one that is ready to play."""

from typing import Final

from msgspec import json

from croupier.game.errors import RefusedError, refusal, too_long
from croupier.game.felt.notation import Notation, notation_for
from croupier.game.messages.requests import Rules, Table
from croupier.game.messages.sizes import MAX_NAME_LENGTH
from croupier.game.table.catalog import Catalog, unknown_name
from croupier.game.table.compiled import CompiledTable, ResolvedTable
from croupier.game.table.odds import fraction_text

KEPT_BYTES: Final = 32 * 2**20
# Roughly what each takes in memory.
_BYTES_OF_TERMS = 9000
_BYTES_OF_LIMITS = 2500
_BYTES_OF_A_SPOT = 30
_BYTES_OF_A_SPOTS_OWN_TERMS = 500


class Tables:
    """Each table is compiled when it is first asked for. When they fill their memory, all are forgotten."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._notations: dict[str, Notation] = {}
        self._kept: dict[object, CompiledTable] = {}
        self._kept_bytes = 0

    def find(self, choice: Table) -> CompiledTable:
        # Maps cannot be hashed, so overrides are keys as JSON.
        overrides = choice.rules, choice.payouts, choice.max_boost, choice.position_payouts
        text = b"" if overrides.count(None) == len(overrides) else json.encode(overrides)
        key: object = choice.rule_set, choice.payout_table, text
        table = self._kept.get(key)
        if table is None:
            table = self._compile(choice)
            own = len(table.terms.own_prices) + len(table.terms.sparing)
            of_spots = len(table.terms.offered) * _BYTES_OF_A_SPOT + own * _BYTES_OF_A_SPOTS_OWN_TERMS
            self._keep(key, table, _BYTES_OF_TERMS + 2 * len(text) + of_spots)
        if choice.limits:
            key = table, json.encode(choice.limits)
            table = self._kept.get(key) or self._keep(key, table.with_limits(choice.limits), _BYTES_OF_LIMITS)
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

    def _keep(self, key: object, table: CompiledTable, size: int) -> CompiledTable:
        if self._kept_bytes + size > KEPT_BYTES:
            self._kept, self._kept_bytes = {}, 0
        self._kept[key] = table
        self._kept_bytes += size
        return table

    def _compile(self, choice: Table) -> CompiledTable:
        for field, text in (("rule_set", choice.rule_set), ("payout_table", choice.payout_table or "")):
            if len(text) > MAX_NAME_LENGTH:
                raise RefusedError([too_long(f"table.{field}", text)])
        rule_sets, payout_tables = self._catalog.rule_sets, self._catalog.payout_tables
        if choice.rule_set not in rule_sets:
            raise refusal("table.rule_set", "UNKNOWN_RULE_SET", unknown_name(choice.rule_set, rule_sets))
        rules = rule_sets[choice.rule_set]
        name = rules.payout_table if choice.payout_table is None else choice.payout_table
        if name not in payout_tables:
            raise refusal("table.payout_table", "UNKNOWN_PAYOUT_TABLE", unknown_name(name, payout_tables))
        table = ResolvedTable(
            rules.overridden(choice.rules or Rules(), "table.rules"),
            payout_tables[name].overridden(
                choice.payouts, choice.max_boost, "table", choice.position_payouts
            ),
        )
        if rules.name not in self._notations:
            self._notations[rules.name] = notation_for(rules.plan)
        return CompiledTable.of(table, self._notations[rules.name])
