"""The house as the doors use it: counting what it answers, from a request's bytes to its answer's."""

from collections.abc import Callable
from functools import partial
from threading import local
from typing import Any, Protocol

from croupier.api.calls import Call
from croupier.game.errors import RefusedError
from croupier.game.messages.answers import RoundResult, ValidateBetsResponse
from croupier.game.messages.requests import ValidateBetsRequest
from croupier.game.round.settlement import Round, SettledRound
from croupier.game.table.catalog import Catalog
from croupier.house import House
from croupier.record.writer import Receipt
from croupier.server import metrics
from croupier.server.evidence import Evidence
from croupier.server.visit import Visit

Answer = tuple[bytes, Receipt | None]
"""If there is a receipt, the door waits for it, and sends the bytes only if it says yes."""
Method = Callable[[bytes, Visit | None], Answer]


class Codec(Protocol):
    def decode(self, data: bytes, shape: type[Any], /) -> Any: ...
    def encode(self, message: Any, /) -> bytes: ...


class _CurrentCall(local):
    uncounted: list[metrics.RoundFigures]
    """The rounds that this thread's call has settled. They count only once they are in the round log."""


class MeteredHouse(House):
    """A refusal of a whole request is counted by its door, which also sees those that decoding raises."""

    def __init__(self, catalog: Catalog, evidence: Evidence) -> None:
        super().__init__(catalog, needs_round_ids=evidence.has_round_log)
        self.evidence = evidence
        self._call = _CurrentCall()

    def method(self, call: Call[Any, Any], codec: Codec) -> Method:
        answer, decode, encode = getattr(self, call.method), codec.decode, codec.encode

        def with_evidence(data: bytes, visit: Visit | None) -> Answer:
            assert visit, "While evidence is kept, every call is given an id."
            visit.note(request := decode(data, call.request))
            self._call.uncounted = []
            answered = answer(request)
            count = partial(_count_rounds, self._call.uncounted)
            receipt = self.evidence.keep_rounds(visit, call.name, request, answered, count)
            del request  # A large one need not stay in memory beside its answer's bytes.
            return encode(answered), receipt

        if self.evidence.is_on:
            return with_evidence
        return lambda data, _: (encode(answer(decode(data, call.request))), None)

    def validate_bets(self, request: ValidateBetsRequest) -> ValidateBetsResponse:
        answer = super().validate_bets(request)
        if not answer.valid:
            metrics.count_violations(check.violation for check in answer.checks)
        return answer

    def _settle(self, round_: Round) -> SettledRound:
        settlement = super()._settle(round_)
        figures = metrics.RoundFigures.of(settlement)
        if self.evidence.has_round_log:
            self._call.uncounted.append(figures)
        else:
            metrics.count_round(figures)
        return settlement

    def _result_of(self, round_: Round | RefusedError) -> RoundResult:
        result = super()._result_of(round_)
        if result.error is not None:
            metrics.count_violations(result.error.violations)
        return result


def _count_rounds(rounds: list[metrics.RoundFigures]) -> None:
    for figures in rounds:
        metrics.count_round(figures)
