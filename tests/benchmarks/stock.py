"""The REST baseline: the American game, settled as FastAPI's tutorial would write it."""

from fastapi import FastAPI, HTTPException
from pydantic import BaseModel, Field

from tests.support.sheets import GAMES, RED, STANDARD

SPOTS = {
    position: (kind, set(pockets), STANDARD[kind], int(STANDARD[kind].split(":")[0]))
    for position, (kind, pockets) in GAMES["american"].spots.items()
}


class Table(BaseModel):
    rule_set: str


class Bet(BaseModel):
    id: str = ""
    player: str = ""
    position: str
    stake: int = Field(ge=1)


class Round(BaseModel):
    table: Table
    spin: str
    bets: list[Bet] = []
    round_id: str = ""


class Result(BaseModel):
    id: str
    player: str
    position: str
    kind: str
    stake: int
    outcome: str
    payout: int
    held: int = 0
    pays: str | None = None


class Totals(BaseModel):
    stake: int = 0
    carried_in: int = 0
    payout: int = 0
    held: int = 0


class PlayerTotals(Totals):
    player: str


class Settlement(BaseModel):
    round_id: str
    rule_set: str
    spin: str
    color: str
    results: list[Result]
    players: list[PlayerTotals]
    totals: Totals


app = FastAPI()


@app.post("/v1/settle", response_model_exclude_none=True)
async def settle(round_: Round) -> Settlement:
    results, sums = [], {}
    for bet in round_.bets:
        if bet.position not in SPOTS:
            raise HTTPException(422, "Unknown position")
        kind, pockets, pays, winnings = SPOTS[bet.position]
        won = round_.spin in pockets
        payout = bet.stake * (1 + winnings) if won else 0
        results.append(
            Result(
                id=bet.id,
                player=bet.player,
                position=bet.position,
                kind=kind,
                stake=bet.stake,
                outcome="won" if won else "lost",
                payout=payout,
                pays=pays if won else None,
            )
        )
        player = sums.setdefault(bet.player, [0, 0])
        player[0] += bet.stake
        player[1] += payout
    players = [
        PlayerTotals(player=name, stake=stake, payout=payout) for name, (stake, payout) in sums.items()
    ]
    number = int(round_.spin)
    return Settlement(
        round_id=round_.round_id,
        rule_set=round_.table.rule_set,
        spin=round_.spin,
        color="green" if number == 0 else "red" if number in RED else "black",
        results=results,
        players=players,
        totals=Totals(stake=sum(p.stake for p in players), payout=sum(p.payout for p in players)),
    )
