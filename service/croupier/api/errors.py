"""How a request is refused."""

from collections.abc import Iterable
from itertools import islice

from msgspec import Struct

from croupier.api.sizes import MAX_BETS, MAX_REQUEST_BYTES, MAX_ROUNDS, MAX_VIOLATIONS
from croupier.api.vocabulary import Reason

_ECHO_LENGTH = 48


class Violation(Struct, frozen=True, gc=False):
    """Something wrong with a request or a bet.

    `field` is a path such as `bets[2].position`, and `reason` a stable code such as `NOT_ON_LAYOUT`.
    `message` is for people, and its wording may change.
    """

    field: str
    reason: str
    message: str

    def __str__(self) -> str:
        return f"{self.field}: {self.message}" if self.field else self.message


class RefusalError(Exception):
    """The request has no safe answer, and nothing was settled."""

    def __init__(self, violations: Iterable[Violation]) -> None:
        self.violations = list(islice(violations, MAX_VIOLATIONS))
        super().__init__(self.violations)

    def __str__(self) -> str:
        return str(self.violations[0])


class TooManyBetsError(RefusalError):
    """A limit on the whole request, so it refuses a batch and not merely one of its rounds."""


def violation(field: str, reason: Reason, message: str) -> Violation:
    """Build a violation whose reason the type checker has seen. Readers accept any, as more may be added."""
    return Violation(field, reason, message)


def refusal(field: str, reason: Reason, message: str) -> RefusalError:
    return RefusalError([Violation(field, reason, message)])


def refuse_any(violations: Iterable[Violation]) -> None:
    error = RefusalError(violations)
    if error.violations:
        raise error


def request_too_large() -> RefusalError:
    message = f"A request is at most {MAX_REQUEST_BYTES // 2**20} MiB. Split the round by player."
    return refusal("", "TOO_LARGE", message)


def too_many_bets(field: str) -> RefusalError:
    message = (
        f"A request holds at most {MAX_BETS:,} bets, and an announced bet counts once for each of its spots. "
        "Split the round by player."
    )
    return TooManyBetsError([violation(field, "TOO_LARGE", message)])


def too_many_rounds() -> RefusalError:
    return refusal("rounds", "TOO_LARGE", f"A batch holds at most {MAX_ROUNDS:,} rounds.")


def too_many_values() -> RefusalError:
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
