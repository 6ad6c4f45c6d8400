"""Says before the spin whether bets can be accepted, and what they could cost the house."""

from croupier.game.errors import violation
from croupier.game.felt.places import FeltSpot
from croupier.game.messages.answers import Check, Exposure, ValidateBetsResponse
from croupier.game.messages.requests import ValidateBetsRequest
from croupier.game.round.checking import place_bets
from croupier.game.round.exposure import Prospect, Risk, prospects_of
from croupier.game.round.placement import Placement
from croupier.game.table.compiled import CompiledTable

_CLOSED = "The bet was placed before betting opened, or after it closed."


def validate(table: CompiledTable, request: ValidateBetsRequest) -> ValidateBetsResponse:
    placement = place_bets(table, request, may_surrender=True, is_open=bool(request.open))
    for index in placement.late:
        placement.violations[index] = violation(f"bets[{index}].placed_at_ms", "BETTING_CLOSED", _CLOSED)
    risk = Risk(table.max_win)
    checks = _checks(placement, risk)
    for index, bet in enumerate(placement.carried):
        risk.add(bet.player or "", prospects_of(table.terms, bet, placement.carried_places[index]))
    payouts = risk.by_pocket(table.terms.wheel)
    exposure = list(map(Exposure, payouts, payouts.values()))
    return ValidateBetsResponse(not placement.violations, table.digest, checks, exposure)


def _checks(placement: Placement, risk: Risk) -> list[Check]:
    """Each bet with no violation is also added to `risk`."""
    terms, violations, max_win = placement.table.terms, placement.violations, placement.table.max_win
    wins, by_spot, spared = terms.top_wins, risk.by_spot, terms.spared_fate
    sparing = terms.sparing if spared.numerator else None
    alike: dict[object, tuple[list[Prospect], int]] = {}
    checks = []
    for index, (bet, place) in enumerate(zip(placement.bets, placement.places, strict=True)):
        if violations and index in violations:
            checks.append(Check(bet.id or "", place.position, 0, place.kind, violations[index]))
            continue
        if type(place) is FeltSpot and not bet.free:
            # The usual bet needs only its price, at a tenth of the cost of working out its prospects.
            most = wins[place].payout(bet.stake)
            by_spot[place] += most
            if sparing and place in sparing:
                for zero in sparing[place]:
                    by_spot[terms.felt.spots[zero]] += spared.payout(bet.stake)
            if max_win:
                risk.slips[bet.player or ""].append((place, most, most - bet.stake))
                most = most if most - bet.stake <= max_win else bet.stake + max_win
        else:
            if (key := (place, bet.stake, bet.free)) not in alike:
                prospects = prospects_of(terms, bet, place)
                alike[key] = prospects, max(Risk(max_win).add("", prospects).by_pocket(terms.wheel).values())
            prospects, most = alike[key]
            risk.add(bet.player or "", prospects)
        checks.append(Check(bet.id or "", place.position, most, place.kind))
    return checks
