"""The house as the doors use it: counting what it answers, from a request's bytes to its answer's."""

from collections.abc import Callable
from typing import Any, Protocol

from croupier.api.calls import Call
from croupier.game.errors import RefusedError
from croupier.game.messages.answers import RoundResult, ValidateBetsResponse
from croupier.game.messages.requests import ValidateBetsRequest
from croupier.game.round.settlement import Round, SettledRound
from croupier.game.table.catalog import Catalog
from croupier.house import House
from croupier.server import metrics
from croupier.server.evidence import Evidence
from croupier.server.visit import Visit

Method = Callable[[bytes, Visit | None], bytes]


class Codec(Protocol):
    def decode(self, data: bytes, shape: type[Any], /) -> Any: ...
    def encode(self, message: Any, /) -> bytes: ...


class MeteredHouse(House):
    """A refusal of a whole request is counted by its door, which also sees those that decoding raises."""

    def __init__(self, catalog: Catalog, evidence: Evidence) -> None:
        super().__init__(catalog)
        self.evidence = evidence

    def method(self, call: Call[Any, Any], codec: Codec) -> Method:
        answer, decode, encode = getattr(self, call.method), codec.decode, codec.encode

        def with_evidence(data: bytes, visit: Visit | None) -> bytes:
            assert visit, "While evidence is kept, every call is given an id."
            visit.note(request := decode(data, call.request))
            answered = answer(request)
            self.evidence.keep_rounds(visit, call.name, request, answered)
            del request  # A large one need not stay in memory beside its answer's bytes.
            return encode(answered)

        if self.evidence.is_on:
            return with_evidence
        return lambda data, _: encode(answer(decode(data, call.request)))

    def validate_bets(self, request: ValidateBetsRequest) -> ValidateBetsResponse:
        answer = super().validate_bets(request)
        if not answer.valid:
            metrics.count_violations(check.violation for check in answer.checks)
        return answer

    def _settle(self, round_: Round) -> SettledRound:
        settlement = super()._settle(round_)
        metrics.count_settlement(settlement)
        return settlement

    def _result_of(self, round_: Round | RefusedError) -> RoundResult:
        result = super()._result_of(round_)
        if result.error is not None:
            metrics.count_violations(result.error.violations)
        return result
