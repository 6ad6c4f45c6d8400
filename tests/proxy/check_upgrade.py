"""Three loaded servers behind nginx are restarted one by one, as in an upgrade, and then one is killed.

Only `make check-upgrade` runs this file, since its name does not start with `test_`.
"""

import json
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import product
from threading import Event
from types import SimpleNamespace

import pytest

from tests.proxy.callers import Caller
from tests.support.nginx import running_nginx
from tests.support.round_log import records_in
from tests.support.server import croupier, running_server, wait_until
from tests.support.traffic import metric


@contextmanager
def load_on(nginx):
    ways = product((nginx.http_url, nginx.grpc_url), Caller.CLIENTS, Caller.WAYS)
    callers, stop = [Caller(number, *way) for number, way in enumerate(ways)], Event()
    with ThreadPoolExecutor(len(callers)) as threads:
        playing = [threads.submit(caller.play_until, stop) for caller in callers]
        try:
            yield callers
        finally:
            stop.set()
        for each in playing:
            each.result()


def await_progress(callers):
    """Returns once every caller has played on, so that no step passes with the load stopped."""
    goals = {caller: caller.outcomes + 40 for caller in callers}
    wait_until(lambda: all(caller.outcomes >= goal for caller, goal in goals.items()))


def is_used_at_both_doors(server):
    over_rest = metric(server, "http_requests_total", handler="/v1/settle")
    return over_rest and metric(server, "grpc_server_handled_total", grpc_method="SettleSpin")


def streamed_rounds(log):
    return sum(record["call"] == "SettleStream" for record in records_in(log))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    logs = tmp_path_factory.mktemp("logs")
    with ExitStack() as stack:

        def start(name, *flags):
            return stack.enter_context(running_server("--round-log", logs / name, *flags))

        old = [start(f"old-{number}") for number in range(3)]
        nginx, new = stack.enter_context(running_nginx(*old)), {}
        with load_on(nginx) as callers:
            for number, server in enumerate(old):
                await_progress(callers)
                server.process.terminate()
                assert server.process.wait(30) == 0
                ports = "--http-port", server.http_port, "--grpc-port", server.grpc_port
                new[f"new-{number}"] = start(f"new-{number}", *ports)
            wait_until(lambda: all(map(is_used_at_both_doors, new.values())))
            killed = max(new, key=lambda name: streamed_rounds(logs / name))
            # Frozen for a moment first, so that the kill finds calls of every kind in flight.
            new[killed].process.send_signal(signal.SIGSTOP)
            time.sleep(1)
            new[killed].process.kill()
            assert new[killed].process.wait(30) == -signal.SIGKILL
            await_progress(callers)
        calls = nginx.calls
        checkpoints = tmp_path_factory.mktemp("checkpoints") / "servers.log"
        checkpoints.write_text("".join(server.log for server in [*old, *new.values()]))
    records = [record for log in logs.iterdir() for record in records_in(log)]
    return SimpleNamespace(
        callers=callers,
        logs=logs,
        records=records,
        checkpoints=checkpoints,
        killed=killed,
        calls=calls,
    )


def test_the_load_reached_every_server_and_met_the_stops(run):
    calls = {log.name: {record["call"] for record in records_in(log)} for log in run.logs.iterdir()}

    assert len(calls) == 6
    assert all(each >= {"SettleSpin", "SettleBatch", "DrawSpin"} for each in calls.values())
    assert "SettleStream" in calls[run.killed]
    assert any(call["server_statuses"] == "502, 200" for call in run.calls)


def test_no_round_fails(run):
    assert [failure for caller in run.callers for failure in caller.failures] == []


def test_every_amount_is_right(run):
    assert [wrong for caller in run.callers for wrong in caller.wrong_answers] == []


def test_every_answer_is_in_a_log(run):
    def logged(kind, part):
        answers = (record["answer"] for record in run.records if record["type"] == kind)
        return {(answer["round_id"], part(answer)) for answer in answers}

    payouts = logged("settlement", lambda answer: answer["totals"]["payout"])
    spins = logged("draw", lambda answer: answer["spin"])

    for caller in run.callers:
        assert caller.payouts.items() - payouts == set()
        assert caller.spins.items() - spins == set()


def test_no_unseeded_draw_is_made_twice(run):
    draws = [each["request"] for each in run.records if each["type"] == "draw"]
    times = Counter(draw["round_id"] for draw in draws if not draw.get("seeds"))

    assert set(times.values()) == {1}


def test_the_logs_audit_with_no_problem(run):
    audit = croupier("audit", run.logs, "--checkpoints", run.checkpoints, "--json")
    verdict = json.loads(audit.stdout)
    rounds = sum(len(caller.payouts) for caller in run.callers)

    assert (audit.returncode, verdict["problems"]) == (0, [])
    assert verdict["settlements"] - verdict["retries"] == rounds
    assert verdict["anchored"] > 0
