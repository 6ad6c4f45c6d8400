"""One process that serves both doors until it is told to stop."""

import asyncio
import contextlib
import gc
import multiprocessing
import os
import sys
from collections.abc import Callable

import uvloop

from croupier.game.table.catalog import Catalog
from croupier.server import metrics
from croupier.server.admission import Admission
from croupier.server.evidence import Evidence
from croupier.server.housekeeping import start_vital_task, sweep
from croupier.server.metered_house import MeteredHouse
from croupier.server.ports import listen
from croupier.server.rest.door import RestDoor
from croupier.server.rpc.door import GrpcDoor
from croupier.server.settings import Settings
from croupier.server.signals import stop_signals

# A health check needs the interpreter some twenty times, and behind a slow request waits this long each time.
_SWITCH_SECONDS = 0.001


def run_worker(settings: Settings, catalog: Catalog, on_ready: Callable[[], None]) -> None:
    _let_threads_finish_their_turns()
    sys.setswitchinterval(_SWITCH_SECONDS)
    uvloop.run(_serve(settings, catalog, on_ready))


def _let_threads_finish_their_turns() -> None:
    """A woken thread that takes the core only waits for the interpreter. Without that, gRPC is 8% faster."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):  # Some sandboxes refuse.
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


async def _serve(settings: Settings, catalog: Catalog, on_ready: Callable[[], None]) -> None:
    stop = _stop_event()
    metrics.start(catalog.rule_sets)
    evidence = Evidence(settings, catalog)
    try:
        await _run_doors(settings, MeteredHouse(catalog, evidence), on_ready, stop)
    finally:
        evidence.stop()


async def _run_doors(
    settings: Settings, house: MeteredHouse, on_ready: Callable[[], None], stop: asyncio.Event
) -> None:
    admission = Admission(settings)
    house.warm_up()
    rest, grpc = RestDoor(house, admission, settings), GrpcDoor(house, admission, settings)
    # All that is loaded by now lives for good, so the garbage collector need not walk it again.
    gc.collect()
    gc.freeze()

    grpc.start()
    rest.start(listen(settings, "HTTP", settings.http_port, shared=settings.workers > 1))
    chores = rest.drop_stalled_clients, *grpc.chores, house.evidence.watch_round_log, metrics.publish
    sweeping = start_vital_task(sweep(*chores))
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
