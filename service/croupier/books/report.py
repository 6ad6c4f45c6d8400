"""Sums the settlements of a period into rows. The sums are exact until a row's last figures are given."""

import pickle
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from fractions import Fraction
from itertools import groupby
from math import lcm, sqrt
from operator import add, mul
from typing import Final, NamedTuple

from msgspec import json
from msgspec.structs import replace

from croupier.books.database import Books, microseconds, moment
from croupier.books.records import Labels, StoredRecord, select_records
from croupier.game.round.exposure import PlayedBet, gains_by_spin, played_bets
from croupier.game.round.settle import Round, read_round, settle
from croupier.messages.answers import Result, SettleSpinResponse
from croupier.messages.requests import SettleSpinRequest

PLAIN_KEYS: Final = ("day", "round", "player", "rule_set", "payout_table")
TAG_PREFIX: Final = "tag."

_CURRENCY = "tag.currency"
_ROWS_IN_MEMORY = 10_000
_IN_THE_PERIOD = """
    where not is_draw and id in (
        select id from records where time >= ?1 and time < ?2
        union select id from records where taken_back_at >= ?1 and taken_back_at < ?2
    )
    order by round_id
"""
_SUMMED = ("stake", "free_stake", "carried_in", "payout", "held", "capped")

_Key = tuple[str, ...]


@dataclass(frozen=True)
class Query:
    keys: tuple[str, ...] = ("day", "rule_set")
    start: datetime | None = None
    end: datetime | None = None
    zone: tzinfo = UTC
    player: str | None = None


class Figures(NamedTuple):
    """The columns of a row, after its keys."""

    settlements: int
    retries: int
    bets: int
    stake: int
    free_stake: int
    carried_in: int
    payout: int
    held: int
    capped: int
    gain: int
    expected_gain: float
    deviation: float
    z: float | None
    corrections: int
    refunded: int
    turnover: int
    free_payout: int
    actual_return: float | None
    expected_return: float | None


Row = tuple[Sequence[str], Figures]

_Sums = Counter[str | tuple[str, int]]
"""A row's exact sums by name. The mean and the variance are fractions, with a sum for each denominator."""


class _Stakes(NamedTuple):
    """The bets of one settlement that belong in one row."""

    round: Round
    bets: list[PlayedBet]


