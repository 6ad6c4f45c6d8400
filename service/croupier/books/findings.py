"""The problems and notes of the books. A problem fails a run. A note is for a person to look at."""

from collections import Counter
from collections.abc import Iterator, Mapping
from hashlib import sha256
from typing import Final, Literal, get_args

from msgspec import Struct, json

from croupier.books.database import Books, Location

ProblemCode = Literal[
    "unreadable",
    "broken_chain",
    "answer_differs",
    "draw_differs",
    "spin_differs",
    "missing_records",
    "incomplete",
    "checkpoint_differs",
    "unknown_writer",
    "table_differs",
    "settled_twice",
    "correction_differs",
    "carried_invented",
    "nonce_reused",
]
NoteCode = Literal[
    "skipped",
    "open_start",
    "open_end",
    "unchained",
    "checkpoint_unseen",
    "unanchored",
    "unidentified",
    "boosts_undrawable",
    "corrected",
    "draw_unsettled",
    "nonce_skipped",
    "carried_unmatched",
    "seed_unused",
    "unverified",
    "acceptance_unused",
]
Code = ProblemCode | NoteCode
Status = Literal["problem", "accepted", "note"]
Condition = Literal["whole", "partial", "complete", "incomplete"]
"""A log is `partial` under --partial, or else `whole`. It is `complete` if whole, with no `incomplete`."""

THIS_RUN: Final = "this run"
"""The subject of a finding that is not kept, because each run finds it anew."""
LINES: Final = "lines"
"""The subject of what is found in a line as it is read. No later run can change that."""

_PROBLEM_CODES = get_args(ProblemCode)
_ID_LENGTH = 12
# The problems of single lines are listed together, in the order of their lines.
_RANKS = {code: max(rank, 3) for rank, code in enumerate(_PROBLEM_CODES + get_args(NoteCode))}


class Finding(Struct, omit_defaults=True):
    code: Code
    message: str
    file: str | None = None
    line: int | None = None
    round_id: str | None = None
    player: str | None = None
    id: str | None = None
    reason: str | None = None
    """Why the operator accepted the problem."""

    def __str__(self) -> str:
        location = f"{Location(self.file, self.line)}: " if self.file else ""
        return f"{location}{f'round {self.round_id!r}: ' if self.round_id else ''}{self.message}"


class Findings:
    """The checks `add` findings. A command then chooses which to `show`, and reads those."""

    def __init__(self, books: Books) -> None:
        self._books = books
        books.execute("create temp table run_findings as select * from findings where false")
        books.execute(
            "create temp view all_findings as select * from findings union all select * from run_findings"
        )
        books.execute("create temp table accepted (id text primary key, reason text)")
        books.execute("create temp table ranks (code text primary key, rank integer)")
        books.execute(
            "create temp table shown (status, code, message, file_name, number, round_id, player, id, reason)"
        )
        books.insert("ranks", list(_RANKS.items()))

    def add(
        self,
        subject: str,
        code: Code,
        message: str,
        at: int | Location | None = None,
        *,
        identity: object = None,
        round_id: str | None = None,
        player: str | None = None,
        time: int | None = None,
        shown_if: Condition | None = None,
    ) -> None:
        """`at` is a line's id, or a location that is no line of the log.

        A problem's id comes from `identity`, which says what is wrong without saying where the files lie.
        For a missing file, `time` is that of its writer's last record before it. For a problem that later
        lines could mend, it is that of the record which raised it.
        """
        line = at if isinstance(at, int) else None
        file, number = self._books.location(at) if isinstance(at, int) else at or (None, None)
        problem_id = None
        if code in _PROBLEM_CODES:
            problem_id = sha256(json.encode([code, round_id, identity])).hexdigest()[:_ID_LENGTH]
        row = subject, code, problem_id, message, line, file, number, round_id or None, player, time, shown_if
        self._books.insert("run_findings" if subject == THIS_RUN else "findings", [row])

    def clear(self, subject: str) -> None:
        self._books.execute("delete from findings where subject = ?", subject)

    def accept(self, reasons: Mapping[str, str]) -> None:
        self._books.insert("accepted", list(reasons.items()))

    def show(self, condition: str, *parameters: object) -> None:
        """Takes a condition in SQL, on the columns of the table `findings`."""
        self._books.execute(
            f"""
            insert into shown
            select case when id is null then 'note' when reason is null then 'problem' else 'accepted' end,
                code, message, file_name, number, round_id, player, id, reason
            from all_findings left join accepted using (id) join ranks using (code)
            where {condition} order by rank, file_name, number, code, message
            """,
            *parameters,
        )

    def counts(self, status: Status) -> Counter[Code]:
        query = "select code, count(*) from shown where status = ? group by code order by min(rowid)"
        return Counter(dict(self._books.execute(query, status)))

    def listed(self, status: Status) -> Iterator[Finding]:
        rows = self._books.execute("select * from shown where status = ? order by rowid", status)
        return (Finding(*row[1:]) for row in rows)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
