"""Says before the spin whether bets can be accepted, and what they could cost the house."""

from croupier.game.errors import violation
from croupier.game.felt.places import FeltSpot
from croupier.game.messages.answers import Check, Exposure, ValidateBetsResponse
from croupier.game.messages.requests import ValidateBetsRequest
from croupier.game.odds.payouts import PayoutsBySpin
from croupier.game.round.placement import Placement, place_bets
from croupier.game.round.prospects import prospects_of
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.wager import Prospects

_CLOSED = "The bet was placed before betting opened, or after it closed."


def validate(table: CompiledTable, request: ValidateBetsRequest) -> ValidateBetsResponse:
    placement = place_bets(table, request, may_surrender=True, is_open=bool(request.open))
    for index in placement.late_indexes:
        placement.violations[index] = violation(f"bets[{index}].placed_at_ms", "BETTING_CLOSED", _CLOSED)
    payouts = PayoutsBySpin(table.spins, table.max_win)
    checks = _check_and_add_bets(placement, payouts)
    for bet, place in zip(placement.carried, placement.carried_places, strict=True):
        for share, prospects in prospects_of(table, bet, place, table.boosts.highest):
            payouts.add(bet.player or "", share, prospects)
    exposure = list(map(Exposure, table.felt.wheel.pockets, payouts.exposure()))
    return ValidateBetsResponse(not placement.violations, table.digest, checks, exposure)


def _check_and_add_bets(placement: Placement, payouts: PayoutsBySpin) -> list[Check]:
    table, violations, checks = placement.table, placement.violations, []
    seen: dict[object, tuple[list[tuple[int, Prospects]], int]] = {}
    for index, (bet, place) in enumerate(zip(placement.bets, placement.places, strict=True)):
        if index in violations:
            checks.append(Check(bet.id or "", place.position, 0, place.kind, violations[index]))
            continue
        if type(place) is FeltSpot and not bet.free:
            most = payouts.add(bet.player or "", bet.stake, table.wagers[place].best_prospects)
        else:
            # Finding the most for chips on several spots takes a pass over the wheel, so like bets share it.
            if (key := (place, bet.stake, bet.free)) not in seen:
                shares = prospects_of(table, bet, place, table.boosts.highest)
                seen[key] = shares, _most_paid(table, shares)
            shares, most = seen[key]
            for share, prospects in shares:
                payouts.add(bet.player or "", share, prospects)
        checks.append(Check(bet.id or "", place.position, most, place.kind))
    return checks


def _most_paid(table: CompiledTable, shares: list[tuple[int, Prospects]]) -> int:
    alone = PayoutsBySpin(table.spins, table.max_win)
    for share, prospects in shares:
        alone.add("", share, prospects)
    return max(alone.after_max_win())
