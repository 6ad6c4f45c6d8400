"""Nothing may stop a worker's loop or its chores, and a worker that loses a vital part must end."""

import resource
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psutil
import pytest

from tests.support.faults import faulty_server
from tests.support.round_log import files_in, round_ids_in
from tests.support.server import running_server, wait_until
from tests.support.traffic import code_of, doors_of, grpc_health, read_all, round_of, streamed

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and prlimit")

SLOW = {"round_id": "slow"}


@pytest.fixture(scope="module")
def faulty():
    with faulty_server("--client-timeout=0.5", logs_rounds=False) as both:
        yield both


def connect(server):
    return socket.create_connection(("127.0.0.1", server.http_port), timeout=60)


def events_of(server):
    return [entry["event"] for entry in server.log_entries]


def test_a_worker_outlives_running_out_of_descriptors(tmp_path):
    with running_server("--round-log", tmp_path, "--client-timeout=2", may_log_errors=True) as server:
        resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (128, 128))
        with ExitStack() as connections:
            for _ in range(150):
                connections.enter_context(connect(server))
            wait_until(lambda: psutil.Process(server.process.pid).num_fds() >= 127)
            files_in(tmp_path)[0].unlink()
            wait_until(lambda: len(events_of(server)) > 1)

        with connect(server) as silent:
            assert read_all(silent) == b""
        wait_until(lambda: files_in(tmp_path))
        with doors_of(server) as doors:
            doors.call("SettleSpin", round_of() | {"round_id": "later"})
        assert round_ids_in(tmp_path) == ["later"] * 2
        assert "a chore failed" not in events_of(server)


def test_a_failing_chore_is_reported_once_and_the_others_go_on(faulty):
    server, faults = faulty
    faults.set({"size": "EIO"})
    with connect(server) as silent:
        assert read_all(silent) == b""
    faults.lift()
    wait_until(lambda: "a chore works again" in events_of(server))
    assert events_of(server).count("a chore failed") == 1


@pytest.mark.parametrize(("function", "event"), [("submit", "a thread died"), ("on_tick", "a task died")])
def test_a_worker_ends_when_a_door_dies(function, event):
    """grpcio's only polling thread dies if it cannot start a thread for a call."""
    with faulty_server(logs_rounds=False) as (server, faults), doors_of(server) as doors:
        faults.set({function: "EAGAIN"})
        code_of(lambda: grpc_health(doors.grpc.channel))
        assert server.process.wait(60) == 1
        assert event in events_of(server)


@pytest.mark.parametrize(
    ("door", "call", "request_"),
    [
        *(
            (door, call, request)
            for door in ("rest", "grpc")
            for call, request in [
                ("SettleBatch", {"rounds": [round_of() | SLOW]}),
                ("SettleBatch", {"rounds": [round_of() | SLOW] * 1000}),
                ("SettleSpin", round_of(2000) | SLOW),
                ("DescribeTable", {"table": {"rule_set": "slow"}}),
            ]
        ),
        ("rest", "SettleSpin", round_of(1000) | SLOW),
        ("grpc", "SettleStream", round_of(2000) | SLOW),
    ],
)
def test_health_and_small_calls_go_on_beside_any_request_that_can_be_slow(faulty, door, call, request_):
    with doors_of(faulty[0]) as doors:
        if call == "SettleStream":
            assert_passed(faulty, lambda: list(doors.grpc.stub.SettleStream(iter([streamed(request_)]))))
        else:
            assert_passed(faulty, lambda: getattr(doors, door).call(call, request_))


def assert_passed(faulty, call_slowly):
    """The slow call works for as long as it takes the others to be answered."""
    server, faults = faulty
    met = len(faults.met)
    with doors_of(server) as doors, ThreadPoolExecutor() as pool:
        faults.set({"answer": "spin"})
        try:
            answer = pool.submit(call_slowly)
            wait_until(lambda: len(faults.met) > met)

            assert doors.rest.http.get("/healthz").status_code == 200
            assert grpc_health(doors.grpc.channel) == "SERVING"
            assert doors.call("SettleSpin", round_of(10))["totals"]["payout"] == 360
            assert not answer.done()
        finally:
            faults.lift()
        assert answer.result()
