"""Finds the round ids whose draws and settlements do not agree."""

import sqlite3
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

from croupier.game.messages.vocabulary import WITHOUT_A_POCKET
from croupier.game.table.odds import odds_text


class Sighting(NamedTuple):
    round_id: str
    kind: str
    spin: str
    boosts: str
    made_the_boosts: bool
    file: int
    line: int


class Spins:
    """Kept in a temporary database, since a year's round ids would not fit in memory."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.execute(f"create table sightings ({', '.join(Sighting._fields)})")

    def add(self, sighting: Sighting) -> None:
        if sighting.round_id:
            self._database.execute("insert into sightings values (?, ?, ?, ?, ?, ?, ?)", sighting)

    def disagreements(self) -> Iterator[tuple[Sighting, Sighting]]:
        """For each such id, the first record that departs from another, and that other. Draws come first."""
        rows = self._database.execute(
            "select * from sightings order by round_id, made_the_boosts desc, kind, rowid"
        )
        for _, group in groupby(map(Sighting._make, rows), lambda each: each.round_id):
            # A round with no spin, or a void one, has no pocket in which to differ.
            sightings = (each for each in group if each.spin not in WITHOUT_A_POCKET)
            first = next(sightings, None)
            if first and (other := next((each for each in sightings if _departs(each, first)), None)):
                yield other, first

    def close(self) -> None:
        self._database.close()


def boosts_text(boosts: Mapping[str, Fraction]) -> str:
    """The same for any way to write the same boosts."""
    return ", ".join(f"{pocket} at {odds_text(odds)}" for pocket, odds in sorted(boosts.items()))


def _departs(sighting: Sighting, first: Sighting) -> bool:
    return sighting.spin != first.spin or bool(first.made_the_boosts and sighting.boosts != first.boosts)
