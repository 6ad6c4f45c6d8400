"""Settles a round: a pure function of the table and the request."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

from msgspec import Struct

from croupier.game.errors import RefusedError
from croupier.game.messages.answers import PlayerTotals, Result, SettleSpinResponse, Totals
from croupier.game.messages.requests import SettleSpinRequest
from croupier.game.messages.vocabulary import VOID
from croupier.game.round.labels import check_labels
from croupier.game.round.payer import Payer
from croupier.game.round.placement import Placement, place_bets
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.fates import FORFEITED, REJECTED, RETURNED, Fate, surrendered
from croupier.game.table.spin import Spin


class Round(Struct):
    """A request that is free of request violations."""

    request: SettleSpinRequest
    placement: Placement
    spin: Spin
    boosts: Mapping[str, Fraction]


class SettledRound(Struct):
    answer: SettleSpinResponse
    notable: list[Result]
    """Every result but the plain losses, whether or not the answer lists results."""
    plain_losses: int


def read_round(table: CompiledTable, request: SettleSpinRequest) -> Round:
    spin = table.spins.read(request.spin)
    check_labels(request)
    boosts = table.boosts.read(request.boosts) if request.boosts else {}
    placement = place_bets(table, request, may_surrender=not spin.pockets)
    return Round(request, placement, spin.boosted(boosts) if boosts else spin, boosts)


def settle(round_: Round) -> SettledRound:
    request, placement, table = round_.request, round_.placement, round_.placement.table
    payer = Payer(table, round_.spin)
    carried_results = _pay_carried(placement, payer) if placement.carried else []
    paid = _pay_new_bets(round_, payer)
    notable = [*paid.values(), *carried_results]
    players, totals = _add_up(placement, notable)
    answer = SettleSpinResponse(
        round_id=request.round_id or "",
        rule_set=table.rule_set.name,
        payout_table=table.payouts.name,
        rules_digest=table.digest,
        spin=round_.spin.text,
        color=table.spins.color_of(round_.spin),
        results=[] if request.omit_results else _all_results(placement, paid),
        carried_results=[] if request.omit_results else carried_results,
        players=players,
        totals=totals,
        carried=payer.carried,
    )
    return SettledRound(answer, notable, len(placement.bets) - len(paid))


def fates_before_the_spin(placement: Placement) -> dict[int, Fate]:
    """The new bets that take no part, being late or rejected, by their indexes."""
    late = FORFEITED if placement.table.rule_set.late_bets == "forfeit" else RETURNED
    return dict.fromkeys(placement.late_indexes, late) | dict.fromkeys(placement.violations, REJECTED)


def _pay_carried(placement: Placement, payer: Payer) -> list[Result]:
    results = []
    for bet, place in zip(placement.carried, placement.carried_places, strict=True):
        depth = bet.prison_depth or 0
        results.append(
            payer.pay(bet, place, surrendered(depth) if bet.surrender else None, depth, free=False)
        )
    return results


def _pay_new_bets(round_: Round, payer: Payer) -> dict[int, Result]:
    """The result of each bet that is not a plain loss, by its index."""
    placement, sealed = round_.placement, {}
    # A void round hands every new bet back, whatever is wrong with it.
    if round_.spin.text != VOID and (placement.violations or placement.late_indexes):
        if placement.violations and round_.request.on_invalid != "return":
            raise RefusedError(placement.violations[index] for index in sorted(placement.violations))
        sealed = fates_before_the_spin(placement)
    results = {}
    for index in _all_but_the_plain_losses(placement, round_.spin):
        bet = placement.bets[index]
        results[index] = payer.pay(bet, placement.places[index], sealed.get(index), 0, bet.free or False)
    for index in sealed:
        results[index].violation = placement.violations.get(index)
    return results


def _all_but_the_plain_losses(placement: Placement, spin: Spin) -> Sequence[int]:
    """A plain loss is a paid bet on one spot that the spin misses. Most bets are, and they need no payer."""
    if not spin.pockets:
        return range(len(placement.bets))
    reached = placement.table.coverage.reached_by(spin)
    indexes = [index for index, place in enumerate(placement.places) if place in reached]
    others = placement.violations, placement.late_indexes, placement.announced_indexes, placement.free_indexes
    return sorted(set(indexes).union(*others)) if any(others) else indexes


def _all_results(placement: Placement, paid: dict[int, Result]) -> list[Result]:
    # Each bet starts as a plain loss, with 0 paid and 0 held. Replacing a few is quicker than testing each.
    results = [
        Result(bet.id or "", bet.player or "", place.position, bet.stake, "lost", 0, 0, place.kind)
        for bet, place in zip(placement.bets, placement.places, strict=True)
    ]
    for index, result in paid.items():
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
        # The placement's stakes count free chips, which the player never paid for.
        sums.stake -= result.stake
        if result.outcome in ("won", "lost", "forfeited"):
            sums.free_stake += result.stake
