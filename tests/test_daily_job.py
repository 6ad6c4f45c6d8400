"""The daily job, as the crontab, the CronJob and Compose start it, on a log that a real server wrote."""

import csv
import json
import re
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from tests.support.round_log import records_in
from tests.support.server import CLEAN_ENVIRONMENT, CROUPIER, ROOT, croupier, running_server
from tests.support.traffic import doors_of, round_of

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The job needs bash 4 and GNU date.")

PAGE = ROOT / "docs/guide/closing-a-day.md"
DAILY = ROOT / "deploy/daily"
(CRON_LINE,) = re.findall(r"\* root (.*)", (DAILY / "crontab").read_text())
(CRON_JOB,) = re.findall(r"command: \[(.*)\]", (ROOT / "deploy/kubernetes/daily/cronjob.yaml").read_text())
(COMPOSE,) = re.findall(r"entrypoint: \[(croupier-daily.*)\]", (ROOT / "deploy/compose.yaml").read_text())
COMMANDS = {
    scheduler: re.findall(r'[^ ,"]+', text)
    for scheduler, text in {"cron": CRON_LINE, "kubernetes": CRON_JOB, "compose": COMPOSE}.items()
}
WITH_CHECKPOINTS = ["croupier-daily", "ROUNDS", "CHECKPOINTS", "REPORTS"]
ENVIRONMENT = CLEAN_ENVIRONMENT | {"PATH": f"{DAILY}:{Path(CROUPIER).parent}:{CLEAN_ENVIRONMENT['PATH']}"}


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


def run_job(folder, *day, command=WITH_CHECKPOINTS, zone="UTC"):
    program, *places = command
    names = zip(("rounds", "checkpoints", "reports"), places, strict=True)
    directories = [place if place == "-" else folder / name for name, place in names]
    environment = ENVIRONMENT | {"TZ": zone}
    return subprocess.run(
        [program, *directories, *day], capture_output=True, text=True, timeout=120, env=environment
    )


def rows_of(folder, day):
    with (folder / f"reports/report-{day}.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


# At any hour, one of these zones has another date than UTC.
@pytest.mark.parametrize(
    ("scheduler", "zone"), [("cron", "Pacific/Kiritimati"), ("kubernetes", "Etc/GMT+12"), ("compose", "UTC")]
)
def test_an_honest_log_passes_and_its_day_is_summed(folder, scheduler, zone):
    day = str(
        datetime.fromisoformat(records_in(folder / "rounds")[0]["time"]).astimezone(ZoneInfo(zone)).date()
    )

    run = run_job(folder, day, command=COMMANDS[scheduler], zone=zone)

    assert run.returncode == 0, run.stdout + run.stderr
    (audit,) = folder.glob("reports/audit-*.txt")
    assert "3 settlements (retries: 1), 0 draws, 0 problems" in audit.read_text()
    assert audit.read_text() in run.stdout
    assert ("is not over" in run.stdout) == (day == str(datetime.now(ZoneInfo(zone)).date()))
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
    assert (folder / f"reports/report-{yesterday}.csv").read_text().startswith("day,rule_set,tag.currency,")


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


def test_a_failed_run_leaves_the_report_alone_until_its_problem_is_accepted(folder):
    day = records_in(folder / "rounds")[0]["time"][:10]
    assert "Checkpoints prove 3 of 3 records." in run_job(folder, day).stdout
    report = folder / f"reports/report-{day}.csv"
    report.write_text("as it was")
    lost = {"event": "checkpoint", "writer": "another", "file": 1, "sequence": 3, "hash": "0" * 64}
    (folder / "checkpoints/1.log").write_text(json.dumps(lost))

    run = run_job(folder, day)
    assert (run.returncode, report.read_text()) == (1, "as it was")

    (problem_id,) = re.findall(r"\[incomplete\] \(id (\w+)\)", run.stdout)
    (folder / "reports/accepted.txt").write_text(f"{problem_id} That server never took a bet\n")
    assert run_job(folder, day).returncode == 0
    assert rows_of(folder, day)[0]["payout"] == "72"


def test_an_empty_directory_of_checkpoints_is_a_failure(folder):
    (folder / "checkpoints/pod/0.log").unlink()

    run = run_job(folder)

    assert (run.returncode, "No checkpoint was found" in run.stdout) == (1, True)


def test_the_manuals_procedure_archives_only_what_the_books_hold(tmp_path):
    (script,) = [each for each in re.findall(r"```sh\n([^`]+)```", PAGE.read_text()) if "flock" in each]
    script = script.replace("/var/lib/", f"{tmp_path}/").replace("/archive", f"{tmp_path}/archive")
    rounds = tmp_path / "croupier/rounds"

    def close_the_day():
        run = subprocess.run(
            ["bash", "-c", script], env=ENVIRONMENT, capture_output=True, text=True, timeout=120
        )
        assert run.returncode == 0, run.stdout + run.stderr

    for number in range(2):
        with running_server("--round-log", rounds) as server, doors_of(server) as doors:
            doors.call("SettleSpin", round_of() | {"round_id": f"r{number}"})
            close_the_day()
            assert (len(list(rounds.rglob("*.jsonl"))), len(list(tmp_path.glob("archive/*")))) == (1, number)
    close_the_day()

    assert list(rounds.rglob("*.jsonl")) == []
    books = tmp_path / "croupier-reports/books.sqlite"
    from_the_books = croupier("report", "--books", books, "--by=rule_set", "--json").stdout
    assert from_the_books == croupier("report", tmp_path / "archive", "--by=rule_set", "--json").stdout
    assert json.loads(from_the_books)["rows"][0]["payout"] == 72
