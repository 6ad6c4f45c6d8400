"""Checks that each writer's files follow one another, and notes where its history is open."""

from collections.abc import Iterable
from itertools import groupby, pairwise

from croupier.record.findings import Findings
from croupier.record.reading.index import StoredFile
from croupier.round_log.lines import UNCHAINED_FORMAT


def files_by_writer(files: Iterable[StoredFile]) -> list[list[StoredFile]]:
    """Each writer's files in order. Format 1 names no writer, so its files are left out."""
    chained = (file for file in files if file.header.format != UNCHAINED_FORMAT)
    in_order = sorted(chained, key=lambda file: (file.header.writer, file.header.file))
    return [list(group) for _, group in groupby(in_order, lambda file: file.header.writer)]


def follows(file: StoredFile, before: StoredFile) -> bool:
    return _number(file) == _number(before) + 1 and file.header.previous == before.last_hash


def check_succession(files: Iterable[StoredFile], findings: Findings) -> None:
    for series in files_by_writer(files):
        for before, file in pairwise(series):
            if _number(file) == _number(before):
                message = f"This file and {before.place} have one writer and one number, and other headers."
                findings.add("broken_chain", message, file.place)
            elif not follows(file, before):
                findings.add("missing_records", _gap_between(before, file), file.place)


def _gap_between(before: StoredFile, file: StoredFile) -> str:
    first, last = _number(before) + 1, _number(file) - 1
    if first > last:
        return f"This file does not follow {before.place.file}, whose last lines were lost or changed."
    files = f"file {first}" if first == last else f"files {first} to {last}"
    return f"Writer {file.header.writer} lacks its {files}, between {before.place.file} and this one."


def note_open_edges(files: Iterable[StoredFile], findings: Findings) -> None:
    for series in files_by_writer(files):
        first, last, writer = series[0], series[-1], series[0].header.writer
        if _number(first) != 1:
            message = f"This is file {_number(first)} of writer {writer}, whose earlier files are not here."
            findings.add("open_start", message, first.place)
        if not (last.end and last.end.last):
            cause = "went on to a file that is not here" if last.end else "is still running, or crashed"
            message = f"This is the last file here of writer {writer}, which {cause}."
            findings.add("open_end", message, last.place)


def note_unchained(files: Iterable[StoredFile], findings: Findings) -> None:
    for file in files:
        if file.header.format == UNCHAINED_FORMAT:
            message = "This file is of format 1, which has no chain: a change to it or its loss may not show."
            findings.add("unchained", message, file.place)


def _number(file: StoredFile) -> int:
    return file.header.file or 0
