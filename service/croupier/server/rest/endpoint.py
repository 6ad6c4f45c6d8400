"""One POST call as a bare ASGI application: FastAPI's parameter solving costs more than settling ten bets."""

import asyncio
from collections.abc import Callable
from typing import Final

from msgspec import Struct
from starlette.types import Message, Receive, Scope, Send

from croupier.api import json_codec
from croupier.api.errors import RefusalError, refusal, request_too_large
from croupier.api.sizes import MAX_REQUEST_BYTES
from croupier.server.access import ApiKeys
from croupier.server.admission import LARGE_REQUEST_BYTES, Admission
from croupier.server.rest.replies import JSON, NO_KEY, SHED, Headers, Reply, refused

_PIECE_BYTES: Final = 256 * 1024
# Never sent, only counted: nginx's code for a client that left, or was timed out, before its answer.
_CLIENT_GONE: Final = 499


def header(scope: Scope, name: bytes) -> bytes:
    headers: Headers = scope["headers"]
    for key, value in headers:
        if key == name:
            return value
    return b""


class Endpoint:
    def __init__(self, answer: Callable[[bytes], Struct], admission: Admission, keys: ApiKeys | None) -> None:
        self._answer = answer
        self._admission = admission
        self._keys = keys

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self.serve(scope, receive, send)

    async def serve(self, scope: Scope, receive: Receive, send: Send) -> int:
        """Answer the request, and return the status."""
        if self._keys and not self._keys.admit(header(scope, b"authorization")):
            return await _send(send, NO_KEY)
        if scope["query_string"]:
            message = "This call takes no query parameters. Put every field in the JSON body."
            return await _send(send, refused(refusal("", "MALFORMED", message)))
        if not self._admission.requests.take():
            return await _send(send, SHED)
        try:
            if _declared_length(scope) > MAX_REQUEST_BYTES:
                return await _send(send, refused(request_too_large(), 413))
            event = await receive()
            body = event.get("body")
            if body is not None and not event["more_body"] and len(body) <= LARGE_REQUEST_BYTES:
                return await _send(send, self._reply(body))
            return await self._serve_in_pieces(event, receive, send)
        finally:
            self._admission.requests.give_back()

    async def _serve_in_pieces(self, event: Message, receive: Receive, send: Send) -> int:
        pieces: list[bytes] = []
        size = charged = 0
        try:
            while "body" in event:
                pieces.append(event["body"])
                size += len(event["body"])
                if size > MAX_REQUEST_BYTES:
                    return await _send(send, refused(request_too_large(), 413))
                if size > LARGE_REQUEST_BYTES:
                    if not self._admission.large_bytes.take(size - charged):
                        return await _send(send, SHED)
                    charged = size
                if not event["more_body"]:
                    return await _send(send, await self._reply_to_pieces(pieces, is_large=charged > 0))
                event = await receive()
            return _CLIENT_GONE
        finally:
            self._admission.large_bytes.give_back(charged)

    async def _reply_to_pieces(self, pieces: list[bytes], *, is_large: bool) -> Reply:
        body = b"".join(pieces)
        pieces.clear()
        if is_large:
            return await asyncio.wrap_future(self._admission.large_lane.submit(self._reply, body))
        return self._reply(body)

    def _reply(self, body: bytes) -> Reply:
        try:
            return Reply(200, JSON, json_codec.encode(self._answer(body)))
        except RefusalError as error:
            return refused(error, 400 if isinstance(error, json_codec.NotJsonError) else 422)


def _declared_length(scope: Scope) -> int:
    # The HTTP parser has checked that this is a 64-bit number, but allows leading zeros.
    return int(header(scope, b"content-length")[-20:] or 0)


async def _send(send: Send, reply: Reply) -> int:
    status, headers, body = reply
    length = (b"content-length", b"%d" % len(body))
    await send({"type": "http.response.start", "status": status, "headers": (*headers, length)})
    # Each piece waits for the last to drain, so a slow reader keeps its place in the quotas until it is done.
    start = 0
    while len(body) - start > _PIECE_BYTES:
        await send(
            {"type": "http.response.body", "body": body[start : start + _PIECE_BYTES], "more_body": True}
        )
        start += _PIECE_BYTES
    await send({"type": "http.response.body", "body": body[start:]})
    return status
