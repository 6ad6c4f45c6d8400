"""Progress on standard error: a bar on a terminal, and elsewhere a line each second."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import inf
from time import monotonic

_SECONDS_BETWEEN_BARS = 0.1
_SECONDS_BETWEEN_LINES = 1


@contextmanager
def progress_bar(total: float, status: str = "") -> Iterator[Callable[[float, str], None]]:
    """Gives a function to call with how much is done, and a few words on it."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress

    console = Console(stderr=True)
    is_terminal, columns = console.is_terminal, (BarColumn(), "{task.description}")
    pause = _SECONDS_BETWEEN_BARS if is_terminal else _SECONDS_BETWEEN_LINES
    with Progress(
        *columns, console=console, auto_refresh=False, transient=True, disable=not is_terminal
    ) as bar:
        task, due = bar.add_task(status, total=total), monotonic() + pause

        def show(done: float, status: str) -> None:
            nonlocal due
            if monotonic() < due:
                return
            due = monotonic() + pause
            bar.update(task, completed=done, description=status, refresh=True)
            if not is_terminal:
                console.print(status)

        yield show
        due = inf  # The work may go on calling `show` while its result is printed.
