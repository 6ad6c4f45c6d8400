"""The answers that a table's published rules promise for legal bets.

This is a check on the server, so it reads only DescribeTable and shares no code with the engine.
"""

from collections import defaultdict
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from croupier.game.messages.answers import (
    Check,
    Chip,
    DescribeTableResponse,
    Exposure,
    PlayerTotals,
    Result,
    SettleSpinResponse,
    Spot,
    Totals,
    ValidateBetsResponse,
)
from croupier.game.messages.requests import Bet, CarriedBet, SettleSpinRequest, ValidateBetsRequest
from croupier.game.messages.vocabulary import Kind

_REACH = 2


class Position(NamedTuple):
    kind: Kind
    chips: list[tuple[Spot, int]]
    chip_count: int
    live_pockets: frozenset[str]
    """The pockets on which a bet is not simply lost."""


@cache
def odds_of(text: str) -> Fraction:
    return Fraction(text.replace(":", "/"))


class Referee:
    def __init__(self, table: DescribeTableResponse) -> None:
        self.table = table
        self._colors = {each.pocket: each.color for each in table.wheel}
        self._max_win = table.limits.max_win if table.limits else None
        self.sparing: defaultdict[str, list[str]] = defaultdict(list)
        """The zeros that halve or imprison a bet on each spot."""
        for spare in table.spares if table.rules.zero_rule != "lose" else ():
            for position in spare.positions:
                self.sparing[position].append(spare.pocket)
        self.positions = {spot.position: self._position(spot.kind, [(spot, 1)]) for spot in table.spots}
        spots = {spot.position: spot for spot in table.spots}
        for name, chips in _announced_bets(table).items():
            if all(position in spots for position in chips):
                self.positions[name] = self._position("announced", [(spots[p], n) for p, n in chips.items()])

    def settle(self, round_: SettleSpinRequest) -> SettleSpinResponse:
        spin, boost = round_.spin, (round_.boosts or {}).get(round_.spin)
        won: defaultdict[str, int] = defaultdict(int)
        carried: list[CarriedBet] = []
        carried_results = [self._result(bet, spin, boost, won, carried) for bet in round_.carried or ()]
        results = [self._result(bet, spin, boost, won, carried) for bet in round_.bets or ()]
        players: dict[str, PlayerTotals] = {}
        totals = Totals(0, 0, 0, 0)
        for index, result in enumerate(results + carried_results):
            if result.player not in players:
                players[result.player] = PlayerTotals(result.player, 0, 0, 0, 0)
            for sums in players[result.player], totals:
                if index < len(results):
                    sums.stake += result.stake
                else:
                    sums.carried_in += result.stake
                sums.payout += result.payout
                sums.held += result.held
                sums.capped += result.capped
        return SettleSpinResponse(
            round_id=round_.round_id or "",
            rule_set=self.table.rule_set,
            payout_table=self.table.payout_table,
            rules_digest=self.table.rules_digest,
            spin=spin,
            color=self._colors[spin],
            results=results,
            carried_results=carried_results,
            players=list(players.values()),
            totals=totals,
            carried=carried,
        )

    def validate(self, slip: ValidateBetsRequest) -> ValidateBetsResponse:
        """Settles the slip on every pocket at the highest boost, and each bet there as if it were alone."""
        boost, checks, exposure = self.table.max_boost, [], []
        for bet in slip.bets or ():
            position = self.positions[bet.position or ""]
            alone = (self._result(bet, spin, boost, defaultdict(int), []) for spin in position.live_pockets)
            checks.append(
                Check(bet.id or "", bet.position or "", max(r.payout for r in alone), position.kind)
            )
        for spin in sorted(self._colors, key=_pocket_order):
            boosts = {spin: boost} if boost else None
            answer = self.settle(SettleSpinRequest(slip.table, spin, slip.bets, slip.carried, boosts=boosts))
            exposure.append(Exposure(spin, answer.totals.payout))
        return ValidateBetsResponse(True, self.table.rules_digest, checks, exposure)

    def _position(self, kind: Kind, chips: list[tuple[Spot, int]]) -> Position:
        live = (pocket for spot, _ in chips for pocket in (*spot.pockets, *self.sparing[spot.position]))
        return Position(kind, chips, sum(count for _, count in chips), frozenset(live))

    def _result(
        self, bet: Bet | CarriedBet, spin: str, boost: str | None, won: dict[str, int], held: list[CarriedBet]
    ) -> Result:
        """Adds to what the player has `won` in this round, and to the bets that are `held`."""
        position = self.positions[name := bet.position or ""]
        result = Result(bet.id or "", bet.player or "", name, bet.stake, "lost", 0, 0, position.kind)
        if position.kind == "announced":
            result.chips = []
            for spot, count in position.chips:
                stake = bet.stake // position.chip_count * count
                paid = self._win(result, stake, _price(spot, boost), won) if spin in spot.pockets else 0
                result.chips.append(Chip(spot.position, stake, paid))
        elif spin in position.live_pockets:
            rules, (spot, _) = self.table.rules, position.chips[0]
            depth = (bet.prison_depth or 0) if isinstance(bet, CarriedBet) else 0
            is_covered = spin in spot.pockets
            if is_covered and (depth == 0 or (depth == 1 and rules.prison_win == "pay")):
                result.pays = _price(spot, boost)
                self._win(result, bet.stake, result.pays, won)
            elif is_covered and depth == 1:
                result.outcome, result.payout = "released", bet.stake
            elif rules.zero_rule == "half":
                result.outcome, result.payout = "halved", bet.stake // 2
            elif is_covered or depth < rules.max_prison_depth or rules.prison_overflow == "stay":
                depth = depth - 1 if is_covered else min(depth + 1, rules.max_prison_depth)
                result.outcome, result.held = "imprisoned", bet.stake
                held.append(CarriedBet(result.id, result.player, name, bet.stake, depth))
        return result

    def _win(self, result: Result, stake: int, price: str, won: dict[str, int]) -> int:
        winnings = int(stake * odds_of(price))
        allowed = min(winnings, self._max_win - won[result.player]) if self._max_win else winnings
        won[result.player] += allowed
        result.outcome = "won"
        result.payout += stake + allowed
        result.capped += winnings - allowed
        return stake + allowed


def _price(spot: Spot, boost: str | None) -> str:
    return boost if boost and spot.kind == "straight" else spot.pays


def _announced_bets(table: DescribeTableResponse) -> dict[str, dict[str, int]]:
    """The table's named bets, and each pocket with its neighbours."""
    bets = {bet.position: {chip.position: chip.count for chip in bet.chips} for bet in table.named_bets}
    wheel = [each.pocket for each in table.wheel]
    if table.rules.offers.get("announced") and len(wheel) > 2 * _REACH:
        for index, pocket in enumerate(wheel):
            around = (wheel[(index + step) % len(wheel)] for step in range(-_REACH, _REACH + 1))
            bets[f"neighbours-{pocket}-{_REACH}"] = dict.fromkeys(around, 1)
    return bets


def _pocket_order(pocket: str) -> tuple[int, int, int, str]:
    return (0, int(pocket), len(pocket), "") if pocket.isdigit() else (1, 0, 0, pocket)
