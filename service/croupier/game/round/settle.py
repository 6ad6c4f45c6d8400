"""Settles a round: a pure function of the table and the request."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

from msgspec import Struct

from croupier.game.felt.places import FeltSpot, Place
from croupier.game.round.intake import check_labels, check_revision, check_times
from croupier.game.round.limits import apply_limits
from croupier.game.round.placement import Placement, place_bets
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.rules import above_max_win
from croupier.game.table.spin import Spin
from croupier.game.table.wager import (
    FORFEITED,
    REJECTED,
    RETURNED,
    Fate,
    if_free,
    surrendered,
    without_a_pocket,
)
from croupier.messages.answers import Chip, PlayerTotals, Result, SettleSpinResponse, Totals
from croupier.messages.errors import RefusedError
from croupier.messages.requests import Bet, CarriedBet, SettleSpinRequest
from croupier.messages.vocabulary import VOID


class Round(Struct):
    """A request that has been read and placed. Single bets in it may still be invalid."""

    request: SettleSpinRequest
    placement: Placement
    spin: Spin
    boosts: Mapping[str, Fraction]


class SettledRound(Struct):
    request: SettleSpinRequest
    answer: SettleSpinResponse
    plain_losses: int
    """How many bets lay on one spot, were not free chips, and were missed by the spin."""
    other_results: list[Result]
    """The results of all the other bets, whether or not the answer lists results."""


class Payer:
    """Turns each bet's fate into its result. Bets use up max_win in the order in which they are paid."""

    def __init__(self, table: CompiledTable, spin: Spin) -> None:
        self._wagers, self._spin, self._max_win = table.wagers, spin, table.max_win
        self._won: dict[str, int] = {}
        self.carried: list[CarriedBet] = []
        """The bets that stay on the table."""

    def pay(self, bet: Bet | CarriedBet, place: Place, fixed: Fate | None, depth: int, free: bool) -> Result:
        """`fixed` is the fate of a bet that the spin has no say in, such as a late or surrendered one."""
        id_, player, stake = bet.id or "", bet.player or "", bet.stake
        if fixed:
            fate = fixed
        elif not self._spin.pockets:
            fate = without_a_pocket(self._spin, depth)
        elif isinstance(place, FeltSpot):
            fate = self._wagers[place].fate(self._spin, depth)
        else:
            result = Result(id_, player, place.position, stake, "lost", 0, 0, place.kind, free=free)
            return self._pay_chip_by_chip(result, place)
        if free:
            fate = if_free(fate)
        payout = fate.payout(stake)
        result = Result(id_, player, place.position, stake, fate.outcome, payout, 0, place.kind, fate.pays)
        result.free = free
        if fate.held:
            result.held = stake
            self.carried.append(CarriedBet(id_, player, place.position, stake, fate.prison_depth))
        if self._max_win:
            result.capped = self._withhold(player, fate.winnings(stake))
            result.payout -= result.capped
        return result

    def _pay_chip_by_chip(self, result: Result, place: Place) -> Result:
        """Each chip of an announced bet has the fate of its own spot."""
        result.chips = []
        for spot, share in place.shares(result.stake):
            fate = self._wagers[spot].fate(self._spin)
            if fate.outcome == "won":
                result.outcome = "won"
            if result.free:
                fate = if_free(fate)
            capped = self._withhold(result.player, fate.winnings(share))
            result.chips.append(chip := Chip(spot.position, share, fate.payout(share) - capped))
            result.payout += chip.payout
            result.capped += capped
        return result

    def _withhold(self, player: str, winnings: int) -> int:
        """The part of these winnings that takes the player past max_win."""
        before = self._won.get(player, 0)
        after = self._won[player] = before + winnings
        return above_max_win(after, self._max_win) - above_max_win(before, self._max_win)


