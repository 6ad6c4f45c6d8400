"""Keeps each settlement's part in each row of a report, until the retries are known."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct, json
from msgspec.structs import astuple

from croupier.game.round.exposure import gains_by_spin, players_gains_by_spin
from croupier.game.round.settle import Round, read_round
from croupier.game.table.spin import Spins
from croupier.messages.requests import SettleSpinRequest
from croupier.record.reader import StoredRecord
from croupier.record.report.query import CURRENCY, TAG_PREFIX, Query
from croupier.record.retries import Retries
from croupier.record.scratch import Scratch
from croupier.round_log.lines import Count


class _Player(Struct, kw_only=True, gc=False):
    """A player's logged totals, in the order of `Amounts`."""

    player: str
    stake: Count
    free_stake: Count = 0
    carried_in: Count
    payout: Count
    held: Count
    capped: Count = 0


class _Answer(Struct, gc=False):
    """The fields of a logged answer that a report needs. Skipping the results saves most of the decoding."""

    rule_set: str
    payout_table: str
    rules_digest: str
    players: list[_Player]


class Amounts(NamedTuple):
    bets: int = 0
    stake: int = 0
    free_stake: int = 0
    carried_in: int = 0
    payout: int = 0
    held: int = 0
    capped: int = 0

    @property
    def gain(self) -> int:
        return self.stake + self.carried_in - self.payout - self.held


class Part(NamedTuple):
    keys: Sequence[str]
    is_retry: bool
    spin: object
    """Equal for the parts that one spin decided."""
    amounts: Amounts
    gains: Sequence[int]
    """The house's gain under each spin that could have come."""
    weights: Sequence[int]
    """The number of ways in which each of those spins can come."""


_Share = tuple[str, Amounts]
"""A player's amounts, or everybody's under no name where a report does not tell players apart."""

_UNSPUN = 0
"""The number of the wheel of a void or no-spin round, which had only one outcome."""

_encode = json.Encoder().encode
_decode_request, _decode_answer = json.Decoder(SettleSpinRequest).decode, json.Decoder(_Answer).decode
_decode_figures = json.Decoder(tuple[Amounts, list[int]]).decode


class Parts:
    def __init__(self, scratch: Scratch, query: Query) -> None:
        self._scratch, self._query, self._retries = scratch, query, Retries(scratch)
        self._keys = query.keys_with_currency
        self._is_by_player = query.player is not None or "player" in query.keys
        self._key_columns = ", ".join(columns := [f"key_{index}" for index in range(len(self._keys))])
        self._insert = scratch.table("parts", *columns, "spin", "wheel", "line", "figures")
        self._wheels: dict[str, int] = {}
        self._weights: list[Sequence[int]] = [[1]]
        self.has_currency = False

    def add(self, entry: StoredRecord) -> None:
        """Takes a settlement. Raises one of DAMAGE."""
        request, answer = _decode_request(entry.record.request), _decode_answer(entry.record.answer)
        table = entry.rulebook.find(request.table)
        spin = table.spins.read(request.spin)
        self._retries.add(entry, request, spin, answer.payout_table, answer.rules_digest)
        if not (self._query.includes(entry.record.time) and (shares := self._shares(request, answer))):
            return
        if spin.pockets:
            wheel, gains = self._number_of(table.spins), self._gains(read_round(table, request))
        else:
            wheel, gains = _UNSPUN, {player: [amounts.gain] for player, amounts in shares}
        values = self._values_of_keys(entry, request, answer)
        self.has_currency |= CURRENCY in values
        shared_spin = f"{spin.key} {request.round_id}" if request.round_id else entry.id
        for player, amounts in shares:
            keys = [player if key == "player" else values.get(key, "") for key in self._keys]
            self._insert((*keys, shared_spin, wheel, entry.id, _encode((amounts, gains[player]))))

    def in_order(self) -> Iterator[Part]:
        """By their keys, and then by their spins. Call this once, after the last `add`."""
        self._retries.find()
        query = f"select *, line in retries from parts order by {self._key_columns}, spin, wheel"
        for *keys, spin, wheel, _, figures, is_retry in self._scratch.execute(query):
            yield Part(keys, is_retry, (spin, wheel), *_decode_figures(figures), self._weights[wheel])

    def _shares(self, request: SettleSpinRequest, answer: _Answer) -> list[_Share]:
        bets = request.bets or ()
        if not self._is_by_player:
            return [("", _amounts_of(len(bets), answer.players))]
        counts = Counter(bet.player or "" for bet in bets)
        players = (each for each in answer.players if self._query.player in (None, each.player))
        return [(each.player, Amounts(counts[each.player], *astuple(each)[1:])) for each in players]

    def _gains(self, round_: Round) -> dict[str, list[int]]:
        return players_gains_by_spin(round_) if self._is_by_player else {"": gains_by_spin(round_)}

    def _number_of(self, spins: Spins) -> int:
        if spins.identity not in self._wheels:
            self._wheels[spins.identity] = len(self._weights)
            self._weights.append(spins.weights)
        return self._wheels[spins.identity]

    def _values_of_keys(
        self, entry: StoredRecord, request: SettleSpinRequest, answer: _Answer
    ) -> dict[str, str]:
        return {
            "day": entry.record.time.astimezone(self._query.zone).date().isoformat(),
            "round": request.round_id or "",
            "rule_set": answer.rule_set,
            "payout_table": answer.payout_table,
            **{TAG_PREFIX + name: value for name, value in (request.tags or {}).items()},
        }


def _amounts_of(bets: int, players: Sequence[_Player]) -> Amounts:
    columns = list(zip(*map(astuple, players), strict=True))
    return Amounts(bets, *map(sum, columns[1:]))
