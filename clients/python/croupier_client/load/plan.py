"""The settings of a load test."""

from dataclasses import dataclass
from typing import Literal

from croupier.messages.requests import Table


@dataclass(frozen=True, kw_only=True)
class Plan:
    table: Table
    call: Literal["settle", "validate"] = "settle"
    mode: Literal["unary", "batch", "stream"]
    bets: int
    """The number in each generated round, carried ones included."""
    rounds_per_request: int
    seconds: float
    concurrency: int
    rate: float | None
    """Requests a second. Without it, each answer triggers the next request."""
    seed: int
    max_p99_seconds: float | None
    max_errors: float
    """The share of requests that may be shed or time out."""
    tags: dict[str, str] | None = None
    """The tags of each generated round, besides its currency."""
