"""The blocking client and the async one, which have the same methods and results through either door."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, Iterable, Iterator
from functools import partial
from typing import Any, Self, Unpack

from croupier.messages import calls
from croupier.messages.answers import (
    DescribeTableResponse,
    DrawSpinResponse,
    ListCatalogResponse,
    RoundError,
    RoundResult,
    SettleSpinResponse,
    ValidateBetsResponse,
)
from croupier.messages.calls import AnswerT, Call, RequestT
from croupier.messages.requests import (
    DescribeTableRequest,
    DrawSpinRequest,
    ListCatalogRequest,
    Seeds,
    SettleBatchRequest,
    SettleSpinRequest,
    SettleStreamRequest,
    Table,
    ValidateBetsRequest,
)
from croupier_client.errors import CroupierError, NoAnswerError, RefusedError, identifying
from croupier_client.exchange import Exchange
from croupier_client.target import CallOptions, Target, Tls
from croupier_client.transports import async_transport, blocking_transport, codec_for


class _BaseClient(ABC):
    def __init__(
        self,
        url: str,
        *,
        api_key: str | None = None,
        tls: Tls | None = None,
        timeout: float = 30,
        retries: int = 3,
    ) -> None:
        """The URL's scheme picks the door: http, https, grpc or grpcs.

        `timeout` is in seconds, for each attempt. A call that gets no answer is tried `retries` more times.
        """
        self._target = Target(url, api_key, tls, timeout)
        self._choose_transport()
        self._codec = codec_for(self._target)
        self._retries = retries
        self._is_closed = False

    @abstractmethod
    def _choose_transport(self) -> None: ...

    def _exchange(self, call: Call[RequestT, AnswerT], request: RequestT) -> Exchange[AnswerT]:
        # Without seeds, a second draw would be another spin. All else is a pure function of its request.
        is_pure = not isinstance(request, DrawSpinRequest) or request.seeds is not None
        return Exchange(self._codec, request, call.answer, self._retries if is_pure else 0)

    def _streamed(self, round_: SettleSpinRequest) -> Exchange[Any]:
        if self._target.is_grpc:
            return Exchange(self._codec, SettleStreamRequest(round_), RoundResult, self._retries)
        return self._exchange(calls.SETTLE_SPIN, round_)

    def _check_open(self) -> None:
        if self._is_closed:
            raise CroupierError("The client is closed.")


class Client(_BaseClient):
    """Safe to share between threads. Every failed call raises a CroupierError."""

    def _choose_transport(self) -> None:
        self._transport = blocking_transport(self._target)

    def validate_bets(
        self, request: ValidateBetsRequest, **options: Unpack[CallOptions]
    ) -> ValidateBetsResponse:
        """Check a slip before the spin. A faulty bet is reported in the answer, not raised."""
        return self._call(calls.VALIDATE_BETS, request, options)

    def settle_spin(self, request: SettleSpinRequest, **options: Unpack[CallOptions]) -> SettleSpinResponse:
        return self._call(calls.SETTLE_SPIN, request, options)

    def settle_batch(
        self, rounds: Iterable[SettleSpinRequest], **options: Unpack[CallOptions]
    ) -> list[RoundResult]:
        """A refused round gets an `error` in its place, and the others are settled."""
        return self._call(calls.SETTLE_BATCH, SettleBatchRequest(list(rounds)), options).results

    def settle_stream(
        self, rounds: Iterable[SettleSpinRequest], **options: Unpack[CallOptions]
    ) -> Iterator[RoundResult]:
        """Answer each round before taking the next: on one stream over gRPC, and a request each over REST."""
        terms = self._target.terms(**options)
        with self._transport.stream(terms) as send:
            for round_ in rounds:
                try:
                    with identifying(terms.headers):
                        outcome = self._complete(self._streamed(round_), send)
                except RefusedError as refusal:
                    outcome = refusal
                yield _as_result(outcome)

    def describe_table(self, table: Table, **options: Unpack[CallOptions]) -> DescribeTableResponse:
        return self._call(calls.DESCRIBE_TABLE, DescribeTableRequest(table), options)

    def list_catalog(self, **options: Unpack[CallOptions]) -> ListCatalogResponse:
        return self._call(calls.LIST_CATALOG, ListCatalogRequest(), options)

    def draw_spin(
        self,
        table: Table,
        *,
        round_id: str | None = None,
        seeds: Seeds | None = None,
        tags: dict[str, str] | None = None,
        **options: Unpack[CallOptions],
    ) -> DrawSpinResponse:
        """Retried only with `seeds`: without them, each call is a new draw."""
        return self._call(calls.DRAW_SPIN, DrawSpinRequest(table, round_id, seeds, tags), options)

    def close(self) -> None:
        self._is_closed = True
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call(self, call: Call[RequestT, AnswerT], request: RequestT, options: CallOptions) -> AnswerT:
        terms = self._target.terms(**options)
        with identifying(terms.headers):
            return self._complete(self._exchange(call, request), partial(self._transport.send, call, terms))

    def _complete(self, exchange: Exchange[AnswerT], send: Callable[[bytes], bytes]) -> AnswerT:
        while True:
            self._check_open()
            try:
                return exchange.answer_in(send(exchange.data))
            except NoAnswerError as error:
                time.sleep(exchange.pause_after(error))


class AsyncClient(_BaseClient):
    """`Client` for asyncio. Use each one on a single event loop."""

    def _choose_transport(self) -> None:
        self._transport = async_transport(self._target)

    async def validate_bets(
        self, request: ValidateBetsRequest, **options: Unpack[CallOptions]
    ) -> ValidateBetsResponse:
        return await self._call(calls.VALIDATE_BETS, request, options)

    async def settle_spin(
        self, request: SettleSpinRequest, **options: Unpack[CallOptions]
    ) -> SettleSpinResponse:
        return await self._call(calls.SETTLE_SPIN, request, options)

    async def settle_batch(
        self, rounds: Iterable[SettleSpinRequest], **options: Unpack[CallOptions]
    ) -> list[RoundResult]:
        return (await self._call(calls.SETTLE_BATCH, SettleBatchRequest(list(rounds)), options)).results

    async def settle_stream(
        self,
        rounds: Iterable[SettleSpinRequest] | AsyncIterable[SettleSpinRequest],
        **options: Unpack[CallOptions],
    ) -> AsyncIterator[RoundResult]:
        terms = self._target.terms(**options)
        async with self._transport.stream(terms) as send:
            async for round_ in _each(rounds):
                try:
                    with identifying(terms.headers):
                        outcome = await self._complete(self._streamed(round_), send)
                except RefusedError as refusal:
                    outcome = refusal
                yield _as_result(outcome)

    async def describe_table(self, table: Table, **options: Unpack[CallOptions]) -> DescribeTableResponse:
        return await self._call(calls.DESCRIBE_TABLE, DescribeTableRequest(table), options)

    async def list_catalog(self, **options: Unpack[CallOptions]) -> ListCatalogResponse:
        return await self._call(calls.LIST_CATALOG, ListCatalogRequest(), options)

    async def draw_spin(
        self,
        table: Table,
        *,
        round_id: str | None = None,
        seeds: Seeds | None = None,
        tags: dict[str, str] | None = None,
        **options: Unpack[CallOptions],
    ) -> DrawSpinResponse:
        return await self._call(calls.DRAW_SPIN, DrawSpinRequest(table, round_id, seeds, tags), options)

    async def close(self) -> None:
        self._is_closed = True
        await self._transport.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _call(self, call: Call[RequestT, AnswerT], request: RequestT, options: CallOptions) -> AnswerT:
        terms = self._target.terms(**options)
        send = partial(self._transport.send, call, terms)
        with identifying(terms.headers):
            return await self._complete(self._exchange(call, request), send)

    async def _complete(
        self, exchange: Exchange[AnswerT], send: Callable[[bytes], Awaitable[bytes]]
    ) -> AnswerT:
        while True:
            self._check_open()
            try:
                return exchange.answer_in(await send(exchange.data))
            except NoAnswerError as error:
                await asyncio.sleep(exchange.pause_after(error))


def _as_result(outcome: RoundResult | SettleSpinResponse | RefusedError) -> RoundResult:
    """In a stream a refusal is that round's alone, whether the server made it or the client."""
    if isinstance(outcome, RefusedError):
        return RoundResult(error=RoundError(outcome.violations))
    return outcome if isinstance(outcome, RoundResult) else RoundResult(settlement=outcome)


async def _each(
    rounds: Iterable[SettleSpinRequest] | AsyncIterable[SettleSpinRequest],
) -> AsyncIterator[SettleSpinRequest]:
    if isinstance(rounds, AsyncIterable):
        async for round_ in rounds:
            yield round_
    else:
        for round_ in rounds:
            yield round_
