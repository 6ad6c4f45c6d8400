"""The round log when its disk stalls or fails, and when someone else touches its files."""

import gzip
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from tests.support.faults import DISK_CALLS, faulty_server
from tests.support.round_log import (
    assert_chained,
    checkpoints_of,
    files_in,
    replayed,
    round_ids_in,
    whole_lines_of,
)
from tests.support.server import croupier, wait_until
from tests.support.traffic import code_of, doors_of, grpc_health, metric, round_of, streamed

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")

UNAVAILABLE = grpc.StatusCode.UNAVAILABLE


class Trial:
    """A server with faults, and the round ids that it has answered."""

    def __init__(self, server, faults, doors):
        self.server, self.faults, self.doors, self.rounds = server, faults, doors, faults.rounds
        self.answered = []

    def settle(self, round_id, bets=1):
        status = self.doors.rest.http.post(
            "/v1/settle", json=round_of(bets) | {"round_id": round_id}
        ).status_code
        if status == 200:
            self.answered.append(round_id)
        return status

    def is_ready(self):
        return self.doors.rest.http.get("/readyz").status_code == 200

    def recover(self):
        self.faults.lift()
        wait_until(self.is_ready)
        assert self.settle("after") == 200

    def assert_log_is_honest(self):
        assert round_ids_in(self.rounds) == self.answered
        assert_chained(self.rounds, checkpoints_of(self.server))


def trial_with(*flags, **options):
    with faulty_server(*flags, **options) as (server, faults), doors_of(server) as doors:
        yield Trial(server, faults, doors)


@pytest.fixture(scope="module")
def hasty():
    yield from trial_with("--round-log-timeout=1", "--round-log-file-mib=1")


@pytest.fixture(scope="module")
def patient():
    yield from trial_with("--round-log-timeout=60")


@pytest.fixture(scope="module")
def plain():
    yield from trial_with("--round-log-timeout=60", "--no-round-log-sync")


@pytest.mark.parametrize("call", ["write", "write done", "fsync", "stat", "open", "close"])
def test_a_stalled_disk_costs_only_settlements_and_leaves_no_unanswered_round(hasty, call):
    doors, server = hasty.doors, hasty.server
    assert hasty.settle("before") == 200
    hasty.faults.set({call: "stall"})
    if call in ("open", "close"):
        assert hasty.settle("fills the file", bets=10_000) == 200

    assert hasty.settle("stalled") == 503
    assert code_of(lambda: doors.grpc.stub.SettleSpin(streamed(round_of()).round)) == UNAVAILABLE
    assert code_of(lambda: next(doors.grpc.stub.SettleStream(iter([streamed(round_of())])))) == UNAVAILABLE
    assert doors.validate("american", round_of()["bets"])["valid"]
    assert (doors.rest.http.get("/healthz").status_code, hasty.is_ready()) == (200, False)
    assert grpc_health(doors.grpc.channel) == "NOT_SERVING"
    assert metric(server, "croupier_round_log_failing") == 1

    hasty.recover()
    hasty.assert_log_is_honest()
    assert metric(server, "croupier_rounds_total") == len(hasty.answered)
    assert metric(server, "croupier_payout_total") == 36 * metric(server, "croupier_stake_total")


def test_a_late_write_that_is_taken_back_cannot_return_after_a_power_cut(hasty):
    """The cut must reach the disk at once, or a round that was refused could still be in the log."""
    met = len(hasty.faults.met)
    hasty.faults.set({"fsync done": "stall"})
    assert hasty.settle("late") == 503

    hasty.faults.set({"ftruncate": 0, "fsync": 0, "write": 0})
    wait_until(hasty.is_ready)
    hasty.recover()
    calls = [name for name, _ in hasty.faults.met[met:]]
    assert calls[calls.index("ftruncate") + 1] == "fsync"
    hasty.assert_log_is_honest()


def test_a_worker_starts_and_stops_though_every_disk_call_stalls():
    stalled = dict.fromkeys(DISK_CALLS, "stall")
    for trial in trial_with("--round-log-timeout=0.5", faults=stalled):
        assert (trial.is_ready(), trial.settle("early")) == (False, 503)
        trial.recover()
        trial.faults.set(stalled)
        wait_until(lambda trial=trial: checkpoints_of(trial.server))

        trial.server.process.terminate()
        assert trial.server.process.wait(60) == 0
        trial.assert_log_is_honest()


def test_calls_share_a_sync_and_no_answer_leaves_before_it(patient):
    syncs_before = len(patient.faults.met)
    patient.faults.set({"fsync": "stall"})
    with ThreadPoolExecutor(20) as pool:
        calls = [pool.submit(patient.settle, "shared") for _ in range(20)]
        wait_until(lambda: patient.faults.met[syncs_before:])
        for _ in range(20):
            assert patient.is_ready()
        assert not any(call.done() for call in calls)
        patient.faults.set({"fsync": 0.05})
    patient.faults.lift()

    assert len(patient.faults.met) - syncs_before < 10
    assert patient.answered.count("shared") == 20
    patient.assert_log_is_honest()


def test_nothing_is_synced_if_the_operator_turns_that_off(plain):
    plain.faults.set({"fsync": "EIO"})
    assert plain.settle("unsynced") == 200
    plain.faults.lift()


