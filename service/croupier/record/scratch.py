"""A temporary database for whatever grows with a log, since a year's rounds would not fit in memory."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

from croupier.record.findings import LogError

Insert = Callable[[Sequence[object]], object]

_ROWS_IN_A_BATCH = 100
_STEPS_BETWEEN_TICKS = 200_000
_STORAGE_ERRORS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN")


class Scratch:
    """Rows are inserted in batches, which saves a tenth of an audit's time."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._batches: dict[str, list[Sequence[object]]] = {}

    def table(self, name: str, *columns: str) -> Insert:
        """Create a table, and give the function that adds a row to it."""
        self._database.execute(f"create table {name} ({', '.join(columns)})")
        batch = self._batches[f"insert into {name} values ({', '.join('?' * len(columns))})"] = []

        def insert(row: Sequence[object]) -> None:
            batch.append(row)
            if len(batch) == _ROWS_IN_A_BATCH:
                self.flush()

        return insert

    def execute(self, statement: str, parameters: Sequence[object] = ()) -> sqlite3.Cursor:
        self.flush()
        return self._database.execute(statement, parameters)

    def look_up(self, query: str, key: object) -> Any:
        """The value that a query finds, or None. Rows that still wait in a batch are not seen."""
        row = self._database.execute(query, [key]).fetchone()
        return row and row[0]

    def flush(self) -> None:
        for statement, batch in self._batches.items():
            if batch:
                self._database.executemany(statement, batch)
                batch.clear()


@contextmanager
def scratch_database(on_tick: Callable[[], None]) -> Iterator[Scratch]:
    """SQLite calls `on_tick` while it works, which also lets Python notice Ctrl-C during a long query."""
    try:
        with closing(sqlite3.connect("")) as database:
            database.execute("pragma journal_mode = off")
            database.set_progress_handler(on_tick, _STEPS_BETWEEN_TICKS)
            yield Scratch(database)
    except sqlite3.OperationalError as error:
        # SQLite swallows the KeyboardInterrupt of its progress handler, and ends the query with this error.
        if error.sqlite_errorname == "SQLITE_INTERRUPT":
            raise KeyboardInterrupt from None
        if error.sqlite_errorname.startswith(_STORAGE_ERRORS):
            advice = "Set TMPDIR to a directory that can be written, with as much room as the log takes."
            raise LogError(f"A temporary file could not be written ({error}). {advice}") from None
        raise
