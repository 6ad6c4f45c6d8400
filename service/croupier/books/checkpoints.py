"""Reads checkpoints as log collectors save them, and finds the records that they anchor."""

import json
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from pathlib import Path

import msgspec

from croupier.books.completeness import add_incomplete, follows, last_time_of
from croupier.books.database import MINUTE, Books, Location, LogFile, name_of
from croupier.books.findings import THIS_RUN, Code, Findings, counted
from croupier.books.sources import Source, has_changed, is_unchanged, key_of, reading
from croupier.round_log.lines import Checkpoint, hash_of
from croupier.round_log.reader import files_below, text_lines

# Quotes may be escaped, or doubled as in CSV.
_FIELDS = [re.compile(rf"""\b{name}[\\"' ]*[:=]""") for name in ("writer", "hash")]
# A collector's prefix may have braces too, as in {pod="croupier-0"}.
_START_OF_AN_OBJECT = re.compile(r'\{\s*"')
_PRETTY_PRINTED = re.compile(rb'\s*"event"\s*:\s*"checkpoint",?\s*')
_SET_LINE = "update checkpoints set line = ? where (writer, file_number, sequence, hash) = (?, ?, ?, ?)"
_JSON = json.JSONDecoder()


def read_checkpoints(books: Books, findings: Findings, paths: Sequence[Path], *, reread: bool) -> None:
    def on_error(path: Path, cause: str) -> None:
        findings.add(
            THIS_RUN, "unreadable", cause, Location(name_of(path)), identity=name_of(Path(path.name))
        )

    listed, found = [path for path, _ in files_below(paths, on_error)], 0
    for path in listed:
        if not reread and is_unchanged(books, path, "checkpoints"):
            query = "select checkpoints from sources where path = ? and kind = 'checkpoints'"
            found += books.value(query, key_of(path))
            continue
        books.expect([path])
        with reading(books, findings, path, "checkpoints") as source:
            count = _read_source(books, source)
            books.execute("update sources set checkpoints = ? where id = ?", count, source.id)
            found += count
    if not found:
        message = (
            "No checkpoint was found. Give the server's standard error, in UTF-8: "
            'a checkpoint is a JSON line with "event": "checkpoint".'
        )
        # Books that hold checkpoints have been given the right files before, and a server may be idle.
        code: Code = "skipped" if books.value("select 1 from checkpoints") else "unreadable"
        findings.add(THIS_RUN, code, message, Location(", ".join(map(name_of, paths))))


def _read_source(books: Books, source: Source) -> int:
    """Returns the number of checkpoints in it."""
    count = 0
    for number, line in text_lines(source.path, books.show_progress):
        if number == 1 and line.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            source.add_finding(
                "unreadable", "This file was saved as UTF-16. Save it as UTF-8.", 1, hash_of(line)
            )
            break
        if _PRETTY_PRINTED.fullmatch(line):
            message = (
                "This checkpoint is spread over several lines. Save each JSON value on one, as jq -c does."
            )
            source.add_finding("unreadable", message, number, hash_of(line))
            break
        try:
            found = list(_checkpoints_in(line.decode(errors="replace"))) if b"hash" in line else []
        except (ValueError, RecursionError):
            if line.endswith((b"\n", b"\r")):
                message = "This line seems to hold a checkpoint, which cannot be read."
                source.add_finding("unreadable", message, number, hash_of(line))
            else:
                source.add_finding("skipped", "This last line is half written, so it was not read.", number)
            continue
        rows = [(each.writer, each.file, each.sequence, each.hash, source.id, number, None) for each in found]
        books.insert("checkpoints", rows, conflict="ignore")
        count += len(found)
    return count


def _checkpoints_in(value: object) -> Iterator[Checkpoint]:
    """Searches JSON at any depth, and JSON inside strings. Raises ValueError for a damaged checkpoint."""
    match value:
        case str():
            start = 0
            while all(field.search(value, start) for field in _FIELDS):
                if not (opening := _START_OF_AN_OBJECT.search(value, start)):
                    raise ValueError("The checkpoint is not JSON.")
                decoded, start = _JSON.raw_decode(value, opening.start())
                yield from _checkpoints_in(decoded)
        case {"event": str(), "request_id": _}:
            return  # This is a line about a call, and holds a caller's text.
        case {"writer": _, "hash": _}:
            yield msgspec.convert(value, Checkpoint)
        case dict() | list():
            for each in value.values() if isinstance(value, dict) else value:
                yield from _checkpoints_in(each)


def check_checkpoints(books: Books, findings: Findings, files: list[LogFile]) -> int:
    """Compares the checkpoints with the lines, and returns the number of records that are anchored."""
    if not books.value("select 1 from checkpoints"):
        return 0
    by_writer: dict[str | None, list[LogFile]] = {}
    for file in files:
        by_writer.setdefault(file.writer, []).append(file)
    query = """
        select writer, file_number, sequence, hash, name, number
        from checkpoints indexed by checkpoints_by_line join sources on sources.id = source
        where line is null order by writer, file_number, sequence
    """
    for (writer, number), rows in groupby(books.execute(query).fetchall(), lambda row: row[:2]):
        unmatched = {(sequence, hash_): Location(*location) for _, _, sequence, hash_, *location in rows}
        _match(books, findings, writer, number, by_writer.get(writer, []), unmatched)
    anchored, latest_time = _anchor(books, findings, files)
    for writer, own in by_writer.items():
        if writer and latest_time:
            _check_writer_is_known(books, findings, own, latest_time)
    return anchored


