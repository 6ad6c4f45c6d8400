"""The codec against protobuf's own, on messages made from the schema, so that none is left out."""

import random
import re

import msgspec
import pytest
from google.protobuf.descriptor import FieldDescriptor

from croupier import Engine
from croupier.messages import answers, calls, proto_codec, requests, vocabulary
from croupier.messages.proto_bets import enum_words
from croupier.v1 import settlement_pb2 as pb
from croupier_client import AsyncClient, Client
from croupier_client.belonging import check_for
from tests.support.doors import to_json

CALLS = [*calls.UNARY_CALLS, calls.SETTLE_STREAM]
SHAPES = sorted({shape for call in CALLS for shape in (call.request, call.answer)}, key=str)
SCALARS = {
    FieldDescriptor.TYPE_STRING: ["17", "é\U0001f3b2", "x" * 200, ""],
    FieldDescriptor.TYPE_INT64: [1, 300, 2**53, -1, 0],
    FieldDescriptor.TYPE_INT32: [1, -1, 0],
    FieldDescriptor.TYPE_DOUBLE: [0.5, 0.0],
    FieldDescriptor.TYPE_BOOL: [True, False],
}
ALWAYS_SET = {"totals", "rules", "table", "round", "x", "y"} | set(requests.Rules.__struct_fields__)


def fill(message, generator, chances, depth=0):
    """Each field is in every message of its type, in none or in some, so that lists take each path."""
    message.SetInParent()
    for field in message.DESCRIPTOR.fields:
        is_needed = field.name in ALWAYS_SET or (field.enum_type and not field.has_presence)
        if not is_needed and generator.random() >= chances.setdefault(
            field, generator.choice([0, 0.5, 1, 1])
        ):
            continue
        target, count = getattr(message, field.name), generator.choice([1, 2, (30, 9, 1)[min(depth, 2)]])
        if hasattr(target, "items"):
            value = field.message_type.fields_by_name["value"]
            for key in "ba":
                if value.message_type:
                    fill(target[key], generator, chances, depth + 1)
                else:
                    target[key] = scalar(value, generator)
        elif field.message_type:
            for child in [target.add() for _ in range(count)] if field.is_repeated else [target]:
                fill(child, generator, chances, depth + 1)
        elif field.is_repeated:
            target.extend(scalar(field, generator) for _ in range(count))
        else:
            setattr(message, field.name, scalar(field, generator))
    return message


def scalar(field, generator):
    choices = list(enum_words(field.enum_type)) if field.enum_type else SCALARS[field.type]
    return generator.choice(choices[: generator.choice([1, 9, 9])])


def stated(plain):
    """Without the values that protobuf cannot tell from absent ones."""
    if isinstance(plain, dict):
        return {key: stated(value) for key, value in plain.items() if value not in (None, "", 0, [], {})}
    return [stated(item) for item in plain] if isinstance(plain, list) else plain


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape.__name__)
def test_any_message_is_read_and_written_as_protobuf_does(shape):
    proto = getattr(pb, shape.__name__)
    for seed in range(40):
        message = fill(proto(), random.Random(seed), {})

        struct = proto_codec.decode_answer(message.SerializeToString(), shape)

        assert stated(stated(msgspec.to_builtins(struct))) == stated(stated(to_json(message)))
        assert proto.FromString(proto_codec.encode(struct)) == message


def test_a_field_sent_twice_cannot_shift_a_stake_to_another_bet():
    def bet(*parts):
        body = b"".join(part.SerializeToString() for part in parts)
        return b"\x1a" + bytes([len(body)]) + body

    plain = bet(pb.Bet(position="red", stake=1))
    twice, missing = bet(pb.Bet(position="17", stake=2), pb.Bet(stake=3)), bet(pb.Bet(position="odd"))

    request = proto_codec.decode(twice + missing + plain * 10, requests.SettleSpinRequest)

    assert [each.stake for each in request.bets] == [3, 0, *[1] * 10]


@pytest.mark.parametrize("name", pb.DESCRIPTOR.message_types_by_name)
def test_each_message_has_the_same_fields_in_both_encodings(name):
    proto = "RoundResult" if name == "SettleStreamResponse" else name
    struct = getattr(answers, proto, None) or getattr(requests, proto)
    fields = pb.DESCRIPTOR.message_types_by_name[name].fields_by_name
    assert set(struct.__struct_fields__) - {"newer_fields"} == set(fields)


@pytest.mark.parametrize("name", pb.DESCRIPTOR.enum_types_by_name)
def test_each_enum_has_the_same_values_in_both_encodings(name):
    words = enum_words(pb.DESCRIPTOR.enum_types_by_name[name])
    assert set(words.values()) == set(getattr(vocabulary, name).__args__)


def test_the_list_of_calls_is_the_protos_and_everyone_follows_it(http):
    methods = pb.DESCRIPTOR.services_by_name["SettlementService"].methods
    paths = http.get("/openapi.json").json()["paths"]

    assert {(call.name, call.request.__name__) for call in CALLS} == {
        (m.name, m.input_type.name) for m in methods
    }
    methods = {call: re.sub(r"\B(?=[A-Z])", "_", call.name).lower() for call in CALLS}
    for call in CALLS:
        assert all(hasattr(client, methods[call]) for client in (Client, AsyncClient)), call.name
    for call in calls.UNARY_CALLS:
        assert hasattr(Engine, methods[call]), call.name
        assert callable(check_for(call.request(*[[]] * (call is calls.SETTLE_BATCH))))
        assert paths[call.path][call.http_method.lower()]["operationId"] == call.name
