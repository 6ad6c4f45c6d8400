"""The files of one writer: when each starts and ends, and how the chain goes on past a disk error."""

import contextlib
import errno
import fcntl
import os
import secrets
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock
from time import monotonic

from croupier.game.table.catalog import Catalog
from croupier.round_log.chain import Entry, LastLine, NewLines
from croupier.round_log.lines import Checkpoint, hash_of

# A disk must have this much room beyond the write that failed, or readiness would come and go.
_SPARE_BYTES = 64 * 1024

# A file that is cut loses its lines at once, so the latest are kept in memory too.
_MOST_RECENT_BYTES = 16 * 2**20
_PIECE_BYTES = 2**20

# The manual promises a checkpoint every five seconds. A shorter time leaves slack for a busy worker.
_INTERVAL_SECONDS = 3


@dataclass(frozen=True, kw_only=True)
class LogSettings:
    directory: Path
    file_bytes: int
    file_seconds: float
    syncs: bool
    timeout_seconds: float


class CheckpointTimer:
    """Announces a writer's latest line every few seconds. Another thread does so while the disk stalls."""

    def __init__(self, announce: Callable[[Checkpoint], None]) -> None:
        self._announce = announce
        self._lock = Lock()
        self._unannounced: Checkpoint | None = None
        self._due = monotonic()

    def note(self, checkpoint: Checkpoint) -> None:
        """The checkpoint's line must be one that will never be taken back."""
        with self._lock:
            self._unannounced = checkpoint

    def announce_if_due(self) -> None:
        if monotonic() >= self._due:
            self.announce_now()

    def announce_now(self) -> None:
        with self._lock:
            if self._unannounced:
                self._announce(self._unannounced)
                self._unannounced, self._due = None, monotonic() + _INTERVAL_SECONDS


class LogFile:
    """Each `write` is followed by `keep` or by `take_back`.

    The file is locked while it is open, which tells an archiver to leave it. A crash releases the lock.
    """

    def __init__(self, path: Path, *, syncs: bool) -> None:
        self.path, self._syncs = path, syncs
        self.size = 0
        """The bytes that are kept."""
        self.has_failed_to_sync = False
        self._pending, self._written = b"", 0
        self._recent: deque[bytes] = deque()
        self._recent_bytes = 0
        self._descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL | os.O_APPEND, 0o600)
        with contextlib.suppress(OSError):  # Some network file systems have no locks.
            fcntl.flock(self._descriptor, fcntl.LOCK_EX)
        self._identity: os.stat_result | None = None

    def write(self, data: bytes) -> None:
        self._pending = data
        while self._written < len(data):
            self._written += os.write(self._descriptor, memoryview(data)[self._written :])

    def sync(self) -> None:
        if self._syncs:
            try:
                os.fsync(self._descriptor)
            except OSError:
                self.has_failed_to_sync = True
                raise

    def keep(self) -> None:
        self.size += self._written
        self._recent.append(self._pending)
        self._recent_bytes += self._written
        self._pending, self._written = b"", 0
        while self._recent_bytes > _MOST_RECENT_BYTES and len(self._recent) > 1:
            self._recent_bytes -= len(self._recent.popleft())

    def take_back(self) -> None:
        if self._written:
            # Counted from the end, since someone else may have cut the file just before the write.
            os.ftruncate(self._descriptor, max(0, os.fstat(self._descriptor).st_size - self._written))
            self._pending, self._written = b"", 0
            self.sync()

    def last_line_not_taken_back(self) -> bytes:
        """Empty if there is none. A reader takes a line as whole if it lacks only its line feed."""
        return self._pending[: self._written + 1].rpartition(b"\n")[0].rpartition(b"\n")[2]

    def is_in_place(self) -> bool:
        """False once someone else has moved, replaced, deleted, cut or added to the file."""
        self._identity = self._identity or os.fstat(self._descriptor)
        try:
            found = self.path.stat()
        except (FileNotFoundError, NotADirectoryError):
            return False
        return os.path.samestat(found, self._identity) and found.st_size == self.size + self._written

    def has_lost_lines(self) -> bool:
        """True if the file was deleted or truncated. False if it was only moved."""
        now = os.fstat(self._descriptor)
        return now.st_nlink == 0 or now.st_size < self.size

    def rescue_lines(self, preamble: Iterable[bytes]) -> Iterator[bytes]:
        """Yields all of a deleted file. For a truncated one, yields its header, rules and latest lines."""
        if os.fstat(self._descriptor).st_size >= self.size:
            for start in range(0, self.size, _PIECE_BYTES):
                yield os.pread(self._descriptor, min(_PIECE_BYTES, self.size - start), start)
        else:
            recent = b"".join(self._recent)
            yield b"".join(line for line in preamble if line not in recent) + recent

    def close(self) -> None:
        os.close(self._descriptor)

    def remove(self) -> None:
        with contextlib.suppress(OSError):
            self.take_back()
        with contextlib.suppress(OSError):
            self.close()
        self.path.unlink(missing_ok=True)


