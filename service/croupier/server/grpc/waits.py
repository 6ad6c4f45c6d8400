"""The gRPC calls that are waiting for their clients, and when to stop waiting."""

from collections.abc import Iterator
from time import monotonic
from typing import Any

import grpc

from croupier.server.dispatch import Failure
from croupier.server.settings import Settings
from croupier.server.system import ResidentMemory

GrpcCall = grpc.ServicerContext

# This is room to settle the largest round, on top of the budget for large messages.
_WORKING_MIB = 384
# A small message arrives within this time, so small calls are not shed along with the uploads.
_BRIEF_SECONDS = 0.25
_TIMED_OUT = "The client took too long to send or to read."


class ClientWaits:
    """Cancels calls whose clients are slow, or that fill memory, since gRPC cannot limit what it buffers.

    An idle stream even looks the same as one that has sent 15 MiB. Only the process's memory tells.
    """

    def __init__(self, settings: Settings) -> None:
        self._timeout = settings.client_timeout
        self._waiting: dict[GrpcCall, tuple[float, bool]] = {}
        self._memory = ResidentMemory()
        self._resident = self._memory.size()
        self._ceiling = self._resident + (_WORKING_MIB + settings.max_buffered_mib) * 2**20

    def begin(self, rpc: GrpcCall, *, may_idle: bool = False) -> None:
        self._waiting[rpc] = monotonic(), may_idle

    def end(self, rpc: GrpcCall) -> None:
        self._waiting.pop(rpc, None)

    def read(self, requests: Iterator[bytes], rpc: GrpcCall, *, may_idle: bool = False) -> bytes | None:
        """The next message, or None if the client has sent its last."""
        self.begin(rpc, may_idle=may_idle)
        try:
            return next(requests, None)
        finally:
            self.end(rpc)

    def read_one(self, requests: Iterator[bytes], rpc: Any) -> bytes:
        request = self.read(requests, rpc)
        if request is None:
            # A call that was cut can look as if it had ended, but it has its code already.
            code = rpc.code() or grpc.StatusCode.INVALID_ARGUMENT
            rpc.abort(code, "The call ended with no request message.")
        assert request is not None
        return request

    def drop_stalled(self) -> None:
        now = monotonic()
        for rpc, (since, may_idle) in self._waiting.copy().items():
            if now - since > self._timeout and not may_idle:
                cancel_call(rpc, grpc.StatusCode.CANCELLED, _TIMED_OUT)

    def shed_if_flooded(self) -> None:
        before, self._resident = self._resident, self._memory.size()
        # Only growth counts, since the allocator may keep memory that is free again.
        if self._resident > max(self._ceiling, before):
            now = monotonic()
            for rpc, (since, _) in self._waiting.copy().items():
                if now - since > _BRIEF_SECONDS:
                    cancel_call(rpc, grpc.StatusCode.RESOURCE_EXHAUSTED, Failure.OVERLOADED.value)


def cancel_call(rpc: Any, code: grpc.StatusCode, message: str) -> None:
    """Ends a call from another thread."""
    rpc.set_code(code)
    try:
        rpc._rpc_event.call.cancel(code.value[0], message)
    except (
        AttributeError,
        TypeError,
    ):  # grpcio has changed its private parts. The public way says CANCELLED.
        rpc.cancel()