def read_round(table: CompiledTable, request: SettleSpinRequest) -> Round:
    spin = table.spins.read(request.spin)
    check_labels(request)
    if request.revision:
        check_revision(request)
    boosts = table.boosts.read(request.boosts) if request.boosts else {}
    placement = place_bets(table, request, may_surrender=not spin.pockets)
    if table.limits:
        apply_limits(placement, table.limits, is_open=False)
    return Round(request, placement, spin.boosted(boosts) if boosts else spin, boosts)


def check_new_round(round_: Round) -> None:
    """Refuses a round that could be settled, but only by underpaying for a likely mistake of the caller.

    `read_round` does not check this, because stored logs hold such rounds and must replay as answered.
    """
    if round_.spin.pockets:
        round_.placement.table.boosts.check_drawable(round_.boosts)
    check_times(round_.request)


def settle(round_: Round) -> SettledRound:
    request, placement, table = round_.request, round_.placement, round_.placement.table
    payer = Payer(table, round_.spin)
    # Carried bets are paid first, so they use up max_win before new ones.
    carried_results = _pay_carried(placement, payer) if placement.carried else []
    results_by_index = _pay_new_bets(round_, payer)
    other_results = [*results_by_index.values(), *carried_results]
    players, totals = _add_up(placement, other_results)
    answer = SettleSpinResponse(
        round_id=request.round_id or "",
        rule_set=table.rule_set.name,
        payout_table=table.payouts.name,
        rules_digest=table.digest,
        spin=round_.spin.text,
        color=table.spins.color_of(round_.spin),
        results=[] if request.omit_results else _all_results(placement, results_by_index),
        carried_results=[] if request.omit_results else carried_results,
        players=players,
        totals=totals,
        carried=payer.carried,
    )
    return SettledRound(request, answer, len(placement.bets) - len(results_by_index), other_results)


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
    placement, fixed = round_.placement, {}
    # A void round hands every new bet back, whatever is wrong with it.
    if round_.spin.text != VOID and (placement.violations or placement.late_indexes):
        if placement.violations and round_.request.on_invalid != "return":
            raise RefusedError(placement.violations[index] for index in sorted(placement.violations))
        fixed = fates_before_the_spin(placement)
    results = {}
    for index in _all_but_the_plain_losses(placement, round_.spin):
        bet = placement.bets[index]
        results[index] = payer.pay(bet, placement.places[index], fixed.get(index), 0, bet.free or False)
    for index in fixed:
        results[index].violation = placement.violations.get(index)
    return results


def _all_but_the_plain_losses(placement: Placement, spin: Spin) -> Sequence[int]:
    """A plain loss is a bet on one spot, not a free chip, that the spin misses. It needs no payer."""
    if not spin.pockets:
        return range(len(placement.bets))
    reached = placement.table.coverage.reached_by(spin)
    indexes = [index for index, place in enumerate(placement.places) if place in reached]
    others = placement.violations, placement.late_indexes, placement.announced_indexes, placement.free_indexes
    return sorted(set(indexes).union(*others)) if any(others) else indexes


def _all_results(placement: Placement, results_by_index: dict[int, Result]) -> list[Result]:
    # Each bet starts as a plain loss, with 0 paid and 0 held. Replacing a few is quicker than testing each.
    results = [
        Result(bet.id or "", bet.player or "", place.position, bet.stake, "lost", 0, 0, place.kind)
        for bet, place in zip(placement.bets, placement.places, strict=True)
    ]
    for index, result in results_by_index.items():
        results[index] = result
    return results


def _add_up(placement: Placement, other_results: Iterable[Result]) -> tuple[list[PlayerTotals], Totals]:
    stakes, carried = placement.paid_stakes, placement.carried_stakes
    players = {name: PlayerTotals(name, stake, 0, 0, 0) for name, stake in stakes.items()}
    for name, stake in carried.items():
        players.setdefault(name, PlayerTotals(name, 0, 0, 0, 0)).carried_in = stake
    totals = Totals(sum(stakes.values()), sum(carried.values()), 0, 0)
    for result in other_results:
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
    if result.free and result.outcome in ("won", "lost", "forfeited"):
        sums.free_stake += result.stake
