"""Settles a round: a pure function of the table and the request."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from croupier.api.answers import PlayerTotals, Result, SettleSpinResponse, Totals
from croupier.api.errors import RefusalError, quoted, refusal, refuse_any
from croupier.api.requests import Bet, CarriedBet, SettleSpinRequest
from croupier.api.sizes import MAX_NAME_LENGTH
from croupier.api.vocabulary import VOID
from croupier.game.fates import LOST, REJECTED, WITHOUT_A_POCKET, Fate, late_fate
from croupier.game.intake import too_long
from croupier.game.layout import SLICE, Layout, read_layout
from croupier.game.table import CompiledTable
from croupier.game.wagers import Wager, boosted
from croupier.game.wheel import COLORS


@dataclass(slots=True)
class Round:
    """A request that is free of request violations."""

    request: SettleSpinRequest
    layout: Layout
    boost: Fraction | None
    """The straight-up odds of the winning pocket, if it is boosted."""


def read_round(table: CompiledTable, request: SettleSpinRequest) -> Round:
    spin = request.spin
    if spin not in table.wheel.pockets and spin not in WITHOUT_A_POCKET:
        cause = f"{quoted(spin)} is not a spin" if spin else "The spin is missing"
        raise refusal(
            "spin", "INVALID_SPIN", f"{cause}. Send a pocket of the {table.wheel}, no-spin or void."
        )
    if len(request.round_id or "") > MAX_NAME_LENGTH:
        refuse_any(too_long("round_id", request.round_id))
    boost = table.read_boosts(request.boosts).get(spin) if request.boosts else None
    return Round(request, read_layout(table, request, may_surrender=spin in WITHOUT_A_POCKET), boost)


def settle(round_: Round) -> SettleSpinResponse:
    request, layout = round_.request, round_.layout
    table, spin = layout.table, request.spin
    # A void round hands every new bet back, whatever is wrong with it.
    rejected, late = ({}, set()) if spin == VOID else (layout.violations, layout.late)
    if rejected and request.on_invalid != "return":
        raise RefusalError(rejected[index] for index in sorted(rejected))

    wagers = boosted(layout.wagers, round_.boost)
    fates = [wager.fates.get(spin, LOST) for wager in wagers]
    for index in late:
        fates[index] = late_fate(table.rules)
    for index in rejected:
        fates[index] = REJECTED
    players: dict[str, PlayerTotals] = {}
    results = _pay(layout.bets, wagers, fates, spin, players)
    for index, violation in rejected.items():
        results[index].violation = violation

    carried_results: list[Result] = []
    still_carried: list[CarriedBet] = []
    if layout.carried:
        carried_wagers = boosted(layout.carried_wagers, round_.boost)
        carried_fates = [wager.fates.get(spin, LOST) for wager in carried_wagers]
        carried_results = _pay(layout.carried, carried_wagers, carried_fates, spin, players)
        still_carried = _held(carried_results, carried_fates)

    totals = _add_up(players.values())
    return SettleSpinResponse(
        round_id=request.round_id or "",
        rule_set=table.rules.name,
        payout_table=table.payouts.name,
        rules_digest=table.digest,
        spin=spin,
        color=COLORS.get(spin),
        results=results,
        carried_results=carried_results,
        players=list(players.values()),
        totals=totals,
        carried=still_carried + _held(results, fates) if totals.held else [],
    )


def _pay(
    bets: Sequence[Bet | CarriedBet],
    wagers: Sequence[Wager],
    fates: Sequence[Fate],
    spin: str,
    players: dict[str, PlayerTotals],
) -> list[Result]:
    """Each bet's result, which is also added to its player's totals."""
    results: list[Result] = []
    for start in range(0, len(bets), SLICE):
        part = slice(start, start + SLICE)
        some = _results(bets[part], wagers[part], fates[part], spin)
        _credit(players, some, are_new=isinstance(bets[start], Bet))
        results += some
    return results


def _credit(players: dict[str, PlayerTotals], results: Sequence[Result], *, are_new: bool) -> None:
    for result in results:
        player = players.get(result.player)
        if player is None:
            player = players[result.player] = PlayerTotals(result.player, 0, 0, 0, 0)
        if are_new:
            player.stake += result.stake
        else:
            player.carried_in += result.stake
        if result.payout or result.held:
            player.payout += result.payout
            player.held += result.held


def _results(
    bets: Sequence[Bet | CarriedBet], wagers: Sequence[Wager], fates: Sequence[Fate], spin: str
) -> list[Result]:
    return [
        # An announced bet lists no pocket among its own fates, so it is LOST whenever one comes up.
        _chip_by_chip(bet, wager, spin)
        if wager.chips and fate is LOST
        # Positional, and with no call for a losing bet: this line runs once for every bet.
        else Result(
            bet.id or "",
            bet.player or "",
            wager.position,
            bet.stake,
            fate.outcome,
            fate.payout(bet.stake) if fate.numerator else 0,
            bet.stake if fate.held else 0,
            wager.kind,
            fate.pays,
        )
        for bet, wager, fate in zip(bets, wagers, fates, strict=True)
    ]


def _chip_by_chip(bet: Bet | CarriedBet, wager: Wager, pocket: str) -> Result:
    chips = wager.settle_chips(bet.stake, pocket)
    payout = sum(chip.payout for chip in chips)
    return Result(
        id=bet.id or "",
        player=bet.player or "",
        position=wager.position,
        stake=bet.stake,
        outcome="won" if payout else "lost",
        payout=payout,
        held=0,
        kind=wager.kind,
        chips=chips,
    )


def _held(results: Sequence[Result], fates: Sequence[Fate]) -> list[CarriedBet]:
    return [
        CarriedBet(result.id, result.player, result.position, result.held, fate.prison_depth)
        for result, fate in zip(results, fates, strict=True)
        if fate.held
    ]


def _add_up(players: Iterable[PlayerTotals]) -> Totals:
    totals = Totals(0, 0, 0, 0)
    for player in players:
        totals.stake += player.stake
        totals.carried_in += player.carried_in
        totals.payout += player.payout
        totals.held += player.held
    return totals
