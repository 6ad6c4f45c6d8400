"""Settles logged rounds again, by the rules in their own files."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, Final

from msgspec import Raw, Struct, json

from croupier.game.errors import RefusedError, clipped, member, quoted
from croupier.game.messages.answers import BoostPlan, DrawSpinResponse
from croupier.game.messages.requests import Rules as Overrides
from croupier.game.messages.requests import SettleSpinRequest
from croupier.game.table.catalog import Catalog
from croupier.game.table.compiled import CompiledTable, ResolvedTable
from croupier.game.table.payouts import PayoutTable
from croupier.game.table.rules import RuleSet
from croupier.house import House
from croupier.record.lines import Draw, Header, PublicDrawRequest, Record, Rules, Settlement
from croupier.record.reader import UNREADABLE, Flaw, Line, ignore, read_lines
from croupier.record.spins import Sighting, Spins, boosts_text

MOST_LISTED: Final = 1000

_ABSENT = object()


class Finding(Struct, omit_defaults=True):
    message: str
    file: str | None = None
    line: int | None = None
    round_id: str | None = None


class Report(Struct):
    settlements: int = 0
    draws: int = 0
    problems: list[Finding] = []
    unlisted_problems: int = 0
    notes: list[Finding] = []
    """What is no failure, such as a last line that a crash cut short."""


class Replayed(Struct):
    """A record, with all that is needed to explain it."""

    place: str
    record: Record[Raw]
    table: CompiledTable
    request: SettleSpinRequest | PublicDrawRequest


class _Identified(Struct):
    round_id: str | None = None


class Replay:
    """With `round_id`, only that round's records are replayed, and each is handed to `on_found`."""

    def __init__(self, round_id: str | None = None, on_found: Callable[[Replayed], object] = ignore) -> None:
        self._round_id, self._on_found = round_id, on_found
        self._report, self._spins = Report(), Spins()
        self._files: Sequence[Path] = ()
        self._file = self._line = 0
        self._forget_rules()

    def run(self, files: Sequence[Path], on_progress: Callable[[int], object] = ignore) -> Report:
        """Call this once. `on_progress` hears the bytes read so far. Raises LogError for a bad path."""
        self._files, done = files, 0

        def on_read(size: int) -> None:
            nonlocal done
            on_progress(done := done + size)

        with closing(self._spins):
            for self._file, file in enumerate(files):
                self._forget_rules()
                for self._line, line in read_lines(file, on_read):
                    self._take(line)
            for sighting, first in self._spins.disagreements():
                self._file, self._line = sighting.file, sighting.line
                self._problem(self._disagreement(sighting, first), sighting.round_id)
        if self._round_id is not None and not self._report.settlements + self._report.draws:
            self._report.problems.append(Finding("No record has this round id.", round_id=self._round_id))
        return self._report

    def _forget_rules(self) -> None:
        """One name may mean different rules in different files."""
        self._rule_sets: dict[str, RuleSet] = {}
        self._payout_tables: dict[str, PayoutTable] = {}
        self._house = House(Catalog(self._rule_sets, self._payout_tables))

    def _take(self, line: Line | Flaw) -> None:
        try:
            match line:
                case Flaw(message, is_harmless=True):
                    self._report.notes.append(Finding(message, str(self._files[self._file]), self._line))
                case Flaw(message):
                    self._problem(message)
                case Header():
                    self._forget_rules()
                case Rules():
                    self._learn(ResolvedTable.from_json(bytes(line.table)))
                case Settlement() if self._is_wanted(line):
                    self._report.settlements += 1
                    self._settlement(line)
                case Draw() if self._is_wanted(line):
                    self._report.draws += 1
                    self._draw(line)
        except UNREADABLE as error:
            self._problem(f"This line is not a record: {error}.")
        except RefusedError as error:
            lacks_rules = error.violations[0].reason in ("UNKNOWN_RULE_SET", "UNKNOWN_PAYOUT_TABLE")
            self._problem(
                "The file lacks this record's rules." if lacks_rules else f"Replay refuses: {error}"
            )
        except (ArithmeticError, LookupError, ValueError) as error:
            # Logged rules were checked as they loaded, so the game trusts them. Damage can break that trust.
            self._problem(f"The file's rules for this record are damaged: {error!r}.")

    def _learn(self, table: ResolvedTable) -> None:
        # This checks the depth, since a table with a huge one would take hours to price.
        rules = table.rules.overridden(Overrides(max_prison_depth=table.rules.max_prison_depth), "rules")
        self._rule_sets[rules.name] = rules
        self._payout_tables[table.payouts.name] = table.payouts

    def _is_wanted(self, record: Record[Raw]) -> bool:
        if self._round_id is None:
            return True
        return (json.decode(record.request, type=_Identified).round_id or "") == self._round_id

    def _settlement(self, record: Record[Raw]) -> None:
        request = json.decode(record.request, type=SettleSpinRequest)
        table, answer = self._house.tables.find(request.table), self._house.settle_spin(request)
        if (replayed := json.encode(answer)) != bytes(record.answer):
            differences = _differences("answer", json.decode(record.answer), json.decode(replayed))
            if difference := next(differences, None):
                self._problem(difference, answer.round_id)
        self._saw(answer.round_id, "settlement", answer.spin, request.boosts, table)
        self._found(record, table, request)

    def _draw(self, record: Record[Raw]) -> None:
        """It is not drawn again: that would take the server seed."""
        request = json.decode(record.request, type=PublicDrawRequest)
        answer = json.decode(record.answer, type=DrawSpinResponse)
        table = self._house.tables.find(request.table)
        if answer.spin not in table.terms.wheel.colors:
            self._problem(f"This table cannot draw {quoted(answer.spin)}.", request.round_id)
            return
        if not _can_draw(table.terms.payouts.boost_plan, answer.boosts):
            self._problem("This table cannot draw these boosts.", request.round_id)
        expected = {
            "rules_digest": table.digest,
            "color": table.terms.wheel.colors[answer.spin],
            "round_id": request.round_id or "",
            "commitment": request.seeds.commitment if request.seeds else None,
        }
        logged = {name: getattr(answer, name) for name in expected}
        if difference := next(_differences("answer", logged, expected), None):
            self._problem(difference, request.round_id)
        self._saw(answer.round_id, "draw", answer.spin, answer.boosts, table)
        self._found(record, table, request)

    def _saw(
        self, round_id: str, kind: str, spin: str, boosts: dict[str, str] | None, table: CompiledTable
    ) -> None:
        # A plan may draw no boost at all. With no plan, the boosts are the caller's to choose.
        made_the_boosts = kind == "draw" and table.terms.payouts.boost_plan is not None
        text = boosts_text(table.terms.boosts.read(boosts)) if boosts else "none"
        self._spins.add(Sighting(round_id, kind, spin, text, made_the_boosts, self._file, self._line))

    def _found(
        self, record: Record[Raw], table: CompiledTable, request: SettleSpinRequest | PublicDrawRequest
    ) -> None:
        if self._round_id is not None:
            self._on_found(Replayed(f"{self._files[self._file]}:{self._line}", record, table, request))

    def _disagreement(self, sighting: Sighting, first: Sighting) -> str:
        other = f"the {first.kind} at {self._files[first.file]}:{first.line}"
        if sighting.spin != first.spin:
            return f"This {sighting.kind} has the pocket {sighting.spin}, and {other} has {first.spin}."
        return f"This {sighting.kind}'s boosts are {sighting.boosts}, and {other} has {first.boosts}."

    def _problem(self, message: str, round_id: str | None = None) -> None:
        if len(self._report.problems) < MOST_LISTED:
            file = str(self._files[self._file])
            self._report.problems.append(Finding(message, file, self._line, round_id or None))
        else:
            self._report.unlisted_problems += 1


