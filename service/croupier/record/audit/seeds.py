"""Draws again from the server seeds that have been revealed."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from croupier.game.table.draw import check_seeds, commitment_to, draw_spin_and_boosts, seeded_words
from croupier.messages.errors import or_refusal
from croupier.messages.requests import Seeds
from croupier.record.findings import Place
from croupier.record.reader import Reader
from croupier.record.replay import ReplayedDraw

_UNUSED = """
    select commitment, file, number from seeds where commitment not in used_seeds
    order by file, number
"""
# A round id has one note, and each record with no round id has its own.
_UNVERIFIED = """
    select min(line), round_id, kind from sightings
    where pockets is not null and case kind
        when 'draw' then line not in verified_draws
        else round_id = '' or round_id not in (select round_id from sightings where kind = 'draw')
    end
    group by round_id, iif(round_id = '', line, 0) order by 1
"""


class RevealedSeeds:
    """No message echoes a seed, since a file may hold by mistake one that is still secret."""

    def __init__(self, reader: Reader, files: Sequence[Path]) -> None:
        self._reader, self._files = reader, files
        columns = "commitment primary key on conflict ignore", "seed", "file", "number"
        self._insert_seed = reader.scratch.table("seeds", *columns)
        self._insert_verified = reader.scratch.table("verified_draws", "line integer primary key")
        self._insert_used = reader.scratch.table("used_seeds", "commitment primary key on conflict ignore")
        self._verified = 0
        for index, path in enumerate(files):
            self._read(index, path)
        reader.scratch.flush()

    def add(self, logged: ReplayedDraw) -> None:
        public, answer = logged.request.seeds, logged.answer
        query = "select seed from seeds where commitment = ?"
        if not public or not (seed := self._reader.scratch.look_up(query, public.commitment)):
            return
        self._insert_used([public.commitment])
        spin, boosts = draw_spin_and_boosts(
            logged.table, seeded_words(Seeds(seed, public.client_seed, public.nonce))
        )
        if (spin.text, boosts) == (answer.spin, answer.boosts):
            self._insert_verified([logged.entry.id])
            self._verified += 1
        else:
            given, found = _result(spin.text, boosts), _result(answer.spin, answer.boosts)
            message = f"The revealed seed gives {given}, and the log has {found}."
            self._reader.findings.add("draw_differs", message, logged.entry.place, logged.request.round_id)

    def check(self) -> int:
        """Gives the number of draws that the seeds verify."""
        reader = self._reader
        for commitment, file, number in reader.scratch.execute(_UNUSED):
            message = f"No draw here was made with this seed, whose commitment is {commitment}."
            reader.findings.add("seed_unused", message, Place(str(self._files[file]), number))
        for line, round_id, kind in reader.scratch.execute(_UNVERIFIED):
            message = "None of the seeds verifies this draw."
            if kind != "draw":
                message = "This settlement's pocket rests on no logged draw, so no seed verifies it."
            reader.findings.add("unverified", message, reader.place_of(line), round_id)
        return self._verified

    def _read(self, index: int, path: Path) -> None:
        has_a_seed = has_other_lines = False
        for number, line in self._reader.text_lines(path):
            seeds = Seeds(line.decode(errors="replace").strip(), nonce=0)
            if not seeds.server_seed:
                continue
            if refusal := or_refusal(check_seeds, seeds):
                has_other_lines = True
                message = f"This line is no seed, so it matches no draw. {refusal.violations[0].message}"
                self._reader.findings.add("seed_unused", message, Place(str(path), number))
            else:
                has_a_seed = True
                self._insert_seed((commitment_to(seeds), seeds.server_seed, index, number))
        if has_other_lines and not has_a_seed:
            message = "This file holds no seed. Put one server seed on each line, in UTF-8, and nothing else."
            self._reader.findings.add("unreadable", message, Place(str(path)))


def _result(spin: str, boosts: Mapping[str, str]) -> str:
    listed = ", ".join(f"{pocket} at {odds}" for pocket, odds in sorted(boosts.items()))
    return f"{spin} with the boosts {listed}" if boosts else spin
