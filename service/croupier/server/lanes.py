"""The threads that answer the requests which might be slow, so that health checks and small calls go on."""

from concurrent.futures import ThreadPoolExecutor
from typing import Final

LARGE_REQUEST_BYTES: Final = 128 * 1024
# One round of this size takes a few hundredths of a second at worst, whatever its table and its bets.
_SMALL_REQUEST_BYTES = 8 * 1024


class Lanes:
    """Each lane is one thread, which bounds its working memory. A request waits only behind its like."""

    def __init__(self) -> None:
        self._middling = ThreadPoolExecutor(1, "middling-requests")
        self._batches = ThreadPoolExecutor(1, "batches")
        self._large = ThreadPoolExecutor(1, "large-requests")

    def lane_for(self, size: int, *, is_batch: bool) -> ThreadPoolExecutor | None:
        """None if the request is sure to be quick. No batch is, since each round may bring a new table."""
        if size <= _SMALL_REQUEST_BYTES:
            return self._middling if is_batch else None
        if size <= LARGE_REQUEST_BYTES:
            return self._batches if is_batch else self._middling
        return self._large
