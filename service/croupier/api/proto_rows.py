"""Writes an answer's long list of results, checks or players as protobuf, in 0.6 of the library's time.

Most fields of a row are the same for every bet on a spot, so the library makes their bytes once. A loop that
is generated from the schema adds each bet's own text and amounts; one that went field by field was no gain.
Bytes are held as Latin-1 text until the end, as Python joins text faster.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

from google.protobuf.descriptor import FieldDescriptor
from msgspec import Struct, to_builtins

from croupier.api.proto_twins import WITH_WORDS

_OWN_TEXT = ("id", "player")
_LONGEST_BYTES = 1024
_REMEMBERED = 4096
_VARINT, _LENGTH_DELIMITED = 0, 2

_LOOP = """
def write(rows):
    parts = []
    for row in rows:
        key = ({shared})
        {texts}
        body = f"{pieces}"
        {amounts}
        parts += heads[len(body)], body
    return "".join(parts).encode("latin-1")
"""
_TEXT = '{0} = row.{0} if row.{0}.isascii() else row.{0}.encode().decode("latin-1")'
_PIECE = "{{{0}_heads[len({0})]}}{{{0}}}"
_AMOUNT = "if row.{0}: body += {0}.get(row.{0}) or new_{0}(row.{0})"


@cache
def row_writer(field: Any) -> Callable[[Sequence[Struct]], bytes]:
    """The writer raises TypeError for a row that holds a list, and IndexError for a very long one."""
    fields = field.message_type.fields_by_name
    texts = [name for name in fields if name in _OWN_TEXT]
    amounts = [name for name in fields if fields[name].type == FieldDescriptor.TYPE_INT64]
    shared = [name for name in fields if name not in texts + amounts]

    def shared_bytes(values: tuple[object, ...]) -> Any:
        row = WITH_WORDS[field.message_type.name](**dict(zip(shared, to_builtins(values), strict=True)))
        return row.SerializeToString().decode("latin-1")

    names = {"heads": _heads(field), **_remembering("shared", shared_bytes)}
    for name in texts:
        names[f"{name}_heads"] = ("", *_heads(fields[name])[1:])
    for name in amounts:
        names |= _remembering(name, partial(_tagged, fields[name], _VARINT))
    source = _LOOP.format(
        shared="".join(f"row.{name}, " for name in shared),
        texts="\n        ".join(map(_TEXT.format, texts)),
        pieces="".join(map(_PIECE.format, texts))
        + ("{shared.get(key) or new_shared(key)}" if shared else ""),
        amounts="\n        ".join(map(_AMOUNT.format, amounts)),
    )
    exec(source, names)
    writer: Callable[[Sequence[Struct]], bytes] = names["write"]
    return writer


def _remembering(name: str, make: Callable[[Any], str]) -> dict[str, Any]:
    """A bounded memory, and the function that adds to it. `lru_cache` made the loop a fifth slower."""
    memory: dict[object, str] = {}

    def remember(key: object) -> str:
        if len(memory) >= _REMEMBERED:
            memory.clear()
        made = memory[key] = make(key)
        return made

    return {name: memory, f"new_{name}": remember}


def _heads(field: Any) -> tuple[str, ...]:
    """What comes before a value of each length."""
    return tuple(_tagged(field, _LENGTH_DELIMITED, length) for length in range(_LONGEST_BYTES))


def _tagged(field: Any, wire_type: int, value: int) -> str:
    return _varint(field.number << 3 | wire_type) + _varint(value % 2**64)


def _varint(value: int) -> str:
    return chr(value) if value < 0x80 else chr(value & 0x7F | 0x80) + _varint(value >> 7)