def test_a_failed_sync_starts_a_new_file_whose_name_is_synced_too(patient):
    files = files_in(patient.rounds)
    patient.faults.set({"fsync": "EIO"})
    assert patient.settle("unsynced") == 503
    met = len(patient.faults.met)
    wait_until(lambda: len(patient.faults.met) > met)  # A new file could not be given its header either.

    patient.faults.set({"fsync done": 0})
    wait_until(patient.is_ready)
    patient.recover()
    (new,) = set(files_in(patient.rounds)) - set(files)
    synced = [path for name, path in patient.faults.met if name == "fsync done"]
    assert synced[:2] == [str(new), str(patient.rounds)]
    patient.assert_log_is_honest()


def test_a_line_that_cannot_be_taken_back_stays_in_the_chain(patient):
    patient.faults.set({"fsync": "EIO", "ftruncate": "EIO"})
    assert patient.settle("stuck") == 503
    patient.answered.append("stuck")
    patient.recover()
    patient.assert_log_is_honest()
    assert replayed(patient.rounds)["settlements"] == len(patient.answered)


def open_file_of(trial):
    assert trial.settle("before") == 200
    return files_in(trial.rounds)[-1]


@pytest.mark.parametrize("moment", ["between writes", "write", "write done"])
@pytest.mark.parametrize("is_replaced", [False, True])
def test_a_round_goes_to_a_new_file_once_its_own_was_moved(plain, moment, is_replaced):
    file, met = open_file_of(plain), len(plain.faults.met)
    held, moved = file.read_bytes(), file.with_suffix(".moved")
    with ThreadPoolExecutor() as pool:
        if moment != "between writes":
            plain.faults.set({moment: "stall"})
            pool.submit(plain.settle, "during")
            wait_until(lambda: len(plain.faults.met) > met)
        file.rename(moved)
        if is_replaced:
            file.write_bytes(held)
        plain.faults.lift()
    assert plain.settle("after") == 200

    assert moved.read_bytes() == held
    moved.replace(file)
    plain.assert_log_is_honest()


@pytest.mark.parametrize("destroy", [lambda file: file.write_bytes(b""), lambda file: file.unlink()])
def test_a_file_that_is_cut_or_deleted_is_rescued_and_replays_in_its_directory(plain, destroy):
    file = open_file_of(plain)
    assert plain.settle("missed") == 200
    whole = file.read_bytes()
    destroy(file)
    assert plain.settle("after") == 200

    rescued = file.with_suffix(".jsonl.rescued")
    wait_until(lambda: any(entry.get("rescued") == str(rescued) for entry in plain.server.log_entries))
    assert rescued.read_bytes() == whole
    assert replayed(plain.rounds)["settlements"] == len(plain.answered)
    rescued.replace(file)
    plain.assert_log_is_honest()


def fill_past_what_memory_keeps(trial):
    file = open_file_of(trial)
    while file.stat().st_size < 18 * 2**20:
        assert trial.settle(f"large-{len(trial.answered)}", bets=10_000) == 200
    return file


def test_a_large_file_is_rescued_whole_when_its_directory_is_removed():
    for trial in trial_with():
        fill_past_what_memory_keeps(trial)
        met = len(trial.faults.met)
        # The writer is held, or it could make its next file before the directory has gone.
        trial.faults.set({"stat": "stall"})
        wait_until(lambda trial=trial, met=met: len(trial.faults.met) > met)
        shutil.rmtree(trial.rounds)
        trial.recover()

        assert replayed(trial.rounds)["settlements"] == len(trial.answered)


def test_the_end_of_a_large_file_that_is_cut_replays_and_mends_its_copy():
    for trial in trial_with():
        file = fill_past_what_memory_keeps(trial)
        copy = whole_lines_of(file)
        assert trial.settle("missed") == 200
        file.write_bytes(b"")
        assert trial.settle("after") == 200

        rescued = file.with_suffix(".jsonl.rescued")
        verdict = json.loads(croupier("replay", "--json", rescued, "--round-id=missed").stdout)
        assert verdict["settlements"] == 1
        assert [each["message"].endswith("are missing.") for each in verdict["problems"]] == [True]
        file.write_bytes(b"\n".join([*dict.fromkeys(copy + whole_lines_of(rescued)), b""]))
        trial.assert_log_is_honest()


@pytest.mark.skipif(not shutil.which("logrotate"), reason="needs logrotate")
@pytest.mark.parametrize("way", ["compress", "copytruncate"])
def test_logrotate_loses_no_round_of_a_busy_worker(plain, tmp_path, way):
    file = open_file_of(plain)
    (tmp_path / "rules").write_text(f"{file} {{\nrotate 1\n{way}\n}}\n")
    (tmp_path / "rules").chmod(0o600)
    with subprocess.Popen(["logrotate", "-f", "-s", tmp_path / "state", tmp_path / "rules"]) as rotating:
        while rotating.poll() is None:
            assert plain.settle(f"{way}-{len(plain.answered)}") == 200
    assert (rotating.returncode, plain.settle("after")) == (0, 200)

    contents = [
        (gzip.decompress if each.suffix == ".gz" else bytes)(each.read_bytes())
        for each in plain.rounds.iterdir()
    ]
    lines = [json.loads(line) for content in contents for line in content.split(b"\n")[:-1]]
    assert {line["answer"]["round_id"] for line in lines if "answer" in line} == set(plain.answered)
