"""Says before the spin whether bets can be accepted, and what they could cost the house."""

from collections.abc import Mapping
from itertools import count
from typing import cast

from croupier.game.errors import violation
from croupier.game.felt.places import Place
from croupier.game.messages.answers import Check, Exposure, ValidateBetsResponse
from croupier.game.messages.requests import ValidateBetsRequest
from croupier.game.odds.payouts import PayoutsBySpin
from croupier.game.round.placement import Placement, place_bets
from croupier.game.round.prospects import stakes_of
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.wager import Wager

_CLOSED = "The bet was placed before betting opened, or after it closed."


def validate(table: CompiledTable, request: ValidateBetsRequest) -> ValidateBetsResponse:
    placement = place_bets(table, request, may_surrender=True, is_open=bool(request.open))
    for index in placement.late_indexes:
        placement.violations[index] = violation(f"bets[{index}].placed_at_ms", "BETTING_CLOSED", _CLOSED)
    payouts = PayoutsBySpin(table.spins, table.max_win)
    most_paid = _add_new_bets(placement, payouts)
    for bet, place in zip(placement.carried, placement.carried_places, strict=True):
        payouts.add(stakes_of(table, bet, place, table.boosts.highest))
    checks = [
        Check(bet.id or "", place.position, most, place.kind)
        for bet, place, most in zip(placement.bets, placement.places, most_paid, strict=True)
    ]
    for index, found in placement.violations.items():
        checks[index].violation = found
    exposure = list(map(Exposure, table.felt.wheel.pockets, payouts.exposure()))
    return ValidateBetsResponse(not placement.violations, table.digest, checks, exposure)


def _add_new_bets(placement: Placement, payouts: PayoutsBySpin) -> list[int]:
    """Adds those with no violation, and returns the most that each can be paid."""
    table, wagers = placement.table, cast("Mapping[Place, Wager]", placement.table.wagers)
    # Most bets are paid for and lie on one spot, so their wagers' prospects are theirs. The rest come after.
    others = {*placement.violations, *placement.announced_indexes, *placement.free_indexes}
    most_paid = payouts.add(
        [
            (bet.player or "", bet.stake, () if index in others else wagers[place].best_prospects)
            for index, bet, place in zip(count(), placement.bets, placement.places, strict=False)
        ]
    )
    # Finding the most for chips on several spots takes a pass over the wheel, so like bets share it.
    most_for: dict[object, int] = {}
    for index in others.difference(placement.violations):
        bet, place = placement.bets[index], placement.places[index]
        payouts.add(stakes := stakes_of(table, bet, place, table.boosts.highest))
        if (key := (place, bet.stake, bet.free)) not in most_for:
            alone = PayoutsBySpin(table.spins, table.max_win)
            alone.add(stakes)
            most_for[key] = max(alone.after_max_win())
        most_paid[index] = most_for[key]
    return most_paid
