"""Draws again from the server seeds that have been revealed."""

from codecs import BOM_UTF8
from collections.abc import Sequence
from pathlib import Path

from croupier.game.draw import check_seeds, commitment_to
from croupier.game.errors import RefusedError, or_refusal
from croupier.game.messages.answers import DrawSpinResponse
from croupier.game.messages.requests import DrawSpinRequest, Seeds
from croupier.record.findings import Place
from croupier.record.reader import Reader, ignore
from croupier.record.reading.paths import FILE_ERRORS, cause_of, numbered_lines
from croupier.record.replay import ReplayedDraw

_UNUSED = """
    select commitment, file, number from seeds where commitment not in (select commitment from nonces)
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
        self._verified = 0
        for index, path in enumerate(files):
            try:
                self._read(index, path)
            except FILE_ERRORS as error:
                reader.findings.add("unreadable", cause_of(error), Place(str(path)))

    def add(self, draw: ReplayedDraw) -> None:
        request, public = draw.request, draw.request.seeds
        query = "select seed from seeds where commitment = ?"
        if not public or not (row := self._reader.scratch.execute(query, [public.commitment]).fetchone()):
            return
        house = draw.entry.rulebook.house_for(request.table)
        seeds = Seeds(row[0], public.client_seed, public.nonce)
        again = or_refusal(house.draw_spin, DrawSpinRequest(request.table, seeds=seeds))
        if isinstance(again, RefusedError):
            self._reader.add_damage(again, draw.entry.place)
        elif (again.spin, again.boosts) == (draw.answer.spin, draw.answer.boosts):
            self._insert_verified([draw.entry.id])
            self._verified += 1
        else:
            message = f"The revealed seed gives {_result(again)}, and the log has {_result(draw.answer)}."
            self._reader.findings.add("draw_differs", message, draw.entry.place, request.round_id)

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
            reader.findings.add("unverified", message, reader.chain.place_of(line), round_id)
        return self._verified

    def _read(self, index: int, path: Path) -> None:
        has_a_seed = has_other_lines = False
        for number, line in numbered_lines(path, ignore):
            seeds = Seeds(line.removeprefix(BOM_UTF8).decode(errors="replace").strip(), nonce=0)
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


def _result(draw: DrawSpinResponse) -> str:
    boosts = ", ".join(f"{pocket} at {odds}" for pocket, odds in sorted(draw.boosts.items()))
    return f"{draw.spin} with the boosts {boosts}" if boosts else draw.spin
