"""The rounds that the benchmark sends, each checked against the rule sheets before it is timed."""

import json
import random
from contextlib import closing
from dataclasses import dataclass

import httpx

from croupier.v1 import settlement_pb2 as pb
from tests.support.doors import Grpc, to_message
from tests.support.sheets import GAMES

GAME = GAMES["american"]
SPIN = "17"
ROUNDS_PER_STREAM = 200
LIMITS = {"min": 1, "max": 100_000, "inside_min": 1, "by_kind": {"straight": {"max": 50_000}}}
_SERVICE = "/croupier.v1.SettlementService"


@dataclass(frozen=True)
class Workload:
    url: str
    body: bytes
    answer_bytes: int
    """The size of the checked answer. The generator must receive exactly this much for every request."""
    rounds: int = 1
    is_grpc: bool = False


def deal(bets, *, limits=False, respell=False):
    """A round, and the payout of each of its bets."""
    generator, spots = random.Random(bets), GAME.spots
    positions = generator.choices(list(spots), k=bets)
    slip = [
        {
            "id": f"bet-{index}",
            "player": f"player-{index // 10}",
            "position": position,
            "stake": generator.randint(1, 500),
        }
        for index, position in enumerate(positions)
    ]
    payouts = [GAME.settle(bet["position"], bet["stake"], SPIN)[1] for bet in slip]
    if respell:
        for bet in slip:
            position = bet["position"]
            bet["position"] = (
                ", ".join(reversed(spots[position][1])) if position[0].isdigit() else position.upper()
            )
    table = {"rule_set": "american"} | ({"limits": LIMITS} if limits else {})
    return {"table": table, "spin": SPIN, "round_id": "round-1", "bets": slip}, payouts


def rest(port, dealt):
    request, payouts = dealt
    url, body = f"http://127.0.0.1:{port}/v1/settle", json.dumps(request, separators=(",", ":")).encode()
    answer = httpx.post(
        url, content=body, headers={"content-type": "application/json"}, trust_env=False, timeout=60
    )
    assert [result["payout"] for result in answer.json()["results"]] == payouts
    return Workload(url, body, len(answer.content))


def unary(port, dealt, *, is_empty=False):
    request, payouts = to_message(dealt[0], pb.SettleSpinRequest), dealt[1]
    with closing(Grpc(f"127.0.0.1:{port}")) as door:
        answer = door.stub.SettleSpin(request)
    assert [result.payout for result in answer.results] == ([] if is_empty else payouts)
    return Workload(
        f"http://127.0.0.1:{port}{_SERVICE}/SettleSpin", _frame(request), len(_frame(answer)), 1, True
    )


def stream(port, dealt):
    request, payouts = to_message({"round": dealt[0]}, pb.SettleStreamRequest), dealt[1]
    with closing(Grpc(f"127.0.0.1:{port}")) as door:
        (answer,) = door.stub.SettleStream(iter([request]))
    assert [result.payout for result in answer.settlement.results] == payouts
    body, answer_bytes = _frame(request) * ROUNDS_PER_STREAM, len(_frame(answer)) * ROUNDS_PER_STREAM
    return Workload(
        f"http://127.0.0.1:{port}{_SERVICE}/SettleStream", body, answer_bytes, ROUNDS_PER_STREAM, True
    )


def _frame(message):
    return b"\0" + message.ByteSize().to_bytes(4) + message.SerializeToString()
