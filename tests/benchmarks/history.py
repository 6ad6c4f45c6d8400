"""Round logs of a given length, and timed runs of the commands that read them."""

import json
import random
import subprocess
import tempfile
import time
import uuid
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
    seconds: float
    peak_mib: float


def round_id_of(number):
    """Ids in no order, as UUIDs are, which is the harder case for an index."""
    return str(uuid.uuid5(uuid.NAMESPACE_OID, str(number)))


def play(server, count, first=0):
    """Settle `count` rounds, each with its own id and ten bets of its own. They are the same every time."""
    dice, positions = random.Random(first), list(AMERICAN.spots)

    def round_(number):
        player = f"player-{dice.randrange(PLAYERS)}"
        bets = [
            {"id": f"bet-{number}-{index}", "player": player, "position": position, "stake": stake}
            for index, (position, stake) in enumerate(
                zip(dice.choices(positions, k=10), dice.choices(range(1, 501), k=10), strict=True)
            )
        ]
        spin = dice.choice(AMERICAN.pockets)
        return {
            "table": {"rule_set": "american"},
            "spin": spin,
            "round_id": round_id_of(number),
            "bets": bets,
        }

    with httpx.Client(base_url=server.http_url, trust_env=False, timeout=60) as http:
        for start in range(first, first + count, ROUNDS_PER_BATCH):
            rounds = list(map(round_, range(start, min(start + ROUNDS_PER_BATCH, first + count))))
            http.post("/v1/settle-batch", content=msgspec.json.encode({"rounds": rounds})).raise_for_status()


def run(program, *arguments, count):
    """Runs `audit`, `report` or `replay`, which must find `count` settlements and no problem."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        started, peak = time.perf_counter(), 0
        command = [*program, *arguments, "--json"]
        with subprocess.Popen(command, stdout=output, stderr=errors, env=CLEAN_ENVIRONMENT) as process:
            while process.poll() is None:
                peak = peak_mib(process.pid) or peak
                time.sleep(_POLL_SECONDS)
        seconds = time.perf_counter() - started
        output.seek(0)
        errors.seek(0)
        assert process.returncode == 0, errors.read()[-1000:] + output.read(1000)
        printed = json.load(output)
    assert sum(each["settlements"] for each in printed.get("rows", [printed])) == count
    return Reading(seconds, peak)