def _match(
    books: Books,
    findings: Findings,
    writer: str,
    number: int,
    files: list[LogFile],
    unmatched: dict[tuple[int, str], Location],
) -> None:
    """Takes the checkpoints that name one file, and all the files of its writer."""
    named = [file for file in files if file.number == number]
    if not named:
        message = f"This checkpoint names file {number} of writer {writer}, which is not here."
        location = next(iter(unmatched.values()))
        time = last_time_of([file for file in files if (file.number or 0) < number])
        add_incomplete(findings, "checkpoint_unseen", message, location, ("named", writer, number), time)
        return
    hashes_found, sequences = [], {sequence for sequence, _ in unmatched}
    for file in named:
        query = "select id, sequence, hash from lines where id between ? and ?"
        for line_id, sequence, digest in books.execute(query, file.line_id(1), file.line_id(file.lines)):
            if unmatched.pop((sequence, digest.hex()), None):
                books.execute(_SET_LINE, line_id, writer, number, sequence, digest.hex())
            elif sequence in sequences:
                hashes_found.append(digest.hex())
    file = named[0]
    if _has_unread_lines(books, file):
        unmatched = {key: location for key, location in unmatched.items() if key[0] <= file.lines}
    if unmatched:
        (sequence, _), location = next(iter(unmatched.items()))
        message = (
            f"This file's record {sequence} is missing or changed: it is not the one that the checkpoint "
            f"at {location} vouches for. The file fails {counted(len(unmatched), 'checkpoint')}."
        )
        identity = file.header_hash, hashes_found, list(unmatched)
        at = Location(books.location(file.line_id(1)).file)
        findings.add(THIS_RUN, "checkpoint_differs", message, at, identity=identity)


def _has_unread_lines(books: Books, file: LogFile) -> bool:
    query = "select path, size, modified_ns from copies join sources on sources.id = source where file = ?"
    has_grown = any(has_changed(*source) for source in books.execute(query, file.id).fetchall())
    return not file.ending and (file.unread_from is not None or has_grown)


def _anchor(books: Books, findings: Findings, files: list[LogFile]) -> tuple[int, int | None]:
    """A line is anchored if an unbroken chain leads from it to a checkpoint, even one in a later file.

    Returns the number of anchored records, and the time of the latest.
    """
    anchored, times, anchored_file = 0, [], None
    for file in reversed(files):
        first_id, past_the_end = file.line_id(1), file.line_id(file.lines + 1)
        query = "select id from lines indexed by breaks where not is_linked and id >= ? and id < ?"
        starts = [start for (start,) in books.execute(query, first_id, past_the_end)]
        # Each stretch of unbroken lines, as its first id, its first id that is not anchored, and its end.
        stretches = []
        for start, end in pairwise([*starts, past_the_end]):
            last = books.value("select max(line) from checkpoints where line >= ? and line < ?", start, end)
            if end == past_the_end and anchored_file and follows(anchored_file, file):
                last = end - 1
            stretches.append((start, last + 1 if last else start, end))
        anchored_file = file if stretches[0][1] > first_id else None

        unanchored, first = 0, None
        for start, open_start, end in stretches:
            query = "select time from records where id >= ? and id < ? order by id desc limit 1"
            times.append(books.value(query, start, open_start))
            first = first or books.value(
                "select min(id) from records where id >= ? and id < ?", open_start, end
            )
            if (open_start, end) == (first_id, past_the_end):  # Counting a whole file's rows would be slow.
                unanchored += file.settlements + file.draws
            else:
                unanchored += books.value(
                    "select count(*) from records where id >= ? and id < ?", open_start, end
                )
        anchored += file.settlements + file.draws - unanchored
        if unanchored:
            message = f"No checkpoint proves {counted(unanchored, 'record')} of this file, from this one on."
            findings.add(THIS_RUN, "unanchored", message, first or first_id)
    return anchored, max(filter(None, times), default=None)


def _check_writer_is_known(
    books: Books, findings: Findings, files: list[LogFile], latest_anchored: int
) -> None:
    writer, first = files[0].writer, next((file for file in files if file.first_time), None)
    is_old = first and first.first_time and first.first_time < latest_anchored - MINUTE
    if not is_old or any(file.predates_checkpoints for file in files):
        return
    if not books.value("select 1 from checkpoints where writer = ?", writer):
        message = f"No checkpoint names writer {writer}, though later records of other writers are anchored."
        findings.add(THIS_RUN, "unknown_writer", message, files[0].line_id(1), identity=writer)
