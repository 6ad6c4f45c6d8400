"""The steps of every call, through either door: admit, decode, answer, encode, log and count.

A door only turns its protocol into bytes and a RequestContext, and the outcome back into its protocol.
"""

from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from dataclasses import dataclass
from enum import Enum
from functools import partial
from typing import Any, cast

from croupier.engine import Answered, CallerLeftError, Engine
from croupier.messages.calls import DRAW_SPIN, Call
from croupier.messages.errors import RefusedError
from croupier.round_log.chain import Entry
from croupier.round_log.writer import Receipt, RoundLog
from croupier.server import metrics
from croupier.server.admission import ApiKeys, ByteBudget, Quota, SlowRequestThreads
from croupier.server.logs import log
from croupier.server.settings import Settings
from croupier.server.telemetry import RequestContext


class Failure(Enum):
    """Why a call has no answer, where its content is not the cause. Each door has a status for each."""

    NO_KEY = "Send a valid API key as 'Authorization: Bearer KEY'."
    OVERLOADED = "The service is at capacity. Retry shortly."
    NOT_LOGGED = "The round log cannot be written, so nothing is settled or drawn. Retry shortly."
    INTERNAL = "The server failed. Its log has the cause."
    CALLER_LEFT = "The caller left before its answer was ready."


Outcome = bytes | RefusedError | Failure
"""The encoded answer, or why there is none."""


@dataclass(frozen=True, slots=True)
class Transport:
    """The ways in which the doors differ: REST has JSON and an event loop, and gRPC protobuf and threads."""

    decode: Callable[[bytes, Any], Any]
    encode: Callable[[Any], bytes]
    run_quick_work: Callable[[Callable[[], Any]], Awaitable[Any]]
    """Runs a function on the door's own thread, in turn with the door's other calls."""
    wait_for: Callable[[Future[Any]], Awaitable[Any]]


class _NoRoomError(Exception):
    """The answers that callers have not yet read leave no room for another."""


class Dispatcher:
    """A door calls `admit` before it reads a request, then `dispatch`, and `release` once it has answered."""

    def __init__(self, engine: Engine, round_log: RoundLog | None, settings: Settings) -> None:
        self._engine, self._round_log = engine, round_log
        self._keys = ApiKeys(settings.api_keys) if settings.api_keys else None
        self._threads = SlowRequestThreads()
        self.requests, self.streams = Quota(settings.max_requests), Quota(settings.max_streams)
        self.budget = ByteBudget(settings.max_buffered_mib * 2**20)

    def has_access(self, authorization: bytes) -> bool:
        return self._keys is None or self._keys.accept(authorization)

    def can_log_rounds(self) -> bool:
        return self._round_log is None or self._round_log.error is None

    def admit(self, authorization: bytes, quota: Quota) -> Failure | None:
        if not self.has_access(authorization):
            return Failure.NO_KEY
        return None if quota.take() else Failure.OVERLOADED

    async def dispatch(
        self, call: Call[Any, Any], body: bytes, context: RequestContext, transport: Transport
    ) -> Outcome:
        if not self.budget.reserve_for_request(context, len(body)):
            return Failure.OVERLOADED
        work = partial(self._answer, call, body, context, transport)
        try:
            if thread := self._threads.choose(call, len(body)):
                answer, receipt, rounds = await transport.wait_for(thread.submit(work))
            else:
                answer, receipt, rounds = await transport.run_quick_work(work)
        except RefusedError as refusal:
            metrics.count_violations(refusal.violations)
            return type(refusal)(refusal.violations)  # The original's traceback holds the whole request.
        except _NoRoomError:
            return Failure.OVERLOADED
        except CallerLeftError:
            return Failure.CALLER_LEFT
        except Exception:
            log.exception("a call failed", request_id=context.request_id)
            return Failure.INTERNAL
        # A round is neither counted nor answered until it is in the round log.
        if receipt and not await transport.wait_for(receipt):
            metrics.count_unlogged()
            return Failure.NOT_LOGGED
        metrics.count_rounds(rounds)
        return cast(bytes, answer)

    def release(self, context: RequestContext, quota: Quota) -> None:
        self.budget.release(context)
        quota.give_back()

    def _answer(
        self, call: Call[Any, Any], body: bytes, context: RequestContext, transport: Transport
    ) -> tuple[bytes, Receipt | None, list[metrics.RoundFigures]]:
        """A call's CPU work. It returns only bytes and counts, so waiting for the log takes little memory."""
        if context.has_caller_left():
            raise CallerLeftError
        request = transport.decode(body, call.request)
        if context.request_id:
            context.note(request)
        answered = self._engine.answer(request, context.has_caller_left)
        answer = transport.encode(answered.answer)
        if not self.budget.reserve_for_answer(context, len(answer)):
            raise _NoRoomError
        # The log comes after every step that can fail, so it holds no round whose caller got an error.
        receipt = self._log(call, request, answered, context)
        if answered.violations:
            metrics.count_violations(answered.violations)
        return answer, receipt, list(map(metrics.RoundFigures.of, answered.rounds))

    def _log(
        self, call: Call[Any, Any], request: Any, answered: Answered, context: RequestContext
    ) -> Receipt | None:
        """Hands the call's draw or settlements to the log's thread. Returns None if there are none."""
        if self._round_log is None:
            return None
        pairs: list[tuple[Any, Any]] = [(each.request, each.answer) for each in answered.rounds]
        if call is DRAW_SPIN:
            pairs = [(request, answered.answer)]
        entries = [
            Entry.of(call.name, context.request_id or "", *pair, self._engine.catalog) for pair in pairs
        ]
        return self._round_log.append(entries) if entries else None
