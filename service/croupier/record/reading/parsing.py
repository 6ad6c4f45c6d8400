"""Turns the text of a log into lines, and tells a line that a crash cut short from one that is garbled."""

from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Final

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

Line = Header | RulesLine[Raw] | SettlementLine[Raw] | DrawLine[Raw] | End

UNDECODABLE: Final = (DecodeError, UnicodeError, RecursionError)
CUT_SHORT: Final = "The last line was cut short, as by a crash."

_START_OF_GZIP = b"\x1f\x8b"
_START_OF_HEADER = b'{"type":"header"'
_decode: Callable[[bytes], Line] = json.Decoder(Line).decode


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
