"""Admits, runs, times out and counts gRPC calls.

Every method is served as a client stream, which is the same on the wire. That lets a handler start before
the request has arrived, so it can turn a call away unread, and time out a client that never sends.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import Any, NoReturn

import grpc
from grpc_status import rpc_status

from croupier.api.calls import SERVICE, STREAM_METHOD
from croupier.api.errors import RefusalError
from croupier.api.grpc_status import status_of
from croupier.engine import Engine
from croupier.server import metrics
from croupier.server.access import UNAUTHENTICATED
from croupier.server.admission import LARGE_REQUEST_BYTES, OVERLOADED, Admission, Quota
from croupier.server.logs import log
from croupier.server.rpc.methods import Method, stream_method, unary_methods
from croupier.server.rpc.runners import Runners
from croupier.server.settings import Settings

Context = grpc.ServicerContext
Handler = Any  # grpc.RpcMethodHandler is generic only in its type stubs.

_NO_MESSAGE = "The call ended with no request message."


@dataclass(frozen=True, slots=True)
class _Route:
    quota: Quota
    admitted: Handler
    unauthenticated: Handler
    shed: Handler


class Handlers(grpc.GenericRpcHandler):
    def __init__(self, engine: Engine, admission: Admission, settings: Settings) -> None:
        self._admission = admission
        self._keys = settings.api_keys
        self._client_timeout = settings.client_timeout
        self._awaited_since: dict[Context, float] = {}
        self._runners = Runners()
        # A stream keeps its thread while idle, so streams have their own pool, with a thread for each.
        stream_pool = ThreadPoolExecutor(settings.max_streams, "grpc-stream")
        self._routes: dict[str, _Route] = {}
        for name, method in unary_methods(engine).items():
            unary = _on(self._runners, partial(self._serve_unary, name, method))
            self._add_route(name, admission.requests, grpc.stream_unary_rpc_method_handler(unary))
        stream = _on(stream_pool, partial(self._serve_stream, stream_method(engine)))
        self._add_route(STREAM_METHOD, admission.streams, grpc.stream_stream_rpc_method_handler(stream))

    def _add_route(self, name: str, quota: Quota, admitted: Handler) -> None:
        self._routes[f"/{SERVICE}/{name}"] = _Route(
            quota,
            admitted,
            _turn_away(name, grpc.StatusCode.UNAUTHENTICATED, UNAUTHENTICATED),
            _turn_away(name, grpc.StatusCode.RESOURCE_EXHAUSTED, OVERLOADED),
        )

    def service(self, handler_call_details: grpc.HandlerCallDetails) -> Handler:
        """Runs as each call arrives, before it is queued for a thread."""
        route = self._routes.get(handler_call_details.method)
        if route is None:
            return None
        if self._keys:
            authorization = dict(handler_call_details.invocation_metadata).get("authorization", "")
            if not self._keys.admit(str(authorization).encode(errors="replace")):
                return route.unauthenticated
        return route.admitted if route.quota.take() else route.shed

    def drop_stalled_clients(self) -> None:
        self._runners.replace_stalled()
        cutoff = perf_counter() - self._client_timeout
        for context, since in self._awaited_since.copy().items():
            if since < cutoff:
                context.cancel()

    def _serve_unary(self, name: str, method: Method, requests: Iterator[bytes], context: Context) -> bytes:
        started, answer, charged = perf_counter(), None, 0
        try:
            request = self._read(requests, context)
            charged = self._charge(request, context)
            answer = self._answer(method, request, context)
            return answer
        finally:
            now = self._awaited_since[context] = perf_counter()
            # The answer stays in memory until the client has read it, so the quotas are held until then.
            release = partial(self._release, context, self._admission.requests, charged)
            is_awaited = context.add_callback(release)
            if not is_awaited:
                release()
            code = "OK" if is_awaited and answer is not None else _failure_of(context)
            metrics.count_grpc(name, code, now - started)

    def _read(self, requests: Iterator[bytes], context: Context) -> bytes:
        self._awaited_since[context] = perf_counter()
        request = next(requests, None)
        del self._awaited_since[context]
        if request is None:
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, _NO_MESSAGE)
        return request

    def _serve_stream(self, method: Method, requests: Iterator[bytes], context: Context) -> Iterator[bytes]:
        started, finished, charged = perf_counter(), False, 0
        try:
            for request in requests:
                charged = self._charge(request, context)
                answer = self._answer(method, request, context)
                self._awaited_since[context] = perf_counter()
                # gRPC resumes this only once the answer is sent, which is the back-pressure.
                yield answer
                del self._awaited_since[context]
                if charged:
                    self._admission.large_bytes.give_back(charged)
                    charged = 0
                request = answer = b""  # An idle stream holds no round.
            finished = context.is_active()
        finally:
            metrics.count_grpc(
                STREAM_METHOD, "OK" if finished else _failure_of(context), perf_counter() - started
            )
            self._release(context, self._admission.streams, charged)

    def _charge(self, request: bytes, context: Context) -> int:
        if len(request) <= LARGE_REQUEST_BYTES:
            return 0
        if not self._admission.large_bytes.take(len(request)):
            context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, OVERLOADED)
        return len(request)

    def _answer(self, method: Method, request: bytes, context: Context) -> bytes:
        try:
            if len(request) <= LARGE_REQUEST_BYTES:
                return method(request)
            self._runners.step_aside()
            # A client may give up while it waits for the lane. Settling its round would only add to the wait.
            lane = self._admission.large_lane
            return lane.submit(lambda: method(request) if context.is_active() else b"").result()
        except RefusalError as error:
            metrics.count_violations(error.violations)
            context.abort_with_status(rpc_status.to_status(status_of(error.violations)))
        except Exception:
            log.exception("a call failed")
            context.abort(grpc.StatusCode.INTERNAL, "The server failed. Its log has the cause.")

    def _release(self, context: Context, quota: Quota, charged: int) -> None:
        self._awaited_since.pop(context, None)
        quota.give_back()
        if charged:
            self._admission.large_bytes.give_back(charged)


def _failure_of(context: Any) -> str:
    return str((context.code() or grpc.StatusCode.CANCELLED).name)


def _on(pool: ThreadPoolExecutor, behaviour: Any) -> Any:
    behaviour.experimental_thread_pool = pool
    return behaviour


def _turn_away(name: str, code: grpc.StatusCode, message: str) -> Handler:
    def abort(_: object, context: Context) -> NoReturn:
        metrics.count_grpc(name, code.name, None)
        context.abort(code, message)

    return grpc.stream_unary_rpc_method_handler(abort)
