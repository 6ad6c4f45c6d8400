"""The rules that one file of a log states. One name may mean other rules in another file."""

from functools import lru_cache

from msgspec import json
from msgspec.structs import replace

from croupier.game.table.cache import TableCache
from croupier.game.table.catalog import Catalog
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.export import tables_in
from croupier.messages.requests import Table
from croupier.record.reading.format_1 import tables_in_format_1
from croupier.round_log.lines import UNCHAINED_FORMAT

_KEPT_BYTES_OF_A_PAIR = 8 * 2**20

_Names = tuple[str, str | None]
"""A rule set and a payout table, as a request names them."""


class MissingRulesError(Exception):
    pass


class Rulebook:
    """Each pair of names is kept apart, since a logged payout table fits only its own pair's felt."""

    def __init__(self, log_format: int) -> None:
        self._format = log_format
        self._tables: dict[_Names, TableCache] = {}

    def learn(self, text: bytes) -> None:
        """Take the `table` of a `rules` line."""
        self._tables |= _tables_by_names(self._format, text)

    def find(self, choice: Table) -> CompiledTable:
        if tables := self._tables.get((choice.rule_set, choice.payout_table)):
            # An older server took some tables that a new request could not use without this flag.
            return tables.find(replace(choice, allow_player_edge=True))
        raise MissingRulesError


# Each file repeats the rules of the one before, and a felt takes longer to derive than many rounds to settle.
@lru_cache(32)
def _tables_by_names(log_format: int, text: bytes) -> dict[_Names, TableCache]:
    is_unchained = log_format == UNCHAINED_FORMAT
    rules, payouts = tables_in_format_1(text) if is_unchained else tables_in(json.decode(text))
    tables = TableCache(Catalog({rules.name: rules}, {payouts.name: payouts}), _KEPT_BYTES_OF_A_PAIR)
    # A request need not name its rule set's usual payout table.
    names = (payouts.name, None) if payouts.name == rules.payout_table else (payouts.name,)
    return {(rules.name, name): tables for name in names}
