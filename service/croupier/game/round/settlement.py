"""Settles a round: a pure function of the table and the request."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from croupier.game.errors import RefusedError, quoted, refusal
from croupier.game.felt.places import Place
from croupier.game.messages.answers import PlayerTotals, Result, SettleSpinResponse, Totals
from croupier.game.messages.requests import SettleSpinRequest
from croupier.game.messages.vocabulary import VOID, WITHOUT_A_POCKET
from croupier.game.round.checking import place_bets
from croupier.game.round.labels import check_labels
from croupier.game.round.payer import Payer
from croupier.game.round.placement import Placement
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.fates import REJECTED, Fate, late_fate, surrendered, won_at


class Round(Struct):
    """A request that is free of request violations."""

    request: SettleSpinRequest
    placement: Placement
    spin: str
    boost: Fate | None
    """What a straight-up bet on the winning pocket is paid, if it is boosted."""


class Settlement(Struct):
    answer: SettleSpinResponse
    notable: list[Result]
    """Every result but the plain losses, whether or not the answer lists results."""
    plain_losses: int


def read_round(table: CompiledTable, request: SettleSpinRequest) -> Round:
    spin, terms = request.spin.strip(), table.terms
    if spin not in terms.wheel.ranks and spin not in WITHOUT_A_POCKET:
        cause = f"{quoted(spin)} is not a spin" if spin else "The spin is missing"
        raise refusal("spin", "INVALID_SPIN", f"{cause}. Send a pocket of {terms.wheel}, no-spin or void.")
    check_labels(request)
    odds = terms.boosts.read(request.boosts).get(spin) if request.boosts else None
    placement = place_bets(table, request, may_surrender=spin in WITHOUT_A_POCKET)
    return Round(request, placement, spin, won_at(odds) if odds else None)


def settle(round_: Round) -> Settlement:
    request, placement = round_.request, round_.placement
    terms, payer = placement.table.terms, Payer(placement.table, round_.spin, round_.boost)
    carried_results = _pay_carried(placement, payer) if placement.carried else []
    decided = _pay_new_bets(round_, payer)
    notable = [*decided.values(), *carried_results]
    players, totals = _add_up(placement, notable)
    answer = SettleSpinResponse(
        round_id=request.round_id or "",
        rule_set=terms.rules.name,
        payout_table=terms.payouts.name,
        rules_digest=placement.table.digest,
        spin=round_.spin,
        color=terms.wheel.colors.get(round_.spin),
        results=[] if request.omit_results else _with_the_losses(placement, decided),
        carried_results=[] if request.omit_results else carried_results,
        players=players,
        totals=totals,
        carried=payer.held,
    )
    return Settlement(answer, notable, len(placement.bets) - len(decided))


def _pay_carried(placement: Placement, payer: Payer) -> list[Result]:
    results = []
    for bet, place in zip(placement.carried, placement.carried_places, strict=True):
        depth = bet.prison_depth or 0
        results.append(
            payer.pay(bet, place, surrendered(depth) if bet.surrender else payer.fate(place, depth))
        )
    return results


def _pay_new_bets(round_: Round, payer: Payer) -> dict[int, Result]:
    """The result of each bet that is not plainly lost, by its index. Most bets are, and cost little here."""
    placement, spin = round_.placement, round_.spin
    terms, bets, places = placement.table.terms, placement.bets, placement.places
    # A void round hands every new bet back, whatever is wrong with it.
    rejected, late = ({}, set()) if spin == VOID else (placement.violations, placement.late)
    if rejected and round_.request.on_invalid != "return":
        raise RefusedError(rejected[index] for index in sorted(rejected))

    indexes: Sequence[int] = range(len(bets))
    if spin not in WITHOUT_A_POCKET:
        survivors = terms.survivors(spin)
        indexes = [index for index, place in enumerate(places) if place in survivors]
        if rejected or late or placement.announced or placement.free:
            indexes = sorted({*indexes, *rejected, *late, *placement.announced, *placement.free})
    results = {}
    fates: dict[Place, Fate | None] = {}
    for index in indexes:
        bet, place = bets[index], places[index]
        if rejected and index in rejected:
            fate: Fate | None = REJECTED
        elif late and index in late:
            fate = late_fate(terms.play)
        else:
            fate = fates.get(place) or fates.setdefault(place, payer.fate(place))
        results[index] = payer.pay(bet, place, fate, bet.free or False)
    for index, violation in rejected.items():
        results[index].violation = violation
    return results


def _with_the_losses(placement: Placement, decided: dict[int, Result]) -> list[Result]:
    # Making every bet a loss and then replacing a few is quicker than asking of each which it is.
    results = [
        Result(bet.id or "", bet.player or "", place.position, bet.stake, "lost", 0, 0, place.kind)
        for bet, place in zip(placement.bets, placement.places, strict=True)
    ]
    for index, result in decided.items():
        results[index] = result
    return results


def _add_up(placement: Placement, notable: Iterable[Result]) -> tuple[list[PlayerTotals], Totals]:
    stakes, carried = placement.stakes, placement.carried_stakes
    players = {name: PlayerTotals(name, stake, 0, 0, 0) for name, stake in stakes.items()}
    for name, stake in carried.items():
        players.setdefault(name, PlayerTotals(name, 0, 0, 0, 0)).carried_in = stake
    totals = Totals(sum(stakes.values()), sum(carried.values()), 0, 0)
    for result in notable:
        player = players[result.player]
        player.payout += result.payout
        totals.payout += result.payout
        if result.held or result.capped or result.free:
            _add_the_rarer_amounts(player, result)
            _add_the_rarer_amounts(totals, result)
    return list(players.values()), totals


def _add_the_rarer_amounts(sums: PlayerTotals | Totals, result: Result) -> None:
    sums.held += result.held
    sums.capped += result.capped
    if result.free:
        sums.stake -= result.stake
        if result.outcome in ("won", "lost", "forfeited"):
            sums.free_stake += result.stake
