"""The certificates that both doors use."""

import ssl
from dataclasses import dataclass
from pathlib import Path

from croupier.server.errors import StartupError


@dataclass(frozen=True)
class Tls:
    cert: Path
    key: Path
    client_ca: Path | None
    """When set, every client must show a certificate that this authority signed."""

    def context(self) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        try:
            # An empty password fails on an encrypted key, where none would prompt on the terminal.
            context.load_cert_chain(self.cert, self.key, password="")
        except OSError as error:
            pair = f"--tls-cert {self.cert} and --tls-key {self.key}"
            raise StartupError(f"{pair} are not a matching, unencrypted PEM pair: {error}") from None
        if self.client_ca is not None:
            context.verify_mode = ssl.CERT_REQUIRED
            try:
                context.load_verify_locations(self.client_ca)
            except OSError as error:
                raise StartupError(
                    f"--tls-client-ca {self.client_ca} is not a PEM certificate: {error}"
                ) from None
        return context


def load_tls(cert: Path | None, key: Path | None, client_ca: Path | None) -> Tls | None:
    if cert is None and key is None and client_ca is None:
        return None
    if cert is None or key is None:
        raise StartupError("TLS needs both --tls-cert and --tls-key.")
    tls = Tls(cert, key, client_ca)
    tls.context()  # A bad file stops start-up here, before any port is open.
    return tls
