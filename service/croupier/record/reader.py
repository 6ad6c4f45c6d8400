"""Reads round logs a line at a time, and says where they are not whole."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Final

from msgspec import DecodeError, Raw, Struct, ValidationError, json

from croupier.game.messages.answers import SettleSpinResponse
from croupier.game.messages.requests import SettleSpinRequest
from croupier.record.lines import FORMAT, Draw, Header, Rules, Settlement

Line = Header | Rules[Raw] | Settlement[Raw] | Draw[Raw]

UNREADABLE: Final = (DecodeError, UnicodeError, RecursionError)

_START_OF_HEADER = b'{"type":"header"'
_decode: Callable[[bytes], Line] = json.Decoder(Line).decode


class LogError(Exception):
    """The path is no round log that can be read. The message is one line for the operator."""


class Flaw(Struct):
    message: str
    is_harmless: bool = False


def ignore(_: object) -> None:
    """Stands in where the caller does not listen."""


def log_files(paths: Iterable[Path]) -> list[Path]:
    """Each file once. A directory stands for every `*.jsonl` below it."""
    files: dict[Path, Path] = {}
    for path in paths:
        found = sorted(_logs_below(path)) if path.is_dir() else [path]
        if not found:
            raise LogError(f"{path} holds no *.jsonl file.")
        files |= {file.resolve(): file for file in found}
    return list(files.values())


def read_lines(file: Path, on_read: Callable[[int], object] = ignore) -> Iterator[tuple[int, Line | Flaw]]:
    """Each line, and each flaw, with its line number. `on_read` is told of the bytes as they are read."""
    expected = 1
    for number, text in _numbered(file, on_read):
        try:
            line = _decode(text)
        except UNREADABLE as error:
            if _is_cut_short(text, error, is_first=expected == 1):
                yield number, Flaw("The last line was cut short, as by a crash.", is_harmless=True)
            elif expected == 1:
                yield number, Flaw("This is not a round log: it does not start with a header.")
                return
            else:
                yield number, Flaw(f"This line is not a record: {error}.")
                expected += 1
            continue
        if isinstance(line, Header):  # Files may have been joined end to end.
            if line.format != FORMAT:
                yield number, Flaw(f"This log has format {line.format}, and this release reads {FORMAT}.")
                return
        elif line.sequence > expected:
            last = line.sequence - 1
            missing = f"Record {last} is" if last == expected else f"Records {expected} to {last} are"
            yield number, Flaw(f"{missing} missing.")
        elif line.sequence < expected:
            yield number, Flaw(f"Record {line.sequence} is repeated or out of order.")
        expected = line.sequence + 1
        yield number, line


def logged_settlements(paths: Iterable[Path]) -> Iterator[tuple[SettleSpinRequest, SettleSpinResponse]]:
    """Each settlement's request and answer. Any flaw but a last line that was cut short is a LogError."""
    for file in log_files(paths):
        for number, line in read_lines(file):
            if isinstance(line, Flaw) and not line.is_harmless:
                raise LogError(f"{file}:{number}: {line.message}")
            if isinstance(line, Settlement):
                try:
                    request = json.decode(line.request, type=SettleSpinRequest)
                    yield request, json.decode(line.answer, type=SettleSpinResponse)
                except UNREADABLE as error:
                    raise LogError(f"{file}:{number}: This line is not a record: {error}.") from None


def is_round_log(path: Path) -> bool:
    """A directory, or a file that starts with a header."""
    return path.is_dir() or isinstance(next(read_lines(path), (0, None))[1], Header)


def _logs_below(directory: Path) -> Iterator[Path]:
    """`rglob` would pass over a directory that it may not read, and a log is readable by its owner only."""

    def refuse(error: OSError) -> None:
        if Path(error.filename).name != "lost+found":  # A volume's own, which only root may read.
            raise LogError(f"{error.filename}: {error.strerror}.")

    for parent, _, names in os.walk(directory, onerror=refuse):
        yield from (Path(parent, name) for name in names if name.endswith(".jsonl"))


def _is_cut_short(text: bytes, error: Exception, *, is_first: bool) -> bool:
    """A power cut may leave zeros in place of the rest."""
    start = text.rstrip(b"\0")[: len(_START_OF_HEADER)]
    is_ours = _START_OF_HEADER.startswith(start) or not is_first
    return is_ours and not text.endswith(b"\n") and not isinstance(error, ValidationError)


def _numbered(file: Path, on_read: Callable[[int], object]) -> Iterator[tuple[int, bytes]]:
    try:
        with file.open("rb") as lines:
            for number, text in enumerate(lines, 1):
                on_read(len(text))
                # Where files were joined, a header may follow a line that was cut short.
                if (start := text.rfind(_START_OF_HEADER + b",", 1)) > 0 and not text[:start].isspace():
                    yield from ((number, text[:start]), (number, text[start:]))
                elif not text.isspace():
                    yield number, text
    except OSError as error:
        raise LogError(f"{file}: {error.strerror}.") from None
