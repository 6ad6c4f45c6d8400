"""Reads a history, and gives its figures only if it is whole."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct, json

from croupier.record.findings import Findings
from croupier.record.reader import DAMAGE, reading
from croupier.record.reading.progress import OnProgress, ignore
from croupier.record.reading.writers import check_succession, note_open_edges
from croupier.record.report.parts import Parts
from croupier.record.report.query import Query
from croupier.record.report.rows import Row, rows_of
from croupier.round_log.lines import SettlementLine

_decode_row = json.Decoder(Row).decode


class Report(Struct):
    findings: Findings
    keys: Sequence[str]
    rows: Iterator[Row]
    """There are none if there is a problem."""


@contextmanager
def summing(paths: Sequence[Path], query: Query, on_progress: OnProgress = ignore) -> Iterator[Report]:
    """The work is done on entry, and the rows wait in a temporary file until the block ends."""
    with reading(paths, on_progress) as reader:
        parts = Parts(reader.scratch, query)
        for entry in reader.entries():
            try:
                if isinstance(entry.record, SettlementLine):
                    parts.add(entry)
            except DAMAGE as error:
                reader.add_damage(error, entry.place)
        check_succession(reader.files, reader.findings)
        note_open_edges(reader.files, reader.findings)

        keys = query.keys_with_currency if parts.has_currency else query.keys
        insert = reader.scratch.table("rows", "row")
        for values, figures in () if reader.findings.problems else rows_of(parts.in_order()):
            insert([json.encode((values[: len(keys)], figures))])
        stored = reader.scratch.execute("select row from rows order by rowid")
        yield Report(reader.findings, keys, (_decode_row(row) for (row,) in stored))
