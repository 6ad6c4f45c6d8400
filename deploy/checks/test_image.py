"""The image that `make check-image` has built."""

import json
import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import httpx
import psutil
import pytest

from .containers import Image, contained, mounted
from .processes import DEPLOY, LOOPBACK, eventually, output_of
from .servers import EXAMPLE_RULES, KEY, KEYS, Doors, winning_round

_WEB = DEPLOY.parent / "service" / "croupier" / "web"
_USER = 10001
_VOLUME = "/var/lib/croupier"
_ROUND_LOG = {"CROUPIER_ROUND_LOG": f"{_VOLUME}/rounds"}


@pytest.fixture(scope="module")
def image() -> Iterator[Image]:
    with mounted(os.environ["IMAGE"]) as built:
        yield built


def directory(path: Path, owner: int, group: int, mode: int) -> Path:
    path.mkdir()
    os.chown(path, owner, group)
    path.chmod(mode)
    return path


def test_it_listens_on_every_address_unless_told_otherwise(image: Image) -> None:
    assert "CROUPIER_HOST=0.0.0.0" in image.config["Env"]


@pytest.mark.parametrize("settings", [{}, {"CROUPIER_API_KEYS": ""}], ids=["no key", "an empty Secret"])
def test_it_does_not_start_without_a_key(image: Image, settings: dict[str, str]) -> None:
    command = image.server_command(settings, {}, own_network=True)
    run = subprocess.run(command, capture_output=True, text=True, timeout=60)
    (line,) = run.stderr.splitlines()
    assert run.returncode != 0
    assert "CROUPIER_API_KEYS" in line
    assert "--allow-anonymous" in line


@pytest.mark.parametrize(
    ("settings", "status_with_no_key"), [(KEYS, 401), ({"CROUPIER_ALLOW_ANONYMOUS": "true"}, 200)]
)
def test_one_setting_is_enough_to_settle_a_round(
    image: Image, settings: dict[str, str], status_with_no_key: int
) -> None:
    with contained(image.server_command(settings, {}, own_network=True)) as server:

        def settle(*flags: str) -> tuple[int, Any]:
            curl = ["nsenter", f"--target={server.pid}", "--net", "curl", "--silent", "--noproxy", "*"]
            curl += ["--write-out", "\n%{http_code}", "--data", json.dumps(winning_round()), *flags]
            body, status = output_of(*curl, f"http://{LOOPBACK}:8080/v1/settle").rsplit("\n", 1)
            return int(status), json.loads(body)

        _, answer = eventually(lambda: settle("--oauth2-bearer", KEY))
        assert answer["totals"]["payout"] == 360
        assert settle()[0] == status_with_no_key


def test_its_python_is_that_of_the_default_base(image: Image) -> None:
    (version,) = re.findall(r"BASE_IMAGE=python:([\d.]+)", (DEPLOY / "Dockerfile").read_text())
    assert output_of(*image.command("python", "--version")).startswith(f"Python {version}.")


def test_only_shared_memory_is_writable_in_these_checks(image: Image) -> None:
    search = "find / ( -path /proc -o -type d ! -readable ) -prune -o -type d -writable -print"
    assert output_of(*image.command(*search.split())).split() == ["/dev/shm"]


@pytest.mark.parametrize("workers", [1, 2])
def test_it_serves_and_logs_as_process_1_and_stops_on_sigterm(
    image: Image, workers: int, tmp_path: Path
) -> None:
    # Docker gives a new volume the owner and mode of the directory that it covers.
    covered = (image.root / _VOLUME[1:]).stat()
    volume = directory(tmp_path / "volume", covered.st_uid, covered.st_gid, covered.st_mode)
    doors, volumes = Doors(), {"/mnt": EXAMPLE_RULES, _VOLUME: volume}
    settings = doors.settings | _ROUND_LOG | {"CROUPIER_WORKERS": str(workers), "CROUPIER_RULES_DIR": "/mnt"}
    assert image.health(doors) == 1
    with contained(image.server_command(settings, volumes)) as server:
        doors.await_readiness()
        assert image.health(doors) == 0
        assert (server.name(), _id_in_container(server), server.uids().effective) == ("croupier", 1, _USER)
        assert doors.settle_over_rest(winning_round("acme.vip")).json()["totals"]["payout"] == 360
        assert doors.settle_over_grpc(winning_round("acme.vip")).totals.payout == 360
        assert 'croupier_rounds_total{rule_set="acme.vip"} 2.0' in httpx.get(f"{doors.http_url}/metrics").text
        _assert_browser_table_is_served(doors)

    replay = image.command("croupier", "replay", "--json", _VOLUME, volumes=volumes)
    assert json.loads(output_of(*replay))["settlements"] == 2


