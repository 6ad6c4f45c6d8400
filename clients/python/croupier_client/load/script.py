"""The requests of a load test, encoded in advance so that the generator spends its time on sending."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec import Struct

from croupier.game.messages.answers import (
    DescribeTableResponse,
    RoundResult,
    SettleBatchResponse,
    WheelPocket,
)
from croupier.game.messages.requests import SettleBatchRequest, SettleStreamRequest
from croupier_client.codec import Codec
from croupier_client.errors import UnexpectedAnswerError
from croupier_client.load.plan import Plan
from croupier_client.load.rounds import Dealer, Slip

_POOL_BETS = 20_000
_MOST_SLIPS = 50


@dataclass(slots=True)
class Exchange:
    request: bytes
    answer: bytes
    shape: type[Struct]
    rounds: int
    stake: int
    returned: float
    """The payout, and the worth of what is held."""
    expected_return: float

    def is_answered_by(self, answer: bytes, codec: Codec) -> bool:
        if answer == self.answer:
            return True
        # Another version of the server may spell the same answer differently.
        try:
            if codec.decode(answer, self.shape) != codec.decode(self.answer, self.shape):
                return False
        except UnexpectedAnswerError:
            return False
        self.answer = answer
        return True


def write_script(plan: Plan, description: DescribeTableResponse, codec: Codec) -> list[Exchange]:
    dealer, pockets, size = (
        Dealer(plan.table, description, plan.seed),
        len(description.wheel),
        plan.rounds_per_request,
    )
    slips = max(math.ceil(size / pockets), min(_MOST_SLIPS, _POOL_BETS // (plan.bets * pockets)))
    rounds = dealer.deal(slips, plan.bets)
    return [
        _exchange(plan, dealer, codec, start, rounds[start : start + size])
        for start in range(0, len(rounds), size)
    ]


def _exchange(
    plan: Plan, dealer: Dealer, codec: Codec, first: int, rounds: Sequence[tuple[Slip, WheelPocket]]
) -> Exchange:
    played = [dealer.play(f"round-{number}", *round_) for number, round_ in enumerate(rounds, first)]
    requests, answers = [request for request, _ in played], [answer for _, answer in played]
    request: Struct = requests[0]
    answer: Struct = answers[0]
    if plan.mode == "batch":
        request, answer = SettleBatchRequest(requests), SettleBatchResponse([RoundResult(a) for a in answers])
    elif plan.mode == "stream":
        request, answer = SettleStreamRequest(requests[0]), RoundResult(answers[0])
    return Exchange(
        request=codec.encode_request(request),
        answer=codec.encode(answer),
        shape=type(answer),
        rounds=len(rounds),
        stake=sum(each.totals.stake for each in answers),
        returned=sum(each.totals.payout + dealer.worth_of_prisoners(each) for each in answers),
        expected_return=sum(slip.expected_return for slip, _ in rounds),
    )
