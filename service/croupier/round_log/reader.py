"""Finds a log's files and reads their lines. A line that a crash cut short is told from a garbled one."""

import gzip
import os
import zlib
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from io import BufferedIOBase, BufferedReader, FileIO
from itertools import groupby
from pathlib import Path
from typing import Any, Final

from msgspec import DecodeError, Raw, Struct, json

from croupier.round_log.lines import (
    CHAINED_FORMAT,
    UNCHAINED_FORMAT,
    DrawLine,
    End,
    Header,
    RulesLine,
    SettlementLine,
)

FILE_ERRORS: Final = (OSError, EOFError, zlib.error)

_BUFFER_BYTES = 2**18
# The largest request, with its answer and with every character of its names escaped, is shorter.
_LONGEST_LINE_MIB = 512

OnSkipped = Callable[[Path, str], object]
"""Hears of a file or a directory that is not read, and why."""

Line = Header | RulesLine[Raw] | SettlementLine[Raw] | DrawLine[Raw] | End

UNDECODABLE: Final = (DecodeError, UnicodeError, RecursionError)
CUT_SHORT: Final = "The last line was cut short, as by a crash or a power cut."

_START_OF_GZIP = b"\x1f\x8b"
_START_OF_HEADER = b'{"type":"header"'
_decode: Callable[[bytes], Line] = json.Decoder(Line).decode


def files_below(paths: Iterable[Path], on_error: OnSkipped) -> Iterator[tuple[Path, bool]]:
    """Each file once, and whether it was found in a directory. `rglob` would skip errors in silence."""

    def report(error: OSError) -> None:
        if Path(error.filename).name != "lost+found":  # A volume has one, which only root may read.
            on_error(Path(error.filename), cause_of(error))

    visited: set[str] = set()

    def is_new(path: Path) -> bool:
        count = len(visited)
        visited.add(os.path.realpath(path))
        return len(visited) > count

    for path in filter(is_new, sorted(paths, key=Path.is_dir)):
        if not path.is_dir():
            yield path, False
            continue
        for parent, children, names in os.walk(path, onerror=report, followlinks=True):
            children[:] = [child for child in sorted(children) if is_new(Path(parent, child))]
            yield from ((Path(parent, name), True) for name in sorted(names) if is_new(Path(parent, name)))


def log_files(paths: Iterable[Path], on_error: OnSkipped, on_skipped: OnSkipped) -> Iterator[Path]:
    """A file that is named is read whatever its name. A directory stands for the logs in and below it."""
    for path, is_from_a_directory in files_below(paths, on_error):
        name = path.name
        if not is_from_a_directory:
            yield path
        elif name.startswith("._") and ".jsonl" in name:
            on_skipped(
                path, "This file was not read, since macOS keeps a file's attributes under such a name."
            )
        elif name.endswith((".jsonl", ".jsonl.gz")) or _is_rescued_log(path):
            yield path
        elif ".jsonl" in name.lower():
            on_skipped(path, "This file was not read, since its name does not end in .jsonl or .jsonl.gz.")


def _is_rescued_log(path: Path) -> bool:
    """Releases before 2.0 could rescue lines without their header, and those cannot be read alone."""
    if not path.name.endswith(".jsonl.rescued"):
        return False
    with suppress(OSError), path.open("rb") as file:
        return file.read(len(_START_OF_HEADER)) == _START_OF_HEADER
    return True  # Reading it will report the error.


def is_round_log(path: Path) -> bool:
    """A directory, or a file that starts with a header."""
    with suppress(*FILE_ERRORS):
        for (_, _, first), _ in joined_files(numbered_lines(path)):
            return isinstance(first, Header)
    return path.is_dir()


class _CountedFile(FileIO):
    """Counts the bytes on the disk, which are all that is known of a compressed file's size."""

    def __init__(self, path: Path, on_read: Callable[[int], object]) -> None:
        super().__init__(path)
        self._on_read = on_read

    def readinto(self, buffer: Any) -> int:
        size = super().readinto(buffer) or 0
        self._on_read(size)
        return size


def numbered_lines(path: Path, on_read: Callable[[int], object] = bool) -> Iterator[tuple[int, bytes]]:
    """Raises one of FILE_ERRORS. `on_read` hears of the bytes as they are read."""
    longest = _LONGEST_LINE_MIB * 2**20
    with BufferedReader(_CountedFile(path, on_read), _BUFFER_BYTES) as stored:
        file: BufferedIOBase = gzip.GzipFile(fileobj=stored) if path.name.endswith(".gz") else stored
        for number, text in enumerate(iter(partial(file.readline, longest), b""), 1):
            if len(text) == longest:
                raise OSError(f"Line {number} is longer than {_LONGEST_LINE_MIB} MiB")
            yield number, text
            if not text.endswith(b"\n"):
                return  # If the file is growing, the rest of this line must not pass for another.


