"""A Croupier server on loopback, and the k6 script aimed at it."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Final
from uuid import uuid4

import grpc
import httpx
from opentelemetry.sdk import environment_variables

from croupier.cli.serve import serve
from croupier.v1.settlement_pb2 import SettleSpinRequest, SettleSpinResponse
from croupier.v1.settlement_pb2_grpc import SettlementServiceStub

from .processes import DEPLOY, LOOPBACK, eventually, free_port, running

EXAMPLE_RULES: Final = DEPLOY / "kubernetes" / "rules"
KEY: Final = "check-key"
KEYS: Final = {"CROUPIER_API_KEYS": KEY}
AUTHORIZATION: Final = {"authorization": f"Bearer {KEY}"}


def known_variables() -> set[str]:
    return {str(option.envvar) for option in serve.params} | set(dir(environment_variables))


@dataclass(frozen=True)
class Doors:
    http_port: int = field(default_factory=free_port)
    grpc_port: int = field(default_factory=free_port)

    @property
    def http_url(self) -> str:
        return f"http://{LOOPBACK}:{self.http_port}"

    @property
    def grpc_address(self) -> str:
        return f"{LOOPBACK}:{self.grpc_port}"

    @property
    def settings(self) -> dict[str, str]:
        return {
            "CROUPIER_HOST": LOOPBACK,
            "CROUPIER_HTTP_PORT": str(self.http_port),
            "CROUPIER_GRPC_PORT": str(self.grpc_port),
        }

    def await_readiness(self) -> None:
        eventually(lambda: httpx.get(f"{self.http_url}/readyz").is_success)

    def settle_over_rest(self, round_: dict[str, Any]) -> httpx.Response:
        return httpx.post(f"{self.http_url}/v1/settle", json=round_, headers=AUTHORIZATION)

    def settle_over_grpc(self, round_: dict[str, Any]) -> SettleSpinResponse:
        with grpc.insecure_channel(self.grpc_address) as channel:
            stub = SettlementServiceStub(channel)  # type: ignore[no-untyped-call]
            answer: SettleSpinResponse = stub.SettleSpin(
                SettleSpinRequest(**round_), metadata=tuple(AUTHORIZATION.items()), timeout=10
            )
            return answer


def winning_round(rule_set: str = "european") -> dict[str, Any]:
    """Pays 360."""
    bets = [{"position": "17", "stake": 10}]
    return {"table": {"rule_set": rule_set}, "round_id": str(uuid4()), "spin": "17", "bets": bets}


@contextmanager
def serving(**settings: str) -> Iterator[tuple[Doors, subprocess.Popen[bytes]]]:
    doors = Doors()
    environment = {**os.environ, **settings, **doors.settings}
    with running(sys.executable, "-m", "croupier", "serve", environment=environment) as process:
        doors.await_readiness()
        yield doors, process


@dataclass(frozen=True)
class LoadReport:
    exit_code: int
    metrics: dict[str, dict[str, Any]]

    @property
    def crossed_thresholds(self) -> set[str]:
        return {name for name, metric in self.metrics.items() if any(metric.get("thresholds", {}).values())}


def run_k6(doors: Doors, **settings: str) -> LoadReport:
    defaults = {"HTTP_URL": doors.http_url, "GRPC_URL": f"grpc://{doors.grpc_address}"}
    with TemporaryDirectory() as directory:
        summary = Path(directory, "summary.json")
        command = ["k6", "run", "--quiet", "--no-usage-report", f"--address={LOOPBACK}:0"]
        command += ["--include-system-env-vars=false", f"--summary-export={summary}"]
        command += [f"--env={name}={value}" for name, value in (defaults | settings).items()]
        exit_code = subprocess.call([*command, DEPLOY / "k6" / "settle.js"], timeout=120)
        return LoadReport(exit_code, json.loads(summary.read_text())["metrics"])
