"""Everything that a call can raise."""

from croupier.game.errors import CroupierError as CroupierError
from croupier.game.errors import RefusedError as RefusedError


class AuthenticationError(CroupierError):
    """The server wants an API key, or another one."""


class NoAnswerError(CroupierError):
    """The server is out of reach, or the connection broke. Every call but draw_spin is safe to repeat."""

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
