"""Messages from protobuf and to it. Each struct has a message of the same name, with the same fields."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, get_args

from google.protobuf.message import DecodeError
from msgspec import Struct, structs

from croupier.messages.errors import field_path, or_refusal, refusal
from croupier.messages.proto_bets import LIST_WRITERS, READERS, enum_numbers, enum_words, read_bets
from croupier.messages.proto_guards import check_fields_are_known, check_value_count, is_map
from croupier.messages.requests import SettleBatchRequest, SettleSpinRequest, SettleStreamRequest
from croupier.messages.shapes import Strict
from croupier.messages.sizes import MAX_ROUNDS, too_many_rounds
from croupier.v1 import settlement_pb2 as pb

MessageT = TypeVar("MessageT", bound=Struct)

Read = Callable[[Any], Any]
Write = Callable[[Any, Any], None]
"""Takes a value, and the protobuf message to write it into."""


def encode(message: Struct) -> bytes:
    shape = type(message)
    proto = getattr(pb, shape.__name__)()
    _writer(shape, proto.DESCRIPTOR)(message, proto)
    data: bytes = proto.SerializeToString(deterministic=True)
    return data


def decode(data: bytes, shape: type[MessageT]) -> MessageT:
    """Reads a request, or raises RefusedError. A malformed round of a batch or stream becomes its refusal."""
    request: Any
    if shape is SettleStreamRequest:
        request = SettleStreamRequest(or_refusal(_decode_streamed_round, data))
    elif shape is SettleBatchRequest:
        request = SettleBatchRequest(_decode_rounds(data))
    else:
        request = _read_request(*_parse(data, shape), shape)
    return request  # type: ignore[no-any-return]


def decode_answer(data: bytes, shape: type[MessageT]) -> MessageT:
    """Raises DecodeError. An answer may have fields and enum values that a newer server added."""
    proto = getattr(pb, shape.__name__).FromString(data)
    try:
        answer: MessageT = _reader(shape, proto.DESCRIPTOR)(proto)
    except TypeError as error:  # A required part is missing.
        raise DecodeError(error) from None
    return answer


def _decode_rounds(data: bytes) -> list[SettleSpinRequest]:
    batch, may_have_unknown_fields = _parse(data, SettleBatchRequest)
    if len(batch.rounds) > MAX_ROUNDS:
        raise too_many_rounds()
    rounds = list(batch.rounds)
    if may_have_unknown_fields:
        batch.ClearField("rounds")
        check_fields_are_known(batch)
    return [or_refusal(_read_request, each, may_have_unknown_fields, SettleSpinRequest) for each in rounds]


def _decode_streamed_round(data: bytes) -> Any:
    envelope, may_have_unknown_fields = _parse(data, SettleStreamRequest)
    round_ = envelope.round
    if may_have_unknown_fields:
        envelope.ClearField("round")
        check_fields_are_known(envelope)
    return _read_request(round_, may_have_unknown_fields, SettleSpinRequest)


def _parse(data: bytes, shape: type[Struct]) -> tuple[Any, bool]:
    """Returns the protobuf message, and whether it may have unknown fields."""
    proto_class = getattr(pb, shape.__name__)
    try:
        check_value_count(data, proto_class.DESCRIPTOR)
        proto = proto_class.FromString(data)
    except (DecodeError, UnicodeDecodeError):  # Protobuf in pure Python raises the second.
        message = f"The bytes are not a {shape.__name__}, or a string in them is not UTF-8."
        raise refusal("", "MALFORMED", message) from None
    # If the known fields alone give the same bytes again, there are no others. That is the usual case.
    proto.DiscardUnknownFields()
    return (proto, False) if proto.SerializeToString() == data else (proto_class.FromString(data), True)


def _read_request(proto: Any, may_have_unknown_fields: bool, shape: type[Struct]) -> Any:
    if may_have_unknown_fields:
        check_fields_are_known(proto)
    return _reader(shape, proto.DESCRIPTOR)(proto)


@cache
def _reader(shape: type[Struct], descriptor: Any, path: str = "") -> Read:
    if shape in READERS:
        return READERS[shape]
    fields = [(info, descriptor.fields_by_name[info.name]) for info in structs.fields(shape)]
    readers = {
        field.number: (info.name, _field_reader(field, info.type, shape, field_path(path, info.name)))
        for info, field in fields
    }
    # Protobuf does not list a field that is empty or zero, but the struct may require it.
    required = [readers[field.number] for info, field in fields if info.required and not field.has_presence]

    def read(proto: Any) -> Any:
        values = {}
        for field, value in proto.ListFields():
            name, read_field = readers[field.number]
            if name == "bets":
                values[name] = read_bets(proto)
            else:
                values[name] = read_field(value) if read_field else value
        for name, read_field in required:
            if name not in values:
                values[name] = read_field(getattr(proto, name)) if read_field else getattr(proto, name)
        return shape(**values)

    return read


def _field_reader(field: Any, annotation: Any, owner: type[Struct], path: str) -> Read | None:
    """Returns None if the value needs no conversion."""
    item = _struct_in(annotation)
    if is_map(field):
        read = item and _reader(item, field.message_type.fields_by_name["value"].message_type, path)
        return lambda map_: {key: read(map_[key]) if read else map_[key] for key in sorted(map_)}
    if item:
        read_item = _reader(item, field.message_type, path)
        return (lambda items: list(map(read_item, items[:]))) if field.is_repeated else read_item
    if not field.enum_type:
        return list if field.is_repeated else None
    words = enum_words(field.enum_type)

    def read_word(number: int) -> str | None:
        if number and number not in words and issubclass(owner, Strict):
            raise refusal(path, "MALFORMED", f"Expected one of: {', '.join(sorted(words.values()))}.")
        return words[number] if number else None

    return read_word


@cache
def _writer(shape: type[Struct], descriptor: Any) -> Write:
    writers = [
        (info.name, _field_writer(descriptor.fields_by_name[info.name], info.type))
        for info in structs.fields(shape)
    ]

    def write(message: Struct, proto: Any) -> None:
        for name, write_field in writers:
            if (value := getattr(message, name)) is None:
                continue
            if write_field:
                write_field(value, proto)
            else:
                setattr(proto, name, value)

    return write


def _field_writer(field: Any, annotation: Any) -> Write | None:
    """Returns None if the value can be assigned as it is."""
    name, item = field.name, _struct_in(annotation)
    if field.enum_type:
        numbers = enum_numbers(field.enum_type)
        return lambda word, proto: setattr(proto, name, numbers[word])
    if item is None and is_map(field):
        return lambda entries, proto: getattr(proto, name).update(entries)
    if item is None:
        return (lambda values, proto: getattr(proto, name).extend(values)) if field.is_repeated else None
    if item in LIST_WRITERS:
        return lambda items, proto: LIST_WRITERS[item](items, getattr(proto, name).add)
    value_field = field.message_type.fields_by_name["value"] if is_map(field) else field
    write_item = _writer(item, value_field.message_type)

    def write_map(entries: dict[str, Struct], proto: Any) -> None:
        for key, each in entries.items():
            write_item(each, getattr(proto, name)[key])

    def write_list(items: list[Struct], proto: Any) -> None:
        add = getattr(proto, name).add
        for each in items:
            write_item(each, add())

    def write_one(each: Struct, proto: Any) -> None:
        child = getattr(proto, name)
        child.SetInParent()  # An empty message is still present.
        write_item(each, child)

    return write_map if is_map(field) else write_list if field.is_repeated else write_one


def _struct_in(annotation: Any) -> type[Struct] | None:
    if isinstance(annotation, type) and issubclass(annotation, Struct):
        return annotation
    return next(filter(None, map(_struct_in, get_args(annotation))), None)
