"""Where a client connects, and how it proves who it is."""

import re
import ssl
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from urllib.parse import urlsplit

_SCHEMES = ("http", "https", "grpc", "grpcs")
_LONGEST_TIMEOUT = 86_400


@dataclass(frozen=True, kw_only=True)
class Tls:
    """PEM files: an authority to trust in place of the system's, and an identity for mutual TLS."""

    ca: str | PathLike[str] | None = None
    cert: str | PathLike[str] | None = None
    key: str | PathLike[str] | None = None

    def context(self) -> ssl.SSLContext:
        try:
            context = ssl.create_default_context(cafile=self.ca)
            if self.cert:
                context.load_cert_chain(self.cert, self.key, password="")
        except OSError as error:
            raise ValueError(f"Cannot load {self}: {error}") from None
        return context

    def pems(self) -> tuple[bytes | None, bytes | None, bytes | None]:
        """The authority, the key and the certificate."""
        ca, key, cert = (Path(path).read_bytes() if path else None for path in (self.ca, self.key, self.cert))
        return ca, key or cert, cert


@dataclass(frozen=True)
class Target:
    url: str
    api_key: str | None = field(repr=False)
    tls: Tls | None
    timeout: float

    def __post_init__(self) -> None:
        parts = urlsplit(self.url)
        if parts.scheme not in _SCHEMES or not parts.hostname or parts.port == 0:
            raise ValueError("The URL must be like http://127.0.0.1:8080 or grpc://127.0.0.1:50051.")
        if self.tls and not self.is_secure:
            raise ValueError(f"TLS settings need a URL that starts with {parts.scheme}s://.")
        if self.api_key and not re.fullmatch(r"[!-~]+", self.api_key.strip()):
            raise ValueError("An API key is printable ASCII with no spaces.")
        if not 0 < self.timeout <= _LONGEST_TIMEOUT:
            raise ValueError(f"The timeout must be above 0, and at most {_LONGEST_TIMEOUT} seconds.")
        if self.tls:
            self.tls.context()  # A bad file fails here, and alike for both doors.

    @property
    def is_grpc(self) -> bool:
        return urlsplit(self.url).scheme.startswith("grpc")

    @property
    def is_secure(self) -> bool:
        return urlsplit(self.url).scheme.endswith("s")

    @property
    def headers(self) -> dict[str, str]:
        return {"authorization": f"Bearer {self.api_key.strip()}"} if self.api_key else {}
