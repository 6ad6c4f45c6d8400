"""Who may call: bearer API keys, and the origins that browsers may call from."""

import hmac
import re
from collections.abc import Collection, Iterable, Mapping
from hashlib import sha256
from pathlib import Path

from croupier.server.errors import StartupError

UNAUTHENTICATED = "Send a valid API key as 'Authorization: Bearer KEY'."
OTHER_ORIGIN = "A page from another origin may not call this server. To allow it, list it in --cors-origins."

_KEY = re.compile(r"[!-~]+")
_ORIGIN = re.compile(r"\*|[a-z][a-z0-9+.-]*://([a-z0-9_.-]+|\[[0-9a-f:]+\])(:[0-9]+)?")


class ApiKeys:
    def __init__(self, keys: Iterable[str]) -> None:
        # Digests are all one length, so comparing them reveals nothing of a key's.
        self._digests = [sha256(key.encode()).digest() for key in keys]

    def admit(self, authorization: bytes) -> bool:
        scheme, _, key = authorization.strip().partition(b" ")
        offered = sha256(key.strip()).digest()
        matches = [hmac.compare_digest(offered, digest) for digest in self._digests]
        return any(matches) and scheme.lower() == b"bearer"


def load_api_keys(listed: str | None, file: Path | None) -> ApiKeys | None:
    keys = [] if listed is None else _checked(listed.split(","), "--api-keys")
    if file is not None:
        try:
            lines = file.read_text(encoding="utf-8-sig").splitlines()
        except (OSError, UnicodeDecodeError) as error:
            cause = error.strerror if isinstance(error, OSError) else "It is not UTF-8 text"
            raise StartupError(f"--api-keys-file {file}: {cause}.") from None
        keys += _checked(
            (line for line in lines if not line.lstrip().startswith("#")), f"--api-keys-file {file}"
        )
    return ApiKeys(keys) if keys else None


def _checked(entries: Iterable[str], source: str) -> list[str]:
    keys = [entry.strip() for entry in entries if entry.strip()]
    if not keys:
        raise StartupError(f"{source} holds no key. Add one, or leave the setting out to run without keys.")
    if not all(_KEY.fullmatch(key) for key in keys):
        raise StartupError(f"{source}: a key must be printable ASCII with no spaces.")
    return keys


def is_from_another_site(headers: Mapping[bytes, bytes], allowed_origins: Collection[str]) -> bool:
    """A browser lets any page send a POST to any server, so a server with no keys must check the sender."""
    site, origin = headers.get(b"sec-fetch-site"), headers.get(b"origin")
    if site in (b"same-origin", b"none") or not (site or origin):
        return False
    if "*" in allowed_origins or (origin or b"").decode("latin-1") in allowed_origins:
        return False
    # Browsers send Sec-Fetch-Site only to loopback and over HTTPS.
    return bool(site) or (origin or b"").partition(b"://")[2].lower() != headers.get(b"host", b"?").lower()


def parse_origins(listed: str | None) -> tuple[str, ...]:
    origins = [
        entry.strip().lower().removesuffix("/") for entry in (listed or "").split(",") if entry.strip()
    ]
    for origin in origins:
        if not _ORIGIN.fullmatch(origin):
            raise StartupError(f"--cors-origins: {origin!r} is not an origin such as https://game.example.")
    # A browser never sends its scheme's default port.
    return tuple(re.sub(r"^(https://.*):443$|^(http://.*):80$", r"\1\2", origin) for origin in origins)
