"""The stated limits, at the limit and one past it."""

import re
import resource
import sys
from pathlib import Path

import grpc
import psutil
import pytest

from croupier.v1 import settlement_pb2 as pb
from tests.support.doors import reasons
from tests.support.server import running_server
from tests.support.traffic import code_of, doors_of, round_of


@pytest.mark.parametrize(("field", "most"), [("id", 128), ("player", 128), ("position", 256)])
@pytest.mark.parametrize("where", ["bets", "carried"])
def test_the_length_of_a_bets_text(doors, where, field, most):
    def settle(length):
        bet = {"position": "17", "stake": 1} | {field: "17".ljust(length, "\u2003")}
        return doors.settle(
            "american", "17", **{where: [bet | ({"prison_depth": 0} if where == "carried" else {})]}
        )

    assert settle(most)["totals"]["payout"] == 36
    assert [(v["reason"], v["field"]) for v in settle(most + 1)["violations"]] == [
        ("TOO_LARGE", f"{where}[0].{field}")
    ]


def test_the_length_of_a_name(doors):
    assert doors.settle("american", "1", round_id="x" * 128)["round_id"] == "x" * 128
    assert reasons(doors.settle("american", "1", round_id="x" * 129)) == ["TOO_LARGE"]
    assert reasons(doors.settle("x" * 129, "1")) == ["TOO_LARGE"]


def test_the_number_of_bets(doors):
    stood = [{"position": "17", "stake": 1, "prison_depth": 0}]
    assert doors.call("SettleSpin", round_of(100_000))["totals"]["payout"] == 3_600_000
    assert reasons(doors.call("SettleSpin", round_of(100_000) | {"carried": stood})) == ["TOO_LARGE"]


def test_an_announced_bet_counts_once_for_each_spot(doors):
    # 5,263 bets of 19 spots and 3 single ones make 100,000.
    bets = [{"position": "neighbours-17-9", "stake": 19}] * 5263 + round_of(3)["bets"]
    assert doors.validate("european", bets)["valid"]
    assert reasons(doors.validate("european", [*bets, bets[-1]])) == ["TOO_LARGE"]


def test_the_size_of_a_batch(doors):
    wide, too_wide = (round_of(bets, "neighbours-17-9", "european") for bets in (3000, 5300))
    assert len(doors.call("SettleBatch", {"rounds": [round_of()] * 1000})["results"]) == 1000
    for rounds in ([round_of()] * 1001, [round_of(50_001)] * 2, [wide] * 2, [too_wide, round_of()]):
        assert reasons(doors.call("SettleBatch", {"rounds": rounds})) == ["TOO_LARGE"]


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_bombs_are_refused_in_bounded_memory_and_processor_time():
    count = 5_000_000
    as_json = [
        b'{"unknown": [' + b"[[[[[[[[]]]]]]]]," * 800_000 + b"[]]}",
        b'{"bets": [' + b"{}," * count + b"{}]}",
        b'{"rounds": [{"bets": [' + b"{}," * count + b"{}]}]}",
        b'{"rounds": [{"bets": [' + b"0," * count + b"0]}]}",
        b'{"boosts": {' + b",".join(b'"%x":""' % key for key in range(1_300_000)) + b"}}",
    ]
    empty_bets = b"\x1a\x00" * 8_000_000
    # Protobuf merges a table that is sent many times into one.
    tables = b"".join(
        pb.SettleSpinRequest(
            table={"position_payouts": {f"{a}-{b}": "1:1" for b in range(2000)}}
        ).SerializeToString()
        for a in range(200)
    )
    empty_boosts = bytes([pb.SettleSpinRequest.BOOSTS_FIELD_NUMBER << 3 | 2, 0]) * 2048
    as_protobuf = [
        ("SettleSpin", empty_bets),
        ("SettleSpin", tables),
        ("SettleBatch", b"\x0a\x80\xc8\xd0\x07" + empty_bets),
        ("SettleBatch", (b"\x0a\x80\x20" + empty_boosts) * 1000),
    ]
    with running_server() as server, doors_of(server) as doors:
        psutil.Process(server.process.pid).rlimit(resource.RLIMIT_CPU, (30, 30))

        for body in as_json:
            path = "/v1/settle-batch" if b"rounds" in body[:20] else "/v1/settle"
            assert reasons(doors.rest.http.post(path, content=body).json()) == ["TOO_LARGE"]
        for name, data in as_protobuf:
            assert reasons(doors.grpc.send(name, data)) == ["TOO_LARGE"]
        zipped = code_of(
            lambda: doors.grpc.send("SettleSpin", bytes(2**29), compression=grpc.Compression.Gzip)
        )
        endless = doors.rest.http.post("/v1/settle", content=(b" " * 2**20 for _ in range(512)))

        assert (zipped, endless.status_code) == (grpc.StatusCode.RESOURCE_EXHAUSTED, 413)
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        assert int(re.search(r"VmHWM:\s+(\d+) kB", status)[1]) < 250 * 1024


def test_a_large_round_is_checked_and_added_up_as_a_whole(doors):
    bets = [
        {"id": str(n), "player": f"p{n % 7}", "position": str(1 + n % 36), "stake": n + 1}
        for n in range(2501)
    ]
    stood = [bet | {"prison_depth": 0} for bet in bets]

    answer = doors.settle("american", "17", bets, carried=stood)

    paid = [36 * bet["stake"] * (bet["position"] == "17") for bet in bets]
    assert [result["payout"] for result in answer["results"] + answer["carried_results"]] == paid * 2
    assert [player["payout"] for player in answer["players"]] == [2 * sum(paid[n::7]) for n in range(7)]
    assert answer["totals"] == {
        "stake": 2501 * 1251,
        "carried_in": 2501 * 1251,
        "payout": 2 * sum(paid),
        "held": 0,
    }
    for last, field in ((bets[0], "bets[2501].id"), ({"position": "1"}, "bets[2501].stake")):
        assert [v["field"] for v in doors.settle("american", "17", [*bets, last])["violations"]] == [field]
