"""Shares the event loop between settling and listening."""

import asyncio
from collections import deque
from collections.abc import Callable
from time import perf_counter
from typing import Any, TypeVar

ResultT = TypeVar("ResultT")

_SLICE_SECONDS = 0.005
# After a slow request, the loop gets a few free passes: a new connection needs several to be answered.
_PAUSE_SHARE = 0.02


class Turns:
    """Runs work in order of arrival, a slice at a time.

    The loop would otherwise settle a request from every busy connection before it looked at a health check.
    """

    def __init__(self) -> None:
        self._queue: deque[tuple[Callable[[], Any], asyncio.Future[Any]]] = deque()
        self._spent = 0.0

    async def run(self, work: Callable[[], ResultT]) -> ResultT:
        if self._spent < _SLICE_SECONDS:
            return self._timed(work)
        result: asyncio.Future[ResultT] = asyncio.Future()
        self._queue.append((work, result))
        return await result

    def _timed(self, work: Callable[[], ResultT]) -> ResultT:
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
