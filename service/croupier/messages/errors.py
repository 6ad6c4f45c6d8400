"""Violations, and the errors that refuse a request."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any, Final

from msgspec import Struct

from croupier.messages.vocabulary import Reason

MAX_VIOLATIONS: Final = 100
_ECHO_LENGTH = 48


class Violation(Struct, frozen=True, gc=False):
    """Something wrong with a request or a bet. `reason` is a stable code; `message` may change."""

    field: str
    reason: str
    message: str

    def __str__(self) -> str:
        return f"{self.field}: {self.message}" if self.field else self.message


class CroupierError(Exception):
    """The root of every error that a call can raise, in process or through a client."""

    request_id: str | None = None
    """The call's `X-Request-Id`, where a client knows it."""


class RefusedError(CroupierError):
    """The request is faulty, and nothing was settled. Sending it again will not help."""

    def __init__(self, violations: Iterable[Violation]) -> None:
        self.violations = list(islice(violations, MAX_VIOLATIONS))
        super().__init__(self.violations)

    def __str__(self) -> str:
        first, *others = self.violations
        return f"{first} ({first.reason}{f', and {len(others)} more' if others else ''})"


def violation(field: str, reason: Reason, message: str) -> Violation:
    """Build a violation whose reason the type checker has seen. Readers accept any, as more may be added."""
    return Violation(field, reason, message)


def refusal(field: str, reason: Reason, message: str) -> RefusedError:
    return RefusedError([Violation(field, reason, message)])


def refuse_any(violations: Iterable[Violation]) -> None:
    if found := list(islice(violations, MAX_VIOLATIONS)):
        raise RefusedError(found)


def or_refusal(step: Callable[..., Any], *arguments: object) -> Any:
    """The step's result or, in its place, its refusal: one round must not stop a batch or a stream."""
    try:
        return step(*arguments)
    except RefusedError as error:
        # A copy, because the original's traceback would keep the whole round alive.
        return type(error)(error.violations)


def clipped(text: str, length: int = _ECHO_LENGTH) -> str:
    return text if len(text) <= length else f"{text[:length]}..."


def quoted(text: str) -> str:
    """A caller's text as a message may echo it: short, with control characters escaped."""
    return repr(clipped(text))


def field_path(path: str, key: str) -> str:
    """The path of `key`, which a caller may have chosen, inside the object at `path`."""
    name = quoted(key)[1:-1]
    return f"{path}.{name}" if path else name


def listing(names: Sequence[str], most: int = 4) -> str:
    shown = ", ".join(names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"
