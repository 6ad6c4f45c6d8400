"""Shares the event loop between settling and listening."""

import asyncio
from collections import deque
from collections.abc import Callable
from time import perf_counter, thread_time
from typing import Any, TypeVar

ResultT = TypeVar("ResultT")

_SLICE_SECONDS = 0.005
# After a slow request, the loop gets a few free passes: a new connection needs several to be answered.
_PAUSE_SHARE = 0.02
_SLOW_SECONDS = 0.03
_WARY_SECONDS = 10


class Turns:
    """Runs work in order of arrival, a slice at a time.

    The loop would otherwise settle a request from every busy connection before it looked at a health check.
    """

    def __init__(self) -> None:
        self._queue: deque[tuple[Callable[[], Any], asyncio.Future[Any]]] = deque()
        self._spent = self._wary_until = 0.0

    async def run(self, work: Callable[[], ResultT]) -> ResultT:
        if self._spent < _SLICE_SECONDS:
            return self._timed(work)
        result: asyncio.Future[ResultT] = asyncio.Future()
        self._queue.append((work, result))
        return await result

    async def run_unless_wary(self, work: Callable[[], ResultT]) -> ResultT | None:
        """For work that is usually quick. Once some proves slow, the rest gets None for a while."""

        def attempt() -> ResultT | None:
            if perf_counter() < self._wary_until:
                return None
            started = thread_time()
            result = work()
            if thread_time() - started > _SLOW_SECONDS:
                self._wary_until = perf_counter() + _WARY_SECONDS
            return result

        return await self.run(attempt)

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
