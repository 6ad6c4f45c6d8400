"""Carries bytes through the gRPC door."""

import asyncio
import contextlib
import os
import re
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor, wait
from queue import SimpleQueue
from typing import Any
from urllib.parse import urlsplit

import grpc

from croupier.messages.calls import SERVICE, SETTLE_STREAM, Call
from croupier.messages.grpc_status import violations_in
from croupier_client.errors import (
    AuthenticationError,
    CroupierError,
    ForkedError,
    NoAnswerError,
    OverloadedError,
    RefusedError,
    TimedOutError,
    UnexpectedAnswerError,
    identify,
)
from croupier_client.processes import PerProcess
from croupier_client.target import Target, Terms, Tls

_OPTIONS = (
    ("grpc.max_receive_message_length", -1),
    # The default wait to reconnect, a second, would outlast the client's retries.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 2000),
    # Each client gets its own connection, and so its own chance at a worker.
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.enable_http_proxy", 0),
    # Pings find a dead connection. They go only during calls, as a server or proxy may punish idle ones.
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),
    # Without this, gRPC pings an idle stream twice, and then only once a minute.
    ("grpc.http2.max_pings_without_data", 0),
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
# gRPC reports a broken call as INTERNAL, like a server's fault, and only its text tells them apart. A proxy
# resets a call whose server has gone, and grpc.aio has its own words for a write that meets a broken stream.
_BROKEN_CALL = re.compile("RST_STREAM|Internal error from Core")
# A write to a broken stream raises one of these, depending on when the stream broke.
_WRITE_ERRORS = (grpc.RpcError, grpc.aio.InternalError, asyncio.InvalidStateError)
_STREAM_ENDED = "The stream ended before the answer."
_FORKED = (
    "gRPC cannot be used in this process, which was forked while gRPC's threads were running: during a call "
    "or stream, after AsyncClient had used gRPC, or with GRPC_ENABLE_FORK_SUPPORT off. "
    "Fork before the first call, spawn the process, or use an http:// URL."
)

# The calls and channels that have a thread inside gRPC, each with its process. A child that is forked while
# there is one would hang or crash when it used gRPC, even on a new channel.
_running: dict[object, int] = {}


def _refuse_if_forked_while_running() -> None:
    if set(_running.copy().values()) - {os.getpid()}:
        raise ForkedError(_FORKED)


class _Channel:
    def __init__(self, library: Any, target: Target) -> None:
        _refuse_if_forked_while_running()
        # grpc.aio's polling thread outlives its channels, and without fork support no thread is ever stopped.
        if library is grpc.aio or os.environ.get("GRPC_ENABLE_FORK_SUPPORT", "").lower() in ("0", "false"):
            _running[library] = os.getpid()
        address = urlsplit(target.url).netloc
        if target.is_secure:
            credentials = grpc.ssl_channel_credentials(*(target.tls or Tls()).pems())
            self._channel = library.secure_channel(address, credentials, _OPTIONS)
        else:
            self._channel = library.insecure_channel(address, _OPTIONS)
        self._methods: dict[str, Any] = {}

    def call(self, name: str, terms: Terms, data: bytes) -> Any:
        if name not in self._methods:
            self._methods[name] = self._channel.unary_unary(f"/{SERVICE}/{name}")
        return self._methods[name](data, timeout=terms.timeout, metadata=tuple(terms.headers.items()))

    def stream(self, terms: Terms, requests: Any = None) -> Any:
        method = self._channel.stream_stream(f"/{SERVICE}/{SETTLE_STREAM.name}")
        return method(requests, metadata=tuple(terms.headers.items()))

    def close(self) -> Any:
        return self._channel.close()


class GrpcTransport:
    def __init__(self, target: Target) -> None:
        self._channel = PerProcess(lambda: _Channel(grpc, target))

    def send(self, call: Call[Any, Any], terms: Terms, data: bytes) -> bytes:
        _running[token := object()] = os.getpid()
        try:
            return bytes(self._channel.get().call(call.name, terms, data))
        except grpc.RpcError as error:
            raise _translated(error) from error
        finally:
            del _running[token]

    def stream(self, terms: Terms) -> "Stream":
        return Stream(self._channel, terms)

    def close(self) -> None:
        if channel := self._channel.take():
            channel.close()


