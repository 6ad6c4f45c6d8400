from msgspec import Struct

from croupier.game.errors import Violation


class Problem(Struct):
    """An HTTP error, as in RFC 9457. `violations` holds the first 100 causes of a refusal."""

    type: str
    title: str
    status: int
    detail: str
    violations: list[Violation]
