"""Holds each player's bets to the table's limits."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from croupier.game.errors import Violation, violation
from croupier.game.felt.places import FeltSpot, Place
from croupier.game.messages.requests import Bet, CarriedBet
from croupier.game.messages.vocabulary import INSIDE_KINDS
from croupier.game.table.limits import TableLimits

Slip = dict[FeltSpot, int]
"""One player's counted stakes."""


def breaches(
    limits: TableLimits,
    carried: Iterable[tuple[CarriedBet, Place]],
    bets: Sequence[Bet],
    places: Sequence[Place],
    uncounted: Collection[int],
) -> dict[int, Violation]:
    """The violation of each new bet that breaks a limit, by its index: maxima first, then minima."""
    slips: defaultdict[str, Slip] = defaultdict(dict)
    for old, place in carried:
        _add(slips[old.player or ""], place.shares(old.stake))
    found: dict[int, Violation] = {}
    maxima, inside_min = limits.maxima, limits.stated.inside_min or 0
    # A bet of at least this much on one spot meets every minimum by itself.
    enough = max([inside_min, *filter(None, limits.minima.values())])
    maybe_short = []
    for index, (bet, place) in enumerate(zip(bets, places, strict=True)):
        if index in uncounted:
            continue
        slip, shares = slips[bet.player or ""], place.shares(bet.stake)
        for spot, share in shares:
            if (most := maxima[spot.kind]) and (total := slip.get(spot, 0) + share) > most:
                message = f"The player's total on {spot.position} would be {total}; the maximum is {most}."
                found[index] = violation(f"bets[{index}].stake", "ABOVE_MAXIMUM", message)
                break
        else:
            _add(slip, shares)
            if bet.stake < enough or place.chip_count > 1:
                maybe_short.append(index)
    inside = {
        player: sum(total for spot, total in slips[player].items() if spot.kind in INSIDE_KINDS)
        for player in {bets[index].player or "" for index in maybe_short}
    }
    for index in maybe_short:
        player = bets[index].player or ""
        if message := _shortfall(limits, slips[player], inside[player], places[index]):
            found[index] = violation(f"bets[{index}].stake", "BELOW_MINIMUM", message)
    return found


def _add(slip: Slip, shares: Iterable[tuple[FeltSpot, int]]) -> None:
    for spot, share in shares:
        slip[spot] = slip.get(spot, 0) + share


def _shortfall(limits: TableLimits, slip: Slip, inside: int, place: Place) -> str:
    for spot, _ in place.shares(0):
        if slip[spot] < (least := limits.minima[spot.kind] or 0):
            return f"The player's total on {spot.position} is {slip[spot]}; the minimum is {least}."
    if place.kind in INSIDE_KINDS and inside < (least := limits.stated.inside_min or 0):
        return f"The player's inside bets total {inside}; the minimum is {least}."
    return ""
