"""The round log under load, when a worker is killed and when the disk fills or stalls."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from threading import Event

import grpc
import httpx
import pytest

from tests.support.faults import faulty_server
from tests.support.round_log import assert_chained, audited, checkpoints_of, records_in
from tests.support.server import CROUPIER, is_listening, running_server, wait_until
from tests.support.traffic import doors_of, metric, round_of, streamed

pytestmark = pytest.mark.strain

CALLERS = 8
MOST_ROUNDS = 20_000
OWN_MOUNTS = ("unshare", "--map-root-user", "--mount")


@contextmanager
def callers(server):
    """Gives the payout of each answer that they receive, by round id, and the round ids that got none."""
    answered, unanswered, done = {}, [], Event()

    def settle(doors, caller, request):
        with suppress(httpx.HTTPError, grpc.RpcError):
            if caller % 2:
                return doors.grpc.stub.SettleSpin(streamed(request).round, timeout=60).totals.payout
            return (
                doors.rest.http.post("/v1/settle", json=request).raise_for_status().json()["totals"]["payout"]
            )
        return None

    def call(caller):
        numbers = count()
        while not done.is_set() and len(answered) < MOST_ROUNDS:
            with doors_of(server) as doors:  # New connections reach every worker.
                for _ in range(50):
                    number = next(numbers)
                    request = round_of(1 + number % 40) | {"round_id": f"{caller}-{number}"}
                    if payout := settle(doors, caller, request):
                        answered[request["round_id"]] = payout
                    else:
                        unanswered.append(request["round_id"])

    with ThreadPoolExecutor(CALLERS) as pool:
        calls = [pool.submit(call, caller) for caller in range(CALLERS)]
        try:
            yield answered, unanswered
        finally:
            done.set()
        for each in calls:
            each.result()


def wait_for_more(answers, more=500):
    target = len(answers) + more
    wait_until(lambda: len(answers) >= target)


def payouts_in(directory):
    return {each["answer"]["round_id"]: each["answer"]["totals"]["payout"] for each in records_in(directory)}


@pytest.mark.parametrize("syncs", ["false", "true"])
def test_every_answer_is_in_the_log_though_a_worker_is_killed(tmp_path, syncs):
    flags = "--workers=2", "--round-log", tmp_path, "--round-log-file-mib=1"
    with running_server(*flags, env={"CROUPIER_ROUND_LOG_SYNC": syncs}) as server:
        with callers(server) as (answered, _):
            for worker in server.workers:
                wait_for_more(answered)
                worker.kill()
            wait_for_more(answered)

        assert answered.items() <= payouts_in(tmp_path).items()
        assert_chained(tmp_path, checkpoints_of(server))
        assert audited(tmp_path, server)["settlements"] >= len(answered)


def test_the_log_holds_just_the_answered_rounds_though_the_disk_stalls():
    flags = "--workers=2", "--round-log-timeout=1", "--round-log-sync", "--round-log-file-mib=1"
    with faulty_server(*flags) as (server, faults):
        with callers(server) as (answered, unanswered):
            for call in "write", "fsync", "stat":
                wait_for_more(answered, 100)
                faults.set({call: "stall"})
                wait_for_more(unanswered, 100)
                faults.lift()
                wait_until(lambda: metric(server, "croupier_round_log_failing") == 0)
        server.process.terminate()
        assert server.process.wait(60) == 0

        assert payouts_in(faults.rounds) == answered
        report = audited(faults.rounds, server)
        assert (report["anchored"], report["notes"]) == (len(answered), [])


def test_nothing_is_answered_unlogged_on_a_full_disk_and_service_resumes(tmp_path):
    """The disk is a small tmpfs that only the server can see."""
    if subprocess.run([*OWN_MOUNTS, "true"]).returncode:
        pytest.skip("needs user namespaces")
    script = 'mount -t tmpfs -o size=64m tmpfs "$0" && head -c 63M /dev/zero > "$0/ballast" && exec "$@"'
    command = *OWN_MOUNTS, "sh", "-c", script, tmp_path, CROUPIER
    with running_server(
        "--workers=2", "--round-log", tmp_path, command=command, may_log_errors=True
    ) as server:
        disk = Path(f"/proc/{server.process.pid}/root{tmp_path}")

        def readiness():
            return {httpx.get(f"{server.http_url}/readyz", trust_env=False).status_code for _ in range(10)}

        with callers(server) as (answered, unanswered):
            wait_for_more(unanswered)
            wait_until(lambda: readiness() == {503})
            assert answered
        assert payouts_in(disk) == answered

        # A replacement starts on the full disk, and waits too.
        (victim := server.workers[0]).kill()
        wait_until(lambda: [w != victim and is_listening(w) for w in server.workers] == [True] * 2)
        assert readiness() == {503}
        assert metric(server, "croupier_round_log_failing") == 1

        (disk / "ballast").unlink()
        wait_until(lambda: metric(server, "croupier_round_log_failing") == 0)
        assert readiness() == {200}
        with callers(server) as (answered_later, unanswered):
            wait_for_more(answered_later)
        assert unanswered == []
        assert audited(disk, server)["settlements"] == len(answered) + len(answered_later)
