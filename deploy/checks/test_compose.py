"""What can be known of the Compose file with no engine to run it."""

import json
import os
import re
import shutil
from pathlib import Path
from typing import Any

import pytest

from croupier.cli.serve import serve

from .processes import DEPLOY, LOOPBACK, output_of
from .servers import known_variables


def model_with(**shell: str) -> Any:
    compose = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("CROUPIER_")}
    arguments = "--file", DEPLOY / "compose.yaml", "config", "--format=json"
    return json.loads(output_of(*compose, *arguments, environment=inherited | shell))


@pytest.fixture(scope="module")
def services() -> Any:
    return model_with()["services"]


def test_ports_are_published_on_loopback_only_and_prometheus_has_none(services: Any) -> None:
    hosts = {name: {port["host_ip"] for port in each.get("ports", [])} for name, each in services.items()}
    assert hosts == {"croupier": {LOOPBACK}, "grafana": {LOOPBACK}, "prometheus": set()}


def test_nothing_lets_a_caller_in_by_default(services: Any) -> None:
    settings = services["croupier"]["environment"]
    assert {name for name, value in settings.items() if value} == {"CROUPIER_RULES_DIR"}


def test_anonymous_callers_can_be_allowed() -> None:
    server = model_with(CROUPIER_ALLOW_ANONYMOUS="true")["services"]["croupier"]
    assert server["environment"]["CROUPIER_ALLOW_ANONYMOUS"] == "true"


def test_keys_and_their_file_reach_the_server_and_prometheus_but_not_grafana(tmp_path: Path) -> None:
    model = model_with(CROUPIER_API_KEYS="one,two", CROUPIER_API_KEYS_FILE=str(tmp_path / "keys"))
    for name in ("croupier", "prometheus"):
        settings, (secret,) = model["services"][name]["environment"], model["services"][name]["secrets"]
        assert settings["CROUPIER_API_KEYS"] == "one,two"
        assert settings["CROUPIER_API_KEYS_FILE"] == secret["target"]
        assert model["secrets"][secret["source"]]["file"] == str(tmp_path / "keys")
    assert not re.search("API_KEYS|secrets", json.dumps(model["services"]["grafana"]))


def test_images_are_pinned(services: Any) -> None:
    for name in ("prometheus", "grafana"):
        assert re.search(r":v?\d+\.\d+\.\d+$", services[name]["image"])


def test_every_named_path_exists(services: Any) -> None:
    build = services["croupier"]["build"]
    mounts = [volume for service in services.values() for volume in service["volumes"]]
    paths = [Path(build["context"], build["dockerfile"])]
    paths += [Path(mount["source"]) for mount in mounts if mount["type"] == "bind"]
    assert [path for path in paths if not path.exists()] == []


def test_the_server_knows_every_setting(services: Any) -> None:
    assert services["croupier"]["environment"].keys() <= known_variables()


def test_the_round_log_has_a_volume_that_the_images_user_owns(services: Any) -> None:
    (volume,) = (each for each in services["croupier"]["volumes"] if each["type"] == "volume")
    assert volume["target"] in _owned_directories()


def test_the_daily_job_reads_the_servers_log_and_writes_only_its_reports() -> None:
    job = model_with(COMPOSE_PROFILES="daily")["services"]["daily"]
    _, rounds, checkpoints, reports = job["entrypoint"]
    mounts = {each["target"]: (each["source"], each.get("read_only", False)) for each in job["volumes"]}
    assert mounts == {str(Path(rounds).parent): ("rounds", True), reports: ("reports", False)}
    assert (checkpoints, reports in _owned_directories()) == ("-", True)


def _owned_directories() -> list[str]:
    (directories,) = re.findall(r"-o 10001 -g 10001 -m 700 (.*)", (DEPLOY / "Dockerfile").read_text())
    return str(directories).split()


def test_the_server_has_time_to_drain(services: Any) -> None:
    defaults = serve.make_context("serve", []).params
    allowed = int(services["croupier"]["stop_grace_period"].removesuffix("s"))
    assert allowed > defaults["shutdown_delay"] + defaults["shutdown_grace"]
