"""Structured logs on standard error: JSON, unless that is a terminal."""

import asyncio
import atexit
import logging
import os
import sys
import threading
from collections.abc import Coroutine
from typing import Any, NoReturn

import structlog
from structlog.typing import Processor

from croupier.server.standard_error import standard_error

log: structlog.stdlib.BoundLogger = structlog.get_logger("croupier")


class _QueuedHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        try:
            text = self.format(record)
        except Exception:  # The standard handlers would print this error straight to standard error.
            log.exception("a line of the log could not be formatted", logger=record.name)
        else:
            standard_error.write(f"{text}\n".encode(errors="backslashreplace"))


def configure_logs(level: str) -> None:
    """Call this once in each process."""
    shared: list[Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper("iso"),
        structlog.processors.CallsiteParameterAdder([structlog.processors.CallsiteParameter.PROCESS]),
        # Tracebacks are plain text, since the richer formats print local variables, which hold bets.
        structlog.processors.format_exc_info,
    ]
    renderer: Processor = (
        structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
        if sys.stderr.isatty()
        else structlog.processors.JSONRenderer()
    )
    handler = _QueuedHandler()
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(renderer, foreign_pre_chain=shared))
    logging.basicConfig(level=level.upper(), handlers=[handler], force=True)
    logging.captureWarnings(True)
    # Below this level uvicorn narrates its life cycle, and writes a line for each malformed request.
    logging.getLogger("uvicorn").setLevel(logging.ERROR)
    structlog.configure(
        processors=[*shared, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
    )
    sys.unraisablehook = lambda ignored: log.error("an error was ignored", exc_info=ignored.exc_value)
    threading.excepthook = lambda death: die("a thread died", death.exc_value)
    standard_error.start(lambda count: log.warning("lines of this log were dropped", lines=count))
    atexit.register(standard_error.flush)


def die(event: str, cause: BaseException | None) -> NoReturn:
    """Ends the process, so that it is replaced. Draining could wait for ever on the part that has died."""
    try:
        log.error(event, exc_info=cause)
        standard_error.flush()
    finally:
        os._exit(1)


def start_vital_task(work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
    """An ordinary task that raises ends in silence. This one takes the worker with it."""

    def check(task: asyncio.Task[None]) -> None:
        if not task.cancelled() and task.exception():
            die("a task died", task.exception())

    task = asyncio.create_task(work)
    task.add_done_callback(check)
    return task
