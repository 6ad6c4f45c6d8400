"""Remembers each path that has been read, so that a run can skip the files that have not changed."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from croupier.books.database import Books, Location, name_of
from croupier.books.findings import Code, Findings
from croupier.round_log.reader import FILE_ERRORS, cause_of

Kind = Literal["log", "checkpoints"]


@dataclass
class Source:
    """A path while it is being read."""

    id: int
    path: Path
    modified: int | None
    """When it was last changed. None for a pipe."""
    findings: Findings
    is_finished: bool = True

    def location(self, number: int | None = None) -> Location:
        return Location(name_of(self.path), number)

    def add_finding(self, code: Code, message: str, number: int | None = None, content: str = "") -> None:
        """The finding stands until the path is read again. `content` identifies what is wrong."""
        identity = number, content or message
        self.findings.add(f"source {self.id}", code, message, self.location(number), identity=identity)


def is_unchanged(books: Books, path: Path, kind: Kind) -> bool:
    """Whether the file has been read to its end, and has the size and time that it had then."""
    query = "select size, modified_ns from sources where path = ? and kind = ? and is_finished"
    with suppress(OSError):
        now = path.stat()
        return (now.st_size, now.st_mtime_ns) in books.execute(query, key_of(path), kind).fetchall()
    return False


def has_grown(books: Books, path: Path) -> bool:
    """Whether a file of the log has changed since it was read. A pipe has not."""
    query = "select path, size, modified_ns from sources where path = ? and kind = 'log'"
    return any(has_changed(*row) for row in books.execute(query, key_of(path)).fetchall())


@contextmanager
def reading(books: Books, findings: Findings, path: Path, kind: Kind) -> Iterator[Source]:
    """One transaction, so that the books take all of a file or none of it."""
    try:
        status = path.stat()
    except OSError:  # Opening it will report the error.
        status = None
    is_pipe = (status and not stat.S_ISREG(status.st_mode)) or path.parent in (Path("/dev"), Path("/dev/fd"))
    size, modified_ns = (status.st_size, status.st_mtime_ns) if status and not is_pipe else (None, None)
    with books.transaction():
        key = None if is_pipe else key_of(path)
        source_id = books.value("select id from sources where path = ? and kind = ?", key, kind)
        row = source_id, kind, key, name_of(path), size, modified_ns, books.now
        source_id = books.execute(
            "insert or replace into sources values (?, ?, ?, ?, ?, ?, ?, 0, 0)", *row
        ).lastrowid
        assert source_id
        source = Source(source_id, path, modified_ns and modified_ns // 1000, findings)
        findings.clear(f"source {source_id}")
        _forget_earlier_paths_of(books, findings, path)
        try:
            yield source
        except FILE_ERRORS as error:
            source.is_finished = False
            cause = cause_of(error)
            source.add_finding("unreadable", cause, content=f"{name_of(Path(path.name))} {size} {cause}")
        books.execute("update sources set is_finished = ? where id = ?", source.is_finished, source_id)


def _forget_earlier_paths_of(books: Books, findings: Findings, path: Path) -> None:
    """A file that was moved or compressed is judged where it lies now, and not twice."""
    query = """
        select distinct subject, path from findings join sources on sources.id = substr(subject, 8)
        where subject glob 'source *' and path is not null
    """
    for subject, earlier in books.execute(query).fetchall():
        is_same_name = Path(os.fsdecode(earlier)).name.removesuffix(".gz") == path.name.removesuffix(".gz")
        if is_same_name and not exists(earlier):
            findings.clear(subject)


def key_of(path: Path) -> bytes:
    """A container's files can be read below /proc/PID/root, but that link resolves to the wrong place."""
    resolved = os.fsencode(os.path.realpath(path))
    return resolved if exists(resolved) else os.fsencode(path.absolute())


def exists(key: bytes) -> bool:
    return os.path.exists(key)  # noqa: PTH110


def has_changed(key: bytes | None, size: int | None, modified_ns: int | None) -> bool:
    """Whether a source is still there, and is no longer as it was read."""
    with suppress(OSError):
        if key:
            now = Path(os.fsdecode(key)).stat()
            return (now.st_size, now.st_mtime_ns) != (size, modified_ns)
    return False
