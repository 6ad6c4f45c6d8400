"""Guards against clients that stall, pipeline without end or offer an upgrade, as uvicorn does not."""

import asyncio
from time import monotonic
from typing import Any

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle

_MAX_HEAD_BYTES = 64 * 1024
# The parser is fed in pieces, since it queues every request that it finds, at 100 times its size in memory.
_FEED_BYTES = 4096
_TIMED_OUT = b"HTTP/1.1 408 Request Timeout\r\nconnection: close\r\ncontent-length: 0\r\n\r\n"


class GuardedConnection(HttpToolsProtocol):
    _waiting_since = 0.0
    """When the server began to wait for the client: to start or finish a request, or to read an answer."""
    _head_bytes = 0
    _held_back = b""
    """Bytes that are not to be parsed until the requests that are already pipelined have started."""
    _serving: RequestResponseCycle | None = None
    """uvicorn's `cycle` is the last request parsed, which in a pipeline is not the one being served."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.app_state = {"transport": transport}
        self._waiting_since = monotonic()

    def data_received(self, data: bytes) -> None:
        data, self._held_back, start = self._held_back + data, b"", 0
        while start < len(data) and not self.transport.is_closing():
            if self.pipeline:
                self._held_back = data[start:]
                # The transport is paused directly, since `flow` resumes reading for every request.
                self.flow.resume_reading()
                self.transport.pause_reading()
                return
            # No request can begin without a new line, so most bodies go in one piece.
            end = data.find(b"\n", start + _FEED_BYTES)
            start += self._parse(data[start:] if end < 0 else data[start:end])

    def _parse(self, piece: bytes) -> int:
        """Returns the number of bytes used."""
        self._head_bytes += len(piece)
        try:
            self.parser.feed_data(piece)
        except httptools.HttpParserUpgrade as upgrade:
            self._decline_upgrade()
            return int(upgrade.args[0])
        except httptools.HttpParserError:
            self.send_400_response("The request is not valid HTTP.")
        if self._head_bytes > _MAX_HEAD_BYTES and not self.transport.is_closing():
            self.send_400_response("The request's headers are too large.")
        return len(piece)

    def _decline_upgrade(self) -> None:
        """The parser takes the body of such a request for another protocol. Start again without the offer."""
        method, version = self.parser.get_method(), self.parser.get_http_version().encode()
        if method == b"CONNECT":
            self.send_400_response("This is not a proxy.")
            return
        fields = b"".join(b"%s: %s\r\n" % field for field in self.headers if field[0] != b"upgrade")
        self.parser = httptools.HttpRequestParser(self)
        self.parser.set_dangerous_leniencies(lenient_data_after_close=True)  # As uvicorn's own parser has.
        self._parse(b"%s %s HTTP/%s\r\n%s\r\n" % (method, self.url, version, fields))

    def on_headers_complete(self) -> None:
        self._head_bytes = 0
        self._waiting_since = monotonic()
        if not self.parser.should_upgrade():
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        if not self.parser.should_upgrade():
            super().on_message_complete()
            self.flow.resume_reading()  # Only reading shows that the client has left.

    def _start_asgi_task(self, cycle: RequestResponseCycle, app: Any) -> None:
        self._serving = cycle
        super()._start_asgi_task(cycle, app)

    def on_response_complete(self) -> None:
        self._waiting_since = monotonic()
        if self.pipeline:
            super().on_response_complete()
        else:  # This skips uvicorn's idle timer, since `drop_if_stalled` closes idle connections for less.
            self.flow.resume_reading()
        if self._held_back and not self.pipeline and not self.transport.is_closing():
            self.transport.resume_reading()
            self.data_received(b"")

    def connection_lost(self, exc: Exception | None) -> None:
        self.cycle = self._serving  # type: ignore[assignment]  # uvicorn tells only its `cycle`.
        super().connection_lost(exc)

    def drop_if_stalled(self, timeout: float) -> None:
        cycle = self._serving
        is_unanswered = cycle is not None and not cycle.response_started
        if cycle and is_unanswered and not cycle.more_body and not self.flow.write_paused:
            self._waiting_since = monotonic()  # The server is the one at work.
        elif monotonic() - self._waiting_since > timeout:
            if is_unanswered and not self.transport.is_closing():
                self.transport.write(_TIMED_OUT)
            self.transport.abort()
