"""The OpenAPI document: shapes from the messages, words from the proto file, examples from the engine."""

import inspect
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import msgspec
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from croupier import __version__
from croupier.engine import Engine
from croupier.game.table.catalog import load_catalog
from croupier.game.table.rules import DEEPEST_PRISON
from croupier.messages import answers, calls, json_codec, requests, sizes
from croupier.messages.answers import Problem
from croupier.messages.calls import UNARY_CALLS
from croupier.messages.errors import or_refusal
from croupier.messages.proto_bets import enum_words
from croupier.messages.requests import Bet, Point, SettleSpinRequest, Table
from croupier.messages.vocabulary import KINDS, REASONS, SPOT_KINDS, TEST_CURRENCY
from croupier.server.dispatch import Failure
from croupier.server.rest.replies import FAILURES, OTHER_ORIGIN, Reply, compressed_body, reply_to
from croupier.v1 import settlement_pb2 as pb

_TABLE = Table("milton-bradley-1939")
_BETS = [Bet("a", "p1", "red", 10), Bet("b", "p1", stake=2, point=Point(275, 50))]
_TAGS = {"currency": TEST_CURRENCY}
_ROUND = SettleSpinRequest(_TABLE, "0", _BETS, round_id="example-1", tags=_TAGS)
_REFUSED_ROUND = SettleSpinRequest(
    Table("american"), "17", [Bet(position="3-4", stake=5)], round_id="example-2", tags=_TAGS
)
_EXAMPLES: dict[calls.Call[Any, Any], msgspec.Struct] = {
    calls.SETTLE_SPIN: _ROUND,
    calls.SETTLE_BATCH: requests.SettleBatchRequest([_ROUND, _REFUSED_ROUND]),
    calls.VALIDATE_BETS: requests.ValidateBetsRequest(_TABLE, _BETS),
    calls.DESCRIBE_TABLE: requests.DescribeTableRequest(Table("european", rules=requests.Rules("half"))),
    calls.DRAW_SPIN: requests.DrawSpinRequest(_TABLE, "example-3", tags=_TAGS),
    calls.LIST_CATALOG: requests.ListCatalogRequest(),
}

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
    "revision": {"minimum": 0, "maximum": sizes.MAX_REVISION},
    "nonce": {"minimum": 0, "maximum": sizes.MAX_EXACT_NUMBER},
    "server_seed": {"pattern": "^[!-~]{32,64}$"},
    "max_prison_depth": {"minimum": 1, "maximum": DEEPEST_PRISON},
    "bets": {"maxItems": sizes.MAX_BETS},
    "carried": {"maxItems": sizes.MAX_BETS},
    "rounds": {"maxItems": sizes.MAX_ROUNDS},
}
_MAPS_OF_KINDS: dict[str, tuple[Sequence[str], Json]] = {
    "payouts": (SPOT_KINDS, {"straight": "35:1"}),
    "both_payouts": (SPOT_KINDS, {"split": "16:1"}),
    "by_kind": (SPOT_KINDS, {"straight": {"max": 5000}}),
    "offers": (KINDS, {"basket": False}),
}
# Only REST has this message, so the proto file cannot explain it.
_PROBLEM_FIELDS = {
    "type": 'Always "about:blank": the status and the violations say what went wrong.',
    "title": "The name of the HTTP status.",
    "status": "The HTTP status code.",
    "detail": "For people. Its wording may change.",
    "violations": "The first 100 causes of a refusal. Empty if the request's content was not at fault.",
}


@cache
def openapi_document() -> Json:
    engine, components = Engine(load_catalog()), schemas()
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "Croupier",
            "version": __version__,
            "description": (
                "Checks and settles roulette bets, and keeps no state. Amounts are whole minor units, "
                "pockets are strings, and a field that the server does not know is refused."
            ),
        },
        "servers": [{"url": "."}],  # A relative address holds behind a proxy's prefix too.
        "security": [{}, {"apiKey": []}],
        "paths": {call.path: _call_path(engine, call) for call in calls.UNARY_CALLS}
        | _table_paths()
        | _probe_paths(),
        "components": {
            "schemas": components,
            "securitySchemes": {"apiKey": {"type": "http", "scheme": "bearer"}},
        },
    }


def _call_path(engine: Engine, call: calls.Call[Any, Any]) -> Json:
    request = _EXAMPLES[call]
    answer = engine.answer(request, lambda: False).answer
    if isinstance(answer, answers.DescribeTableResponse):
        del answer.cells[2:], answer.spots[2:]
    elif isinstance(answer, answers.DrawSpinResponse):  # The document must not change with each draw.
        answer.spin, answer.color = "17", "black"
    summary, _, more = comments()[f"SettlementService.{call.name}"].partition(". ")
    has_body = call.http_method == "POST"
    problems = (400, 401, 403, 413, 415, 422, 503) if has_body else (401, 422, 503)
    operation = _operation(call.name, summary.removesuffix("."), _content(call.answer, answer), *problems)
    if more:
        operation["description"] = more
    if has_body:
        operation["requestBody"] = {"required": True, "content": _content(call.request, request)}
    return {call.http_method.lower(): operation}


