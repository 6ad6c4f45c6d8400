"""The one reader of round logs. It gives each record once, and finds where a file is not whole."""

from codecs import BOM_UTF8
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Final

from msgspec import Raw, Struct, json

from croupier.messages.answers import SettleSpinResponse
from croupier.messages.errors import RefusedError
from croupier.messages.requests import SettleSpinRequest
from croupier.record.findings import Findings, Place
from croupier.record.findings import LogError as LogError
from croupier.record.reading.chain import Chain
from croupier.record.reading.index import LineIndex, StoredFile
from croupier.record.reading.parsing import CUT_SHORT, UNDECODABLE, CutShort, Parsed, joined_files, why_no_log
from croupier.record.reading.paths import FILE_ERRORS, cause_of, log_files, numbered_lines
from croupier.record.reading.progress import OnProgress, Progress, ignore
from croupier.record.reading.rulebook import MissingRulesError, Rulebook
from croupier.record.scratch import Scratch, scratch_database
from croupier.round_log.lines import Header, Record, RulesLine, SettlementLine

# The game trusts rules that have loaded, so damaged ones can raise any of the last three.
DAMAGE: Final = (*UNDECODABLE, MissingRulesError, RefusedError, ArithmeticError, LookupError, ValueError)

_LONG_LINE_BYTES = 2**16


class StoredRecord(Struct, gc=False):
    """A settlement or a draw, with where it stands. Scratch tables name its line by `id`."""

    id: int
    place: Place
    header: Header
    rulebook: Rulebook
    record: Record[Raw]


class Reader:
    """Made by `reading`. Whoever judges the records adds to the same findings and scratch database."""

    def __init__(self, paths: Sequence[Path], scratch: Scratch, progress: Progress) -> None:
        self._paths, self._progress, self._index = paths, progress, LineIndex(scratch)
        self.findings, self.scratch = Findings(), scratch

    def entries(self) -> Iterator[StoredRecord]:
        """Call this once."""
        paths = log_files(self._paths, self.findings)
        self._progress.expect(sum(map(_size_of, paths)))
        for path in paths:
            with self._reporting_errors_of(path):
                yield from self._entries_in(path)
        self._progress.has_read_all = True
        for file in self.files:
            if file.cut_at:
                self.findings.add("open_end", CUT_SHORT, file.cut_at)
        if not self.files and not self.findings.problems:
            message = "There is no round log here. In a directory, a log's name ends in .jsonl or .jsonl.gz."
            self.findings.add("unreadable", message)

    @property
    def files(self) -> Collection[StoredFile]:
        return self._index.files.values()

    def place_of(self, line_id: int) -> Place:
        return self._index.place_of(line_id)

    def text_lines(self, path: Path) -> Iterator[tuple[int, bytes]]:
        """The numbered lines of a file that goes with a log, whatever their endings."""
        self._progress.expect(_size_of(path))
        with self._reporting_errors_of(path):
            texts = (text.removeprefix(BOM_UTF8) for _, text in numbered_lines(path, self._progress.advance))
            yield from enumerate((line for text in texts for line in text.splitlines()), 1)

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
        place = Place(str(path))
        for (number, text, first), others in joined_files(numbered_lines(path, self._progress.advance)):
            place = Place(place.file, number)
            if isinstance(first, CutShort) and first.may_be_header:
                self.findings.add("open_end", CUT_SHORT, place)
            elif cause := why_no_log(text, first):
                self.findings.add("unreadable", cause, place)
            elif isinstance(first, Header):
                yield from self._entries_of(
                    Chain(self._index, self.findings, place, text, first), place.file, others
                )
        if place.line is None:
            self.findings.add("open_end", "This file is empty, as a crash can leave one.", place)

    def _entries_of(self, chain: Chain, path: str, lines: Iterator[Parsed]) -> Iterator[StoredRecord]:
        header = chain.file.header
        rulebook = Rulebook(header.format)
        for number, text, line in lines:
            place = Place(path, number)
            if isinstance(line, CutShort):
                chain.stop_short(place, line)
            elif (line_id := chain.follow(place, text, line)) and isinstance(line, Record):
                yield StoredRecord(line_id, place, header, rulebook, line)
            elif isinstance(line, RulesLine):
                try:
                    rulebook.learn(bytes(line.table))
                except DAMAGE as error:
                    self.findings.add("unreadable", f"These rules are damaged: {error}", place)
            if len(text) > _LONG_LINE_BYTES:  # A whole batch of such lines' rows would fill the memory.
                self.scratch.flush()

    @contextmanager
    def _reporting_errors_of(self, path: Path) -> Iterator[None]:
        try:
            yield
        except FILE_ERRORS as error:
            self.findings.add("unreadable", cause_of(error), Place(str(path)))


def _size_of(path: Path) -> int:
    """A file that cannot be read is reported when it is opened."""
    with suppress(OSError):
        return path.stat().st_size
    return 0


@contextmanager
def reading(paths: Sequence[Path], on_progress: OnProgress = ignore) -> Iterator[Reader]:
    """Raises LogError if there is no room for temporary files."""
    progress = Progress(on_progress)
    with scratch_database(progress.advance) as scratch:
        yield Reader(paths, scratch, progress)


def logged_settlements(
    paths: Sequence[Path], warn: Callable[[str], object] = ignore
) -> Iterator[tuple[SettleSpinRequest, SettleSpinResponse]]:
    """Each settlement's request and answer, to be sent again. Anything unreadable is a LogError.

    A broken chain is only a warning, since a log may have had its players' ids changed for a test.
    """
    with reading(paths) as reader:
        problems = reader.findings.problems
        for entry in reader.entries():
            if problems.counts["unreadable"]:
                break
            if isinstance(entry.record, SettlementLine):
                try:
                    request = json.decode(entry.record.request, type=SettleSpinRequest)
                    yield request, json.decode(entry.record.answer, type=SettleSpinResponse)
                except UNDECODABLE as error:
                    reader.add_damage(error, entry.place)
    if unreadable := next((each for each in problems.listed if each.code == "unreadable"), None):
        raise LogError(unreadable)
    for listing in filter(None, (problems, reader.findings.notes)):
        more = len(listing) - 1
        warn(f"{listing.listed[0]}{f' `croupier replay` finds {more:,} more.' if more else ''}")


def is_round_log(path: Path) -> bool:
    """A directory, or a file that starts with a header."""
    with suppress(*FILE_ERRORS):
        for (_, _, first), _ in joined_files(numbered_lines(path, ignore)):
            return isinstance(first, Header)
    return path.is_dir()
