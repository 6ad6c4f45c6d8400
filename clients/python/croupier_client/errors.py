"""The errors that a call can raise."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from croupier.messages.errors import CroupierError as CroupierError
from croupier.messages.errors import RefusedError as RefusedError

REQUEST_ID = "x-request-id"


class AuthenticationError(CroupierError):
    """The server wants an API key, or another one."""


class NoAnswerError(CroupierError):
    """The server is out of reach, or the connection broke. All but an unseeded draw is safe to repeat."""

    retry_after: float | None = None
    """The seconds that the server asked the caller to wait, if it did."""


class TimedOutError(NoAnswerError):
    """No answer came within the timeout."""


class OverloadedError(NoAnswerError):
    """The server is at capacity, and shed the request."""


class UnexpectedAnswerError(CroupierError):
    """Something answered, but not as Croupier does, or not to this request. Check the URL and any proxy."""


class ForkedError(CroupierError):
    """This process was forked while gRPC's threads were running, so it cannot use gRPC. Nothing was sent."""


def identify(error: CroupierError, headers: Mapping[str, str]) -> CroupierError:
    """Gives an error its call's request id, so that the call can be found in the server's logs."""
    if (request_id := headers.get(REQUEST_ID)) and error.request_id is None:
        error.request_id = request_id
        error.add_note(f"Request id: {request_id!r:.200}")
    return error


@contextmanager
def identifying(sent_headers: Mapping[str, str]) -> Iterator[None]:
    """Give an error the request id that was sent, unless the server's answer gave it one."""
    try:
        yield
    except CroupierError as error:
        identify(error, sent_headers)
        raise
