"""The routes that FastAPI serves: the GET calls, the probes and the pages."""

from collections.abc import Callable
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any, Final

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import FileResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from fastapi.telemetry import TelemetryConfig
from starlette.exceptions import HTTPException
from starlette.types import Scope

import croupier
from croupier.messages import calls, json_codec
from croupier.messages.errors import RefusedError, field_path, quoted, refusal
from croupier.messages.requests import DescribeTableRequest, ListCatalogRequest, Table
from croupier.server import metrics
from croupier.server.dispatch import Dispatcher, Failure, Transport
from croupier.server.rest.layout_svg import layout_svg
from croupier.server.rest.openapi import openapi_document
from croupier.server.rest.replies import FAILURES, JSON, Reply, problem, refuse_unread, reply_to
from croupier.server.telemetry import RequestContext

TABLE_ROUTE: Final = "/v1/tables/{rule_set}"
LAYOUT_ROUTE: Final = "/v1/tables/{rule_set}/layout.svg"

_SVG = ((b"content-type", b"image/svg+xml"),)
_UNKNOWN_NAMES = ("UNKNOWN_RULE_SET", "UNKNOWN_PAYOUT_TABLE")
_READ = ["GET", "HEAD"]
_WEB = Path(croupier.__file__).with_name("web")
# A browser that trusted its cache could run the modules of two releases together.
_REVALIDATE = {"cache-control": "no-cache"}
# Calls are traced in `RestApp`. FastAPI would trace probes and pages too, if OTEL_* named a provider.
_NO_TELEMETRY: TelemetryConfig = {"tracing": False, "metrics": False, "logs": False, "auto_configure": False}
_PAGE_HEADERS = {"content-security-policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'"}


class _FreshFiles(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_REVALIDATE)
        return response


def create_routes(dispatcher: Dispatcher, transport: Transport, is_ready: Callable[[], bool]) -> FastAPI:
    routes = FastAPI(openapi_url=None, redirect_slashes=False, telemetry=_NO_TELEMETRY)
    routes.include_router(_get_calls(dispatcher, transport))
    routes.include_router(_probes(dispatcher, is_ready))
    routes.include_router(_pages())
    routes.mount("/static", _FreshFiles(directory=_WEB))
    routes.mount("/docs/assets", StaticFiles(directory=str(files("fastapi_swagger.resources"))))

    @routes.exception_handler(HTTPException)
    async def explain(_: Request, error: HTTPException) -> Response:
        headers = tuple((name.encode(), value.encode()) for name, value in (error.headers or {}).items())
        return _response(problem(error.status_code, f"{error.detail}. /docs lists the routes.", (), headers))

    return routes


def _get_calls(dispatcher: Dispatcher, json: Transport) -> APIRouter:
    """These take their request from the URL, and are then dispatched like any other call."""
    router, svg = APIRouter(), replace(json, encode=layout_svg)

    async def answer(
        http: Request, call: calls.Call[Any, Any], request: object, transport: Transport
    ) -> Response:
        if failure := dispatcher.admit(_authorization(http), dispatcher.requests):
            return _response(FAILURES[failure])
        context: RequestContext = http.state.context
        try:
            if unknown := _unknown_parameter(http, ("payout_table",) if http.path_params else ()):
                return _response(refuse_unread(unknown, 422))
            outcome = await dispatcher.dispatch(call, json_codec.encode(request), context, transport)
        finally:
            dispatcher.release(context, dispatcher.requests)
        is_missing = isinstance(outcome, RefusedError) and outcome.violations[0].reason in _UNKNOWN_NAMES
        return _response(reply_to(outcome, _SVG if transport is svg else JSON, 404 if is_missing else 422))

    def table_in(http: Request) -> DescribeTableRequest:
        payout_table = http.query_params.get("payout_table") or None
        return DescribeTableRequest(Table(http.path_params["rule_set"], payout_table))

    @router.api_route(calls.LIST_CATALOG.path, methods=_READ)
    async def list_catalog(http: Request) -> Response:
        return await answer(http, calls.LIST_CATALOG, ListCatalogRequest(), json)

    @router.api_route(TABLE_ROUTE, methods=_READ)
    async def get_table(http: Request) -> Response:
        return await answer(http, calls.DESCRIBE_TABLE, table_in(http), json)

    @router.api_route(LAYOUT_ROUTE, methods=_READ)
    async def get_layout(http: Request) -> Response:
        return await answer(http, calls.DESCRIBE_TABLE, table_in(http), svg)

    return router


def _unknown_parameter(http: Request, known: tuple[str, ...]) -> RefusedError | None:
    for name in http.query_params:
        if name not in known:
            message = (
                f"There is no parameter {quoted(name)}. This call takes {' and '.join(known) or 'none'}."
            )
            return refusal(field_path("", name), "MALFORMED", message)
    return None


def _authorization(http: Request) -> bytes:
    return http.headers.get("authorization", "").encode("latin-1")


def _probes(dispatcher: Dispatcher, is_ready: Callable[[], bool]) -> APIRouter:
    router = APIRouter()

    @router.api_route("/healthz", methods=_READ)
    async def get_health() -> Response:
        return _json({"status": "ok"})

    @router.api_route("/readyz", methods=_READ)
    async def get_readiness() -> Response:
        if not is_ready():
            return _response(problem(503, "The service is shutting down."))
        return (
            _json({"status": "ok"})
            if dispatcher.can_log_rounds()
            else _response(FAILURES[Failure.NOT_LOGGED])
        )

    @router.api_route("/metrics", methods=_READ)
    async def get_metrics(http: Request) -> Response:
        scraped = metrics.scrape(with_amounts=dispatcher.has_access(_authorization(http)))
        return Response(scraped, media_type=metrics.CONTENT_TYPE)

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


def _json(content: object) -> Response:
    return _response(Reply(200, JSON, json_codec.encode(content)))


def _response(reply: Reply) -> Response:
    return Response(
        reply.body, reply.status, {name.decode(): value.decode() for name, value in reply.headers}
    )
