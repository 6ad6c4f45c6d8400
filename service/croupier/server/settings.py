"""How a server is set up."""

from dataclasses import dataclass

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

    def address(self, port: int) -> str:
        return f"[{self.host}]:{port}" if ":" in self.host else f"{self.host}:{port}"
