"""Follows each bet: a new one is settled once, and a carried one comes back as often as it was given out."""

from msgspec import json

from croupier.record.findings import counted
from croupier.record.reader import Reader
from croupier.record.replay import ReplayedSettlement

# Only a round with several settlements has its bets taken apart.
_SETTLED_TWICE = """
    with counted as (select * from new_bets where line not in retries),
    shared as (select round_id, currency from counted group by round_id, currency having count(*) > 1),
    repeated as (
        select round_id, value as bet, min(line) as first, max(line) as last, count(distinct line) as times
        from counted, json_each(bets) where (round_id, currency) in shared
        group by round_id, currency, bet having first != last
    )
    select round_id, first, last, min(bet), times, count(*) from repeated group by last, first
"""
_SPIN_AT = "select spin from sightings where line = ?"
_ROUND_ID_AT = "select round_id from sightings where line = ?"
_UNMATCHED = """
    select player, id, position, stake, depth, sum(is_given_out), sum(not is_given_out) as sent_in, max(line)
    from carried_bets where line not in retries
    group by player, id, position, stake, depth having sum(is_given_out) != sent_in order by max(line)
"""


class NewBets:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._insert = reader.scratch.table("new_bets", "line", "round_id", "currency", "bets")

    def add(self, settlement: ReplayedSettlement) -> None:
        request = settlement.request
        if request.round_id and request.bets:
            bets = [
                (bet.player, bet.id) if bet.id else (bet.player, bet.position, bet.stake)
                for bet in settlement.answer.results
            ]
            currency = (request.tags or {}).get("currency", "")
            self._insert((settlement.entry.id, request.round_id, currency, json.encode(bets).decode()))

    def check(self) -> None:
        place_of = self._reader.place_of
        for round_id, first, last, text, times, count in self._reader.scratch.execute(_SETTLED_TWICE):
            player, *identity = json.decode(text)
            bet = f"bet {identity[0]!r}" if len(identity) == 1 else f"bet of {identity[1]} on {identity[0]}"
            message = (
                f"The {bet} of player {player!r} was settled {times} times: {self._spun(first)} at "
                f"{place_of(first)}, and {self._spun(last)} here. The requests differ, so this is no retry."
            )
            if count > 1:
                message += f" The two share {counted(count, 'bet')}."
            self._reader.findings.add("settled_twice", message, place_of(last), round_id, player)

    def _spun(self, line: int) -> str:
        return f"with the spin {self._reader.scratch.look_up(_SPIN_AT, line)}"


class CarriedBets:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._insert = reader.scratch.table(
            "carried_bets", "line", "is_given_out", "player", "id", "position", "stake", "depth"
        )

    def add(self, settlement: ReplayedSettlement) -> None:
        line, answer = settlement.entry.id, settlement.answer
        # A result has the canonical position, however the request wrote it.
        for sent, bet in zip(settlement.request.carried or (), answer.carried_results, strict=True):
            self._insert((line, False, bet.player, bet.id, bet.position, bet.stake, sent.prison_depth))
        for held in answer.carried:
            self._insert(
                (line, True, held.player or "", held.id or "", held.position, held.stake, held.prison_depth)
            )

    def check(self) -> None:
        reader, unmatched = self._reader, self._reader.scratch.execute(_UNMATCHED)
        for player, bet_id, position, stake, depth, given_out, sent_in, line in unmatched:
            bet = f"bet {bet_id!r}" if bet_id else "bet"
            message = (
                f"The carried {bet} of player {player!r}, {stake} on {position} at prison depth {depth}, "
                f"was given out {counted(given_out, 'time')} and sent in {counted(sent_in, 'time')}."
            )
            round_id = reader.scratch.look_up(_ROUND_ID_AT, line)
            reader.findings.add("carried_unmatched", message, reader.place_of(line), round_id, player)
