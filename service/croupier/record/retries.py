"""Finds the settlements that only repeat an earlier one."""

from hashlib import sha256
from typing import Any

from msgspec import json, to_builtins
from msgspec.structs import astuple, replace

from croupier.game.table.spin import Spin
from croupier.messages.requests import SettleSpinRequest
from croupier.record.reader import StoredRecord
from croupier.record.scratch import Scratch

_encode = json.Encoder(order="sorted").encode

_RETRIES = """
    insert into retries select line from (
        select line, row_number() over (partition by fingerprint order by time, writer, file, sequence) turn
        from requests where fingerprint in (select fingerprint from requests group by 1 having count(*) > 1)
    ) where turn > 1
"""


class Retries:
    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        self._insert = scratch.table("requests", "line", "fingerprint", "time", "writer", "file", "sequence")

    def add(
        self, entry: StoredRecord, request: SettleSpinRequest, spin: Spin, payout_table: str, digest: str
    ) -> None:
        """`payout_table` and `digest` are the answer's."""
        if not request.round_id:
            return
        fingerprint = sha256(_encode([digest, _in_one_form(request, spin, payout_table)])).digest()
        header, record = entry.header, entry.record
        self._insert(
            (entry.id, fingerprint, record.time.timestamp(), header.writer, header.file, record.sequence)
        )

    def find(self) -> int:
        """Fill the table `retries` with their lines, and give their number."""
        self._scratch.table("retries", "line integer primary key")
        return self._scratch.execute(_RETRIES).rowcount


def _in_one_form(request: SettleSpinRequest, spin: Spin, payout_table: str) -> object:
    """Equal for requests that differ only in their spelling of a default, or in `omit_results`."""
    # Bets are most of a request, and as rows they take a fifth of the time.
    bets = [
        (bet_id or "", player or "", position, stake, point, placed_at_ms, free or False)
        for bet_id, player, position, stake, point, placed_at_ms, free in map(astuple, request.bets or ())
    ]
    others = replace(
        request,
        # The digest holds every rule, whether the request states it or leaves it to the rule set.
        table=replace(request.table, payout_table=payout_table, rules=None),
        spin=spin.key,
        bets=None,
        on_invalid=request.on_invalid or "refuse",
        omit_results=False,
    )
    return bets, _without_blanks(to_builtins(others))


def _without_blanks(fields: dict[str, Any]) -> dict[str, Any]:
    """A field of a request that is null or empty means the same as one that is left out."""
    kept = {}
    for name, value in fields.items():
        if type(value) is dict:
            value = _without_blanks(value)
        elif type(value) is list:
            value = list(map(_without_blanks, value))
        if value or type(value) in (int, float, bool):
            kept[name] = value
    return kept
