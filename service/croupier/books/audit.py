"""A run of `replay`, `audit` or `report`: it reads what is new, and checks what that touches."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from croupier.books.carried import check_carried
from croupier.books.checkpoints import check_checkpoints, read_checkpoints
from croupier.books.completeness import check_copies, check_writers, look_at_open_files, note_unread_lines
from croupier.books.database import (
    LINES_IN_A_FILE,
    MINUTE,
    Books,
    BooksError,
    Location,
    LogFile,
    moment,
    name_of,
)
from croupier.books.draws import check_nonces, verify_draws
from croupier.books.findings import THIS_RUN, Findings
from croupier.books.intake import Intake
from croupier.books.rounds import check_rounds
from croupier.messages.errors import quoted

_NEW_RECORDS = f"""
    create temp table new_records as select records.id from files cross join records
    where files.lines > checked_lines and records.id > files.id * {LINES_IN_A_FILE} + checked_lines
    and records.id <= files.id * {LINES_IN_A_FILE} + files.lines
"""
_REPLAY_CODES = "('unreadable', 'broken_chain', 'answer_differs', 'spin_differs', 'open_end', 'skipped')"
# A line that has not been read could mend these problems.
_MENDABLE_CODES = "('correction_differs', 'carried_invented')"
# Equal carried bets cannot be told apart, so a recent round can raise a problem that blames an old one.
_TIME_OF_ITS_RECORD = "(select records.time from records where records.id = line)"


@dataclass(frozen=True)
class Inputs:
    paths: Sequence[Path]
    checkpoints: Sequence[Path] = ()
    seeds: Sequence[Path] = ()
    accept: Path | None = None
    is_partial: bool = False
    reread: bool = False


@dataclass(frozen=True)
class Verdict:
    findings: Findings
    counts: dict[str, int]
    complete_until: int | None = None
    """While servers are writing, the time from which records are left for the next run."""


def replay_log(books: Books, inputs: Inputs, round_id: str | None) -> Verdict:
    """Shows only what is wrong with single files and rounds."""
    findings = Findings(books)
    only_round = None if books.is_kept else round_id
    Intake(books, findings, reread=inputs.reread, only_round=only_round).read(inputs.paths)
    with books.transaction():
        _check_new_lines(books, findings)
    files = books.files()
    _check_some_log_was_read(books, findings, files)
    note_unread_lines(findings, files)
    if round_id is None:
        findings.show(f"code in {_REPLAY_CODES}")
        return Verdict(findings, _count_records(files))

    query = "select count(*) - total(is_draw), total(is_draw) from records where round_id = ?"
    settlements, draws = map(int, books.execute(query, round_id).fetchone())
    if not settlements + draws:
        advice = " If it is newer than the books, replay the log without --books." if books.is_kept else ""
        findings.add(THIS_RUN, "missing_records", f"No record has this round id.{advice}", round_id=round_id)
    # Kept books may hold years of files, so only those of this round count.
    findings.show(
        f"""
        code = 'missing_records' or code in {_REPLAY_CODES} and (round_id = ?1 or round_id is null and (
            not ?2 or subject = ?3
            or line / {LINES_IN_A_FILE} in (select id / {LINES_IN_A_FILE} from records where round_id = ?1)
        ))
        """,
        round_id,
        books.is_kept,
        THIS_RUN,
    )
    return Verdict(findings, {"settlements": settlements, "draws": draws})


def audit_log(books: Books, inputs: Inputs, period_end: int | None = None) -> Verdict:
    """With `period_end`, a file that is missing only from a later time is no problem."""
    findings = Findings(books)
    acceptances = _read_acceptances(inputs.accept) if inputs.accept else {}
    # Checkpoints are read first, so that none names a line that a live log gained after it was read.
    if inputs.checkpoints:
        read_checkpoints(books, findings, inputs.checkpoints, reread=inputs.reread)
    Intake(books, findings, reread=inputs.reread).read(inputs.paths)

    books.stage = "; comparing the rounds"
    with books.transaction():
        _check_new_lines(books, findings)
        files = books.files()
        _check_some_log_was_read(books, findings, files)
        check_writers(books, findings, files, look_at_open_files(books, files, has_paths=bool(inputs.paths)))
        note_unread_lines(findings, files)
        counts = _count_records(files) | {
            "retries": books.value("select count(*) from records indexed by retries where is_retry"),
            "anchored": check_checkpoints(books, findings, files),
            "draws_verified": verify_draws(books, findings, inputs.seeds) if inputs.seeds else 0,
        }

    findings.accept({problem_id: reason for problem_id, (reason, _) in acceptances.items()})
    return Verdict(findings, counts, _show(books, findings, files, inputs, acceptances, period_end))


def _check_new_lines(books: Books, findings: Findings) -> None:
    if not (files := books.files("is_reread")):
        return
    for file in files:
        check_copies(books, findings, file)
    books.execute(_NEW_RECORDS)
    check_rounds(books, findings)
    check_carried(books, findings)
    check_nonces(books, findings)
    books.execute("update files set checked_lines = lines, is_reread = 0 where is_reread")


def _check_some_log_was_read(books: Books, findings: Findings, files: list[LogFile]) -> None:
    if not files and not books.value("select 1 from all_findings where id is not null"):
        message = "There is no round log here. In a directory, a log's name ends in .jsonl or .jsonl.gz."
        findings.add(THIS_RUN, "unreadable", message)


def _count_records(files: list[LogFile]) -> dict[str, int]:
    return {
        "settlements": sum(file.settlements for file in files),
        "draws": sum(file.draws for file in files),
    }


def _show(
    books: Books,
    findings: Findings,
    files: list[LogFile],
    inputs: Inputs,
    acceptances: dict[str, tuple[str, Location]],
    period_end: int | None,
) -> int | None:
    """Chooses the findings that stand in this run. Returns the time from which the log is not yet judged."""
    missing_from = books.value(
        "select min(coalesce(time, 0)) from all_findings "
        "where code = 'incomplete' and id not in (select id from accepted)"
    )
    is_missing = missing_from is not None and (period_end is None or missing_from < period_end)
    extent = "partial" if inputs.is_partial else "whole"
    completeness = "incomplete" if inputs.is_partial or is_missing else "complete"
    applies = f"coalesce(shown_if in ('{extent}', '{completeness}'), true)"

    # The rest of a correction, or the line that gave a prisoner out, may not have been read yet.
    unread = [file.unread_from for file in files if file.unread_from]
    live = [file.live_at for file in files if not file.ending and (file.live_at or 0) > books.now - MINUTE]
    is_early = "false"
    if known_until := min(filter(None, unread + live), default=None):
        is_early = (
            f"code in {_MENDABLE_CODES} and time >= {known_until - MINUTE} "
            "and id not in (select id from accepted)"
        )
    if early := books.value(
        f"select min({_TIME_OF_ITS_RECORD}) from all_findings where {applies} and {is_early}"
    ):
        message = (
            "Servers are writing the log, so the corrections and carried bets from "
            f"{moment(early):%Y-%m-%dT%H:%M:%SZ} on are left for the next run to judge."
        )
        findings.add(THIS_RUN, "open_end", message)

    used = books.execute(f"select id from all_findings where {applies} and id in (select id from accepted)")
    for problem_id in acceptances.keys() - {problem_id for (problem_id,) in used}:
        message = f"No problem has the id {quoted(problem_id)}."
        findings.add(THIS_RUN, "acceptance_unused", message, acceptances[problem_id][1])
    # A file that is missing after the period may hold what would mend the rounds that came after it.
    is_missing_later = "code in ('incomplete', 'missing_records') and time >= ?1"
    is_later = f"""coalesce(
        {is_missing_later} or code in {_MENDABLE_CODES} and {_TIME_OF_ITS_RECORD} >= (
            select min(time) from all_findings
            where {is_missing_later} and id not in (select id from accepted)
        ),
        false
    )"""
    findings.show(f"{applies} and not ({is_early}) and not {is_later}", period_end)
    return min(filter(None, [*unread, early]), default=None)


def _read_acceptances(path: Path) -> dict[str, tuple[str, Location]]:
    """Each accepted id, with its reason and its line."""
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError:
        raise BooksError(f"--accept {path} is not UTF-8 text. Save it as UTF-8.") from None
    acceptances = {}
    for number, line in enumerate(map(str.strip, lines), 1):
        if line and not line.startswith("#"):
            problem_id, *reason = line.split(None, 1)
            if not reason:
                raise BooksError(f"{path}:{number}: Write a problem's id, a space, and why it is accepted.")
            acceptances[problem_id.lower()] = reason[0], Location(name_of(path), number)
    return acceptances
