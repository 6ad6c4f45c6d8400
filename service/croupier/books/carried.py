"""Follows each carried bet from round to round: it must come back just as often as it was given out."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from msgspec import json

from croupier.books.database import Books
from croupier.books.findings import Findings, counted

# A new line can make an earlier record of its round a retry, or supersede it.
_MOVES = """
    select bet, records.id, round_id, revision, taken_back_at is null, time, currency, is_given_out
    from carried join records on records.id = record
    where not is_retry and bet in (
        select bet from carried where record in new_records
        union select bet from carried
        where record in (select id from records where round_id in touched_rounds)
    )
    order by bet, time, round_id, records.id
"""


class _Move(NamedTuple):
    """One settlement's sending in, or giving out, of a carried bet."""

    bet: str
    line: int
    round_id: str | None
    revision: int
    still_counts: bool
    time: int
    currency: str
    is_given_out: bool


def check_carried(books: Books, findings: Findings) -> None:
    """Checks each carried bet that new records touch. `check_rounds` must have run."""
    for bet, group in groupby(map(_Move._make, books.execute(_MOVES)), lambda move: move.bet):
        moves = list(group)
        findings.clear(f"carried {bet}")
        for currency in sorted({move.currency for move in moves}):
            _check_balance(
                findings, [move for move in moves if move.still_counts and move.currency == currency]
            )
        _check_corrections(books, findings, moves)


def _check_balance(findings: Findings, moves: list[_Move]) -> None:
    given_out = sum(move.is_given_out for move in moves)
    sent_in = [move for move in moves if not move.is_given_out]
    if given_out == len(sent_in):
        return
    last = moves[-1]
    subject, (player, name) = f"carried {last.bet}", _described(last.bet)
    message = (
        f"The {name} was given out {counted(given_out, 'time')} and sent in {counted(len(sent_in), 'time')}."
    )
    # A settlement with no round id may be a retry that cannot be told as one.
    invented = [move for move in sent_in if move.round_id][given_out:]
    for count, move in enumerate(invented):
        findings.add(
            subject,
            "carried_invented",
            message,
            move.line,
            identity=(move.bet, move.currency, count),
            round_id=move.round_id,
            player=player,
            time=move.time,
            shown_if="complete",
        )
    findings.add(
        subject,
        "carried_unmatched",
        message,
        last.line,
        round_id=last.round_id,
        player=player,
        shown_if="incomplete" if invented else None,
    )


def _check_corrections(books: Books, findings: Findings, moves: list[_Move]) -> None:
    """A correction may leave a carried bet out only if another took back the answer that gave it."""
    corrected: defaultdict[str | None, list[_Move]] = defaultdict(list)
    for move in moves:
        if move.revision or not move.still_counts:
            corrected[move.round_id].append(move)
    withdrawn = {key: _lost_in_correction(m for m in own if m.is_given_out) for key, own in corrected.items()}
    for round_id, own in corrected.items():
        left_out = _lost_in_correction(
            m for m in own if not m.is_given_out and (m.still_counts or not m.revision)
        )
        is_given = any(
            move.is_given_out and move.still_counts and move.round_id != round_id for move in moves
        )
        if not is_given or left_out <= sum(withdrawn.values()) - withdrawn[round_id]:
            continue
        line, revision, time = books.execute(
            """
            select id, revision, time from records where round_id = ? and not is_test and not is_retry
            order by revision desc, time limit 1
            """,
            round_id,
        ).fetchone()
        bet = own[0].bet
        player, name = _described(bet)
        findings.add(
            f"carried {bet}",
            "correction_differs",
            f"Revision {revision} leaves out the {name}, which revision 0 had.",
            line,
            identity=(bet, revision, left_out),
            round_id=round_id,
            player=player,
            time=time,
        )


def _lost_in_correction(moves: Iterable[_Move]) -> int:
    """How many fewer of these moves a round's latest revision has than a superseded request had."""
    kept, superseded = 0, defaultdict[int, int](int)
    for move in moves:
        if move.still_counts:
            kept += 1
        else:
            superseded[move.line] += 1
    return max(0, max(superseded.values(), default=0) - kept)


def _described(bet: str) -> tuple[str, str]:
    """The bet's player, and words for the bet."""
    player, bet_id, position, stake, depth = json.decode(bet)
    name = f"carried bet {bet_id!r}" if bet_id else "carried bet"
    return player, f"{name} of player {player!r} ({stake} on {position}, at prison depth {depth})"
