"""Replays tests/cases through both doors of a real server, whose answers must be equal.

A case is a request with `name`, `expect` and perhaps `call`. `table` may be a rule set's name, and a bet
may be written "10 on red". `expect` lists only what matters; "-" means that the field is absent.
"""

import tomllib
from pathlib import Path

import pytest

from tests.support.cases import cut_down
from tests.support.doors import as_table

CASES = [
    pytest.param(case, id=f"{path.stem}: {case['name']}")
    for path in sorted(Path(__file__).with_name("cases").glob("*.toml"))
    for case in tomllib.loads(path.read_text())["case"]
]


def as_bet(bet):
    if isinstance(bet, dict):
        return bet
    stake, position = bet.split(" on ")
    return {"position": position, "stake": int(stake)}


@pytest.mark.parametrize("case", CASES)
def test_case(doors, case):
    request = {key: value for key, value in case.items() if key not in ("name", "call", "expect")}
    if "table" in request:
        request["table"] = as_table(request["table"])
    if "bets" in request:
        request["bets"] = [as_bet(bet) for bet in request["bets"]]

    answer = doors.call(case.get("call", "SettleSpin"), request)

    assert cut_down(answer, case["expect"]) == case["expect"], answer
