"""The OpenAPI document. It follows the list of calls, and its example answers come from the house."""

from functools import cache
from typing import Any

import msgspec

from croupier import __version__
from croupier.api import calls
from croupier.api.comments import comments
from croupier.api.problem import Problem
from croupier.game.errors import or_refusal
from croupier.game.messages import answers, requests
from croupier.game.messages.requests import Bet, Point, SettleSpinRequest, Table
from croupier.game.messages.vocabulary import TEST_CURRENCY
from croupier.game.table.catalog import load_catalog
from croupier.house import House
from croupier.server.rest.replies import problem
from croupier.server.rest.schemas import REFERENCE, Json, schemas

_PROBLEMS = {
    400: "The body is not JSON.",
    401: "The server has API keys, and the request has none of them.",
    403: "The server has no API keys, and a page from another origin sent the request.",
    404: "No rule set or payout table has that name.",
    413: "The body is over 16 MiB.",
    415: "The body is compressed.",
    422: "The request is refused, and nothing is settled. `violations` says why.",
    503: "The service is at capacity or shutting down.",
}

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


@cache
def openapi_document() -> Json:
    house, components = House(load_catalog()), schemas()
    violations = or_refusal(house.settle_spin, _REFUSED_ROUND).violations
    components["Problem"]["examples"] = [
        msgspec.json.decode(problem(422, str(violations[0]), violations).body)
    ]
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
        "paths": {call.path: _call_path(house, call) for call in calls.UNARY_CALLS}
        | _table_paths()
        | _probe_paths(),
        "components": {
            "schemas": components,
            "securitySchemes": {"apiKey": {"type": "http", "scheme": "bearer"}},
        },
    }


def _call_path(house: House, call: calls.Call[Any, Any]) -> Json:
    request = _EXAMPLES.get(call)
    answer = request and getattr(house, call.method)(request)
    if isinstance(answer, answers.DescribeTableResponse):
        del answer.cells[2:], answer.spots[2:]
    elif isinstance(answer, answers.DrawSpinResponse):  # The document must not change with each draw.
        answer.spin, answer.color = "17", "black"
    summary, _, more = comments()[f"SettlementService.{call.name}"].partition(". ")
    has_body = call.http_method == "POST"
    problems = (400, 401, 403, 413, 415, 422, 503) if has_body else (401, 422)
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
    explained = {"application/problem+json": {"schema": _reference(Problem)}}
    responses = {"200": {"description": "The answer.", "content": content}} | {
        str(status): {"description": _PROBLEMS[status], "content": explained} for status in problems
    }
    return {"operationId": name, "summary": summary, "tags": ["Roulette"], "responses": responses}


def _content(shape: type, example: object = None) -> Json:
    shown = {} if example is None else {"example": msgspec.to_builtins(example)}
    return {"application/json": {"schema": _reference(shape)} | shown}


def _reference(shape: type) -> Json:
    return {"$ref": REFERENCE.format(name=shape.__name__)}
