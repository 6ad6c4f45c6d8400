"""The one reader of round logs. It gives each record once, and finds where a file is not whole."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Final

from msgspec import Raw, Struct, json

from croupier.game.errors import RefusedError
from croupier.game.messages.answers import SettleSpinResponse
from croupier.game.messages.requests import SettleSpinRequest
from croupier.record.findings import Finding, Findings, Place
from croupier.record.findings import LogError as LogError
from croupier.record.lines import CHAINED_FORMAT, UNCHAINED_FORMAT, Header, Record, RulesLine, SettlementLine
from croupier.record.reading.chain import Chain, StoredFile
from croupier.record.reading.parsing import UNDECODABLE, CutShort, Garbled, Line, parsed_lines
from croupier.record.reading.paths import FILE_ERRORS, cause_of, log_files, numbered_lines
from croupier.record.reading.rulebook import MissingRulesError, Rulebook
from croupier.record.scratch import Scratch, scratch_database

OnProgress = Callable[[float, str], None]
"""Hears the share of the files that has been read, and a few words on the work."""

# The game trusts rules that have loaded, so damaged ones can raise any of the last three.
DAMAGE: Final = (*UNDECODABLE, MissingRulesError, RefusedError, ArithmeticError, LookupError, ValueError)

_LONG_LINE_BYTES = 2**16
_CUT_SHORT = "The last line was cut short, as by a crash."


class StoredRecord(Struct, gc=False):
    """A settlement or a draw, with where it stands."""

    id: int
    place: Place
    file: StoredFile
    rulebook: Rulebook
    record: Record[Raw]


def ignore(*_: object) -> None:
    """Stands in where the caller does not listen."""


class _Progress:
    def __init__(self, files: Sequence[Path], on_progress: OnProgress) -> None:
        self._total = sum(file.stat().st_size for file in files if file.is_file())
        self._on_progress, self._done, self.stage = on_progress, 0, ""

    def advance(self, size: int = 0) -> None:
        self._done += size
        share = min(1, self._done / self._total) if self._total else 0
        self._on_progress(share, f"{self._done >> 20:,} MiB read{self.stage}")


class Reader:
    """Made by `reading`. Whoever judges the records adds to the same findings and scratch database."""

    def __init__(
        self, files: Sequence[Path], findings: Findings, scratch: Scratch, progress: _Progress
    ) -> None:
        self._files, self._progress = files, progress
        self.findings, self.scratch, self.chain = findings, scratch, Chain(scratch, findings)

    def entries(self) -> Iterator[StoredRecord]:
        """Call this once."""
        for path in self._files:
            try:
                yield from self._entries_in(path)
            except FILE_ERRORS as error:
                self.findings.add("unreadable", cause_of(error), Place(str(path)))
        self._progress.stage = "; comparing the rounds"
        for file in self.chain.files:
            if file.cut_at:
                self.findings.add("open_end", _CUT_SHORT, file.cut_at)
        if not self.chain.files and not self.findings.problems:
            message = "There is no round log here. In a directory, a log's name ends in .jsonl or .jsonl.gz."
            self.findings.add("unreadable", message)

    def add_damage(self, error: Exception, place: Place) -> None:
        """Report one of DAMAGE, which the use of a record raised."""
        if isinstance(error, RefusedError):
            self.findings.add("answer_differs", f"Replay refuses: {error}", place)
        elif isinstance(error, MissingRulesError):
            self.findings.add("unreadable", "The file lacks this record's rules.", place)
        elif isinstance(error, UNDECODABLE):
            self.findings.add("unreadable", f"This line is not a record: {error}.", place)
        else:
            self.findings.add("unreadable", f"This record or its rules are damaged: {error!r}.", place)

    def _entries_in(self, path: Path) -> Iterator[StoredRecord]:
        name, number = str(path), 0
        file: StoredFile | None = None
        rulebook: Rulebook | None = None
        is_skipping = False
        for number, text, line in parsed_lines(numbered_lines(path, self._progress.advance)):
            place = Place(name, number)
            if len(text) > _LONG_LINE_BYTES:  # A whole batch of such lines' rows would fill the memory.
                self.scratch.flush()
            if isinstance(line, Header):
                file = self.chain.start(place, text, line) if self._can_read(line, place) else None
                rulebook, is_skipping = Rulebook(line.format), file is None
            elif isinstance(line, CutShort) and line.may_be_header and (not file or self.chain.has_ended):
                self.findings.add("open_end", _CUT_SHORT, place)
            elif not (file and rulebook):
                if not is_skipping:
                    self.findings.add("unreadable", _why_no_log(text, line), place)
                is_skipping = True
            elif isinstance(line, CutShort):
                self.chain.cut_short(place)
            else:
                line_id = self.chain.follow(place, text, line)
                if isinstance(line, RulesLine):
                    self._learn(rulebook, line, place)
                elif line_id and isinstance(line, Garbled):
                    self.findings.add("unreadable", f"This line is not a record: {line.cause}.", place)
                elif line_id and isinstance(line, Record):
                    yield StoredRecord(line_id, place, file, rulebook, line)
        if not number:
            self.findings.add("open_end", "This file is empty, as a crash can leave one.", Place(name))

    def _can_read(self, header: Header, place: Place) -> bool:
        if header.format not in (UNCHAINED_FORMAT, CHAINED_FORMAT):
            message = f"This log has format {header.format}, and this release reads 1 and 2."
        elif header.format == CHAINED_FORMAT and not (header.writer and header.file):
            message = "This header lacks its writer or its file's number."
        else:
            return True
        self.findings.add("unreadable", message, place)
        return False

    def _learn(self, rulebook: Rulebook, line: RulesLine[Raw], place: Place) -> None:
        try:
            rulebook.learn(bytes(line.table))
        except DAMAGE as error:
            self.findings.add("unreadable", f"These rules are damaged: {error}", place)


def _why_no_log(text: bytes, line: Line | Garbled | CutShort) -> str:
    if text.startswith(b"\x1f\x8b"):
        return "This is not a round log: it is compressed, and its name does not end in .gz."
    if text.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "This is not a round log: it was saved as UTF-16, and a log is UTF-8."
    if isinstance(line, Garbled) and text.startswith(b'{"type":"header"'):
        return f"This is not a round log: {line.cause}."
    return "This is not a round log: it does not start with a header."


@contextmanager
def reading(paths: Sequence[Path], on_progress: OnProgress = ignore) -> Iterator[Reader]:
    """Raises LogError if there is no room for temporary files."""
    findings = Findings()
    files = log_files(paths, findings)
    progress = _Progress(files, on_progress)
    with scratch_database(progress.advance) as scratch:
        yield Reader(files, findings, scratch, progress)


def logged_settlements(
    paths: Sequence[Path], on_note: Callable[[Finding], object] = ignore
) -> Iterator[tuple[SettleSpinRequest, SettleSpinResponse]]:
    """Each settlement's request and answer. The first problem is a LogError."""
    with reading(paths) as reader:
        for entry in reader.entries():
            if reader.findings.problems:
                break
            if isinstance(entry.record, SettlementLine):
                try:
                    request = json.decode(entry.record.request, type=SettleSpinRequest)
                    yield request, json.decode(entry.record.answer, type=SettleSpinResponse)
                except UNDECODABLE as error:
                    reader.add_damage(error, entry.place)
    if reader.findings.problems:
        raise LogError(reader.findings.problems.listed[0])
    for note in reader.findings.notes.listed:
        on_note(note)


def is_round_log(path: Path) -> bool:
    """A directory, or a file that starts with a header."""
    with suppress(*FILE_ERRORS):
        return any(
            isinstance(line, Header) for *_, line in islice(parsed_lines(numbered_lines(path, ignore)), 1)
        )
    return path.is_dir()
