"""Every HTTP request starts and ends here. POST calls go straight to dispatch, and the rest to FastAPI."""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from time import perf_counter
from typing import Any

from fastapi.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from croupier.messages import json_codec
from croupier.messages.calls import DESCRIBE_TABLE, UNARY_CALLS, Call
from croupier.messages.errors import refusal
from croupier.messages.sizes import MAX_REQUEST_BYTES, request_too_large
from croupier.server import metrics
from croupier.server.admission import is_from_another_site
from croupier.server.dispatch import Dispatcher, Failure, Transport
from croupier.server.logs import log
from croupier.server.rest.replies import (
    FAILURES,
    OTHER_ORIGIN,
    Reply,
    compressed_body,
    problem,
    refuse_unread,
    reply_to,
)
from croupier.server.rest.routes import LAYOUT_ROUTE, TABLE_ROUTE, create_routes
from croupier.server.settings import Settings
from croupier.server.telemetry import REQUEST_ID, RequestContext, Telemetry

_POST_CALLS = {call.path: call for call in UNARY_CALLS if call.http_method == "POST"}
_CALL_NAMES = {call.path: call.name for call in UNARY_CALLS} | {
    TABLE_ROUTE: DESCRIBE_TABLE.name,
    LAYOUT_ROUTE: DESCRIBE_TABLE.name,
}
_REQUEST_ID = REQUEST_ID.encode()
_ONLY_POST = problem(405, "Method Not Allowed. /docs lists the routes.", headers=((b"allow", b"POST"),))
_PIECE_BYTES = 256 * 1024
_SLICE_SECONDS = 0.005
# The pause after a slice, as a share of its length. A new connection needs several passes of the loop.
_PAUSE_SHARE = 0.02


def create_app(
    dispatcher: Dispatcher, telemetry: Telemetry, settings: Settings, is_ready: Callable[[], bool]
) -> ASGIApp:
    app = RestApp(dispatcher, telemetry, settings, is_ready)
    if not settings.cors_origins:
        return app
    return CORSMiddleware(
        app,
        settings.cors_origins,
        allow_methods=["GET", "HEAD", "POST"],
        allow_headers=["authorization", REQUEST_ID, "traceparent", "tracestate"],
        expose_headers=[REQUEST_ID, "retry-after"],
    )


