"""Seeded draws through both doors. The vectors are from the tests of two public verifiers."""

import json

import pytest

from tests.support.server import running_server
from tests.support.traffic import doors_of

EUROPEAN = {"rule_set": "european"}
SEED = "18e93f4a7b5b58d2569765766d1b6c3296bbd8430d6f20249044d72f14720159"
SEEDS = {"server_seed": SEED, "client_seed": "bb62964774", "nonce": 1}
OTHER_SEEDS = {
    "server_seed": "f7b51b19a4563681f2c1e00ef747884a",
    "client_seed": "94ffb08138facf8cffa9c376d703aaed",
}
SECRET = "hush" * 8
MALFORMED = {
    "no server seed": ("server_seed", {"nonce": 0}),
    "31 characters": ("server_seed", {"server_seed": SECRET[:-1], "nonce": 0}),
    "65 characters": ("server_seed", {"server_seed": SECRET * 2 + "x", "nonce": 0}),
    "a space": ("server_seed", {"server_seed": f"{SECRET} x", "nonce": 0}),
    "a last newline": ("server_seed", {"server_seed": f"{SECRET}\n", "nonce": 0}),
    "a delete": ("server_seed", {"server_seed": f"{SECRET}\x7f", "nonce": 0}),
    "not ASCII": ("server_seed", {"server_seed": f"{SECRET}é", "nonce": 0}),
    "a long client seed": ("client_seed", {"server_seed": SECRET, "client_seed": "c" * 129, "nonce": 0}),
    "no nonce": ("nonce", {"server_seed": SECRET}),
    "a negative nonce": ("nonce", {"server_seed": SECRET, "nonce": -1}),
    "an inexact nonce": ("nonce", {"server_seed": SECRET, "nonce": 2**53}),
    "nothing": ("server_seed", {}),
}
MISTYPED = [
    SECRET,
    [SECRET],
    {"server_seed": [SECRET], "nonce": 0},
    {"server_seed": SECRET, "nonce": SECRET},
    {"server_seed": SECRET, "nonce": 1.5},
    {"server_seed": SECRET, "nonce": True},
    {"server_seed": SECRET, "nonce": 10**30},
    {"server_seed": SECRET, "client_seed": 7, "nonce": 0},
    {"server_seed": SECRET, "client_seed": "\ud800", "nonce": 0},
    {"serverSeed": SECRET, "nonce": 0},
]


def draw(doors, seeds, table=EUROPEAN, **rest):
    return doors.call("DrawSpin", {"table": table, "seeds": seeds, **rest})


def test_the_published_vectors(doors):
    assert draw(doors, SEEDS, round_id="r1") == {
        "spin": "28",
        "color": "black",
        "round_id": "r1",
        "rules_digest": doors.describe(EUROPEAN)["rules_digest"],
        "boosts": {},
        "commitment": "92a94e8c23510695d92e123725ecd728e54bd251c0ec4b4c422bd16aa34567f9",
    }
    assert [draw(doors, OTHER_SEEDS | {"nonce": nonce})["spin"] for nonce in range(3)] == ["33", "6", "22"]


def test_a_plan_adds_boosts_and_leaves_the_pocket(doors):
    drawn = draw(doors, SEEDS, EUROPEAN | {"payout_table": "multiplier-drawn"})
    assert drawn["spin"] == "28"
    assert drawn["boosts"] == {"11": "99:1", "1": "49:1", "19": "49:1", "23": "49:1", "6": "49:1"}


def test_the_client_seed_defaults_to_nothing(doors):
    for nonce in range(5):
        seeds = {"server_seed": SEED, "nonce": nonce}
        assert draw(doors, seeds) == draw(doors, seeds | {"client_seed": ""})


def test_the_widest_seeds_are_taken(doors):
    assert "spin" in draw(doors, {"server_seed": "!~" * 32, "client_seed": "🎰" * 128, "nonce": 2**53 - 1})


def test_a_draw_without_seeds_has_boosts_and_no_commitment(doors):
    for door in (doors.rest, doors.grpc):
        drawn = door.call("DrawSpin", {"table": EUROPEAN | {"payout_table": "multiplier-drawn"}})
        assert ("commitment" in drawn, 1 <= len(drawn["boosts"]) <= 5) == (False, True)


@pytest.mark.parametrize(("field", "seeds"), MALFORMED.values(), ids=MALFORMED)
def test_other_seeds_are_malformed(doors, field, seeds):
    (violation,) = draw(doors, seeds)["violations"]
    assert (violation["field"], violation["reason"]) == (f"seeds.{field}", "MALFORMED")


def test_the_server_seed_is_in_no_answer_log_or_metric(tmp_path):
    good = {"server_seed": SECRET, "nonce": 0}
    bodies = [json.dumps({"table": EUROPEAN, "seeds": seeds}) for seeds in MISTYPED]
    bodies.append(json.dumps({"table": EUROPEAN, "seeds": good})[:-1])
    with running_server("--access-log", f"--round-log={tmp_path}") as server, doors_of(server) as doors:
        answers = [
            draw(doors, good, round_id="r"),
            draw(doors, good, {"rule_set": "none"}),
            draw(doors, good, round_id="r" * 129),
        ]
        answers += [draw(doors, seeds, round_id="r") for _, seeds in MALFORMED.values()]
        refusals = [doors.rest.http.post("/v1/spin", content=body).json() for body in bodies]
        metrics = doors.rest.http.get("/metrics").text
        assert {refusal["violations"][0]["reason"] for refusal in refusals} == {"MALFORMED"}
        (round_log,) = (path.read_text() for path in tmp_path.glob("*.jsonl"))
        assert answers[0]["commitment"] in round_log
        assert "hush" not in f"{answers} {refusals} {metrics} {server.log} {round_log}"
