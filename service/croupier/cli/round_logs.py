"""The parts that `replay`, `audit` and `report` share: their paths, their progress and their findings."""

from collections.abc import Iterator
from contextlib import contextmanager
from json import dumps
from pathlib import Path
from typing import Any

import click
from msgspec import to_builtins

from croupier.cli.printing import as_text, progress_bar
from croupier.record.findings import Findings, LogError, counted
from croupier.record.reading.progress import OnProgress

STANDARD_INPUT = Path("/dev/stdin")


class LogPath(click.Path):
    """A file, a pipe or a directory, or `-` for standard input."""

    def __init__(self, *, dir_okay: bool = True) -> None:
        super().__init__(exists=True, dir_okay=dir_okay, path_type=Path)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(STANDARD_INPUT if value == "-" else value, param, ctx)


paths = click.argument("paths", nargs=-1, required=True, type=LogPath())


@contextmanager
def reading_progress() -> Iterator[OnProgress]:
    """Shows progress, and turns a LogError into the command's message."""
    try:
        with progress_bar(total=1) as show:
            yield show
    except LogError as error:
        raise click.ClickException(as_text(error)) from None


def say(text: object) -> None:
    """Anything in a log may be a caller's text."""
    click.echo(as_text(text))


def json_text(value: object) -> str:
    """The text is ASCII, since a round id may hold characters that drive a terminal."""
    return dumps(value, separators=(",", ":"))


def findings_as_json(findings: Findings) -> dict[str, object]:
    return {
        "problems": to_builtins(findings.problems.listed),
        "unlisted_problems": findings.problems.unlisted,
        "notes": to_builtins(findings.notes.listed),
    } | ({"unlisted_notes": findings.notes.unlisted} if findings.notes.unlisted else {})


def finding_lines(findings: Findings) -> Iterator[str]:
    """Problems come last, where a reader of a long output looks first."""
    for noun, listing in ("note", findings.notes), ("problem", findings.problems):
        for finding in listing.listed:
            yield f"{noun.capitalize()}: {finding} [{finding.code}]"
        if listing.unlisted:
            yield f"Not listed: {counted(listing.unlisted, f'more {noun}')}."
