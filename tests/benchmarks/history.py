"""Round logs of a given length, and timed runs of the commands that read them."""

import json
import random
import subprocess
import tempfile
import time
from dataclasses import dataclass

import httpx
import msgspec

from tests.benchmarks.deals import ROUNDS_PER_BATCH
from tests.benchmarks.games import AMERICAN
from tests.benchmarks.memory import peak_mib
from tests.support.server import CLEAN_ENVIRONMENT

PLAYERS = 1000
_POLL_SECONDS = 0.02


@dataclass(frozen=True)
class Reading:
    rounds_per_second: float
    peak_mib: float


def play(server, count):
    """Settle `count` rounds, each with its own id and ten bets of its own. They are the same every time."""
    dice, positions = random.Random(0), list(AMERICAN.spots)

    def round_(number):
        player = f"player-{dice.randrange(PLAYERS)}"
        bets = [
            {"id": f"bet-{number}-{index}", "player": player, "position": position, "stake": stake}
            for index, (position, stake) in enumerate(
                zip(dice.choices(positions, k=10), dice.choices(range(1, 501), k=10), strict=True)
            )
        ]
        spin = dice.choice(AMERICAN.pockets)
        return {"table": {"rule_set": "american"}, "spin": spin, "round_id": f"round-{number}", "bets": bets}

    with httpx.Client(base_url=server.http_url, trust_env=False, timeout=60) as http:
        for start in range(0, count, ROUNDS_PER_BATCH):
            rounds = list(map(round_, range(start, min(start + ROUNDS_PER_BATCH, count))))
            http.post("/v1/settle-batch", content=msgspec.json.encode({"rounds": rounds})).raise_for_status()


def read(program, command, log, count):
    """Run `audit`, `report` or `replay`, which must find all `count` settlements and no problem."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        started, peak = time.perf_counter(), 0
        with subprocess.Popen(
            [*program, command, log, "--json"], stdout=output, stderr=errors, env=CLEAN_ENVIRONMENT
        ) as run:
            while run.poll() is None:
                peak = peak_mib(run.pid) or peak
                time.sleep(_POLL_SECONDS)
        seconds = time.perf_counter() - started
        output.seek(0)
        errors.seek(0)
        assert run.returncode == 0, errors.read()[-1000:] + output.read(1000)
        printed = json.load(output)
    assert sum(each["settlements"] for each in printed.get("rows", [printed])) == count
    return Reading(count / seconds, peak)
