"""A platform with no compiled protobuf gets the library's pure-Python one, which raises other errors."""

import pytest

from croupier.v1 import settlement_pb2 as pb
from tests.support.doors import reasons
from tests.support.server import running_server
from tests.support.traffic import doors_of


@pytest.fixture(scope="module")
def doors():
    environment = {"PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION": "python"}
    with running_server(env=environment) as server, doors_of(server) as both:
        yield both


@pytest.mark.parametrize(
    "data",
    [
        b"\x12\x01\xff",
        b"\x1a\x03\x0a\x01\xff",
        b"\x3a\x06\x0a\x01\xff\x12\x01a",
        b"\xff",
        b"\x12\x05ab",
        b"\x7b" * 5000,
        pb.SettleSpinRequest(spin="1").SerializeToString() + b"\xf8\x01\x01",
    ],
    ids=["a spin", "a bet's id", "a map's key", "cut varint", "cut string", "nested groups", "unknown field"],
)
def test_bytes_that_are_no_request_are_refused(doors, data):
    assert reasons(doors.grpc.send("SettleSpin", data)) == ["MALFORMED"]


def test_a_round_is_settled(doors):
    bets = [{"position": position, "stake": 10} for position in ("17", "17-20", "red", "black")]
    assert doors.settle("european", "17", bets)["totals"]["payout"] == 360 + 180 + 20
