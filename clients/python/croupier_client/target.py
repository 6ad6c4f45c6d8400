"""A client's URL, key and TLS files, and the options of one call."""

import os
import re
import ssl
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TypedDict
from urllib.parse import urlsplit

from croupier_client.errors import REQUEST_ID

_SCHEMES = ("http", "https", "grpc", "grpcs")
_LONGEST_TIMEOUT = 86_400
# A header must suit both doors, and may not be one that frames a message.
_HEADER_NAME = re.compile(r"[a-z0-9_.-]+")
_RESERVED_HEADER = re.compile(r"content-.*|grpc-.*|.*-bin|connection|host|te|transfer-encoding|upgrade")
_HEADER_VALUE = re.compile(r"[ -~]*")
_REQUEST_ID = re.compile(r"[!-~]{1,128}")


class CallOptions(TypedDict, total=False):
    """The keyword arguments that every call takes."""

    timeout: float | None
    """Seconds for each attempt, in place of the client's."""
    headers: Mapping[str, str] | None
    """Extra HTTP headers, or gRPC metadata."""
    request_id: str | None
    """Names the call in the server's logs and traces, and on its error. 1 to 128 visible ASCII characters."""


@dataclass(slots=True)
class Terms:
    """How one call is sent."""

    timeout: float
    headers: dict[str, str] = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Tls:
    """PEM files: an authority to trust in place of the system's, and an identity for mutual TLS."""

    ca: str | PathLike[str] | None = None
    cert: str | PathLike[str] | None = None
    key: str | PathLike[str] | None = None

    def __post_init__(self) -> None:
        # The repr, and the error for a missing file, would show a private key that was given as a path.
        if any("-----BEGIN" in str(path) for path in (self.ca, self.cert, self.key)):
            raise ValueError("Tls takes the paths of PEM files, and not their contents.")

    def context(self) -> ssl.SSLContext:
        try:
            context = ssl.create_default_context(cafile=self.ca)
            if self.cert:
                context.load_cert_chain(self.cert, self.key, password="")
        except OSError as error:
            raise ValueError(f"Cannot load {self}: {error}") from None
        return context

    def pems(self) -> tuple[bytes | None, bytes | None, bytes | None]:
        """The authorities, the key and the certificate."""
        ca, key, cert = (Path(path).read_bytes() if path else None for path in (self.ca, self.key, self.cert))
        return ca or _system_authorities(), key or cert, cert


def _system_authorities() -> bytes | None:
    """The system's authorities, and those in gRPC's own variable. Left alone, gRPC would use its bundle."""
    system = ssl.get_default_verify_paths()
    hashed = Path(system.capath).glob("????????.[0-9]") if system.capath else ()
    paths = (system.cafile, os.environ.get("GRPC_DEFAULT_SSL_ROOTS_FILE_PATH"), *hashed)
    return b"\n".join(Path(path).read_bytes() for path in paths if path and os.access(path, os.R_OK)) or None


@dataclass(frozen=True)
class Target:
    url: str
    api_key: str | None = field(repr=False)
    tls: Tls | None
    timeout: float

    def __post_init__(self) -> None:
        _check_url(self.url)
        if self.tls and not self.is_secure:
            raise ValueError(f"TLS settings need a URL that starts with {urlsplit(self.url).scheme}s://.")
        if self.api_key and not re.fullmatch(r"[!-~]+", self.api_key.strip()):
            raise ValueError("An API key is printable ASCII with no spaces.")
        _check_timeout(self.timeout)
        if self.tls:
            self.tls.context()  # A bad file fails here, and alike for both doors.

    @cached_property
    def is_grpc(self) -> bool:
        return urlsplit(self.url).scheme.startswith("grpc")

    @property
    def is_secure(self) -> bool:
        return urlsplit(self.url).scheme.endswith("s")

    def terms(
        self,
        *,
        timeout: float | None = None,
        headers: Mapping[str, str] | None = None,
        request_id: str | None = None,
    ) -> Terms:
        """The settings of one call: its own options, or else the client's."""
        if timeout is not None:
            _check_timeout(timeout)
        sent = {"authorization": f"Bearer {self.api_key.strip()}"} if self.api_key else {}
        if headers:
            sent.update(_header(name, value) for name, value in headers.items())
        if request_id is not None:
            if not isinstance(request_id, str) or not _REQUEST_ID.fullmatch(request_id):
                raise ValueError("A request id is a string of 1 to 128 visible ASCII characters.")
            sent[REQUEST_ID] = request_id
        return Terms(timeout or self.timeout, sent)


def _check_url(url: str) -> None:
    """Errors name the URL, so one that could hold a secret is refused, and is not repeated."""
    # A password with a slash in it moves the @ into the path, so the whole URL is searched.
    if "@" in url:
        raise ValueError("The URL may not hold a user name or a password. Give the API key separately.")
    with suppress(ValueError):  # urllib's message would quote the part that it cannot read.
        parts = urlsplit(url)
        if parts.scheme in _SCHEMES and parts.hostname and parts.port != 0 and not re.search("[?#]", url):
            return
    raise ValueError(
        "The URL must be like http://127.0.0.1:8080 or grpc://127.0.0.1:50051, with at most a path after it."
    )


def _check_timeout(timeout: float) -> None:
    if not 0 < timeout <= _LONGEST_TIMEOUT:
        raise ValueError(f"The timeout must be above 0, and at most {_LONGEST_TIMEOUT} seconds.")


def _header(name: str, value: str) -> tuple[str, str]:
    name = name.lower()
    if not _HEADER_NAME.fullmatch(name):
        raise ValueError("A header's name is ASCII letters, digits, '-', '_' and '.'.")
    if _RESERVED_HEADER.fullmatch(name):
        raise ValueError(f"The header {name} is reserved by HTTP or gRPC.")
    if not isinstance(value, str) or not _HEADER_VALUE.fullmatch(value.strip()):
        raise ValueError(f"The header {name} must be a string of printable ASCII.")
    return name, value.strip()
