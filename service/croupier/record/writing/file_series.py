"""The files of one writer: when each starts and ends, and how the chain goes on past a fault."""

import errno
import secrets
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from time import monotonic

from croupier.game.table.catalog import Catalog
from croupier.record.lines import Checkpoint, hash_of
from croupier.record.writing.checkpoints import Checkpoints
from croupier.record.writing.links import Entry, Links, Tip
from croupier.record.writing.log_file import LogFile, make_directory, sync_directory

# A disk must have this much room beyond the write that failed, or readiness would come and go.
_SPARE_BYTES = 64 * 1024


@dataclass(frozen=True, kw_only=True)
class LogSettings:
    directory: Path
    file_bytes: int
    file_seconds: float
    syncs: bool
    timeout_seconds: float


class FileSeries:
    """For one thread. Any method may wait for the disk, or raise OSError, which leaves the chain whole.

    `on_disturbed` is given a file that someone else changed, and the file of its rescued lines, if any.
    """

    def __init__(
        self,
        settings: LogSettings,
        catalog: Catalog,
        checkpoints: Checkpoints,
        on_disturbed: Callable[[Path, Path | None], None],
    ) -> None:
        self._settings, self._catalog = settings, catalog
        self._checkpoints, self._on_disturbed = checkpoints, on_disturbed
        # Process ids repeat between containers that share a directory.
        self._writer, self._number = secrets.token_hex(8), 0
        self._file: LogFile | None = None
        self._tip, self._closes_at = Tip(), 0.0
        self._failed_bytes = 0

    def append(self, entries: Sequence[Entry], confirm: Callable[[], bool]) -> None:
        """Writes all of the entries or none. They are taken back unless `confirm` then says to keep them."""
        # Whoever moves the file during the write may miss these lines, so the next file gets them instead.
        for _ in range(2):
            file, links = self._usable_file(), Links(self._tip)
            links.add_records(entries, self._catalog)
            if self._write(file, links.as_bytes()):
                if confirm():
                    self._keep(file, links.tip)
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
        return is_full_or_old and self._tip.has_record

    def _start_file(self) -> LogFile:
        directory, syncs, number = self._settings.directory, self._settings.syncs, self._number + 1
        make_directory(directory, syncs=syncs)
        links = Links(Tip(hash=self._tip.hash))
        links.add_header(self._writer, number)
        name = f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{self._writer}-{number:06}.jsonl"
        file = LogFile(directory / name, syncs=syncs)
        try:
            file.write(links.as_bytes())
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
        self._file, self._number, self._tip = file, number, links.tip
        self._closes_at = monotonic() + self._settings.file_seconds
        return file

    def _end(self, file: LogFile, *, last: bool) -> None:
        links = Links(self._tip)
        links.add_end(last=last)
        try:
            if self._write(file, links.as_bytes()):
                self._keep(file, links.tip)
        finally:
            self._close_file()

    def _leave_disturbed(self, file: LogFile) -> None:
        """The file gets no `end`: a copy may have been made already, which the next header must follow."""
        rescued = None
        try:
            if self._tip.has_record and file.has_lost_lines():
                lines = file.rescue_lines(self._tip.preamble)
                rescued = self._rescue(lines, file.path.with_suffix(".jsonl.rescued"))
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

    def _keep(self, file: LogFile, tip: Tip) -> None:
        file.keep()
        self._tip = tip
        self._checkpoints.note(
            Checkpoint("checkpoint", self._writer, self._number, tip.sequence, tip.hash or "")
        )

    def _take_back(self, file: LogFile) -> None:
        try:
            file.take_back()
        except OSError:
            # No line may follow a part of one, so a new file goes on from the last whole line in this one.
            if line := file.last_line_not_taken_back():
                self._tip = Tip(hash=hash_of(line))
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
