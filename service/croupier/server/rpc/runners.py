"""The threads that run unary calls."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from threading import Thread, get_ident
from time import perf_counter
from typing import Any

# Few, because each may be reading a 16 MiB message that no quota knows of yet. More would also be slower.
_RUNNERS = 8
_LONGEST_TURN_SECONDS = 1


class Runners(ThreadPoolExecutor):
    """A fixed number of threads at work. One that has to wait long is replaced, so it holds up no other call.

    The standard pool cannot do that. It is the base class only because grpcio accepts no other.
    """

    def __init__(self) -> None:
        super().__init__()
        self._calls: SimpleQueue[tuple[Callable[..., Any], tuple[Any, ...]]] = SimpleQueue()
        self._busy_since: dict[int, float] = {}
        # grpcio uses the future only to count calls for a limit of its own, which is off.
        self._done: Future[Any] = Future()
        self._done.set_result(None)
        for _ in range(_RUNNERS):
            self._start()

    def submit(self, call: Callable[..., Any], /, *arguments: Any, **_: Any) -> Future[Any]:
        self._calls.put((call, arguments))
        return self._done

    def step_aside(self) -> None:
        """Called by a thread that is about to wait. It finishes its call, and then ends."""
        self._replace(get_ident())

    def replace_stalled(self) -> None:
        cutoff = perf_counter() - _LONGEST_TURN_SECONDS
        for thread, since in self._busy_since.copy().items():
            if since < cutoff:
                self._replace(thread)

    def _replace(self, thread: int) -> None:
        if self._busy_since.pop(thread, None) is not None:
            self._start()

    def _start(self) -> None:
        Thread(target=self._run, name="grpc-unary", daemon=True).start()

    def _run(self) -> None:
        thread = get_ident()
        while True:
            call, arguments = self._calls.get()
            self._busy_since[thread] = perf_counter()
            call(*arguments)  # grpcio catches whatever a handler raises.
            if self._busy_since.pop(thread, None) is None:
                return
