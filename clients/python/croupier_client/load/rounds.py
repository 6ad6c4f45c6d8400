"""Seeded rounds, each with the answer that the table's published odds promise.

This is a check on the server, so it reads only DescribeTable and shares no code with the engine.
"""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from croupier.game.messages.answers import (
    DescribeTableResponse,
    PlayerTotals,
    Result,
    SettleSpinResponse,
    Spot,
    Totals,
    WheelPocket,
)
from croupier.game.messages.requests import Bet, CarriedBet, SettleSpinRequest, Table

_BETS_PER_PLAYER = 10
_CHIPS = (10, 10, 50, 50, 100, 100, 100, 500, 2500)
_POPULARITY = {"straight": 35, "even_money": 20, "split": 15, "corner": 8, "dozen": 8, "column": 5}


@dataclass(frozen=True)
class Slip:
    bets: list[Bet]
    spots: list[Spot]
    expected_return: float
    """The average payout over all pockets, from the published house edges."""


class Dealer:
    def __init__(self, table: Table, description: DescribeTableResponse, seed: int) -> None:
        if not description.spots:
            raise ValueError("This table offers no bet.")
        self._table = table
        self._description = description
        self._random = random.Random(seed)
        sizes = Counter(spot.kind for spot in description.spots)
        self._weights = [_POPULARITY.get(spot.kind, 2) / sizes[spot.kind] for spot in description.spots]
        self._spares = {spare.pocket: spare.positions for spare in description.spares}
        self._odds = {spot.position: Fraction(spot.pays.replace(":", "/")) for spot in description.spots}
        self._returns = {spot.position: float(1 - Fraction(spot.house_edge)) for spot in description.spots}

    def deal(self, slips: int, bets: int) -> list[tuple[Slip, WheelPocket]]:
        """Every slip on every pocket, shuffled, so that a whole pass returns the exact average."""
        dealt = [self._slip(bets) for _ in range(slips)]
        rounds = [(slip, pocket) for slip in dealt for pocket in self._description.wheel]
        self._random.shuffle(rounds)
        return rounds

    def play(
        self, round_id: str, slip: Slip, pocket: WheelPocket
    ) -> tuple[SettleSpinRequest, SettleSpinResponse]:
        results = [
            self._result(bet, spot, pocket.pocket) for bet, spot in zip(slip.bets, slip.spots, strict=True)
        ]
        slips = (
            results[start : start + _BETS_PER_PLAYER] for start in range(0, len(results), _BETS_PER_PLAYER)
        )
        answer = SettleSpinResponse(
            round_id=round_id,
            rule_set=self._description.rule_set,
            payout_table=self._description.payout_table,
            rules_digest=self._description.rules_digest,
            spin=pocket.pocket,
            color=pocket.color,
            results=results,
            carried_results=[],
            players=[PlayerTotals(own[0].player, *_sums(own)) for own in slips],
            totals=Totals(*_sums(results)),
            carried=[CarriedBet(r.id, r.player, r.position, r.held, 1) for r in results if r.held],
        )
        return SettleSpinRequest(self._table, pocket.pocket, slip.bets, round_id=round_id), answer

    def worth_of_prisoners(self, answer: SettleSpinResponse) -> float:
        """What held stakes go on to return: the part of a spot's exact return that its wins leave over."""
        worth = 0.0
        for bet in answer.carried:
            wins = 18 * (1 + self._odds[bet.position])
            zeros = sum(bet.position in spared for spared in self._spares.values())
            worth += bet.stake * (self._returns[bet.position] * len(self._description.wheel) - wins) / zeros
        return worth

    def _slip(self, size: int) -> Slip:
        spots = self._random.choices(self._description.spots, self._weights, k=size)
        bets = [
            Bet(
                id=f"bet-{index}",
                player=f"player-{index // _BETS_PER_PLAYER}",
                position=spot.position,
                # Winnings and halves come out whole, so no table refuses or rounds the stake.
                stake=self._random.choice(_CHIPS) * self._odds[spot.position].denominator,
            )
            for index, spot in enumerate(spots)
        ]
        return Slip(bets, spots, sum(bet.stake * self._returns[bet.position or ""] for bet in bets))

    def _result(self, bet: Bet, spot: Spot, pocket: str) -> Result:
        result = Result(bet.id or "", bet.player or "", spot.position, bet.stake, "lost", 0, 0, spot.kind)
        zero_rule = (
            self._description.rules.zero_rule if spot.position in self._spares.get(pocket, ()) else None
        )
        if pocket in spot.pockets:
            result.outcome, result.pays = "won", spot.pays
            result.payout = int(bet.stake * (1 + self._odds[spot.position]))
        elif zero_rule == "half":
            result.outcome, result.payout = "halved", bet.stake // 2
        elif zero_rule == "prison":
            result.outcome, result.held = "imprisoned", bet.stake
        return result


def _sums(results: Sequence[Result]) -> tuple[int, int, int, int]:
    return sum(r.stake for r in results), 0, sum(r.payout for r in results), sum(r.held for r in results)
