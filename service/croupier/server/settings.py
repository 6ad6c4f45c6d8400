"""How a server is set up."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from croupier.server.access import ApiKeys
from croupier.server.errors import StartupError
from croupier.server.tls import Tls


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Times are in seconds. `croupier serve --help` explains each setting and holds its default."""

    host: str
    http_port: int
    grpc_port: int
    workers: int
    api_keys: ApiKeys | None
    tls: Tls | None
    cors_origins: tuple[str, ...]
    shutdown_delay: float
    shutdown_grace: float
    client_timeout: float
    max_requests: int
    max_streams: int
    max_buffered_mib: int
    max_connection_age: float | None
    log_level: str
    access_log: bool
    round_log: Path | None
    round_log_file_mib: int
    otlp_protocol: str | None
    """How spans are sent, or None if tracing is off."""

    def address(self, port: int) -> str:
        return f"[{self.host}]:{port}" if ":" in self.host else f"{self.host}:{port}"


def otlp_protocol_in(environment: Mapping[str, str]) -> str | None:
    """Only whether and how to trace is read here. OpenTelemetry's SDK reads its other variables."""

    def first(*names: str) -> str:
        return next(filter(None, (environment.get(f"OTEL_{name}", "").strip().lower() for name in names)), "")

    endpoint = first("EXPORTER_OTLP_TRACES_ENDPOINT", "EXPORTER_OTLP_ENDPOINT")
    exporter = first("TRACES_EXPORTER") or "otlp"
    protocol = first("EXPORTER_OTLP_TRACES_PROTOCOL", "EXPORTER_OTLP_PROTOCOL") or "http/protobuf"
    if not endpoint or exporter == "none" or first("SDK_DISABLED") == "true":
        return None
    if "otlp" not in exporter.replace(",", " ").split():
        raise StartupError(f"OTEL_TRACES_EXPORTER is otlp or none, not {exporter!r}.")
    if protocol not in ("http/protobuf", "grpc"):
        raise StartupError(f"OTEL_EXPORTER_OTLP_PROTOCOL is http/protobuf or grpc, not {protocol!r}.")
    if protocol != "grpc" and not endpoint.startswith(("http://", "https://")):
        raise StartupError("OTEL_EXPORTER_OTLP_ENDPOINT is a URL such as http://collector:4318.")
    return protocol
