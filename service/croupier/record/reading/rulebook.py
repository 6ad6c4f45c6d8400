"""The rules that one file of a log states. One name may mean other rules in another file."""

from functools import lru_cache

from msgspec import json

from croupier.game.messages.requests import Table
from croupier.game.table.catalog import Catalog
from croupier.game.table.documents import tables_in
from croupier.house import House
from croupier.record.lines import UNCHAINED_FORMAT
from croupier.record.reading.format_1 import tables_in_format_1


class MissingRulesError(Exception):
    pass


class Rulebook:
    """Each pair of names has its own house, since a logged payout table fits only its own pair's felt."""

    def __init__(self, log_format: int) -> None:
        self._format = log_format
        self._houses: dict[tuple[str, str | None], House] = {}

    def learn(self, text: bytes) -> None:
        """Take the `table` of a `rules` line."""
        house = _house_of(self._format, text)
        (rules,), (payout_table,) = house.catalog.rule_sets.values(), house.catalog.payout_tables
        self._houses[rules.name, payout_table] = house
        if payout_table == rules.payout_table:
            self._houses[rules.name, None] = house

    def house_for(self, table: Table) -> House:
        if house := self._houses.get((table.rule_set, table.payout_table)):
            return house
        raise MissingRulesError


# Each file repeats the rules of the one before, and a felt takes longer to derive than many rounds to settle.
@lru_cache(32)
def _house_of(log_format: int, text: bytes) -> House:
    is_unchained = log_format == UNCHAINED_FORMAT
    rules, payouts = tables_in_format_1(text) if is_unchained else tables_in(json.decode(text))
    return House(Catalog({rules.name: rules}, {payouts.name: payouts}))
