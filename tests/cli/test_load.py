import itertools
import json
import math
import pickle
import random
import re
import socket
import time
from types import SimpleNamespace

import pytest

from croupier.messages.requests import Table
from croupier_client.load.latencies import Latencies
from croupier_client.load.plan import Plan
from croupier_client.load.tally import NEVER_SENT, SHED, TIMED_OUT, Tally
from tests.support.proxy import meddling_proxy
from tests.support.server import croupier
from tests.support.traffic import metric


def load(url, *flags):
    run = croupier("load", url, "--duration=0.3", "--concurrency=2", "--json", *flags)
    assert run.stdout, run.stderr
    return run.returncode, json.loads(run.stdout)


@pytest.mark.parametrize(
    ("door", "mode", "rule_set"),
    [
        ("http_url", "unary", "american"),
        ("http_url", "batch", "french"),
        ("grpc_url", "unary", "milton-bradley-1939"),
        ("grpc_url", "batch", "en-prison"),
        ("grpc_url", "stream", "triple-zero"),
    ],
)
def test_it_counts_what_the_server_settled(server, door, mode, rule_set):
    before = metric(server, "croupier_rounds_total", rule_set=rule_set)

    code, report = load(getattr(server, door), f"--mode={mode}", f"--rule-set={rule_set}", "--max-p99=60s")

    assert (code, report["errors"], report["failures"]) == (0, {}, [])
    assert report["rounds"] == metric(server, "croupier_rounds_total", rule_set=rule_set) - before > 0
    assert report["bets"] == 10 * report["rounds"]
    assert list(report["latency_ms"]) == ["p50", "p99", "p99.9", "max"]


@pytest.mark.parametrize(
    ("rule_set", "pockets"), [("european", 37), ("milton-bradley-1939", 38), ("french", 37)]
)
def test_a_pass_over_every_pocket_returns_the_exact_average(server, rule_set, pockets):
    flags = ["--mode=batch", f"--batch-size={pockets}", "--bets=600", f"--rule-set={rule_set}"]
    _, report = load(server.http_url, *flags)
    assert report["observed_return_to_player"] == pytest.approx(report["exact_return_to_player"], abs=1e-9)
    if rule_set == "european":
        assert report["exact_return_to_player"] == pytest.approx(36 / 37)


def test_a_wrong_amount_fails_the_run_and_is_not_counted(server):
    def overpay(path, body):
        return 200, re.sub(
            rb'"payout":(\d+)', lambda match: b'"payout":%d' % (int(match[1]) + 1), body, count=1
        )

    with meddling_proxy(server, overpay) as url:
        code, report = load(url)

    assert (code, report["rounds"], list(report["errors"])) == (1, 0, ["wrong answer"])


@pytest.mark.parametrize(("scheme", "mode"), [("http", "unary"), ("http", "batch"), ("grpc", "stream")])
def test_the_right_amounts_under_an_earlier_requests_id_are_wrong(server, scheme, mode):
    def as_the_first(_, body):
        return 200, re.sub(rb"(load-\w+-)\d{12}", rb"\g<1>000000000000", body)

    with meddling_proxy(server, as_the_first, scheme) as url:
        code, report = load(url, f"--mode={mode}", "--batch-size=2")

    assert (code, report["errors"]) == (1, {"wrong answer": report["requests"] - 1})


def test_the_same_answer_spelled_differently_is_right(server):
    with meddling_proxy(
        server, lambda _, body: (200, json.dumps(json.loads(body), sort_keys=True).encode())
    ) as url:
        code, report = load(url)
    assert (code, report["errors"]) == (0, {})


def test_at_a_fixed_rate_latency_counts_from_the_schedule(server):
    stalls = iter([0.6])

    def stall_once(path, body):
        time.sleep(next(stalls, 0) if path == "/v1/settle" else 0)
        return 200, body

    with meddling_proxy(server, stall_once) as url:
        code, report = load(url, "--rate=20", "--duration=0.9", "--concurrency=1", "--max-p99=100")

    # One request was slow, but the 12 that were due meanwhile waited too. A slow machine only adds to that.
    assert report["latency_ms"]["p50"] >= 100
    assert (code, report["requests"]) == (1, 18)


def test_shed_requests_cannot_meet_a_latency_limit(server):
    answers = itertools.cycle([200, 503])
    with meddling_proxy(server, lambda path, body: (next(answers) if "settle" in path else 200, body)) as url:
        code, report = load(url, "--max-p99=60s", "--max-errors=100%")
    assert (code, list(report["errors"])) == (1, ["shed by the server"])


