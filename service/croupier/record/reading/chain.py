"""Follows the chain of each file, and keeps a row for each line, so that a copy can be compared."""

from collections.abc import Iterator

from msgspec import Struct

from croupier.record.findings import Findings, Place
from croupier.record.lines import UNCHAINED_FORMAT, End, Header, Record, hash_of
from croupier.record.reading.parsing import Garbled, Line
from croupier.record.scratch import Scratch

_AFTER_THE_END = "This line follows the end of its file, so it was added later."


class StoredFile(Struct, eq=False):
    """A header and the lines after it, as the longest copy so far has them."""

    id: int
    """The id of the header's line."""
    header: Header
    place: Place
    last_id: int = 0
    last_hash: str = ""
    last_stretch: int = 0
    end: End | None = None
    cut_at: Place | None = None


class _Copy(Struct):
    """The copy of a file that is being read."""

    file: StoredFile
    known: Iterator[tuple[int, str]]
    """The id and hash of each line that earlier copies have, and that this one has not reached."""
    hash: str
    sequence: int
    has_ended: bool = False
    agrees: bool = True


class Chain:
    """Fills the table `lines`. A *stretch* is an unbroken run of a file's lines, named for its first one."""

    def __init__(self, scratch: Scratch, findings: Findings) -> None:
        self._scratch, self._findings = scratch, findings
        self._insert = scratch.table(
            "lines",
            "id integer primary key",
            "file",
            "sequence",
            "hash",
            "stretch",
            "is_record",
            "path",
            "number",
        )
        self._last_id = 0
        self._paths: list[str] = []
        self._files: dict[str, StoredFile] = {}
        self._copy: _Copy

    @property
    def files(self) -> list[StoredFile]:
        return list(self._files.values())

    def place_of(self, line_id: int) -> Place:
        query = "select path, number from lines where id = ?"
        path, number = self._scratch.execute(query, [line_id]).fetchone()
        return Place(self._paths[path], number)

    def start(self, place: Place, text: bytes, header: Header) -> StoredFile:
        """Start on a file, or on another copy of one."""
        line_hash = hash_of(text)
        if file := self._files.get(line_hash):
            query = "select id, hash from lines where file = ?1 and id > ?1 and id <= ?2 order by id"
            known = self._scratch.execute(query, [file.id, file.last_id])
            self._copy = _Copy(file, known, line_hash, header.sequence)
        else:
            file = self._files[line_hash] = StoredFile(self._last_id + 1, header, place)
            self._copy = _Copy(file, iter(()), line_hash, header.sequence)
            self._keep(place, header, starts_a_stretch=True)
        return file

    def follow(self, place: Place, text: bytes, line: Line | Garbled) -> int | None:
        """Take the next line. Gives its id, unless an earlier copy had it."""
        copy = self._copy
        fault = None if isinstance(line, Garbled) else self._fault_in(line)
        hash_before, copy.hash = copy.hash, hash_of(text)
        copy.sequence = copy.sequence + 1 if isinstance(line, Garbled) else line.sequence
        copy.has_ended = isinstance(line, End)
        if known := next(copy.known, None):
            self._compare(place, *known)
            return None
        if fault:
            self._findings.add("broken_chain", fault, place)
        is_linked = not fault and not isinstance(line, Garbled) and hash_before == copy.file.last_hash
        self._keep(place, line, starts_a_stretch=not is_linked)
        return self._last_id

    def cut_short(self, place: Place) -> None:
        copy = self._copy
        if copy.has_ended:
            self._findings.add("broken_chain", _AFTER_THE_END, place)
        elif next(copy.known, None) is None:
            copy.file.cut_at = place

    @property
    def has_ended(self) -> bool:
        return self._copy.has_ended

    def _fault_in(self, line: Line) -> str | None:
        copy = self._copy
        if copy.has_ended:
            return _AFTER_THE_END
        if line.sequence <= copy.sequence:
            return f"Record {line.sequence} is repeated or out of order."
        first, last = copy.sequence + 1, line.sequence - 1
        if first <= last:
            return (
                f"Record {first} is missing." if first == last else f"Records {first} to {last} are missing."
            )
        # A link is checked in any format, or changing a header's format would switch the check off.
        is_unchained = line.previous is None and copy.file.header.format == UNCHAINED_FORMAT
        if line.previous != copy.hash and not is_unchained:
            return "This line does not follow the one before it. One of the two was changed or replaced."
        return None

    def _compare(self, place: Place, known_id: int, known_hash: str) -> None:
        if self._copy.agrees and self._copy.hash != known_hash:
            self._copy.agrees = False
            message = (
                f"Two copies of one file disagree: this line is not the one at {self.place_of(known_id)}."
            )
            self._findings.add("broken_chain", message, place)

    def _keep(self, place: Place, line: Line | Garbled, *, starts_a_stretch: bool) -> None:
        copy, file = self._copy, self._copy.file
        self._last_id += 1
        file.last_id, file.last_hash = self._last_id, copy.hash
        file.end, file.cut_at = line if isinstance(line, End) else None, None
        if starts_a_stretch:
            file.last_stretch = file.last_id
        # A path is kept outside the database, which takes only text that is valid Unicode.
        if not self._paths or self._paths[-1] != place.file:
            self._paths.append(place.file)
        is_record, path = isinstance(line, Record), len(self._paths) - 1
        self._insert(
            (file.last_id, file.id, copy.sequence, copy.hash, file.last_stretch, is_record, path, place.line)
        )
