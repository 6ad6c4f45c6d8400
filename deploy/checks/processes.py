"""Starts, awaits and stops the programs that the checks need."""

import socket
import subprocess
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Final, TypeVar

import httpx
from tenacity import Retrying, retry_if_exception_type, retry_if_not_result, stop_after_delay, wait_fixed

ResultT = TypeVar("ResultT")

DEPLOY: Final = Path(__file__).resolve().parents[1]
LOOPBACK: Final = "127.0.0.1"

_PATIENCE_SECONDS = 60


def output_of(*command: str | Path, stdin: str = "", environment: Mapping[str, str] | None = None) -> str:
    """Standard error is left to pytest, which shows it on a failure."""
    return subprocess.check_output(
        command, input=stdin, env=environment, text=True, timeout=_PATIENCE_SECONDS
    )


@contextmanager
def running(
    *command: str | Path, environment: Mapping[str, str] | None = None
) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(_PATIENCE_SECONDS)
            finally:
                process.kill()


def eventually(attempt: Callable[[], ResultT | None]) -> ResultT:
    """The first true result. A program that does not answer yet is tried again."""
    not_answering = retry_if_exception_type((httpx.TransportError, subprocess.CalledProcessError))
    result = Retrying(
        retry=retry_if_not_result(bool) | not_answering,
        stop=stop_after_delay(_PATIENCE_SECONDS),
        wait=wait_fixed(0.2),
        reraise=True,
    )(attempt)
    assert result
    return result


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return int(listener.getsockname()[1])
