"""Appends settlements and draws to one worker's files."""

import contextlib
import fcntl
import os
import secrets
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from threading import Lock
from typing import Any

from msgspec import Raw, json

from croupier import __version__
from croupier.game.messages.answers import DrawSpinResponse, SettleSpinResponse
from croupier.game.messages.requests import DrawSpinRequest, SettleSpinRequest
from croupier.game.table.catalog import Catalog
from croupier.record.format_1 import ResolvedTable
from croupier.record.lines import FORMAT, Draw, Header, PublicDrawRequest, Rules, Settlement

Exchange = tuple[SettleSpinRequest, SettleSpinResponse] | tuple[DrawSpinRequest, DrawSpinResponse]
_Names = tuple[str, str | None]

_LARGEST_TRIAL_BYTES = 64 * 1024
_encode_lines = json.Encoder().encode_lines


class UnloggedError(Exception):
    """The round log cannot be written, so the answer must not leave."""


class _File:
    """It is locked while it is open, which tells a shipper to leave it. A crash unlocks it too."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | os.O_APPEND, 0o600)
        self.size = self.lines = 0
        self.tables: set[_Names] = set()
        with contextlib.suppress(OSError):  # Some network file systems have no locks.
            fcntl.flock(self.descriptor, fcntl.LOCK_EX)

    def is_intact(self) -> bool:
        """An operator who needs room may delete it or empty it."""
        try:
            return self.path.stat().st_size >= self.size
        except FileNotFoundError:
            return False

    def write(self, data: bytes) -> None:
        written = os.write(self.descriptor, data)
        while written < len(data):
            written += os.write(self.descriptor, memoryview(data)[written:])


class RoundLog:
    """Safe between threads. `on_change` hears when writing starts to fail, and with None when it works."""

    def __init__(
        self, directory: Path, file_bytes: int, catalog: Catalog, on_change: Callable[[OSError | None], None]
    ) -> None:
        self._directory, self._file_bytes, self._catalog = directory, file_bytes, catalog
        self._on_change = on_change
        # Process ids repeat between containers that share a directory.
        self._writer, self._file_numbers = secrets.token_hex(4), count(1)
        self._lock = Lock()
        self._file: _File | None = None
        self._failed_bytes = 0
        self.fault: OSError | None = None

    def append(self, call: str, request_id: str, exchanges: Sequence[Exchange]) -> None:
        """Hand all of them to the operating system, or none and raise UnloggedError."""
        with self._lock:
            try:
                self._append(call, request_id, exchanges)
            except OSError as error:
                self._set_fault(error)
                raise UnloggedError from error
            if self.fault:
                self._set_fault(None)

    def tend(self) -> None:
        """Call this often. A worker that is not ready gets no calls, so none would find the fault gone."""
        with self._lock:
            try:
                if self._file and not self._file.is_intact():
                    self._close_file()
                if self._file is None or self.fault:
                    self._try_writing()
                    self._set_fault(None)
            except OSError as error:
                self._set_fault(error)

    def _append(self, call: str, request_id: str, exchanges: Sequence[Any]) -> None:
        file, now = self._file_with_room(), datetime.now(UTC)
        lines: list[object] = []
        new_tables: set[_Names] = set()
        for request, answer in exchanges:
            names = request.table.rule_set, request.table.payout_table
            if names not in file.tables and names not in new_tables:
                new_tables.add(names)
                lines.append(Rules(file.lines + len(lines) + 1, self._rules_of(*names)))
            sequence = file.lines + len(lines) + 1
            if type(answer) is DrawSpinResponse:
                public = PublicDrawRequest.of(request, answer)
                lines.append(Draw(sequence, now, request_id, call, public, answer))
            else:
                lines.append(Settlement(sequence, now, request_id, call, request, answer))
        self._add(file, lines)
        file.tables |= new_tables

    def _rules_of(self, rule_set: str, payout_table: str | None) -> Raw:
        rules = self._catalog.rule_sets[rule_set]
        payouts = self._catalog.payout_tables[payout_table or rules.payout_table]
        return Raw(ResolvedTable(rules, payouts).to_json())

    def _file_with_room(self) -> _File:
        if self._file and self._file.size >= self._file_bytes:
            self._close_file()
        if self._file is None:
            name = f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{self._writer}-{next(self._file_numbers):06}.jsonl"
            self._file = _File(self._directory / name)
        file = self._file
        if not file.lines:
            self._add(file, [Header(1, FORMAT, __version__, datetime.now(UTC))])
        return file

    def _add(self, file: _File, lines: list[object]) -> None:
        data = _encode_lines(lines)
        try:
            file.write(data)
        except OSError:
            self._failed_bytes = len(data)
            self._take_back(file)
            raise
        file.size += len(data)
        file.lines += len(lines)

    def _try_writing(self) -> None:
        """With blanks, which a reader skips if a crash leaves them."""
        file = self._file_with_room()
        try:
            file.write(b" " * min(self._failed_bytes, _LARGEST_TRIAL_BYTES))
        finally:
            self._take_back(file)

    def _take_back(self, file: _File) -> None:
        """No record may follow a part of a line."""
        try:
            os.ftruncate(file.descriptor, file.size)
        except OSError:
            self._close_file()

    def _close_file(self) -> None:
        file, self._file = self._file, None
        if file:
            os.close(file.descriptor)

    def _set_fault(self, fault: OSError | None) -> None:
        has_changed = (fault is None) != (self.fault is None)
        # A traceback would keep the round alive.
        self.fault = fault and OSError(fault.errno, fault.strerror)
        if has_changed:
            self._on_change(self.fault)
