"""Carries bytes through the gRPC door."""

import asyncio
import contextlib
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cached_property
from queue import SimpleQueue
from typing import Any
from urllib.parse import urlsplit

import grpc

from croupier.api.calls import SERVICE, STREAM_METHOD, Call
from croupier.api.grpc_status import violations_in
from croupier_client.errors import (
    AuthenticationError,
    CroupierError,
    NoAnswerError,
    OverloadedError,
    RefusedError,
    TimedOutError,
    UnexpectedAnswerError,
)
from croupier_client.target import Target, Tls

_OPTIONS = (
    ("grpc.max_receive_message_length", -1),
    # The default, a second, would outlast the client's retries.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 2000),
    # Each client gets its own connection, and so its own chance at a worker.
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.enable_http_proxy", 0),
)
_ERRORS: dict[grpc.StatusCode, type[CroupierError]] = {
    grpc.StatusCode.UNAUTHENTICATED: AuthenticationError,
    grpc.StatusCode.PERMISSION_DENIED: AuthenticationError,
    grpc.StatusCode.DEADLINE_EXCEEDED: TimedOutError,
    grpc.StatusCode.RESOURCE_EXHAUSTED: OverloadedError,
    grpc.StatusCode.UNAVAILABLE: NoAnswerError,
    # A server that is stopping cancels the calls that it has not begun.
    grpc.StatusCode.CANCELLED: NoAnswerError,
}
# Which of these a write to a broken stream raises depends on when it broke.
_WRITE_ERRORS = (grpc.RpcError, grpc.aio.InternalError, asyncio.InvalidStateError)
_STREAM_ENDED = "The stream ended before the answer."


class _Grpc:
    _channel: Any

    def __init__(self, target: Target) -> None:
        self.target = target
        self._metadata = tuple(target.headers.items())
        self._methods: dict[str, Any] = {}

    def _open_channel(self, library: Any) -> Any:
        address = urlsplit(self.target.url).netloc
        if not self.target.is_secure:
            return library.insecure_channel(address, _OPTIONS)
        credentials = grpc.ssl_channel_credentials(*(self.target.tls or Tls()).pems())
        return library.secure_channel(address, credentials, _OPTIONS)

    def _start(self, call: Call[Any, Any], data: bytes) -> Any:
        if call.name not in self._methods:
            self._methods[call.name] = self._channel.unary_unary(f"/{SERVICE}/{call.name}")
        return self._methods[call.name](data, timeout=self.target.timeout, metadata=self._metadata)

    def start_stream(self, requests: Any = None) -> Any:
        return self._channel.stream_stream(f"/{SERVICE}/{STREAM_METHOD}")(requests, metadata=self._metadata)


class GrpcTransport(_Grpc):
    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self._channel = self._open_channel(grpc)

    def send(self, call: Call[Any, Any], data: bytes) -> bytes:
        try:
            return bytes(self._start(call, data))
        except grpc.RpcError as error:
            raise _translated(error) from error

    def close(self) -> None:
        self._channel.close()


class AsyncGrpcTransport(_Grpc):
    @cached_property
    def _channel(self) -> Any:
        """Opened at the first call, because it belongs to an event loop."""
        return self._open_channel(grpc.aio)

    async def send(self, call: Call[Any, Any], data: bytes) -> bytes:
        try:
            return bytes(await self._start(call, data))
        except (grpc.RpcError, asyncio.CancelledError) as error:
            raise _translated(error) from error

    async def close(self) -> None:
        await self._channel.close()


class Stream:
    """SettleStream, one round at a time. After a failure, the next exchange opens a new stream."""

    def __init__(self, transport: GrpcTransport) -> None:
        self._transport = transport
        self._call: Any = None
        # grpcio has no timeout for one message, so the reading is done where it can be waited for.
        self._reader = ThreadPoolExecutor(1)

    def exchange(self, data: bytes) -> bytes:
        if self._call is None:
            self._requests: SimpleQueue[bytes | None] = SimpleQueue()
            self._call = self._transport.start_stream(iter(self._requests.get, None))
        self._requests.put(data)
        try:
            return bytes(self._reader.submit(next, self._call).result(self._transport.target.timeout))
        except (grpc.RpcError, TimeoutError, StopIteration) as error:
            self._call.cancel()
            self._requests.put(None)
            self._call = None
            raise _translated(error) from error

    def close(self) -> None:
        if self._call is not None:
            self._requests.put(None)
            # Waiting lets the stream end as OK, and not as CANCELLED.
            wait([self._reader.submit(next, self._call, None)], self._transport.target.timeout)
            self._call.cancel()
        self._reader.shutdown()


class AsyncStream:
    """SettleStream, one round at a time. After a failure, the next exchange opens a new stream."""

    def __init__(self, transport: AsyncGrpcTransport) -> None:
        self._transport = transport
        self._call: Any = None

    def open(self) -> None:
        """Start the stream now, and not at the first exchange."""
        self._call = self._transport.start_stream()

    async def exchange(self, data: bytes) -> bytes:
        call, self._call = self._call or self._transport.start_stream(), None
        try:
            async with asyncio.timeout(self._transport.target.timeout):
                # A stream that has ended refuses the write, and the read then says why.
                with contextlib.suppress(*_WRITE_ERRORS):
                    await call.write(data)
                answer = await call.read()
        except (grpc.RpcError, TimeoutError, asyncio.CancelledError) as error:
            call.cancel()
            raise _translated(error) from error
        if not isinstance(answer, bytes):
            raise NoAnswerError(_STREAM_ENDED)
        self._call = call
        return answer

    async def aclose(self) -> None:
        if self._call is not None and not self._call.done():
            with contextlib.suppress(*_WRITE_ERRORS, TimeoutError):
                async with asyncio.timeout(self._transport.target.timeout):
                    await self._call.done_writing()
                    await self._call.read()


def _translated(error: Any) -> CroupierError:
    if isinstance(error, asyncio.CancelledError):
        # grpc.aio reports a closed channel as if the task had been cancelled.
        if (task := asyncio.current_task()) and task.cancelling():
            raise error
        return NoAnswerError("The client was closed during the call.")
    if isinstance(error, TimeoutError):
        return TimedOutError("No answer on the stream within the timeout.")
    if isinstance(error, StopIteration):
        return NoAnswerError(_STREAM_ENDED)
    for key, value in error.trailing_metadata() or ():
        if key == "grpc-status-details-bin" and (violations := violations_in(value)):
            return RefusedError(violations)
    return _ERRORS.get(error.code(), UnexpectedAnswerError)(f"gRPC {error.code().name}: {error.details()}")
