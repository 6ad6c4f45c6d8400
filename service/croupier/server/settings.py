"""How a server is set up."""

from dataclasses import dataclass
from pathlib import Path

from croupier.server.access import ApiKeys
from croupier.server.tls import Tls


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Times are in seconds. `croupier serve --help` explains each setting and holds its default."""

    host: str
    http_port: int
    grpc_port: int
    workers: int
    api_keys: ApiKeys | None
    allow_anonymous: bool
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
    round_log_file_minutes: float
    round_log_sync: bool
    round_log_timeout: float
    otlp_protocol: str | None = None
    """How spans are sent, or None if tracing is off. The OTEL_* variables decide it."""

    def address(self, port: int) -> str:
        return f"[{self.host}]:{port}" if ":" in self.host else f"{self.host}:{port}"
