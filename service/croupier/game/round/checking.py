"""Reads and checks the bets of a request. Validation and settlement both start here."""

from collections.abc import Sequence
from math import lcm

from croupier.game.errors import refusal, refuse_any, too_many_bets, violation
from croupier.game.felt.places import Announced, Nowhere, Place
from croupier.game.messages.requests import Bet, SettleSpinRequest, ValidateBetsRequest, Window
from croupier.game.messages.sizes import MAX_BETS
from croupier.game.round.carried import carried_violations
from croupier.game.round.faults import Faults
from croupier.game.round.intake import Intake, take_in_bets, take_in_carried
from croupier.game.round.limits import apply_limits
from croupier.game.round.placement import Placement
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.terms import Terms


def count_bets(request: SettleSpinRequest | ValidateBetsRequest) -> int:
    return len(request.bets or ()) + len(request.carried or ())


def place_bets(
    table: CompiledTable,
    request: SettleSpinRequest | ValidateBetsRequest,
    *,
    may_surrender: bool,
    is_open: bool = False,
) -> Placement:
    terms, bets, carried, window = table.terms, request.bets or (), request.carried or (), request.window
    if count_bets(request) > MAX_BETS:
        raise too_many_bets("bets")
    if window is not None:
        _check_window(window)
    new = take_in_bets(terms.notation, bets, window)
    old = take_in_carried(terms.notation, carried) if carried else Intake([], {}, [])
    if sum(new.stakes.values()) + sum(old.stakes.values()) > terms.max_total_stake:
        message = f"A round's stakes may total {terms.max_total_stake:,} at this table. Split it by player."
        raise refusal("bets" if bets else "carried", "TOO_LARGE", message)

    size = count_bets(request)
    if carried:
        refuse_any(carried_violations(terms, carried, old.places, may_surrender=may_surrender))
        size += sum(map(_extra_spots, old.places))
    placement = Placement(
        table, bets, new.places, carried, old.places, new.stakes, old.stakes, size, [], new.free, {}, set()
    )
    step = (table.limits and table.limits.stated.step) or 1
    if not terms.take_any_stake.issuperset(new.places) or (
        step > 1 and [bet for bet in bets if bet.stake % step]
    ):
        _check_places(placement, step)
    if placement.size > MAX_BETS:
        raise too_many_bets("bets")
    if window is not None:
        placement.late = _outside(window, bets) - placement.violations.keys()
    if table.limits:
        apply_limits(placement, table.limits, is_open=is_open)
    return placement


def _check_window(window: Window) -> None:
    opened, closed = window.opened_at_ms, window.closed_at_ms
    if opened is not None and closed is not None and closed < opened:
        raise refusal("window", "MALFORMED", "The window closes before it opens.")


def _check_places(placement: Placement, step: int) -> None:
    """Look closer at each bet that is not a whole number of steps on an offered spot that takes any stake."""
    terms = placement.table.terms
    faults = Faults(terms)
    for index, place in enumerate(placement.places):
        bet = placement.bets[index]
        if place in terms.take_any_stake and not bet.stake % step:
            continue
        if fault := faults[place]:
            field = "position" if bet.point is None else "point"
            placement.violations[index] = violation(f"bets[{index}].{field}", *fault)
            continue
        if cause := _why_not_divisible(terms, place, bet.stake, step):
            placement.violations[index] = violation(f"bets[{index}].stake", "STAKE_NOT_DIVISIBLE", cause)
        if isinstance(place, Announced):
            placement.announced.append(index)
            placement.size += _extra_spots(place)


def _why_not_divisible(terms: Terms, place: Place, stake: int, step: int) -> str | None:
    if isinstance(place, Nowhere):
        return None
    unit = lcm(terms.stake_step(place), step * place.chip_count)
    if stake % unit == 0:
        return None
    if stake % place.chip_count:
        cause = f"{place.position} is {place.chip_count} chips"
    elif stake // place.chip_count % step:
        cause = f"Chips at this table go in steps of {step}"
    else:
        cause = f"{stake} on {place.position} could be paid a fraction, and rounding is refuse"
    return f"{cause}: stake a multiple of {unit}."


def _extra_spots(place: Place) -> int:
    return len(place.chips) - 1 if isinstance(place, Announced) else 0


def _outside(window: Window, bets: Sequence[Bet]) -> set[int]:
    opened, closed = window.opened_at_ms, window.closed_at_ms
    return {
        index
        for index, bet in enumerate(bets)
        if (placed := bet.placed_at_ms) is not None
        and ((opened is not None and placed < opened) or (closed is not None and placed >= closed))
    }
