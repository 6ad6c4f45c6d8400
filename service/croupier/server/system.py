"""What a server asks of the operating system: its ports, its signals and the size of its memory."""

import mmap
import os
import signal
import socket
import sys
from dataclasses import replace

import psutil

from croupier.server.settings import Settings, StartupError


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


def stop_signals() -> list[signal.Signals]:
    """The signals that start a graceful shutdown. Under `nohup`, a hang-up stays ignored."""
    hang_up = [] if signal.getsignal(signal.SIGHUP) is signal.SIG_IGN else [signal.SIGHUP]
    return [signal.SIGTERM, signal.SIGINT, *hang_up]


class ResidentMemory:
    """Measures this process even after a flood of connections has taken every file descriptor."""

    def __init__(self) -> None:
        # On Linux, psutil would open this file for each reading. Elsewhere it needs no file.
        self._statm = os.open("/proc/self/statm", os.O_RDONLY) if sys.platform == "linux" else None

    def size(self) -> int:
        """In bytes."""
        if self._statm is None:
            return psutil.Process().memory_info().rss
        return int(os.pread(self._statm, 256, 0).split()[1]) * mmap.PAGESIZE