@pytest.mark.parametrize(
    ("scheme", "status", "flags", "failure"),
    [
        ("http", 500, ["--max-errors=1"], "requests failed: HTTP 500"),
        ("grpc", 500, ["--max-errors=1", "--mode=stream"], "requests failed: gRPC INTERNAL"),
        ("http", 503, [], "--max-errors is missed"),
        ("http", 503, ["--max-errors=60%"], None),
    ],
)
def test_one_fault_fails_the_run_and_shedding_may_be_allowed(server, scheme, status, flags, failure):
    statuses = iter([200, status])

    def fail_once(path, body):
        return next(statuses, 200) if "settle" in path.lower().rpartition("/")[2] else 200, body

    with meddling_proxy(server, fail_once, scheme) as url:
        code, report = load(url, *flags)

    assert (code, sum(report["errors"].values())) == (1 if failure else 0, 1)
    assert [failure in each for each in report["failures"]] == ([True] if failure else [])


def report_of(*, cpu=0.03, rate=None, errors=(), latency=0.001, late=0.0, max_errors=0.0):
    """The verdict on a second in which 100 answers were correct."""
    shape = {
        "table": Table(),
        "mode": "unary",
        "bets": 1,
        "rounds_per_request": 1,
        "concurrency": 1,
        "seed": 1,
    }
    tally = Tally(Plan(**shape, seconds=1, rate=rate, max_p99_seconds=None, max_errors=max_errors))
    tally.errors.update(dict(errors))
    for _ in range(100):
        tally.count_correct(
            SimpleNamespace(rounds=1, bets=1, stake=1, returned=1, expected_return=1), latency + late
        )
        tally.oversleeping.add(late)
    return tally.report(1, cpu)


@pytest.mark.parametrize(
    ("errors", "passes"),
    [
        ({SHED: 15, TIMED_OUT: 10}, True),
        ({SHED: 15, TIMED_OUT: 11}, False),
        ({SHED: 26, NEVER_SENT: 1000}, False),
        ({"connection failed": 1}, False),
        ({"key refused": 1}, False),
    ],
)
def test_max_errors_is_a_share_of_what_was_sent(errors, passes):
    assert (report_of(errors=errors, max_errors=0.2).failures == []) == passes


@pytest.mark.parametrize(
    ("run", "words"),
    [
        ({"cpu": 0.95}, "generator was the bottleneck"),
        ({"cpu": 0.95, "rate": 200, "errors": {NEVER_SENT: 100}}, "generator was the bottleneck"),
        ({"cpu": 0.5}, None),
        ({"cpu": 0.95, "rate": 100}, None),
        ({"cpu": 0.95, "errors": {SHED: 50}}, None),
        ({"rate": 200, "errors": {NEVER_SENT: 100}}, "rate was not reached"),
        ({"rate": 100, "late": 0.05}, "machine was slow"),
        ({"rate": 100, "late": 0.05, "latency": 0.5}, None),
        ({"rate": 430, "late": 0.05, "errors": {"HTTP 500": 330}}, None),
    ],
)
def test_the_generator_is_blamed_only_when_it_is_the_cause(run, words):
    assert [words in each for each in report_of(**run).warnings] == ([True] if words else [])


def test_percentiles_are_within_a_thousandth_in_little_memory():
    dice = random.Random(1)
    microseconds = sorted(round(10 ** dice.uniform(1, 8)) for _ in range(100_000))
    latencies = Latencies()
    for each in microseconds:
        latencies.add(each / 1e6)

    for per_mille in (1, 500, 990, 999, 1000):
        exact = microseconds[100 * per_mille - 1] / 1000
        assert exact <= latencies.milliseconds_at(per_mille) < exact * 1.001
    assert latencies.milliseconds_at(500, unanswered=100_000) == latencies.milliseconds_at(1000)
    assert latencies.milliseconds_at(500, unanswered=100_001) == math.inf
    assert len(pickle.dumps(latencies)) < 150_000


def test_the_readable_report(server):
    run = croupier("load", server.http_url, "--duration=1.1s", "--rate=50", "--rule-set=european")
    assert re.search(r"Latency +p50 .* p99 .* p99.9 ", run.stdout)
    assert "97.297% exact" in run.stdout
    assert "rounds/s" in run.stderr


@pytest.mark.parametrize(
    ("flag", "words"),
    [
        ("--mode=stream", "needs a grpc://"),
        ("--rule-set=klingon", "known names"),
        ("--max-errors=5", "such as 0.01 or 1%"),
        ("--duration=soon", "not a time"),
    ],
)
def test_a_mistake_gets_one_line(server, flag, words):
    run = croupier("load", server.http_url, flag)
    assert (run.returncode > 0, len(run.stderr.splitlines()), words in run.stderr) == (True, 1, True)


@pytest.mark.parametrize(("scheme", "mode"), [("http", "unary"), ("grpc", "unary"), ("grpc", "stream")])
def test_a_server_that_is_not_there_gets_one_line(scheme, mode):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        run = croupier("load", f"{scheme}://127.0.0.1:{closed.getsockname()[1]}", f"--mode={mode}")
    assert (run.returncode, len(run.stderr.splitlines())) == (1, 1), run.stderr
