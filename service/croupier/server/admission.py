"""Who may call, and how much work a worker takes on at once through both doors. The rest is shed."""

import hmac
from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from threading import Lock
from typing import Any

from croupier.messages.calls import DESCRIBE_TABLE, SETTLE_BATCH, Call
from croupier.server.telemetry import RequestContext

# One round of this size takes a few hundredths of a second at worst, whatever its table and its bets.
_SMALL_REQUEST_BYTES = 8 * 1024
_LARGE_REQUEST_BYTES = 128 * 1024
_LARGE_ANSWER_BYTES = 256 * 1024
# These calls can be slow at any size: each round may bring a new table, and a table may have 2,000 spots.
_SLOW_CALLS = (SETTLE_BATCH, DESCRIBE_TABLE)


class ApiKeys:
    def __init__(self, keys: Iterable[str]) -> None:
        # Digests are all one length, so comparing them reveals nothing of a key's.
        self._digests = [sha256(key.encode()).digest() for key in keys]

    def accept(self, authorization: bytes) -> bool:
        scheme, _, key = authorization.strip().partition(b" ")
        offered = sha256(key.strip()).digest()
        matches = [hmac.compare_digest(offered, digest) for digest in self._digests]
        return any(matches) and scheme.lower() == b"bearer"


def is_from_another_site(headers: Mapping[bytes, bytes], allowed_origins: Collection[str]) -> bool:
    """A browser lets any page send a POST to any server, so a server with no keys must check the sender."""
    site, origin = headers.get(b"sec-fetch-site"), headers.get(b"origin")
    if site in (b"same-origin", b"none") or not (site or origin):
        return False
    if "*" in allowed_origins or (origin or b"").decode("latin-1") in allowed_origins:
        return False
    # Browsers send Sec-Fetch-Site only to loopback and over HTTPS.
    return bool(site) or (origin or b"").partition(b"://")[2].lower() != headers.get(b"host", b"?").lower()


class Quota:
    """A count of requests, streams or bytes that may be in use at once. Taking from it never waits."""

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


class ByteBudget:
    """Bounds the memory of large messages. A call reserves room for its request, and then for its answer.

    Small messages need no room, so a few large ones cannot crowd them out.
    """

    def __init__(self, capacity: int) -> None:
        self._quota = Quota(capacity)

    def reserve_for_request(self, context: RequestContext, size: int) -> bool:
        """`size` is all of the request that has arrived so far."""
        if size > _LARGE_REQUEST_BYTES:
            if not self._quota.take(size - context.reserved_bytes):
                return False
            context.reserved_bytes = size
        return True

    def reserve_for_answer(self, context: RequestContext, size: int) -> bool:
        self.release(context)
        if size > _LARGE_ANSWER_BYTES:
            # An answer larger than the whole budget must still be able to leave.
            if not self._quota.take(size, overdraw=True):
                return False
            context.reserved_bytes = size
        return True

    def release(self, context: RequestContext) -> None:
        if context.reserved_bytes:
            self._quota.give_back(context.reserved_bytes)
            context.reserved_bytes = 0


class SlowRequestThreads:
    """Answers the requests that may be slow, so that health checks and small calls go on meanwhile.

    There is one thread for each class of request. That bounds the working memory, and a request waits only
    behind others of its class.
    """

    def __init__(self) -> None:
        self._medium = ThreadPoolExecutor(1, "medium-requests")
        self._batches = ThreadPoolExecutor(1, "batch-requests")
        self._large = ThreadPoolExecutor(1, "large-requests")

    def choose(self, call: Call[Any, Any], size: int) -> ThreadPoolExecutor | None:
        """Returns None if the request is sure to be quick."""
        if size <= _SMALL_REQUEST_BYTES:
            return self._medium if call in _SLOW_CALLS else None
        if size <= _LARGE_REQUEST_BYTES:
            return self._batches if call in _SLOW_CALLS else self._medium
        return self._large
