"""Carries bytes through the REST door."""

from http import HTTPStatus
from io import BytesIO
from typing import Any

import aiohttp
import msgspec
import urllib3

from croupier.api.answers import Problem
from croupier.api.calls import Call
from croupier_client.errors import (
    AuthenticationError,
    CroupierError,
    NoAnswerError,
    OverloadedError,
    RefusedError,
    TimedOutError,
    UnexpectedAnswerError,
)
from croupier_client.target import Target, Tls

_POOL_SIZE = 32
_LARGE_BODY_BYTES = 2**20
# Below the server's own limit on idle connections, so that it never closes one that is being reused.
_KEEP_ALIVE_SECONDS = 10
# Some of these come from a proxy in front of the server.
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
        self._target = target
        self._base = target.url.rstrip("/")
        self._headers = {"content-type": "application/json", **target.headers}
        self._tls = (target.tls or Tls()).context() if target.is_secure else None

    def _timed_out(self) -> TimedOutError:
        return TimedOutError(f"No answer from {self._base} within {self._target.timeout:g} s.")

    def _no_answer(self, error: Exception) -> NoAnswerError:
        return NoAnswerError(f"No answer from {self._base}: {error}")


class RestTransport(_Rest):
    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self._pool = urllib3.PoolManager(
            maxsize=_POOL_SIZE,
            headers=self._headers,
            retries=False,
            timeout=urllib3.Timeout(total=target.timeout),
            ssl_context=self._tls,
        )

    def send(self, call: Call[Any, Any], data: bytes) -> bytes:
        try:
            response = self._pool.request(call.http_method, self._base + call.path, body=_body(call, data))
        except urllib3.exceptions.NewConnectionError as error:  # urllib3 files this under its timeouts.
            raise self._no_answer(error) from error
        except urllib3.exceptions.TimeoutError as error:
            raise self._timed_out() from error
        except urllib3.exceptions.HTTPError as error:
            raise self._no_answer(error) from error
        return _answer_in(response.status, response.data)

    def close(self) -> None:
        self._pool.clear()


class AsyncRestTransport(_Rest):
    _session: aiohttp.ClientSession | None = None

    async def send(self, call: Call[Any, Any], data: bytes) -> bytes:
        # A session belongs to an event loop, so it waits for the first call.
        session = self._session = self._session or self._open_session()
        # aiohttp warns of a large body unless it can send it in pieces.
        body = BytesIO(data) if len(data) > _LARGE_BODY_BYTES else _body(call, data)
        try:
            async with session.request(
                call.http_method, self._base + call.path, data=body, allow_redirects=False
            ) as response:
                return _answer_in(response.status, await response.read())
        except TimeoutError as error:
            raise self._timed_out() from error
        except aiohttp.ClientError as error:
            raise self._no_answer(error) from error

    async def close(self) -> None:
        if self._session:
            await self._session.close()
            self._session = None

    def _open_session(self) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                ssl=self._tls or True, limit=0, keepalive_timeout=_KEEP_ALIVE_SECONDS
            ),
            headers=self._headers,
            timeout=aiohttp.ClientTimeout(total=self._target.timeout),
            cookie_jar=aiohttp.DummyCookieJar(),
        )


def _body(call: Call[Any, Any], data: bytes) -> bytes | None:
    return data if call.http_method == "POST" else None


def _answer_in(status: int, body: bytes) -> bytes:
    if status == HTTPStatus.OK:
        return body
    try:
        problem = msgspec.json.decode(body, type=Problem)
    except msgspec.DecodeError:
        problem = Problem("", "", status, "The body is not Croupier's.", [])
    if problem.violations:
        raise RefusedError(problem.violations)
    raise _ERRORS.get(status, UnexpectedAnswerError)(f"HTTP {status}: {problem.detail}")
