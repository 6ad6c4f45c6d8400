"""Prometheus metrics. Every label value comes from a closed set, never from a caller."""

import os
from collections import Counter as Tally
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from functools import cache
from threading import Lock
from types import SimpleNamespace
from typing import Final

import prometheus_client
from msgspec import Struct
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram
from prometheus_client.multiprocess import MultiProcessCollector

from croupier import __version__
from croupier.game.round.settle import SettledRound
from croupier.messages.answers import Totals
from croupier.messages.calls import SERVICE, SETTLE_BATCH, SETTLE_SPIN, SETTLE_STREAM, VALIDATE_BETS
from croupier.messages.errors import Violation
from croupier.messages.vocabulary import OUTCOMES, REASONS, Outcome
from croupier.server.standard_error import standard_error

CONTENT_TYPE: Final = prometheus_client.CONTENT_TYPE_PLAIN_0_0_4

_BUCKETS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)
_HAS_OTHER_WORKERS = "PROMETHEUS_MULTIPROC_DIR" in os.environ
_GRPC_LABELS = ("grpc_service", "grpc_method", "grpc_type")
# These series show each game's takings.
_AMOUNTS = ("croupier_stake", "croupier_payout", "croupier_free_stake", "croupier_free_payout")

_Series = tuple[Counter, Histogram]

prometheus_client.disable_created_metrics()  # type: ignore[no-untyped-call]
_REGISTRY = CollectorRegistry()


def _counter(name: str, meaning: str, *labels: str) -> Counter:
    return Counter(name, meaning, labels, registry=_REGISTRY)


def _histogram(name: str, meaning: str, *labels: str) -> Histogram:
    return Histogram(name, meaning, labels, registry=_REGISTRY, buckets=_BUCKETS)


_ROUNDS = _counter("croupier_rounds", "Rounds settled.", "rule_set")
_STAKE = _counter("croupier_stake", "New stakes settled, in minor units.", "rule_set")
_FREE_STAKE = _counter("croupier_free_stake", "Free chips used up, in minor units.", "rule_set")
_FREE_PAYOUT = _counter("croupier_free_payout", "The part of the payouts that free chips won.", "rule_set")
_PAYOUT = _counter("croupier_payout", "Payouts, to carried bets too, in minor units.", "rule_set")
_BETS = _counter("croupier_bets", "Bets settled, new and carried.", "rule_set", "outcome")
_VIOLATIONS = _counter("croupier_violations", "Violations reported.", "reason")
_HTTP_REQUESTS = _counter("http_requests", "HTTP requests answered.", "handler", "status")
_HTTP_SECONDS = _histogram("http_request_duration_seconds", "Time to answer an HTTP request.", "handler")
_GRPC_CALLS = _counter("grpc_server_handled", "gRPC calls completed.", *_GRPC_LABELS, "grpc_code")
_GRPC_SECONDS = _histogram("grpc_server_handling_seconds", "Time to complete a gRPC call.", *_GRPC_LABELS)
_UNLOGGED = _counter("croupier_round_log_failures", "Calls that failed for want of the round log.")
_DROPPED_LINES = _counter("croupier_log_lines_dropped", "Lines that standard error did not take.")
_ROUND_LOG_FAILING = Gauge(
    "croupier_round_log_failing",
    "1 while the round log cannot be written.",
    registry=_REGISTRY,
    multiprocess_mode="max",
)
_BUILD = Gauge(
    "croupier_build_info", "The running version.", ["version"], registry=_REGISTRY, multiprocess_mode="max"
)


class _RuleSetCounters:
    def __init__(self, rule_set: str) -> None:
        self.rounds = _ROUNDS.labels(rule_set)
        self.stake = _STAKE.labels(rule_set)
        self.payout = _PAYOUT.labels(rule_set)
        self.free_stake = _FREE_STAKE.labels(rule_set)
        self.free_payout = _FREE_PAYOUT.labels(rule_set)
        self.bets = {outcome: _BETS.labels(rule_set, outcome) for outcome in OUTCOMES}


_counters_of = cache(_RuleSetCounters)


class RoundFigures(Struct, gc=False):
    """All that the metrics need of a settled round, so that the round itself need not wait to be counted."""

    rule_set: str
    totals: Totals
    plain_losses: int
    outcomes: list[Outcome]
    """The outcomes of the other bets."""
    free_payout: int
    violations: list[Violation]

    @classmethod
    def of(cls, settled: SettledRound) -> "RoundFigures":
        answer, results = settled.answer, settled.other_results
        outcomes = [result.outcome for result in results]
        free_payout = sum(each.payout for each in results if each.free) if answer.totals.free_stake else 0
        violations = [each.violation for each in results if each.violation] if "rejected" in outcomes else []
        return cls(answer.rule_set, answer.totals, settled.plain_losses, outcomes, free_payout, violations)