def _can_draw(plan: BoostPlan | None, boosts: Mapping[str, str]) -> bool:
    if plan is None:
        return not boosts
    counts, odds = {each.count for each in plan.counts}, {each.odds for each in plan.odds}
    return len(boosts) in counts and odds.issuperset(boosts.values())


def _differences(path: str, logged: Any, replayed: Any) -> Iterator[str]:
    """A violation's message may change between releases, so it does not count."""
    if isinstance(logged, dict) and isinstance(replayed, dict):
        for key in logged | replayed:
            if not (key == "message" and path.endswith(".violation")):
                yield from _differences(
                    member(path, key), logged.get(key, _ABSENT), replayed.get(key, _ABSENT)
                )
    elif isinstance(logged, list) and isinstance(replayed, list) and len(logged) == len(replayed):
        for index, pair in enumerate(zip(logged, replayed, strict=True)):
            yield from _differences(f"{path}[{index}]", *pair)
    elif logged != replayed or type(logged) is not type(replayed):
        yield f"{path} is {_shown(logged)} in the log, and {_shown(replayed)} on replay."


def _shown(value: object) -> str:
    if isinstance(value, list):
        return f"a list of {len(value)}"
    if isinstance(value, str):
        return repr(value) if value.startswith("sha256:") and len(value) < 80 else quoted(value)
    return "absent" if value is _ABSENT or value is None else clipped(json.encode(value).decode())
