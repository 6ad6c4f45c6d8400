"""A game's back end for one roulette table, with its wallet in SQLite.

    python table.py URL DATABASE [ROUNDS]

Each step stores its decision before it calls Croupier, and stores the answer in one transaction. So the
program may be killed at any moment: when it is run again, it repeats the same request, and pays only once.
"""

import os
import random
import secrets
import sqlite3
import sys

from msgspec import json

from croupier_client import Bet, CarriedBet, Client, Seeds, SettleSpinRequest, Table, ValidateBetsRequest

RULE_SET = "en-prison"
# XTS is the currency code for tests. A real table sends its own, such as EUR.
TAGS = {"currency": os.environ.get("CURRENCY", "XTS")}
PLAYERS = ("ann", "bob", "cy")

SCHEMA = """
    create table if not exists game (id text, server_seed text, rules_digest text);
    create table if not exists wallets (player text primary key, balance integer);
    create table if not exists bets (round integer, id text, player text, position text, stake integer);
    -- A round has a row for its result, and one more for each correction. `carried` is set once it is paid.
    create table if not exists results (
        round integer, revision integer, spin text, nonce integer, carried blob, primary key (round, revision)
    );
    create table if not exists credits (round integer, player text, amount integer);
"""


class Game:
    def __init__(self, croupier: Client, database: sqlite3.Connection) -> None:
        self.croupier, self.db = croupier, database
        database.executescript(SCHEMA)
        if not database.execute("select * from game").fetchone():
            digest = croupier.describe_table(Table(RULE_SET)).rules_digest
            seed = os.environ.get("SERVER_SEED") or secrets.token_hex(32)
            with database:
                database.execute("insert into game values (?, ?, ?)", (secrets.token_hex(4), seed, digest))
                database.executemany("insert into wallets values (?, 1000)", [[each] for each in PLAYERS])
        self.id, self.server_seed, digest = database.execute("select * from game").fetchone()
        # A server whose rules have changed will refuse this table's bets, and not settle them by other rules.
        self.table = Table(RULE_SET, expect_digest=digest)

    def accept(self, round_: int, bet: Bet) -> None:
        """Checks one bet, and debits its stake."""
        bets = self.bets(round_)
        if self.has_result(round_) or any(each.id == bet.id for each in bets):
            return
        # Limits concern a player's whole slip, so the new bet is checked together with the others.
        request = ValidateBetsRequest(self.table, [*bets, bet], self.carried_into(round_), open=True)
        if violation := self.croupier.validate_bets(request).checks[-1].violation:
            print(
                f"Round {round_}: {bet.player}'s {bet.stake} on {bet.position} is refused: {violation.reason}"
            )
            return
        with self.db:
            debit = "update wallets set balance = balance - ?1 where player = ?2 and balance >= ?1"
            if self.db.execute(debit, (bet.stake, bet.player)).rowcount:
                row = round_, bet.id, bet.player, bet.position, bet.stake
                self.db.execute("insert into bets values (?, ?, ?, ?, ?)", row)

    def draw(self, round_: int) -> None:
        """Has Croupier spin the wheel. With seeds, a draw that is repeated gives the same pocket."""
        if not self.has_result(round_):
            (nonce,) = self.db.execute("select count(nonce) from results").fetchone()
            seeds = Seeds(self.server_seed, "a seed that the players chose", nonce)
            drawn = self.croupier.draw_spin(
                self.table, round_id=f"{self.id}-{round_}", seeds=seeds, tags=TAGS
            )
            self.enter(round_, drawn.spin, nonce=nonce)

    def enter(self, round_: int, spin: str, revision: int = 0, nonce: int | None = None) -> None:
        """Stores a result: a pocket, or `void`. A revision above 0 corrects the latest round."""
        with self.db:
            insert = "insert or ignore into results values (?, ?, ?, ?, null)"
            self.db.execute(insert, (round_, revision, spin, nonce))

    def pay(self) -> None:
        """Settles each result that has not been paid."""
        unpaid = "select round, revision, spin from results where carried is null order by round, revision"
        for round_, revision, spin in self.db.execute(unpaid).fetchall():
            request = SettleSpinRequest(
                self.table,
                spin,
                self.bets(round_),
                self.carried_into(round_),
                round_id=f"{self.id}-{round_}",
                revision=revision,
                tags=TAGS,
                on_invalid="return",  # A bet that stayed below the minimum is refunded in the payout.
            )
            answer = self.croupier.settle_spin(request)
            with self.db:
                for totals in answer.players:
                    self.credit(round_, totals.player, totals.payout)
                # Carried bets stay on the table. They go with the next round, and are not debited again.
                paid = "update results set carried = ? where round = ? and revision = ?"
                self.db.execute(paid, (json.encode(answer.carried), round_, revision))
            name = f"Round {round_}, corrected" if revision else f"Round {round_}"
            print(f"{name}: {spin} pays {answer.totals.payout}, and {answer.totals.held} stays on the table")

    def credit(self, round_: int, player: str, payout: int) -> None:
        """After a correction, the player gets the new payout less what the round has already paid."""
        query = "select coalesce(sum(amount), 0) from credits where round = ? and player = ?"
        amount = payout - self.db.execute(query, (round_, player)).fetchone()[0]
        self.db.execute("insert into credits values (?, ?, ?)", (round_, player, amount))
        self.db.execute("update wallets set balance = balance + ? where player = ?", (amount, player))

    def bets(self, round_: int) -> list[Bet]:
        query = "select id, player, position, stake from bets where round = ? order by rowid"
        return [Bet(*row) for row in self.db.execute(query, [round_])]

    def carried_into(self, round_: int) -> list[CarriedBet]:
        query = "select carried from results where round = ? order by revision desc"
        row = self.db.execute(query, [round_ - 1]).fetchone()
        return json.decode(row[0], type=list[CarriedBet]) if row else []

    def has_result(self, round_: int) -> bool:
        return bool(self.db.execute("select 1 from results where round = ?", [round_]).fetchone())


def play_an_evening(game: Game, rounds: int) -> None:
    """Stands in for the players and the dealer, who do the same each time that it is run."""
    for round_ in range(1, rounds + 1):
        dice = random.Random(round_)
        for player in PLAYERS:
            position = dice.choice(["red", "black", "odd", "17", "7-8", "dozen-1", "3-4"])
            game.accept(round_, Bet(f"{round_}-{player}", player, position, dice.choice([2, 5, 10])))
        match round_ % 6:
            case 2:  # A dealer spins a real wheel, and 0 puts the even-money bets in prison.
                game.enter(round_, "0")
            case 4:  # The ball leaves the wheel.
                game.enter(round_, "void")
            case 5:  # The dealer enters 17, the round is paid, and then the camera shows 7.
                game.enter(round_, "17")
                game.pay()
                game.enter(round_, "7", revision=1)
            case _:
                game.draw(round_)
        game.pay()


if __name__ == "__main__":
    url, path, *rounds = sys.argv[1:]
    with Client(url, api_key=os.environ.get("CROUPIER_API_KEY")) as client:
        game = Game(client, sqlite3.connect(path))
        play_an_evening(game, int(rounds[0]) if rounds else 6)
    for player, balance in game.db.execute("select * from wallets"):
        print(f"{player} has {balance}")
    game.db.close()