# Rounds and calls wait here until `publish` adds them up. That makes a small call about 6% faster.
# One of several workers publishes at once, since a scrape may reach another at any time.
_publishing = Lock()
_unpublished_rounds: deque[RoundFigures] = deque()
_unpublished_calls: deque[tuple[_Series, float | None]] = deque()


def start(rule_sets: Iterable[str]) -> None:
    """Publish the series that alerts watch at 0, so that `rate` sees their first increase."""
    _BUILD.labels(__version__).set(1)
    set_round_log_failing(False)  # A replacement inherits the value of the worker that died.
    for rule_set in rule_sets:
        _counters_of(rule_set)
    for reason in REASONS:
        _VIOLATIONS.labels(reason)
    for call in (SETTLE_SPIN, SETTLE_BATCH, VALIDATE_BETS):
        for status in (200, 422, 500, 503):
            _http_series(call.path, status)
        for code in ("OK", "INVALID_ARGUMENT", "INTERNAL", "RESOURCE_EXHAUSTED"):
            _grpc_series(call.name, code)


def count_rounds(rounds: Iterable[RoundFigures]) -> None:
    _unpublished_rounds.extend(rounds)
    if _HAS_OTHER_WORKERS:
        publish()


def publish() -> None:
    """A worker calls this ten times a second, and before each scrape."""
    rounds_of, seconds_of = defaultdict(list), defaultdict(list)
    with _publishing:
        for _ in range(len(_unpublished_rounds)):
            figures = _unpublished_rounds.popleft()
            rounds_of[figures.rule_set].append(figures)
        for _ in range(len(_unpublished_calls)):
            series, seconds = _unpublished_calls.popleft()
            seconds_of[series].append(seconds)
        if dropped := standard_error.take_dropped_count():
            _DROPPED_LINES.inc(dropped)
    for rule_set, rounds in rounds_of.items():
        _publish_rounds(rule_set, rounds)
    for series, times in seconds_of.items():
        _publish_calls(series, times)


def _publish_rounds(rule_set: str, rounds: Sequence[RoundFigures]) -> None:
    counters, outcomes = _counters_of(rule_set), []
    stake = payout = plain_losses = 0
    for each in rounds:
        stake += each.totals.stake
        payout += each.totals.payout
        plain_losses += each.plain_losses
        outcomes += each.outcomes
        if each.totals.free_stake:
            counters.free_stake.inc(each.totals.free_stake)
            counters.free_payout.inc(each.free_payout)
        if each.violations:
            count_violations(each.violations)
    counters.rounds.inc(len(rounds))
    counters.stake.inc(stake)
    counters.payout.inc(payout)
    counters.bets["lost"].inc(plain_losses)
    for outcome in set(outcomes):
        counters.bets[outcome].inc(outcomes.count(outcome))


def count_violations(violations: Iterable[Violation]) -> None:
    for reason, count in Tally(violation.reason for violation in violations).items():
        _VIOLATIONS.labels(reason).inc(count)


def count_unlogged() -> None:
    _UNLOGGED.inc()


def set_round_log_failing(is_failing: bool) -> None:
    _ROUND_LOG_FAILING.set(is_failing)


def count_http(handler: str, status: int, seconds: float) -> None:
    _count_call(_http_series(handler, status), seconds)


def count_grpc(method: str, code: str, seconds: float | None) -> None:
    """A call that was turned away has no time: its 0 would flatter the latency of an overloaded server."""
    _count_call(_grpc_series(method, code), seconds)


def _count_call(series: _Series, seconds: float | None) -> None:
    _unpublished_calls.append((series, seconds))
    if _HAS_OTHER_WORKERS:
        publish()


def _publish_calls(series: _Series, times: Sequence[float | None]) -> None:
    calls, durations = series
    calls.inc(len(times))
    for seconds in times:
        if seconds is not None:
            durations.observe(seconds)


@cache
def _http_series(handler: str, status: int) -> _Series:
    return _HTTP_REQUESTS.labels(handler, status), _HTTP_SECONDS.labels(handler)


@cache
def _grpc_series(method: str, code: str) -> _Series:
    labels = (SERVICE, method, "bidi_stream" if method == SETTLE_STREAM.name else "unary")
    return _GRPC_CALLS.labels(*labels, code), _GRPC_SECONDS.labels(*labels)


def scrape(*, with_amounts: bool) -> bytes:
    publish()
    registry = _REGISTRY
    if _HAS_OTHER_WORKERS:
        registry = CollectorRegistry()
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    families = [each for each in registry.collect() if with_amounts or each.name not in _AMOUNTS]
    return prometheus_client.generate_latest(SimpleNamespace(collect=lambda: families))
