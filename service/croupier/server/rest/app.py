"""The HTTP routes."""

from asyncio import wrap_future
from collections.abc import Callable
from concurrent.futures import Executor
from importlib.resources import files
from pathlib import Path
from time import perf_counter

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import FileResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from fastapi.telemetry import TelemetryConfig
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

import croupier
from croupier.api import calls, json_codec
from croupier.game.errors import RefusedError, member, quoted, refusal
from croupier.game.messages.answers import DescribeTableResponse
from croupier.game.messages.requests import (
    DescribeTableRequest,
    ListCatalogRequest,
    Table,
)
from croupier.server import metrics
from croupier.server.access import ApiKeys
from croupier.server.admission import Admission
from croupier.server.evidence import Evidence, log_fault
from croupier.server.metered_house import MeteredHouse
from croupier.server.rest.endpoint import Endpoint
from croupier.server.rest.layout_svg import layout_svg
from croupier.server.rest.openapi import openapi_document
from croupier.server.rest.replies import (
    JSON,
    NO_KEY,
    NOT_LOGGED,
    REQUEST_ID_HEADER,
    Reply,
    id_header,
    problem,
    refused,
)
from croupier.server.rest.turns import Turns
from croupier.server.settings import Settings
from croupier.server.visit import REQUEST_ID, Visit, visit_of

_READ = ["GET", "HEAD"]
_TABLE, _LAYOUT = "/v1/tables/{rule_set}", "/v1/tables/{rule_set}/layout.svg"
_CALL_AT = {call.path: call.name for call in calls.UNARY_CALLS} | dict.fromkeys(
    (_TABLE, _LAYOUT), calls.DESCRIBE_TABLE.name
)
_WEB = Path(croupier.__file__).with_name("web")
# A browser that trusted its cache could run the modules of two releases together.
_REVALIDATE = {"cache-control": "no-cache"}
# Calls are traced in `_Metered`. FastAPI would trace probes and pages too, if OTEL_* named a provider.
_NO_TELEMETRY: TelemetryConfig = {"tracing": False, "metrics": False, "logs": False, "auto_configure": False}
_PAGE_HEADERS = {"content-security-policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'"}


class _FreshFiles(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_REVALIDATE)
        return response


class _NoKeyError(Exception):
    pass


def create_app(
    house: MeteredHouse, admission: Admission, settings: Settings, is_ready: Callable[[], bool]
) -> ASGIApp:
    turns = Turns()
    endpoints = {
        call.path: Endpoint(call.name, house.method(call, json_codec), admission, turns, settings)
        for call in calls.UNARY_CALLS
        if call.http_method == "POST"
    }

    routes = FastAPI(openapi_url=None, redirect_slashes=False, telemetry=_NO_TELEMETRY)
    for path, endpoint in endpoints.items():
        routes.router.add_route(path, endpoint, ["POST"])  # type: ignore[arg-type]
    routes.include_router(_lookups(house, admission.lanes.middling, settings.api_keys))
    routes.include_router(_probes(is_ready, house.evidence, settings.api_keys))
    routes.include_router(_pages())
    routes.mount("/static", _FreshFiles(directory=_WEB))
    routes.mount("/docs/assets", StaticFiles(directory=str(files("fastapi_swagger.resources"))))
    for kind in (HTTPException, RefusedError, _NoKeyError):
        routes.add_exception_handler(kind, _explain)

    app: ASGIApp = _Metered(endpoints, routes, house.evidence)
    if settings.cors_origins:
        app = CORSMiddleware(
            app,
            settings.cors_origins,
            allow_methods=[*_READ, "POST"],
            allow_headers=["authorization", REQUEST_ID, "traceparent", "tracestate"],
            expose_headers=[REQUEST_ID, "retry-after"],
        )
    return app


