"""Each dashboard query, on a real Prometheus that scrapes one loaded server and one that turns calls away."""

import json
import math
import os
import re
import shutil
import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any

import grpc
import httpx
import pytest

from .processes import DEPLOY, LOOPBACK, eventually, free_port, running
from .servers import EXAMPLE_RULES, KEY, KEYS, Doors, LoadReport, run_k6, serving, winning_round

_DASHBOARD = json.loads((DEPLOY / "grafana" / "dashboard.json").read_text())
_PANELS = {panel["title"]: panel for panel in _DASHBOARD["panels"]}
# What Grafana would put in. The intervals span the whole run.
_VARIABLES = {"job": "croupier", "rule_set": ".*", "__rate_interval": "10m", "__range": "10m"}


@dataclass(frozen=True)
class Prometheus:
    url: str

    def get(self, path: str, **parameters: str) -> Any:
        return httpx.get(f"{self.url}/api/v1/{path}", params=parameters).raise_for_status().json()["data"]

    def query(self, expression: str, **variables: str) -> list[tuple[dict[str, str], float]]:
        found = self.get("query", query=Template(expression).substitute(_VARIABLES | variables))["result"]
        return [(series["metric"], float(series["value"][1])) for series in found]

    def panel(self, title: str, **variables: str) -> dict[str, float]:
        """Each series under the name that the legend gives it."""
        return {
            target["legendFormat"].replace("{{", "{").replace("}}", "}").format_map(labels): value
            for target in _PANELS[title]["targets"]
            for labels, value in self.query(target["expr"], **variables)
        }

    def await_scrapes(self) -> None:
        since = time.time()
        eventually(lambda: self.query(f"count(up == 1 and timestamp(up) > {since}) == 2"))


@dataclass(frozen=True)
class Run:
    prometheus: Prometheus
    load: LoadReport


@pytest.fixture(scope="module")
def run(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Run]:
    with ExitStack() as stack:
        loaded, _ = stack.enter_context(
            serving(CROUPIER_WORKERS="2", CROUPIER_RULES_DIR=str(EXAMPLE_RULES), **KEYS)
        )
        cramped, _ = stack.enter_context(serving(CROUPIER_MAX_REQUESTS="1"))
        directory = tmp_path_factory.mktemp("prometheus")
        prometheus = stack.enter_context(_scraping(directory, KEYS, loaded, cramped))
        # A status's series is born with its first call, so a rate needs a second.
        _provoke_errors(cramped)
        prometheus.await_scrapes()
        load = run_k6(loaded, API_KEY=KEY, RATE="100", DURATION="10s", MAX_P99_MS="2000")
        assert load.exit_code == 0
        _provoke_errors(cramped)
        prometheus.await_scrapes()
        yield Run(prometheus, load)


@pytest.mark.parametrize("title", _PANELS)
def test_every_query_finds_activity(run: Run, title: str) -> None:
    for target in _PANELS[title]["targets"]:
        values = [value for _, value in run.prometheus.query(target["expr"])]
        assert all(map(math.isfinite, values))
        assert any(value > 0 for value in values)
    assert run.prometheus.panel(title)


def test_variables_list_the_job_and_the_rule_sets(run: Run) -> None:
    choices = {}
    for variable in _DASHBOARD["templating"]["list"]:
        if lookup := re.fullmatch(r"label_values\((.+), (\w+)\)", variable["query"]):
            selector, label = lookup.groups()
            choices[variable["name"]] = {labels[label] for labels, _ in run.prometheus.query(selector)}
    assert choices["job"] == {"croupier"}
    assert choices["rule_set"] >= {"american", "acme.vip"}
    assert run.prometheus.panel("Rounds by rule set", rule_set="french").keys() == {"french"}


def test_errors_are_told_apart(run: Run) -> None:
    expected = {"REST 422", "REST 499", "REST 503", "gRPC INVALID_ARGUMENT", "gRPC RESOURCE_EXHAUSTED"}
    assert run.prometheus.panel("Errors").keys() == expected
    assert run.prometheus.panel("Violations").keys() == {"UNKNOWN_RULE_SET"}


def test_the_return_to_player_is_what_the_client_was_paid(run: Run) -> None:
    stakes = run.prometheus.query("sum by (rule_set) (croupier_stake_total)")
    returns = run.prometheus.panel("Observed return to player")
    paid = sum(stake * returns[labels["rule_set"]] for labels, stake in stakes)
    assert sum(stake for _, stake in stakes) == run.load.metrics["staked"]["count"]
    assert paid == pytest.approx(run.load.metrics["paid"]["count"])