class AsyncGrpcTransport:
    def __init__(self, target: Target) -> None:
        self._channel = PerProcess(lambda: _Channel(grpc.aio, target))

    async def send(self, call: Call[Any, Any], terms: Terms, data: bytes) -> bytes:
        try:
            return bytes(await self._channel.get().call(call.name, terms, data))
        except (grpc.RpcError, asyncio.CancelledError) as error:
            raise _translated(error) from error

    def stream(self, terms: Terms) -> "AsyncStream":
        return AsyncStream(self._channel, terms)

    async def close(self) -> None:
        if channel := self._channel.take():
            await channel.close()


class _Stream:
    """SettleStream, one round at a time. Once it fails or is cut, the next round opens another."""

    def __init__(self, channel: PerProcess[_Channel], terms: Terms) -> None:
        self._channel = channel
        self._terms = terms
        self._process = os.getpid()
        self._call: Any = None

    @property
    def _is_open(self) -> bool:
        """A stream that was inherited over a fork is the parent's, to use and to end."""
        return self._call is not None and self._process == os.getpid() and not self._call.done()


class Stream(_Stream):
    def __enter__(self) -> Callable[[bytes], bytes]:
        self._requests: SimpleQueue[bytes | None] = SimpleQueue()
        # grpcio has no timeout for one message, so the reading is done where it can be waited for.
        self._reader = ThreadPoolExecutor(1)
        _running[self] = self._process
        return self._exchange

    def _exchange(self, data: bytes) -> bytes:
        if not self._is_open:
            channel = self._channel.get()
            self._requests.put(None)
            self._requests = SimpleQueue()
            self._call = channel.stream(self._terms, iter(self._requests.get, None))
        self._requests.put(data)
        try:
            return bytes(self._reader.submit(next, self._call).result(self._terms.timeout))
        except (grpc.RpcError, TimeoutError, StopIteration) as error:
            self._call.cancel()
            raise _translated(error) from error

    def __exit__(self, *_: object) -> None:
        if self._process != os.getpid():
            return
        self._requests.put(None)
        try:
            if self._is_open:
                # Waiting lets the stream end as OK, and not as CANCELLED.
                wait([self._reader.submit(next, self._call, None)], self._terms.timeout)
                self._call.cancel()
            self._reader.shutdown()
        finally:
            del _running[self]


class AsyncStream(_Stream):
    async def __aenter__(self) -> Callable[[bytes], Awaitable[bytes]]:
        return self._exchange

    def open(self) -> None:
        """Start the stream now, and not at the first round."""
        if not self._is_open:
            self._call = self._channel.get().stream(self._terms)

    async def _exchange(self, data: bytes) -> bytes:
        self.open()
        try:
            async with asyncio.timeout(self._terms.timeout):
                # A stream that has ended refuses the write, and the read then says why.
                with contextlib.suppress(*_WRITE_ERRORS):
                    await self._call.write(data)
                answer = await self._call.read()
        except (grpc.RpcError, TimeoutError, asyncio.CancelledError) as error:
            self._call.cancel()
            raise _translated(error) from error
        if not isinstance(answer, bytes):
            self._call.cancel()
            raise NoAnswerError(_STREAM_ENDED)
        return answer

    async def __aexit__(self, *_: object) -> None:
        if self._is_open:
            with contextlib.suppress(*_WRITE_ERRORS, TimeoutError):
                async with asyncio.timeout(self._terms.timeout):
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
    trailers = dict(tuple(error.trailing_metadata() or ()))
    if (details := trailers.get("grpc-status-details-bin")) and (violations := violations_in(details)):
        return identify(RefusedError(violations), trailers)
    is_broken = _BROKEN_CALL.search(error.details() or "")
    failure = _ERRORS.get(error.code(), NoAnswerError if is_broken else UnexpectedAnswerError)
    return identify(failure(f"gRPC {error.code().name}: {error.details()}"), trailers)
