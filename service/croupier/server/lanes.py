"""The threads that answer the requests which might be slow, so that health checks and small calls go on."""

from concurrent.futures import ThreadPoolExecutor
from typing import Final

from croupier.api.calls import DESCRIBE_TABLE, SETTLE_BATCH

LARGE_REQUEST_BYTES: Final = 128 * 1024
# One round of this size takes a few hundredths of a second at worst, whatever its table and its bets.
_SMALL_REQUEST_BYTES = 8 * 1024
# These can be slow at any size: each round may bring a new table, and a table may have 2,000 spots.
HEAVY_CALLS: Final = (SETTLE_BATCH.name, DESCRIBE_TABLE.name)


class Lanes:
    """Each lane is one thread, which bounds its working memory. A request waits only behind its like."""

    def __init__(self) -> None:
        self.middling = ThreadPoolExecutor(1, "middling-requests")
        self._heavy = ThreadPoolExecutor(1, "heavy-requests")
        self._large = ThreadPoolExecutor(1, "large-requests")

    def lane_for(self, call: str, size: int) -> ThreadPoolExecutor | None:
        """None if the request is sure to be quick."""
        if size <= _SMALL_REQUEST_BYTES:
            return self.middling if call in HEAVY_CALLS else None
        if size <= LARGE_REQUEST_BYTES:
            return self._heavy if call in HEAVY_CALLS else self.middling
        return self._large
