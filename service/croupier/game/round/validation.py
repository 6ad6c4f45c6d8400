"""Says before the spin whether bets can be accepted, and what they could cost the house."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from croupier.game.errors import violation
from croupier.game.felt.places import FeltSpot, Place
from croupier.game.messages.answers import Check, Exposure, ValidateBetsResponse
from croupier.game.messages.requests import Bet, CarriedBet, ValidateBetsRequest
from croupier.game.round.placement import Placement, place_bets
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.fates import Fate, fate_of, if_free

_CLOSED = "The bet was placed before betting opened, or after it closed."

Prospect = tuple[FeltSpot, int, int]
"""A payout on any pocket of a spot, before max_win, and the winnings in it."""


def validate(table: CompiledTable, request: ValidateBetsRequest) -> ValidateBetsResponse:
    placement = place_bets(table, request, may_surrender=True, is_open=bool(request.open))
    terms, violations, max_win = table.terms, placement.violations, table.max_win
    for index in placement.late:
        violations[index] = violation(f"bets[{index}].placed_at_ms", "BETTING_CLOSED", _CLOSED)

    # Summed for each spot first, so that spreading it over the pockets costs the same for any number of bets.
    at_risk: defaultdict[FeltSpot, int] = defaultdict(int)
    # Most bets are paid on their own pockets and on no other, which needs only the price.
    simple = terms.offered.intersection(placement.places).difference(terms.sparing)
    prices: dict[Place, Fate] = {spot: terms.won(spot, terms.top_boost) for spot in simple}
    checks = []
    for index, (bet, place) in enumerate(zip(placement.bets, placement.places, strict=True)):
        if index in violations:
            checks.append(Check(bet.id or "", place.position, 0, place.kind, violations[index]))
            continue
        if (won := prices.get(place)) and not bet.free:
            most = won.payout(bet.stake)
            at_risk[place] += most  # type: ignore[index]  # Only spots have prices.
            if max_win and most > bet.stake + max_win:
                most = bet.stake + max_win
        else:
            prospects = list(_prospects(table, bet, place))
            most = max(_payouts(prospects, max_win).values())
            for spot, payout, _ in prospects:
                at_risk[spot] += payout
        checks.append(Check(bet.id or "", place.position, most, place.kind))
    for old, place in zip(placement.carried, placement.carried_places, strict=True):
        for spot, payout, _ in _prospects(table, old, place):
            at_risk[spot] += payout

    exposure = dict.fromkeys(terms.wheel.pockets, 0)
    for spot, payout in at_risk.items():
        for pocket in spot.pockets:
            exposure[pocket] += payout
    if max_win:
        for slip in _slips_that_may_reach(max_win, placement, checks):
            for pocket, withheld in _withheld(slip, max_win).items():
                exposure[pocket] -= withheld
    return ValidateBetsResponse(
        not violations, table.digest, checks, list(map(Exposure, exposure, exposure.values()))
    )


def _prospects(table: CompiledTable, bet: Bet | CarriedBet, place: Place) -> Iterator[Prospect]:
    terms = table.terms
    depth, free = (0, bet.free) if isinstance(bet, Bet) else (bet.prison_depth or 0, False)
    for spot, share in place.shares(bet.stake):
        won = terms.won(spot, terms.top_boost)
        fates = [(spot, fate_of(terms.play, won, "covered", depth))]
        for zero in terms.sparing.get(spot, ()):
            fates.append((terms.felt.spots[zero], fate_of(terms.play, won, "spared", depth)))
        for where, fate in fates:
            fate = if_free(fate) if free else fate
            yield where, fate.payout(share), fate.winnings(share)


def _payouts(prospects: list[Prospect], max_win: int | None) -> dict[str, int]:
    """What one player is paid on each pocket."""
    payouts = (
        {pocket: -withheld for pocket, withheld in _withheld(prospects, max_win).items()} if max_win else {}
    )
    for spot, payout, _ in prospects:
        for pocket in spot.pockets:
            payouts[pocket] = payouts.get(pocket, 0) + payout
    return payouts


def _withheld(prospects: Iterable[Prospect], max_win: int) -> dict[str, int]:
    won: dict[str, int] = {}
    for spot, _, winnings in prospects:
        for pocket in spot.pockets:
            won[pocket] = won.get(pocket, 0) + winnings
    return {pocket: winnings - max_win for pocket, winnings in won.items() if winnings > max_win}


def _slips_that_may_reach(
    max_win: int, placement: Placement, checks: list[Check]
) -> Iterator[Iterable[Prospect]]:
    """Leaves out the players who could not win that much even if each of their bets paid its most."""
    bounds: defaultdict[str, int] = defaultdict(int)
    for bet, check in zip(placement.bets, checks, strict=True):
        bounds[bet.player or ""] += check.max_payout
    slips: dict[str, list[Iterator[Prospect]]] = {player: [] for player in placement.carried_stakes}
    slips |= {player: [] for player, bound in bounds.items() if bound >= max_win}
    if slips:
        for index, (bet, place) in enumerate(zip(placement.bets, placement.places, strict=True)):
            if (bet.player or "") in slips and index not in placement.violations:
                slips[bet.player or ""].append(_prospects(placement.table, bet, place))
        for old, place in zip(placement.carried, placement.carried_places, strict=True):
            slips[old.player or ""].append(_prospects(placement.table, old, place))
    return map(chain.from_iterable, slips.values())
