"""Keeps the spin of each record, and finds the round ids whose draws and settlements do not agree."""

from collections.abc import Mapping
from itertools import groupby
from typing import NamedTuple

from croupier.game.table.compiled import CompiledTable
from croupier.game.table.payouts import odds_text
from croupier.game.table.spin import Spin
from croupier.record.reader import Reader


class Sighting(NamedTuple):
    """A row of the table `sightings`."""

    line: int
    round_id: str
    kind: str
    spin: str
    pockets: str | None
    """The same for every way to write the spin. A void or no-spin has none."""
    boosts: str
    made_the_boosts: bool


_DOUBTFUL = """
    select * from sightings where pockets is not null and round_id in (
        select round_id from sightings where pockets is not null and round_id != ''
        group by round_id having min(pockets) != max(pockets) or min(boosts) != max(boosts)
    )
    order by round_id, made_the_boosts desc, kind, line
"""


class Sightings:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._insert = reader.scratch.table("sightings", "line integer primary key", *Sighting._fields[1:])

    def add(
        self,
        line: int,
        round_id: str,
        kind: str,
        table: CompiledTable,
        spin: Spin,
        boosts: Mapping[str, str] | None,
    ) -> None:
        # A plan may draw no boost at all. Where there is no plan, the caller chooses the boosts.
        made_the_boosts = kind == "draw" and table.payouts.boost_plan is not None
        pockets = spin.key if spin.pockets else None
        self._insert((line, round_id, kind, spin.text, pockets, _boosts_text(table, boosts), made_the_boosts))

    def check(self) -> None:
        """For each round id, report the first record that departs from another. Draws are compared first."""
        rows = map(Sighting._make, self._reader.scratch.execute(_DOUBTFUL))
        for sightings in (group for _, group in groupby(rows, lambda each: each.round_id)):
            first = next(sightings)
            if other := next((each for each in sightings if _departs(each, first)), None):
                self._report(other, first)

    def _report(self, sighting: Sighting, first: Sighting) -> None:
        place_of = self._reader.place_of
        other = f"the {first.kind} at {place_of(first.line)}"
        if sighting.pockets != first.pockets:
            message = f"This {sighting.kind} has the pocket {sighting.spin}, and {other} has {first.spin}."
        else:
            message = f"This {sighting.kind}'s boosts are {sighting.boosts}, and {other} has {first.boosts}."
        self._reader.findings.add("spin_differs", message, place_of(sighting.line), sighting.round_id)


def _boosts_text(table: CompiledTable, boosts: Mapping[str, str] | None) -> str:
    """The same for any way to write the same boosts."""
    if not boosts:
        return "none"
    odds = table.boosts.read(boosts)
    return ", ".join(f"{pocket} at {odds_text(odds[pocket])}" for pocket in sorted(odds))


def _departs(sighting: Sighting, first: Sighting) -> bool:
    return sighting.pockets != first.pockets or bool(
        first.made_the_boosts and sighting.boosts != first.boosts
    )
