"""What is told of each call: its request id, its line in the access log and its span.

No player, bet, seed or key is ever among those facts.
"""

import json
import re
from collections.abc import Callable, Mapping, MutableMapping
from datetime import UTC, datetime
from importlib.metadata import entry_points
from random import getrandbits
from typing import Any, Final

import msgspec

from croupier.messages.calls import SERVICE
from croupier.messages.errors import RefusedError, clipped
from croupier.messages.requests import SettleBatchRequest, SettleStreamRequest
from croupier.messages.sizes import MAX_NAME_LENGTH
from croupier.server.logs import log
from croupier.server.settings import Settings
from croupier.server.standard_error import standard_error

REQUEST_ID: Final = "x-request-id"

_USABLE_ID = re.compile(r"[!-~]{1,128}")
_MAX_PATH_LENGTH = 256
_GRPC_ERRORS = ("UNKNOWN", "DEADLINE_EXCEEDED", "INTERNAL", "UNAVAILABLE")
_OTLP = "OTEL_EXPORTER_OTLP_"


class RequestContext(msgspec.Struct):
    """What the server knows of one call, or of one stream, while it serves it."""

    request_id: str | None
    """None if the caller sent no usable id, and the access log, round log and tracing are all off."""
    headers: Mapping[Any, Any]
    has_caller_left: Callable[[], bool]
    reserved_bytes: int = 0
    rule_set: str | None = None
    round_id: str | None = None
    bets: int = 0
    rounds: int = 0

    def note(self, request: Any) -> None:
        if type(request) is SettleBatchRequest:
            for round_ in request.rounds:
                self._note_round(round_)
        elif type(request) is SettleStreamRequest:
            self._note_round(request.round)
        elif table := getattr(request, "table", None):
            self.note_names(table.rule_set, getattr(request, "round_id", None))
            self.bets += _count_bets(request)

    def note_names(self, rule_set: str | None, round_id: str | None = None) -> None:
        """The names are not checked yet, so they may be of any length."""
        self.rule_set = clipped(rule_set, MAX_NAME_LENGTH) if rule_set else None
        self.round_id = clipped(round_id, MAX_NAME_LENGTH) if round_id else None

    def _note_round(self, round_: Any) -> None:
        """A batch or a stream has a rule set or a round id only if all its rounds share it."""
        rule_set = round_id = None
        if not isinstance(round_, RefusedError):
            rule_set, round_id = round_.table.rule_set, round_.round_id
            self.bets += _count_bets(round_)
        if self.rounds:
            rule_set = rule_set if rule_set == self.rule_set else None
            round_id = round_id if round_id == self.round_id else None
        self.note_names(rule_set, round_id)
        self.rounds += 1


def _count_bets(request: object) -> int:
    return len(getattr(request, "bets", None) or ()) + len(getattr(request, "carried", None) or ())


class Telemetry:
    """The access log and tracing. Each is off by default."""

    def __init__(self, settings: Settings) -> None:
        self._has_access_log, self._scheme = settings.access_log, "https" if settings.tls else "http"
        self._tracing = None
        if settings.otlp_protocol:
            try:
                from croupier.server.tracing import Tracing

                self._tracing = Tracing(settings.otlp_protocol)
            except Exception as error:  # The SDK's errors for a bad setting vary, and some quote the setting.
                log.warning("tracing is off", variable="OTEL_*", cause=type(error).__name__)
        self._needs_ids = bool(settings.access_log or settings.round_log or self._tracing)

    def request_id(self, offered: str) -> str | None:
        if offered and _USABLE_ID.fullmatch(offered := offered.strip(" \t")):
            return offered
        # An id is no secret, and this generator needs no system call.
        return f"{getrandbits(128):032x}" if self._needs_ids else None

    def record_http(
        self,
        context: RequestContext,
        call: str,
        method: str,
        route: str,
        path: str,
        status: int,
        seconds: float,
    ) -> None:
        trace_id = None
        if self._tracing:
            attributes: dict[str, Any] = _span_attributes(context) | {
                "http.request.method": method,
                "http.route": route,
                "http.response.status_code": status,
                "url.path": clipped(path, _MAX_PATH_LENGTH),
                "url.scheme": self._scheme,
            }
            error = str(status) if status >= 500 else None
            trace_id = self._tracing.add_span(
                f"{method} {route}", attributes, context.headers, seconds, error
            )
        if self._has_access_log:
            _log_access(context, "rest", call, status, seconds, trace_id)

    def record_grpc(self, context: RequestContext, call: str, code: str, seconds: float) -> None:
        trace_id = None
        if self._tracing:
            method, error = f"{SERVICE}/{call}", code if code in _GRPC_ERRORS else None
            attributes = _span_attributes(context) | {
                "rpc.system.name": "grpc",
                "rpc.method": method,
                "rpc.status_code": code,
            }
            trace_id = self._tracing.add_span(method, attributes, context.headers, seconds, error)
        if self._has_access_log:
            _log_access(context, "grpc", call, code, seconds, trace_id)

    def stop(self) -> None:
        if self._tracing:
            self._tracing.stop()


