"""Reads any protobuf message as its struct, field by field of the same name."""

from base64 import b64encode
from collections.abc import Callable, Iterable
from functools import cache, partial
from itertools import islice, repeat
from operator import attrgetter
from typing import Any, Final, get_args

from google.protobuf.message import DecodeError
from msgspec import NODEFAULT, Struct, structs

from croupier.api.proto_twins import WITH_COLUMNS, is_map, words_of
from croupier.game.errors import member, refusal
from croupier.game.messages.shapes import Strict

Convert = Callable[[Any, Any], Any]
"""Makes a struct's value of a field's value, given with the message that holds it."""

UNKNOWN_BYTES: Final = "#protobuf"
"""The key in `newer_fields` of the fields that the proto file does not name, in base 64."""

_FEWEST_FOR_COLUMNS = 3


class Reader:
    def __init__(self, descriptor: Any, shape: type[Struct], path: str = "") -> None:
        self._shape = shape
        self._keeps_unknown = "newer_fields" in shape.__struct_fields__
        self._fields: dict[str, Any] = descriptor.fields_by_name
        self._steps: dict[Any, tuple[str, Convert | None]] = {}
        self._blanks: dict[str, Any] = {}
        """What an absent field stands for. Protobuf cannot tell an empty collection from an absent one."""
        self._collections: dict[str, type] = {}
        """Those that are always there, even when empty."""
        for info in structs.fields(shape):
            if field := self._fields.get(info.name):
                self._steps[field] = info.name, _converter(field, info.type, shape, member(path, info.name))
                if not (field.has_presence or field.is_repeated or field.enum_type):
                    self._blanks[info.name] = field.default_value
                elif info.default is not NODEFAULT:
                    self._blanks[info.name] = info.default
                elif field.is_repeated:
                    self._collections[info.name] = dict if is_map(field) else list
        self._columns = {
            field.number: (*step, not (field.is_repeated or field.message_type))
            for field, step in self._steps.items()
        }
        self._blank_columns: dict[str, Any] = {
            name: repeat(self._blanks[name]) if name in self._blanks else None
            for name in shape.__struct_fields__
        }

    def __call__(self, message: Any, _: object = None) -> Any:
        values = self._blanks.copy()
        for name, empty in self._collections.items():
            values[name] = empty()
        for field, value in message.ListFields():
            name, convert = self._steps[field]
            values[name] = convert(value, message) if convert else value
        if self._keeps_unknown:
            values["newer_fields"] = _unknown_fields(message)
        try:
            return self._shape(**values)
        except TypeError as error:
            raise DecodeError(error) from None

    def read_all(self, list_name: str, rows: Any, parent: Any) -> list[Any]:
        """Reading a whole column in one call takes a quarter of the time of reading its rows."""
        if len(rows) < _FEWEST_FOR_COLUMNS or self._collections:
            return list(map(self, rows))
        transposed = WITH_COLUMNS[parent.DESCRIPTOR.name].FromString(parent.SerializeToString())
        count, values = len(rows), self._blank_columns.copy()
        for field, column in getattr(transposed, list_name).ListFields():
            name, convert, is_scalar = self._columns[field.number]
            # A full column lines up with the rows, because the library writes no field of a message twice.
            if is_scalar and len(column) == count:
                values[name] = map(convert, column[:], repeat(None)) if convert else column[:]
            elif name in self._blanks:
                rows = rows[:]  # Makes each row's Python object only once.
                values[name] = self._column(name, convert, rows)
        if self._keeps_unknown:
            values["newer_fields"] = map(_unknown_fields, rows)
        if None in values.values():
            return list(map(self, rows))
        return list(islice(map(self._shape, *values.values()), count))

    def _column(self, name: str, convert: Convert | None, rows: list[Any]) -> Iterable[Any]:
        field = self._fields[name]
        if not convert and not field.has_presence:
            return map(attrgetter(name), rows)
        is_set, blank = type(rows[0]).HasField if field.has_presence else getattr, self._blanks[name]
        convert = convert or (lambda value, _: value)
        return [convert(getattr(row, name), row) if is_set(row, name) else blank for row in rows]


reader = cache(Reader)


def _converter(field: Any, annotation: Any, owner: type[Struct], path: str) -> Convert | None:
    item = _struct_in(annotation)
    if is_map(field):
        read = item and Reader(field.message_type.fields_by_name["value"].message_type, item, path)
        return lambda map_, _: {key: read(map_[key]) if read else map_[key] for key in sorted(map_)}
    if item:
        read = Reader(field.message_type, item, path)
        return partial(read.read_all, field.name) if field.is_repeated else read
    if field.is_repeated:
        return lambda items, _: items[:]
    if not field.enum_type:
        return None
    words: dict[int, str | None] = {0: None, **words_of(field.enum_type)}

    def word(number: int, _: object) -> str | None:
        """A number that this release does not know is refused in a request, and passed on in an answer."""
        if number in words:
            return words[number]
        if issubclass(owner, Strict):
            raise refusal(
                path, "MALFORMED", f"Expected one of: {', '.join(sorted(filter(None, words.values())))}."
            )
        return f"unknown_{number}"

    return word


def _unknown_fields(message: Any) -> dict[str, str] | None:
    data = message.SerializeToString()
    message.DiscardUnknownFields()
    unknown = data[message.ByteSize() :]  # The library writes them after the known ones.
    return {UNKNOWN_BYTES: b64encode(unknown).decode()} if unknown else None


def _struct_in(annotation: Any) -> type[Struct] | None:
    if isinstance(annotation, type) and issubclass(annotation, Struct):
        return annotation
    return next(filter(None, map(_struct_in, get_args(annotation))), None)
