"""Follows one copy of a file: each line must follow the one before it, and agree with any earlier copy."""

from croupier.record.findings import Findings, Place
from croupier.record.reading.index import LineIndex
from croupier.record.reading.parsing import CUT_SHORT, CutShort, Garbled, Line
from croupier.round_log.lines import UNCHAINED_FORMAT, End, Header, hash_of

_AFTER_THE_END = "This line follows the end of its file, so it was added later."


class Chain:
    def __init__(
        self, index: LineIndex, findings: Findings, place: Place, text: bytes, header: Header
    ) -> None:
        self._index, self._findings = index, findings
        self._hash, self._sequence, self._has_ended = hash_of(text), header.sequence, False
        self.file = index.file_of(place, header, self._hash)
        self._known_lines, self._agrees = index.lines_after_header(self.file), True

    def follow(self, place: Place, text: bytes, line: Line | Garbled) -> int | None:
        """Take the next line. Gives its id, unless an earlier copy had it."""
        if isinstance(line, Garbled):
            fault, sequence = f"This line is not a record: {line.cause}.", self._sequence + 1
        else:
            fault, sequence = self._fault_in(line), line.sequence
        is_linked = not fault and self._hash == self.file.last_hash
        self._hash, self._sequence, self._has_ended = hash_of(text), sequence, isinstance(line, End)
        if known := next(self._known_lines, None):
            self._compare(place, *known)
            return None
        if fault:
            self._findings.add("unreadable" if isinstance(line, Garbled) else "broken_chain", fault, place)
        return self._index.add(self.file, place, line, sequence, self._hash, is_linked=is_linked)

    def stop_short(self, place: Place, line: CutShort) -> None:
        if not self._has_ended:
            if next(self._known_lines, None) is None:  # A longer copy has the whole line.
                self.file.cut_at = place
        elif line.may_be_header:  # Files were joined, and this is all of the next one.
            self._findings.add("open_end", CUT_SHORT, place)
        else:
            self._findings.add("broken_chain", _AFTER_THE_END, place)

    def _fault_in(self, line: Line) -> str:
        """Why the line does not follow the one before it. The text is empty if it does."""
        if self._has_ended:
            return _AFTER_THE_END
        if line.sequence <= self._sequence:
            return f"Record {line.sequence} is repeated or out of order."
        first, last = self._sequence + 1, line.sequence - 1
        if first <= last:
            return (
                f"Record {first} is missing." if first == last else f"Records {first} to {last} are missing."
            )
        # A link is checked in any format, or changing a header's format would switch the check off.
        is_unchained = line.previous is None and self.file.header.format == UNCHAINED_FORMAT
        if line.previous != self._hash and not is_unchained:
            return "This line does not follow the one before it. One of the two was edited or reformatted."
        return ""

    def _compare(self, place: Place, known_id: int, known_hash: str) -> None:
        if self._agrees and self._hash != known_hash:
            self._agrees = False
            other = self._index.place_of(known_id)
            self._findings.add(
                "broken_chain", f"Two copies of one file disagree, here and at {other}.", place
            )
