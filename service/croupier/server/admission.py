"""How much work a worker takes on at once, through both doors. The rest is shed."""

from concurrent.futures import ThreadPoolExecutor
from threading import Lock
from typing import Final

from croupier.server.settings import Settings

LARGE_REQUEST_BYTES: Final = 128 * 1024
OVERLOADED: Final = "The service is at capacity. Retry shortly."


class Quota:
    def __init__(self, capacity: int) -> None:
        self._free = capacity
        self._lock = Lock()

    def take(self, amount: int = 1) -> bool:
        with self._lock:
            if amount > self._free:
                return False
            self._free -= amount
            return True

    def give_back(self, amount: int = 1) -> None:
        with self._lock:
            self._free += amount


class Admission:
    def __init__(self, settings: Settings) -> None:
        self.requests = Quota(settings.max_requests)
        self.streams = Quota(settings.max_streams)
        # Only large requests are charged, so that a few of them cannot crowd out the small ones.
        self.large_bytes = Quota(settings.max_buffered_mib * 2**20)
        # One at a time bounds their working memory, and another thread keeps health checks answering.
        self.large_lane = ThreadPoolExecutor(1, "large-requests")