class Report:
    """The work is done at once. The rows then wait in a temporary table, since there may be millions."""

    def __init__(self, books: Books, query: Query, complete_until: int | None) -> None:
        self._books, self._query = books, query
        # Only the last settlement shows whether any has a currency, so all are grouped by it.
        self._all_keys, self._has_currency = tuple(dict.fromkeys((*query.keys, _CURRENCY))), False
        self._is_by_player = query.player is not None or "player" in query.keys
        self._rows: defaultdict[_Key, _Sums] = defaultdict(Counter)
        self._columns = ", ".join(f"key_{index}" for index in range(len(self._all_keys)))
        books.execute(f"create temp table row_parts ({self._columns}, sums)")

        ends = [2**62, *([microseconds(query.end)] if query.end else []), *filter(None, [complete_until])]
        self._period = range(microseconds(query.start) if query.start else -(2**62), min(ends))
        records = select_records(books, _IN_THE_PERIOD, self._period.start, self._period.stop)
        books.stage = "; adding up"
        with books.transaction():
            for _, of_one_round in groupby(records, lambda record: record.round_id or record.id):
                self._add_round(of_one_round)
                books.show_progress()
            self._spill()
        self.keys = self._all_keys if self._has_currency else query.keys

    def rows(self) -> Iterator[Row]:
        """In the order of their keys."""
        parts = self._books.execute(f"select * from row_parts order by {self._columns}")
        for key, of_one_row in groupby(parts, lambda part: part[: len(self.keys)]):
            sums: _Sums = Counter()
            for part in of_one_row:
                sums.update(pickle.loads(part[-1]))
            yield key, _figures(sums)

    def _add_round(self, records: Iterable[StoredRecord]) -> None:
        # One spin decides all the settlements of a revision, so their gains vary together.
        by_spin: defaultdict[tuple[_Key, int, object], list[_Stakes]] = defaultdict(list)
        for record in records:
            for time, sign in (record.time, 1), (record.taken_back_at, -1):
                if time is not None and time in self._period:
                    for key, stakes in self._book(record, time, sign):
                        spin = record.revision, record.table.spins.identity, record.spin.key
                        by_spin[key, sign, spin].append(stakes)
        for (key, sign, _), all_stakes in by_spin.items():
            mean, variance = _mean_and_variance(all_stakes)
            sums = self._sums_of(key)
            sums["mean", mean.denominator] += sign * mean.numerator
            sums["variance", variance.denominator] += sign * variance.numerator

    def _book(self, record: StoredRecord, time: int, sign: int) -> Iterator[tuple[_Key, _Stakes]]:
        """Adds a settlement to its rows, or takes it back. Gives the bets that a spin decided in each row."""
        labels: SettleSpinRequest | Labels
        round_, results, logged = None, [], record.logged_answer()
        if record.rules:
            labels, round_ = (
                record.request,
                read_round(record.table, replace(record.request, omit_results=True)),
            )
            settled = settle(round_)
            answer, results = logged or settled.answer, settled.other_results
        else:
            assert logged, "The books keep the answer of a settlement that cannot be replayed."
            labels, answer = json.decode(record.body.request, type=Labels), logged
        if logged and (logged.results or logged.carried_results):
            results = logged.results + logged.carried_results
        values = {
            "day": moment(time).astimezone(self._query.zone).date().isoformat(),
            "round": record.round_id or "",
            "rule_set": answer.rule_set,
            "payout_table": answer.payout_table,
            **{TAG_PREFIX + name: value for name, value in (labels.tags or {}).items()},
        }

        bets: defaultdict[str, list[PlayedBet]] = defaultdict(list)
        for played in played_bets(round_) if round_ and round_.spin.pockets else ():
            bets[self._name_for(played[0].player)].append(played)
        for name, amounts in self._amounts_by_player(labels, answer, results).items():
            if self._query.player not in (None, name):
                continue
            self._has_currency |= _CURRENCY in values
            key = tuple([name if each == "player" else values.get(each, "") for each in self._all_keys])
            sums = self._sums_of(key)
            if record.is_retry:
                sums["retries"] += 1
                continue
            if sign > 0:
                sums["corrections" if record.revision else "settlements"] += 1
            for column, amount in amounts.items():
                sums[column] += sign * amount
            if round_ and round_.spin.pockets:
                yield key, _Stakes(round_, bets[name])
            else:  # Nothing was left to chance.
                sums["mean", 1] += sign * _gain(amounts)

    def _amounts_by_player(
        self, labels: SettleSpinRequest | Labels, answer: SettleSpinResponse, results: list[Result]
    ) -> dict[str, dict[str, int]]:
        amounts: defaultdict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
        if not self._is_by_player:
            amounts[""]["bets"] = 0  # A settlement with no bets still counts.
        for totals in answer.players:
            own = amounts[self._name_for(totals.player)]
            for column in _SUMMED:
                if amount := getattr(totals, column):
                    own[column] += amount
        for bet in labels.bets or ():
            amounts[self._name_for(bet.player)]["bets"] += 1
        for result in results:
            if result.outcome in ("returned", "rejected"):
                amounts[self._name_for(result.player)]["refunded"] += result.payout
            if result.free:
                amounts[self._name_for(result.player)]["free_payout"] += result.payout
        return amounts

    def _name_for(self, player: str | None) -> str:
        """Where a report does not tell players apart, they all go under no name."""
        return (player or "") if self._is_by_player else ""

    def _sums_of(self, key: _Key) -> _Sums:
        if key not in self._rows and len(self._rows) >= _ROWS_IN_MEMORY:
            self._spill()
        return self._rows[key]

    def _spill(self) -> None:
        self._books.insert(
            "row_parts", [(*key, pickle.dumps(dict(sums))) for key, sums in self._rows.items()]
        )
        self._rows.clear()


