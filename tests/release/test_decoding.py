"""Requests that only one door can express: loose or wrong JSON, and protobuf that JSON has no words for."""

import json
import math

import pytest

from tests.release import rounds
from tests.support.doors import PATHS

pytestmark = pytest.mark.release

STRANGE_VALUES = [
    None,
    None,
    None,
    True,
    0,
    17,
    1.5,
    2.0,
    2**63,
    2**64,
    "",
    "5",
    "HALF",
    [],
    [1],
    {},
    {"zz": 1},
]
ROUND = {"table": {"rule_set": "french"}, "spin": "17", "bets": [{"position": "17", "stake": 1}]}
BODY = json.dumps(ROUND).encode()


def garbled(dice, value):
    """`value` with one part replaced, removed or added, at any depth."""
    if not value or not isinstance(value, dict | list) or dice.chance(0.1):
        return dice.choice(STRANGE_VALUES)
    if isinstance(value, list):
        at = dice.randrange(len(value))
        return [*value[:at], garbled(dice, value[at]), *value[at + 1 :]]
    key = dice.choice(list(value))
    others = {name: each for name, each in value.items() if name != key}
    if dice.chance(0.15):
        return others | dice.choice([{}, {key.title(): value[key]}, {key: value[key], "zz": 1}])
    return value | {key: garbled(dice, value[key])}


def test_garbled_json(pair):
    dice = pair.dice("garbled")
    answers = []
    for round_ in rounds.mixed(pair, dice, 300, 0):
        for call, request in [
            ("SettleSpin", garbled(dice, round_)),
            ("ValidateBets", garbled(dice, rounds.slip(round_))),
            ("SettleBatch", garbled(dice, {"rounds": [ROUND, round_]})),
            ("DescribeTable", garbled(dice, {"table": round_["table"]})),
        ]:
            answers.append(pair.compare_rest(call, PATHS[call], json.dumps(request).encode(), request))
    assert 0.5 < sum("violations" in each for each in answers) / len(answers) < 0.9


@pytest.mark.parametrize(
    "body",
    [
        pytest.param(b"", id="empty"),
        pytest.param(BODY[:-1], id="cut short"),
        pytest.param(BODY + b"x", id="trailing text"),
        pytest.param(b"\xef\xbb\xbf" + BODY, id="byte-order mark"),
        pytest.param(BODY.decode().encode("utf-16"), id="UTF-16"),
        pytest.param(BODY.replace(b"french", b"fran\xe7ais"), id="Latin-1"),
        pytest.param(BODY.replace(b"french", rb"\ud800"), id="lone surrogate"),
        pytest.param(BODY.replace(b'"spin"', b'"spin": "0", "spin"'), id="repeated key"),
        pytest.param(BODY.replace(b": 1}", b": NaN}"), id="NaN"),
        pytest.param(BODY.replace(b": 1}", b": 1e2}"), id="exponent"),
        pytest.param(BODY + b" " * 2**24, id="over 16 MiB"),
    ],
)
def test_bodies(pair, body):
    for call in "SettleSpin", "ValidateBets", "SettleBatch":
        pair.compare_rest(call, PATHS[call], body)


def test_protobuf(pair):
    def round_():
        return pair.message("SettleSpinRequest", ROUND)

    unknown_field = b"\xf8\x07\x01"  # Number 127.
    odd = [round_() for _ in range(9)]
    odd[0].MergeFromString(unknown_field)
    odd[1].table.MergeFromString(unknown_field)
    odd[2].bets[0].MergeFromString(unknown_field)
    odd[3].table.limits.by_kind["split"].MergeFromString(unknown_field)
    odd[4].on_invalid = 99
    odd[5].table.rules.zero_rule = 99
    odd[6].table.rules.zero_rule = 0
    odd[7].bets.add(stake=1, point={"x": math.nan, "y": 1})
    odd[8].bets.add(stake=1, point={"x": 1, "y": math.inf})
    batch = pair.message("SettleBatchRequest", {})
    batch.rounds.extend([*odd, round_()])

    for data in [
        b"",
        b"\xff",
        round_().SerializeToString()[:-1],
        *(each.SerializeToString() for each in odd),
    ]:
        pair.compare_grpc("SettleSpin", data)
    assert "settlement" in pair.compare_grpc("SettleBatch", batch.SerializeToString())["results"][-1]
