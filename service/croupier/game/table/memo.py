"""A map that works each value out when it is first asked for."""

from collections.abc import Callable
from typing import TypeVar

KeyT = TypeVar("KeyT")
ValueT = TypeVar("ValueT")


class Memo(dict[KeyT, ValueT]):
    def __init__(self, work_out: Callable[[KeyT], ValueT]) -> None:
        self._work_out = work_out

    def __missing__(self, key: KeyT) -> ValueT:
        return self.setdefault(key, self._work_out(key))
