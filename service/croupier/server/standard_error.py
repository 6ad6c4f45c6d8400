"""Writes to standard error on a thread of its own, so that a reader who stops reading holds up nothing."""

import os
import select
import time
from collections import deque
from collections.abc import Callable
from threading import Condition, Thread

_DESCRIPTOR = 2
_MOST_QUEUED_BYTES = 2**20
# Lines gather for this long between writes, which spares a busy worker a change of thread for each call.
_GATHER_SECONDS = 0.01
_RETRY_SECONDS = 0.5
_EXIT_SECONDS = 2


class StandardError:
    """A process needs one. Every line ends with a line feed, and leaves whole."""

    def __init__(self) -> None:
        self._changed = Condition()
        self._queue: deque[bytes] = deque()
        self._queued_bytes = 0
        self._vital: dict[object, bytes] = {}
        self._is_within_a_line = False
        self._dropped = self._dropped_and_taken = 0

    def start(self, on_dropped: Callable[[int], None]) -> None:
        """`on_dropped` hears how many lines were lost, once writing has caught up."""
        Thread(target=self._keep_writing, args=(on_dropped,), name="standard-error", daemon=True).start()

    def write(self, line: bytes) -> None:
        """The line is dropped, and counted, if the queue is full."""
        with self._changed:
            if self._queued_bytes >= _MOST_QUEUED_BYTES:
                self._dropped += 1
                return
            if not self._queue:
                self._changed.notify_all()
            self._queue.append(line)
            self._queued_bytes += len(line)

    def write_latest(self, subject: object, line: bytes) -> None:
        """The line is never dropped, but a newer one on the same subject replaces it while it waits."""
        with self._changed:
            self._vital[subject] = line
            self._changed.notify_all()

    def take_dropped_count(self) -> int:
        """How many lines found the queue full, or could not be written, since this was last called."""
        count = self._dropped - self._dropped_and_taken
        self._dropped_and_taken += count
        return count

    def flush(self) -> None:
        """Waits only briefly, so that a process whose log nobody reads can still exit."""
        with self._changed:
            self._changed.wait_for(lambda: not (self._queued_bytes or self._vital), _EXIT_SECONDS)

    def _keep_writing(self, on_dropped: Callable[[int], None]) -> None:
        reported = 0
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._queue or self._vital)
            is_writable = all([self._write_vital_lines(), self._write_queued_lines()])
            has_room = is_writable and self._queued_bytes < _MOST_QUEUED_BYTES // 2
            if has_room and (unreported := self._dropped - reported):
                reported += unreported
                on_dropped(unreported)
            time.sleep(_GATHER_SECONDS if is_writable else _RETRY_SECONDS)

    def _write_vital_lines(self) -> bool:
        for subject, line in self._vital.copy().items():
            if not self._write(line):
                return False
            with self._changed:
                if self._vital[subject] is line:
                    del self._vital[subject]
                self._changed.notify_all()
        return True

    def _write_queued_lines(self) -> bool:
        with self._changed:
            lines, self._queue = self._queue, deque()
        is_writable = True
        while lines:
            # A pipe takes this much in one piece, so the lines of several workers do not mix.
            piece = lines.popleft()
            while lines and len(piece) + len(lines[0]) <= select.PIPE_BUF:
                piece += lines.popleft()
            # A slow reader may take minutes over a full queue, and vital lines must not wait for that.
            is_writable = self._write_vital_lines() and self._write(piece)
            with self._changed:
                self._dropped += 0 if is_writable else piece.count(b"\n")
                self._queued_bytes -= len(piece)
                self._changed.notify_all()
        return is_writable

    def _write(self, data: bytes) -> bool:
        if self._is_within_a_line:  # A full disk cut the last line short.
            data = b"\n" + data
        while data:
            try:
                written = os.write(_DESCRIPTOR, data)
            except BlockingIOError:  # Some parents hand over a pipe that does not block.
                select.select([], [_DESCRIPTOR], [])
            except OSError:
                return False
            else:
                self._is_within_a_line, data = not data.endswith(b"\n", 0, written), data[written:]
        return True


standard_error = StandardError()
