"""Reads any protobuf message as its struct, field by field of the same name."""

from base64 import b64encode
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from itertools import compress, count, islice, repeat
from operator import attrgetter
from typing import Any, Final, get_args

from google.protobuf.message import DecodeError
from msgspec import NODEFAULT, Struct, structs

from croupier.api.proto_twins import WITH_COLUMNS, is_map, words_of
from croupier.game.errors import member, refusal
from croupier.game.messages.shapes import Strict

Convert = Callable[[Any], Any]

UNKNOWN_BYTES: Final = "#protobuf"
"""The key in `newer_fields` of the fields that the proto file does not name, in base 64."""

_FEWEST_FOR_COLUMNS = 3


class Reader:
    def __init__(self, descriptor: Any, shape: type[Struct], path: str = "") -> None:
        self._shape, self._transposed = shape, WITH_COLUMNS[descriptor.name]
        self._keeps_unknown = "newer_fields" in shape.__struct_fields__
        self._steps: dict[int, tuple[str, Convert | None]] = {}
        self._blanks: dict[str, Any] = {}
        """The value that each absent field stands for."""
        self._collections: dict[str, type] = {}
        """The lists and maps that a struct must have, which protobuf leaves out when they are empty."""
        for info in structs.fields(shape):
            if field := descriptor.fields_by_name.get(info.name):
                self._steps[field.number] = (
                    info.name,
                    _converter(field, info.type, shape, member(path, info.name)),
                )
                if not (field.has_presence or field.is_repeated or field.enum_type):
                    self._blanks[info.name] = field.default_value
                elif info.default is not NODEFAULT:
                    self._blanks[info.name] = info.default
                elif field.is_repeated:
                    self._collections[info.name] = dict if is_map(field) else list
        self._scalars = {f.number for f in descriptor.fields if not (f.is_repeated or f.message_type)}
        self._blank_columns: dict[str, Any] = {
            name: repeat(self._blanks[name]) if name in self._blanks else None
            for name in shape.__struct_fields__
        }

    def __call__(self, message: Any, serialized: bytes | None = None) -> Any:
        """`serialized`, if the caller has it, must be just what the library would write for `message`."""
        values, transposed = self._blanks.copy(), None
        for name, empty in self._collections.items():
            values[name] = empty()
        for field, value in message.ListFields():
            name, convert = self._steps[field.number]
            if convert is None:
                values[name] = value
            elif isinstance(convert, _ListReader) and len(value) >= _FEWEST_FOR_COLUMNS:
                transposed = transposed or self._transposed.FromString(
                    serialized or message.SerializeToString()
                )
                values[name] = convert.item.by_columns(value, getattr(transposed, name))
            else:
                values[name] = convert(value)
        if self._keeps_unknown:
            values["newer_fields"] = _unknown_fields(message)
        try:
            return self._shape(**values)
        except TypeError as error:
            raise DecodeError(error) from None

    def by_columns(self, rows: Any, columns: Any) -> list[Any]:
        """Reading whole columns takes a fifth of the time of reading the rows."""
        size, values = len(rows), self._blank_columns.copy()
        for field, column in columns.ListFields():
            name, convert = self._steps[number := field.number]
            # A full column lines up with the rows, because the library writes no field of a message twice.
            if number in self._scalars and len(column) == size:
                values[name] = map(convert, column[:]) if convert else column[:]
            elif name in self._blanks:
                rows = rows[:]  # Makes each row's Python object only once.
                values[name] = self._column(name, convert, rows)
        if self._keeps_unknown:
            values["newer_fields"] = map(_unknown_fields, rows)
        if None in values.values():
            return list(map(self, rows))
        return list(islice(map(self._shape, *values.values()), size))

    def _column(self, name: str, convert: Convert | None, rows: list[Any]) -> Iterable[Any]:
        has_presence, blank = rows[0].DESCRIPTOR.fields_by_name[name].has_presence, self._blanks[name]
        if not convert and not has_presence:
            return map(attrgetter(name), rows)
        column = [blank] * len(rows)
        for index in compress(
            count(), map(type(rows[0]).HasField if has_presence else getattr, rows, repeat(name))
        ):
            value = getattr(rows[index], name)
            column[index] = convert(value) if convert else value
        return column


reader = cache(Reader)


@dataclass
class _ListReader:
    item: Reader

    def __call__(self, rows: Any) -> list[Any]:
        return list(map(self.item, rows))


class _EnumWords(dict[int, str | None]):
    """A number that this release does not know is refused in a request, and passed on in an answer."""

    def __init__(self, enum: Any, path: str, owner: type[Struct]) -> None:
        super().__init__({0: None, **words_of(enum)})
        self._path, self._is_strict = path, issubclass(owner, Strict)

    def __missing__(self, number: int) -> str:
        if self._is_strict:
            known = ", ".join(sorted(filter(None, self.values())))
            raise refusal(self._path, "MALFORMED", f"Expected one of: {known}.")
        return f"unknown_{number}"


def _converter(field: Any, annotation: Any, owner: type[Struct], path: str) -> Convert | None:
    item = _struct_in(annotation)
    if is_map(field):
        read = item and Reader(field.message_type.fields_by_name["value"].message_type, item, path)
        return lambda map_: {key: read(map_[key]) if read else map_[key] for key in sorted(map_)}
    if item:
        one = Reader(field.message_type, item, path)
        return _ListReader(one) if field.is_repeated else one.__call__
    if field.is_repeated:
        return list
    return _EnumWords(field.enum_type, path, owner).__getitem__ if field.enum_type else None


def _unknown_fields(message: Any) -> dict[str, str] | None:
    data = message.SerializeToString()
    message.DiscardUnknownFields()
    unknown = data[message.ByteSize() :]  # The library writes them after the known ones.
    return {UNKNOWN_BYTES: b64encode(unknown).decode()} if unknown else None


def _struct_in(annotation: Any) -> type[Struct] | None:
    if isinstance(annotation, type) and issubclass(annotation, Struct):
        return annotation
    return next(filter(None, map(_struct_in, get_args(annotation))), None)
