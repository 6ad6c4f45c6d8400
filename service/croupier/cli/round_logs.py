"""The parts that `replay`, `audit` and `report` share: their inputs, their books and their findings."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from json import dumps
from pathlib import Path
from typing import Any

import click
from msgspec import to_builtins

from croupier.books.audit import Inputs
from croupier.books.database import Books, BooksError, open_books
from croupier.books.findings import Findings, Status, counted
from croupier.cli.printing import as_text, progress_bar

STANDARD_INPUT = Path("/dev/stdin")

_MOST_IN_JSON = 1000
_ALWAYS_IN_JSON_OF_A_CODE = 10
_NOTES_OF_A_CODE = 5


class LogPath(click.Path):
    """A file, a pipe or a directory, or `-` for standard input."""

    def __init__(self) -> None:
        super().__init__(exists=True, path_type=Path)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(STANDARD_INPUT if value == "-" else value, param, ctx)


paths = click.argument("paths", nargs=-1, type=LogPath())
books = click.option(
    "--books",
    "books_path",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Keep what is read in this SQLite file, and read only what is new. PATHS may then be left out.",
)
reread = click.option(
    "--reread", is_flag=True, help="With --books, read even the files that have not changed."
)
checkpoints = click.option(
    "--checkpoints",
    type=LogPath(),
    multiple=True,
    help="A file or directory of the servers' standard error, with their checkpoints. May be repeated.",
)
accept = click.option(
    "--accept",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Problems that have been looked into. Each line is an id, a space and a reason.",
)
partial = click.option("--partial", "is_partial", is_flag=True, help="This is only a part of the log.")


@contextmanager
def working_on(books_path: Path | None, inputs: Inputs) -> Iterator[tuple[Books, Callable[[], None]]]:
    """Opens the books and shows progress. Also gives a function that ends the progress, before any output."""
    if not (inputs.paths or books_path):
        raise click.UsageError("Give the log's PATHS, or --books.")
    if [*inputs.paths, *inputs.checkpoints, *inputs.seeds].count(STANDARD_INPUT) > 1:
        raise click.UsageError("Standard input can be read only once, so give - for one file at most.")
    try:
        with ExitStack() as progress:
            show = progress.enter_context(progress_bar(total=1))
            with open_books(books_path, show) as opened:
                yield opened, progress.close
    except BooksError as error:
        raise click.ClickException(as_text(error)) from None


def as_logged(_: click.Context, __: click.Parameter, name: str | None) -> str | None:
    """An argument may be bytes that are not text. No logged name is, and SQLite would refuse them."""
    return name and name.encode(errors="backslashreplace").decode()


def say(text: object) -> None:
    """Anything in a log may be a caller's text."""
    click.echo(as_text(text))


def json_text(value: object) -> str:
    """The text is ASCII, since a round id may hold characters that drive a terminal."""
    return dumps(value, separators=(",", ":"))


def findings_as_json(findings: Findings) -> dict[str, object]:
    problems, unlisted_problems = _first_of(findings, "problem")
    notes, unlisted_notes = _first_of(findings, "note")
    return {
        "problems": problems,
        "unlisted_problems": unlisted_problems,
        "accepted": to_builtins(list(findings.listed("accepted"))),
        "notes": notes,
    } | ({"unlisted_notes": unlisted_notes} if unlisted_notes else {})


def _first_of(findings: Findings, status: Status) -> tuple[list[object], int]:
    """The findings to list, and the number of the others. A flood of one code never hides another code."""
    listed: list[object] = []
    seen = Counter[str]()
    for finding in findings.listed(status):
        seen[finding.code] += 1
        if len(listed) < _MOST_IN_JSON or seen[finding.code] <= _ALWAYS_IN_JSON_OF_A_CODE:
            listed.append(to_builtins(finding))
    return listed, seen.total() - len(listed)


def finding_lines(findings: Findings, only_notes: Collection[str] | None = None) -> Iterator[str]:
    """Problems come last, where a reader of a long output looks first."""
    counts, seen = findings.counts("note"), Counter[str]()
    for note in findings.listed("note"):
        if only_notes is not None and note.code not in only_notes:
            continue
        seen[note.code] += 1
        if seen[note.code] <= _NOTES_OF_A_CODE:
            yield f"Note: {note} [{note.code}]"
        elif seen[note.code] == counts[note.code]:
            yield f"Not listed: {counted(counts[note.code] - _NOTES_OF_A_CODE, 'more note')}. [{note.code}]"
    for each in findings.listed("accepted"):
        yield f"Accepted: {each} [{each.code}] (id {each.id}) Reason: {each.reason}"
    for each in findings.listed("problem"):
        yield f"Problem: {each} [{each.code}] (id {each.id})"