class _Metered:
    """Every request starts and ends here. POST calls go straight to their endpoints, past FastAPI."""

    def __init__(self, endpoints: dict[str, Endpoint], routes: FastAPI, evidence: Evidence) -> None:
        self._endpoints = endpoints
        self._routes = routes
        self._evidence = evidence

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = perf_counter()
        handler, status = scope["path"], 500
        endpoint, headers, visit = self._endpoints.get(handler), dict(scope["headers"]), None
        if self._evidence.is_on or REQUEST_ID_HEADER in headers:
            offered_id = headers.get(REQUEST_ID_HEADER, b"").decode("latin-1")
            visit = visit_of(offered_id, headers, needs_id=self._evidence.is_on)
        try:
            if endpoint and scope["method"] == "POST":
                status = await endpoint.serve(scope, headers, visit, receive, send)
            else:
                status = await self._route(scope, visit, receive, send)
        finally:
            if not endpoint:
                # A mounted directory leaves its prefix in root_path, and no route.
                handler = getattr(scope.get("route"), "path", scope["root_path"] or "unmatched")
            seconds = perf_counter() - started
            metrics.count_http(handler, status, seconds)
            if visit and handler in _CALL_AT:
                call, method, path = _CALL_AT[handler], scope["method"], scope["path"]
                self._evidence.end_http(visit, call, method, handler, path, status, seconds)

    async def _route(self, scope: Scope, visit: Visit | None, receive: Receive, send: Send) -> int:
        status = 500

        async def watch(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            if visit and "status" in message:
                message["headers"] = [*message["headers"], id_header(visit)]
            await send(message)

        try:
            await self._routes(scope, receive, watch)
        except Exception:  # Starlette has answered with 500.
            log_fault(visit)
        if visit:
            visit.note_names(scope.get("path_params", {}).get("rule_set"))
        return status


def _lookups(house: MeteredHouse, lane: Executor, keys: ApiKeys | None) -> APIRouter:
    async def require_key(request: Request) -> None:
        if not _has_access(request, keys):
            raise _NoKeyError

    def describe(rule_set: str, request: Request) -> DescribeTableResponse:
        _refuse_other_parameters(request, "payout_table")
        table = Table(rule_set, request.query_params.get("payout_table") or None)
        return house.describe_table(DescribeTableRequest(table))

    router = APIRouter(dependencies=[Depends(require_key)])

    @router.api_route(calls.LIST_CATALOG.path, methods=_READ)
    async def list_catalog(request: Request) -> Response:
        _refuse_other_parameters(request)
        return _json(house.list_catalog(ListCatalogRequest()))

    @router.api_route(_TABLE, methods=_READ)
    async def get_table(rule_set: str, request: Request) -> Response:
        return await wrap_future(lane.submit(lambda: _json(describe(rule_set, request))))

    @router.api_route(_LAYOUT, methods=_READ)
    async def get_layout(rule_set: str, request: Request) -> Response:
        picture = await wrap_future(lane.submit(lambda: layout_svg(describe(rule_set, request))))
        return Response(picture, media_type="image/svg+xml")

    return router


def _probes(is_ready: Callable[[], bool], evidence: Evidence, keys: ApiKeys | None) -> APIRouter:
    router = APIRouter()

    @router.api_route("/healthz", methods=_READ)
    async def get_health() -> Response:
        return _json({"status": "ok"})

    @router.api_route("/readyz", methods=_READ)
    async def get_readiness() -> Response:
        if not is_ready():
            return _response(problem(503, "The service is shutting down."))
        return _json({"status": "ok"}) if evidence.can_keep_rounds() else _response(NOT_LOGGED)

    @router.api_route("/metrics", methods=_READ)
    async def get_metrics(request: Request) -> Response:
        return Response(
            metrics.scrape(with_amounts=_has_access(request, keys)), media_type=metrics.CONTENT_TYPE
        )

    return router


def _pages() -> APIRouter:
    router = APIRouter()

    @router.api_route("/", methods=_READ)
    async def get_browser_table() -> Response:
        return FileResponse(_WEB / "index.html", headers=_PAGE_HEADERS | _REVALIDATE)

    @router.api_route("/openapi.json", methods=_READ)
    async def get_openapi() -> Response:
        return _json(openapi_document())

    @router.api_route("/docs", methods=_READ)
    async def get_docs() -> Response:
        return get_swagger_ui_html(
            openapi_url="openapi.json",
            title="Croupier API",
            swagger_js_url="docs/assets/swagger-ui-bundle.js",
            swagger_css_url="docs/assets/swagger-ui.css",
            swagger_favicon_url="static/icon.svg",
        )

    @router.api_route("/docs/", methods=_READ)
    async def redirect_to_docs() -> Response:
        return RedirectResponse("../docs")  # A relative address holds behind a proxy's prefix.

    return router


def _has_access(request: Request, keys: ApiKeys | None) -> bool:
    return not keys or keys.admit(dict(request.scope["headers"]).get(b"authorization", b""))


def _refuse_other_parameters(request: Request, *known: str) -> None:
    for name in request.query_params:
        if name not in known:
            message = (
                f"There is no parameter {quoted(name)}. This call takes {' and '.join(known) or 'none'}."
            )
            raise refusal(member("", name), "MALFORMED", message)


async def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, RefusedError):
        is_unknown_name = error.violations[0].reason in ("UNKNOWN_RULE_SET", "UNKNOWN_PAYOUT_TABLE")
        return _response(refused(error, 404 if is_unknown_name else 422))
    if isinstance(error, HTTPException):
        headers = tuple((name.encode(), value.encode()) for name, value in (error.headers or {}).items())
        return _response(
            problem(error.status_code, f"{error.detail}. /docs lists the routes.", headers=headers)
        )
    return _response(NO_KEY)


def _json(content: object) -> Response:
    return _response(Reply(200, JSON, json_codec.encode(content)))


def _response(reply: Reply) -> Response:
    return Response(
        reply.body, reply.status, {name.decode(): value.decode() for name, value in reply.headers}
    )
