"""Puts a request's bets on the felt, and finds each one's violation. Validation and settlement start here."""

from collections.abc import Iterator, Sequence
from heapq import nsmallest
from math import lcm
from typing import Final, NamedTuple

from msgspec import Struct

from croupier.game.felt.places import Announced, FeltSpot, Nowhere, Place
from croupier.game.round.intake import Intake, take_in_bets, take_in_carried
from croupier.game.table.compiled import CompiledTable
from croupier.messages.errors import Violation, refusal, refuse_any, violation
from croupier.messages.requests import Bet, CarriedBet, SettleSpinRequest, ValidateBetsRequest, Window
from croupier.messages.sizes import MAX_BETS, too_many_bets
from croupier.messages.vocabulary import Reason

# A search of the felt takes as long as settling a hundred bets.
MISTAKES_WITH_HINTS: Final = 20
_SUGGESTIONS = 4


class Placement(Struct):
    """A request's bets, each with its place. The indexes are those of `bets`."""

    table: CompiledTable
    bets: Sequence[Bet]
    places: list[Place]
    carried: Sequence[CarriedBet]
    carried_places: list[Place]
    paid_stakes: dict[str, int]
    """The total that each player paid for new bets, in order of first appearance."""
    carried_stakes: dict[str, int]
    free_indexes: list[int]
    size: int
    """The number of bets, with an announced one counted once for each of its spots."""
    announced_indexes: list[int] = []
    late_indexes: set[int] = set()
    """The bets outside the window that have no violation."""
    violations: dict[int, Violation] = {}

    def stakes_on_the_felt(self) -> dict[str, int]:
        """Each player's total of paid, free and carried bets. Limits apply to this."""
        totals = self.paid_stakes.copy()
        for index in self.free_indexes:
            totals[self.bets[index].player or ""] += self.bets[index].stake
        for player, stake in self.carried_stakes.items():
            totals[player] = totals.get(player, 0) + stake
        return totals


def count_bets(request: SettleSpinRequest | ValidateBetsRequest) -> int:
    return len(request.bets or ()) + len(request.carried or ())


def place_bets(
    table: CompiledTable,
    request: SettleSpinRequest | ValidateBetsRequest,
    *,
    may_surrender: bool,
) -> Placement:
    """Raises RefusedError for a request violation. Bet violations are left in the placement."""
    bets, carried, window = request.bets or (), request.carried or (), request.window
    if (size := count_bets(request)) > MAX_BETS:
        raise too_many_bets("bets")
    if window is not None:
        _check_window(window)
    new = take_in_bets(table.notation, bets, window)
    old = take_in_carried(table.notation, carried) if carried else Intake([], {}, [])
    placement = Placement(
        table, bets, new.places, carried, old.places, new.paid_stakes, old.paid_stakes, new.free_indexes, size
    )
    _check_total_stake(placement)
    if carried:
        refuse_any(_carried_violations(table, carried, old.places, may_surrender=may_surrender))
        placement.size += sum(map(_extra_spots, old.places))
    _check_places_and_stakes(placement)
    if placement.size > MAX_BETS:
        raise too_many_bets("bets")
    if window is not None:
        placement.late_indexes = _outside(window, bets) - placement.violations.keys()
    return placement


def _check_total_stake(placement: Placement) -> None:
    most, stakes = placement.table.max_total_stake, placement.stakes_on_the_felt().values()
    if sum(stakes) > most:
        advice = "Split it by player."
        if max(stakes) > most:
            advice = (
                "One player alone stakes more, so count money in a larger unit, such as gwei and not wei."
            )
        message = f"A round's stakes may total {most:,} at this table. {advice}"
        raise refusal("bets" if placement.bets else "carried", "TOO_LARGE", message)


def _check_window(window: Window) -> None:
    opened, closed = window.opened_at_ms, window.closed_at_ms
    if opened is not None and closed is not None and closed < opened:
        raise refusal("window", "MALFORMED", "The window closes before it opens.")


