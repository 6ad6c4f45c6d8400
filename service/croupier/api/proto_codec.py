"""Requests from protobuf, and any message to protobuf."""

from typing import Any, TypeVar

import msgspec
from google.protobuf.message import DecodeError

from croupier.api.proto_guards import check_fields_are_known, check_value_count
from croupier.api.proto_reading import reader
from croupier.api.proto_twins import WITH_WORDS
from croupier.game.errors import or_refusal, refusal, too_many_rounds
from croupier.game.messages.requests import SettleBatchRequest, SettleSpinRequest, SettleStreamRequest
from croupier.game.messages.sizes import MAX_ROUNDS
from croupier.v1 import settlement_pb2 as pb

RequestT = TypeVar("RequestT", bound=msgspec.Struct)


def encode(message: msgspec.Struct) -> bytes:
    return encode_plain(type(message), msgspec.to_builtins(message))


def encode_plain(shape: type[msgspec.Struct], fields: dict[str, Any]) -> bytes:
    data: bytes = WITH_WORDS[shape.__name__](**fields).SerializeToString(deterministic=True)
    return data


def decode(data: bytes, shape: type[RequestT]) -> RequestT:
    """In a batch or a stream, a malformed round refuses only itself."""
    request: Any
    if shape is SettleStreamRequest:
        request = SettleStreamRequest(or_refusal(_streamed_round, data))
    elif shape is SettleBatchRequest:
        request = SettleBatchRequest(_rounds(data))
    else:
        message, is_known = _parse(data, shape)
        request = _read(message, is_known, shape, data if is_known else None)
    return request  # type: ignore[no-any-return]


def _rounds(data: bytes) -> list[SettleSpinRequest]:
    batch, is_known = _parse(data, SettleBatchRequest)
    if len(batch.rounds) > MAX_ROUNDS:
        raise too_many_rounds()
    rounds = [or_refusal(_read, each, is_known, SettleSpinRequest) for each in batch.rounds]
    _check_envelope(batch, is_known, "rounds")
    return rounds


def _streamed_round(data: bytes) -> Any:
    envelope, is_known = _parse(data, SettleStreamRequest)
    round_ = envelope.round
    _check_envelope(envelope, is_known, "round")
    return _read(round_, is_known, SettleSpinRequest)


def _check_envelope(envelope: Any, is_known: bool, contents: str) -> None:
    if not is_known:
        envelope.ClearField(contents)
        check_fields_are_known(envelope)


def _parse(data: bytes, shape: type) -> tuple[Any, bool]:
    """The message, and whether the library writes it as `data`, which then has no unknown field."""
    twin = getattr(pb, shape.__name__)
    try:
        check_value_count(data, twin.DESCRIPTOR)
        message = twin.FromString(data)
    except (DecodeError, UnicodeDecodeError):  # Protobuf in pure Python raises the second.
        cause = f"The bytes are not a {shape.__name__}, or a string in them is not UTF-8."
        raise refusal("", "MALFORMED", cause) from None
    # Most encoders write what this one would, so the known fields alone give the same bytes again.
    message.DiscardUnknownFields()
    return (message, True) if message.SerializeToString() == data else (twin.FromString(data), False)


def _read(message: Any, is_known: bool, shape: type, serialized: bytes | None = None) -> Any:
    if not is_known:
        check_fields_are_known(message)
    return reader(message.DESCRIPTOR, shape)(message, serialized)