def text_lines(path: Path, on_read: Callable[[int], object]) -> Iterator[tuple[int, bytes]]:
    """The numbered lines of a file that goes with a log, with their endings, whichever those are."""
    texts = (text.removeprefix(BOM_UTF8) for _, text in numbered_lines(path, on_read))
    return enumerate((line for text in texts for line in text.splitlines(keepends=True)), 1)


def cause_of(error: Exception) -> str:
    """Words for one of FILE_ERRORS."""
    return f"This cannot be read: {getattr(error, 'strerror', None) or error}."


class Garbled(Struct):
    cause: str


class CutShort(Struct):
    """The start of a file's last line."""

    may_be_header: bool


Parsed = tuple[int, bytes, Line | Garbled | CutShort]
"""A line's number, the bytes that are hashed, and its content."""


def joined_files(numbered: Iterable[tuple[int, bytes]]) -> Iterator[tuple[Parsed, Iterator[Parsed]]]:
    """The first line, and the others, of each file in a text. A header starts a file wherever it stands."""
    headers = 0

    def headers_so_far(parsed: Parsed) -> int:
        nonlocal headers
        headers += isinstance(parsed[2], Header)
        return headers

    return ((next(lines), lines) for _, lines in groupby(_parsed_lines(numbered), headers_so_far))


def why_no_log(text: bytes, first: Line | Garbled | CutShort) -> str | None:
    """Says why a file that starts with this line cannot be read, if it cannot."""
    if isinstance(first, Header):
        if first.format not in (UNCHAINED_FORMAT, CHAINED_FORMAT):
            return f"This log has format {first.format}, and this release reads 1 and 2."
        if first.format == CHAINED_FORMAT and not (first.writer and first.file):
            return "This header lacks its writer or its file's number."
        return None
    if text.startswith(_START_OF_GZIP):
        return "This is not a round log: it is compressed, and its name does not end in .gz."
    if text.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        return "This is not a round log: it was saved as UTF-16, and a log is UTF-8."
    if isinstance(first, Garbled) and text.startswith(_START_OF_HEADER):
        return f"This is not a round log: {first.cause}."
    return "This is not a round log: it does not start with a header."


def _parsed_lines(numbered: Iterable[tuple[int, bytes]]) -> Iterator[Parsed]:
    """Blank lines are left out. Only what comes next shows whether a bad line was the last of its file."""
    bad: Parsed | None = None
    for number, stored in numbered:
        for text, line in _lines_in(stored.removeprefix(BOM_UTF8).rstrip(b"\r\n")):
            if bad:
                yield _as_last_line(bad) if isinstance(line, Header) else bad
                bad = None
            if isinstance(line, Garbled):
                bad = number, text, line
            else:
                yield number, text, line
    if bad:
        yield _as_last_line(bad)


def _lines_in(text: bytes) -> list[tuple[bytes, Line | Garbled]]:
    """Where files were joined, a header shares its line with whatever the file before it left unended."""
    if not text or text.isspace():
        return []
    line = _parsed(text)
    # A header holds no other object, so it starts at the last brace.
    if isinstance(line, Garbled | Header) and (start := text.rfind(b"{")) > 0:
        header, before = _parsed(text[start:]), text[:start].removesuffix(BOM_UTF8).rstrip(b"\r")
        if isinstance(header, Header):
            return [*([(before, _parsed(before))] if before.strip() else []), (text[start:], header)]
    return [(text, line)]


def _parsed(text: bytes) -> Line | Garbled:
    try:
        return _decode(text)
    except UNDECODABLE as error:
        if b"}\r{" in text:
            return Garbled("its lines end in CR alone, where a log's end in LF or CRLF")
        return Garbled(str(error))


def _as_last_line(bad: Parsed) -> Parsed:
    number, text, _ = bad
    # A power cut may leave zeros in place of the rest.
    start = text.strip(b"\0 ")
    if start and not _is_start_of_an_object(start):
        return bad
    opening = start.replace(b" ", b"")[: len(_START_OF_HEADER)]
    return number, text, CutShort(may_be_header=_START_OF_HEADER.startswith(opening))


def _is_start_of_an_object(text: bytes) -> bool:
    try:
        # msgspec calls a number that stops after one of these signs invalid, and not truncated.
        json.decode(text.rstrip(b"+-.e"), type=Raw)
    except UNDECODABLE as error:
        return text.startswith(b"{") and "truncated" in str(error)
    return False
