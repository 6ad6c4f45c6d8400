"""The codec of the gRPC door, in its own module because protobuf comes only with the extra `grpc`."""

import msgspec
from google.protobuf.message import DecodeError

from croupier.messages import proto_codec
from croupier.messages.calls import AnswerT
from croupier.messages.shapes import as_plain, read_as
from croupier_client.codec import Codec, not_an_answer


class ProtobufCodec(Codec):
    def encode(self, message: msgspec.Struct) -> bytes:
        # The types are checked first, since protobuf would take 2 for a flag.
        checked = read_as(as_plain(message), type(message))
        try:
            return proto_codec.encode(checked)
        except DecodeError as error:
            raise ValueError(f"newer_fields is not as it came: {error}") from None

    def decode(self, data: bytes, shape: type[AnswerT]) -> AnswerT:
        try:
            return proto_codec.decode_answer(data, shape)
        except DecodeError as error:
            raise not_an_answer(shape, error) from None
