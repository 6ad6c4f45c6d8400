"""Finds the table that a request names, and keeps it compiled for the next request."""

from threading import Lock
from typing import Final, NamedTuple

from cachetools import LRUCache
from msgspec import json

from croupier.game.table.catalog import Catalog, unknown_name
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.edge import best_return, house_edge, spots_favouring_the_player
from croupier.game.table.payouts import fraction_text
from croupier.game.table.spin import Coverage, Memo
from croupier.messages.errors import RefusedError, refusal
from croupier.messages.requests import Rules, Table
from croupier.messages.sizes import MAX_NAME_LENGTH, too_long

KEPT_BYTES: Final = 64 * 2**20
# These are roughly what each part takes in memory once every wager has been used.
_BYTES_OF_A_TABLE = 7000
_BYTES_OF_LIMITS = 2500
_BYTES_OF_A_WAGER = 250
_BYTES_OF_AN_OWN_PRICE = 400


class _Kept(NamedTuple):
    table: CompiledTable
    player_edge: str | None
    """Says how the table favours the player, if it does."""
    size: int


class TableCache:
    """Each table is compiled when it is first asked for, and the least lately used make room for it."""

    def __init__(self, catalog: Catalog, kept_bytes: int = KEPT_BYTES) -> None:
        self._catalog = catalog
        self._coverages = Memo[str, Coverage](lambda name: Coverage(catalog.rule_sets[name]))
        self._kept = LRUCache[object, _Kept](kept_bytes, lambda kept: kept.size)
        self._lock = Lock()

    def find(self, choice: Table) -> CompiledTable:
        # Maps cannot be hashed, so the overrides are part of the key as JSON.
        overrides = json.encode((choice.rules, choice.payouts, choice.max_boost, choice.position_payouts))
        key: object = choice.rule_set, choice.payout_table, overrides
        kept = self._recall(key) or self._keep(key, self._compile(choice, len(overrides)))
        if choice.limits:
            key = kept.table, json.encode(choice.limits)
            kept = self._recall(key) or self._keep(
                key, _Kept(kept.table.with_limits(choice.limits), kept.player_edge, _BYTES_OF_LIMITS)
            )
        if kept.player_edge and not choice.allow_player_edge:
            raise refusal("table", "PLAYER_EDGE", kept.player_edge)
        if choice.expect_digest is not None and choice.expect_digest != kept.table.digest:
            message = f"The rules are not the ones expected. This table's digest is {kept.table.digest}."
            raise refusal("table.expect_digest", "RULES_CHANGED", message)
        return kept.table

    def _recall(self, key: object) -> _Kept | None:
        with self._lock:
            try:
                return self._kept[key]
            except KeyError:
                return None

    def _keep(self, key: object, kept: _Kept) -> _Kept:
        with self._lock:
            if kept.size <= self._kept.maxsize:
                self._kept[key] = kept
        return kept

    def _compile(self, choice: Table, key_bytes: int) -> _Kept:
        for field, text in (("rule_set", choice.rule_set), ("payout_table", choice.payout_table or "")):
            if len(text) > MAX_NAME_LENGTH:
                raise RefusedError([too_long(f"table.{field}", text)])
        rule_sets, payout_tables = self._catalog.rule_sets, self._catalog.payout_tables
        choice = self._catalog.with_known_names(choice)
        if choice.rule_set not in rule_sets:
            raise refusal("table.rule_set", "UNKNOWN_RULE_SET", unknown_name(choice.rule_set, rule_sets))
        rules = rule_sets[choice.rule_set]
        name = rules.payout_table if choice.payout_table is None else choice.payout_table
        if name not in payout_tables:
            raise refusal("table.payout_table", "UNKNOWN_PAYOUT_TABLE", unknown_name(name, payout_tables))
        table = CompiledTable(
            rules.overridden(choice.rules or Rules(), "table.rules"),
            payout_tables[name].overridden(
                choice.payouts, choice.max_boost, "table", choice.position_payouts
            ),
            self._coverages[choice.rule_set],
        )
        of_spots = len(table.offered) * _BYTES_OF_A_WAGER + len(table.own_prices) * _BYTES_OF_AN_OWN_PRICE
        return _Kept(table, _player_edge_of(table), _BYTES_OF_A_TABLE + 2 * key_bytes + of_spots)


def _player_edge_of(table: CompiledTable) -> str | None:
    for spot in spots_favouring_the_player(table):
        wager = table.wagers[spot]
        cause = f"the house edge is {fraction_text(house_edge(wager))}"
        if house_edge(wager) >= 0:
            cause += (
                f", but surrendering a prisoner at the best moment returns {float(best_return(wager)):.2%}"
            )
        return (
            f"{spot.kind} bets such as {spot.position} favour the player: {cause}. "
            "Correct the odds, or set allow_player_edge."
        )
    return None
