"""Measures this process's memory, even after a flood of connections has taken every file descriptor."""

import mmap
import os
import sys

import psutil


class ResidentMemory:
    def __init__(self) -> None:
        # On Linux, psutil would open this file for each reading. Elsewhere it needs no file.
        self._statm = os.open("/proc/self/statm", os.O_RDONLY) if sys.platform == "linux" else None

    def size(self) -> int:
        """In bytes."""
        if self._statm is None:
            return psutil.Process().memory_info().rss
        return int(os.pread(self._statm, 256, 0).split()[1]) * mmap.PAGESIZE
