"""Prints tables, remarks and progress as plain text."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from math import inf
from time import monotonic

import click

from croupier.messages.errors import RefusedError

_SECONDS_BETWEEN_BARS = 0.1
_SECONDS_BETWEEN_LINES = 1


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[object]], unless_empty: Container[str] = ()
) -> None:
    """A heading that starts with `>` aligns its column right. No cell is cut or wrapped: it may be money.

    A column named in `unless_empty` is left out when all of its cells are 0 or empty.
    """
    columns = [
        _padded(heading, cells)
        for heading, *cells in zip(headings, *rows, strict=True)
        if any(cells) or heading.removeprefix(">") not in unless_empty
    ]
    for line in zip(*columns, strict=True):
        click.echo("  ".join(line).rstrip())


def _padded(heading: str, cells: Iterable[object]) -> list[str]:
    from rich.cells import cell_len

    texts = [heading.removeprefix(">"), *map(as_text, cells)]
    width = max(map(cell_len, texts))
    texts.insert(1, "-" * width)
    gaps = ((text, " " * (width - cell_len(text))) for text in texts)
    return [gap + text if heading.startswith(">") else text + gap for text, gap in gaps]


def as_text(value: object) -> str:
    """Escapes control characters, so that a player's name cannot move the cursor or forge a row."""
    text = "" if value is None else str(value)
    return text if text.isprintable() else repr(text)[1:-1]


def remark(message: object) -> None:
    """A line on standard error."""
    click.echo(f"croupier: {as_text(message)}", err=True)


def print_refusal(error: RefusedError) -> None:
    for violation in error.violations:
        remark(f"{violation} ({violation.reason})")


@contextmanager
def progress_bar(total: float, status: str = "") -> Iterator[Callable[[float, str], None]]:
    """Gives a function to call with how much is done, and a few words on it.

    Standard error gets a bar if it is a terminal, and otherwise a line each second.
    """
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
