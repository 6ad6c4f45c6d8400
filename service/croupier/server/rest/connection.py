"""Guards that uvicorn lacks, against clients that stall or send endless headers."""

import asyncio
from time import monotonic

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

_MAX_HEAD_BYTES = 64 * 1024
_TIMED_OUT = b"HTTP/1.1 408 Request Timeout\r\nconnection: close\r\ncontent-length: 0\r\n\r\n"


class GuardedConnection(HttpToolsProtocol):
    _turn_began = 0.0
    """When it became the client's turn: to start a request, to finish one, or to read the answer."""
    _head_bytes = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._turn_began = monotonic()

    def data_received(self, data: bytes) -> None:
        self._head_bytes += len(data)
        super().data_received(data)
        if self._head_bytes > _MAX_HEAD_BYTES and not self.transport.is_closing():
            self.send_400_response("The request's headers are too large.")

    def on_headers_complete(self) -> None:
        self._head_bytes = 0
        self._turn_began = monotonic()
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        super().on_body(body)

    def on_response_complete(self) -> None:
        self._turn_began = monotonic()
        super().on_response_complete()

    def drop_if_stalled(self, timeout: float) -> None:
        cycle = self.cycle
        is_unanswered = cycle is not None and not cycle.response_started
        if is_unanswered and not cycle.more_body and not self.flow.write_paused:
            self._turn_began = monotonic()  # The server is the one at work.
        elif monotonic() - self._turn_began > timeout:
            if is_unanswered and not self.transport.is_closing():
                self.transport.write(_TIMED_OUT)
            self.transport.abort()
