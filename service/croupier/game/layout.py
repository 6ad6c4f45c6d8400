"""The bets on the felt before a spin, read and checked. Validation and settlement both start here."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Final

from croupier.api.errors import Violation, refusal, refuse_any, too_many_bets, violation
from croupier.api.requests import Bet, CarriedBet, SettleSpinRequest, ValidateBetsRequest, Window
from croupier.api.sizes import MAX_BETS, MAX_TOTAL_STAKE
from croupier.game import intake
from croupier.game.carried import as_carried
from croupier.game.notation import Notation, Place
from croupier.game.table import CompiledTable
from croupier.game.wagers import Wager

# This many bets stay in the processor's cache from one pass to the next. A whole large round does not.
SLICE: Final = 1000


@dataclass(slots=True)
class Layout:
    table: CompiledTable
    bets: Sequence[Bet]
    wagers: list[Wager]
    carried: Sequence[CarriedBet]
    carried_wagers: list[Wager]
    extra_spots: int
    """What announced bets add to the number of bets, as each counts once for each of its spots."""
    violations: dict[int, Violation]
    """By the bet's index."""
    late: set[int]
    """The indexes of bets outside the window that have no violation."""


def count_bets(request: SettleSpinRequest | ValidateBetsRequest) -> int:
    return len(request.bets or ()) + len(request.carried or ())


def read_layout(
    table: CompiledTable, request: SettleSpinRequest | ValidateBetsRequest, *, may_surrender: bool
) -> Layout:
    bets, carried, window = request.bets or (), request.carried or (), request.window
    if count_bets(request) > MAX_BETS:
        raise too_many_bets("bets")
    if window is not None:
        refuse_any(intake.window_violations(window))
    places, staked = _read_bets(table.notation, bets, window)
    if carried:
        refuse_any(intake.carried_violations(carried))
        staked += sum(bet.stake for bet in carried)
    if staked > MAX_TOTAL_STAKE:
        message = f"A round's stakes may total at most {MAX_TOTAL_STAKE:,}. Split the round by player."
        raise refusal("bets" if bets else "carried", "TOO_LARGE", message)

    wagers = _wagers_on(table, places)
    unusual = [index for index, wager in enumerate(wagers) if not wager.ordinary]
    extra_spots = _extra_spots([wagers[index] for index in unusual]) if unusual else 0
    carried_wagers = []
    if carried:
        carried_wagers = _wagers_on(table, [table.notation.read_position(bet.position) for bet in carried])
        carried_wagers = as_carried(carried, carried_wagers, may_surrender=may_surrender)
        extra_spots += _extra_spots(carried_wagers)
    if extra_spots and count_bets(request) + extra_spots > MAX_BETS:
        raise too_many_bets("bets")

    layout = Layout(table, bets, wagers, carried, carried_wagers, extra_spots, {}, set())
    for index in unusual:
        if fault := _fault(index, bets[index], wagers[index]):
            layout.violations[index] = fault
    if window is not None:
        layout.late = _outside(window, bets) - layout.violations.keys()
    _apply_limits(layout)
    return layout


def _read_bets(notation: Notation, bets: Sequence[Bet], window: Window | None) -> tuple[list[Place], int]:
    """Where each bet lies, and the sum of the stakes."""
    read_position, read_point = notation.read_position, notation.read_point
    places: list[Place] = []
    ids: set[str | None] = set()
    staked = 0
    for start in range(0, len(bets), SLICE):
        some = bets[start : start + SLICE]
        if not intake.are_well_formed(some, window):
            refuse_any(intake.bet_violations(bets, window))
        ids.update([bet.id for bet in some])
        staked += sum([bet.stake for bet in some])
        places += [
            read_position(bet.position) if bet.point is None else read_point(bet.point.x, bet.point.y)
            for bet in some
        ]
    if len(ids) < len(bets) and intake.repeat_an_id(bets):
        refuse_any(intake.bet_violations(bets, window))
    return places, staked


def _wagers_on(table: CompiledTable, places: list[Place]) -> list[Wager]:
    try:
        return list(map(table.offered.__getitem__, places))
    except KeyError:  # An announced bet, or a faulty one.
        wagers = {place: table.wager_on(place) for place in set(places)}
        return [wagers[place] for place in places]


def _extra_spots(wagers: Sequence[Wager]) -> int:
    return sum(len(wager.chips) - 1 for wager in wagers if wager.chips)


def _fault(index: int, bet: Bet, wager: Wager) -> Violation | None:
    if wager.fault:
        return violation(f"bets[{index}].{'position' if bet.point is None else 'point'}", *wager.fault)
    if bet.stake % wager.stake_step == 0:
        return None
    if bet.stake % wager.chip_count:
        cause = f"{wager.position} is {wager.chip_count} chips"
    else:
        cause = f"{bet.stake} on {wager.position} could be paid a fraction, and rounding is refuse"
    message = f"{cause}: stake a multiple of {wager.stake_step}."
    return violation(f"bets[{index}].stake", "STAKE_NOT_DIVISIBLE", message)


def _outside(window: Window, bets: Sequence[Bet]) -> set[int]:
    opened, closed = window.opened_at_ms, window.closed_at_ms
    return {
        index
        for index, bet in enumerate(bets)
        if (placed := bet.placed_at_ms) is not None
        and ((opened is not None and placed < opened) or (closed is not None and placed >= closed))
    }


def _apply_limits(layout: Layout) -> None:
    if layout.table.limits is None:
        return
    uncounted = layout.late | layout.violations.keys()
    carried = zip(count(), layout.carried, layout.carried_wagers)
    bets = zip(count(), layout.bets, layout.wagers)
    counted = (placed for placed in bets if placed[0] not in uncounted) if uncounted else bets
    layout.violations.update(layout.table.limits.breaches(carried, counted))
