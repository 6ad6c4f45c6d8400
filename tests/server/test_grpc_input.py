import math

import grpc
import pytest
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from croupier.v1 import settlement_pb2 as pb
from tests.support.doors import reasons, to_message
from tests.support.traffic import code_of, grpc_health, round_of

FIELD_99 = b"\x98\x06\x01"


def a_round(**changes):
    return to_message(round_of(2) | changes, pb.SettleSpinRequest)


def refusal(doors, message):
    (violation,) = doors.grpc.send("SettleSpin", message.SerializeToString())["violations"]
    return violation["reason"], violation["field"]


@pytest.mark.parametrize(
    ("part", "field"),
    [
        (lambda round_: round_, "#99"),
        (lambda round_: round_.bets[1], "bets[1].#99"),
        (lambda round_: round_.table.rules, "table.rules.#99"),
        (lambda round_: round_.table.limits.by_kind["line"], "table.limits.by_kind.line.#99"),
    ],
)
def test_an_unknown_field_is_refused(doors, part, field):
    message = a_round()
    part(message).MergeFromString(FIELD_99)
    assert refusal(doors, message) == ("MALFORMED", field)


@pytest.mark.parametrize("name", ["ValidateBets", "SettleBatch", "DescribeTable", "ListCatalog", "DrawSpin"])
def test_every_call_refuses_an_unknown_field(doors, name):
    assert reasons(doors.grpc.send(name, FIELD_99)) == ["MALFORMED"]


def test_a_map_entry_with_an_unknown_field_is_refused(doors):
    entry = b"\x0a\x0217\x12\x0450:1" + FIELD_99
    data = a_round(table={"rule_set": "american", "max_boost": "50:1"}).SerializeToString()
    assert reasons(doors.grpc.send("SettleSpin", data + b"\x3a" + bytes([len(entry)]) + entry)) == [
        "MALFORMED"
    ]


def test_an_unknown_enum_number_is_refused(doors):
    first, second = a_round(), a_round()
    first.on_invalid = 7
    second.table.rules.zero_rule = -1
    assert refusal(doors, first) == ("MALFORMED", "on_invalid")
    assert refusal(doors, second) == ("MALFORMED", "table.rules.zero_rule")


@pytest.mark.parametrize("x", [math.nan, math.inf])
def test_a_point_must_be_finite(doors, x):
    message = a_round()
    message.bets.add(stake=1, point=pb.Point(x=x, y=0))
    assert refusal(doors, message) == ("MALFORMED", "bets[2].point")


@pytest.mark.parametrize(
    "data",
    [b"\xff", b"\x12\x01\xff", b"\x12\x05ab", b"\xff" * 600_000, b"\x0b" * 600_000, b"\x0b" * 5000],
    ids=["cut varint", "not UTF-8", "cut string", "endless varint", "groups", "nested groups"],
)
def test_bytes_that_are_no_message(doors, data):
    assert reasons(doors.grpc.send("SettleSpin", data)) == ["MALFORMED"]


@pytest.mark.parametrize("compression", [grpc.Compression.NoCompression, grpc.Compression.Gzip])
def test_a_message_past_the_limit(doors, compression):
    data = a_round(round_id="0" * 2**24).SerializeToString()
    code = code_of(lambda: doors.grpc.send("SettleSpin", data, compression=compression))
    assert code == grpc.StatusCode.RESOURCE_EXHAUSTED


def test_a_compressed_message_within_the_limit(doors):
    answer = doors.grpc.send("SettleSpin", a_round().SerializeToString(), compression=grpc.Compression.Gzip)
    assert answer["totals"]["payout"] == 72


def test_many_violations_are_cut_to_fit_the_trailer(doors):
    request = round_of(500, "\U0001f3b2" * 200)
    over_rest = doors.rest.call("SettleSpin", request)["violations"]

    with pytest.raises(grpc.RpcError) as raised:
        doors.grpc.stub.SettleSpin(to_message(request, pb.SettleSpinRequest))
    over_grpc = doors.grpc.call("SettleSpin", request)["violations"]

    assert len(over_rest) == 100
    assert len(over_grpc) > 1
    assert over_grpc == over_rest[: len(over_grpc)]
    assert len(dict(raised.value.trailing_metadata())["grpc-status-details-bin"]) <= 2400


def test_health_and_reflection(doors):
    channel, service = doors.grpc.channel, "croupier.v1.SettlementService"
    reflection = ProtoReflectionDescriptorDatabase(channel)

    assert (grpc_health(channel), grpc_health(channel, service)) == ("SERVING", "SERVING")
    assert {service, "grpc.health.v1.Health"} <= set(reflection.get_services())
    assert len(reflection.FindFileContainingSymbol(service).service[0].method) == 7
