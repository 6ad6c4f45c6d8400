"""Carries bytes through the REST door."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import nullcontext, suppress
from functools import partial
from http import HTTPStatus
from io import BytesIO
from typing import Any

import aiohttp
import msgspec
import urllib3

from croupier.messages.answers import Problem
from croupier.messages.calls import SETTLE_SPIN, Call
from croupier_client.errors import (
    AuthenticationError,
    CroupierError,
    NoAnswerError,
    OverloadedError,
    RefusedError,
    TimedOutError,
    UnexpectedAnswerError,
    identify,
)
from croupier_client.processes import PerProcess
from croupier_client.target import Target, Terms, Tls

_JSON = {"content-type": "application/json"}
_POOL_SIZE = 32
_LARGE_BODY_BYTES = 2**20
# The client drops an idle connection before the server does, so none is closed while it is being reused.
_KEEP_ALIVE_SECONDS = 10
# Some of these statuses come from a proxy in front of the server.
_ERRORS: dict[int, type[CroupierError]] = {
    HTTPStatus.UNAUTHORIZED: AuthenticationError,
    HTTPStatus.FORBIDDEN: AuthenticationError,
    HTTPStatus.REQUEST_TIMEOUT: TimedOutError,
    HTTPStatus.TOO_MANY_REQUESTS: OverloadedError,
    HTTPStatus.BAD_GATEWAY: NoAnswerError,
    HTTPStatus.SERVICE_UNAVAILABLE: OverloadedError,
    HTTPStatus.GATEWAY_TIMEOUT: TimedOutError,
}


class _Rest:
    def __init__(self, target: Target) -> None:
        self._base = target.url.rstrip("/")
        self._tls = (target.tls or Tls()).context() if target.is_secure else None

    def _timed_out(self, terms: Terms) -> TimedOutError:
        return TimedOutError(f"No answer from {self._base} within {terms.timeout:g} s.")

    def _no_answer(self, error: Exception) -> NoAnswerError:
        return NoAnswerError(f"No answer from {self._base}: {error}")


class RestTransport(_Rest):
    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self._prefix = (urllib3.util.parse_url(self._base).path or "").rstrip("/")
        self._pool = PerProcess(self._open_pool)

    def send(self, call: Call[Any, Any], terms: Terms, data: bytes) -> bytes:
        try:
            response = self._pool.get().urlopen(
                call.http_method,
                self._prefix + call.path,
                body=_body(call, data),
                headers=_JSON | terms.headers,
                timeout=urllib3.Timeout(total=terms.timeout),
                redirect=False,
                # The path is relative, so checking its host would only parse it again.
                assert_same_host=False,
            )
        except urllib3.exceptions.NewConnectionError as error:  # urllib3 counts this as a timeout.
            raise self._no_answer(error) from error
        except urllib3.exceptions.TimeoutError as error:
            raise self._timed_out(terms) from error
        except urllib3.exceptions.HTTPError as error:
            raise self._no_answer(error) from error
        return _answer_in(response.status, response.headers, response.data)

    def stream(self, terms: Terms) -> nullcontext[Callable[[bytes], bytes]]:
        """REST has no streams, so each round is a request."""
        return nullcontext(partial(self.send, SETTLE_SPIN, terms))

    def close(self) -> None:
        if pool := self._pool.take():
            pool.close()

    def _open_pool(self) -> urllib3.HTTPConnectionPool:
        manager = urllib3.PoolManager(maxsize=_POOL_SIZE, retries=False, ssl_context=self._tls)
        return manager.connection_from_url(self._base)


class AsyncRestTransport(_Rest):
    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self._session = PerProcess(self._open_session)

    async def send(self, call: Call[Any, Any], terms: Terms, data: bytes) -> bytes:
        try:
            async with self._session.get().request(
                call.http_method,
                self._base + call.path,
                # aiohttp warns of a large body unless it can send it in pieces.
                data=BytesIO(data) if len(data) > _LARGE_BODY_BYTES else _body(call, data),
                headers=_JSON | terms.headers,
                timeout=aiohttp.ClientTimeout(total=terms.timeout),
                allow_redirects=False,
            ) as response:
                return _answer_in(response.status, response.headers, await response.read())
        except TimeoutError as error:
            raise self._timed_out(terms) from error
        except aiohttp.ClientError as error:
            failure = self._no_answer(error)
        # aiohttp's error is not chained, because its repr may show the request's headers.
        raise failure

    def stream(self, terms: Terms) -> nullcontext[Callable[[bytes], Awaitable[bytes]]]:
        return nullcontext(partial(self.send, SETTLE_SPIN, terms))

    async def close(self) -> None:
        if session := self._session.take():
            await session.close()

    def _open_session(self) -> aiohttp.ClientSession:
        connector = aiohttp.TCPConnector(
            ssl=self._tls or True, limit=0, keepalive_timeout=_KEEP_ALIVE_SECONDS
        )
        return aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())


def _body(call: Call[Any, Any], data: bytes) -> bytes | None:
    return data if call.http_method == "POST" else None


def _answer_in(status: int, headers: Mapping[str, str], body: bytes) -> bytes:
    if status == HTTPStatus.OK:
        return body
    try:
        problem = msgspec.json.decode(body, type=Problem)
    except msgspec.DecodeError:
        problem = Problem("", "", status, "The body is not Croupier's.", [])
    if problem.violations:
        raise identify(RefusedError(problem.violations), headers)
    error = _ERRORS.get(status, UnexpectedAnswerError)(f"HTTP {status}: {problem.detail}")
    if isinstance(error, NoAnswerError):
        with suppress(KeyError, ValueError, urllib3.exceptions.InvalidHeader):
            error.retry_after = urllib3.Retry().parse_retry_after(headers["retry-after"])
    raise identify(error, headers)
