"""Messages to and from the bytes of either door."""

import json
from dataclasses import dataclass

import msgspec
from google.protobuf.message import DecodeError

from croupier.api import json_codec, proto_codec
from croupier.api.calls import AnswerT
from croupier.api.errors import RefusalError, request_too_large, violation
from croupier.api.proto_mapping import to_struct
from croupier.api.sizes import MAX_REQUEST_BYTES
from croupier.v1 import settlement_pb2 as pb
from croupier_client.errors import RefusedError, UnexpectedAnswerError


@dataclass(frozen=True)
class Codec:
    is_protobuf: bool

    def encode(self, message: msgspec.Struct) -> bytes:
        try:
            return proto_codec.encode(message) if self.is_protobuf else _as_json(message)
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
            cause = f"A field has the wrong type or an impossible value: {error}"
            raise RefusedError([violation("", "MALFORMED", cause)]) from None

    def encode_request(self, request: msgspec.Struct) -> bytes:
        data = self.encode(request)
        if len(data) > MAX_REQUEST_BYTES:
            # gRPC would report this with the same code as overload, which invites a retry.
            raise RefusedError(request_too_large().violations)
        return data

    def decode(self, data: bytes, shape: type[AnswerT]) -> AnswerT:
        try:
            if not self.is_protobuf:
                return msgspec.json.decode(data, type=shape)
            # A stream's answer is a RoundResult on the wire too, so the name always finds the right twin.
            return to_struct(getattr(pb, shape.__name__).FromString(data), shape)
        except (msgspec.DecodeError, DecodeError, RefusalError) as error:
            raise UnexpectedAnswerError(f"The answer is not a {shape.__name__}: {error}") from None


def _as_json(message: msgspec.Struct) -> bytes:
    data = json_codec.encode(message)
    if b"null" in data:
        # msgspec writes NaN and infinity as null, which would turn a limit into no limit. This raises.
        json.dumps(msgspec.to_builtins(message), allow_nan=False)
    return data
