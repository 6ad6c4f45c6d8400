"""The two clients. They have the same methods, and give the same results through either door."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterable, AsyncIterator, Iterable, Iterator
from contextlib import aclosing, closing
from typing import Any, Self

import tenacity

from croupier.api import calls
from croupier.api.answers import (
    DescribeTableResponse,
    DrawSpinResponse,
    ListCatalogResponse,
    RoundResult,
    SettleSpinResponse,
    ValidateBetsResponse,
)
from croupier.api.calls import AnswerT, Call, RequestT
from croupier.api.requests import (
    DescribeTableRequest,
    DrawSpinRequest,
    ListCatalogRequest,
    SettleBatchRequest,
    SettleSpinRequest,
    SettleStreamRequest,
    Table,
    ValidateBetsRequest,
)
from croupier_client.codec import Codec
from croupier_client.errors import CroupierError, NoAnswerError
from croupier_client.rest import AsyncRestTransport, RestTransport
from croupier_client.rpc import AsyncGrpcTransport, AsyncStream, GrpcTransport, Stream
from croupier_client.target import Target, Tls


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
        target = Target(url, api_key, tls, timeout)
        self._codec = Codec(target.is_grpc)
        self._retries = retries
        self._is_closed = False
        self._choose_transport(target)

    @abstractmethod
    def _choose_transport(self, target: Target) -> None: ...

    def _retry_policy(self, call: Call[Any, Any]) -> dict[str, Any]:
        # A second draw would be another spin. Every other call is a pure function of its request.
        retries = 0 if call is calls.DRAW_SPIN else self._retries
        return {
            "retry": tenacity.retry_if_exception_type(NoAnswerError),
            "stop": tenacity.stop_after_attempt(1 + retries),
            "wait": tenacity.wait_exponential(0.2, max=5) + tenacity.wait_random(0, 0.1),
            "before": self._check_open,
            "reraise": True,
        }

    def _check_open(self, _: tenacity.RetryCallState) -> None:
        if self._is_closed:
            raise CroupierError("The client is closed.")


class Client(_BaseClient):
    """Safe to share between threads. Every failed call raises a CroupierError."""

    def _choose_transport(self, target: Target) -> None:
        self._transport = GrpcTransport(target) if target.is_grpc else RestTransport(target)

    def validate_bets(self, request: ValidateBetsRequest) -> ValidateBetsResponse:
        """Check a slip before the spin. A faulty bet is reported in the answer, not raised."""
        return self._call(calls.VALIDATE_BETS, request)

    def settle_spin(self, request: SettleSpinRequest) -> SettleSpinResponse:
        return self._call(calls.SETTLE_SPIN, request)

    def settle_batch(self, rounds: Iterable[SettleSpinRequest]) -> list[RoundResult]:
        """A refused round gets an `error` in its place, and the others are settled."""
        return self._call(calls.SETTLE_BATCH, SettleBatchRequest(list(rounds))).results

    def settle_stream(self, rounds: Iterable[SettleSpinRequest]) -> Iterator[RoundResult]:
        """Answer each round before taking the next: on one stream over gRPC, and a request each over REST."""
        if isinstance(self._transport, RestTransport):
            yield from (self.settle_batch([round_])[0] for round_ in rounds)
            return
        retrying = tenacity.Retrying(**self._retry_policy(calls.SETTLE_SPIN))
        with closing(Stream(self._transport)) as stream:
            for round_ in rounds:
                data = self._codec.encode_request(SettleStreamRequest(round_))
                yield self._codec.decode(retrying(stream.exchange, data), RoundResult)

    def describe_table(self, table: Table) -> DescribeTableResponse:
        return self._call(calls.DESCRIBE_TABLE, DescribeTableRequest(table))

    def list_catalog(self) -> ListCatalogResponse:
        return self._call(calls.LIST_CATALOG, ListCatalogRequest())

    def draw_spin(self, table: Table) -> DrawSpinResponse:
        """Never retried: each call is a new draw."""
        return self._call(calls.DRAW_SPIN, DrawSpinRequest(table))

    def close(self) -> None:
        self._is_closed = True
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call(self, call: Call[RequestT, AnswerT], request: RequestT) -> AnswerT:
        retrying = tenacity.Retrying(**self._retry_policy(call))
        data = retrying(self._transport.send, call, self._codec.encode_request(request))
        return self._codec.decode(data, call.answer)


class AsyncClient(_BaseClient):
    """`Client` for asyncio. Use each one on a single event loop."""

    def _choose_transport(self, target: Target) -> None:
        self._transport = AsyncGrpcTransport(target) if target.is_grpc else AsyncRestTransport(target)

    async def validate_bets(self, request: ValidateBetsRequest) -> ValidateBetsResponse:
        return await self._call(calls.VALIDATE_BETS, request)

    async def settle_spin(self, request: SettleSpinRequest) -> SettleSpinResponse:
        return await self._call(calls.SETTLE_SPIN, request)

    async def settle_batch(self, rounds: Iterable[SettleSpinRequest]) -> list[RoundResult]:
        return (await self._call(calls.SETTLE_BATCH, SettleBatchRequest(list(rounds)))).results

    async def settle_stream(
        self, rounds: Iterable[SettleSpinRequest] | AsyncIterable[SettleSpinRequest]
    ) -> AsyncIterator[RoundResult]:
        if isinstance(self._transport, AsyncRestTransport):
            async for round_ in _each(rounds):
                yield (await self.settle_batch([round_]))[0]
            return
        retrying = tenacity.AsyncRetrying(**self._retry_policy(calls.SETTLE_SPIN))
        async with aclosing(AsyncStream(self._transport)) as stream:
            async for round_ in _each(rounds):
                data = self._codec.encode_request(SettleStreamRequest(round_))
                yield self._codec.decode(await retrying(stream.exchange, data), RoundResult)

    async def describe_table(self, table: Table) -> DescribeTableResponse:
        return await self._call(calls.DESCRIBE_TABLE, DescribeTableRequest(table))

    async def list_catalog(self) -> ListCatalogResponse:
        return await self._call(calls.LIST_CATALOG, ListCatalogRequest())

    async def draw_spin(self, table: Table) -> DrawSpinResponse:
        return await self._call(calls.DRAW_SPIN, DrawSpinRequest(table))

    async def close(self) -> None:
        self._is_closed = True
        await self._transport.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _call(self, call: Call[RequestT, AnswerT], request: RequestT) -> AnswerT:
        retrying = tenacity.AsyncRetrying(**self._retry_policy(call))
        data: bytes = await retrying(self._transport.send, call, self._codec.encode_request(request))
        return self._codec.decode(data, call.answer)


async def _each(
    rounds: Iterable[SettleSpinRequest] | AsyncIterable[SettleSpinRequest],
) -> AsyncIterator[SettleSpinRequest]:
    if isinstance(rounds, AsyncIterable):
        async for round_ in rounds:
            yield round_
    else:
        for round_ in rounds:
            yield round_
