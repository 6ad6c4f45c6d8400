"""The codec of the gRPC door, in its own module because protobuf comes only with the extra `grpc`."""

from base64 import b64decode
from typing import Any

import msgspec
from google.protobuf.message import DecodeError

from croupier.api.calls import AnswerT
from croupier.api.proto_codec import encode_plain
from croupier.api.proto_reading import UNKNOWN_BYTES, reader
from croupier.api.proto_twins import WITH_WORDS
from croupier.game.messages.shapes import as_plain, read_as
from croupier.v1 import settlement_pb2 as pb
from croupier_client.codec import Codec, not_an_answer, with_newer_fields


class ProtobufCodec(Codec):
    def encode(self, message: msgspec.Struct) -> bytes:
        plain = as_plain(message)
        read_as(plain, type(message))  # Checks types, since protobuf would take 2 for an enum or a flag.
        return encode_plain(type(message), with_newer_fields(plain, _put_back))

    def decode(self, data: bytes, shape: type[AnswerT]) -> AnswerT:
        twin = getattr(pb, shape.__name__)
        try:
            answer: AnswerT = reader(twin.DESCRIPTOR, shape)(twin.FromString(data))
        except DecodeError as error:
            raise not_an_answer(shape, error) from None
        return answer


def _put_back(bet: dict[str, Any], newer: dict[str, Any]) -> Any:
    """Restore a carried bet's newer fields. One that came over REST has no field number, so it raises."""
    unknown = newer.pop(UNKNOWN_BYTES, "")
    message = WITH_WORDS["CarriedBet"](**newer | bet)
    try:
        message.MergeFromString(b64decode(unknown, validate=True))
    except DecodeError as error:
        raise ValueError(f"newer_fields is not as it came: {error}") from None
    return message
