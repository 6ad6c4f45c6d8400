"""Turns rounds into the lines of a file, each of which holds the hash of the one before."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from msgspec import Raw, Struct, json
from msgspec.structs import replace

from croupier import __version__
from croupier.game.table.catalog import Catalog
from croupier.game.table.export import document_of
from croupier.messages.answers import DrawSpinResponse
from croupier.round_log.lines import (
    CHAINED_FORMAT,
    DrawLine,
    End,
    Header,
    PublicDrawRequest,
    Record,
    RulesLine,
    SettlementLine,
    hash_of,
)

_TableNames = tuple[str, str | None]

_encode = json.Encoder().encode


class Entry(Struct, gc=False):
    """A settlement or a draw that has no place in a file yet."""

    kind: type[Record[Raw]]
    request_id: str
    call: str
    table: _TableNames
    request: Raw
    answer: Raw

    @classmethod
    def of(cls, call: str, request_id: str, request: Any, answer: Any, catalog: Catalog) -> "Entry":
        # A reader has no catalog by which to tell what a loosely written name meant.
        request = replace(request, table=catalog.with_known_names(request.table))
        kind: type[Record[Raw]] = SettlementLine
        if type(answer) is DrawSpinResponse:
            kind, request = DrawLine, PublicDrawRequest.of(request, answer)
        table = request.table.rule_set, request.table.payout_table
        return cls(kind, request_id, call, table, Raw(_encode(request)), Raw(_encode(answer)))


class LastLine(Struct, frozen=True, gc=False):
    """The latest line of a file."""

    sequence: int = 0
    hash: str | None = None
    tables: frozenset[_TableNames] = frozenset()
    """The tables whose rules the file holds by then."""
    preamble: tuple[bytes, ...] = ()
    """The file's header and its lines of rules, without which no record can be replayed."""

    @property
    def has_record(self) -> bool:
        return bool(self.tables)


class NewLines:
    """Lines to be added to a file. The writer's state changes only once they have been written."""

    def __init__(self, after: LastLine) -> None:
        self._sequence, self._hash, self._tables = after.sequence, after.hash, after.tables
        self._preamble = after.preamble
        self._lines: list[bytes] = []

    @property
    def last_line(self) -> LastLine:
        return LastLine(self._sequence, self._hash, self._tables, self._preamble)

    def as_bytes(self) -> bytes:
        return b"\n".join([*self._lines, b""])

    def add_header(self, writer: str, file: int) -> None:
        self._add(Header(1, CHAINED_FORMAT, __version__, datetime.now(UTC), writer, file))

    def add_records(self, entries: Iterable[Entry], catalog: Catalog) -> None:
        now = datetime.now(UTC)
        for each in entries:
            if each.table not in self._tables:
                self._tables |= {each.table}
                self._add(RulesLine(self._sequence + 1, _document_of(*each.table, catalog)))
            self._add(
                each.kind(self._sequence + 1, now, each.request_id, each.call, each.request, each.answer)
            )

    def add_end(self, *, last: bool) -> None:
        self._add(End(self._sequence + 1, last))

    def _add(self, line: Header | RulesLine[Any] | Record[Raw] | End) -> None:
        line.previous = self._hash
        self._lines.append(text := _encode(line))
        self._sequence, self._hash = line.sequence, hash_of(text)
        if isinstance(line, Header | RulesLine):
            self._preamble += (text + b"\n",)


def _document_of(rule_set: str, payout_table: str | None, catalog: Catalog) -> object:
    rules = catalog.rule_sets[rule_set]
    return document_of(rules, catalog.payout_tables[payout_table or rules.payout_table])
