"""Admits, runs and counts the calls of the settlement service.

Every method is served as a client stream, which is the same on the wire. That lets a handler start before
the request has arrived, so it can turn a call away unread, and time out a client that never sends.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from threading import Lock
from time import perf_counter
from typing import Any, NoReturn

import grpc
from grpc_status import rpc_status

from croupier.api import proto_codec
from croupier.api.calls import SERVICE, SETTLE_STREAM, UNARY_CALLS
from croupier.api.grpc_status import status_of
from croupier.game.errors import RefusedError
from croupier.server import metrics
from croupier.server.access import UNAUTHENTICATED
from croupier.server.admission import OVERLOADED, Admission, Charge, Quota
from croupier.server.evidence import FAILED, UNLOGGED, log_fault
from croupier.server.metered_house import Answer, MeteredHouse, Method
from croupier.server.rpc.waits import Context, Waits
from croupier.server.settings import Settings
from croupier.server.visit import REQUEST_ID, Visit, visit_of

Handler = Any  # grpc.RpcMethodHandler is generic only in its type stubs.

# A client gives up at its deadline, which the server knows only roughly: later by the time in transit.
_DEADLINE_SLACK_SECONDS = 0.05


@dataclass(frozen=True, slots=True)
class _Route:
    quota: Quota
    admitted: Handler
    unauthenticated: Handler
    shed: Handler


class Handlers(grpc.GenericRpcHandler):
    """Every call starts in `service`, and ends in `_finish`."""

    def __init__(self, house: MeteredHouse, admission: Admission, waits: Waits, settings: Settings) -> None:
        self._admission = admission
        self._waits = waits
        self._evidence = house.evidence
        self._keys = settings.api_keys
        # Threads that settled at once would be no faster, and would starve health checks of the interpreter.
        self._turn = Lock()
        # Each admitted call can have a thread, so one that waits holds up no other. They start when needed.
        unary_pool = ThreadPoolExecutor(settings.max_requests, "grpc-unary")
        stream_pool = ThreadPoolExecutor(settings.max_streams, "grpc-stream")
        self._routes: dict[str, _Route] = {}
        for call in UNARY_CALLS:
            unary = on_pool(unary_pool, self._serve_unary, call.name, house.method(call, proto_codec))
            self._add_route(call.name, admission.requests, grpc.stream_unary_rpc_method_handler(unary))
        stream = on_pool(stream_pool, self._serve_stream, house.method(SETTLE_STREAM, proto_codec))
        self._add_route(SETTLE_STREAM.name, admission.streams, grpc.stream_stream_rpc_method_handler(stream))

    def _add_route(self, name: str, quota: Quota, admitted: Handler) -> None:
        self._routes[f"/{SERVICE}/{name}"] = _Route(
            quota,
            admitted,
            self._turn_away(name, grpc.StatusCode.UNAUTHENTICATED, UNAUTHENTICATED),
            self._turn_away(name, grpc.StatusCode.RESOURCE_EXHAUSTED, OVERLOADED),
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

    def _serve_unary(self, name: str, method: Method, requests: Iterator[bytes], context: Context) -> bytes:
        started, charge, answer = perf_counter(), Charge(self._admission.large_bytes), None
        visit = self._visit(context)
        try:
            answer = self._answer(
                name, method, self._waits.read_one(requests, context), visit, charge, context
            )
            return answer
        finally:
            # The answer stays in memory until the client has read it, so the quotas are held until then.
            self._waits.begin(context)
            release = partial(self._release, context, self._admission.requests, charge)
            is_awaited = context.add_callback(release)
            if not is_awaited:
                release()
            self._finish(name, visit, context, started, succeeded=is_awaited and answer is not None)

    def _serve_stream(self, method: Method, requests: Iterator[bytes], context: Context) -> Iterator[bytes]:
        started, charge, succeeded = perf_counter(), Charge(self._admission.large_bytes), False
        visit = self._visit(context)
        try:
            while (message := self._waits.read(requests, context, may_idle=True)) is not None:
                message = self._answer(SETTLE_STREAM.name, method, message, visit, charge, context)
                self._waits.begin(context)
                # gRPC resumes this only once the answer is sent, which is the back-pressure.
                yield message
                charge.release()
                del message  # An idle stream holds no round.
            succeeded = context.is_active()
        finally:
            self._release(context, self._admission.streams, charge)
            self._finish(SETTLE_STREAM.name, visit, context, started, succeeded=succeeded)

    def _answer(
        self, name: str, method: Method, request: bytes, visit: Visit | None, charge: Charge, context: Context
    ) -> bytes:
        if not charge.cover_request(len(request)):
            context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, OVERLOADED)
        answer, receipt = self._run(name, method, request, visit, context)
        if receipt and not receipt.result():
            metrics.count_unlogged()
            context.abort(grpc.StatusCode.UNAVAILABLE, UNLOGGED)
        if not charge.cover_answer(len(answer)):
            context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, OVERLOADED)
        return answer

    def _run(
        self, name: str, method: Method, request: bytes, visit: Visit | None, context: Context
    ) -> Answer:
        try:
            if lane := self._admission.lanes.lane_for(name, len(request)):
                return lane.submit(_unless_gone, method, request, visit, context).result()
            with self._turn:
                return _unless_gone(method, request, visit, context)
        except RefusedError as error:
            metrics.count_violations(error.violations)
            context.abort_with_status(rpc_status.to_status(status_of(error.violations)))
        except Exception:
            log_fault(visit)
            context.abort(grpc.StatusCode.INTERNAL, FAILED)

    def _release(self, context: Context, quota: Quota, charge: Charge) -> None:
        self._waits.end(context)
        quota.give_back()
        charge.release()

    def _turn_away(self, name: str, code: grpc.StatusCode, message: str) -> Handler:
        def abort(_: object, context: Context) -> NoReturn:
            try:
                context.abort(code, message)
            finally:
                self._finish(name, self._visit(context), context, None, succeeded=False)

        return grpc.stream_unary_rpc_method_handler(abort)

    def _visit(self, context: Any) -> Visit | None:
        metadata = dict(context.invocation_metadata())
        return visit_of(metadata.get(REQUEST_ID, ""), metadata, needs_id=self._evidence.is_on)

    def _finish(
        self, name: str, visit: Visit | None, context: Any, started: float | None, *, succeeded: bool
    ) -> None:
        status = _status_of(context, succeeded=succeeded)
        seconds = None if started is None else perf_counter() - started
        metrics.count_grpc(name, status, seconds)
        if visit:
            # The id is added last, since a refusal's details replace the trailing metadata.
            trailers = context.trailing_metadata() or ()
            context.set_trailing_metadata((*trailers, (REQUEST_ID, visit.request_id)))
            self._evidence.end_grpc(visit, name, status, seconds or 0)


def on_pool(pool: ThreadPoolExecutor, behaviour: Callable[..., Any], *arguments: Any) -> Any:
    bound: Any = partial(behaviour, *arguments)
    bound.experimental_thread_pool = pool
    return bound


def _unless_gone(method: Method, request: bytes, visit: Visit | None, context: Context) -> Answer:
    """A client may give up while it waits its turn. Settling its round would only add to the wait."""
    return method(request, visit) if context.is_active() else (b"", None)


def _status_of(context: Any, *, succeeded: bool) -> str:
    """The name of the code that the client sees. grpcio reports a missed deadline as any other departure."""
    if code := context.code():
        return str(code.name)
    if succeeded:
        return "OK"
    return "DEADLINE_EXCEEDED" if context.time_remaining() < _DEADLINE_SLACK_SECONDS else "CANCELLED"
