"""The hand-written codec for rounds agrees with the general mapping, and the proto with the Python types."""

import msgspec
import pytest

from croupier.api import answers, proto_codec, requests, vocabulary
from croupier.api.proto_mapping import enum_numbers
from croupier.api.requests import Bet, CarriedBet, Point, SettleSpinRequest, Table, Window
from croupier.engine import Engine
from croupier.game.catalog import load_catalog
from croupier.v1 import settlement_pb2 as pb

EVERY_FIELD = SettleSpinRequest(
    table=Table("en-prison", "multiplier", payouts={"line": "4:1"}),
    spin="0",
    bets=[
        Bet("a", "p", "red", 4, placed_at_ms=0),
        Bet("b", "q", None, 2, Point(350, 0), 1),
        Bet("c", "p", "voisins", 9, placed_at_ms=1),
        Bet("d", "p", "", 9, placed_at_ms=1),
    ],
    carried=[CarriedBet("e", "r", "odd", 6, 1, False), CarriedBet("f", "r", "0", 1, 0, False)],
    round_id="r1",
    window=Window(0, 2),
    boosts={"0": "50:1"},
    on_invalid="return",
)


def test_a_round_survives_the_wire():
    assert proto_codec.decode_round(proto_codec.encode(EVERY_FIELD)) == EVERY_FIELD


def test_a_settlement_is_written_as_the_general_mapping_writes_it():
    answer = Engine(load_catalog()).settle_spin(EVERY_FIELD)
    assert proto_codec.encode_settlement(answer) == proto_codec.encode(answer)


@pytest.mark.parametrize("name", pb.DESCRIPTOR.message_types_by_name)
def test_each_message_has_the_same_fields_in_both_encodings(name):
    twin = "RoundResult" if name == "SettleStreamResponse" else name
    struct = getattr(answers, twin, None) or getattr(requests, twin)
    fields = pb.DESCRIPTOR.message_types_by_name[name].fields_by_name
    assert {field.name for field in msgspec.structs.fields(struct)} == set(fields)


@pytest.mark.parametrize("name", pb.DESCRIPTOR.enum_types_by_name)
def test_each_enum_has_the_same_values_in_both_encodings(name):
    assert set(enum_numbers(pb.DESCRIPTOR.enum_types_by_name[name])) == set(
        getattr(vocabulary, name).__args__
    )
