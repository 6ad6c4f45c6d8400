"""Decides when a writer's latest line is announced."""

from collections.abc import Callable
from threading import Lock
from time import monotonic

from croupier.record.lines import Checkpoint

# The manual promises five seconds. The rest is for a busy worker.
_INTERVAL_SECONDS = 3


class Checkpoints:
    """Safe between threads, so that a disk which stalls does not hold back the lines before the stall."""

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
