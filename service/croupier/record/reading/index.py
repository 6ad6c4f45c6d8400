"""Keeps a row for each line that has been read, to name its place and to compare a copy or a checkpoint."""

from collections.abc import Iterator

from msgspec import Struct

from croupier.record.findings import Place
from croupier.record.reading.parsing import Garbled, Line
from croupier.record.scratch import Scratch
from croupier.round_log.lines import End, Header, Record


class StoredFile(Struct, eq=False):
    """A header and the lines after it, as the longest copy so far has them."""

    id: int
    """The id of the header's line."""
    header: Header
    place: Place
    last_id: int
    last_hash: str
    last_stretch: int
    end: End | None = None
    cut_at: Place | None = None


class LineIndex:
    """Fills the table `lines`. A *stretch* is an unbroken run of a file's lines, named for its first."""

    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        columns = "file", "sequence", "hash", "stretch", "is_record", "path", "number"
        self._insert = scratch.table("lines", "id integer primary key", *columns)
        self._last_id = 0
        # Paths are kept outside the database, which takes only text that is valid Unicode.
        self._paths: list[str] = []
        self.files: dict[str, StoredFile] = {}
        """By the hash of the header, which is the same in every copy."""

    def file_of(self, place: Place, header: Header, line_hash: str) -> StoredFile:
        if line_hash not in self.files:
            line_id = self._last_id + 1
            self.files[line_hash] = file = StoredFile(line_id, header, place, line_id, line_hash, line_id)
            self.add(file, place, header, header.sequence, line_hash, is_linked=False)
        return self.files[line_hash]

    def add(
        self,
        file: StoredFile,
        place: Place,
        line: Line | Garbled,
        sequence: int,
        line_hash: str,
        *,
        is_linked: bool,
    ) -> int:
        """Add a line to the end of a file, and give its id."""
        self._last_id = line_id = self._last_id + 1
        stretch = file.last_stretch if is_linked else line_id
        file.last_id, file.last_hash, file.last_stretch = line_id, line_hash, stretch
        file.end, file.cut_at = line if isinstance(line, End) else None, None
        if not self._paths or self._paths[-1] != place.file:
            self._paths.append(place.file)
        is_record, path = isinstance(line, Record), len(self._paths) - 1
        self._insert((line_id, file.id, sequence, line_hash, stretch, is_record, path, place.line))
        return line_id

    def lines_after_header(self, file: StoredFile) -> Iterator[tuple[int, str]]:
        """The id and hash of each."""
        query = "select id, hash from lines where file = ? and id > ? and id <= ? order by id"
        return self._scratch.execute(query, [file.id, file.id, file.last_id])

    def place_of(self, line_id: int) -> Place:
        path, number = self._scratch.execute(
            "select path, number from lines where id = ?", [line_id]
        ).fetchone()
        return Place(self._paths[path], number)
