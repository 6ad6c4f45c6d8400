"""Settles logged rounds again, by the rules in their own files."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from msgspec import Raw, Struct, json
from msgspec.structs import replace

from croupier.game.round.settle import read_round, settle
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.spin import Spin
from croupier.messages.answers import BoostPlan, DrawSpinResponse, SettleSpinResponse
from croupier.messages.errors import or_refusal, quoted
from croupier.messages.requests import SettleSpinRequest
from croupier.messages.vocabulary import TEST_CURRENCY
from croupier.record.differences import first_difference
from croupier.record.findings import Findings
from croupier.record.reader import DAMAGE, Reader, StoredRecord, reading
from croupier.record.reading.progress import OnProgress, ignore
from croupier.record.spins import Sightings
from croupier.round_log.lines import PublicDrawRequest, Record, SettlementLine


class Verdict(Struct):
    counts: Mapping[str, int]
    findings: Findings


class _Replayed(Struct, gc=False):
    entry: StoredRecord
    table: CompiledTable
    spin: Spin


class ReplayedSettlement(_Replayed):
    request: SettleSpinRequest
    answer: SettleSpinResponse
    """The replay's answer, with its results even if the caller asked for none."""


class ReplayedDraw(_Replayed):
    request: PublicDrawRequest
    answer: DrawSpinResponse
    """The logged answer. Drawing again would take the server seed."""


Replayed = ReplayedSettlement | ReplayedDraw


class _Identified(Struct):
    round_id: str | None = None


def replay(
    paths: Sequence[Path],
    round_id: str | None = None,
    on_found: Callable[[Replayed], object] = ignore,
    on_progress: OnProgress = ignore,
) -> Verdict:
    """If `round_id` is given, only that round's records are replayed, and each is handed to `on_found`."""
    with reading(paths, on_progress) as reader:
        replayer = Replayer(reader)
        for replayed in replayer.records(round_id):
            if round_id is not None:
                on_found(replayed)
    if round_id is not None and not replayer.counts.total():
        reader.findings.add("missing_records", "No record has this round id.", round_id=round_id)
    return Verdict(replayer.counts, reader.findings)


class Replayer:
    def __init__(self, reader: Reader) -> None:
        self._reader, self._sightings = reader, Sightings(reader)
        self.counts = Counter(settlements=0, draws=0)

    def records(self, round_id: str | None = None) -> Iterator[Replayed]:
        """Each record that can be replayed. After the last, the spins of each round id are compared."""
        for entry in self._reader.entries():
            try:
                if round_id is not None and _round_id_of(entry.record) != round_id:
                    continue
                replayed = (
                    self._settlement(entry) if isinstance(entry.record, SettlementLine) else self._draw(entry)
                )
            except DAMAGE as error:
                self._reader.add_damage(error, entry.place)
            else:
                if replayed:
                    yield replayed
        self._sightings.check()

    def _settlement(self, entry: StoredRecord) -> ReplayedSettlement:
        self.counts["settlements"] += 1
        request = json.decode(entry.record.request, type=SettleSpinRequest)
        table = entry.rulebook.find(request.table)
        round_ = read_round(table, replace(request, omit_results=False))
        answer = settle(round_).answer
        text = json.encode(
            replace(answer, results=[], carried_results=[]) if request.omit_results else answer
        )
        if text != bytes(entry.record.answer):
            difference = first_difference(json.decode(entry.record.answer), json.decode(text))
            self._report(difference, entry, answer.round_id)
        if not is_test_round(request):
            self._sightings.add(entry.id, answer.round_id, "settlement", table, round_.spin, request.boosts)
        return ReplayedSettlement(entry, table, round_.spin, request, answer)

    def _draw(self, entry: StoredRecord) -> ReplayedDraw | None:
        self.counts["draws"] += 1
        request = json.decode(entry.record.request, type=PublicDrawRequest)
        answer = json.decode(entry.record.answer, type=DrawSpinResponse)
        table, round_id = entry.rulebook.find(request.table), request.round_id or ""
        spin = or_refusal(table.spins.read, answer.spin)
        if not (isinstance(spin, Spin) and spin.pockets):
            self._report(f"This table cannot draw {quoted(answer.spin)}.", entry, round_id)
            return None
        if not _can_draw(table.payouts.boost_plan, answer.boosts):
            self._report("This table cannot draw these boosts.", entry, round_id)
        expected = {
            "rules_digest": table.digest,
            "spin": spin.text,
            "color": table.spins.color_of(spin),
            "round_id": round_id,
            "commitment": request.seeds.commitment if request.seeds else None,
        }
        logged = {name: getattr(answer, name) for name in expected}
        if logged != expected:
            self._report(first_difference(logged, expected), entry, round_id)
        if not is_test_round(request):
            self._sightings.add(entry.id, round_id, "draw", table, spin, answer.boosts)
        return ReplayedDraw(entry, table, spin, request, answer)

    def _report(self, difference: str | None, entry: StoredRecord, round_id: str) -> None:
        if difference:
            self._reader.findings.add("answer_differs", difference, entry.place, round_id)


def is_test_round(request: SettleSpinRequest | PublicDrawRequest) -> bool:
    """Such a round is replayed, but takes no part in any check of history."""
    return (request.tags or {}).get("currency") == TEST_CURRENCY


def _round_id_of(record: Record[Raw]) -> str:
    return json.decode(record.request, type=_Identified).round_id or ""


def _can_draw(plan: BoostPlan | None, boosts: Mapping[str, str]) -> bool:
    if plan is None:
        return not boosts
    counts, odds = {each.count for each in plan.counts}, {each.odds for each in plan.odds}
    return len(boosts) in counts and odds.issuperset(boosts.values())
