"""The example back end plays an evening, while it and the server are killed at random moments."""

import random
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

from croupier.cli.audit import audit
from tests.books.logs import SEED, codes, rows_of, verdict_of
from tests.support.server import CLEAN_ENVIRONMENT, ROOT, running_server

ROUNDS, KILLS = 90, 8


def test_the_report_equals_the_wallet_to_the_unit(tmp_path):
    dice, rounds, wallet = random.Random(25), tmp_path / "rounds", tmp_path / "wallet.sqlite"
    environment = CLEAN_ENVIRONMENT | {"SERVER_SEED": SEED, "CURRENCY": "EUR", "PYTHONUNBUFFERED": "1"}

    def example(url):
        command = [sys.executable, ROOT / "clients/python/examples/table.py", url, wallet, str(ROUNDS)]
        return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)

    for _ in range(KILLS // 2):
        with running_server("--round-log", rounds) as server:
            for kills_the_server in (False, True):
                with example(dice.choice([server.http_url, server.grpc_url])) as game:
                    for _ in range(dice.randint(1, 8)):
                        assert game.stdout.readline()
                    time.sleep(dice.random() / 50)
                    if kills_the_server:
                        server.process.kill()
                    game.kill()
    with running_server("--round-log", rounds) as server, example(server.http_url) as game:
        assert b"ann has" in game.stdout.read()

    (tmp_path / "seeds").write_text(SEED)
    verdict = verdict_of(audit, rounds, "--seeds", tmp_path / "seeds")
    assert (verdict["problems"], codes(verdict["notes"]).count("corrected")) == ([], ROUNDS // 6)
    rows = rows_of(rounds, "--by=player")
    with closing(sqlite3.connect(wallet)) as database:
        balances = dict(database.execute("select * from wallets"))
    assert {row["player"]: 1000 + row["payout"] - row["stake"] for row in rows} == balances
    assert all(row["refunded"] and row["carried_in"] and row["corrections"] for row in rows)
