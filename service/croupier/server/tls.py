"""The certificates that both doors use."""

import os
import ssl
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from croupier.server.errors import StartupError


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


def load_tls(cert: Path | None, key: Path | None, client_ca: Path | None) -> Tls | None:
    """A bad file stops start-up here, before any port is open."""
    if cert is None and key is None and client_ca is None:
        return None
    if cert is None or key is None:
        raise StartupError("TLS needs both --tls-cert and --tls-key.")
    fault = "Cannot read a certificate or key"
    try:
        tls = Tls(cert.read_bytes(), key.read_bytes(), key, client_ca.read_bytes() if client_ca else None)
        fault = f"--tls-cert {cert} and --tls-key {key} are not a matching, unencrypted PEM pair"
        tls.identify(ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
        fault = f"--tls-client-ca {client_ca} is not a PEM certificate"
        tls.context()
    except (OSError, ValueError) as error:
        raise StartupError(f"{fault}: {error}") from None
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
