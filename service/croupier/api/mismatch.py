"""Rewords msgspec's validation errors as a field path and a message that a caller can act on."""

import re
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import msgspec

from croupier.api.errors import clipped, member, quoted

Json = bytes | msgspec.Raw

_LOCATION = re.compile(r" - at `\$\.?([\w.\[\]]*)`\Z")
_STEP = re.compile(r"\[[^]]*\]|\w+")
_SOME_KEY = "[...]"
_UNKNOWN_FIELD = "Object contains unknown field `"
_MISSING_FIELD = "Object missing required field `"
_TYPE_NAMES = {
    "`int`": "a whole number",
    "`float`": "a number with a decimal point or exponent",
    "`str`": "a string",
    "`bool`": "true or false",
    "`array`": "a list",
    "`object`": "an object",
    "`null`": "null",
}


def explain_mismatch(error: msgspec.ValidationError, shape: type, document: Json) -> tuple[str, str]:
    cause, path, *_ = *_LOCATION.split(str(error)), ""
    expected, field = _type_at(path, shape), _with_map_key(path, shape, document)
    if cause.startswith(_UNKNOWN_FIELD) and hasattr(expected, "__struct_fields__"):
        name = cause.removeprefix(_UNKNOWN_FIELD).removesuffix("`")
        known = ", ".join(expected.__struct_fields__)
        return member(field, name), f"There is no field {quoted(name)}. The fields here are: {known}."
    if cause.startswith(_MISSING_FIELD):
        return member(field, cause.removeprefix(_MISSING_FIELD).removesuffix("`")), "This field is required."
    if get_origin(expected) is Literal:
        return field, f"Expected one of: {', '.join(sorted(map(str, get_args(expected))))}."
    cause = clipped(cause, 120).replace(" | null", "").replace("Expected `float`", "Expected a number")
    for code, words in _TYPE_NAMES.items():
        cause = cause.replace(code, words)
    if field.rpartition(".")[2] in ("spin", "position"):
        return field, f'{cause}. Write pockets as strings, such as "17": a number cannot tell 0 from 00.'
    return field, f"{cause}."


@cache
def _field_types(struct: Any) -> dict[str, Any]:
    return get_type_hints(struct) if hasattr(struct, "__struct_fields__") else {}


def _type_at(path: str, shape: Any) -> Any:
    """Any, if the path leads nowhere: an unknown field's name can imitate the end of an error."""
    for step in _STEP.findall(path):
        shape = (Any, *get_args(shape))[-1] if step.startswith("[") else _field_types(shape).get(step, Any)
        if get_origin(shape) in (Union, UnionType):
            shape = get_args(shape)[0]  # The other choice is None.
    return shape


def _with_map_key(path: str, shape: type, document: Json) -> str:
    """msgspec does not say which entry of a map is wrong, so try each."""
    to_map, in_map, within_entry = path.partition(_SOME_KEY)
    if not in_map:
        return clipped(path)
    entry_type = _type_at(to_map + _SOME_KEY, shape)
    try:
        for name in _STEP.findall(to_map):
            document = _entries(document)[name]
        key = next(key for key, entry in _entries(document).items() if not _fits(entry, entry_type))
    except (msgspec.ValidationError, KeyError, StopIteration):  # A repeated key has replaced the wrong value.
        return clipped(to_map)
    return member(to_map, key) + clipped(within_entry)


def _entries(document: Json) -> dict[str, msgspec.Raw]:
    return msgspec.json.decode(document, type=dict[str, msgspec.Raw])


def _fits(document: Json, shape: Any) -> bool:
    try:
        msgspec.json.decode(document, type=shape)
    except msgspec.ValidationError:
        return False
    return True
