"""A server span for each call. Only a worker that traces imports this, and with it OpenTelemetry's SDK."""

import logging
import re
from collections.abc import Mapping
from enum import Enum
from threading import Thread
from time import time_ns
from typing import Any

from opentelemetry import propagate
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExporter
from opentelemetry.trace import SpanKind, StatusCode, format_trace_id

from croupier import __version__
from croupier.server.logs import log

_FLUSH_SECONDS = 1
# These loggers warn of each malformed header on each call, and quote it. Baggage often names a user.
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
        log.warning("tracing has an error", message=_PLACEHOLDER.sub("...", str(record.msg)), details=shown)


class Tracing:
    """The provider is not made the global one, or FastAPI would add spans of its own."""

    def __init__(self, protocol: str) -> None:
        sdk_log = logging.getLogger("opentelemetry")
        sdk_log.handlers, sdk_log.propagate = [_WithoutValues(logging.WARNING)], False
        for name in _HEADER_READERS:
            logging.getLogger(name).setLevel(logging.ERROR)
        ours = Resource({"service.name": "croupier", "service.version": __version__})
        resource = Resource.create().merge(ours).merge(OTELResourceDetector().detect())
        self._provider = TracerProvider(resource=resource, shutdown_on_exit=False)
        self._provider.add_span_processor(BatchSpanProcessor(_exporter(protocol)))
        self._tracer = self._provider.get_tracer("croupier", __version__)
        self._fields = {key: name for name in propagate.get_global_textmap().fields for key in _keys(name)}

    def stop(self) -> None:
        """The SDK would retry a collector that is down for half a minute, and has no setting for that."""
        flushing = Thread(target=self._provider.shutdown, daemon=True)
        flushing.start()
        flushing.join(_FLUSH_SECONDS)

    def add_span(
        self,
        name: str,
        attributes: Mapping[str, str | int | None],
        headers: Mapping[Any, Any],
        seconds: float,
        error: str | None,
    ) -> str | None:
        """The span is made once the call is over, since nothing runs under it. Returns its trace's id."""
        ended = time_ns()
        carrier = {
            field: value.decode("latin-1") if isinstance(value, bytes) else value
            for key, field in self._fields.items()
            if (value := headers.get(key))
        }
        span = self._tracer.start_span(
            name,
            propagate.extract(carrier),
            SpanKind.SERVER,
            {key: value for key, value in {**attributes, "error.type": error}.items() if value is not None},
            start_time=ended - int(seconds * 1e9),
        )
        if error:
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
