"""The gRPC calls that are waiting for their clients, and when to stop waiting."""

from collections.abc import Iterator
from time import monotonic
from typing import Any

import grpc
import psutil

from croupier.server.admission import OVERLOADED
from croupier.server.settings import Settings

Context = grpc.ServicerContext

# Room to settle the largest round, on top of the budget for large messages.
_WORKING_MIB = 384
# Long enough for a small message, so that those are not shed along with the uploads.
_BRIEF_SECONDS = 0.25
_TIMED_OUT = "The client took too long to send or to read."


class Waits:
    """gRPC buffers a whole message before Python learns its size, and has no setting to bound the total.

    An idle stream even looks the same as one that has sent 15 MiB. Only the process's memory tells.
    """

    def __init__(self, settings: Settings) -> None:
        self._timeout = settings.client_timeout
        self._waiting: dict[Context, tuple[float, bool]] = {}
        self._process = psutil.Process()
        self._resident = self._process.memory_info().rss
        self._ceiling = self._resident + (_WORKING_MIB + settings.max_buffered_mib) * 2**20

    def begin(self, context: Context, *, may_idle: bool = False) -> None:
        self._waiting[context] = monotonic(), may_idle

    def end(self, context: Context) -> None:
        self._waiting.pop(context, None)

    def read(self, requests: Iterator[bytes], context: Context, *, may_idle: bool = False) -> bytes | None:
        """The next message, or None if the client has sent its last."""
        self.begin(context, may_idle=may_idle)
        try:
            return next(requests, None)
        finally:
            self.end(context)

    def read_one(self, requests: Iterator[bytes], context: Any) -> bytes:
        request = self.read(requests, context)
        if request is None:
            # A call that was cut can look as if it had ended, but it has its code already.
            code = context.code() or grpc.StatusCode.INVALID_ARGUMENT
            context.abort(code, "The call ended with no request message.")
        assert request is not None
        return request

    def drop_stalled(self) -> None:
        before, self._resident = self._resident, self._process.memory_info().rss
        # Only while it grows, since the allocator may keep memory that is free again.
        is_flooded = self._resident > max(self._ceiling, before)
        now = monotonic()
        for context, (since, may_idle) in self._waiting.copy().items():
            if is_flooded and now - since > _BRIEF_SECONDS:
                cut(context, grpc.StatusCode.RESOURCE_EXHAUSTED, OVERLOADED)
            elif now - since > self._timeout and not may_idle:
                cut(context, grpc.StatusCode.CANCELLED, _TIMED_OUT)


def cut(context: Any, code: grpc.StatusCode, message: str) -> None:
    """End a call from another thread. This is `context.cancel()`, which can say only CANCELLED."""
    context.set_code(code)
    context._rpc_event.call.cancel(code.value[0], message)
