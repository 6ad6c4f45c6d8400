"""Checks that the log is all there: each file as it was read before, and each writer's files in a row."""

from itertools import groupby, pairwise
from typing import Literal

from croupier.books.database import Books, Location, LogFile, moment
from croupier.books.findings import THIS_RUN, Findings, counted
from croupier.books.sources import exists, has_changed

_FIRST_COPY_COUNTS = (
    "The copy that was read first counts. If it is the damaged one, make new books without it."
)


def check_copies(books: Books, findings: Findings, file: LogFile) -> None:
    """Compares the copies of a file with each other, and with what an earlier run read."""
    subject, known = f"copies of {file.id}", file.checked_lines
    findings.clear(subject)
    query = """
        select agreeing_lines, differing_number, differing_hash, name, path, read_at
        from copies join sources on sources.id = source where file = ? order by read_at, source
    """
    rows = books.execute(query, file.id).fetchall()
    present = [row[:4] for row in rows if (exists(row[4]) if row[4] else row[5] == books.now)]
    is_changed = bool(present) and all(agreeing < known for agreeing, *_ in present)
    if is_changed:
        agreeing, number, digest, name = max(present, key=lambda row: row[0])
        change = (
            "has another line here" if digest else f"has only {agreeing:,} of its {counted(known, 'line')}"
        )
        message = f"This file is not as the books read it earlier: it {change}. {_FIRST_COPY_COUNTS}"
        identity = file.header_hash, agreeing, digest
        findings.add(subject, "checkpoint_differs", message, Location(name, number), identity=identity)
    reported = set()
    for agreeing, number, digest, name, *_ in rows:
        if digest and digest not in reported and not (is_changed and agreeing < known):
            reported.add(digest)
            other = books.location(file.line_id(agreeing + 1))
            message = f"Two copies of one file disagree, here and at {other}. {_FIRST_COPY_COUNTS}"
            findings.add(subject, "broken_chain", message, Location(name, number), identity=digest)


def look_at_open_files(books: Books, files: list[LogFile], *, has_paths: bool) -> set[int]:
    """Sets `unread_from` of each open file that may have outgrown the books. Returns those that are lost."""
    latest_run = books.value("select max(read_at) from sources where kind = 'log'")
    last_files, lost = {file.writer: file for file in files}, set()
    query = """
        select path, size, modified_ns, read_at from copies join sources on sources.id = source where file = ?
    """
    for file in files:
        if file.ending or not file.writer:
            continue
        copies, seen_at = books.execute(query, file.id).fetchall(), file.seen_at
        read_at = max(copy[3] for copy in copies)
        # Once the books have gone on past a lost file, figures that stop at it would be of no use.
        is_left_behind = file is not last_files[file.writer] or (not seen_at and read_at < latest_run)
        if any(not path or exists(path) for path, *_ in copies):
            if not any(has_changed(*copy[:3]) for copy in copies):
                seen_at = books.now
            elif read_at < books.now:
                file.unread_from = file.unread_from or (file.last_time or file.started_at) + 1
        elif has_paths or is_left_behind:
            seen_at = file.unread_from = file.live_at = None
            lost.add(file.id)
        else:
            file.unread_from = file.unread_from or seen_at or read_at
        if has_paths:  # Without paths, the books may be a copy that cannot be written.
            books.execute("update files set seen_at = ? where id = ?", seen_at, file.id)
    return lost


def check_writers(books: Books, findings: Findings, files: list[LogFile], lost: set[int]) -> None:
    """`files` are in the order of their writers and numbers."""
    for writer, group in groupby(files, lambda file: file.writer):
        own = list(group)
        if writer is None:
            message = "This file is of format 1, which has no chain: a change to it or its loss may not show."
            for file in own:
                findings.add(THIS_RUN, "unchained", message, file.line_id(1))
            continue
        if own[0].number != 1:
            message = f"This is file {own[0].number} of writer {writer}, whose earlier files are not here."
            add_incomplete(
                findings, "open_start", message, own[0].line_id(1), ("first", writer, own[0].number)
            )
        for index, (before, file) in enumerate(pairwise(own), 1):
            if follows(file, before):
                continue
            if before.id in lost:
                _report_lost_file(findings, own[:index])
            _report_gap(books, findings, own[:index], file, is_explained=before.id in lost)
        if own[-1].id in lost:
            _report_lost_file(findings, own)
        elif own[-1].ending != "last":
            _report_last_file(findings, own)
    if unidentified := sum(file.unidentified for file in files):
        message = (
            f"There is no round id in {counted(unidentified, 'record')}, so a retry among them counts twice."
        )
        findings.add(THIS_RUN, "unidentified", message)


def note_unread_lines(findings: Findings, files: list[LogFile]) -> None:
    for file in files:
        if file.unread_from:
            message = (
                "A server may still be writing this file, so its records from "
                f"{moment(file.unread_from):%Y-%m-%dT%H:%M:%SZ} on are left for the next run."
            )
            findings.add(THIS_RUN, "open_end", message, file.line_id(file.lines))


def _report_gap(
    books: Books, findings: Findings, earlier: list[LogFile], file: LogFile, *, is_explained: bool
) -> None:
    before = earlier[-1]
    other, identity = books.location(before.line_id(1)), (before.last_hash, file.header_hash)
    first, last, time = (before.number or 0) + 1, (file.number or 0) - 1, None
    if file.number == before.number:
        message = f"This file and {other} have one writer and one number, and other headers."
        findings.add(THIS_RUN, "broken_chain", message, file.line_id(1), identity=identity)
        return
    if first <= last:
        missing, time = (
            f"file {first}" if first == last else f"files {first} to {last}",
            last_time_of(earlier),
        )
        message = f"Writer {file.writer} lacks its {missing}, between {other.file} and this one."
    elif is_explained or before.unread_from:
        return
    else:
        message = f"This file does not follow {other.file}, whose last lines were lost or changed."
    findings.add(THIS_RUN, "missing_records", message, file.line_id(1), identity=identity, time=time)


def _report_lost_file(findings: Findings, files: list[LogFile]) -> None:
    """The lost file is the last of `files`."""
    lost = files[-1]
    message = "This file was still open when it was last read, and is gone, so it may have had more."
    add_incomplete(
        findings, "open_end", message, lost.line_id(1), ("last", lost.last_hash), last_time_of(files)
    )


def _report_last_file(findings: Findings, files: list[LogFile]) -> None:
    last, start = files[-1], f"This is the last file here of writer {files[-1].writer}"
    if last.ending == "end":
        message = f"{start}, which went on to a file that is not here."
        add_incomplete(
            findings, "open_end", message, last.line_id(1), ("last", last.last_hash), last_time_of(files)
        )
    else:
        findings.add(THIS_RUN, "open_end", f"{start}, which is still running, or crashed.", last.line_id(1))


def add_incomplete(
    findings: Findings,
    note: Literal["open_start", "open_end", "checkpoint_unseen"],
    message: str,
    at: int | Location,
    identity: object,
    time: int | None = None,
) -> None:
    """A missing file is a problem of a whole log, and only a note under --partial."""
    findings.add(THIS_RUN, "incomplete", message, at, identity=identity, time=time, shown_if="whole")
    findings.add(THIS_RUN, note, message, at, shown_if="partial")


def follows(file: LogFile, before: LogFile) -> bool:
    is_next = file.writer == before.writer and file.number == (before.number or 0) + 1
    return is_next and file.previous == before.last_hash


def last_time_of(files: list[LogFile]) -> int | None:
    return next((file.last_time for file in reversed(files) if file.last_time), None)
