"""The problems and notes that reading and judging a round log can give."""

from collections import Counter
from typing import Final, Literal, NamedTuple, get_args

from msgspec import Struct

ProblemCode = Literal[
    "unreadable",
    "answer_differs",
    "spin_differs",
    "table_differs",
    "broken_chain",
    "missing_records",
    "checkpoint_differs",
    "settled_twice",
    "nonce_reused",
    "draw_differs",
]
NoteCode = Literal[
    "open_start",
    "open_end",
    "unchained",
    "skipped",
    "checkpoint_unseen",
    "unanchored",
    "draw_unsettled",
    "nonce_skipped",
    "carried_unmatched",
    "seed_unused",
    "unverified",
]
Code = ProblemCode | NoteCode

MOST_LISTED: Final = 1000
_ALWAYS_LISTED_OF_A_CODE = 10
_PROBLEM_CODES = frozenset(get_args(ProblemCode))


class LogError(Exception):
    """The work cannot go on. The message is one line for the operator."""


class Place(NamedTuple):
    file: str
    line: int | None = None

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"


class Finding(Struct, omit_defaults=True):
    code: Code
    message: str
    file: str | None = None
    line: int | None = None
    round_id: str | None = None
    player: str | None = None

    def __str__(self) -> str:
        place = f"{Place(self.file, self.line)}: " if self.file else ""
        return f"{place}{f'round {self.round_id!r}: ' if self.round_id else ''}{self.message}"


class Listing:
    """Counts every finding, and keeps the first ones. A flood of one code never hides another code."""

    def __init__(self) -> None:
        self.listed: list[Finding] = []
        self.counts = Counter[Code]()

    def add(self, finding: Finding) -> None:
        self.counts[finding.code] += 1
        if len(self.listed) < MOST_LISTED or self.counts[finding.code] <= _ALWAYS_LISTED_OF_A_CODE:
            self.listed.append(finding)

    def __len__(self) -> int:
        return self.counts.total()

    @property
    def unlisted(self) -> int:
        return len(self) - len(self.listed)


class Findings:
    """A problem fails a log. A note is for a person to look at, and may have an honest cause."""

    def __init__(self) -> None:
        self.problems, self.notes = Listing(), Listing()

    def add(
        self,
        code: Code,
        message: str,
        place: Place | None = None,
        round_id: str | None = None,
        player: str | None = None,
    ) -> None:
        file, line = place or (None, None)
        listing = self.problems if code in _PROBLEM_CODES else self.notes
        listing.add(Finding(code, message, file, line, round_id or None, player))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
