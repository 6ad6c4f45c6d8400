"""The life of a round in a game's back end: validate, debit, settle, credit and carry.

Run it with the URL of either door: python round.py grpc://127.0.0.1:50051
"""

import os
import sys
from dataclasses import dataclass, field
from uuid import uuid4

from msgspec.structs import replace

from croupier_client import Bet, CarriedBet, Client, SettleSpinRequest, Table, ValidateBetsRequest

# XTS is the currency code for tests, so a report keeps these rounds apart from real money.
TAGS = {"currency": "XTS"}


@dataclass
class Game:
    """Croupier keeps nothing, so all of this belongs in the game's own database."""

    croupier: Client
    table: Table
    wallets: dict[str, int]
    accepted: list[Bet] = field(default_factory=list)
    carried: list[CarriedBet] = field(default_factory=list)

    def accept(self, player: str, position: str, stake: int) -> None:
        # Limits concern the whole slip, so the new bet is checked together with the others.
        bets = [*self.accepted, Bet(player=player, position=position, stake=stake)]
        verdict = self.croupier.validate_bets(ValidateBetsRequest(self.table, bets, self.carried))
        faults = [check.violation.reason for check in verdict.checks if check.violation]
        if faults or stake > self.wallets[player]:
            print(f"{stake} on {position} is refused: {faults[0] if faults else 'the wallet is short'}")
            return
        self.wallets[player] -= stake
        self.accepted = bets
        # From now on, a server whose rules have changed refuses these bets instead of settling them.
        self.table = replace(self.table, expect_digest=verdict.rules_digest)
        print(f"{stake} on {position} is accepted: {player} has {self.wallets[player]}")

    def settle(self, round_id: str, spin: str) -> None:
        settlement = self.croupier.settle_spin(
            SettleSpinRequest(self.table, spin, self.accepted, self.carried, round_id=round_id, tags=TAGS)
        )
        for result in settlement.carried_results + settlement.results:
            print(f"Spin {spin}: {result.position} is {result.outcome} and pays {result.payout}")
        # Commit these together, and once for each round. Carried bets are not debited again.
        for totals in settlement.players:
            self.wallets[totals.player] += totals.payout
        self.accepted, self.carried = [], settlement.carried
        print(f"p1 has {self.wallets['p1']}, with {settlement.totals.held} on the table")


url = sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:8080"
with Client(url, api_key=os.environ.get("CROUPIER_API_KEY")) as client:
    game = Game(client, Table("milton-bradley-1939"), {"p1": 100})
    game.accept("p1", "red", 10)
    game.accept("p1", "17-20", 2)
    game.accept("p1", "3-4", 2)
    # Fixed spins show the prison. A game stores the round's id and its spin before it settles, so that a
    # retry is the same round.
    game.settle(str(uuid4()), "0")
    game.settle(str(uuid4()), "32")
