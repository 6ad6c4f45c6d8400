"""Two checks that the protobuf library does not make: too many values, and unknown fields."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from google.protobuf.message import DecodeError, Message
from google.protobuf.unknown_fields import UnknownFieldSet

from croupier.messages.errors import RefusedError, field_path, refusal
from croupier.messages.sizes import (
    MAX_BETS,
    MAX_ENTRIES_IN_A_ROUND,
    MAX_ROUNDS,
    MAX_VALUES_IN_A_ROUND,
    too_many_values,
)

# A bet counts as one value.
_MAX_VALUES = MAX_BETS + MAX_VALUES_IN_A_ROUND * MAX_ROUNDS
_SHORTEST_PRICE = 8
"""The bytes of a map's entry that gives the position `1` the odds `1:1`."""
_VARINT, _LENGTH_DELIMITED = 0, 2
_FIXED_WIDTHS = {1: 8, 5: 4}
_UNKNOWN_FIELD = "This server does not know the field. The client's proto may be newer than the server's."


def is_map(field: Any) -> bool:
    return field.message_type is not None and bool(field.message_type.GetOptions().map_entry)


def check_value_count(data: bytes, descriptor: Any) -> None:
    """Count without parsing: 16 MiB of empty bets would become hundreds of megabytes of messages."""
    if len(data) <= 2 * _MAX_VALUES:  # No value takes less than two bytes.
        return
    try:
        count, _ = _count_values(data, 0, len(data), descriptor, _MAX_VALUES)
        if count > _MAX_VALUES:
            raise too_many_values()
    except (IndexError, KeyError) as error:
        raise DecodeError from error


def _count_values(
    data: bytes, at: int, end: int, descriptor: Any, most: int, entries: int = 0
) -> tuple[int, int]:
    """Returns (values, map entries in this round). Entries count as values past MAX_ENTRIES_IN_A_ROUND."""
    containers, maps = _containers(descriptor), _maps(descriptor)
    count = 0
    while at < end and count <= most:
        tag, at = _read_varint(data, at)
        number, wire_type = tag >> 3, tag & 7
        count += 1
        if wire_type == _LENGTH_DELIMITED:
            length, at = _read_varint(data, at)
            if number in maps and length >= _SHORTEST_PRICE and entries < MAX_ENTRIES_IN_A_ROUND:
                count, entries = count - 1, entries + 1
            elif number in containers:
                # A table that is sent many times is merged into one, so only a list's items start afresh.
                before = 0 if descriptor.fields_by_number[number].is_repeated else entries
                inner, after = _count_values(data, at, at + length, containers[number], most - count, before)
                count, entries = count + inner, entries + after - before
            at += length
        elif wire_type == _VARINT:
            _, at = _read_varint(data, at)
        else:
            at += _FIXED_WIDTHS[wire_type]
    return count, entries


def _read_varint(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while (byte := data[at]) >= 0x80:
        value |= (byte & 0x7F) << shift
        shift += 7
        at += 1
        if shift > 63:
            raise DecodeError
    return value | byte << shift, at + 1


@cache
def _maps(descriptor: Any) -> set[int]:
    return {field.number for field in descriptor.fields if is_map(field)}


@cache
def _containers(descriptor: Any) -> dict[int, Any]:
    """The fields of `descriptor` whose messages hold a list or map, at any depth."""
    children = {field.number: field.message_type for field in descriptor.fields if field.message_type}
    return {
        number: child
        for number, child in children.items()
        if any(field.is_repeated for field in child.fields) or _containers(child)
    }


def check_fields_are_known(message: Message) -> None:
    known = type(message)()
    known.CopyFrom(message)
    known.DiscardUnknownFields()
    if known.ByteSize() != message.ByteSize():
        raise _locate_unknown_field(message, known)


def _locate_unknown_field(message: Message, known: Message) -> RefusedError:
    """`known` is a copy of `message` from which the unknown fields were discarded."""
    path = ""
    while changed := next(_changed_children(message, known, path), None):
        path, message, known = changed
    # Listing the fields builds an object for each, so a flood of them goes unnamed.
    if message.ByteSize() - known.ByteSize() <= _MAX_VALUES:
        path = field_path(path, f"#{UnknownFieldSet(message)[0].field_number}")
    return refusal(path, "MALFORMED", _UNKNOWN_FIELD)


def _changed_children(message: Message, known: Message, path: str) -> Iterator[tuple[str, Message, Message]]:
    for field, value in message.ListFields():
        if not field.message_type:
            continue
        here, known_value = field_path(path, field.name), getattr(known, field.name)
        children: Iterable[tuple[str, Any, Any]]
        if is_map(field):
            children = ((field_path(here, key), value[key], known_value[key]) for key in sorted(value))
        elif field.is_repeated:
            children = ((f"{here}[{index}]", item, known_value[index]) for index, item in enumerate(value))
        else:
            children = [(here, value, known_value)]
        for child_path, child, known_child in children:
            if isinstance(child, Message) and child.ByteSize() != known_child.ByteSize():
                yield child_path, child, known_child
