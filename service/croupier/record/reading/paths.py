"""Finds the log files that paths stand for, and reads a file's lines."""

import gzip
import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from io import BufferedIOBase, BufferedReader, FileIO
from pathlib import Path
from typing import Any, Final

from croupier.record.findings import Findings, Place

FILE_ERRORS: Final = (OSError, EOFError, zlib.error)

_ENDINGS = (".jsonl", ".jsonl.gz")
_HEADER_START = b'{"type":"header"'
_BUFFER_BYTES = 2**18
# The largest request, with its answer and with every character of its names escaped, is shorter.
_LONGEST_LINE_MIB = 512


def log_files(paths: Iterable[Path], findings: Findings) -> list[Path]:
    """Each file once. A directory stands for the logs in and below it."""
    files: dict[str, Path] = {}
    for path in paths:
        for file in _logs_below(path, findings) if path.is_dir() else [path]:
            files.setdefault(os.path.realpath(file), file)
    return list(files.values())


def _logs_below(directory: Path, findings: Findings) -> Iterator[Path]:
    """`rglob` would pass in silence over a link, and over a directory that it may not read."""

    def on_error(error: OSError) -> None:
        if Path(error.filename).name != "lost+found":  # A volume has one, which only root may read.
            findings.add("unreadable", cause_of(error), Place(str(error.filename)))

    visited = set()
    for parent, children, names in os.walk(directory, onerror=on_error, followlinks=True):
        visited.add(Path(parent).resolve())
        children[:] = sorted(child for child in children if Path(parent, child).resolve() not in visited)
        for name in sorted(names):
            if name.endswith(_ENDINGS) or _is_rescued_log(Path(parent, name)):
                yield Path(parent, name)
            elif ".jsonl" in name.lower():
                message = "This file was not read, since its name does not end in .jsonl or .jsonl.gz."
                findings.add("skipped", message, Place(str(Path(parent, name))))


def _is_rescued_log(path: Path) -> bool:
    """Releases before 2.0 could rescue lines without their header, and those cannot be read alone."""
    if not path.name.endswith(".jsonl.rescued"):
        return False
    with suppress(OSError), path.open("rb") as file:
        return file.read(len(_HEADER_START)) == _HEADER_START
    return True  # Reading it will report the error.


class _CountedFile(FileIO):
    """Counts the bytes on the disk, which are all that is known of a compressed file's size."""

    def __init__(self, path: Path, on_read: Callable[[int], object]) -> None:
        super().__init__(path)
        self._on_read = on_read

    def readinto(self, buffer: Any) -> int:
        size = super().readinto(buffer) or 0
        self._on_read(size)
        return size


def numbered_lines(path: Path, on_read: Callable[[int], object]) -> Iterator[tuple[int, bytes]]:
    """Raises one of FILE_ERRORS. `on_read` hears of the bytes as they are read."""
    longest = _LONGEST_LINE_MIB * 2**20
    with BufferedReader(_CountedFile(path, on_read), _BUFFER_BYTES) as stored:
        file: BufferedIOBase = gzip.GzipFile(fileobj=stored) if path.name.endswith(".gz") else stored
        for number, text in enumerate(iter(partial(file.readline, longest), b""), 1):
            if len(text) == longest:
                raise OSError(f"Line {number} is longer than {_LONGEST_LINE_MIB} MiB")
            yield number, text


def cause_of(error: Exception) -> str:
    """Words for one of FILE_ERRORS."""
    return f"This cannot be read: {getattr(error, 'strerror', None) or error}."