class RestApp:
    """A bare ASGI application, because FastAPI's routing and parameters cost more than settling ten bets."""

    def __init__(
        self, dispatcher: Dispatcher, telemetry: Telemetry, settings: Settings, is_ready: Callable[[], bool]
    ) -> None:
        self._dispatcher, self._telemetry, self._settings = dispatcher, telemetry, settings
        self._transport = Transport(
            json_codec.decode, json_codec.encode, TimeSlices().run, SharedWaits().wait_for
        )
        self._routes = create_routes(dispatcher, self._transport, is_ready)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, route, status = perf_counter(), scope["path"], 500
        headers, call = dict(scope["headers"]), _POST_CALLS.get(route)
        request_id = self._telemetry.request_id(headers.get(_REQUEST_ID, b"").decode("latin-1"))
        context = RequestContext(request_id, headers, scope["state"]["transport"].is_closing)
        try:
            if call:
                status = await self._serve_post(call, scope, context, receive, send)
            else:
                status = await self._serve_route(scope, context, receive, send)
        finally:
            if not call:
                # A mounted directory leaves its prefix in root_path, and no route.
                route = getattr(scope.get("route"), "path", scope["root_path"] or "unmatched")
            seconds = perf_counter() - started
            metrics.count_http(route, status, seconds)
            if request_id and route in _CALL_NAMES:
                name, method = _CALL_NAMES[route], scope["method"]
                self._telemetry.record_http(context, name, method, route, scope["path"], status, seconds)

    async def _serve_post(
        self, call: Call[Any, Any], scope: Scope, context: RequestContext, receive: Receive, send: Send
    ) -> int:
        dispatcher = self._dispatcher
        if scope["method"] != "POST":
            return await _send(send, _ONLY_POST, context)
        if failure := dispatcher.admit(context.headers.get(b"authorization", b""), dispatcher.requests):
            return await _send(send, FAILURES[failure], context)
        try:
            body = self._check_head(scope, context) or await self._read_body(receive, context)
            if not isinstance(body, bytes):
                return await _send(send, body, context)
            outcome = await dispatcher.dispatch(call, body, context, self._transport)
            del body  # The budget no longer counts the request, so its memory must be freed.
            return await _send(send, reply_to(outcome), context)
        finally:
            dispatcher.release(context, dispatcher.requests)

    def _check_head(self, scope: Scope, context: RequestContext) -> Reply | None:
        """Returns a refusal if the URL or the headers call for one."""
        headers = context.headers
        if not self._settings.api_keys and is_from_another_site(headers, self._settings.cors_origins):
            return OTHER_ORIGIN
        if scope["query_string"]:
            message = "This call takes no query parameters. Put every field in the JSON body."
            return refuse_unread(refusal("", "MALFORMED", message), 422)
        if headers.get(b"content-encoding", b"").lower() not in (b"", b"identity"):
            return refuse_unread(compressed_body(), 415, ((b"accept-encoding", b"identity"),))
        # The HTTP parser has checked that this is a 64-bit number, but allows leading zeros.
        if int(headers.get(b"content-length", b"0")[-20:]) > MAX_REQUEST_BYTES:
            return refuse_unread(request_too_large(), 413)
        return None

    async def _read_body(self, receive: Receive, context: RequestContext) -> bytes | Reply:
        pieces, size = [], 0
        while True:
            event = await receive()
            if "body" not in event:
                return FAILURES[Failure.CALLER_LEFT]
            pieces.append(event["body"])
            if (size := size + len(event["body"])) > MAX_REQUEST_BYTES:
                return refuse_unread(request_too_large(), 413)
            if not event["more_body"]:
                return b"".join(pieces)
            if not self._dispatcher.budget.reserve_for_request(context, size):
                return FAILURES[Failure.OVERLOADED]

    async def _serve_route(self, scope: Scope, context: RequestContext, receive: Receive, send: Send) -> int:
        status, scope["state"]["context"] = 500, context

        async def send_with_id(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            if context.request_id and "status" in message:
                message["headers"] = [*message["headers"], (_REQUEST_ID, context.request_id.encode())]
            await send(message)

        try:
            await self._routes(scope, receive, send_with_id)
        except Exception:  # Starlette has answered with 500.
            log.exception("a call failed", request_id=context.request_id)
        context.note_names(scope.get("path_params", {}).get("rule_set"))
        return status


async def _send(send: Send, reply: Reply, context: RequestContext) -> int:
    """Returns the status."""
    status, headers, body = reply
    if not body:  # The caller has left.
        return status
    headers += ((b"content-length", b"%d" % len(body)),)
    if context.request_id:
        headers += ((_REQUEST_ID, context.request_id.encode()),)
    await send({"type": "http.response.start", "status": status, "headers": headers})
    # Each piece waits for the last to drain, so a slow reader keeps its place in the quotas until it is done.
    start = 0
    while len(body) - start > _PIECE_BYTES:
        await send(
            {"type": "http.response.body", "body": body[start : start + _PIECE_BYTES], "more_body": True}
        )
        start += _PIECE_BYTES
    await send({"type": "http.response.body", "body": body[start:]})
    return status


class SharedWaits:
    """Lets calls on the event loop wait for another thread, which wakes the loop once for each future.

    Many calls share one write to the round log. Waking them together settles about 7% more rounds.
    """

    def __init__(self) -> None:
        self._wrapped: dict[Future[Any], asyncio.Future[Any]] = {}

    def wait_for(self, future: Future[Any]) -> asyncio.Future[Any]:
        if future not in self._wrapped:
            self._wrapped[future] = asyncio.wrap_future(future)
            self._wrapped[future].add_done_callback(lambda _: self._wrapped.pop(future))
        # The shield keeps one cancelled call from cancelling the others.
        return asyncio.shield(self._wrapped[future])


class TimeSlices:
    """Runs work on the event loop in order of arrival, with a pause after every few milliseconds of it.

    The loop would otherwise settle a request from every busy connection before it looked at a health check.
    """

    def __init__(self) -> None:
        self._queue: deque[tuple[Callable[[], Any], asyncio.Future[Any]]] = deque()
        self._spent = 0.0

    async def run(self, work: Callable[[], Any]) -> Any:
        if self._spent < _SLICE_SECONDS:
            return self._timed(work)
        result: asyncio.Future[Any] = asyncio.Future()
        self._queue.append((work, result))
        return await result

    def _timed(self, work: Callable[[], Any]) -> Any:
        started = perf_counter()
        try:
            return work()
        finally:
            self._spent += perf_counter() - started
            if self._spent >= _SLICE_SECONDS:
                asyncio.get_running_loop().call_later(self._spent * _PAUSE_SHARE, self._start_slice)

    def _start_slice(self) -> None:
        self._spent = 0.0
        while self._queue and self._spent < _SLICE_SECONDS:
            work, result = self._queue.popleft()
            if result.cancelled():
                continue
            try:
                result.set_result(self._timed(work))
            except Exception as error:
                result.set_exception(error)
