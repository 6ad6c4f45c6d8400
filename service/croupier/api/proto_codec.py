"""Requests from protobuf, and any message to protobuf."""

from typing import Any, TypeVar

import msgspec
from google.protobuf.message import DecodeError

from croupier.api.proto_guards import check_fields_are_known, check_value_count
from croupier.api.proto_reading import reader
from croupier.api.proto_twins import WITH_COLUMNS, WITH_WORDS
from croupier.game.errors import RefusedError, or_refusal, refusal, too_many_rounds
from croupier.game.messages.requests import SettleBatchRequest, SettleSpinRequest, SettleStreamRequest
from croupier.game.messages.sizes import MAX_ROUNDS
from croupier.v1 import settlement_pb2 as pb

RequestT = TypeVar("RequestT", bound=msgspec.Struct)

_ROWS_AT_ONCE = 250
_UNPARSABLE = (DecodeError, UnicodeDecodeError)  # Protobuf in pure Python raises the second.


def encode(message: msgspec.Struct) -> bytes:
    """A long list is written in slices, since one call of protobuf holds up every other thread."""
    shape, fields, slices = type(message), msgspec.to_builtins(message), []
    for name, rows in fields.items():
        if type(rows) is list and len(rows) > _ROWS_AT_ONCE:
            starts = range(0, len(rows), _ROWS_AT_ONCE)
            slices += [encode_plain(shape, {name: rows[start : start + _ROWS_AT_ONCE]}) for start in starts]
            rows.clear()
    return b"".join([encode_plain(shape, fields), *slices])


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
    """Each round is parsed alone, since one call of protobuf holds up every other thread."""
    try:
        check_value_count(data, pb.SettleBatchRequest.DESCRIPTOR)
        batch = WITH_COLUMNS["SettleBatchRequestColumns"].FromString(data)
        if len(batch.rounds) > MAX_ROUNDS:
            raise too_many_rounds()
        parsed = [_parse_as(each, pb.SettleSpinRequest) for each in batch.rounds]
    except _UNPARSABLE:
        raise _not_a(SettleBatchRequest) from None
    _check_envelope(batch, "rounds")
    return [or_refusal(_read, message, is_known, SettleSpinRequest) for message, is_known in parsed]


def _streamed_round(data: bytes) -> Any:
    envelope, is_known = _parse(data, SettleStreamRequest)
    round_ = envelope.round
    if not is_known:
        _check_envelope(envelope, "round")
    return _read(round_, is_known, SettleSpinRequest)


def _check_envelope(envelope: Any, contents: str) -> None:
    envelope.ClearField(contents)
    check_fields_are_known(envelope)


def _parse(data: bytes, shape: type) -> tuple[Any, bool]:
    twin = getattr(pb, shape.__name__)
    try:
        check_value_count(data, twin.DESCRIPTOR)
        return _parse_as(data, twin)
    except _UNPARSABLE:
        raise _not_a(shape) from None


def _not_a(shape: type) -> RefusedError:
    return refusal(
        "", "MALFORMED", f"The bytes are not a {shape.__name__}, or a string in them is not UTF-8."
    )


def _parse_as(data: bytes, twin: Any) -> tuple[Any, bool]:
    """The message, and whether the library writes it as `data`, which then has no unknown field."""
    message = twin.FromString(data)
    # Most encoders write what this one would, so the known fields alone give the same bytes again.
    message.DiscardUnknownFields()
    return (message, True) if message.SerializeToString() == data else (twin.FromString(data), False)


def _read(message: Any, is_known: bool, shape: type, serialized: bytes | None = None) -> Any:
    if not is_known:
        check_fields_are_known(message)
    return reader(message.DESCRIPTOR, shape)(message, serialized)
