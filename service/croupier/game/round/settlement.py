"""Settles a round: a pure function of the table and the request."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from croupier.game.errors import RefusedError, quoted, refusal, too_long
from croupier.game.felt.places import FeltSpot, Place
from croupier.game.messages.answers import Chip, PlayerTotals, Result, SettleSpinResponse, Totals
from croupier.game.messages.requests import Bet, CarriedBet, SettleSpinRequest
from croupier.game.messages.sizes import MAX_NAME_LENGTH
from croupier.game.messages.vocabulary import VOID, WITHOUT_A_POCKET
from croupier.game.round.placement import Placement, place_bets
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.fates import LOST, REJECTED, Fate, fate_of, late_fate, surrendered, won_at


class Round(Struct):
    """A request that is free of request violations."""

    request: SettleSpinRequest
    placement: Placement
    boost: Fate | None
    """What a straight-up bet on the winning pocket is paid, if it is boosted."""


class Settlement(Struct):
    answer: SettleSpinResponse
    notable: list[Result]
    """Every result but the plain losses, whether or not the answer lists results."""
    plain_losses: int


def read_round(table: CompiledTable, request: SettleSpinRequest) -> Round:
    spin, terms = request.spin, table.terms
    if spin not in terms.wheel.ranks and spin not in WITHOUT_A_POCKET:
        cause = f"{quoted(spin)} is not a spin" if spin else "The spin is missing"
        raise refusal("spin", "INVALID_SPIN", f"{cause}. Send a pocket of {terms.wheel}, no-spin or void.")
    if request.round_id and len(request.round_id) > MAX_NAME_LENGTH:
        raise RefusedError([too_long("round_id", request.round_id)])
    odds = terms.read_boosts(request.boosts).get(spin) if request.boosts else None
    placement = place_bets(table, request, may_surrender=spin in WITHOUT_A_POCKET)
    return Round(request, placement, won_at(odds) if odds else None)


def settle(round_: Round) -> Settlement:
    request, placement = round_.request, round_.placement
    terms, payer = placement.table.terms, _Payer(round_)
    carried_results = list(map(payer.pay_carried, placement.carried, placement.carried_places))
    decided = _pay_new_bets(round_, payer)
    notable = [*decided.values(), *carried_results]
    players, totals = _add_up(placement, notable)
    answer = SettleSpinResponse(
        round_id=request.round_id or "",
        rule_set=terms.rules.name,
        payout_table=terms.payouts.name,
        rules_digest=placement.table.digest,
        spin=request.spin,
        color=terms.wheel.colors.get(request.spin),
        results=[] if request.omit_results else _with_the_losses(placement, decided),
        carried_results=[] if request.omit_results else carried_results,
        players=players,
        totals=totals,
        carried=payer.held,
    )
    return Settlement(answer, notable, len(placement.bets) - len(decided))


def _pay_new_bets(round_: Round, payer: "_Payer") -> dict[int, Result]:
    """The result of each bet that is not plainly lost, by its index. Most bets are, and cost little here."""
    placement, spin = round_.placement, round_.request.spin
    terms, bets, places = placement.table.terms, placement.bets, placement.places
    # A void round hands every new bet back, whatever is wrong with it.
    rejected, late = ({}, set()) if spin == VOID else (placement.violations, placement.late)
    if rejected and round_.request.on_invalid != "return":
        raise RefusedError(rejected[index] for index in sorted(rejected))

    indexes: Sequence[int] = range(len(bets))
    if spin not in WITHOUT_A_POCKET:
        survivors = terms.survivors(spin)
        indexes = [index for index, place in enumerate(places) if place in survivors]
        if rejected or late or placement.announced:
            indexes = sorted({*indexes, *rejected, *late, *placement.announced})
    results = {}
    fates: dict[Place, Fate | None] = {}
    for index in indexes:
        bet, place = bets[index], places[index]
        if index in rejected:
            results[index] = payer.pay(bet, place, REJECTED)
            results[index].violation = rejected[index]
        elif index in late:
            results[index] = payer.pay(bet, place, late_fate(terms.play))
        else:
            if place not in fates:
                fates[place] = payer.fate(place)
            results[index] = payer.pay(bet, place, fates[place])
    return results


class _Payer:
    """Gives bets their results on one spin, and notes those that stay on the table."""

    def __init__(self, round_: Round) -> None:
        self._terms, self._spin, self._boost = round_.placement.table.terms, round_.request.spin, round_.boost
        self.held: list[CarriedBet] = []

    def fate(self, place: Place, depth: int = 0) -> Fate | None:
        """None for an announced bet when a pocket comes up: each of its chips then has its own."""
        if landing := WITHOUT_A_POCKET.get(self._spin):
            return fate_of(self._terms.play, LOST, landing, depth)
        return (
            self._terms.fate(place, self._spin, depth, self._boost) if isinstance(place, FeltSpot) else None
        )

    def pay_carried(self, bet: CarriedBet, place: Place) -> Result:
        depth = bet.prison_depth or 0
        return self.pay(bet, place, surrendered(depth) if bet.surrender else self.fate(place, depth))

    def pay(self, bet: Bet | CarriedBet, place: Place, fate: Fate | None) -> Result:
        if fate is None:
            return self._pay_chip_by_chip(bet, place)
        id_, player, stake = bet.id or "", bet.player or "", bet.stake
        if fate.held:
            self.held.append(CarriedBet(id_, player, place.position, stake, fate.prison_depth))
        payout, held = fate.payout(stake), stake if fate.held else 0
        return Result(id_, player, place.position, stake, fate.outcome, payout, held, place.kind, fate.pays)

    def _pay_chip_by_chip(self, bet: Bet | CarriedBet, place: Place) -> Result:
        chips = [
            Chip(spot.position, share, self._terms.fate(spot, self._spin, 0, self._boost).payout(share))
            for spot, share in place.shares(bet.stake)
        ]
        payout = sum(chip.payout for chip in chips)
        return Result(
            id=bet.id or "",
            player=bet.player or "",
            position=place.position,
            stake=bet.stake,
            outcome="won" if payout else "lost",
            payout=payout,
            held=0,
            kind=place.kind,
            chips=chips,
        )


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
        if result.held:
            player.held += result.held
            totals.held += result.held
    return list(players.values()), totals
