"""The k6 script passes a right server, and fails a wrong one on either door."""

import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path
from threading import Thread
from typing import Any

import httpx
import pytest

from .processes import DEPLOY, LOOPBACK, free_port
from .servers import EXAMPLE_RULES, KEY, KEYS, Doors, run_k6, serving

_THRESHOLD_CROSSED = 99
_BRIEF = {"RATE": "20", "DURATION": "2s", "VUS": "20", "MAX_P99_MS": "2000"}

_Tampering = Callable[[dict[str, Any]], object]


@pytest.fixture(scope="module")
def doors() -> Iterator[Doors]:
    with serving(CROUPIER_RULES_DIR=str(EXAMPLE_RULES)) as (doors, _):
        yield doors


def test_every_rule_set_passes_through_both_doors_with_a_key() -> None:
    with serving(CROUPIER_RULES_DIR=str(EXAMPLE_RULES), **KEYS) as (doors, _):
        report = run_k6(doors, API_KEY=KEY, RATE="100", DURATION="10s", MAX_P99_MS="2000")
    assert (report.exit_code, report.crossed_thresholds) == (0, set())
    for door in ("rest", "grpc"):
        assert report.metrics[f"correct_rounds{{scenario:{door}}}"]["count"] >= 990


def test_every_round_of_two_runs_has_its_own_id_and_the_test_currency(tmp_path: Path) -> None:
    with serving(CROUPIER_ROUND_LOG=str(tmp_path)) as (doors, _):
        reports = [run_k6(doors, **_BRIEF) for _ in range(2)]
    requests = _logged_requests(tmp_path)
    assert [report.exit_code for report in reports] == [0, 0]
    rounds = sum(report.metrics["correct_rounds"]["count"] for report in reports)
    assert len({request["round_id"] for request in requests}) == rounds
    assert all(request["tags"] == {"currency": "XTS"} for request in requests)


def test_tables_with_a_boost_plan_pass(tmp_path: Path) -> None:
    rules, log = tmp_path / "rules", tmp_path / "log"
    rules.mkdir()
    shutil.copy(DEPLOY.parent / "docs/examples/shared-boosts.toml", rules)
    (rules / "drawn.toml").write_text(
        'rule_set = {name = "acme.drawn", extends = "european", payout_table = "multiplier-drawn"}'
    )
    load = {"RATE": "15", "DURATION": "10s", "PLAYERS": "10", "MAX_P99_MS": "10000"}
    with serving(CROUPIER_RULES_DIR=str(rules), CROUPIER_ROUND_LOG=str(log)) as (doors, _):
        report = run_k6(doors, RULE_SETS="acme.drawn,example.shared-boosts", **load)
    requests = _logged_requests(log)
    assert (report.exit_code, report.crossed_thresholds) == (0, set())
    assert {len(request["boosts"]) for request in requests} == {1, 2, 3, 4, 5}
    assert any(request["spin"] in request["boosts"] for request in requests)


@pytest.mark.parametrize(
    "tamper",
    [
        pytest.param(lambda answer: _add_one(answer["results"][-1], "payout"), id="a bet's payout"),
        pytest.param(lambda answer: _add_one(answer["players"][0], "held"), id="a player's held stake"),
        pytest.param(lambda answer: _add_one(answer["totals"], "payout"), id="the total payout"),
        pytest.param(lambda answer: answer.clear(), id="an empty answer"),
    ],
)
def test_one_wrong_answer_over_rest_fails_the_run(doors: Doors, tamper: _Tampering) -> None:
    with _proxy_that_tampers_once(doors, tamper) as url:
        report = run_k6(doors, HTTP_URL=url, DOORS="rest", **_BRIEF)
    assert (report.exit_code, report.crossed_thresholds) == (
        _THRESHOLD_CROSSED,
        {"wrong_rounds{scenario:rest}"},
    )
    assert report.metrics["wrong_rounds"]["count"] == 1


def test_other_odds_over_grpc_fail_the_run(doors: Doors, tmp_path: Path) -> None:
    (tmp_path / "mean.toml").write_text("""
        rule_set = {name = "acme.vip", extends = "en-prison", payout_table = "acme.mean"}
        payout_table = {name = "acme.mean", extends = "standard", payouts = {even_money = "9:10"}}
    """)
    with serving(CROUPIER_RULES_DIR=str(tmp_path)) as (mean, _):
        report = run_k6(Doors(doors.http_port, mean.grpc_port), RULE_SETS="acme.vip", **_BRIEF)
    assert report.exit_code == _THRESHOLD_CROSSED
    assert report.crossed_thresholds == {"wrong_rounds{scenario:grpc}"}


def test_a_closed_door_fails_the_run(doors: Doors) -> None:
    report = run_k6(Doors(doors.http_port, free_port()), DOORS="grpc", **_BRIEF)
    assert report.exit_code == _THRESHOLD_CROSSED
    assert report.crossed_thresholds >= {"failed_calls{scenario:grpc}", "correct_rounds{scenario:grpc}"}


def _logged_requests(log: Path) -> list[Any]:
    lines = [json.loads(line) for file in log.glob("*.jsonl") for line in file.read_text().splitlines()]
    return [line["request"] for line in lines if line["type"] == "settlement"]


def _add_one(amounts: dict[str, int], name: str) -> None:
    amounts[name] += 1


@contextmanager
def _proxy_that_tampers_once(doors: Doors, tamper: _Tampering) -> Iterator[str]:
    answered = count()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self._reply(upstream.get(self.path).json())

        def do_POST(self) -> None:
            request = self.rfile.read(int(self.headers["content-length"]))
            answer = upstream.post(self.path, content=request).json()
            if next(answered) == 7:
                tamper(answer)
            self._reply(answer)

        def _reply(self, answer: object) -> None:
            self.send_response_only(200)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

    with (
        httpx.Client(base_url=doors.http_url) as upstream,
        ThreadingHTTPServer((LOOPBACK, 0), Handler) as proxy,
    ):
        Thread(target=proxy.serve_forever).start()
        try:
            yield f"http://{LOOPBACK}:{proxy.server_port}"
        finally:
            proxy.shutdown()
