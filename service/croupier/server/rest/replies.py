"""The outcome of a call as an HTTP reply: a JSON answer, or a problem as in RFC 9457."""

from collections.abc import Sequence
from http import HTTPStatus
from typing import Final, NamedTuple

from croupier.messages import json_codec
from croupier.messages.answers import Problem
from croupier.messages.errors import RefusedError, Violation, refusal
from croupier.server import metrics
from croupier.server.dispatch import Failure, Outcome

Headers = tuple[tuple[bytes, bytes], ...]

JSON: Final[Headers] = ((b"content-type", b"application/json"),)
_RETRY: Headers = ((b"retry-after", b"1"),)


class Reply(NamedTuple):
    status: int
    headers: Headers
    body: bytes


def problem(status: int, detail: str, violations: Sequence[Violation] = (), headers: Headers = ()) -> Reply:
    content = Problem("about:blank", HTTPStatus(status).phrase, status, detail, list(violations))
    return Reply(
        status, ((b"content-type", b"application/problem+json"), *headers), json_codec.encode(content)
    )


OTHER_ORIGIN: Final = problem(
    403, "A page from another origin may not call this server. To allow it, list it in --cors-origins."
)
FAILURES: Final = {
    Failure.NO_KEY: problem(401, Failure.NO_KEY.value, headers=((b"www-authenticate", b"Bearer"),)),
    Failure.OVERLOADED: problem(503, Failure.OVERLOADED.value, headers=_RETRY),
    Failure.NOT_LOGGED: problem(503, Failure.NOT_LOGGED.value, headers=_RETRY),
    Failure.INTERNAL: problem(500, Failure.INTERNAL.value),
    # This reply is counted, but nobody receives it. 499 is nginx's code for a client that left.
    Failure.CALLER_LEFT: Reply(499, (), b""),
}


def reply_to(outcome: Outcome, content_type: Headers = JSON, refusal_status: int = 422) -> Reply:
    if isinstance(outcome, bytes):
        return Reply(200, content_type, outcome)
    if isinstance(outcome, Failure):
        return FAILURES[outcome]
    status = 400 if isinstance(outcome, json_codec.NotJsonError) else refusal_status
    return problem(status, str(outcome.violations[0]), outcome.violations)


def refuse_unread(refusal: RefusedError, status: int, headers: Headers = ()) -> Reply:
    """Counts and answers a refusal that the door makes itself, of a request that never reaches dispatch."""
    metrics.count_violations(refusal.violations)
    return problem(status, str(refusal.violations[0]), refusal.violations, headers)


def compressed_body() -> RefusedError:
    return refusal(
        "", "MALFORMED", "The body must be plain JSON. Send it uncompressed, with no Content-Encoding."
    )
