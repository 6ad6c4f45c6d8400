"""The engine, counting what it answers."""

from collections.abc import Sequence

from croupier.api.answers import RoundResult, SettleBatchResponse, SettleSpinResponse, ValidateBetsResponse
from croupier.api.errors import RefusalError
from croupier.api.requests import SettleSpinRequest, ValidateBetsRequest
from croupier.engine import Engine
from croupier.server import metrics


class MeteredEngine(Engine):
    """A refusal of a whole request is counted by its door, which also sees those that decoding raises."""

    def validate_bets(self, request: ValidateBetsRequest) -> ValidateBetsResponse:
        answer = super().validate_bets(request)
        if not answer.valid:
            metrics.count_violations(check.violation for check in answer.checks)
        return answer

    def settle_spin(self, request: SettleSpinRequest) -> SettleSpinResponse:
        answer = super().settle_spin(request)
        metrics.count_settlement(answer)
        return answer

    def settle_streamed(self, request: SettleSpinRequest | RefusalError) -> RoundResult:
        result = super().settle_streamed(request)
        _count(result)
        return result

    def settle_batch(self, rounds: Sequence[SettleSpinRequest | RefusalError]) -> SettleBatchResponse:
        answer = super().settle_batch(rounds)
        for result in answer.results:
            _count(result)
        return answer


def _count(result: RoundResult) -> None:
    if result.settlement is not None:
        metrics.count_settlement(result.settlement)
    if result.error is not None:
        metrics.count_violations(result.error.violations)
