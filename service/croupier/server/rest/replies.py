"""JSON answers and RFC 9457 problems, ready to send."""

from collections.abc import Sequence
from http import HTTPStatus
from typing import Final, NamedTuple

from croupier.api import json_codec
from croupier.api.problem import Problem
from croupier.game.errors import RefusedError, Violation
from croupier.server import metrics
from croupier.server.access import OTHER_ORIGIN, UNAUTHENTICATED
from croupier.server.admission import OVERLOADED
from croupier.server.evidence import FAILED, UNLOGGED
from croupier.server.visit import REQUEST_ID, Visit

Headers = tuple[tuple[bytes, bytes], ...]

REQUEST_ID_HEADER: Final = REQUEST_ID.encode()
JSON: Final[Headers] = ((b"content-type", b"application/json"),)


class Reply(NamedTuple):
    status: int
    headers: Headers
    body: bytes


def problem(status: int, detail: str, violations: Sequence[Violation] = (), headers: Headers = ()) -> Reply:
    content = Problem("about:blank", HTTPStatus(status).phrase, status, detail, list(violations))
    return Reply(
        status, ((b"content-type", b"application/problem+json"), *headers), json_codec.encode(content)
    )


def refused(error: RefusedError, status: int = 422, headers: Headers = ()) -> Reply:
    metrics.count_violations(error.violations)
    return problem(status, str(error.violations[0]), error.violations, headers)


def id_header(visit: Visit) -> tuple[bytes, bytes]:
    return REQUEST_ID_HEADER, visit.request_id.encode()


NO_KEY: Final = problem(401, UNAUTHENTICATED, headers=((b"www-authenticate", b"Bearer"),))
FORBIDDEN: Final = problem(403, OTHER_ORIGIN)
SHED: Final = problem(503, OVERLOADED, headers=((b"retry-after", b"1"),))
NOT_LOGGED: Final = problem(503, UNLOGGED, headers=((b"retry-after", b"1"),))
FAULT: Final = problem(500, FAILED)
