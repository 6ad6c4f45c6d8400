"""Builds logs of format 2 from the manual's words alone, and runs the commands that read them.

The game gives the answers and the rules. The chain shares no code with the writer or the reader.
"""

import hashlib
import json
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

import msgspec
from click.testing import CliRunner

from croupier import Engine, SettleSpinRequest, load_catalog
from croupier.cli.audit import audit
from croupier.cli.report import report
from croupier.game.table.export import document_of
from tests.support.server import ROOT

SAMPLE = Path(__file__).with_name("format-1.jsonl")
SEED = "f7b51b19a4563681f2c1e00ef747884a"


@cache
def engine_of(rules_dir=ROOT / "docs/examples"):
    return Engine(load_catalog(rules_dir))


def sha256(text):
    return hashlib.sha256(text).hexdigest()


def bet(position, stake=10, player="ann", **more):
    return {"player": player, "position": position, "stake": stake, **more}


class Writer:
    """`files` holds each file as a list of lines, without their line endings."""

    def __init__(self, name="w1", time="2026-03-14T12:00:00Z", engine=None):
        self.name, self.time, self.engine = name, datetime.fromisoformat(time), engine or engine_of()
        self.files, self.checkpoints = [], []
        self.next_file()

    def next_file(self):
        link = {"previous": sha256(self.files[-1][-1])} if self.files else {}
        self.files.append([])
        self._pairs = set()
        number = len(self.files)
        self.add("header", format=2, version="1.1.0", time=self._now(), writer=self.name, file=number, **link)

    def add(self, kind, **fields):
        lines = self.files[-1]
        link = {"previous": sha256(lines[-1])} if lines else {}
        line = {"type": kind, "sequence": len(lines) + 1, **link, **fields}
        lines.append(json.dumps(line, separators=(",", ":"), ensure_ascii=False).encode())

    def settle(self, round_id, spin, bets=(), table="european", **more):
        request = {
            "table": self._table(table),
            "round_id": round_id,
            "spin": spin,
            "bets": list(bets),
            **more,
        }
        answer = self.engine.settle_spin(msgspec.convert(request, SettleSpinRequest))
        return self._record("settlement", "SettleSpin", request, answer)

    def draw(
        self,
        round_id,
        nonce=None,
        table="european",
        seed=SEED,
        client_seed="94ffb08138facf8cffa9c376d703aaed",
        forged=None,
        **more,
    ):
        request = {"table": self._table(table), "round_id": round_id, **more}
        public = {"client_seed": client_seed, "nonce": nonce}
        secret = {} if nonce is None else {"seeds": {"server_seed": seed, **public}}
        answer = self.engine.draw_spin(**request | secret)
        if secret:
            request["seeds"] = {"commitment": sha256(seed.encode()), **public}
        return self._record("draw", "DrawSpin", request, msgspec.structs.replace(answer, **forged or {}))

    def play(self, round_id, nonce=None, table="european", **more):
        """A draw, and a settlement that honours it."""
        drawn = self.draw(round_id, nonce, table, **more)
        return self.settle(round_id, drawn["spin"], [bet("red", id="1")], table, boosts=drawn["boosts"])

    def checkpoint(self):
        lines = self.files[-1]
        line = {
            "writer": self.name,
            "file": len(self.files),
            "sequence": len(lines),
            "hash": sha256(lines[-1]),
        }
        self.checkpoints.append(json.dumps({"event": "checkpoint", "level": "info", **line}))

    def rotate(self):
        self.add("end")
        self.checkpoint()
        self.next_file()

    def stop(self):
        self.add("end", last=True)
        self.checkpoint()
        return self

    def save(self, directory):
        """The path of each file."""
        directory.mkdir(exist_ok=True)
        paths = [directory / f"{self.name}-{number}.jsonl" for number in range(1, len(self.files) + 1)]
        for path, lines in zip(paths, self.files, strict=True):
            path.write_bytes(text_of(lines))
        return paths

    def _table(self, table):
        table = {"rule_set": table} if isinstance(table, str) else table
        rules = self.engine.catalog.rule_sets[table["rule_set"]]
        payouts = self.engine.catalog.payout_tables[table.get("payout_table") or rules.payout_table]
        if (rules.name, payouts.name) not in self._pairs:
            self._pairs.add((rules.name, payouts.name))
            self.add("rules", table=document_of(rules, payouts))
        return table

    def _record(self, kind, call, request, answer):
        answer = msgspec.to_builtins(answer)
        self.add(kind, time=self._now(), request_id="id", call=call, request=request, answer=answer)
        return answer

    def _now(self):
        self.time += timedelta(seconds=1)
        return self.time.isoformat()


def three_files(name="w1", time="2026-03-14T12:00:00Z"):
    log = Writer(name, time)
    for number in range(6):
        if number in (2, 4):
            log.rotate()
        log.settle(f"{name}-{number}", "1", [bet("red", id="1")])
    return log.stop()


def writer_at(seconds_ago, name="w1"):
    return Writer(name, (datetime.now(UTC) - timedelta(seconds=seconds_ago)).isoformat())


def text_of(lines):
    return b"".join(line + b"\n" for line in lines)


def run(command, *arguments):
    """The result, with the exit code in `return_value`."""
    return CliRunner().invoke(
        command, list(map(str, arguments)), standalone_mode=False, catch_exceptions=False
    )


def verdict_of(command, *arguments):
    result = run(command, "--json", *arguments)
    verdict = json.loads(result.stdout)
    assert result.return_value == (1 if verdict["problems"] else 0)
    return verdict


def codes(findings):
    return [each["code"] for each in findings]


def problems_of(*arguments):
    return codes(verdict_of(audit, *arguments)["problems"])


def found(findings):
    return [(each["code"], each.get("line")) for each in findings]


def rows_of(*arguments):
    result = run(report, "--json", *arguments)
    assert result.return_value == 0, result.stdout
    return json.loads(result.stdout)["rows"]
