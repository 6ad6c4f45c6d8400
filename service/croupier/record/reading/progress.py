"""Tells a listener how far the reading of a log has come."""

from collections.abc import Callable

OnProgress = Callable[[float, str], None]
"""Hears the share of the files that has been read, and a few words on the work."""


def ignore(*_: object) -> None:
    """Stands in where the caller does not listen."""


class Progress:
    def __init__(self, listener: OnProgress) -> None:
        self._listener, self._bytes_read, self._total_bytes = listener, 0, 0
        self.has_read_all = False

    def expect(self, size: int) -> None:
        self._total_bytes += size

    def advance(self, size: int = 0) -> None:
        self._bytes_read += size
        share = min(1, self._bytes_read / max(1, self._total_bytes))  # A pipe's size is not known.
        stage = "; comparing the rounds" if self.has_read_all else ""
        self._listener(share, f"{self._bytes_read >> 20:,} MiB read{stage}")
