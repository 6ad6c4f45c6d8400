"""The requests of a load test, encoded in advance so that the generator spends its time on sending."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from secrets import token_hex
from typing import Any, NamedTuple

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from croupier.messages.answers import (
    RoundError,
    RoundResult,
    SettleBatchResponse,
    SettleSpinResponse,
    ValidateBetsResponse,
)
from croupier.messages.errors import Violation
from croupier.messages.requests import (
    SettleBatchRequest,
    SettleSpinRequest,
    SettleStreamRequest,
    ValidateBetsRequest,
)
from croupier.messages.sizes import MAX_BETS
from croupier_client.codec import Codec
from croupier_client.errors import UnexpectedAnswerError
from croupier_client.load.plan import Plan


class Round(NamedTuple):
    """A request with its right answer, and its part in the return to player. RoundIds gives it an id."""

    request: SettleSpinRequest | ValidateBetsRequest
    answer: SettleSpinResponse | ValidateBetsResponse | RoundError
    stake: int = 0
    returned: float = 0
    expected_return: float = 0

    @property
    def bets(self) -> int:
        return len(self.request.bets or ()) + len(self.request.carried or ())


class RoundIds:
    """Gives each round that is sent a new id: `load-RUN-REQUEST-PLACE`, where the place is in its batch.

    The script is encoded with a blank for the request's number. A number is as long as the blank, so it can
    be swapped in without encoding again, even in protobuf. The run is random, so no other text has the blank.
    """

    def __init__(self) -> None:
        self._run = f"load-{token_hex(12)}-".encode()
        self._numbers = count()
        self.blank = self._run + b"x" * 12

    def next_prefix(self) -> bytes:
        return b"%b%012d" % (self._run, next(self._numbers))

    def with_blank(self, round_: Round, place: int) -> Round:
        request, answer, round_id = round_.request, round_.answer, f"{self.blank.decode()}-{place}"
        if isinstance(request, SettleSpinRequest):
            request = replace(request, round_id=round_id)
        if isinstance(answer, SettleSpinResponse):
            answer = replace(answer, round_id=round_id)
        return round_._replace(request=request, answer=answer)


@dataclass(slots=True)
class Exchange:
    request: bytes
    answer: bytes
    shape: type[Struct]
    refusal: Violation | None
    """The first violation, where the whole call should be refused."""
    rounds: int
    bets: int
    stake: int
    returned: float
    expected_return: float

    def is_answered_by(self, answer: bytes, codec: Codec) -> bool:
        if self.refusal:
            return False
        if answer == self.answer:
            return True
        # Another version of the server may encode the same answer differently, or reword a message.
        try:
            found, right = (to_builtins(codec.decode(each, self.shape)) for each in (answer, self.answer))
        except UnexpectedAnswerError:
            return False
        if _without_messages(found) != _without_messages(right):
            return False
        self.answer = answer
        return True

    def is_refused_for(self, found: Violation) -> bool:
        return (right := self.refusal) is not None and (found.field, found.reason) == (
            right.field,
            right.reason,
        )


def write_script(plan: Plan, rounds: Iterable[Round], codec: Codec, ids: RoundIds) -> list[Exchange]:
    remaining: Iterator[Round] = iter(rounds)
    groups = iter(lambda: list(islice(remaining, plan.rounds_per_request)), [])
    return [_exchange(plan, [*map(ids.with_blank, group, count())], codec) for group in groups]


def _exchange(plan: Plan, rounds: Sequence[Round], codec: Codec) -> Exchange:
    if plan.mode == "batch" and sum(each.bets for each in rounds) > MAX_BETS:
        raise ValueError(f"A batch would hold over {MAX_BETS:,} bets. Lower --batch-size.")
    requests: list[Any] = [each.request for each in rounds]
    request: Struct = requests[0]
    answer: Struct = rounds[0].answer
    if plan.mode == "batch":
        request, answer = SettleBatchRequest(requests), SettleBatchResponse([*map(_as_result, rounds)])
    elif plan.mode == "stream":
        request, answer = SettleStreamRequest(requests[0]), _as_result(rounds[0])
    taken = [each for each in rounds if not isinstance(each.answer, RoundError)]
    return Exchange(
        request=codec.encode_request(request),
        answer=codec.encode(answer),
        shape=type(answer),
        refusal=answer.violations[0] if isinstance(answer, RoundError) else None,
        rounds=len(taken),
        bets=sum(each.bets for each in taken),
        stake=sum(each.stake for each in taken),
        returned=sum(each.returned for each in taken),
        expected_return=sum(each.expected_return for each in taken),
    )


def _as_result(round_: Round) -> RoundResult:
    answer: Any = round_.answer
    return RoundResult(error=answer) if isinstance(answer, RoundError) else RoundResult(answer)


def _without_messages(value: object) -> object:
    if isinstance(value, dict):
        return {key: _without_messages(item) for key, item in value.items() if key != "message"}
    return [*map(_without_messages, value)] if isinstance(value, list) else value
