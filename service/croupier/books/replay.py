"""Settles a logged record again, by the rules in its own file, and compares the two answers."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from msgspec import Raw, Struct, json

from croupier.books.findings import Code
from croupier.books.records import NO_ANSWER, Labels
from croupier.game.round.settle import read_round, settle
from croupier.game.table.spin import Spin
from croupier.messages.answers import BoostPlan, DrawSpinResponse, SettleSpinResponse
from croupier.messages.errors import RefusedError, clipped, field_path, or_refusal, quoted
from croupier.messages.requests import CarriedBet, SettleSpinRequest
from croupier.round_log.lines import PublicDrawRequest, Record, SettlementLine
from croupier.round_log.reader import UNDECODABLE
from croupier.round_log.rulebook import DAMAGE, LoggedRules, MissingRulesError, Rulebook

_ABSENT = object()


class Replayed(Struct, gc=False):
    """What the books keep of a record, and what is wrong with it."""

    labels: SettleSpinRequest | PublicDrawRequest | Labels | None = None
    """None if the record cannot count, because its request's labels or its answer cannot be read."""
    rules: LoggedRules | None = None
    has_pocket: bool = False
    answer: Raw = NO_ANSWER
    carried: list[tuple[str, bool]] = []
    """Each carried bet as the table `carried` has it, and whether it was given out."""
    findings: list[tuple[Code, str]] = []


def replay_record(record: Record[Raw], rulebook: Rulebook) -> Replayed:
    is_settlement = isinstance(record, SettlementLine)
    try:
        return _replay_settlement(record, rulebook) if is_settlement else _replay_draw(record, rulebook)
    except DAMAGE as error:
        replayed = Replayed(findings=[_finding_for(error)])
    # If the operator accepts the problem, a settlement still counts as it was logged.
    with suppress(*UNDECODABLE):
        if is_settlement and _is_readable(record.answer):
            replayed.labels, replayed.answer = json.decode(record.request, type=Labels), record.answer
    return replayed


def _replay_settlement(record: Record[Raw], rulebook: Rulebook) -> Replayed:
    request = json.decode(record.request, type=SettleSpinRequest)
    rules = rulebook.rules_for(request.table)
    round_ = read_round(rules.find(request.table), request)
    answer = settle(round_).answer
    replayed = Replayed(request, rules, bool(round_.spin.pockets))

    text = json.encode(answer)
    if text != bytes(record.answer) and (
        difference := _first_difference(json.decode(record.answer), json.decode(text))
    ):
        replayed.findings.append(("answer_differs", difference))
        replayed.answer = record.answer if _is_readable(record.answer) else NO_ANSWER
    if round_.spin.pockets and or_refusal(round_.placement.table.boosts.check_drawable, round_.boosts):
        message = "This round was settled with boosts that its table's plan cannot draw."
        replayed.findings.append(("boosts_undrawable", message))
    for bet, place in zip(round_.placement.carried, round_.placement.carried_places, strict=True):
        replayed.carried.append((_carried_key(bet, place.position), False))
    for bet in answer.carried:
        replayed.carried.append((_carried_key(bet, bet.position), True))
    return replayed


def _replay_draw(record: Record[Raw], rulebook: Rulebook) -> Replayed:
    """Drawing again would take the server seed, so this checks only that the table could give the draw."""
    request = json.decode(record.request, type=PublicDrawRequest)
    answer = json.decode(record.answer, type=DrawSpinResponse)
    rules = rulebook.rules_for(request.table)
    table = rules.find(request.table)
    spin = or_refusal(table.spins.read, answer.spin)
    if not (isinstance(spin, Spin) and spin.pockets):
        return Replayed(findings=[("answer_differs", f"This table cannot draw {quoted(answer.spin)}.")])
    replayed = Replayed(request, rules, has_pocket=True, answer=record.answer)
    if not _can_draw(table.payouts.boost_plan, answer.boosts):
        replayed.findings.append(("answer_differs", "This table cannot draw these boosts."))
    expected = {
        "rules_digest": table.digest,
        "spin": spin.text,
        "color": table.spins.color_of(spin),
        "round_id": request.round_id or "",
        "commitment": request.seeds.commitment if request.seeds else None,
    }
    if difference := _first_difference({name: getattr(answer, name) for name in expected}, expected):
        replayed.findings.append(("answer_differs", difference))
    return replayed


def _finding_for(error: Exception) -> tuple[Code, str]:
    if isinstance(error, RefusedError):
        return "answer_differs", f"Replay refuses: {error}"
    if isinstance(error, MissingRulesError):
        return "unreadable", str(error)
    if isinstance(error, UNDECODABLE):
        return "unreadable", f"This line is not a record: {error}."
    return "unreadable", f"This record or its rules are damaged: {error!r}."


def _is_readable(answer: Raw) -> bool:
    try:
        json.decode(answer, type=SettleSpinResponse)
    except UNDECODABLE:
        return False
    return True


def _carried_key(bet: CarriedBet, position: str) -> str:
    return json.encode([bet.player or "", bet.id or "", position, bet.stake, bet.prison_depth]).decode()


def _can_draw(plan: BoostPlan | None, boosts: Mapping[str, str]) -> bool:
    if plan is None:
        return not boosts
    counts, odds = {each.count for each in plan.counts}, {each.odds for each in plan.odds}
    return len(boosts) in counts and odds.issuperset(boosts.values())


def _first_difference(logged: object, replayed: object) -> str | None:
    """Both are plain JSON values. A violation's message may change between releases, so it does not count."""
    return next(_differences("answer", logged, replayed), None)


def _differences(path: str, logged: Any, replayed: Any) -> Iterator[str]:
    if isinstance(logged, dict) and isinstance(replayed, dict):
        for key in logged | replayed:
            if not (key == "message" and path.endswith(".violation")):
                yield from _differences(
                    field_path(path, key), logged.get(key, _ABSENT), replayed.get(key, _ABSENT)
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
