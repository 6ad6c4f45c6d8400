"""Opens the ports."""

import os
import socket
from dataclasses import replace

from croupier.server.errors import StartupError
from croupier.server.settings import Settings


def listen(settings: Settings, door: str, port: int, *, shared: bool = False) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server(
            (settings.host, port), family=family, reuse_port=shared, dualstack_ipv6=settings.host == "::"
        )
    except (OSError, TypeError) as error:  # A host name that cannot be encoded is a TypeError.
        code = getattr(error, "errno", None) or 0
        cause = os.strerror(code) if code > 0 else "No such host"
        raise StartupError(f"Cannot listen for {door} on {settings.address(port)}: {cause}.") from None


def claim_ports(settings: Settings) -> Settings:
    """Prove that nobody else has either port, and make the host and any port 0 definite.

    Workers share their ports, and would as readily share them with another server.
    """
    with (
        listen(settings, "HTTP", settings.http_port) as http,
        listen(settings, "gRPC", settings.grpc_port) as grpc,
    ):
        host, http_port = http.getsockname()[:2]
        return replace(settings, host=host, http_port=http_port, grpc_port=grpc.getsockname()[1])
