"""Compares the files with their writers' checkpoints, and finds the records that those anchor."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from msgspec import json

from croupier.record.findings import Place, counted
from croupier.record.reader import Reader
from croupier.record.reading.parsing import UNDECODABLE
from croupier.record.reading.writers import files_by_writer, follows
from croupier.round_log.lines import Checkpoint

_decode = json.Decoder(Checkpoint).decode

_MATCHES = """
    insert into matches select checkpoints.id, lines.id, lines.stretch
    from lines cross join files on files.id = lines.file
    cross join checkpoints using (writer, file_number, sequence, hash)
"""
_UNMATCHED = """
    select (select min(id) from files where writer = this.writer and file_number = this.file_number),
        writer, file_number, min(sequence), count(*), path, number
    from checkpoints as this where id not in (select checkpoint from matches) group by writer, file_number
"""
_UNANCHORED = """
    select count(*), min(id) from lines left join anchors using (stretch)
    where is_record and id > coalesce(last_line, 0) group by file
"""


class Checkpoints:
    def __init__(self, reader: Reader, files: Sequence[Path]) -> None:
        self._reader, self._files = reader, files
        self._insert = reader.scratch.table(
            "checkpoints",
            "id integer primary key",
            "writer",
            "file_number",
            "sequence",
            "hash",
            "path",
            "number",
        )
        if not sum(self._read(index, path) for index, path in enumerate(files)):
            message = (
                "No checkpoint was found. Give the server's standard error as it was printed, in UTF-8: "
                'a checkpoint is a JSON line with "event": "checkpoint".'
            )
            reader.findings.add("unreadable", message, Place(", ".join(map(str, files))))

    def check(self) -> int:
        """Gives the number of records that are anchored."""
        self._match()
        self._report_the_unmatched()
        self._anchor()
        reader = self._reader
        (anchored,) = reader.scratch.execute("select count(*) from lines where is_record").fetchone()
        for count, first in reader.scratch.execute(_UNANCHORED):
            anchored -= count
            message = (
                f"No checkpoint proves {counted(count, 'record')} of this file, of which this is the first."
            )
            reader.findings.add("unanchored", message, reader.place_of(first))
        return int(anchored)

    def _read(self, index: int, path: Path) -> int:
        """Gives the number of checkpoints in the file."""
        count = 0
        for number, line in self._reader.text_lines(path):
            if b"checkpoint" in line:
                with suppress(*UNDECODABLE):
                    each = _decode(line[line.find(b"{") :])
                    self._insert((None, each.writer, each.file, each.sequence, each.hash, index, number))
                    count += 1
        return count

    def _match(self) -> None:
        scratch = self._reader.scratch
        insert_file = scratch.table("files", "id integer primary key", "writer", "file_number")
        for file in self._reader.files:
            insert_file((file.id, file.header.writer, file.header.file))
        scratch.execute("create index files_by_number on files (writer, file_number)")
        scratch.execute("create index checkpoints_by_hash on checkpoints (hash)")
        scratch.table("matches", "checkpoint", "line", "stretch")
        scratch.execute(_MATCHES)

    def _report_the_unmatched(self) -> None:
        reader = self._reader
        for file_id, writer, file_number, sequence, count, path, number in reader.scratch.execute(_UNMATCHED):
            place = Place(str(self._files[path]), number)
            if file_id is None:
                message = f"This checkpoint names file {file_number} of writer {writer}, which is not here."
                reader.findings.add("checkpoint_unseen", message, place)
                continue
            message = (
                f"This file's record {sequence} is missing or changed: it is not the one that the checkpoint "
                f"at {place} vouches for. The file fails {counted(count, 'checkpoint')}."
            )
            reader.findings.add("checkpoint_differs", message, Place(reader.place_of(file_id).file))

    def _anchor(self) -> None:
        """A checkpoint anchors its stretch up to its line. An anchored header anchors the file before it."""
        scratch = self._reader.scratch
        insert = scratch.table("anchors", "stretch integer primary key on conflict replace", "last_line")
        scratch.execute("insert into anchors select stretch, max(line) from matches group by stretch")
        for series in files_by_writer(self._reader.files):
            for file, before in pairwise(reversed(series)):
                is_anchored = scratch.execute("select 1 from anchors where stretch = ?", [file.id]).fetchone()
                if is_anchored and follows(file, before):
                    insert((before.last_stretch, before.last_id))
