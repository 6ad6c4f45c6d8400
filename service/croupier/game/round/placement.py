"""Puts a request's bets on the felt, and finds each one's violation. Validation and settlement start here."""

from collections import Counter
from collections.abc import Sequence
from math import lcm

from msgspec import Struct

from croupier.game.errors import Violation, refusal, refuse_any, too_many_bets, violation
from croupier.game.felt.places import Announced, FeltSpot, Nowhere, Place
from croupier.game.messages.requests import Bet, CarriedBet, SettleSpinRequest, ValidateBetsRequest, Window
from croupier.game.messages.sizes import MAX_BETS
from croupier.game.round.carried import carried_violations
from croupier.game.round.faults import Faults
from croupier.game.round.intake import Intake, take_in_bets, take_in_carried
from croupier.game.round.limits import apply_limits
from croupier.game.table.compiled import CompiledTable


class Placement(Struct):
    """A request's bets, each with its place. The indexes are those of `bets`."""

    table: CompiledTable
    bets: Sequence[Bet]
    places: list[Place]
    carried: Sequence[CarriedBet]
    carried_places: list[Place]
    stakes: dict[str, int]
    """The total of each player's new bets, free ones too, in order of first appearance."""
    carried_stakes: dict[str, int]
    free_indexes: list[int]
    size: int
    """The number of bets, with an announced one counted once for each of its spots."""
    announced_indexes: list[int] = []
    late_indexes: set[int] = set()
    """The bets outside the window that have no violation."""
    violations: dict[int, Violation] = {}


def count_bets(request: SettleSpinRequest | ValidateBetsRequest) -> int:
    return len(request.bets or ()) + len(request.carried or ())


def place_bets(
    table: CompiledTable,
    request: SettleSpinRequest | ValidateBetsRequest,
    *,
    may_surrender: bool,
    is_open: bool = False,
) -> Placement:
    """Raises RefusedError for a request violation. Bet violations are left in the placement."""
    bets, carried, window = request.bets or (), request.carried or (), request.window
    if (size := count_bets(request)) > MAX_BETS:
        raise too_many_bets("bets")
    if window is not None:
        _check_window(window)
    new = take_in_bets(table.notation, bets, window)
    old = take_in_carried(table.notation, carried) if carried else Intake([], {}, [])
    if sum(new.stakes.values()) + sum(old.stakes.values()) > table.max_total_stake:
        advice = "Split it by player."
        if max((Counter(new.stakes) + Counter(old.stakes)).values()) > table.max_total_stake:
            advice = (
                "One player alone stakes more, so count money in a larger unit, such as gwei and not wei."
            )
        message = f"A round's stakes may total {table.max_total_stake:,} at this table. {advice}"
        raise refusal("bets" if bets else "carried", "TOO_LARGE", message)
    if carried:
        refuse_any(carried_violations(table, carried, old.places, may_surrender=may_surrender))
        size += sum(map(_extra_spots, old.places))

    placement = Placement(
        table, bets, new.places, carried, old.places, new.stakes, old.stakes, new.free_indexes, size
    )
    _check_places_and_stakes(placement)
    if placement.size > MAX_BETS:
        raise too_many_bets("bets")
    if window is not None:
        placement.late_indexes = _outside(window, bets) - placement.violations.keys()
    if table.limits:
        apply_limits(placement, table.limits, is_open=is_open)
    return placement


def _check_window(window: Window) -> None:
    opened, closed = window.opened_at_ms, window.closed_at_ms
    if opened is not None and closed is not None and closed < opened:
        raise refusal("window", "MALFORMED", "The window closes before it opens.")


def _check_places_and_stakes(placement: Placement) -> None:
    table = placement.table
    step = (table.limits and table.limits.stated.step) or 1
    # Most rounds have only offered spots at which any stake will do, and so need no look at each bet.
    if step == 1 and table.take_any_stake.issuperset(placement.places):
        return
    faults = Faults(table)
    for index, (bet, place) in enumerate(zip(placement.bets, placement.places, strict=True)):
        if place in table.take_any_stake and not bet.stake % step:
            continue
        if fault := faults[place]:
            field = "position" if bet.point is None else "point"
            placement.violations[index] = violation(f"bets[{index}].{field}", *fault)
            continue
        assert not isinstance(place, Nowhere), "A bet that lies nowhere has a fault."
        if cause := _why_not_divisible(table, place, bet.stake, step):
            placement.violations[index] = violation(f"bets[{index}].stake", "STAKE_NOT_DIVISIBLE", cause)
        if isinstance(place, Announced):
            placement.announced_indexes.append(index)
            placement.size += _extra_spots(place)


def _why_not_divisible(
    table: CompiledTable, place: FeltSpot | Announced, stake: int, step: int
) -> str | None:
    unit = lcm(table.stake_step(place), step * place.chip_count)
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