class FileSeries:
    """For one thread. Any method may wait for the disk, or raise OSError, which leaves the chain whole.

    `on_disturbed` is given a file that someone else changed, and the file of its rescued lines, if any.
    """

    def __init__(
        self,
        settings: LogSettings,
        catalog: Catalog,
        checkpoints: CheckpointTimer,
        on_disturbed: Callable[[Path, Path | None], None],
    ) -> None:
        self._settings, self._catalog = settings, catalog
        self._checkpoints, self._on_disturbed = checkpoints, on_disturbed
        # Process ids repeat between containers that share a directory.
        self._writer, self._number = secrets.token_hex(8), 0
        self._file: LogFile | None = None
        self._last_line, self._closes_at = LastLine(), 0.0
        self._failed_bytes = 0

    def append(self, entries: Sequence[Entry], confirm: Callable[[], bool]) -> None:
        """Writes all of the entries or none. They are taken back unless `confirm` then says to keep them."""
        # Whoever moves the file during the write may miss these lines, so the next file gets them instead.
        for _ in range(2):
            file, lines = self._usable_file(), NewLines(self._last_line)
            lines.add_records(entries, self._catalog)
            if self._write(file, lines.as_bytes()):
                if confirm():
                    self._keep(file, lines.last_line)
                else:
                    self._take_back(file)
                return
        raise OSError(errno.ESTALE, "Its files are changed as they are written")

    def tend(self) -> None:
        """Replaces a file that is full, old or disturbed, so that an idle worker does so too."""
        self._usable_file()

    def prove_writable(self) -> None:
        """Writes blanks and takes them back. If a crash leaves them behind, a reader skips them."""
        file = self._usable_file()
        if self._write(file, self._blanks()):
            self._take_back(file)
        self._failed_bytes = 0

    def finish(self) -> None:
        self._end(self._usable_file(), last=True)

    def _usable_file(self) -> LogFile:
        if self._file and not self._file.is_in_place():
            self._leave_disturbed(self._file)
        if self._file and self._is_due_to_end(self._file):
            self._end(self._file, last=False)
        return self._file or self._start_file()

    def _is_due_to_end(self, file: LogFile) -> bool:
        is_full_or_old = file.size >= self._settings.file_bytes or monotonic() >= self._closes_at
        return is_full_or_old and self._last_line.has_record

    def _start_file(self) -> LogFile:
        directory, syncs, number = self._settings.directory, self._settings.syncs, self._number + 1
        make_directory(directory, syncs=syncs)
        lines = NewLines(LastLine(hash=self._last_line.hash))
        lines.add_header(self._writer, number)
        name = f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{self._writer}-{number:06}.jsonl"
        file = LogFile(directory / name, syncs=syncs)
        try:
            file.write(lines.as_bytes())
            file.sync()
            file.keep()
            if syncs:
                sync_directory(directory)
            # Without this trial, a disk that takes headers and nothing more would gain a file at each retry.
            if self._failed_bytes:
                file.write(self._blanks())
                file.sync()
                file.take_back()
        except OSError:
            file.remove()
            raise
        self._file, self._number, self._last_line = file, number, lines.last_line
        self._closes_at = monotonic() + self._settings.file_seconds
        return file

    def _end(self, file: LogFile, *, last: bool) -> None:
        lines = NewLines(self._last_line)
        lines.add_end(last=last)
        try:
            if self._write(file, lines.as_bytes()):
                self._keep(file, lines.last_line)
        finally:
            self._close_file()

    def _leave_disturbed(self, file: LogFile) -> None:
        """The file gets no `end`: a copy may have been made already, which the next header must follow."""
        rescued = None
        try:
            if self._last_line.has_record and file.has_lost_lines():
                pieces = file.rescue_lines(self._last_line.preamble)
                rescued = self._rescue(pieces, file.path.with_suffix(".jsonl.rescued"))
        finally:
            self._on_disturbed(file.path, rescued)
            self._close_file()

    def _rescue(self, pieces: Iterable[bytes], path: Path) -> Path:
        make_directory(path.parent, syncs=self._settings.syncs)
        file = LogFile(path, syncs=self._settings.syncs)
        try:
            for piece in pieces:
                file.write(piece)
                file.keep()
            file.sync()
        finally:
            file.close()
        if self._settings.syncs:
            sync_directory(path.parent)
        return path

    def _write(self, file: LogFile, data: bytes) -> bool:
        """False if the file was disturbed meanwhile. Then, as after an error, the data is taken back."""
        try:
            file.write(data)
            if is_in_place := file.is_in_place():
                file.sync()
        except OSError:
            self._failed_bytes = self._failed_bytes or len(data)
            self._take_back(file)
            raise
        if not is_in_place:
            self._take_back(file)
        return is_in_place

    def _keep(self, file: LogFile, last_line: LastLine) -> None:
        file.keep()
        self._last_line = last_line
        self._checkpoints.note(
            Checkpoint("checkpoint", self._writer, self._number, last_line.sequence, last_line.hash or "")
        )

    def _take_back(self, file: LogFile) -> None:
        try:
            file.take_back()
        except OSError:
            # No line may follow a part of one, so a new file goes on from the last whole line in this one.
            if line := file.last_line_not_taken_back():
                self._last_line = LastLine(hash=hash_of(line))
            self._close_file()
        # After a failed sync, Linux may count the pages as written, so a later sync would prove nothing.
        if file.has_failed_to_sync:
            self._close_file()

    def _close_file(self) -> None:
        file, self._file = self._file, None
        if file:
            self._checkpoints.announce_now()
            file.close()

    def _blanks(self) -> bytes:
        return b" " * (self._failed_bytes + _SPARE_BYTES)


def make_directory(directory: Path, *, syncs: bool) -> None:
    missing = [each for each in (directory, *directory.parents) if not each.exists()]
    if missing:
        directory.mkdir(0o700, parents=True, exist_ok=True)
    for each in missing if syncs else ():
        sync_directory(each.parent)


def sync_directory(directory: Path) -> None:
    """Syncing a new file does not put its name on the disk."""
    descriptor = os.open(directory, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
