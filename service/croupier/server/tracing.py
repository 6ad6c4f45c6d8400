"""A server span for each call. Only a worker that traces imports this, and with it OpenTelemetry's SDK."""

import logging
import re
from collections.abc import Mapping
from enum import Enum
from threading import Thread
from time import time_ns

from opentelemetry import propagate
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExporter
from opentelemetry.trace import SpanKind, StatusCode, format_trace_id

from croupier import __version__
from croupier.api.calls import SERVICE
from croupier.game.errors import clipped
from croupier.server.logs import log
from croupier.server.visit import Visit

_FLUSH_SECONDS = 1
_MAX_PATH_LENGTH = 256
_FAULTS = ("UNKNOWN", "DEADLINE_EXCEEDED", "INTERNAL", "UNAVAILABLE")
# These loggers warn of each faulty header on each call, and quote it. Baggage often names a user.
_HEADER_READERS = ("opentelemetry.baggage", "opentelemetry.propagators", "opentelemetry.trace")
_PLACEHOLDER = re.compile(r"%[.0-9]*[a-z]")


class _WithoutValues(logging.Handler):
    """Passes the SDK's messages on as warnings, without the text that they quote: a URL may hold a token."""

    def emit(self, record: logging.LogRecord) -> None:
        details = [*record.args] if isinstance(record.args, tuple) else []
        details += record.exc_info[1:2] if record.exc_info else ()
        shown = [
            type(each).__name__ if isinstance(each, BaseException) else str(each)
            for each in details
            if isinstance(each, BaseException | Enum | int | float)
        ]
        log.warning("tracing has a fault", message=_PLACEHOLDER.sub("...", str(record.msg)), details=shown)


class Tracing:
    """The provider is not made the global one, or FastAPI would add spans of its own."""

    def __init__(self, protocol: str, scheme: str) -> None:
        sdk_log = logging.getLogger("opentelemetry")
        sdk_log.handlers, sdk_log.propagate = [_WithoutValues(logging.WARNING)], False
        for name in _HEADER_READERS:
            logging.getLogger(name).setLevel(logging.ERROR)
        ours = Resource({"service.name": "croupier", "service.version": __version__})
        resource = Resource.create().merge(ours).merge(OTELResourceDetector().detect())
        self._provider = TracerProvider(resource=resource, shutdown_on_exit=False)
        self._provider.add_span_processor(BatchSpanProcessor(_exporter(protocol)))
        self._tracer, self._scheme = self._provider.get_tracer("croupier", __version__), scheme
        self._fields = {key: name for name in propagate.get_global_textmap().fields for key in _keys(name)}

    def add_http(
        self, visit: Visit, method: str, route: str, path: str, status: int, seconds: float
    ) -> str | None:
        facts: dict[str, str | int] = {
            "http.request.method": method,
            "http.route": route,
            "http.response.status_code": status,
            "url.path": clipped(path, _MAX_PATH_LENGTH),
            "url.scheme": self._scheme,
        }
        return self._add(visit, f"{method} {route}", facts, seconds, str(status) if status >= 500 else None)

    def add_grpc(self, visit: Visit, call: str, code: str, seconds: float) -> str | None:
        method = f"{SERVICE}/{call}"
        facts = {"rpc.system.name": "grpc", "rpc.method": method, "rpc.status_code": code}
        return self._add(visit, method, facts, seconds, code if code in _FAULTS else None)

    def stop(self) -> None:
        """The SDK would retry a collector that is down for half a minute, and has no setting for that."""
        flushing = Thread(target=self._provider.shutdown, daemon=True)
        flushing.start()
        flushing.join(_FLUSH_SECONDS)

    def _add(
        self, visit: Visit, name: str, facts: Mapping[str, str | int], seconds: float, fault: str | None
    ) -> str | None:
        """The span is made once the call is over, since nothing runs under it. Returns its trace's id."""
        ended = time_ns()
        carrier = {
            field: value.decode("latin-1") if isinstance(value, bytes) else value
            for key, field in self._fields.items()
            if (value := visit.headers.get(key))
        }
        more = {
            "croupier.request_id": visit.request_id,
            "croupier.rule_set": visit.rule_set,
            "croupier.round_id": visit.round_id,
            "croupier.bets": visit.bets,
            "croupier.rounds": visit.rounds or None,
            "error.type": fault,
        }
        attributes = {**facts, **{key: value for key, value in more.items() if value is not None}}
        span = self._tracer.start_span(
            name,
            propagate.extract(carrier),
            SpanKind.SERVER,
            attributes,
            start_time=ended - int(seconds * 1e9),
        )
        if fault:
            span.set_status(StatusCode.ERROR)
        span.end(ended)
        context = span.get_span_context()
        return format_trace_id(context.trace_id) if context.trace_flags.sampled else None


def _keys(header: str) -> tuple[str, bytes]:
    return header, header.encode()


def _exporter(protocol: str) -> SpanExporter:
    if protocol == "grpc":
        from opentelemetry.exporter.otlp.proto.grpc import trace_exporter as over_grpc

        return over_grpc.OTLPSpanExporter()
    from opentelemetry.exporter.otlp.proto.http import trace_exporter as over_http

    return over_http.OTLPSpanExporter()
