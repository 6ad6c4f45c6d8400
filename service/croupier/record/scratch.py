"""A temporary database for whatever grows with a log, since a year's rounds would not fit in memory."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial

from croupier.record.findings import LogError

Insert = Callable[[Sequence[object]], object]

_STEPS_BETWEEN_TICKS = 200_000
_STORAGE_ERRORS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN")


class Scratch(sqlite3.Connection):
    def table(self, name: str, *columns: str) -> Insert:
        """Create a table, and give the function that adds a row to it."""
        self.execute(f"create table {name} ({', '.join(columns)})")
        return partial(self.execute, f"insert into {name} values ({', '.join('?' * len(columns))})")


@contextmanager
def scratch_database(on_tick: Callable[[], None]) -> Iterator[Scratch]:
    """SQLite calls `on_tick` while it works, which also lets Python notice Ctrl-C during a long query."""
    try:
        with closing(sqlite3.connect("", factory=Scratch)) as scratch:
            scratch.execute("pragma journal_mode = off")
            scratch.set_progress_handler(on_tick, _STEPS_BETWEEN_TICKS)
            yield scratch
    except sqlite3.OperationalError as error:
        # SQLite swallows the KeyboardInterrupt of its progress handler, and ends the query with this error.
        if error.sqlite_errorname == "SQLITE_INTERRUPT":
            raise KeyboardInterrupt from None
        if error.sqlite_errorname.startswith(_STORAGE_ERRORS):
            advice = "Set TMPDIR to a directory that can be written, with room for half of the log."
            raise LogError(f"A temporary file could not be written ({error}). {advice}") from None
        raise
