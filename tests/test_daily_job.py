"""The daily job, as the crontab and the CronJob start it, on a log that a real server wrote."""

import csv
import re
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from tests.support.round_log import records_in
from tests.support.server import CLEAN_ENVIRONMENT, CROUPIER, ROOT, running_server
from tests.support.traffic import doors_of, round_of

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The job needs bash 4 and GNU date.")

DAILY = ROOT / "deploy/daily"
(CRON_LINE,) = re.findall(r"\* root (.*)", (DAILY / "crontab").read_text())
(CRON_JOB,) = re.findall(r"command: \[(.*)\]", (ROOT / "deploy/kubernetes/daily/cronjob.yaml").read_text())
COMMANDS = {"cron": CRON_LINE.split(), "kubernetes": CRON_JOB.split(", ")}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Two rounds that each stake 1 and pay 36, and a retry of the second."""
    folder = tmp_path_factory.mktemp("daily job")
    with running_server("--round-log", folder / "rounds") as server, doors_of(server) as doors:
        doors.rest.call("SettleSpin", round_of() | {"round_id": "r1"})
        doors.call("SettleSpin", round_of() | {"round_id": "r2"})
        server.process.terminate()
        server.process.wait(30)
        (folder / "checkpoints/pod").mkdir(parents=True)
        (folder / "checkpoints/pod/0.log").write_text(server.log)
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "a copy")


def run_job(folder, *day, command=COMMANDS["cron"], zone="UTC"):
    program, *places = command
    directories = [
        folder / name for name, _ in zip(("rounds", "checkpoints", "reports"), places, strict=True)
    ]
    path = f"{DAILY}:{Path(CROUPIER).parent}:{CLEAN_ENVIRONMENT['PATH']}"
    environment = CLEAN_ENVIRONMENT | {"PATH": path, "TZ": zone}
    return subprocess.run(
        [program, *directories, *day], capture_output=True, text=True, timeout=120, env=environment
    )


def rows_of(folder, day):
    with (folder / f"reports/report-{day}.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


# At any hour, one of these zones has another date than UTC.
@pytest.mark.parametrize(
    ("scheduler", "zone"), [("cron", "Pacific/Kiritimati"), ("kubernetes", "Etc/GMT+12")]
)
def test_an_honest_log_passes_and_its_day_is_summed(folder, scheduler, zone):
    day = str(
        datetime.fromisoformat(records_in(folder / "rounds")[0]["time"]).astimezone(ZoneInfo(zone)).date()
    )

    run = run_job(folder, day, command=COMMANDS[scheduler], zone=zone)

    assert run.returncode == 0, run.stdout + run.stderr
    (audit,) = folder.glob("reports/audit-*.txt")
    assert "Checkpoints prove 3 of 3 records." in audit.read_text()
    assert audit.read_text() in run.stdout
    (row,) = rows_of(folder, day)
    assert (row["day"], row["retries"], row["stake"], row["payout"], row["gain"]) == (
        day,
        "1",
        "2",
        "72",
        "-70",
    )


def test_the_day_is_yesterday_unless_it_is_given(folder):
    yesterday = (datetime.now(UTC) - timedelta(days=1)).date()

    assert run_job(folder).returncode == 0
    assert rows_of(folder, yesterday) == []


def test_a_log_that_lost_its_end_fails(folder):
    (file,) = folder.glob("rounds/*.jsonl")
    file.write_bytes(b"".join(file.read_bytes().splitlines(keepends=True)[:-2]))

    run = run_job(folder)

    assert run.returncode == 1
    assert "[checkpoint_differs]" in run.stdout


def test_a_log_that_lost_a_line_fails_and_gives_no_figures(folder):
    (file,) = folder.glob("rounds/*.jsonl")
    lines = file.read_bytes().splitlines(keepends=True)
    file.write_bytes(b"".join(line for line in lines if b'"r1"' not in line))

    assert run_job(folder).returncode == 1
    assert list(folder.glob("reports/report*")) == []


def test_a_server_whose_files_are_all_gone_fails(folder):
    (file,) = folder.glob("rounds/*.jsonl")
    shutil.copy(ROOT / "tests/books/format-1.jsonl", file)

    run = run_job(folder)

    assert run.returncode == 1
    assert "0 problems" in run.stdout
    assert "Checkpoints name a file that is not in" in run.stderr


def test_no_checkpoints_is_a_failure(folder):
    (folder / "checkpoints/pod/0.log").unlink()

    run = run_job(folder)

    assert run.returncode == 1
    assert "has no file of checkpoints" in run.stderr
