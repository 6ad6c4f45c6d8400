"""Gives each process its own connection, since one that is shared over a fork would mix up answers."""

import os
from collections.abc import Callable
from typing import Any, Generic, TypeVar
from weakref import WeakSet

T = TypeVar("T")


class PerProcess(Generic[T]):
    """A value that each process opens for itself, when it first needs it."""

    def __init__(self, open_: Callable[[], T]) -> None:
        self._open = open_
        self._by_process: dict[int, T] = {}
        _alive.add(self)

    def get(self) -> T:
        process = os.getpid()
        if process not in self._by_process:
            self._by_process.setdefault(process, self._open())
        return self._by_process[process]

    def take(self) -> T | None:
        """This process's value, if it has one, for closing."""
        return self._by_process.pop(os.getpid(), None)


_alive: WeakSet[PerProcess[Any]] = WeakSet()
# Collecting an inherited connection would close it, and so take it off the poller that the parent shares.
_inherited: list[PerProcess[Any]] = []
if hasattr(os, "register_at_fork"):  # Windows has no fork.
    os.register_at_fork(after_in_child=lambda: _inherited.extend(_alive))
