"""Finds the round ids whose records were played at tables that do not belong together."""

from itertools import groupby
from typing import NamedTuple

from msgspec import json

from croupier.record.reader import Reader
from croupier.record.replay import Replayed, ReplayedDraw

_NO_PLAN = 0
_DOUBTFUL = """
    select min(line), round_id, is_draw, wheel, plan from tables where round_id in (
        select round_id from tables
        group by round_id having min(wheel) != max(wheel) or min(plan) != max(plan)
    )
    group by round_id, is_draw, wheel, plan order by round_id, is_draw desc, min(line)
"""


class _Use(NamedTuple):
    """A row of the table `tables`."""

    line: int
    round_id: str
    is_draw: bool
    wheel: int
    plan: int


class RoundTables:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._insert = reader.scratch.table("tables", *_Use._fields)
        self._numbers: dict[str | bytes, int] = {json.encode(None): _NO_PLAN}

    def add(self, replayed: Replayed) -> None:
        if round_id := replayed.request.round_id:
            wheel = self._number(replayed.table.spins.identity)
            plan = self._number(json.encode(replayed.table.payouts.boost_plan))
            self._insert((replayed.entry.id, round_id, isinstance(replayed, ReplayedDraw), wheel, plan))

    def check(self) -> None:
        rows = map(_Use._make, self._reader.scratch.execute(_DOUBTFUL))
        for _, uses in groupby(rows, lambda each: each.round_id):
            self._check_round(list(uses))

    def _check_round(self, uses: list[_Use]) -> None:
        """Draws come first in `uses`."""
        if other := next((use for use in uses if use.wheel != uses[0].wheel), None):
            words = "This record's wheel has other pockets, segments or balls than the one"
            self._report(other, words, uses[0])
            return
        planned = (use for use in uses if not use.is_draw and use.plan != _NO_PLAN)
        pairs = ((use, draw) for use in planned for draw in uses if draw.is_draw and draw.plan != use.plan)
        if pair := next(pairs, None):
            settlement, draw = pair
            words = "This settlement's table has a boost plan that was not used for the draw"
            self._report(settlement, words, draw)

    def _report(self, use: _Use, words: str, other: _Use) -> None:
        place_of = self._reader.place_of
        message = f"{words} at {place_of(other.line)}."
        self._reader.findings.add("table_differs", message, place_of(use.line), use.round_id)

    def _number(self, text: str | bytes) -> int:
        """A log has few wheels and plans, and their texts are too long to keep for each record."""
        return self._numbers.setdefault(text, len(self._numbers))
