"""Reads plain data as a struct, or says which field does not fit and why."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from operator import index
from typing import Any, Final, SupportsIndex, TypeVar

import msgspec
from msgspec import inspect

from croupier.messages.errors import field_path, quoted, refusal

ShapeT = TypeVar("ShapeT")

OUT_OF_RANGE: Final = object()
"""Stands in a document for a number that is too large to read."""

_TYPES: dict[type, tuple[type, ...]] = {
    inspect.StructType: (dict,),
    inspect.DictType: (dict,),
    inspect.ListType: (list, tuple),
    inspect.VarTupleType: (list, tuple),
    inspect.StrType: (str,),
    inspect.IntType: (int,),
    inspect.FloatType: (int, float),
    inspect.BoolType: (bool,),
    inspect.NoneType: (type(None),),
}
_WORDS: dict[type, str] = {
    dict: "an object",
    list: "a list",
    str: "a string",
    int: "a whole number",
    float: "a number with a decimal point or exponent",
    bool: "true or false",
    type(None): "null",
}
type_of: Callable[[Any], inspect.Type] = cache(inspect.type_info)


class Strict(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, frozen=True, gc=False):
    """Refuses unknown fields, so that an old worker never settles while ignoring a new rule."""


class _Misfit(Exception):  # noqa: N818
    def __init__(self, message: str, *steps: str | int) -> None:
        self.message, self.steps = message, list(steps)


def as_plain(message: object) -> Any:
    """A caller's message as plain data. Bytes stay bytes, to be refused, and do not become base 64."""
    return msgspec.to_builtins(message, builtin_types=(bytes, bytearray), enc_hook=_as_built_in)


def _as_built_in(value: object) -> object:
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, SupportsIndex):
        return index(value)
    if isinstance(value, float):
        return float(value)
    if isinstance(value, Iterable):
        return dict(value) if isinstance(value, Mapping) else list(value)
    raise TypeError(f"A {type(value).__name__} cannot be sent.")


def read_as(document: object, shape: type[ShapeT]) -> ShapeT:
    try:
        return msgspec.convert(document, shape)
    except msgspec.ValidationError:
        misfit = _Misfit("A value has the wrong type.")
    try:
        return msgspec.convert(_fitted(document, type_of(shape)), shape)
    except msgspec.ValidationError:
        pass
    except _Misfit as found:
        misfit = found
    path, message = "", misfit.message
    for step in misfit.steps:
        path = f"{path}[{step}]" if isinstance(step, int) else field_path(path, step)
    if misfit.steps[-1:] in (["spin"], ["position"]) and message.startswith("Expected"):
        message += ' Write pockets as strings, such as "17": a number cannot tell 0 from 00.'
    elif any(str(step).endswith("payouts") for step in misfit.steps[-2:-1]) and message.startswith(
        "Expected"
    ):
        message += ' Write odds as strings, such as "35:1".'
    raise refusal(path, "MALFORMED", message)


def _fitted(value: Any, expected: inspect.Type) -> Any:
    """A copy of the value that has the expected type. Raises _Misfit where it cannot have."""
    choices = _choices_in(expected)
    match next((choice for choice in choices if _is_a(value, choice)), None):
        case None:
            raise _Misfit(_why_not(value, choices))
        case inspect.StructType(fields=fields):
            types, fitted = {field.name: field.type for field in fields}, {}
            for key in value:
                if key not in types:
                    known = ", ".join(types)
                    raise _Misfit(f"There is no field {quoted(key)}. The fields here are: {known}.", key)
                fitted[key] = _fitted_child(key, value[key], types[key])
            for field in fields:
                if field.required and field.name not in value:
                    raise _Misfit("This field is required.", field.name)
            return fitted
        case inspect.DictType(value_type=value_type):
            return {key: _fitted_child(key, child, value_type) for key, child in value.items()}
        case inspect.CollectionType(item_type=item_type):
            return [_fitted_child(index, child, item_type) for index, child in enumerate(value)]
    return value


def _fitted_child(step: str | int, child: Any, expected: inspect.Type) -> Any:
    # PHP writes an empty map as [].
    if child == [] and isinstance(step, str) and any(_is_a({}, choice) for choice in _choices_in(expected)):
        child = {}
    try:
        return _fitted(child, expected)
    except _Misfit as misfit:
        misfit.steps.insert(0, step)
        raise


def _choices_in(expected: inspect.Type) -> tuple[inspect.Type, ...]:
    return expected.types if isinstance(expected, inspect.UnionType) else (expected,)


def _is_a(value: Any, expected: inspect.Type) -> bool:
    if isinstance(expected, inspect.LiteralType):
        return any(value == word and type(value) is type(word) for word in expected.values)
    return isinstance(expected, inspect.AnyType) or type(value) in _TYPES[type(expected)]


def _why_not(value: Any, choices: Iterable[inspect.Type]) -> str:
    wanted = []
    for choice in choices:
        if choice == inspect.LiteralType((False,)):
            wanted.append("false")
        elif isinstance(choice, inspect.LiteralType):
            wanted.append(f"one of: {', '.join(sorted(str(word).lower() for word in choice.values))}")
        elif isinstance(choice, inspect.FloatType):
            wanted.append("a number")
        elif not isinstance(choice, inspect.NoneType):
            wanted.append(_WORDS[_TYPES[type(choice)][0]])
    got = "a number out of range" if value is OUT_OF_RANGE else _WORDS.get(type(value), type(value).__name__)
    if wanted[0].startswith("one of"):
        return f"Expected {wanted[0]}." + "".join(f" It may also be {other}." for other in wanted[1:])
    return f"Expected {' or '.join(wanted)}, got {got}."
