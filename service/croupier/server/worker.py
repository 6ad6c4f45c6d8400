"""One process that serves both doors until it is told to stop."""

import asyncio
import contextlib
import gc
import multiprocessing
import os
import sys
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import uvloop

from croupier.engine import Engine
from croupier.game.table.catalog import Catalog
from croupier.round_log.files import LogSettings
from croupier.round_log.lines import Checkpoint
from croupier.round_log.writer import RoundLog
from croupier.server import metrics
from croupier.server.dispatch import Dispatcher
from croupier.server.grpc.door import GrpcDoor
from croupier.server.logs import log, start_vital_task
from croupier.server.rest.door import RestDoor
from croupier.server.settings import Settings, StartupError
from croupier.server.standard_error import standard_error
from croupier.server.system import listen, stop_signals
from croupier.server.telemetry import Telemetry

# Python's thread switch interval. Behind a slow request, a health check waits this long about 20 times.
_SWITCH_SECONDS = 0.001
_SWEEP_SECONDS = 0.1


def run_worker(settings: Settings, catalog: Catalog, on_ready: Callable[[], None]) -> None:
    # Under this policy, a thread that wakes does not take the core only to wait for the interpreter's lock.
    # That makes gRPC about 6% faster. Some sandboxes refuse it.
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    sys.setswitchinterval(_SWITCH_SECONDS)
    uvloop.run(_serve(settings, catalog, on_ready))


async def _serve(settings: Settings, catalog: Catalog, on_ready: Callable[[], None]) -> None:
    stop = _stop_event()
    metrics.start(catalog.rule_sets)
    with contextlib.ExitStack() as on_exit:
        telemetry = Telemetry(settings)
        on_exit.callback(telemetry.stop)
        chores: list[Callable[[], None]] = [metrics.publish]
        if round_log := _start_round_log(settings, catalog):
            on_exit.callback(round_log.stop)
            chores.append(round_log.watch)

        engine = Engine(catalog, needs_round_ids=round_log is not None)
        engine.warm_up()
        dispatcher = Dispatcher(engine, round_log, settings)
        rest, grpc = RestDoor(dispatcher, telemetry, settings), GrpcDoor(dispatcher, telemetry, settings)
        # All that is loaded by now lives for good, so the garbage collector need not walk it again.
        gc.collect()
        gc.freeze()

        grpc.start()
        rest.start(listen(settings, "HTTP", settings.http_port, shared=settings.workers > 1))
        sweeping = start_vital_task(_sweep(rest.drop_stalled_clients, *grpc.chores, *chores))
        on_ready()
        await stop.wait()
        await asyncio.gather(rest.drain(), grpc.drain())
        sweeping.cancel()


def _stop_event() -> asyncio.Event:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in stop_signals():
        loop.add_signal_handler(number, stop.set)
    if parent := multiprocessing.parent_process():

        def on_orphaned() -> None:
            loop.remove_reader(parent.sentinel)
            stop.set()

        loop.add_reader(parent.sentinel, on_orphaned)
    return stop


async def _sweep(*chores: Callable[[], None]) -> None:
    """Repeats the chores, such as timing clients out. That is far cheaper than a timer for each request.

    A chore that fails is reported once, and is tried again with the others.
    """
    failing = set()
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        for chore in chores:
            try:
                chore()
            except Exception:
                if chore not in failing:
                    failing.add(chore)
                    log.exception("a chore failed", chore=chore.__qualname__)
            else:
                if chore in failing:
                    failing.remove(chore)
                    log.info("a chore works again", chore=chore.__qualname__)


def _start_round_log(settings: Settings, catalog: Catalog) -> RoundLog | None:
    if settings.round_log is None:
        return None
    log_settings = LogSettings(
        directory=settings.round_log,
        file_bytes=settings.round_log_file_mib * 2**20,
        file_seconds=settings.round_log_file_minutes * 60,
        syncs=settings.round_log_sync,
        timeout_seconds=settings.round_log_timeout,
    )
    round_log = RoundLog(log_settings, catalog, _RoundLogListener(settings.round_log))
    try:
        round_log.start()
    except OSError as error:
        raise StartupError(f"--round-log {settings.round_log}: {error.strerror}.") from None
    return round_log


class _RoundLogListener:
    def __init__(self, directory: Path) -> None:
        self._directory = str(directory)

    def on_error(self, error: OSError | None) -> None:
        metrics.set_round_log_failing(error is not None)
        if error:
            log.error("the round log cannot be written", directory=self._directory, cause=error.strerror)
        else:
            log.info("the round log is written again", directory=self._directory)

    def on_disturbed(self, file: Path, rescued: Path | None) -> None:
        event = "an open file of the round log was moved, changed or deleted"
        log.warning(event, file=str(file), rescued=rescued and str(rescued))

    def on_checkpoint(self, checkpoint: Checkpoint) -> None:
        """A checkpoint is printed at any log level. A later one of the same file may replace it."""
        entry = msgspec.structs.asdict(checkpoint) | {"level": "info", "timestamp": datetime.now(UTC)}
        standard_error.write_latest(checkpoint.file, msgspec.json.encode(entry) + b"\n")
