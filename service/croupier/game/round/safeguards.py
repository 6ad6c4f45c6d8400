"""Refuses new requests that could be settled, but only by underpaying for a caller's likely mistake.

Settling does not make these checks, because stored logs hold such rounds and must replay as answered.
"""

from collections.abc import Iterator
from math import inf

from croupier.game.errors import Violation, refuse_any, violation
from croupier.game.messages.requests import SettleSpinRequest, ValidateBetsRequest, Window
from croupier.game.round.settlement import Round

_DAY_MS = 24 * 60 * 60 * 1000


def check_new_round(round_: Round) -> None:
    if round_.spin.pockets:
        round_.placement.table.boosts.check_drawable(round_.boosts)
    check_times(round_.request)


def check_times(request: SettleSpinRequest | ValidateBetsRequest) -> None:
    if request.window is not None:
        refuse_any(_far_outside(request.window, [bet.placed_at_ms or 0 for bet in request.bets or ()]))


def _far_outside(window: Window, times: list[int]) -> Iterator[Violation]:
    earliest = -inf if window.opened_at_ms is None else window.opened_at_ms - _DAY_MS
    latest = inf if window.closed_at_ms is None else window.closed_at_ms + _DAY_MS
    message = (
        "This time is over 24 hours outside the window. Is one of the times in seconds, not milliseconds?"
    )
    for index, time in enumerate(times):
        if not earliest <= time <= latest:
            yield violation(f"bets[{index}].placed_at_ms", "MALFORMED", message)
