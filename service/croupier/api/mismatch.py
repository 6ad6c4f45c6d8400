"""Rewords msgspec's validation errors as a field path and a message that a caller can act on."""

import re

import msgspec
from msgspec import inspect

from croupier.api.errors import clipped, member, quoted

_LOCATION = re.compile(r" - at `\$\.?([\w.\[\]]*)`\Z")
_UNKNOWN_FIELD = "Object contains unknown field `"
_TYPE_NAMES = {
    "`int`": "a whole number",
    "`float`": "a number with a decimal point or exponent",
    "`str`": "a string",
    "`bool`": "true or false",
    "`array`": "a list",
    "`object`": "an object",
    "`null`": "null",
}


def explain_mismatch(error: msgspec.ValidationError, shape: type) -> tuple[str, str]:
    cause, path, *_ = *_LOCATION.split(str(error)), ""
    expected = _type_at(path, inspect.type_info(shape))
    field = path.partition("[...]")[0]
    if cause.startswith(_UNKNOWN_FIELD) and isinstance(expected, inspect.StructType):
        name = cause.removeprefix(_UNKNOWN_FIELD).removesuffix("`")
        known = ", ".join(known.name for known in expected.fields)
        return member(field, name), f"There is no field {quoted(name)}. The fields here are: {known}."
    if isinstance(expected, inspect.LiteralType):
        return field, f"Expected one of: {', '.join(map(str, expected.values))}."
    cause = clipped(cause, 120).replace(" | null", "").replace("Expected `float`", "Expected a number")
    for code, words in _TYPE_NAMES.items():
        cause = cause.replace(code, words)
    if field.rpartition(".")[2] in ("spin", "position"):
        return field, f'{cause}. Write pockets as strings, such as "17": a number cannot tell 0 from 00.'
    return field, f"{cause}."


def _type_at(path: str, node: inspect.Type) -> inspect.Type:
    node = _bare(node)
    for step in re.findall(r"\[[^]]*\]|\w+", path):
        if isinstance(node, inspect.StructType):
            node = next((field.type for field in node.fields if field.name == step), node)
        elif isinstance(node, inspect.ListType):
            node = node.item_type
        elif isinstance(node, inspect.DictType):
            node = node.value_type
        node = _bare(node)
    return node


def _bare(node: inspect.Type) -> inspect.Type:
    """`node` without its annotations and its `| None`."""
    if isinstance(node, inspect.UnionType):
        return _bare(node.types[0])
    return _bare(node.type) if isinstance(node, inspect.Metadata) else node
