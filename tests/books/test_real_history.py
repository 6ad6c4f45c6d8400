"""An honest history from real servers, through an upgrade, a killed worker and every kind of call."""

import gzip
import shutil

import pytest

from croupier.cli.audit import audit
from tests.books.logs import SAMPLE, SEED, bet, rows_of, verdict_of
from tests.support.server import ROOT, running_server, wait_until
from tests.support.traffic import doors_of, streamed

TABLES = [
    {"rule_set": "european", "payout_table": "multiplier-drawn"},
    {"rule_set": "en-prison"},
    {"rule_set": "example.house", "limits": {"max_win": 150}},
]
TAGS = {"currency": "EUR", "table": "7"}


def play(server, nonce):
    """One round for each of three players, each of whom is settled twice. Gives the payouts."""
    table, round_id = TABLES[nonce % len(TABLES)], f"r{nonce}"
    with doors_of(server) as doors:
        seeds = {"server_seed": SEED, "nonce": nonce}
        drawn = doors.call("DrawSpin", {"table": table, "round_id": round_id, "seeds": seeds, "tags": TAGS})
        shared = {
            "table": table,
            "round_id": round_id,
            "spin": drawn["spin"],
            "boosts": drawn["boosts"],
            "tags": TAGS,
        }
        ann, bob, cy = (
            shared | {"bets": [bet(drawn["spin"], 5, player, id="1"), bet("dozen-1", 3, player, free=True)]}
            for player in ("ann", "bob", "")
        )
        answers = [
            doors.call("SettleSpin", ann),
            doors.call("SettleBatch", {"rounds": [bob]})["results"][0]["settlement"],
        ]
        _, again = doors.grpc.stub.SettleStream(map(streamed, [cy, cy | {"omit_results": True}]))
    return sum(answer["totals"]["payout"] for answer in answers) + again.settlement.totals.payout


@pytest.mark.strain
def test_it_has_no_problem_and_adds_up(tmp_path):
    logs = tmp_path / "rounds"
    flags = "--workers=2", f"--round-log={logs}", f"--rules-dir={ROOT}/docs/examples"
    with running_server(*flags, may_log_errors=True) as server:
        paid = sum(play(server, nonce) for nonce in range(1, 7))
        wait_until(lambda: '"checkpoint"' in server.log)
        victim = server.workers[0]
        victim.kill()
        wait_until(lambda: victim not in server.workers)
        paid += sum(play(server, nonce) for nonce in range(7, 10))
        server.process.terminate()
        server.process.wait(60)
        (tmp_path / "stderr").write_text(server.log)
    (tmp_path / "seeds").write_text(SEED)
    shutil.copy(SAMPLE, logs)  # Its carried bets are made up, so the log passes only as a part.
    for file in list(logs.iterdir())[::2]:
        file.with_suffix(".jsonl.gz").write_bytes(gzip.compress(file.read_bytes()))

    verdict = verdict_of(
        audit, logs, "--partial", "--checkpoints", tmp_path / "stderr", "--seeds", tmp_path / "seeds"
    )

    assert verdict["problems"] == []
    assert (verdict["settlements"], verdict["retries"], verdict["draws_verified"]) == (8 + 54, 27, 18)
    codes = {note["code"] for note in verdict["notes"] if SAMPLE.name not in note["file"]}
    assert ("open_end" in codes, codes <= {"open_end", "unanchored"}, verdict["anchored"] > 0) == (
        True,
        True,
        True,
    )
    row = rows_of(logs, "--partial", "--by=tag.table")[-1]
    assert (row["tag.currency"], row["settlements"], row["stake"], row["payout"]) == ("EUR", 27, 27 * 5, paid)
