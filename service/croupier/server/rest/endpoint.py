"""One POST call as a bare ASGI application: FastAPI's parameter solving costs more than settling ten bets."""

import asyncio
from functools import lru_cache, partial
from typing import Final

from starlette.types import Receive, Scope, Send

from croupier.api.json_codec import NotJsonError
from croupier.game.errors import RefusedError, refusal, request_too_large
from croupier.game.messages.sizes import MAX_REQUEST_BYTES
from croupier.record.writer import Receipt
from croupier.server import metrics
from croupier.server.access import is_from_another_site
from croupier.server.admission import Admission, Charge
from croupier.server.evidence import log_fault
from croupier.server.lanes import HEAVY_CALLS, LARGE_REQUEST_BYTES
from croupier.server.metered_house import Method
from croupier.server.rest.replies import (
    FAULT,
    FORBIDDEN,
    JSON,
    NO_KEY,
    NOT_LOGGED,
    SHED,
    Reply,
    id_header,
    refused,
)
from croupier.server.rest.turns import Turns
from croupier.server.settings import Settings
from croupier.server.visit import Visit

_PIECE_BYTES: Final = 256 * 1024
# This reply is counted and never sent. 499 is nginx's code for a client that left before its answer.
_CLIENT_GONE: Final = Reply(499, (), b"")
# A round of this many JSON objects, such as bets, usually takes a millisecond, and at worst about 150.
_MOST_ORDINARY_OBJECTS: Final = 1100

_Outcome = tuple[Reply, Receipt | None]
# The calls that share a write also share its news, which saves each a wake-up of the loop.
_on_the_loop = lru_cache(maxsize=1)(asyncio.wrap_future)


class Endpoint:
    def __init__(
        self, call: str, answer: Method, admission: Admission, turns: Turns, settings: Settings
    ) -> None:
        self._call = call
        self._answer = answer
        self._admission = admission
        self._turns = turns
        self._keys, self._origins = settings.api_keys, settings.cors_origins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self.serve(scope, dict(scope["headers"]), None, receive, send)

    async def serve(
        self, scope: Scope, headers: dict[bytes, bytes], visit: Visit | None, receive: Receive, send: Send
    ) -> int:
        """Answer the request, and return the status."""
        if objection := self._objection_to(scope, headers):
            return await _send(send, objection, visit)
        if not self._admission.requests.take():
            return await _send(send, SHED, visit)
        charge = Charge(self._admission.large_bytes)
        try:
            reply = await self._reply(scope, visit, receive, charge)
            if not charge.cover_answer(len(reply.body)):
                reply = SHED
            return await _send(send, reply, visit)
        finally:
            charge.release()
            self._admission.requests.give_back()

    def _objection_to(self, scope: Scope, headers: dict[bytes, bytes]) -> Reply | None:
        """A refusal that needs none of the body."""
        if self._keys and not self._keys.admit(headers.get(b"authorization", b"")):
            return NO_KEY
        if not self._keys and is_from_another_site(headers, self._origins):
            return FORBIDDEN
        if scope["query_string"]:
            message = "This call takes no query parameters. Put every field in the JSON body."
            return refused(refusal("", "MALFORMED", message))
        if headers.get(b"content-encoding", b"").lower() not in (b"", b"identity"):
            message = "The body must be plain JSON. Send it uncompressed, with no Content-Encoding."
            return refused(refusal("", "MALFORMED", message), 415, ((b"accept-encoding", b"identity"),))
        # The HTTP parser has checked that this is a 64-bit number, but allows leading zeros.
        if int(headers.get(b"content-length", b"0")[-20:]) > MAX_REQUEST_BYTES:
            return refused(request_too_large(), 413)
        return None

    async def _reply(self, scope: Scope, visit: Visit | None, receive: Receive, charge: Charge) -> Reply:
        pieces, size, has_more = [], 0, True
        while has_more:
            event = await receive()
            if "body" not in event:
                return _CLIENT_GONE
            pieces.append(event["body"])
            size, has_more = size + len(event["body"]), event["more_body"]
            if size > MAX_REQUEST_BYTES:
                return refused(request_too_large(), 413)
            if not charge.cover_request(size):
                return SHED
        body = b"".join(pieces)
        pieces.clear()
        work = partial(self._run, body, visit, scope["state"]["transport"])
        lane, outcome = self._admission.lanes.lane_for(self._call, size), None
        if lane and self._is_ordinary_round(body):
            outcome = await self._turns.run_unless_wary(work)
        if outcome is None:
            outcome = await (asyncio.wrap_future(lane.submit(work)) if lane else self._turns.run(work))
        reply, receipt = outcome
        if receipt and not await _on_the_loop(receipt):
            metrics.count_unlogged()
            return NOT_LOGGED
        return reply

    def _is_ordinary_round(self, body: bytes) -> bool:
        """A lane would cost a round of 1,000 bets a tenth of its speed, so it is tried on the loop first."""
        is_one_round = self._call not in HEAVY_CALLS and len(body) <= LARGE_REQUEST_BYTES
        return is_one_round and body.count(b"{") <= _MOST_ORDINARY_OBJECTS

    def _run(self, body: bytes, visit: Visit | None, transport: asyncio.Transport) -> _Outcome:
        # A client may give up while it waits its turn. Settling its round would only add to the wait.
        if transport.is_closing():
            return _CLIENT_GONE, None
        try:
            answer, receipt = self._answer(body, visit)
        except RefusedError as error:
            return refused(error, 400 if isinstance(error, NotJsonError) else 422), None
        except Exception:
            log_fault(visit)
            return FAULT, None
        return Reply(200, JSON, answer), receipt


async def _send(send: Send, reply: Reply, visit: Visit | None) -> int:
    status, headers, body = reply
    if reply is _CLIENT_GONE:
        return status
    if visit:
        headers = (*headers, id_header(visit))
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