def _mean_and_variance(all_stakes: list[_Stakes]) -> tuple[Fraction, Fraction]:
    """Of the house's gain on bets that share a spin, over every pocket and every boost that could have come.

    The variance is that of the pocket's mean gain, plus the mean variance that each boost plan adds.
    """
    by_plan: defaultdict[bytes, list[_Stakes]] = defaultdict(list)
    for stakes in all_stakes:
        by_plan[json.encode(stakes.round.placement.table.payouts.boost_plan)].append(stakes)
    spins = all_stakes[0].round.placement.table.spins
    weights, total = spins.weights, spins.total_weight

    # The mean gain on each spin is `means[index] / scale`, which keeps the arithmetic in whole numbers.
    means, scale, variance = [0] * len(weights), 1, Fraction(0)
    for under_one_plan in by_plan.values():
        options = list(under_one_plan[0].round.placement.table.boosts.chances())
        own_scale = lcm(*(chance.denominator for _, chance in options))
        own_means, squares = [0] * len(weights), 0
        for boost, chance in options:
            gains, share = _gains(under_one_plan, boost), chance.numerator * own_scale // chance.denominator
            own_means = [mean + share * gain for mean, gain in zip(own_means, gains, strict=True)]
            squares += share * _weighted_squares(weights, gains) if len(options) > 1 else 0
        if len(options) > 1:
            variance += Fraction(
                squares * own_scale - _weighted_squares(weights, own_means), total * own_scale**2
            )
        means = [mean * own_scale + own * scale for mean, own in zip(means, own_means, strict=True)]
        scale *= own_scale
    weighted = sum(map(mul, weights, means))
    variance += Fraction(total * _weighted_squares(weights, means) - weighted**2, (total * scale) ** 2)
    return Fraction(weighted, total * scale), variance


def _gains(all_stakes: list[_Stakes], drawn_boost: Fraction | None) -> list[int]:
    """The gain on each spin if the plan boosts the winning pocket so. With no plan, boosts are as sent."""
    gains: list[int] = []
    for round_, bets in all_stakes:
        table, boosts = round_.placement.table, round_.boosts
        if table.payouts.boost_plan:
            boosts = dict.fromkeys(table.felt.wheel.pockets, drawn_boost) if drawn_boost else {}
        own = gains_by_spin(table, bets, boosts)
        gains = list(map(add, gains, own)) if gains else own
    return gains


def _weighted_squares(weights: list[int], values: list[int]) -> int:
    return int(sum(map(mul, map(mul, weights, values), values)))


def _gain(amounts: dict[str, int] | _Sums) -> int:
    return amounts["stake"] + amounts["carried_in"] - amounts["payout"] - amounts["held"]


def _figures(sums: _Sums) -> Figures:
    fractions = {"mean": Fraction(0), "variance": Fraction(0)}
    for name, numerator in sums.items():
        if isinstance(name, tuple):
            fractions[name[0]] += Fraction(numerator, name[1])
    # A row that only takes a round back has a variance below zero.
    expected, deviation = fractions["mean"], sqrt(max(Fraction(0), fractions["variance"]))
    gain, turnover = _gain(sums), sums["stake"] - sums["refunded"]
    return Figures(
        **{name: sums[name] for name in ("settlements", "retries", "bets", *_SUMMED)},
        gain=gain,
        expected_gain=float(expected),
        deviation=deviation,
        z=float(gain - expected) / deviation if deviation else None,
        corrections=sums["corrections"],
        refunded=sums["refunded"],
        turnover=turnover,
        free_payout=sums["free_payout"],
        actual_return=float(1 - Fraction(gain, turnover)) if turnover > 0 else None,
        expected_return=float(1 - expected / turnover) if turnover > 0 else None,
    )
