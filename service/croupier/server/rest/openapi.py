"""The OpenAPI document. Schemas come from the message types, and example answers from the engine."""

import inspect
from functools import cache
from typing import Any

import msgspec

from croupier import __version__
from croupier.api import answers, calls, requests
from croupier.api.errors import RefusalError
from croupier.api.requests import Bet, Point, SettleSpinRequest, Table
from croupier.api.sizes import MAX_BETS, MAX_ROUNDS
from croupier.api.vocabulary import REASONS
from croupier.engine import Engine
from croupier.game.catalog import load_catalog
from croupier.server.rest.replies import problem

Json = dict[str, Any]

_SUMMARIES: dict[calls.Call[Any, Any], str] = {
    calls.SETTLE_SPIN: "Settle one round",
    calls.SETTLE_BATCH: "Settle many independent rounds",
    calls.VALIDATE_BETS: "Check bets before the spin",
    calls.DESCRIBE_TABLE: "Describe a table, with overrides",
    calls.DRAW_SPIN: "Draw a pocket",
    calls.LIST_CATALOG: "List the rule sets and payout tables",
}
_PROBLEMS = {
    400: "The body is not JSON.",
    401: "The server has API keys, and the request has none of them.",
    404: "No rule set or payout table has that name.",
    413: "The body is over 16 MiB.",
    422: "The request is refused, and nothing is settled. `violations` says why.",
    503: "The service is at capacity or shutting down.",
}
# These have defaults in Python only so that the engine can report them missing.
_REQUIRED = {"table", "rule_set", "spin", "stake", "x", "y", "rounds", "prison_depth"}
_MAX_ITEMS = {"bets": MAX_BETS, "carried": MAX_BETS, "rounds": MAX_ROUNDS}

_TABLE = Table("milton-bradley-1939")
_BETS = [Bet("a", "p1", "red", 10), Bet("b", "p1", stake=2, point=Point(275, 50))]
_ROUND = SettleSpinRequest(_TABLE, "0", _BETS)
_REFUSED_ROUND = SettleSpinRequest(Table("american"), "17", [Bet(position="3-4", stake=5)])


@cache
def openapi_document() -> Json:
    engine = Engine(load_catalog())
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
        "security": [{}, {"apiKey": []}],
        "paths": _call_paths(engine) | _table_paths() | _probe_paths(),
        "components": {
            "schemas": _schemas(engine),
            "securitySchemes": {"apiKey": {"type": "http", "scheme": "bearer"}},
        },
    }


def _call_paths(engine: Engine) -> Json:
    slip = requests.ValidateBetsRequest(_TABLE, _BETS)
    batch = requests.SettleBatchRequest([_ROUND, _REFUSED_ROUND])
    overridden = requests.DescribeTableRequest(Table("european", rules=requests.Rules(zero_rule="half")))
    description = engine.describe_table(overridden)
    description.cells, description.spots = description.cells[:2], description.spots[:2]
    examples: dict[calls.Call[Any, Any], tuple[object, object]] = {
        calls.SETTLE_SPIN: (_ROUND, engine.settle_spin(_ROUND)),
        calls.SETTLE_BATCH: (batch, engine.settle_batch(batch.rounds)),
        calls.VALIDATE_BETS: (slip, engine.validate_bets(slip)),
        calls.DESCRIBE_TABLE: (overridden, description),
        calls.DRAW_SPIN: (requests.DrawSpinRequest(_TABLE), answers.DrawSpinResponse("17", "black")),
        calls.LIST_CATALOG: (None, engine.list_catalog()),
    }
    paths = {}
    for call, (request, answer) in examples.items():
        problems = (401, 422) if request is None else (400, 401, 413, 422, 503)
        operation = _operation(call.name, _SUMMARIES[call], _content(call.answer, answer), *problems)
        if request is not None:
            operation["requestBody"] = {"required": True, "content": _content(call.request, request)}
        paths[call.path] = {call.http_method.lower(): operation}
    return paths


def _table_paths() -> Json:
    name = {"type": "string"}
    parameters = [
        {"name": "rule_set", "in": "path", "required": True, "schema": name, "example": "american"},
        {"name": "payout_table", "in": "query", "schema": name, "example": "standard"},
    ]
    table = _operation(
        "GetTable", "Describe a named table", _content(answers.DescribeTableResponse), 401, 404, 422
    )
    layout = _operation(
        "GetLayout", "Draw a table's felt", {"image/svg+xml": {"schema": name}}, 401, 404, 422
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


def _operation(name: str, summary: str, content: Json, *problems: int) -> Json:
    explained = {"application/problem+json": {"schema": _reference(answers.Problem)}}
    responses = {"200": {"description": "The answer.", "content": content}} | {
        str(status): {"description": _PROBLEMS[status], "content": explained} for status in problems
    }
    return {"operationId": name, "summary": summary, "tags": ["Roulette"], "responses": responses}


def _content(shape: type, example: object = None) -> Json:
    shown = {} if example is None else {"example": msgspec.to_builtins(example)}
    return {"application/json": {"schema": _reference(shape)} | shown}


def _reference(shape: type) -> Json:
    return {"$ref": f"#/components/schemas/{shape.__name__}"}


def _schemas(engine: Engine) -> Json:
    shapes = [call.request for call in _SUMMARIES if call.http_method == "POST"]
    shapes += [answers.Problem, *(call.answer for call in _SUMMARIES)]
    _, schemas = msgspec.json.schema_components(shapes, ref_template="#/components/schemas/{name}")
    for name, schema in schemas.items():
        schema["description"] = inspect.cleandoc(schema["description"])
        for field in schema["properties"].values():
            field.pop("default", None)
        if hasattr(answers, name) and getattr(answers, name).__module__ == answers.__name__:
            _drop_nulls(schema)
        elif hasattr(requests, name):
            _state_requirements(schema)
    schemas["CarriedBet"]["required"].append("position")
    schemas["Violation"]["properties"]["reason"]["examples"] = list(REASONS)
    try:
        engine.settle_spin(_REFUSED_ROUND)
    except RefusalError as error:
        schemas["Problem"]["examples"] = [
            msgspec.json.decode(problem(422, str(error), error.violations).body)
        ]
    return dict(schemas)


def _drop_nulls(schema: Json) -> None:
    """An answer leaves out what is absent."""
    for field in schema["properties"].values():
        _drop_null(field)


def _drop_null(field: Json) -> None:
    for choice in field.pop("anyOf", ()):
        if choice.get("type") != "null":
            field.update(choice)


def _state_requirements(schema: Json) -> None:
    schema["required"] = [name for name in schema["properties"] if name in _REQUIRED]
    for name, field in schema["properties"].items():
        if name in _REQUIRED:
            _drop_null(field)
        if name in _MAX_ITEMS:
            field["maxItems"] = _MAX_ITEMS[name]
