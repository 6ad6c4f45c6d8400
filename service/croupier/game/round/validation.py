"""Says before the spin whether bets can be accepted, and what they could cost the house."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from croupier.game.errors import violation
from croupier.game.felt.places import FeltSpot, Place
from croupier.game.messages.answers import Check, Exposure, ValidateBetsResponse
from croupier.game.messages.requests import ValidateBetsRequest
from croupier.game.round.placement import place_bets
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.fates import Fate, fate_of, won_at
from croupier.game.table.terms import Terms

_CLOSED = "The bet was placed before betting opened, or after it closed."

Prospects = Iterable[tuple[FeltSpot, int]]
"""Amounts, each paid on any pocket of a spot."""


def validate(table: CompiledTable, request: ValidateBetsRequest) -> ValidateBetsResponse:
    placement = place_bets(table, request, may_surrender=True)
    terms, violations = table.terms, placement.violations
    for index in placement.late:
        violations[index] = violation(f"bets[{index}].placed_at_ms", "BETTING_CLOSED", _CLOSED)
    boost = won_at(terms.payouts.max_boost) if terms.payouts.max_boost else None

    # Summed for each spot first, so that spreading it over the pockets costs the same for any number of bets.
    at_risk: defaultdict[FeltSpot, int] = defaultdict(int)
    # Most bets are paid on their own pockets and on no other, which needs only the price.
    simple = terms.offered.intersection(placement.places).difference(terms.sparing)
    prices: dict[Place, Fate] = {spot: terms.won(spot, boost) for spot in simple}
    checks = []
    for index, (bet, place) in enumerate(zip(placement.bets, placement.places, strict=True)):
        if index in violations:
            checks.append(Check(bet.id or "", place.position, 0, place.kind, violations[index]))
            continue
        if won := prices.get(place):
            most = won.payout(bet.stake)
            at_risk[place] += most  # type: ignore[index]
        else:
            prospects = list(_prospects(terms, place, bet.stake, 0, boost))
            most = max(_by_pocket(prospects).values())
            for spot, payout in prospects:
                at_risk[spot] += payout
        checks.append(Check(bet.id or "", place.position, most, place.kind))
    for old, place in zip(placement.carried, placement.carried_places, strict=True):
        for spot, payout in _prospects(terms, place, old.stake, old.prison_depth or 0, boost):
            at_risk[spot] += payout

    exposure = _by_pocket(at_risk.items())
    return ValidateBetsResponse(
        valid=not violations,
        rules_digest=table.digest,
        checks=checks,
        exposure=[Exposure(pocket, exposure.get(pocket, 0)) for pocket in terms.wheel.pockets],
    )


def _prospects(
    terms: Terms, place: Place, stake: int, depth: int, boost: Fate | None
) -> Iterator[tuple[FeltSpot, int]]:
    for spot, share in place.shares(stake):
        won = terms.won(spot, boost)
        yield spot, fate_of(terms.play, won, "covered", depth).payout(share)
        for zero in terms.sparing.get(spot, ()):
            yield terms.felt.spots[zero], fate_of(terms.play, won, "spared", depth).payout(share)


def _by_pocket(prospects: Prospects) -> dict[str, int]:
    payouts: dict[str, int] = {}
    for spot, payout in prospects:
        for pocket in spot.pockets:
            payouts[pocket] = payouts.get(pocket, 0) + payout
    return payouts
