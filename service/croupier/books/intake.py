"""Reads the files of a round log into the books: follows each file's chain, and replays each new record."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from msgspec import Raw, json
from msgspec.structs import astuple

from croupier.books.database import MINUTE, Books, Location, LogFile, microseconds, name_of
from croupier.books.findings import LINES, THIS_RUN, Code, Findings
from croupier.books.records import Body, Labels
from croupier.books.replay import replay_record
from croupier.books.sources import Source, exists, has_grown, is_unchanged, reading
from croupier.messages.vocabulary import TEST_CURRENCY
from croupier.round_log.lines import (
    UNCHAINED_FORMAT,
    End,
    Header,
    PublicDrawRequest,
    Record,
    RulesLine,
    SettlementLine,
    hash_of,
)
from croupier.round_log.reader import (
    CUT_SHORT,
    FILE_ERRORS,
    UNDECODABLE,
    CutShort,
    Garbled,
    Line,
    Parsed,
    joined_files,
    log_files,
    numbered_lines,
    why_no_log,
)
from croupier.round_log.rulebook import DAMAGE, LoggedRules, Rulebook

_AFTER_THE_END = "This line follows the end of its file, so it was added later."
_END_LINE = re.compile(rb'"type": ?"end"')
_BYTES_IN_A_BATCH = 2**20
# A writer starts its next file within this time of ending one.
_NEXT_FILE_SECONDS = 1


class Intake:
    def __init__(
        self, books: Books, findings: Findings, *, reread: bool, only_round: str | None = None
    ) -> None:
        """With `only_round`, the records of other rounds are not replayed or kept."""
        self.books, self.findings, self.only_round, self._reread = books, findings, only_round, reread
        self.rules_id = lru_cache(64)(self._store_rules)

    def read(self, paths: Sequence[Path]) -> None:
        def on_error(path: Path, cause: str) -> None:
            identity = name_of(Path(path.name)), cause
            self.findings.add(THIS_RUN, "unreadable", cause, Location(name_of(path)), identity=identity)

        def on_skipped(path: Path, cause: str) -> None:
            self.findings.add(THIS_RUN, "skipped", cause, Location(name_of(path)))

        seen: set[Path] = set()
        listed = list(log_files(paths, on_error, on_skipped))
        while listed:
            seen.update(listed)
            self._read_files(listed)
            if not self._wait_for_next_files():
                return
            # A file ended while the log was being read, so its successor may be missing from the listing.
            listed = [path for path in log_files(paths, _ignore, _ignore) if path not in seen]
            if listed:  # A new file may follow one that was still open when it was read.
                listed += [path for path in sorted(seen) if has_grown(self.books, path)]

    def _read_files(self, paths: list[Path]) -> None:
        new = [path for path in paths if self._reread or not is_unchanged(self.books, path, "log")]
        self.books.expect(new)
        for path in new:
            if os.path.lexists(path):  # An archiver may have moved it since it was listed.
                with reading(self.books, self.findings, path, "log") as source:
                    self._read_source(source)

    def _wait_for_next_files(self) -> bool:
        """Returns whether some writer has gone on to a file that has not been read."""
        ended_ns = self.books.value(
            """
            select max(modified_ns)
            from files this join copies on file = this.id join sources on sources.id = source
            where ending = 'end' and read_at = ? and this.id not in (
                select earlier.id from files earlier join files later
                on later.writer = earlier.writer and later.number = earlier.number + 1
            )
            """,
            self.books.now,
        )
        if ended_ns:
            time.sleep(min(_NEXT_FILE_SECONDS, max(0, ended_ns / 1e9 + _NEXT_FILE_SECONDS - time.time())))
        return bool(ended_ns)

    def _read_source(self, source: Source) -> None:
        books, is_empty = self.books, True
        books.execute(
            "update files set is_reread = 1 where id in (select file from copies where source = ?)", source.id
        )
        books.execute(
            "update copies set agreeing_lines = 0, differing_number = null, differing_hash = null "
            "where source = ?",
            source.id,
        )
        is_live = _may_be_growing(source, books.now)
        source.is_finished = not is_live
        for (number, text, first), others in joined_files(numbered_lines(source.path, books.show_progress)):
            is_empty = False
            if isinstance(first, CutShort) and first.may_be_header:
                source.add_finding("open_end", CUT_SHORT, number)
            elif cause := why_no_log(text, first):
                message = f"{cause} None of its lines count."
                source.add_finding("unreadable", message, number, hash_of(text))
            elif isinstance(first, Header):
                _Copy(self, source, first, hash_of(text), is_live=is_live).read(number, others)
        if is_empty:
            source.add_finding("open_end", "This file is empty, as a crash or a power cut can leave one.")

    def _store_rules(self, rules: LoggedRules) -> int:
        self.books.insert("rules", [(None, rules.log_format, rules.text)], conflict="ignore")
        query = "select id from rules where format = ? and document = ?"
        return int(self.books.value(query, rules.log_format, rules.text))


def _ignore(*_: object) -> None:
    pass


def _may_be_growing(source: Source, now: int) -> bool:
    """Whether the file has changed in the last minute, and does not close with an `end`."""
    if source.modified is None or source.modified < now - MINUTE or source.path.name.endswith(".gz"):
        return False
    with source.path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - 256))
        return not _END_LINE.search(file.read())


class _Copy:
    """One copy of one file. Each line must follow the one before it, and agree with what the books hold."""

    def __init__(
        self, intake: Intake, source: Source, header: Header, header_hash: str, *, is_live: bool
    ) -> None:
        self._intake, self._books, self._findings = intake, intake.books, intake.findings
        self._source, self._header, self._is_live = source, header, is_live
        self._rulebook = Rulebook(header.format)
        self._file = self._find_or_add_file(header_hash)
        self._place, self._hash, self._sequence, self._has_ended = 1, header_hash, header.sequence, False
        self._agreeing = 1
        self._difference: tuple[int, str] | None = None
        self._known_hashes = self._books.execute(
            "select hash from lines where id > ? and id <= ? order by id",
            self._file.line_id(1),
            self._file.line_id(self._file.lines),
        )
        self._rows: dict[str, list[Sequence[object]]] = {
            "lines": [],
            "records": [],
            "carried": [],
            "nonces": [],
        }
        self._batch_bytes = 0

    def read(self, header_number: int, lines: Iterator[Parsed]) -> None:
        file = self._file
        if not file.lines:
            self._add_line(header_number, is_linked=False)
        try:
            for number, text, line in self._lines_to_keep(lines):
                if isinstance(line, CutShort):
                    self._stop_short(number, text, line)
                else:
                    self._follow(number, text, line)
        except FILE_ERRORS:
            self._save()  # The lines before a damaged part still count.
            raise
        self._save()

    def _find_or_add_file(self, header_hash: str) -> LogFile:
        books, header = self._books, self._header
        if not (known := books.files("header_hash = ?", header_hash)):
            new_id = 1 + (books.value("select max(id) from files") or 0)
            has_checkpoints = bool(books.value("select 1 from checkpoints"))
            writer, number = (
                (header.writer, header.file) if header.format != UNCHAINED_FORMAT else (None, None)
            )
            started_at = microseconds(header.time)
            return LogFile(
                new_id, header_hash, writer, number, header.previous, started_at, not has_checkpoints
            )
        return known[0]

    def _lines_to_keep(self, lines: Iterator[Parsed]) -> Iterator[Parsed]:
        """A server may still cut a recent write off again, so kept books leave it for the next run."""
        file, unread_from = self._file, None
        query = "select max(sequence) from checkpoints where writer = ? and file_number = ?"
        final_lines = max(file.lines, self._books.value(query, file.writer, file.number) or 0)
        rules: list[Parsed] = []  # Rules are written, and cut off, with the record that follows them.
        for parsed in lines:
            line = parsed[2]
            if not (self._is_live and self._books.is_kept) or self._place < final_lines:
                yield parsed
            elif isinstance(line, RulesLine):
                rules.append(parsed)
            elif isinstance(line, Record) and microseconds(line.time) > self._books.now - MINUTE:
                unread_from = microseconds(line.time)
                break
            elif not isinstance(line, CutShort):
                yield from (*rules, parsed)
                rules.clear()
        if self._place < file.lines:
            return
        file.seen_at = self._books.now
        if self._is_live:
            file.live_at = self._books.now
        # An early copy must not erase what is known to be unread in the copy that a server is writing.
        if unread_from or file.ending or not self._has_another_live_copy():
            file.unread_from = unread_from

    def _has_another_live_copy(self) -> bool:
        query = """
            select path from copies join sources on sources.id = source
            where file = ? and source != ? and path is not null and not is_finished
        """
        return any(exists(path) for (path,) in self._books.execute(query, self._file.id, self._source.id))

    def _follow(self, number: int, text: bytes, line: Line | Garbled) -> None:
        if isinstance(line, Garbled):
            error, sequence = f"This line is not a record: {line.cause}.", self._sequence + 1
        else:
            error, sequence = self._why_not_next(line), line.sequence
        is_linked = not error and self._hash == self._file.last_hash
        self._place += 1
        self._hash, self._sequence, self._has_ended = hash_of(text), sequence, isinstance(line, End)
        is_new = self._place > self._file.lines
        if is_new:
            self._add_line(number, is_linked=is_linked)
            self._file.ending = ("last" if line.last else "end") if isinstance(line, End) else None
            if error:
                self._add_finding("unreadable" if isinstance(line, Garbled) else "broken_chain", error)
        elif (known_hash := next(self._known_hashes)[0].hex()) != self._hash:
            self._add_difference(number, "".join(sorted([known_hash, self._hash])))
        self._agreeing += self._difference is None

        if isinstance(line, RulesLine):
            try:
                self._rulebook.learn(bytes(line.table))
            except DAMAGE as damage:
                if is_new:
                    self._add_finding("unreadable", f"These rules are damaged: {damage}")
        elif is_new and isinstance(line, Record):
            self._add_record(line)
        self._batch_bytes += len(text)
        if self._batch_bytes > _BYTES_IN_A_BATCH:
            self._flush()

    def _add_difference(self, number: int, what: str) -> None:
        """Keeps the number of the first line that differs, and a digest of every difference."""
        first, digest = self._difference or (number, "")
        self._difference = first, hash_of(f"{digest} {what}".encode())

    def _why_not_next(self, line: Line) -> str:
        """Why the line does not follow the one before it. The text is empty if it does."""
        if self._has_ended:
            return _AFTER_THE_END
        if line.sequence <= self._sequence:
            return f"Record {line.sequence} is repeated or out of order."
        first, last = self._sequence + 1, line.sequence - 1
        if first <= last:
            return (
                f"Record {first} is missing." if first == last else f"Records {first} to {last} are missing."
            )
        # A link is checked in any format, or changing a header's format would switch the check off.
        is_unchained = line.previous is None and self._header.format == UNCHAINED_FORMAT
        if line.previous != self._hash and not is_unchained:
            return "This line does not follow the one before it. One of the two was edited or reformatted."
        return ""

    def _stop_short(self, number: int, text: bytes, line: CutShort) -> None:
        if not self._has_ended:
            if self._place >= self._file.lines:  # Otherwise, a longer copy has the whole line.
                self._findings.clear(f"end of {self._file.id}")
                self._findings.add(
                    f"end of {self._file.id}", "open_end", CUT_SHORT, self._source.location(number)
                )
        elif line.may_be_header:  # Files were joined, and this is all of the next one.
            self._source.add_finding("open_end", CUT_SHORT, number)
        else:
            self._source.add_finding("broken_chain", _AFTER_THE_END, number, hash_of(text))

    def _add_line(self, number: int, *, is_linked: bool) -> None:
        file = self._file
        if not self._rows["lines"]:
            self._findings.clear(f"end of {file.id}")  # A shorter copy may have been cut short.
        file.lines, file.last_hash = self._place, self._hash
        row = (
            file.line_id(self._place),
            self._sequence,
            bytes.fromhex(self._hash),
            is_linked,
            self._source.id,
            number,
        )
        self._rows["lines"].append(row)

    def _add_record(self, line: Record[Raw]) -> None:
        if self._intake.only_round is not None and _is_of_another_round(line, self._intake.only_round):
            return
        file, line_id, time = self._file, self._file.line_id(self._place), microseconds(line.time)
        is_draw, replayed = not isinstance(line, SettlementLine), replay_record(line, self._rulebook)
        file.draws, file.settlements = file.draws + is_draw, file.settlements + (not is_draw)
        file.first_time, file.last_time = file.first_time or time, time
        labels = replayed.labels
        round_id = (labels and labels.round_id) or None
        for code, message in replayed.findings:
            self._add_finding(code, message, round_id)
        if labels is None:
            return
        file.unidentified += round_id is None
        currency = (labels.tags or {}).get("currency", "")
        revision = 0 if isinstance(labels, PublicDrawRequest) else labels.revision or 0
        rules = replayed.rules and self._intake.rules_id(replayed.rules)
        body = Body(line.call, line.request_id, line.request, replayed.answer).packed()
        is_test = currency == TEST_CURRENCY
        self._rows["records"].append(
            (
                line_id,
                round_id,
                is_draw,
                revision,
                is_test,
                replayed.has_pocket,
                time,
                rules,
                body,
                False,
                None,
            )
        )
        if replayed.carried and not is_test:
            self._rows["carried"] += [(line_id, bet, currency, is_out) for bet, is_out in replayed.carried]
        if isinstance(labels, PublicDrawRequest) and labels.seeds:
            self._rows["nonces"].append((line_id, *astuple(labels.seeds)))

    def _add_finding(self, code: Code, message: str, round_id: str | None = None) -> None:
        self._flush()  # The finding's location is read from the line's row.
        identity = self._file.header_hash, self._place, self._hash
        line_id = self._file.line_id(self._place)
        self._findings.add(LINES, code, message, line_id, identity=identity, round_id=round_id)

    def _flush(self) -> None:
        for table, rows in self._rows.items():
            self._books.insert(table, rows)
            rows.clear()
        self._batch_bytes = 0

    def _save(self) -> None:
        self._flush()
        self._known_hashes.close()
        if self._difference and (missing := self._file.lines - self._place):
            self._add_difference(0, f"{missing} lines are missing")
        self._file.is_reread = True
        self._books.insert("files", [astuple(self._file)], conflict="replace")
        # One source may hold two copies of a file. The longer counts, and so does a difference in either.
        self._books.execute(
            """
            insert into copies values (?, ?, ?, ?, ?) on conflict do update set
                agreeing_lines = max(agreeing_lines, excluded.agreeing_lines),
                differing_number = coalesce(differing_number, excluded.differing_number),
                differing_hash = coalesce(differing_hash, excluded.differing_hash)
            """,
            self._file.id,
            self._source.id,
            self._agreeing,
            *(self._difference or (None, None)),
        )


def _is_of_another_round(line: Record[Raw], round_id: str) -> bool:
    with suppress(*UNDECODABLE):
        return (json.decode(line.request, type=Labels).round_id or "") != round_id
    return False
