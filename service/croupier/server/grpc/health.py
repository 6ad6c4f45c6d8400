"""Health and reflection, which need no key.

The stock servicers wait for a client without end, and one watcher that does not read blocks every check.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from typing import Any, TypeVar

import grpc
from google.protobuf.message import DecodeError
from grpc_health.v1 import health
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_reflection.v1alpha import reflection
from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest

from croupier.messages.calls import SERVICE
from croupier.server.admission import Quota
from croupier.server.dispatch import Failure
from croupier.server.grpc.handlers import Handler, on_pool
from croupier.server.grpc.waits import ClientWaits, GrpcCall, cancel_call

RequestT = TypeVar("RequestT", HealthCheckRequest, ServerReflectionRequest)
Stream = Callable[[Iterator[bytes], GrpcCall], Iterator[bytes]]

_MOST_CHECKS = _MOST_STREAMS = 1024
_MAX_REQUEST_BYTES = 4096


class HealthAndReflection:
    def __init__(self, server: grpc.Server, waits: ClientWaits, can_serve: Callable[[], bool]) -> None:
        self._waits = waits
        self._can_serve, self._is_stopping = can_serve, False
        self._announced = self._status
        self._watchers: set[SimpleQueue[bool]] = set()
        self._streams: set[GrpcCall] = set()
        self._quota = Quota(_MOST_STREAMS)
        self._reflection: Any = reflection.ReflectionServicer(
            [SERVICE, health.SERVICE_NAME, reflection.SERVICE_NAME]
        )
        checks = ThreadPoolExecutor(_MOST_CHECKS, "grpc-health")
        streams = ThreadPoolExecutor(_MOST_STREAMS + 1, "grpc-open")  # One more turns the surplus away.
        check: Handler = grpc.stream_unary_rpc_method_handler(on_pool(checks, self._check))
        watch: Handler = grpc.stream_stream_rpc_method_handler(on_pool(streams, self._serve, self._watch))
        reflect: Handler = grpc.stream_stream_rpc_method_handler(on_pool(streams, self._serve, self._reflect))
        # A registered method has a queue of its own, so a check does not wait behind a flood of rounds.
        server.add_registered_method_handlers(health.SERVICE_NAME, {"Check": check, "Watch": watch})
        server.add_registered_method_handlers(reflection.SERVICE_NAME, {"ServerReflectionInfo": reflect})

    @property
    def _status(self) -> Any:
        is_ready = self._can_serve() and not self._is_stopping
        return HealthCheckResponse.SERVING if is_ready else HealthCheckResponse.NOT_SERVING

    def stop_being_ready(self) -> None:
        self._is_stopping = True
        self.announce()

    def announce(self) -> None:
        """Tell the watchers, if readiness has changed."""
        if (status := self._status) != self._announced:
            self._announced = status
            for changes in self._watchers.copy():
                changes.put(True)

    def end_streams(self) -> None:
        """Watches and reflection never end by themselves, and would hold a shutdown for its whole grace."""
        for changes in self._watchers.copy():
            changes.put(False)
        for rpc in self._streams.copy():
            cancel_call(rpc, grpc.StatusCode.UNAVAILABLE, "The service is shutting down.")

    def _check(self, requests: Iterator[bytes], rpc: GrpcCall) -> bytes:
        if not self._asks_about_us(requests, rpc):
            rpc.abort(grpc.StatusCode.NOT_FOUND, "There is no such service.")
        return HealthCheckResponse(status=self._status).SerializeToString()

    def _watch(self, requests: Iterator[bytes], rpc: GrpcCall) -> Iterator[bytes]:
        is_known, changes = self._asks_about_us(requests, rpc), SimpleQueue[bool]()
        self._watchers.add(changes)
        try:
            is_open, sent = rpc.add_callback(lambda: changes.put(False)), None
            while is_open:
                status = self._announced if is_known else HealthCheckResponse.SERVICE_UNKNOWN
                if status != sent:
                    yield HealthCheckResponse(status=(sent := status)).SerializeToString()
                is_open = changes.get()
        finally:
            self._watchers.remove(changes)

    def _reflect(self, requests: Iterator[bytes], rpc: GrpcCall) -> Iterator[bytes]:
        self._streams.add(rpc)
        try:
            while (data := self._waits.read(requests, rpc)) is not None:
                request = _parsed(data, ServerReflectionRequest, rpc)
                for answer in self._reflection.ServerReflectionInfo([request], rpc):
                    yield answer.SerializeToString()
        finally:
            self._streams.remove(rpc)

    def _serve(self, stream: Stream, requests: Iterator[bytes], rpc: GrpcCall) -> Iterator[bytes]:
        if not self._quota.take():
            rpc.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, Failure.OVERLOADED.value)
        try:
            for answer in stream(requests, rpc):
                self._waits.begin(rpc)
                yield answer
                self._waits.end(rpc)
        finally:
            self._waits.end(rpc)
            self._quota.give_back()

    def _asks_about_us(self, requests: Iterator[bytes], rpc: GrpcCall) -> bool:
        request = _parsed(self._waits.read_one(requests, rpc), HealthCheckRequest, rpc)
        return request.service in ("", SERVICE)


def _parsed(data: bytes, shape: type[RequestT], rpc: GrpcCall) -> RequestT:
    if len(data) > _MAX_REQUEST_BYTES:
        rpc.abort(grpc.StatusCode.INVALID_ARGUMENT, f"This request is at most {_MAX_REQUEST_BYTES} bytes.")
    try:
        return shape.FromString(data)
    except (DecodeError, UnicodeDecodeError):  # Pure-Python protobuf raises the second.
        rpc.abort(grpc.StatusCode.INVALID_ARGUMENT, f"The message is not a {shape.__name__}.")
