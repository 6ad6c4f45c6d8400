"""The built image, run by buildah as its own user with nowhere to write but /dev/shm."""

import json
import os
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import httpx
import psutil  # type: ignore[import-untyped, unused-ignore]
import pytest

from .processes import DEPLOY, output_of, running
from .servers import EXAMPLE_RULES, Doors, winning_round

_WEB = DEPLOY.parent / "service" / "croupier" / "web"
# buildah has no --read-only and must write to /etc and /run, so the rest is mounted read-only over itself.
_READ_ONLY = ("home", "opt", "run/lock", "tmp", "usr", "var")


@dataclass(frozen=True)
class Container:
    name: str
    root: str
    config: Any

    def command(self, *arguments: str, **settings: str) -> list[str]:
        flags = ["--isolation=chroot", "--cap-drop=ALL", f"--volume={EXAMPLE_RULES}:/mnt:ro"]
        flags += [f"--volume={self.root}/{directory}:/{directory}:ro" for directory in _READ_ONLY]
        flags += [f"--env={name}={value}" for name, value in settings.items()]
        return ["buildah", "run", *flags, self.name, "--", *arguments]

    def health(self, doors: Doors) -> int:
        _, *check = self.config["Healthcheck"]["Test"]
        return subprocess.call(self.command(*check, **doors.settings), timeout=30)


@pytest.fixture(scope="module")
def container() -> Iterator[Container]:
    name = output_of("buildah", "from", "--pull-never", os.environ["IMAGE"]).strip()
    try:
        config = json.loads(output_of("buildah", "inspect", name))["Docker"]["config"]
        yield Container(name, output_of("buildah", "mount", name).strip(), config)
    finally:
        output_of("buildah", "rm", name)


def test_it_listens_on_every_address_unless_told_otherwise(container: Container) -> None:
    assert "CROUPIER_HOST=0.0.0.0" in container.config["Env"]


def test_only_shared_memory_is_writable_in_these_checks(container: Container) -> None:
    skipped = "( -path /proc -o -path /sys -o -type d ! -readable ) -prune"
    search = f"find / {skipped} -o -path /dev/shm -writable -print -prune -o -type d,f -writable -print"
    assert output_of(*container.command(*search.split())).split() == ["/dev/shm"]


@pytest.mark.parametrize("workers", [1, 2])
def test_it_serves_both_doors_and_stops_on_sigterm(container: Container, workers: int) -> None:
    doors = Doors()
    settings = doors.settings | {"CROUPIER_WORKERS": str(workers), "CROUPIER_RULES_DIR": "/mnt"}
    command = container.command(*container.config["Entrypoint"], *container.config["Cmd"], **settings)
    assert container.health(doors) == 1
    with running(*command) as buildah:
        doors.await_readiness()
        assert container.health(doors) == 0
        assert doors.settle_over_rest(winning_round("acme.vip")).json()["totals"]["payout"] == 360
        assert doors.settle_over_grpc(winning_round("acme.vip")).totals.payout == 360
        assert 'croupier_rounds_total{rule_set="acme.vip"} 2.0' in httpx.get(f"{doors.http_url}/metrics").text
        _assert_browser_table_is_served(doors)

        family = psutil.Process(buildah.pid).children(recursive=True)
        (server,) = (process for process in family if process.name() == "croupier")
        assert container.config["User"] == f"{server.uids().effective}:{server.gids().effective}"
        assert server.uids().effective != 0
        server.terminate()
        assert buildah.wait(10) == 0
        assert psutil.wait_procs(family, timeout=5)[1] == []


def _assert_browser_table_is_served(doors: Doors) -> None:
    files = [path.relative_to(_WEB) for path in _WEB.rglob("*") if path.is_file()]
    assert files
    for file in files:
        assert httpx.get(f"{doors.http_url}/static/{file}").content == (_WEB / file).read_bytes()
