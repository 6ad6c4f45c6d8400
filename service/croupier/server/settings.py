"""How a server is set up, and the checks of the settings that name keys, origins and certificates."""

import os
import re
import ssl
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

_KEY = re.compile(r"[!-~]+")
_ORIGIN = re.compile(r"\*|[a-z][a-z0-9+.-]*://([a-z0-9_.-]+|\[[0-9a-f:]+\])(:[0-9]+)?")

_LOOPBACK_OF = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class StartupError(Exception):
    """The server cannot start. The message is one line for the operator."""


@dataclass(frozen=True)
class Tls:
    """The PEM files are read once, so that a replacement worker never meets a half-finished rotation."""

    cert: bytes
    key: bytes = field(repr=False)
    key_path: Path
    client_ca: bytes | None
    """When set, every client must show a certificate that this authority signed."""

    def context(self) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.identify(context)
        if self.client_ca is not None:
            context.verify_mode = ssl.CERT_REQUIRED
            context.load_verify_locations(cadata=self.client_ca.decode("ascii", "ignore"))
        return context

    def identify(self, context: ssl.SSLContext) -> None:
        with _as_path(self.cert) as cert, _as_path(self.key) as key:
            # An empty password fails on an encrypted key, where none would prompt on the terminal.
            context.load_cert_chain(cert, key, password="")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Times are in seconds. `croupier serve --help` explains each setting and holds its default."""

    host: str
    http_port: int
    grpc_port: int
    workers: int
    api_keys: tuple[str, ...] = field(repr=False)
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


def load_tls(cert: Path | None, key: Path | None, client_ca: Path | None) -> Tls | None:
    """A bad file stops start-up here, before any port is open."""
    if cert is None and key is None and client_ca is None:
        return None
    if cert is None or key is None:
        raise StartupError("TLS needs both --tls-cert and --tls-key.")
    cause = "Cannot read a certificate or key"
    try:
        tls = Tls(cert.read_bytes(), key.read_bytes(), key, client_ca.read_bytes() if client_ca else None)
        cause = f"--tls-cert {cert} and --tls-key {key} are not a matching, unencrypted PEM pair"
        tls.identify(ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
        cause = f"--tls-client-ca {client_ca} is not a PEM certificate"
        tls.context()
    except (OSError, ValueError) as error:
        raise StartupError(f"{cause}: {error}") from None
    return tls


@contextmanager
def _as_path(content: bytes) -> Iterator[str]:
    """`ssl` loads a key only from a path. A pipe gives it one without putting the key on a disk."""
    reader, writer = os.pipe()

    def feed() -> None:
        with os.fdopen(writer, "wb") as pipe:
            pipe.write(content)

    with ThreadPoolExecutor(1) as feeder, os.fdopen(reader):
        feeder.submit(feed)
        yield f"/dev/fd/{reader}"


def load_api_keys(listed: str | None, file: Path | None) -> tuple[str, ...]:
    keys = [] if listed is None else _checked_keys(listed.split(","), "--api-keys")
    if file is not None:
        try:
            lines = file.read_text(encoding="utf-8-sig").splitlines()
        except (OSError, UnicodeDecodeError) as error:
            cause = error.strerror if isinstance(error, OSError) else "It is not UTF-8 text"
            raise StartupError(f"--api-keys-file {file}: {cause}.") from None
        keys += _checked_keys(
            (line for line in lines if not line.lstrip().startswith("#")), f"--api-keys-file {file}"
        )
    return tuple(keys)


def _checked_keys(entries: Iterable[str], source: str) -> list[str]:
    keys = [entry.strip() for entry in entries if entry.strip()]
    if not keys:
        raise StartupError(f"{source} holds no key. Add one, or leave the setting out to run without keys.")
    if not all(_KEY.fullmatch(key) for key in keys):
        raise StartupError(f"{source}: a key must be printable ASCII with no spaces.")
    return keys


def parse_origins(listed: str | None) -> tuple[str, ...]:
    origins = [
        entry.strip().lower().removesuffix("/") for entry in (listed or "").split(",") if entry.strip()
    ]
    for origin in origins:
        if not _ORIGIN.fullmatch(origin):
            name = "an entry with a user name" if "@" in origin else repr(origin)  # It may hold a password.
            raise StartupError(f"--cors-origins: {name} is not an origin such as https://game.example.")
    # A browser never sends its scheme's default port.
    return tuple(re.sub(r"^(https://.*):443$|^(http://.*):80$", r"\1\2", origin) for origin in origins)


def reachable(host: str) -> str:
    """The address at which a server that listens on `host` is reached from its own machine."""
    return _LOOPBACK_OF.get(host, host)


def probing_context() -> ssl.SSLContext:
    # A probe sends no secret, and the server's certificate rarely names loopback, so it is not verified.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context
