"""Counts a load test's answers, and gives its report and verdict."""

import math
from collections import Counter

from msgspec import Struct

from croupier_client.load.latencies import Latencies
from croupier_client.load.plan import Plan
from croupier_client.load.script import Exchange

WRONG_ANSWER = "wrong answer"
NEVER_SENT = "never sent"
SHED = "shed by the server"
TIMED_OUT = "timed out"

_PER_MILLE = {"p50": 500, "p99": 990, "p99.9": 999, "max": 1000}
_BUSY_GENERATOR = 0.85
_LATE_MILLISECONDS = 10


class Report(Struct):
    """Rounds, bets, latencies and returns cover correct answers only."""

    seconds: float
    requests: int
    rounds: int
    bets: int
    rounds_per_second: float
    bets_per_second: float
    latency_ms: dict[str, float]
    errors: dict[str, int]
    observed_return_to_player: float | None
    exact_return_to_player: float | None
    generator_cpu: float
    warnings: list[str]
    failures: list[str]


class Tally:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._latencies = Latencies()
        self._stake = 0
        self._returned = self._expected_return = 0.0
        self.correct = self.rounds = self._bets = 0
        self.errors: Counter[str] = Counter()
        self.oversleeping = Latencies()
        """How long after its scheduled time each waiting sender woke."""

    def count_correct(self, exchange: Exchange, seconds: float) -> None:
        self._latencies.add(seconds)
        self.correct += 1
        self.rounds += exchange.rounds
        self._bets += exchange.bets
        self._stake += exchange.stake
        self._returned += exchange.returned
        self._expected_return += exchange.expected_return

    def report(self, seconds: float, cpu_seconds: float) -> Report:
        shares = _PER_MILLE if self.correct else {}
        latency_ms = {name: self._latencies.milliseconds_at(share) for name, share in shares.items()}
        return Report(
            seconds=round(seconds, 3),
            requests=self._requests,
            rounds=self.rounds,
            bets=self._bets,
            rounds_per_second=round(self.rounds / seconds, 1),
            bets_per_second=round(self._bets / seconds, 1),
            latency_ms=latency_ms,
            errors=dict(self.errors.most_common()),
            observed_return_to_player=self._returned / self._stake if self._stake else None,
            exact_return_to_player=self._expected_return / self._stake if self._expected_return else None,
            generator_cpu=round(cpu_seconds / seconds, 2),
            warnings=self._warnings(cpu_seconds / seconds),
            failures=self._failures(),
        )

    @property
    def _requests(self) -> int:
        return self.correct + self.errors.total()

    @property
    def _sent(self) -> int:
        return self._requests - self.errors[NEVER_SENT]

    def _warnings(self, cpu: float) -> list[str]:
        # A server that fails or sheds is itself the bottleneck, however busy the generator was.
        is_server_coping = self.correct > 0.99 * self._sent
        is_late, is_behind = self._is_p99_made_by_leaving_late(), self.errors[NEVER_SENT] > 0
        if is_server_coping and cpu > _BUSY_GENERATOR and (is_late or is_behind or not self._plan.rate):
            return [
                f"The generator was the bottleneck (at {cpu:.0%} of a core), so the server may be faster. "
                "Run several generators, or use --mode batch."
            ]
        if is_behind:
            return [
                "The rate was not reached: every sender was still busy when time ran out. "
                "Unless the server is saturated, raise --concurrency."
            ]
        if is_server_coping and is_late:
            return ["This machine was slow to wake the senders, so the latencies overstate the server's."]
        return []

    def _is_p99_made_by_leaving_late(self) -> bool:
        late, p99 = (each.milliseconds_at(_PER_MILLE["p99"]) for each in (self.oversleeping, self._latencies))
        return max(_LATE_MILLISECONDS, p99 / 2) < late < math.inf

    def _failures(self) -> list[str]:
        failures = []
        for cause, count in self.errors.most_common():
            if cause not in (SHED, TIMED_OUT, NEVER_SENT):
                failures.append(f"{count:,} of {self._sent:,} requests failed: {cause}.")
        if (lost := self.errors[SHED] + self.errors[TIMED_OUT]) and lost / self._sent > self._plan.max_errors:
            failures.append(
                f"--max-errors is missed: {lost:,} of {self._sent:,} requests were shed or timed out, "
                f"which is over {self._plan.max_errors * 100:g}%."
            )
        if not self.correct:
            failures.append("No request got a correct answer.")
        elif (limit := self._plan.max_p99_seconds) is not None:
            # A request with no correct answer counts as slower than any, so shedding cannot meet the limit.
            p99 = self._latencies.milliseconds_at(_PER_MILLE["p99"], unanswered=self.errors.total())
            if p99 == math.inf:
                failures.append("--max-p99 is missed: over 1% of the requests got no correct answer.")
            elif p99 > limit * 1000:
                failures.append(f"--max-p99 is missed: {p99:g} ms is above {limit * 1000:g} ms.")
        return failures
