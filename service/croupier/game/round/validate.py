"""Says before the spin whether bets can be accepted, and what they could cost the house."""

from collections.abc import Mapping
from typing import cast

from croupier.game.felt.places import Place
from croupier.game.round.exposure import PayoutsBySpin, shares_of
from croupier.game.round.limits import apply_limits
from croupier.game.round.placement import Placement, place_bets
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.wager import Prospects, Wager
from croupier.messages.answers import Check, Exposure, ValidateBetsResponse
from croupier.messages.errors import violation
from croupier.messages.requests import Bet, ValidateBetsRequest

_CLOSED = "The bet was placed before betting opened, or after it closed."


def validate(table: CompiledTable, request: ValidateBetsRequest) -> ValidateBetsResponse:
    placement = place_bets(table, request, may_surrender=True)
    if table.limits:
        apply_limits(placement, table.limits, is_open=bool(request.open))
    for index in placement.late_indexes:
        placement.violations[index] = violation(f"bets[{index}].placed_at_ms", "BETTING_CLOSED", _CLOSED)
    by_spin = PayoutsBySpin(table.spins, table.max_win)
    max_payouts = _add_new_bets(placement, by_spin)
    for bet, place in zip(placement.carried, placement.carried_places, strict=True):
        by_spin.add(*shares_of(table, bet, place, table.boosts.highest))
    checks = [
        Check(bet.id or "", place.position, most, place.kind)
        for bet, place, most in zip(placement.bets, placement.places, max_payouts, strict=True)
    ]
    for index, found in placement.violations.items():
        checks[index].violation = found
    exposure = list(map(Exposure, table.felt.wheel.pockets, by_spin.exposure()))
    return ValidateBetsResponse(not placement.violations, table.digest, checks, exposure)


def _add_new_bets(placement: Placement, by_spin: PayoutsBySpin) -> list[int]:
    """Adds those with no violation, and returns the most that each can be paid."""
    table, bets, places = placement.table, placement.bets, placement.places
    wagers = cast("Mapping[Place, Wager]", table.wagers)
    # A paid bet on one spot uses its wager's prospects unchanged. Most rounds have no other bet.
    others = {*placement.violations, *placement.announced_indexes, *placement.free_indexes}
    if not others:
        return by_spin.add(bets, [wagers[place].prospects_at_max_boost for place in places])
    usual = [
        () if index in others else wagers[place].prospects_at_max_boost for index, place in enumerate(places)
    ]
    max_payouts = by_spin.add(bets, usual)
    # Finding the most for chips on several spots takes a pass over the wheel, so like bets share it.
    known: dict[object, int] = {}
    for index in others.difference(placement.violations):
        bet, place = bets[index], places[index]
        shares, prospects = shares_of(table, bet, place, table.boosts.highest)
        most, *of_other_shares = by_spin.add(shares, prospects)
        if of_other_shares:
            key = place, bet.stake, bet.free
            most = known.get(key) or known.setdefault(key, _most_paid_together(table, shares, prospects))
        max_payouts[index] = most
    return max_payouts


def _most_paid_together(table: CompiledTable, shares: list[Bet], prospects: list[Prospects]) -> int:
    alone = PayoutsBySpin(table.spins, table.max_win)
    alone.add(shares, prospects)
    return max(alone.after_max_win())
