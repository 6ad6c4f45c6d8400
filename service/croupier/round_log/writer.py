"""Appends settlements and draws to the round log, on a thread of its own, since any disk call may stall.

The calls that arrive during one write share the next, and its sync.
"""

import errno
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from pathlib import Path
from threading import Condition, Thread
from time import monotonic
from typing import Protocol

from croupier.game.table.catalog import Catalog
from croupier.round_log.chain import Entry
from croupier.round_log.files import CheckpointTimer, FileSeries, LogSettings
from croupier.round_log.lines import Checkpoint

Receipt = Future[bool]
"""Becomes True once a call's rounds are logged. If it becomes False, the answer must not be sent."""

_IDLE_SECONDS = 0.1
_RETRY_SECONDS = 0.5
# These errors may be temporary, so a starting worker waits, not ready. Any other stops the start.
_TEMPORARY_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.ETIMEDOUT)
_REFUSED = Receipt()
_REFUSED.set_result(False)


class Listener(Protocol):
    """Any thread may call these, and none may wait."""

    def on_error(self, error: OSError | None) -> None:
        """Writing has started to fail or, with None, works again."""

    def on_disturbed(self, file: Path, rescued: Path | None) -> None: ...
    def on_checkpoint(self, checkpoint: Checkpoint) -> None: ...


class _Group:
    """The calls that share one write. An empty group stands for the writer's upkeep, which can stall too."""

    def __init__(self) -> None:
        self.began = monotonic()
        self.entries: list[Entry] = []
        self.receipt = Receipt()
        self.receipt.set_running_or_notify_cancel()  # One caller who leaves must not cancel it for the rest.


class RoundLog:
    """Safe between threads. Only `start` and `stop` wait, and no longer than the timeout."""

    def __init__(self, settings: LogSettings, catalog: Catalog, listener: Listener) -> None:
        self._timeout, self._listener = settings.timeout_seconds, listener
        self._checkpoints = CheckpointTimer(listener.on_checkpoint)
        self._files = FileSeries(settings, catalog, self._checkpoints, listener.on_disturbed)
        self._thread = Thread(target=self._keep_writing, name="round-log", daemon=True)
        self._changed = Condition()
        self._writing = _Group()
        self._waiting: _Group | None = None
        self._has_started = self._is_stopping = False
        self.error: OSError | None = None
        """While this is set, every call is refused. A trial write that succeeds clears it."""

    def start(self) -> None:
        """Raises OSError if the directory cannot be used at all."""
        with self._changed:
            self._thread.start()
            if not self._changed.wait_for(self._writing.receipt.done, self._timeout):
                self._fail(self._stall())
            if self.error and self.error.errno not in _TEMPORARY_ERRORS:
                raise self.error
            self._has_started = True
            if self.error:
                self._listener.on_error(self.error)

    def append(self, entries: Sequence[Entry]) -> Receipt:
        """Logs all of the entries or none."""
        with self._changed:
            if self.error or self._is_stopping:
                return _REFUSED
            if self._waiting is None:
                self._waiting = _Group()
                self._changed.notify()
            self._waiting.entries += entries
            return self._waiting.receipt

    def watch(self) -> None:
        """Call this often. It announces checkpoints and times calls out, even while the disk stalls."""
        self._checkpoints.announce_if_due()
        with self._changed:
            unfinished = self._waiting if self._writing.receipt.done() else self._writing
            if unfinished and monotonic() - unfinished.began > self._timeout:
                self._fail(self._stall())

    def stop(self) -> None:
        with self._changed:
            self._is_stopping = True
            self._changed.notify()
        self._thread.join(self._timeout)
        if self._thread.is_alive():
            self._fail(self._stall())
        self._checkpoints.announce_now()

    def _keep_writing(self) -> None:
        self._attempt(self._prove_writable)
        while self._take_next_group():
            if self._writing.entries:
                self._attempt(lambda: self._files.append(self._writing.entries, self._confirm))
            else:
                self._attempt(self._prove_writable if self.error else self._tend)
        self._attempt(self._files.finish)

    def _take_next_group(self) -> bool:
        with self._changed:
            self._writing.entries.clear()  # An idle worker holds no round.
            if not (self._waiting or self._is_stopping):
                self._changed.wait(_RETRY_SECONDS if self.error else _IDLE_SECONDS)
            self._writing, self._waiting = self._waiting or _Group(), None
            return bool(self._writing.entries) or not self._is_stopping

    def _attempt(self, work: Callable[[], None]) -> None:
        try:
            work()
        except OSError as error:
            self._fail(OSError(error.errno, error.strerror))  # A traceback would keep the rounds alive.

    def _prove_writable(self) -> None:
        self._files.prove_writable()
        self._confirm()

    def _tend(self) -> None:
        self._files.tend()
        self._confirm()

    def _confirm(self) -> bool:
        """False if the group's time ran out first. Its callers were then refused, so its lines must go."""
        with self._changed:
            if self._writing.receipt.done():
                return False
            self._set_error(None)
            self._writing.receipt.set_result(True)
            self._changed.notify_all()
            return True

    def _fail(self, error: OSError) -> None:
        with self._changed:
            self._set_error(error)
            for group in (self._writing, self._waiting):
                if group and not group.receipt.done():
                    group.receipt.set_result(False)
            self._waiting = None
            self._changed.notify_all()

    def _set_error(self, error: OSError | None) -> None:
        has_changed, self.error = (error is None) != (self.error is None), error
        if has_changed and self._has_started:
            self._listener.on_error(error)

    def _stall(self) -> OSError:
        return OSError(errno.ETIMEDOUT, f"The disk has not answered for {self._timeout:g} s")
