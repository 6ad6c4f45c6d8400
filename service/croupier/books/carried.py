"""Follows each carried bet from round to round: it must come back just as often as it was given out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from msgspec import json

from croupier.books.database import Books
from croupier.books.findings import Findings, counted
from croupier.books.records import is_same_currency

# A new line can make an earlier record of its round a retry, or supersede it.
_MOVES = """
    select bet, records.id, round_id, revision, taken_back_at, time, currency, is_given_out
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
    taken_back_at: int | None
    time: int
    currency: str
    is_given_out: bool

    @property
    def still_counts(self) -> bool:
        return self.taken_back_at is None


def check_carried(books: Books, findings: Findings) -> None:
    """Checks each carried bet that new records touch. `check_rounds` must have run."""
    for bet, group in groupby(map(_Move._make, books.execute(_MOVES)), lambda move: move.bet):
        moves = list(group)
        findings.clear(f"carried {bet}")
        for currency in sorted({move.currency for move in moves}):
            _check_balance(findings, [move for move in moves if move.currency == currency])
        _check_corrections(books, findings, moves)


def _check_balance(findings: Findings, history: list[_Move]) -> None:
    moves = [move for move in history if move.still_counts]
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
    excess = [move for move in sent_in if move.round_id][given_out:]
    corrected_at = max((move.taken_back_at or 0 for move in history if move.is_given_out), default=0)
    # Equal bets cannot be told apart, so the blame stays with the rounds that first had none to send in.
    for count, (move, latest) in enumerate(zip(_overdrafts(history), excess, strict=False)):
        findings.add(
            subject,
            "carried_invented",
            message,
            move.line,
            identity=(move.bet, move.currency, count),
            round_id=move.round_id,
            player=player,
            time=max(latest.time, corrected_at),
            shown_if="complete",
        )
    findings.add(
        subject,
        "carried_unmatched",
        message,
        last.line,
        round_id=last.round_id,
        player=player,
        shown_if="incomplete" if excess else None,
    )


def _overdrafts(history: list[_Move]) -> Iterator[_Move]:
    """The moves that take the bets given out, less those sent in, to a new low below zero."""
    first_given = {move.round_id: move.time for move in reversed(history) if move.is_given_out}

    def time_of(move: _Move) -> int:
        """A correction that gives a bet out again does not make its use in between an overdraft."""
        return first_given[move.round_id] if move.is_given_out and move.revision else move.time

    balance = lowest = 0
    for move in sorted((move for move in history if move.still_counts), key=time_of):
        if move.is_given_out:
            balance += 1
        elif move.round_id and (balance := balance - 1) < lowest:
            lowest = balance
            yield move


def _check_corrections(books: Books, findings: Findings, moves: list[_Move]) -> None:
    originals = {
        (move.round_id, move.currency): move
        for move in moves
        if not (move.is_given_out or move.revision or move.still_counts)
    }
    for (round_id, currency), original in originals.items():
        if not (
            left_out := _left_out(original, [m for m in moves if is_same_currency(m.currency, currency)])
        ):
            continue
        line, revision, time = books.execute(
            """
            select id, revision, time from records where round_id = ? and not is_test and not is_retry
            order by revision desc, time limit 1
            """,
            round_id,
        ).fetchone()
        bet = original.bet
        player, name = _described(bet)
        findings.add(
            f"carried {bet}",
            "correction_differs",
            f"Revision {revision} leaves out the {name}, which revision 0 had.",
            line,
            identity=(bet, currency, revision, left_out),
            round_id=round_id,
            player=player,
            time=time,
        )


def _left_out(original: _Move, moves: list[_Move]) -> int:
    """A correction may leave a carried bet out only if another took back the answer that gave it."""
    left_out = _lost_in_correction(
        move
        for move in moves
        if move.round_id == original.round_id
        and not move.is_given_out
        and (move.still_counts or not move.revision)
    )
    givings: defaultdict[str | None, list[_Move]] = defaultdict(list)
    for move in moves:
        if move.is_given_out and move.round_id != original.round_id:
            givings[move.round_id].append(move)
    given_out = sum(move.still_counts for own in givings.values() for move in own)
    is_spare = given_out > sum(move.still_counts and not move.is_given_out for move in moves)
    # While an equal bet is still to be played, a correction from before this round is no excuse.
    withdrawn = sum(
        _lost_in_correction(own)
        for own in givings.values()
        if not is_spare or any((move.taken_back_at or 0) >= original.time for move in own)
    )
    return left_out if given_out and left_out > withdrawn else 0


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
