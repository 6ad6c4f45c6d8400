"""The OpenAPI schemas: shapes from the message types, and formats and descriptions from the proto file."""

import inspect
from typing import Any

import msgspec
from google.protobuf.descriptor import FieldDescriptor

from croupier.api.calls import UNARY_CALLS
from croupier.api.comments import comments
from croupier.api.problem import Problem
from croupier.api.proto_twins import words_of
from croupier.game.messages import requests, sizes
from croupier.game.messages.vocabulary import REASONS
from croupier.game.table.rules import DEEPEST_PRISON
from croupier.v1 import settlement_pb2 as pb

Json = dict[str, Any]

REFERENCE = "#/components/schemas/{name}"

_FORMATS = {
    FieldDescriptor.TYPE_INT32: "int32",
    FieldDescriptor.TYPE_INT64: "int64",
    FieldDescriptor.TYPE_DOUBLE: "double",
}
# These have defaults in Python only so that the game can report them missing.
_REQUIRED = {"table", "rule_set", "spin", "stake", "x", "y", "rounds", "prison_depth", "server_seed", "nonce"}
_NAME = {"maxLength": sizes.MAX_NAME_LENGTH}
_BOUNDS: dict[str, Json] = {
    **dict.fromkeys(("id", "player", "round_id", "rule_set", "payout_table", "client_seed"), _NAME),
    **{name: {"minimum": 1} for name in requests.Limits.__struct_fields__ if name != "by_kind"},
    "position": {"maxLength": sizes.MAX_POSITION_LENGTH},
    "stake": {"minimum": 1, "maximum": sizes.MAX_EXACT_NUMBER // 2},
    "nonce": {"minimum": 0, "maximum": sizes.MAX_EXACT_NUMBER},
    "server_seed": {"pattern": "^[!-~]{32,64}$"},
    "max_prison_depth": {"minimum": 1, "maximum": DEEPEST_PRISON},
    "bets": {"maxItems": sizes.MAX_BETS},
    "carried": {"maxItems": sizes.MAX_BETS},
    "rounds": {"maxItems": sizes.MAX_ROUNDS},
}
# Only REST has this message, so the proto file cannot explain it.
_PROBLEM_FIELDS = {
    "type": 'Always "about:blank": the status and the violations say what went wrong.',
    "title": "The name of the HTTP status.",
    "status": "The HTTP status code.",
    "detail": "For people. Its wording may change.",
    "violations": "The first 100 causes of a refusal. Empty if the request's content was not at fault.",
}


def schemas() -> Json:
    shapes = [call.request for call in UNARY_CALLS if call.http_method == "POST"]
    _, found = msgspec.json.schema_components(
        [*shapes, Problem, *(call.answer for call in UNARY_CALLS)], ref_template=REFERENCE
    )
    del found["CarriedBet"]["properties"]["newer_fields"]
    for name, schema in found.items():
        twin = pb.DESCRIPTOR.message_types_by_name.get("Rules" if name == "ResolvedRules" else name)
        schema["description"] = comments().get(name) or inspect.cleandoc(schema["description"])
        if is_request := hasattr(requests, name):
            schema["required"] = [field for field in schema["properties"] if field in _REQUIRED]
        else:  # A field that has no constant default is always printed.
            printed = name == "ResolvedRules"
            schema["required"] = [
                f for f, details in schema["properties"].items() if printed or "default" not in details
            ]
        for field, details in schema["properties"].items():
            details.pop("default", None)
            # An answer leaves out what is absent.
            if not is_request or field in _REQUIRED:
                details.update(_without_null(details))
                details.pop("anyOf", None)
            if is_request:
                _without_null(details).update(_BOUNDS.get(field, {}))
            if twin:
                _explain(details, twin.fields_by_name[field])
    for field, details in found["Problem"]["properties"].items():
        details["description"] = _PROBLEM_FIELDS[field]
    found["CarriedBet"]["required"].append("position")
    found["Violation"]["properties"]["reason"]["examples"] = list(REASONS)
    return dict(found)


def _without_null(details: Json) -> Json:
    return next((choice for choice in details.get("anyOf", ()) if choice.get("type") != "null"), details)


def _explain(details: Json, field: Any) -> None:
    if field.type in _FORMATS:
        _without_null(details)["format"] = _FORMATS[field.type]
    paragraphs = [comments().get(f"{field.containing_type.name}.{field.name}", "")]
    if enum := field.enum_type:
        _without_null(details)["type"] = "string"
        meanings = {
            word: comments().get(f"{enum.name}.{enum.values_by_number[number].name}")
            for number, word in words_of(enum).items()
        }
        listed = (
            f"- `{word}`: {meaning}" if meaning else f"- `{word}`" for word, meaning in meanings.items()
        )
        paragraphs += [comments()[enum.name], "\n".join(listed)]
    details["description"] = "\n\n".join(paragraphs).strip()