def test_alert_rules_evaluate_on_the_real_series(run: Run) -> None:
    (group,) = run.prometheus.get("rules")["groups"]
    assert {rule["health"] for rule in group["rules"]} == {"ok"}
    assert not [rule["name"] for rule in group["rules"] if rule.get("state") == "firing"]
    assert run.prometheus.query("job:croupier_calls:rate5m > 0")
    named = set(re.findall(r"\b\w+_(?:total|bucket)\b", " ".join(rule["query"] for rule in group["rules"])))
    assert named
    assert named <= set(run.prometheus.get("label/__name__/values"))


def test_a_page_from_another_site_may_not_read_prometheus(run: Run) -> None:
    answer = httpx.get(f"{run.prometheus.url}/api/v1/query?query=up", headers={"origin": "https://a.example"})
    assert answer.is_success
    assert "access-control-allow-origin" not in answer.headers


@pytest.mark.parametrize(
    ("listed", "file_text"),
    [
        pytest.param(" , #one , two", None, id="a list"),
        pytest.param("", "\ufeff# Ours\r\n\r\n  # old-key\r\n o,ne \r\ntwo", id="a file"),
        pytest.param("", None, id="no keys"),
    ],
)
def test_prometheus_sees_the_amounts_with_the_servers_own_settings(
    listed: str, file_text: str | None, tmp_path: Path
) -> None:
    keys = {"CROUPIER_API_KEYS": listed, "CROUPIER_API_KEYS_FILE": ""}
    if file_text:
        (tmp_path / "keys").write_bytes(file_text.encode())
        keys["CROUPIER_API_KEYS_FILE"] = str(tmp_path / "keys")
    with serving(**keys) as (doors, _), _scraping(tmp_path, keys, doors) as prometheus:
        eventually(lambda: prometheus.query("croupier_rounds_total"))
        assert prometheus.query("croupier_stake_total")


def test_a_scrape_with_no_key_raises_an_alert(tmp_path: Path) -> None:
    with serving(**KEYS) as (doors, _), _scraping(tmp_path, {}, doors) as prometheus:
        eventually(lambda: prometheus.query('ALERTS{alertname="CroupierAmountsHidden"}'))


@contextmanager
def _scraping(directory: Path, keys: dict[str, str], *servers: Doors) -> Iterator[Prometheus]:
    """Prometheus as Compose starts it, with local targets and paths, and a quicker clock."""
    shutil.copytree(DEPLOY / "prometheus", directory, dirs_exist_ok=True)
    script, configuration = directory / "start.sh", directory / "prometheus.yml"
    targets = json.dumps([f"{LOOPBACK}:{doors.http_port}" for doors in servers])
    for file in (script, configuration):
        text = file.read_text().replace('["croupier:8080"]', targets).replace("15s", "1s")
        file.write_text(text.replace("/dev/shm", str(directory)))
    address = f"{LOOPBACK}:{free_port()}"
    flags = [f"--config.file={configuration}", f"--storage.tsdb.path={directory / 'data'}"]
    with running("sh", script, *flags, f"--web.listen-address={address}", environment=os.environ | keys):
        eventually(lambda: httpx.get(f"http://{address}/-/ready").is_success)
        yield Prometheus(f"http://{address}")


def _provoke_errors(doors: Doors) -> None:
    """On a server that takes one request at a time: refusals, shed calls and a client that leaves."""
    refused = winning_round("no-such-table")
    eventually(lambda: _grpc_failure(doors, refused) == grpc.StatusCode.INVALID_ARGUMENT)
    eventually(lambda: doors.settle_over_rest(refused).status_code == 422)
    with socket.create_connection((LOOPBACK, doors.http_port)) as stalled:
        stalled.sendall(b"POST /v1/settle HTTP/1.1\r\nhost: croupier\r\ncontent-length: 2\r\n\r\n{")
        eventually(lambda: doors.settle_over_rest(refused).status_code == 503)
        assert _grpc_failure(doors, refused) == grpc.StatusCode.RESOURCE_EXHAUSTED


def _grpc_failure(doors: Doors, round_: dict[str, Any]) -> grpc.StatusCode:
    with pytest.raises(grpc.RpcError) as failure:
        doors.settle_over_grpc(round_)
    return failure.value.code()
