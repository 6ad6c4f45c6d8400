"""Floods that one worker must take in under 1 GiB, while it answers health checks within 2 seconds."""

import json
import select
import socket
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import islice, permutations

import grpc
import pytest

from croupier.v1 import settlement_pb2 as pb
from tests.support.doors import to_message
from tests.support.http2 import RawGrpc
from tests.support.server import wait_until
from tests.support.traffic import as_bytes, doors_of, metric, post, round_of

pytestmark = pytest.mark.strain

SERVICE = "/croupier.v1.SettlementService"
REFLECTION = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
EXHAUSTED = grpc.StatusCode.RESOURCE_EXHAUSTED


def connect(server, connections):
    return connections.enter_context(socket.create_connection(("127.0.0.1", server.http_port), timeout=60))


def raw_grpc(server, connections):
    return connections.enter_context(closing(RawGrpc(server)))


def batch_of_empty_bets(rounds):
    """Small, but every bet is answered with a violation."""
    return {"rounds": [round_of() | {"bets": [{}] * 100}] * rounds}


@pytest.mark.parametrize("callers", [8, 200])
def test_pipelining_without_a_key_and_without_reading(strained, callers):
    requests = post("/v1/settle", b"") * 1000
    with strained("--api-keys=secret") as (server, connections):
        unsent = {connect(server, connections): b"" for _ in range(callers)}
        deadline = time.monotonic() + 8
        while time.monotonic() < deadline:
            for connection in select.select([], unsent, [], 0.1)[1]:
                data = unsent[connection] or requests
                unsent[connection] = data[connection.send(data) :]
        assert metric(server, "http_requests_total", status="401") > 1000


@pytest.mark.parametrize(
    "path",
    [
        f"{SERVICE}/SettleSpin",
        f"{SERVICE}/SettleStream",
        "/grpc.health.v1.Health/Check",
        "/grpc.health.v1.Health/Watch",
        REFLECTION,
    ],
)
def test_waves_of_uploads_that_stall_near_their_end(strained, path):
    with strained() as (server, connections):
        for _ in range(2):
            caller = raw_grpc(server, connections)
            calls = [caller.start(path) for _ in range(100)]
            caller.send(calls, bytes(15 * 2**20), withhold=1)
        assert set(caller.statuses.values()) == {EXHAUSTED.value[0]}
        if path.startswith(SERVICE):
            assert metric(server, "grpc_server_handled_total", grpc_code=EXHAUSTED.name) > 100


def test_rest_callers_that_do_not_read_a_large_answer(strained):
    body = json.dumps(batch_of_empty_bets(350), separators=(",", ":")).encode()
    assert 120 * 1024 < len(body) <= 128 * 1024
    with strained() as (server, connections):
        callers = [connections.enter_context(socket.socket()) for _ in range(130)]
        for caller in callers:
            # With larger buffers, the kernel would take a whole answer off the server's hands.
            caller.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            caller.settimeout(60)
            caller.connect(("127.0.0.1", server.http_port))
            caller.sendall(post("/v1/settle-batch", body))
        assert {caller.recv(12) for caller in callers} == {b"HTTP/1.1 200", b"HTTP/1.1 503"}


def test_grpc_callers_that_do_not_read_a_large_answer(strained):
    message = to_message(batch_of_empty_bets(579), pb.SettleBatchRequest).SerializeToString()
    assert 120 * 1024 < len(message) <= 128 * 1024
    with strained() as (server, connections):
        for _ in range(60):
            caller = raw_grpc(server, connections)
            caller.send([caller.start(f"{SERVICE}/SettleBatch")], message)
        wait_until(lambda: metric(server, "grpc_server_handled_total") == 60)
        assert metric(server, "grpc_server_handled_total", grpc_code=EXHAUSTED.name)


@pytest.mark.parametrize("count", [128, 1500])
def test_idle_reflection_streams(strained, count):
    with strained() as (server, connections):
        caller = raw_grpc(server, connections)
        for _ in range(count):
            caller.start(REFLECTION)
        caller.ping()
        time.sleep(1)


@pytest.mark.parametrize("bets", [10, 1000])
def test_new_connections_during_a_load_test(strained, tmp_path, bets):
    body = tmp_path / "round.json"
    body.write_bytes(as_bytes(round_of(bets)))
    with strained() as (server, connections):

        def load(callers, seconds):
            command = ["h2load", "--h1", f"-c{callers}", f"-D{seconds}", f"-d{body}"]
            process = subprocess.Popen([*command, f"{server.http_url}/v1/settle"], stdout=subprocess.DEVNULL)
            return connections.enter_context(process)

        steady = load(64, 5)
        wait_until(lambda: metric(server, "croupier_rounds_total") > 100)
        assert (load(200, 4).wait(60), steady.wait(60)) == (0, 0)


def test_a_round_of_100_000_different_invalid_positions(strained):
    positions = (f"{a}-{b}-{c}-{d}" for a, b, c, d in permutations(range(1, 37), 4))
    bets = [{"position": position, "stake": 1} for position in islice(positions, 100_000)]
    with strained() as (server, _), doors_of(server) as doors:
        answer = doors.rest.call("SettleSpin", round_of() | {"bets": bets, "on_invalid": "return"})
        assert len(answer["results"]) == 100_000


@pytest.mark.parametrize("door", ["rest", "grpc"])
def test_batches_in_which_every_round_brings_a_new_table(strained, door):
    def batch(first):
        prices = ({"even_money": f"{number}:100000"} for number in range(first, first + 1000))
        return {
            "rounds": [
                {"table": {"rule_set": "multiple-prison", "payouts": each}, "spin": "1"} for each in prices
            ]
        }

    with strained() as (server, _), doors_of(server) as doors, ThreadPoolExecutor() as pool:
        answers = pool.map(partial(getattr(doors, door).call, "SettleBatch"), map(batch, (1, 1001, 2001)))
        assert all("settlement" in result for answer in answers for result in answer["results"])


def test_a_burst_of_grpc_calls_is_answered_or_shed_and_all_are_counted(strained):
    request = to_message(round_of(100), pb.SettleSpinRequest)
    with strained() as (server, _), doors_of(server) as doors:
        calls = [doors.grpc.stub.SettleSpin.future(request, timeout=60) for _ in range(5000)]
        codes = Counter(call.code().name for call in calls)

        assert set(codes) <= {"OK", EXHAUSTED.name}
        for code, count in codes.items():
            assert metric(server, "grpc_server_handled_total", grpc_code=code) == count
