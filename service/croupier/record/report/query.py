"""Which settlements a report takes, and how it groups them."""

from datetime import UTC, datetime, tzinfo
from typing import Final

from msgspec import Struct

PLAIN_KEYS: Final = ("day", "round", "player", "rule_set", "payout_table")
TAG_PREFIX: Final = "tag."
CURRENCY: Final = "tag.currency"


class Query(Struct, frozen=True):
    keys: tuple[str, ...] = ("day", "rule_set")
    start: datetime | None = None
    end: datetime | None = None
    zone: tzinfo = UTC
    player: str | None = None

    def includes(self, time: datetime) -> bool:
        return (self.start is None or self.start <= time) and (self.end is None or time < self.end)

    @property
    def keys_with_currency(self) -> tuple[str, ...]:
        """Only the last settlement shows whether any has a currency, so all are grouped by it."""
        return tuple(dict.fromkeys((*self.keys, CURRENCY)))
