"""What can be known of the Compose file with no engine to run it."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

import pytest

from croupier.cli.serve import serve

from .processes import DEPLOY, LOOPBACK, output_of
from .servers import known_variables


@pytest.fixture(scope="module")
def services() -> Any:
    compose = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    model = output_of(*compose, "--file", DEPLOY / "compose.yaml", "config", "--format=json")
    return json.loads(model)["services"]


def test_ports_are_published_on_loopback_only(services: Any) -> None:
    assert {port["host_ip"] for service in services.values() for port in service["ports"]} == {LOOPBACK}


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
    assert f"-o 10001 -g 10001 -m 700 {volume['target']}\n" in (DEPLOY / "Dockerfile").read_text()


def test_the_server_has_time_to_drain(services: Any) -> None:
    defaults = serve.make_context("serve", []).params
    allowed = int(services["croupier"]["stop_grace_period"].removesuffix("s"))
    assert allowed > defaults["shutdown_delay"] + defaults["shutdown_grace"]
