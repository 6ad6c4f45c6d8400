"""Reads any protobuf message as its struct, field by field of the same name."""

from base64 import b64encode
from collections.abc import Callable, Iterable
from functools import cache
from itertools import repeat
from operator import attrgetter
from typing import Any, Final, get_args

from google.protobuf.message import DecodeError
from msgspec import Struct, structs

from croupier.api.proto_twins import WITH_COLUMNS, is_map, words_of
from croupier.game.errors import member, refusal
from croupier.game.messages.shapes import Strict

Read = Callable[[Any], Any]

UNKNOWN_BYTES: Final = "#protobuf"
"""The key in `newer_fields` of the fields that the proto file does not name, in base 64."""

_FEWEST_FOR_COLUMNS = 6


@cache
def reader(descriptor: Any, shape: type[Struct], path: str = "") -> Read:
    fields = _field_readers(descriptor, shape, path).items()
    return lambda message: shape(**{name: read(message) for name, read in fields})


def _field_readers(descriptor: Any, shape: type[Struct], path: str) -> dict[str, Read]:
    """In the order of the struct's fields."""
    return {
        info.name: _unknown_fields
        if info.name == "newer_fields"
        else _field_reader(descriptor.fields_by_name[info.name], info, shape, member(path, info.name))
        for info in structs.fields(shape)
    }


def _field_reader(field: Any, info: structs.FieldInfo, shape: type[Struct], path: str) -> Read:
    name, item = field.name, _struct_in(info.type)
    read: Read = attrgetter(name)
    if is_map(field):
        value = reader(field.message_type.fields_by_name["value"].message_type, item, path) if item else None
        read = _then(
            read, lambda map_: {key: value(map_[key]) if value else map_[key] for key in sorted(map_)}
        )
    elif field.is_repeated:
        read = _list_reader(field, item, path) if item else _then(read, list)
    elif item:
        read = _then(read, reader(field.message_type, item, path))
    elif field.enum_type:
        read = _then(read, _Words(field.enum_type, path, is_strict=issubclass(shape, Strict)).__getitem__)

    if field.is_repeated:
        # Protobuf cannot tell an empty collection from an absent one.
        return read if info.required else lambda message: read(message) if getattr(message, name) else None
    if info.required and (field.has_presence or field.enum_type):
        return lambda message: read(message) if _is_set(message, field) else _missing(path)
    if field.has_presence:
        return lambda message: read(message) if message.HasField(name) else info.default
    return read


def _list_reader(field: Any, shape: type[Struct], path: str) -> Read:
    read_one = reader(field.message_type, shape, path)
    readers = _field_readers(field.message_type, shape, path)
    transposed = WITH_COLUMNS[field.containing_type.name]
    # How to get the values of each single-valued scalar field from its column.
    scalars: dict[str, Callable[[list[Any]], Iterable[Any]]] = {
        each.name: _all_words(each.enum_type, path, shape) if each.enum_type else iter
        for each in field.message_type.fields
        if not each.is_repeated and not each.message_type
    }

    def read(parent: Any) -> list[Struct]:
        rows = getattr(parent, field.name)
        if len(rows) < _FEWEST_FOR_COLUMNS:
            return list(map(read_one, rows))
        # A column is read in one call, which halves the time for bets. It lines up with the rows when it
        # is full, because the library writes no field of a message twice.
        columns = getattr(transposed.FromString(parent.SerializeToString()), field.name)
        values: list[Iterable[Any]] = []
        for name, read_field in readers.items():
            column = getattr(columns, name, rows)
            if not column and not isinstance(blank := read_field(rows[0]), list | dict):
                values.append(repeat(blank, len(rows)))
            elif name in scalars and len(column) == len(rows):
                values.append(scalars[name](column[:]))
            else:
                rows = rows[:]  # Makes each row's Python object once.
                values.append(map(read_field, rows))
        return list(map(shape, *values))

    return read


class _Words(dict[int, str | None]):
    """A number that this release does not know is refused in a request, and passed on in an answer."""

    def __init__(self, enum: Any, path: str, *, is_strict: bool) -> None:
        super().__init__({0: None} | words_of(enum))
        self._path, self._is_strict = path, is_strict

    def __missing__(self, number: int) -> str:
        if self._is_strict:
            known = ", ".join(sorted(filter(None, self.values())))
            raise refusal(self._path, "MALFORMED", f"Expected one of: {known}.")
        return f"unknown_{number}"


def _all_words(enum: Any, path: str, shape: type[Struct]) -> Callable[[list[int]], Iterable[Any]]:
    words = _Words(enum, path, is_strict=issubclass(shape, Strict))
    return lambda numbers: map(words.__getitem__, numbers)


def _unknown_fields(message: Any) -> dict[str, str] | None:
    known = type(message)()
    known.CopyFrom(message)
    known.DiscardUnknownFields()
    # The library writes unknown fields after the known ones.
    unknown = message.SerializeToString()[known.ByteSize() :]
    return {UNKNOWN_BYTES: b64encode(unknown).decode()} if unknown else None


def _struct_in(annotation: Any) -> type[Struct] | None:
    if isinstance(annotation, type) and issubclass(annotation, Struct):
        return annotation
    return next(filter(None, map(_struct_in, get_args(annotation))), None)


def _then(first: Read, second: Read) -> Read:
    return lambda message: second(first(message))


def _is_set(message: Any, field: Any) -> bool:
    return bool(message.HasField(field.name) if field.has_presence else getattr(message, field.name))


def _missing(path: str) -> None:
    raise DecodeError(f"{path} is missing")