def test_process_1_reaps_and_replaces_a_killed_worker(image: Image) -> None:
    doors = Doors()
    with contained(image.server_command(doors.settings | {"CROUPIER_WORKERS": "2"}, {})) as server:

        def serving_workers() -> list[psutil.Process]:
            workers = [child for child in server.children() if _listens(child, doors.http_port)]
            return workers if len(workers) == 2 else []

        killed, _ = eventually(serving_workers)
        killed.kill()
        eventually(lambda: not killed.is_running())  # A zombie still counts as running.
        eventually(serving_workers)
        assert image.health(doors) == 0


@pytest.mark.parametrize(("owner", "group", "mode"), [(_USER, 0, 0o700), (0, _USER, 0o770), (0, 0, 0o777)])
def test_the_round_log_needs_only_a_volume_that_its_user_can_write(
    image: Image, owner: int, group: int, mode: int, tmp_path: Path
) -> None:
    doors, volume = Doors(), directory(tmp_path / "volume", owner, group, mode)
    with contained(image.server_command(doors.settings | _ROUND_LOG, {_VOLUME: volume})):
        doors.await_readiness()
        assert doors.settle_over_rest(winning_round()).is_success
    assert any('"settlement"' in file.read_text() for file in volume.glob("rounds/*.jsonl"))


def test_a_volume_that_only_root_can_write_stops_start_up_with_the_cause(
    image: Image, tmp_path: Path
) -> None:
    volume = directory(tmp_path / "volume", 0, 0, 0o755)
    command = image.server_command(Doors().settings | _ROUND_LOG, {_VOLUME: volume})
    run = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert run.returncode != 0
    assert f"{_VOLUME}/rounds: Permission denied" in run.stderr


def test_the_cron_jobs_command_audits_what_the_server_wrote(image: Image, tmp_path: Path) -> None:
    (command,) = re.findall(r"command: \[(.*)\]", (DEPLOY / "kubernetes/daily/cronjob.yaml").read_text())
    volumes = {
        _VOLUME: directory(tmp_path / "rounds", _USER, 0, 0o700),
        "/reports": directory(tmp_path / "reports", 0, _USER, 0o770),
    }
    doors = Doors()
    server = image.server_command(doors.settings | _ROUND_LOG, {_VOLUME: volumes[_VOLUME]})
    with (tmp_path / "pod.log").open("wb") as collected, contained(server, collected):
        doors.await_readiness()
        assert doors.settle_over_rest(winning_round()).is_success

    job = image.command(
        *command.replace('"', "").split(", "), settings={"TZ": "Europe/Malta"}, volumes=volumes
    )
    assert "1 settlement (retries: 0), 0 draws, 0 problems" in output_of(*job)
    assert sorted(file.suffix for file in volumes["/reports"].iterdir()) == [".csv", ".sqlite", ".txt"]


def _id_in_container(process: psutil.Process) -> int:
    (ids,) = re.findall(r"NSpid:(.*)", Path(f"/proc/{process.pid}/status").read_text())
    return int(ids.split()[-1])


def _listens(process: psutil.Process, port: int) -> bool:
    return any(each.laddr.port == port for each in process.net_connections())


def _assert_browser_table_is_served(doors: Doors) -> None:
    files = [path.relative_to(_WEB) for path in _WEB.rglob("*") if path.is_file()]
    assert files
    for file in files:
        assert httpx.get(f"{doors.http_url}/static/{file}").content == (_WEB / file).read_bytes()
