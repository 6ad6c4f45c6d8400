"""Copies any API message to or from its protobuf twin, by field name."""

from functools import cache
from typing import Any, TypeVar

import msgspec
from google.protobuf.message import Message

from croupier.api.errors import member, refusal

StructT = TypeVar("StructT", bound=msgspec.Struct)
MessageT = TypeVar("MessageT", bound=Message)

# Protobuf cannot tell an empty collection from an absent one. These are the optional ones in answers.
_ABSENT_WHEN_EMPTY = frozenset({"chips", "by_kind"})


@cache
def enum_numbers(enum: Any) -> dict[str, int]:
    """The API's words for a protobuf enum's values: `won` for OUTCOME_WON."""
    prefix = enum.values_by_number[0].name.removesuffix("UNSPECIFIED")
    return {value.name.removeprefix(prefix).lower(): value.number for value in enum.values if value.number}


@cache
def _enum_words(enum: Any) -> dict[int, str | None]:
    return {0: None} | {number: word for word, number in enum_numbers(enum).items()}


def enum_word(enum: Any, number: int, path: str) -> Any:
    words = _enum_words(enum)
    if number not in words:
        raise refusal(path, "MALFORMED", f"Expected one of: {', '.join(sorted(enum_numbers(enum)))}.")
    return words[number]


def is_map(field: Any) -> bool:
    return field.message_type is not None and bool(field.message_type.GetOptions().map_entry)


def to_struct(message: Message, shape: type[StructT], path: str = "") -> StructT:
    return msgspec.convert(_to_dict(message, path), shape)


def _to_dict(message: Message, path: str) -> dict[str, Any]:
    values = {}
    for field in message.DESCRIPTOR.fields:
        name = field.name
        if field.has_presence and not message.HasField(name):
            continue
        value = getattr(message, name)
        if name in _ABSENT_WHEN_EMPTY and not value:
            continue
        if field.enum_type:
            value = enum_word(field.enum_type, value, member(path, name))
        elif field.message_type or field.is_repeated:
            value = _to_plain(field, value, member(path, name))
        values[name] = value
    return values


def _to_plain(field: Any, value: Any, path: str) -> Any:
    def plain(item: Any) -> Any:
        return _to_dict(item, path) if isinstance(item, Message) else item

    if is_map(field):
        return {key: plain(value[key]) for key in sorted(value)}
    return [plain(item) for item in value] if field.is_repeated else plain(value)


def fill(message: MessageT, struct: msgspec.Struct) -> MessageT:
    message.SetInParent()
    for field in message.DESCRIPTOR.fields:
        value = getattr(struct, field.name)
        if value is None:
            continue
        if field.enum_type:
            setattr(message, field.name, enum_numbers(field.enum_type)[value])
        elif field.is_repeated:
            _fill_collection(getattr(message, field.name), value)
        elif field.message_type:
            fill(getattr(message, field.name), value)
        else:
            setattr(message, field.name, value)
    return message


def _fill_collection(target: Any, items: dict[str, Any] | list[Any]) -> None:
    if isinstance(items, dict):
        for key, item in items.items():
            if isinstance(item, msgspec.Struct):
                fill(target[key], item)
            else:
                target[key] = item
        return
    for item in items:
        if isinstance(item, msgspec.Struct):
            fill(target.add(), item)
        else:
            target.append(item)
