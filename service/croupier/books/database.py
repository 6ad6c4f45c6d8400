"""Opens the books, and gives the plain ways to read and write their tables."""

import os
import sqlite3
import struct
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from pathlib import Path
from typing import Any, Final, Literal, NamedTuple

from msgspec import Struct

FORMAT: Final = 1
LINES_IN_A_FILE: Final = 2**32
MINUTE: Final = 60_000_000

OnProgress = Callable[[float, str], None]
"""Hears the share of the files that has been read, and a few words on the work."""

_APPLICATION_ID = int.from_bytes(b"Crou")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_CACHE_KIB = 64 * 1024
_WAIT_SECONDS = 5
_STEPS_BETWEEN_TICKS = 200_000


class BooksError(Exception):
    """The work cannot go on. The message is one line for the operator."""


class Location(NamedTuple):
    file: str
    line: int | None = None

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"


class LogFile(Struct):
    """A row of the table `files`, which explains each field."""

    id: int
    header_hash: str
    writer: str | None
    number: int | None
    previous: str | None
    started_at: int
    predates_checkpoints: bool
    lines: int = 0
    checked_lines: int = 0
    is_reread: bool = True
    last_hash: str = ""
    ending: Literal["end", "last"] | None = None
    settlements: int = 0
    draws: int = 0
    unidentified: int = 0
    first_time: int | None = None
    last_time: int | None = None
    seen_at: int | None = None
    live_at: int | None = None
    unread_from: int | None = None

    def line_id(self, place: int) -> int:
        """The header's place is 1."""
        return self.id * LINES_IN_A_FILE + place


class Books:
    def __init__(self, database: sqlite3.Connection, on_progress: OnProgress, *, is_kept: bool) -> None:
        self._database, self._on_progress = database, on_progress
        self.is_kept = is_kept
        """False for temporary books, which no later run reads."""
        self.now = microseconds(datetime.now(UTC))
        self.total_bytes = self._bytes_read = 0
        self.stage = ""
        # The handler also lets Python notice Ctrl-C during a long query.
        database.set_progress_handler(self.show_progress, _STEPS_BETWEEN_TICKS)

    def execute(self, statement: str, *parameters: object) -> sqlite3.Cursor:
        return self._database.execute(statement, parameters)

    def insert(self, table: str, rows: Sequence[Sequence[object]], conflict: str = "abort") -> None:
        if rows:
            marks = ", ".join("?" * len(rows[0]))
            self._database.executemany(f"insert or {conflict} into {table} values ({marks})", rows)

    def value(self, query: str, *parameters: object) -> Any:
        """The first column of the first row, or None if there is no row."""
        row = self.execute(query, *parameters).fetchone()
        return row and row[0]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """After an error the connection is closed, which rolls the transaction back."""
        self.execute("begin")
        yield
        self.execute("commit")

    def files(self, condition: str = "true", *parameters: object) -> list[LogFile]:
        query = f"select * from files where {condition} order by writer, number, header_hash"
        return [LogFile(*row) for row in self.execute(query, *parameters)]

    def location(self, line_id: int) -> Location:
        query = "select name, number from lines join sources on sources.id = source where lines.id = ?"
        return Location(*self.execute(query, line_id).fetchone())

    def expect(self, paths: Iterable[Path]) -> None:
        """Adds to the bytes that are to be read."""
        self.total_bytes += sum(path.stat().st_size for path in paths if os.path.isfile(path))  # noqa: PTH113

    def show_progress(self, more_bytes: int = 0) -> None:
        self._bytes_read += more_bytes
        share = min(1, self._bytes_read / max(1, self.total_bytes))  # A pipe's size is not known.
        self._on_progress(share, f"{self._bytes_read >> 20:,} MiB read{self.stage}")


@contextmanager
def open_books(path: Path | None, on_progress: OnProgress) -> Iterator[Books]:
    """Holds the books for this run alone. With no path, they are temporary. Raises BooksError."""
    if path:
        _create_or_check(path)
    try:
        # SQLite takes an empty name for a temporary database, and a relative one could be `:memory:`.
        name = path.absolute() if path else ""
        with closing(sqlite3.connect(name, timeout=_WAIT_SECONDS, isolation_level=None)) as database:
            database.execute(f"pragma cache_size = -{_CACHE_KIB}")
            database.execute("pragma locking_mode = exclusive" if path else "pragma journal_mode = off")
            # This takes the lock. A commit would write an empty database, which lacks the books' mark.
            database.executescript("begin exclusive; rollback")
            if not database.execute("pragma user_version").fetchone()[0]:
                schema = files(__package__).joinpath("schema.sql").read_text(encoding="utf-8")
                marks = f"pragma application_id = {_APPLICATION_ID}; pragma user_version = {FORMAT};"
                database.executescript(f"begin; {schema} {marks} commit")
            yield Books(database, on_progress, is_kept=path is not None)
    except (sqlite3.DatabaseError, zlib.error) as error:
        raise _explained(error, path) from None


def _create_or_check(path: Path) -> None:
    """Reads SQLite's header directly, because SQLite may change a database merely by opening it."""
    try:
        with os.fdopen(os.open(path, os.O_RDONLY | os.O_CREAT, 0o600), "rb") as file:
            header = file.read(72)
    except OSError as error:
        raise BooksError(f"--books {path}: {error.strerror}.") from None
    if not header:
        path.chmod(0o600)  # The books name players.
        return
    magic, version, application = struct.unpack(">16s44xI4xI", header.ljust(72))
    if (magic, application) != (b"SQLite format 3\0", _APPLICATION_ID) or not version:
        raise BooksError(f"{path} is not Croupier's books, and was left unchanged. Name another file.")
    if version > FORMAT:
        raise BooksError(
            f"{path} has format {version}, and this release reads {FORMAT}. Use a newer release."
        )


def _explained(error: Exception, path: Path | None) -> BaseException:
    name: str = getattr(error, "sqlite_errorname", "")
    if name == "SQLITE_INTERRUPT":  # SQLite swallows the KeyboardInterrupt of its progress handler.
        return KeyboardInterrupt()
    if name.startswith("SQLITE_BUSY"):
        return BooksError(f"Another run is using {path}. Try again when it has ended.")
    if name.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")):
        if path is None:
            advice = "Set TMPDIR to a directory that can be written, with half as much room as the log takes."
            return BooksError(f"A temporary file could not be written ({error}). {advice}")
        advice = (
            "Nothing is lost. Check the room and the permissions there and in TMPDIR, and run this again."
        )
        return BooksError(f"{path} or a temporary file could not be written ({error}). {advice}")
    if path is None:
        return error
    return BooksError(
        f"{path} is damaged ({error}). Restore it from a backup, or make new books from the archive."
    )


def microseconds(time: datetime) -> int:
    return (time - _EPOCH) // _MICROSECOND


def moment(time: int) -> datetime:
    return _EPOCH + time * _MICROSECOND


def name_of(path: Path) -> str:
    """A path may be bytes that are not text, and neither SQLite nor JSON can hold those."""
    return os.fsencode(path).decode(errors="backslashreplace")
