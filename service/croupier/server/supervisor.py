"""Keeps several workers running on the same two ports."""

import contextlib
import multiprocessing
import os
import signal
import socket
import tempfile
import time
from collections.abc import Callable
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

from croupier.game.table.catalog import Catalog
from croupier.server.logs import configure_logs, log
from croupier.server.settings import Settings, StartupError
from croupier.server.system import stop_signals

# gRPC does not survive a fork.
_PROCESSES = multiprocessing.get_context("spawn")
_RESTART_PAUSE_SECONDS = 0.2
_EXIT_SECONDS = 5


def supervise(settings: Settings, catalog: Catalog, on_ready: Callable[[], None]) -> None:
    try:
        metrics_dir = tempfile.TemporaryDirectory(prefix="croupier-metrics-")
    except OSError:
        raise StartupError(
            "Several workers need a writable directory for their metrics: set TMPDIR."
        ) from None
    with metrics_dir:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = metrics_dir.name
        _Supervisor(settings, catalog).run(on_ready)


class _Supervisor:
    def __init__(self, settings: Settings, catalog: Catalog) -> None:
        self._settings = settings
        # A replacement must settle by the same rules, even if the rule files have changed since.
        self._catalog = catalog
        self._workers: dict[int, BaseProcess] = {}
        self._stop, self._stop_signal = socket.socketpair()

    def run(self, on_ready: Callable[[], None]) -> None:
        for number in stop_signals():
            signal.signal(number, lambda *_: self._stop_signal.send(b"."))
        try:
            pipes = [self._spawn(slot) for slot in range(self._settings.workers)]
            for from_worker in pipes:
                if self._stop in wait([from_worker, self._stop]):
                    return
                if failure := _failure_in(from_worker):
                    raise StartupError(failure)
            on_ready()
            while self._stop not in wait([self._stop, *(each.sentinel for each in self._workers.values())]):
                self._replace_the_dead()
        finally:
            self._stop_workers()

    def _spawn(self, slot: int) -> Connection:
        from_worker, to_supervisor = _PROCESSES.Pipe(duplex=False)
        worker = _PROCESSES.Process(target=_work, args=(self._settings, self._catalog, slot, to_supervisor))
        worker.start()
        to_supervisor.close()
        self._workers[slot] = worker
        return from_worker

    def _replace_the_dead(self) -> None:
        if wait([self._stop], _RESTART_PAUSE_SECONDS):
            return
        for slot, worker in list(self._workers.items()):
            if worker.is_alive():
                continue
            log.warning("replacing a worker", worker=worker.pid, exit_code=worker.exitcode)
            try:
                from_worker = self._spawn(slot)
            except OSError as error:  # Processes or descriptors have run out. The others go on serving.
                log.error("a replacement failed", cause=error.strerror)
                continue
            if self._stop in wait([from_worker, self._stop]):
                return
            if failure := _failure_in(from_worker):
                log.error("a replacement failed", cause=failure)

    def _stop_workers(self) -> None:
        for worker in self._workers.values():
            worker.terminate()
        settings = self._settings
        allowed = settings.shutdown_delay + settings.shutdown_grace + settings.round_log_timeout
        deadline = time.monotonic() + allowed + _EXIT_SECONDS
        for worker in self._workers.values():
            worker.join(max(0, deadline - time.monotonic()))
            worker.kill()
            worker.join()


def _failure_in(from_worker: Connection) -> str:
    """Empty if the worker is serving."""
    with from_worker:
        try:
            return str(from_worker.recv())
        except EOFError:
            return "A worker died as it started."


def _work(settings: Settings, catalog: Catalog, slot: int, to_supervisor: Connection) -> None:
    # A terminal signals the whole group. Until the worker can drain, the supervisor's SIGTERM ends it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    configure_logs(settings.log_level)
    from prometheus_client import values

    # Metric files are named by slot, not by process id, so a replacement continues a worker's counts.
    values.ValueClass = values.MultiProcessValue(lambda: slot)  # type: ignore[no-untyped-call]
    from croupier.server.worker import run_worker  # The supervisor itself never loads the doors.

    def tell_supervisor(failure: str = "") -> None:
        # If the supervisor is gone, this worker is about to stop.
        with contextlib.suppress(BrokenPipeError):
            to_supervisor.send(failure)

    try:
        run_worker(settings, catalog, tell_supervisor)
    except StartupError as error:
        tell_supervisor(str(error))
