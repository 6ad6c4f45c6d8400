"""Takes each call of the settlement service to dispatch, and turns its outcome into a gRPC status.

Every method is served as a client stream, which is the same on the wire. That lets a handler start before
the request has arrived, so it can turn a call away unread, and time out a client that never sends.
"""

from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from threading import Lock
from time import perf_counter
from typing import Any, NoReturn

import grpc
from grpc_status import rpc_status

from croupier.messages import proto_codec
from croupier.messages.calls import SERVICE, SETTLE_STREAM, UNARY_CALLS, Call
from croupier.messages.errors import RefusedError
from croupier.messages.grpc_status import status_of
from croupier.server import metrics
from croupier.server.admission import Quota
from croupier.server.dispatch import Dispatcher, Failure, Outcome, Transport
from croupier.server.grpc.waits import ClientWaits, GrpcCall
from croupier.server.settings import Settings
from croupier.server.telemetry import REQUEST_ID, RequestContext, Telemetry

Handler = Any  # grpc.RpcMethodHandler is generic only in its type stubs.

_CODES = {
    Failure.NO_KEY: grpc.StatusCode.UNAUTHENTICATED,
    Failure.OVERLOADED: grpc.StatusCode.RESOURCE_EXHAUSTED,
    Failure.NOT_LOGGED: grpc.StatusCode.UNAVAILABLE,
    Failure.INTERNAL: grpc.StatusCode.INTERNAL,
}
# A client gives up at its deadline, which the server knows only roughly: later by the time in transit.
_DEADLINE_SLACK_SECONDS = 0.05