def _table_paths() -> Json:
    name = {"type": "string"}
    parameters = [
        {"name": "rule_set", "in": "path", "required": True, "schema": name, "example": "american"},
        {"name": "payout_table", "in": "query", "schema": name, "example": "standard"},
    ]
    table = _operation(
        "GetTable", "Describe a named table", _content(answers.DescribeTableResponse), 401, 404, 422, 503
    )
    layout = _operation(
        "GetLayout", "Draw a table's felt", {"image/svg+xml": {"schema": name}}, 401, 404, 422, 503
    )
    return {
        "/v1/tables/{rule_set}": {"get": table | {"parameters": parameters}},
        "/v1/tables/{rule_set}/layout.svg": {"get": layout | {"parameters": parameters}},
    }


def _probe_paths() -> Json:
    status = {"application/json": {"schema": {"type": "object", "properties": {"status": {"const": "ok"}}}}}
    probes = {
        "/healthz": _operation("GetHealth", "Is the process alive?", status),
        "/readyz": _operation("GetReadiness", "Should it be sent work?", status, 503),
        "/metrics": _operation(
            "GetMetrics", "Prometheus metrics", {"text/plain": {"schema": {"type": "string"}}}
        ),
    }
    return {path: {"get": probe | {"tags": ["Operations"], "security": []}} for path, probe in probes.items()}


def _operation(name: str, summary: str, content: Json, *statuses: int) -> Json:
    responses = {"200": {"description": "The answer.", "content": content}}
    for status in statuses:
        description, example = _problems()[status]
        media = {"schema": _reference(Problem), "example": msgspec.json.decode(example.body)}
        responses[str(status)] = {"description": description, "content": {"application/problem+json": media}}
    return {"operationId": name, "summary": summary, "tags": ["Roulette"], "responses": responses}


@cache
def _problems() -> dict[int, tuple[str, Reply]]:
    """What each error status means, and a reply that has it."""
    engine = Engine()
    return {
        400: ("The body is not JSON.", reply_to(or_refusal(json_codec.decode, b"{", SettleSpinRequest))),
        401: ("The server has API keys, and the request has none of them.", FAILURES[Failure.NO_KEY]),
        403: ("The server has no API keys, and a page from another origin sent the request.", OTHER_ORIGIN),
        404: (
            "No rule set or payout table has that name.",
            reply_to(or_refusal(engine.describe_table, Table("martian")), refusal_status=404),
        ),
        413: ("The body is over 16 MiB.", reply_to(sizes.request_too_large(), refusal_status=413)),
        415: ("The body is compressed.", reply_to(compressed_body(), refusal_status=415)),
        422: (
            "The request is refused, and nothing is settled. `violations` says why.",
            reply_to(or_refusal(engine.settle_spin, _REFUSED_ROUND)),
        ),
        503: (
            "The service is at capacity, is shutting down, or cannot log rounds.",
            FAILURES[Failure.OVERLOADED],
        ),
    }


def _content(shape: type, example: object = None) -> Json:
    shown = {} if example is None else {"example": msgspec.to_builtins(example)}
    return {"application/json": {"schema": _reference(shape)} | shown}


def _reference(shape: type) -> Json:
    return {"$ref": REFERENCE.format(name=shape.__name__)}


def schemas() -> Json:
    shapes = [call.request for call in UNARY_CALLS if call.http_method == "POST"]
    _, found = msgspec.json.schema_components(
        [*shapes, Problem, *(call.answer for call in UNARY_CALLS)], ref_template=REFERENCE
    )
    del found["CarriedBet"]["properties"]["newer_fields"]
    for name, schema in found.items():
        proto = pb.DESCRIPTOR.message_types_by_name.get("Rules" if name == "ResolvedRules" else name)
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
            if proto:
                _explain(details, proto.fields_by_name[field])
            if field in _MAPS_OF_KINDS:
                _list_kinds(details, *_MAPS_OF_KINDS[field], is_request=is_request and name != "Limits")
    for field, details in found["Problem"]["properties"].items():
        details["description"] = _PROBLEM_FIELDS[field]
    found["CarriedBet"]["required"].append("position")
    found["Violation"]["properties"]["reason"]["examples"] = list(REASONS)
    return dict(found)


def _list_kinds(details: Json, kinds: Sequence[str], example: Json, *, is_request: bool) -> None:
    """An answer's keys are not constrained, since a later release may add a kind."""
    details["description"] += f"\n\nThe keys are kinds of bet: {', '.join(f'`{kind}`' for kind in kinds)}."
    details["examples"] = [example]
    if is_request:
        _without_null(details)["propertyNames"] = {"enum": list(kinds)}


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
            for number, word in enum_words(enum).items()
        }
        listed = (
            f"- `{word}`: {meaning}" if meaning else f"- `{word}`" for word, meaning in meanings.items()
        )
        paragraphs += [comments()[enum.name], "\n".join(listed)]
    details["description"] = "\n\n".join(paragraphs).strip()


@cache
def comments() -> dict[str, str]:
    """The proto file's comments, by name: `Bet`, `Bet.stake` or `SettlementService.SettleSpin`."""
    (file,) = FileDescriptorSet.FromString(
        files("croupier.v1").joinpath("settlement.binpb").read_bytes()
    ).file
    found = {}
    for location in file.source_code_info.location:
        if (text := location.leading_comments or location.trailing_comments) and len(location.path) in (2, 4):
            part, names = file, []
            # A path alternates the number of a list's field with an index in that list.
            for number, index in zip(location.path[::2], location.path[1::2], strict=True):
                part = getattr(part, part.DESCRIPTOR.fields_by_number[number].name)[index]
                names.append(part.name)
            found[".".join(names)] = "\n".join(line.strip() for line in text.splitlines())
    return found
