"""Violations, and the errors that refuse a request."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

from msgspec import Struct

from croupier.game.messages.sizes import (
    MAX_BETS,
    MAX_NAME_LENGTH,
    MAX_REQUEST_BYTES,
    MAX_ROUNDS,
    MAX_VIOLATIONS,
)
from croupier.game.messages.vocabulary import Reason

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


class TooManyBetsError(RefusedError):
    """A limit on the whole request, so it refuses a batch and not merely one of its rounds."""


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


def too_long(field: str, text: str, most: int = MAX_NAME_LENGTH) -> Violation:
    return violation(field, "TOO_LARGE", f"This has {len(text):,} characters; the most is {most}.")


def request_too_large() -> RefusedError:
    message = f"A request is at most {MAX_REQUEST_BYTES // 2**20} MiB. Split the round by player."
    return refusal("", "TOO_LARGE", message)


def too_many_bets(field: str) -> RefusedError:
    message = (
        f"A request holds at most {MAX_BETS:,} bets, and an announced bet counts once for each of its spots. "
        "Split the round by player."
    )
    return TooManyBetsError([violation(field, "TOO_LARGE", message)])


def too_many_rounds() -> RefusedError:
    return refusal("rounds", "TOO_LARGE", f"A batch holds at most {MAX_ROUNDS:,} rounds.")


def too_many_values() -> RefusedError:
    message = f"The request holds more values than {MAX_BETS:,} bets in {MAX_ROUNDS:,} rounds can need."
    return refusal("", "TOO_LARGE", message)


def clipped(text: str, length: int = _ECHO_LENGTH) -> str:
    return text if len(text) <= length else f"{text[:length]}..."


def quoted(text: str) -> str:
    """A caller's text as a message may echo it: short, with control characters escaped."""
    return repr(clipped(text))


def member(path: str, key: str) -> str:
    """The path of `key`, which a caller may have chosen, inside the object at `path`."""
    name = quoted(key)[1:-1]
    return f"{path}.{name}" if path else name
