"""The lines of a round log. Operators keep these for years, so a released format never changes."""

from datetime import datetime
from hashlib import sha256
from typing import Annotated, Final, Generic, Literal, TypeVar

from msgspec import Meta, Struct

from croupier.messages.answers import DrawSpinResponse
from croupier.messages.requests import DrawSpinRequest, Table
from croupier.messages.sizes import MAX_EXACT_NUMBER

PartT = TypeVar("PartT")
"""A message when it is written, and its raw JSON when it is read, so that a reader can skip it cheaply."""

Count = Annotated[int, Meta(ge=0, le=MAX_EXACT_NUMBER)]
Time = Annotated[datetime, Meta(tz=True)]

UNCHAINED_FORMAT: Final = 1
CHAINED_FORMAT: Final = 2


def hash_of(line: bytes | bytearray | memoryview) -> str:
    """The hash of a line, which is given without its line ending or a byte-order mark."""
    return sha256(line).hexdigest()


class _Chained(Struct, tag_field="type", kw_only=True, omit_defaults=True, gc=False):
    previous: str | None = None
    """The hash of the line before. Format 1 has none, and nor has the header of a writer's first file."""


class _Line(_Chained):
    sequence: Count
    """Counts a file's lines from 1, so that a missing one shows."""


class Header(_Line, tag="header"):
    format: int
    version: str
    time: Time
    writer: str | None = None
    """The random id of one run of one worker. Format 1 has none."""
    file: Count | None = None
    """Counts a writer's files from 1. Format 1 has none."""


class RulesLine(_Line, Generic[PartT], tag="rules"):
    """A rule set and a payout table as the server loaded them. Each request holds its own overrides.

    So however many tables the callers make of them, a file needs one such line for each pair of names.
    """

    table: PartT


class Record(_Line, Generic[PartT]):
    time: Time
    request_id: str
    call: str
    request: PartT
    answer: PartT


class SettlementLine(Record[PartT], tag="settlement"):
    pass


class DrawLine(Record[PartT], tag="draw"):
    pass


class End(_Line, tag="end"):
    """Closes a file in order."""

    last: bool = False
    """Whether the writer is stopping, so that no file follows."""


class Checkpoint(Struct):
    """A writer's latest line, as its worker prints it on standard error."""

    event: Literal["checkpoint"]
    writer: str
    file: Count
    sequence: Count
    hash: str


class PublicSeeds(Struct):
    commitment: str
    client_seed: str
    nonce: Count


class PublicDrawRequest(Struct, omit_defaults=True):
    """A draw's request. The server seed has no place in it."""

    table: Table
    round_id: str | None = None
    seeds: PublicSeeds | None = None
    tags: dict[str, str] | None = None

    @classmethod
    def of(cls, request: DrawSpinRequest, answer: DrawSpinResponse) -> "PublicDrawRequest":
        seeds, commitment = request.seeds, answer.commitment or ""
        public = PublicSeeds(commitment, seeds.client_seed or "", seeds.nonce or 0) if seeds else None
        return cls(request.table, request.round_id, public, request.tags or None)
