"""The lines of a round log. Operators keep these for years, so a released format never changes."""

from datetime import datetime
from typing import Final, Generic, TypeVar

from msgspec import Struct

from croupier.game.messages.answers import DrawSpinResponse
from croupier.game.messages.requests import DrawSpinRequest, Table

PartT = TypeVar("PartT")
"""A message when it is written, and its raw JSON when it is read, so that a reader can skip it cheaply."""

FORMAT: Final = 1


class _Line(Struct, tag_field="type", gc=False):
    sequence: int
    """Counts a file's lines from 1, so that a missing one shows."""


class Header(_Line, tag="header"):
    format: int
    version: str
    time: datetime


class Rules(_Line, Generic[PartT], tag="rules"):
    """A rule set and a payout table as the server loaded them. Each request holds its own overrides.

    So however many tables the callers make of them, a file needs one such line for each pair of names.
    """

    table: PartT


class Record(_Line, Generic[PartT]):
    time: datetime
    request_id: str
    call: str
    request: PartT
    answer: PartT


class Settlement(Record[PartT], tag="settlement"):
    pass


class Draw(Record[PartT], tag="draw"):
    pass


class PublicSeeds(Struct):
    commitment: str
    client_seed: str
    nonce: int


class PublicDrawRequest(Struct, omit_defaults=True):
    """A draw's request. It has no place for the server seed."""

    table: Table
    round_id: str | None = None
    seeds: PublicSeeds | None = None

    @classmethod
    def of(cls, request: DrawSpinRequest, answer: DrawSpinResponse) -> "PublicDrawRequest":
        seeds, commitment = request.seeds, answer.commitment or ""
        public = PublicSeeds(commitment, seeds.client_seed or "", seeds.nonce or 0) if seeds else None
        return cls(request.table, request.round_id, public)
