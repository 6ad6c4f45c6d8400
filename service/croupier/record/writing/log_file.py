"""One file of the round log, while it is open for writing. Any call here may wait for the disk."""

import contextlib
import fcntl
import os
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

# A file that is cut loses its lines at once, so the latest are kept in memory too.
_MOST_RECENT_BYTES = 16 * 2**20
_PIECE_BYTES = 2**20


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
        """A file that was deleted or cut has. One that was only moved has not."""
        now = os.fstat(self._descriptor)
        return now.st_nlink == 0 or now.st_size < self.size

    def rescue_lines(self, preamble: Iterable[bytes]) -> Iterator[bytes]:
        """All of a deleted file. Of a cut one, the latest lines, after any of the preamble that they lack."""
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