def _check_places_and_stakes(placement: Placement) -> None:
    table = placement.table
    step = (table.limits and table.limits.stated.step) or 1
    # Most rounds have only offered spots at which any stake will do, and so need no look at each bet.
    if step == 1 and table.spots_for_any_stake.issuperset(placement.places):
        return
    errors = _PlaceErrors(table)
    for index, (bet, place) in enumerate(zip(placement.bets, placement.places, strict=True)):
        if place in table.spots_for_any_stake and not bet.stake % step:
            continue
        if error := errors[place]:
            field = "position" if bet.point is None else "point"
            placement.violations[index] = violation(f"bets[{index}].{field}", *error)
            continue
        assert not isinstance(place, Nowhere), "A bet that lies nowhere has an error."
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


def _carried_violations(
    table: CompiledTable, carried: Sequence[CarriedBet], places: Sequence[Place], *, may_surrender: bool
) -> Iterator[Violation]:
    """A carried bet must be one that this table could have left on the felt."""
    errors = _PlaceErrors(table)
    for index, (bet, place) in enumerate(zip(carried, places, strict=True)):
        deepest = (
            table.wagers[place].deepest_prison if isinstance(place, FeltSpot) and not errors[place] else 0
        )
        if error := errors[place]:
            field, message = "position", f"This table cannot have carried the bet. {error.message}"
        elif bet.stake % place.chip_count:
            field = "stake"
            message = f"The stake does not divide over {place.position}'s {place.chip_count} chips."
        elif bet.prison_depth is None:
            field, message = "prison_depth", "A carried bet needs its prison_depth. Send it back as it came."
        elif bet.prison_depth and not deepest:
            field, message = "prison_depth", f"This table never imprisons a bet on {place.position}."
        elif not 0 <= bet.prison_depth <= deepest:
            field, message = "prison_depth", f"A prison_depth at this table is from 0 to {deepest}."
        elif bet.surrender and not bet.prison_depth:
            field, message = "surrender", "Only a prisoner can surrender."
        elif bet.surrender and not may_surrender:
            field = "surrender"
            message = "A prisoner surrenders before the spin: send it with no-spin or void."
        else:
            continue
        yield violation(f"carried[{index}].{field}", "INVALID_CARRIED", message)


class _PlaceError(NamedTuple):
    reason: Reason
    message: str


class _PlaceErrors(dict[Place, _PlaceError | None]):
    """Why the table takes no bet on each place, if it does not, with a hint at what the caller meant."""

    def __init__(self, table: CompiledTable) -> None:
        self._table = table
        self._hints_left = MISTAKES_WITH_HINTS

    def __missing__(self, place: Place) -> _PlaceError | None:
        error = None
        if isinstance(place, Nowhere):
            error = _PlaceError(place.reason, place.message + self._hint(place.pockets))
        elif why_not := self._table.why_not_offered(place):
            error = _PlaceError("NOT_OFFERED", f"{place.position} is not offered: {why_not}.")
        self[place] = error
        return error

    def _hint(self, pockets: frozenset[str]) -> str:
        """The offered spots that differ from `pockets` least. Those beside a zero are less likely meant."""
        if not pockets or not self._hints_left:
            return ""
        self._hints_left -= 1
        felt = self._table.felt
        overlapping = {spot for pocket in pockets for spot in felt.covering[pocket]} & self._table.offered
        nearest = nsmallest(
            _SUGGESTIONS,
            (
                spot
                for spot in felt.spots.values()
                if spot in overlapping and len(spot.pockets) > 1 and not spot.same_pocket
            ),
            key=lambda spot: (len(pockets.symmetric_difference(spot.pockets)), spot.combines_a_zero),
        )
        return f" The nearest legal spots are {', '.join(spot.position for spot in nearest)}." * bool(nearest)
