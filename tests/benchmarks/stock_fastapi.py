"""A baseline in FastAPI as its tutorial has it. It only looks up spots and pays them.

It reads its table as JSON, and prints the port that it listens on.
"""

import json
import socket
import sys

import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel

TABLE = json.load(sys.stdin)
SPOTS = {
    spot["position"]: spot | {"returned": 1 + int(spot["pays"].split(":")[0])} for spot in TABLE["spots"]
}
COLORS = {each["pocket"]: each["color"] for each in TABLE["wheel"]}
app = FastAPI()


class Bet(BaseModel):
    id: str
    player: str
    position: str
    stake: int


class Round(BaseModel):
    round_id: str
    spin: str
    bets: list[Bet]


class Result(Bet):
    kind: str
    outcome: str
    payout: int
    held: int = 0
    pays: str | None = None


class Totals(BaseModel):
    player: str | None = None
    stake: int = 0
    carried_in: int = 0
    payout: int = 0
    held: int = 0


class Settlement(BaseModel):
    round_id: str
    rule_set: str = TABLE["rule_set"]
    payout_table: str = TABLE["payout_table"]
    rules_digest: str = TABLE["rules_digest"]
    spin: str
    color: str
    results: list[Result]
    carried_results: list[Result] = []
    players: list[Totals]
    totals: Totals
    carried: list[Bet] = []


@app.post("/v1/settle", response_model=Settlement, response_model_exclude_none=True)
async def settle(round_: Round):
    results, players, totals = [], {}, {"stake": 0, "payout": 0}
    for bet in round_.bets:
        spot = SPOTS[bet.position]
        payout = bet.stake * spot["returned"] if round_.spin in spot["pockets"] else 0
        outcome = {"outcome": "won", "pays": spot["pays"]} if payout else {"outcome": "lost"}
        results.append({**vars(bet), "kind": spot["kind"], "payout": payout, **outcome})
        for sums in totals, players.setdefault(bet.player, {"player": bet.player, "stake": 0, "payout": 0}):
            sums["stake"] += bet.stake
            sums["payout"] += payout
    spin = {"round_id": round_.round_id, "spin": round_.spin, "color": COLORS[round_.spin]}
    return {**spin, "results": results, "players": list(players.values()), "totals": totals}


listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