def _span_attributes(context: RequestContext) -> dict[str, Any]:
    return {
        "croupier.request_id": context.request_id,
        "croupier.rule_set": context.rule_set,
        "croupier.round_id": context.round_id,
        "croupier.bets": context.bets,
        "croupier.rounds": context.rounds or None,
    }


def _log_access(
    context: RequestContext, door: str, call: str, status: int | str, seconds: float, trace_id: str | None
) -> None:
    """The line is printed at any log level. It goes past structlog, which would take longer than the call."""
    entry = {
        "event": "call",
        "level": "info",
        "timestamp": datetime.now(UTC),
        "request_id": context.request_id,
        "door": door,
        "call": call,
        "status": status,
        "duration_ms": round(seconds * 1e6) / 1000,
        "rule_set": context.rule_set,
        "round_id": context.round_id,
        "bets": context.bets,
    }
    if context.rounds:
        entry["rounds"] = context.rounds
    if trace_id:
        entry["trace_id"] = trace_id
    line = msgspec.json.encode(entry)
    if not line.isascii():  # Some characters would end the line for a reader, or drive a terminal.
        line = json.dumps(json.loads(line), separators=(",", ":")).encode()
    standard_error.write(line + b"\n")


def prepare_otel_variables(environment: MutableMapping[str, str]) -> str | None:
    """Returns the protocol for spans, or None if tracing is off.

    Call this before FastAPI is imported, which makes OpenTelemetry read some variables even with tracing
    off. Platforms set them for every service, so none may stop this one.
    """
    stated = {name: environment.pop(name).strip() for name in list(environment) if name.startswith("OTEL_")}
    exporters = (stated.get("OTEL_TRACES_EXPORTER") or "otlp").lower()
    has_endpoint = stated.get(f"{_OTLP}TRACES_ENDPOINT") or stated.get(f"{_OTLP}ENDPOINT")
    if not has_endpoint or exporters == "none" or stated.get("OTEL_SDK_DISABLED", "").lower() == "true":
        return None
    if "otlp" not in exporters:
        log.warning("tracing is off", variable="OTEL_TRACES_EXPORTER", expected="otlp")
        return None
    # On import, OpenTelemetry raises if a propagator is not installed, and logs if a context is not.
    for name, group in (("OTEL_PROPAGATORS", "propagator"), ("OTEL_PYTHON_CONTEXT", "context")):
        installed = {"", "none", *entry_points(group=f"opentelemetry_{group}").names}
        if not installed.issuperset(map(str.strip, stated.get(name, "").split(","))):
            log.warning("a variable is ignored", variable=name, expected=f"an installed {group}")
            del stated[name]
    # The standard counts an empty variable as unset, but the SDK does not always.
    environment.update({name: value for name, value in stated.items() if value})
    protocol = stated.get(f"{_OTLP}TRACES_PROTOCOL") or stated.get(f"{_OTLP}PROTOCOL") or ""
    return "grpc" if protocol.lower() == "grpc" else "http/protobuf"
