"""How much work a worker takes on at once, through both doors. The rest is shed."""

from threading import Lock
from typing import Final

from croupier.server.lanes import LARGE_REQUEST_BYTES, Lanes
from croupier.server.settings import Settings

LARGE_ANSWER_BYTES: Final = 256 * 1024
OVERLOADED: Final = "The service is at capacity. Retry shortly."


class Quota:
    def __init__(self, capacity: int) -> None:
        self._free = capacity
        self._lock = Lock()

    def take(self, amount: int = 1, *, overdraw: bool = False) -> bool:
        """If `overdraw` is set, any room at all is enough."""
        with self._lock:
            if self._free < (1 if overdraw else amount):
                return False
            self._free -= amount
            return True

    def give_back(self, amount: int = 1) -> None:
        with self._lock:
            self._free += amount


class Charge:
    """One call's share of the budget for large messages: its request, and then its answer instead.

    Small messages are free, so that a few large ones cannot crowd them out.
    """

    def __init__(self, budget: Quota) -> None:
        self._budget = budget
        self._bytes = 0

    def cover_request(self, size: int) -> bool:
        """`size` is all that has arrived so far."""
        if size > LARGE_REQUEST_BYTES:
            if not self._budget.take(size - self._bytes):
                return False
            self._bytes = size
        return True

    def cover_answer(self, size: int) -> bool:
        self.release()
        if size > LARGE_ANSWER_BYTES:
            # An answer larger than the whole budget must still be able to leave.
            if not self._budget.take(size, overdraw=True):
                return False
            self._bytes = size
        return True

    def release(self) -> None:
        if self._bytes:
            self._budget.give_back(self._bytes)
            self._bytes = 0


class Admission:
    def __init__(self, settings: Settings) -> None:
        self.requests = Quota(settings.max_requests)
        self.streams = Quota(settings.max_streams)
        self.large_bytes = Quota(settings.max_buffered_mib * 2**20)
        self.lanes = Lanes()
