"""Request violations in a round's bets: the faults that leave no safe settlement."""

from collections.abc import Iterator, Sequence
from math import isfinite

from croupier.api.errors import Violation, quoted, violation
from croupier.api.requests import Bet, CarriedBet, Window
from croupier.api.sizes import MAX_NAME_LENGTH, MAX_POSITION_LENGTH


def too_long(field: str, text: str | None, most: int = MAX_NAME_LENGTH) -> Iterator[Violation]:
    if text and len(text) > most:
        yield violation(field, "TOO_LARGE", f"This has {len(text):,} characters; the most is {most}.")


def bet_violations(bets: Sequence[Bet], window: Window | None) -> Iterator[Violation]:
    seen: set[tuple[str, str]] = set()
    for index, bet in enumerate(bets):
        path = f"bets[{index}]"
        yield from _field_violations(path, bet)
        if (bet.position is None) == (bet.point is None):
            has = "neither" if bet.point is None else "both"
            yield violation(path, "MALFORMED", f"A bet needs a position or a point, and this has {has}.")
        elif bet.point is not None and not (isfinite(bet.point.x) and isfinite(bet.point.y)):
            yield violation(f"{path}.point", "MALFORMED", "A point needs a finite x and a finite y.")
        if window is not None and bet.placed_at_ms is None:
            message = "With a window, every new bet needs placed_at_ms."
            yield violation(f"{path}.placed_at_ms", "MALFORMED", message)
        if bet.id:
            key = (bet.player or "", bet.id)
            if key in seen:
                message = f"This player already has a bet with the id {quoted(bet.id)}."
                yield violation(f"{path}.id", "DUPLICATE_BET_ID", message)
            seen.add(key)


def are_well_formed(bets: Sequence[Bet], window: Window | None) -> bool:
    """With `repeat_an_id`, a quick way to know that `bet_violations` finds nothing. A test checks that."""
    for bet in bets:
        position, point = bet.position, bet.point
        if point is None:
            if position is None or len(position) > MAX_POSITION_LENGTH:
                return False
        elif position is not None or not (isfinite(point.x) and isfinite(point.y)):
            return False
        if bet.stake < 1 or len(bet.id or "") > MAX_NAME_LENGTH or len(bet.player or "") > MAX_NAME_LENGTH:
            return False
    return window is None or all(bet.placed_at_ms is not None for bet in bets)


def repeat_an_id(bets: Sequence[Bet]) -> bool:
    keys = [(bet.player or "", bet.id) for bet in bets if bet.id]
    return len(set(keys)) < len(keys)


def carried_violations(carried: Sequence[CarriedBet]) -> Iterator[Violation]:
    for index, bet in enumerate(carried):
        yield from _field_violations(f"carried[{index}]", bet)


def window_violations(window: Window) -> Iterator[Violation]:
    opened, closed = window.opened_at_ms, window.closed_at_ms
    if opened is not None and closed is not None and closed < opened:
        yield violation("window", "MALFORMED", "The window closes before it opens.")


def _field_violations(path: str, bet: Bet | CarriedBet) -> Iterator[Violation]:
    yield from too_long(f"{path}.id", bet.id)
    yield from too_long(f"{path}.player", bet.player)
    yield from too_long(f"{path}.position", bet.position, MAX_POSITION_LENGTH)
    if bet.stake < 1:
        message = "A bet needs a stake: a whole number of minor units, 1 or more."
        yield violation(f"{path}.stake", "INVALID_STAKE", message)
