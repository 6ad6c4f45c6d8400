"""Sends a script's requests, at a set concurrency or at a fixed rate."""

import asyncio
import gc
import math
from collections.abc import Awaitable, Callable, Iterable
from contextlib import AsyncExitStack
from functools import partial
from time import perf_counter, process_time

from croupier.messages import calls
from croupier.messages.requests import DescribeTableRequest, ListCatalogRequest
from croupier_client import errors
from croupier_client.codec import Codec
from croupier_client.load.plan import Plan
from croupier_client.load.rounds import generated_rounds
from croupier_client.load.script import Exchange, Round, RoundIds, write_script
from croupier_client.load.tally import NEVER_SENT, SHED, TIMED_OUT, WRONG_ANSWER, Report, Tally
from croupier_client.rest import AsyncRestTransport
from croupier_client.rpc import AsyncGrpcTransport
from croupier_client.target import Target, Terms
from croupier_client.transports import codec_for

Send = Callable[[bytes], Awaitable[bytes]]
OnProgress = Callable[[float, Tally], None]

# A gRPC connection stays with one worker, so several are needed to reach them all.
_GRPC_CONNECTIONS = 16
_TIMER_TICK = 0.001
_PAUSE_AFTER_ERROR = 0.01
_PROGRESS_SECONDS = 0.5
_CAUSES = {
    errors.TimedOutError: TIMED_OUT,
    errors.OverloadedError: SHED,
    errors.NoAnswerError: "connection failed",
    errors.AuthenticationError: "key refused",
}


async def run_load(
    target: Target, plan: Plan, on_progress: OnProgress, own: Iterable[Round] | None = None
) -> Report:
    """Sends the operator's `own` rounds, or else generated ones, in order and then over again."""
    codec, terms, ids = codec_for(target), target.terms(), RoundIds()
    script = write_script(plan, own, codec, ids) if own else None
    transports: list[AsyncGrpcTransport | AsyncRestTransport] = (
        [AsyncGrpcTransport(target) for _ in range(min(plan.concurrency, _GRPC_CONNECTIONS))]
        if target.is_grpc
        else [AsyncRestTransport(target)]
    )
    async with AsyncExitStack() as cleanup:
        for transport in transports:
            cleanup.push_async_callback(transport.close)
        senders = [
            await _sender(plan, transports[n % len(transports)], terms, cleanup)
            for n in range(plan.concurrency)
        ]
        # One call on each connection opens it, and its streams, before the clock starts.
        for transport in transports:
            await transport.send(calls.LIST_CATALOG, terms, codec.encode(ListCatalogRequest()))
        if not script:
            asked = codec.encode_request(DescribeTableRequest(plan.table))
            described = await transports[0].send(calls.DESCRIBE_TABLE, terms, asked)
            table = codec.decode(described, calls.DESCRIBE_TABLE.answer)
            script = write_script(plan, generated_rounds(plan, table), codec, ids)
        gc.freeze()  # A collection that walked the script would show up as the server's latency.
        report = await _Run(plan, script, codec, ids).drive(senders, on_progress)
    if own and (sent := report.requests - report.errors.get(NEVER_SENT, 0)) < len(script):
        report.warnings.append(
            f"Time ran out after {sent:,} of the {len(script):,} requests. Raise --duration."
        )
    return report


async def _sender(
    plan: Plan, transport: AsyncGrpcTransport | AsyncRestTransport, terms: Terms, cleanup: AsyncExitStack
) -> Send:
    if plan.mode == "stream" and isinstance(transport, AsyncGrpcTransport):
        stream = transport.stream(terms)
        stream.open()
        return await cleanup.enter_async_context(stream)
    if plan.call == "validate":
        return partial(transport.send, calls.VALIDATE_BETS, terms)
    return partial(transport.send, calls.SETTLE_BATCH if plan.mode == "batch" else calls.SETTLE_SPIN, terms)


class _Run:
    def __init__(self, plan: Plan, script: list[Exchange], codec: Codec, ids: RoundIds) -> None:
        self._plan = plan
        self._script = script
        self._codec = codec
        self._ids = ids
        self._tally = Tally(plan)
        self._scheduled = math.ceil(plan.rate * plan.seconds) if plan.rate else math.inf
        self._taken = 0
        self._started = perf_counter()

    async def drive(self, senders: list[Send], on_progress: OnProgress) -> Report:
        cpu_started = process_time()
        sending = asyncio.gather(*map(self._keep_sending, senders))
        while not sending.done():
            await asyncio.wait([sending], timeout=_PROGRESS_SECONDS)
            on_progress(perf_counter() - self._started, self._tally)
        await sending
        if self._plan.rate and self._taken < self._scheduled:
            self._tally.errors[NEVER_SENT] = int(self._scheduled) - self._taken
        seconds = max(perf_counter() - self._started, self._plan.seconds)
        return self._tally.report(seconds, process_time() - cpu_started)

    async def _keep_sending(self, send: Send) -> None:
        while self._taken < self._scheduled and (now := perf_counter()) < self._started + self._plan.seconds:
            number = self._taken
            self._taken += 1
            # Latency counts from the schedule, so a stall cannot hide the requests that it delayed.
            due = self._started + number / self._plan.rate if self._plan.rate else now
            if due > now:
                await self._sleep_until(due)
            await self._send_one(send, self._script[number % len(self._script)], due)

    async def _sleep_until(self, due: float) -> None:
        while (early := due - perf_counter()) > 0:
            await asyncio.sleep(max(early, _TIMER_TICK))
        self._tally.oversleeping.add(-early)

    async def _send_one(self, send: Send, exchange: Exchange, due: float) -> None:
        blank, prefix = self._ids.blank, self._ids.next_prefix()
        try:
            answer = await send(exchange.request.replace(blank, prefix))
        except errors.CroupierError as error:
            if isinstance(error, errors.RefusedError) and exchange.is_refused_for(error.violations[0]):
                self._tally.count_correct(exchange, perf_counter() - due)
                return
            self._tally.errors[_cause_of(error)] += 1
            await asyncio.sleep(_PAUSE_AFTER_ERROR)
            return
        seconds = perf_counter() - due
        # Only this request's ids become blanks again, so an answer with any other id is wrong.
        if exchange.is_answered_by(answer.replace(prefix, blank), self._codec):
            self._tally.count_correct(exchange, seconds)
        else:
            self._tally.errors[WRONG_ANSWER] += 1


def _cause_of(error: errors.CroupierError) -> str:
    if isinstance(error, errors.RefusedError):
        return f"refused: {error.violations[0].reason}"
    return _CAUSES.get(type(error)) or str(error).partition(":")[0]
