"""Everything that a call can raise."""

from croupier.api.errors import Violation


class CroupierError(Exception):
    """The root of the tree."""


class RefusedError(CroupierError):
    """The request is faulty, and nothing was settled. Sending it again will not help."""

    def __init__(self, violations: list[Violation]) -> None:
        super().__init__(violations)
        self.violations = violations

    def __str__(self) -> str:
        first, *others = self.violations
        return f"{first} ({first.reason}{f', and {len(others)} more' if others else ''})"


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