class Handlers(grpc.GenericRpcHandler):
    """Every call starts in `service`, and ends in `_finish`."""

    def __init__(
        self, dispatcher: Dispatcher, telemetry: Telemetry, waits: ClientWaits, settings: Settings
    ) -> None:
        self._dispatcher, self._telemetry, self._waits = dispatcher, telemetry, waits
        self._transport = Transport(proto_codec.decode, proto_codec.encode, self._run_alone, _block_on)
        self._lock = Lock()
        # Each admitted call can have a thread, so one that waits holds up no other. They start when needed.
        unary_pool = ThreadPoolExecutor(settings.max_requests, "grpc-unary")
        stream_pool = ThreadPoolExecutor(settings.max_streams, "grpc-stream")
        self._methods: dict[str, tuple[Call[Any, Any], Quota, Handler]] = {}
        for call in UNARY_CALLS:
            unary: Handler = grpc.stream_unary_rpc_method_handler(
                on_pool(unary_pool, self._serve_unary, call)
            )
            self._methods[f"/{SERVICE}/{call.name}"] = call, dispatcher.requests, unary
        stream: Handler = grpc.stream_stream_rpc_method_handler(on_pool(stream_pool, self._serve_stream))
        self._methods[f"/{SERVICE}/{SETTLE_STREAM.name}"] = SETTLE_STREAM, dispatcher.streams, stream

    def service(self, handler_call_details: grpc.HandlerCallDetails) -> Handler:
        """grpcio calls this as each call arrives, before it queues the call for a thread."""
        if handler_call_details.method not in self._methods:
            return None
        call, quota, handler = self._methods[handler_call_details.method]
        authorization = dict(handler_call_details.invocation_metadata).get("authorization", "")
        if failure := self._dispatcher.admit(str(authorization).encode(errors="replace"), quota):
            return grpc.stream_unary_rpc_method_handler(partial(self._turn_away, call, failure))
        return handler

    def _serve_unary(self, call: Call[Any, Any], requests: Iterator[bytes], rpc: GrpcCall) -> bytes:
        started, context, answer = perf_counter(), self._context_of(rpc), None
        try:
            answer = self._answer(call, self._waits.read_one(requests, rpc), context, rpc)
            return answer
        finally:
            # The answer stays in memory until the client has read it, so the quotas are held until then.
            self._waits.begin(rpc)
            release = partial(self._release, rpc, context, self._dispatcher.requests)
            is_client_waiting = rpc.add_callback(release)
            if not is_client_waiting:
                release()
            self._finish(call, context, rpc, started, succeeded=is_client_waiting and answer is not None)

    def _serve_stream(self, requests: Iterator[bytes], rpc: GrpcCall) -> Iterator[bytes]:
        started, context, succeeded = perf_counter(), self._context_of(rpc), False
        try:
            while (message := self._waits.read(requests, rpc, may_idle=True)) is not None:
                message = self._answer(SETTLE_STREAM, message, context, rpc)
                self._waits.begin(rpc)
                # gRPC resumes this only once the answer is sent, which is the back-pressure.
                yield message
                self._dispatcher.budget.release(context)
                del message  # An idle stream holds no round.
            succeeded = rpc.is_active()
        finally:
            self._release(rpc, context, self._dispatcher.streams)
            self._finish(SETTLE_STREAM, context, rpc, started, succeeded=succeeded)

    def _answer(self, call: Call[Any, Any], request: bytes, context: RequestContext, rpc: GrpcCall) -> bytes:
        outcome = _run_to_its_end(self._dispatcher.dispatch(call, request, context, self._transport))
        if outcome is Failure.CALLER_LEFT:
            return b""
        if isinstance(outcome, Failure):
            rpc.abort(_CODES[outcome], outcome.value)
        if isinstance(outcome, RefusedError):
            rpc.abort_with_status(rpc_status.to_status(status_of(outcome.violations)))
        return outcome

    async def _run_alone(self, work: Callable[[], Any]) -> Any:
        """Runs one call at a time. In parallel they would be no faster, and would starve health checks."""
        with self._lock:
            return work()

    def _turn_away(self, call: Call[Any, Any], failure: Failure, _: object, rpc: GrpcCall) -> NoReturn:
        try:
            rpc.abort(_CODES[failure], failure.value)
        finally:
            self._finish(call, self._context_of(rpc), rpc, None, succeeded=False)

    def _context_of(self, rpc: Any) -> RequestContext:
        metadata = dict(rpc.invocation_metadata())
        request_id = self._telemetry.request_id(metadata.get(REQUEST_ID, ""))
        return RequestContext(request_id, metadata, lambda: not rpc.is_active())

    def _release(self, rpc: GrpcCall, context: RequestContext, quota: Quota) -> None:
        self._waits.end(rpc)
        self._dispatcher.release(context, quota)

    def _finish(
        self,
        call: Call[Any, Any],
        context: RequestContext,
        rpc: Any,
        started: float | None,
        *,
        succeeded: bool,
    ) -> None:
        code = _code_of(rpc, succeeded=succeeded)
        seconds = None if started is None else perf_counter() - started
        metrics.count_grpc(call.name, code, seconds)
        if context.request_id:
            # The id is added last, since a refusal's details replace the trailing metadata.
            rpc.set_trailing_metadata((*(rpc.trailing_metadata() or ()), (REQUEST_ID, context.request_id)))
            self._telemetry.record_grpc(context, call.name, code, seconds or 0)


async def _block_on(future: Future[Any]) -> Any:
    return future.result()


def _run_to_its_end(dispatch: Coroutine[Any, Any, Outcome]) -> Outcome:
    """Runs the coroutine with no event loop. That works because this door's awaits block, never suspend."""
    try:
        dispatch.send(None)
    except StopIteration as end:
        outcome: Outcome = end.value
        return outcome
    raise AssertionError("Dispatch awaited something other than its transport.")


def on_pool(pool: ThreadPoolExecutor, behaviour: Callable[..., Any], *arguments: Any) -> Any:
    """A handler that grpcio runs on this pool, and not on the server's own."""
    bound: Any = partial(behaviour, *arguments)
    bound.experimental_thread_pool = pool
    return bound


def _code_of(rpc: Any, *, succeeded: bool) -> str:
    """The name of the code that the client sees. grpcio reports a missed deadline as any other departure."""
    if code := rpc.code():
        return str(code.name)
    if succeeded:
        return "OK"
    return "DEADLINE_EXCEEDED" if rpc.time_remaining() < _DEADLINE_SLACK_SECONDS else "CANCELLED"
