"""Finds the signs of a draw that was thrown away or chosen: one left unsettled, and a nonce out of turn."""

from croupier.messages.vocabulary import VOID
from croupier.record.reader import Reader
from croupier.record.replay import Replayed, ReplayedDraw

_UNSETTLED = """
    select round_id, min(line) from sightings
    where kind = 'draw' and round_id != '' and round_id not in (select round_id from voids)
    and round_id not in (select round_id from sightings where kind = 'settlement' and pockets is not null)
    group by round_id order by 2
"""
_VOIDED = """
    select round_id, min(line) from voids
    where round_id in (select round_id from sightings where kind = 'draw' and round_id != '')
    group by round_id order by 2
"""
_NONCES_REUSED = """
    with uses as (
        select commitment, client_seed, nonce, round_id, min(line) as line from nonces where round_id != ''
        group by commitment, client_seed, nonce, round_id
    )
    select * from (
        select line, round_id, nonce, first_value(line) over same as first, first_value(round_id) over same
        from uses window same as (partition by commitment, client_seed, nonce order by line)
    ) where line != first order by line
"""
# A series may start at 0 or at 1.
_NONCES_SKIPPED = """
    select * from (
        select line, round_id, commitment, client_seed, lag(nonce, 1, 0) over series + 1 as first,
            nonce - 1 as last
        from nonces window series as (partition by commitment, client_seed order by nonce)
    ) where first <= last order by line
"""


class Draws:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._insert_void = reader.scratch.table("voids", "line", "round_id")
        self._insert_nonce = reader.scratch.table(
            "nonces", "line", "round_id", "commitment", "client_seed", "nonce"
        )

    def add(self, replayed: Replayed) -> None:
        line, round_id = replayed.entry.id, replayed.request.round_id or ""
        if not isinstance(replayed, ReplayedDraw):
            if replayed.answer.spin == VOID and replayed.request.bets:
                self._insert_void((line, round_id))
        elif seeds := replayed.request.seeds:
            self._insert_nonce((line, round_id, seeds.commitment, seeds.client_seed, seeds.nonce))
            if not round_id:
                message = "This seeded draw has no round id, so nothing shows that its result was used."
                self._reader.findings.add("draw_unsettled", message, replayed.entry.place)

    def check(self) -> None:
        self._check_settled()
        self._check_nonces()

    def _check_settled(self) -> None:
        reader = self._reader
        for query, message in (
            (_UNSETTLED, "This draw was never settled: no settlement of its round id has a pocket."),
            (_VOIDED, "This settlement voids new bets, in a round whose result was drawn."),
        ):
            for round_id, line in reader.scratch.execute(query):
                reader.findings.add("draw_unsettled", message, reader.place_of(line), round_id)

    def _check_nonces(self) -> None:
        reader, place_of = self._reader, self._reader.place_of
        for line, round_id, nonce, first, first_round_id in reader.scratch.execute(_NONCES_REUSED):
            message = (
                f"This draw has the seeds and the nonce, {nonce}, of round {first_round_id!r} at "
                f"{place_of(first)}. Whoever saw one result knew the other."
            )
            reader.findings.add("nonce_reused", message, place_of(line), round_id)
        for line, round_id, commitment, client_seed, first, last in reader.scratch.execute(_NONCES_SKIPPED):
            nonces = f"nonce {first}" if first == last else f"nonces {first} to {last}"
            message = (
                f"No draw here has the {nonces}, before this one's, for the commitment {commitment} "
                f"and the client seed {client_seed!r}."
            )
            reader.findings.add("nonce_skipped", message, place_of(line), round_id)
