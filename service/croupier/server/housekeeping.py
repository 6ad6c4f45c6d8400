"""The chores that a worker repeats for as long as it runs."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from croupier.server.logs import die, log

_SWEEP_SECONDS = 0.1


def start_vital_task(work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
    """An ordinary task that raises ends in silence. This one takes the worker with it."""

    def check(task: asyncio.Task[None]) -> None:
        if not task.cancelled() and task.exception():
            die("a task died", task.exception())

    task = asyncio.create_task(work)
    task.add_done_callback(check)
    return task


async def sweep(*chores: Callable[[], None]) -> None:
    """One sweep for all clients is far cheaper than a timer for each request.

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
