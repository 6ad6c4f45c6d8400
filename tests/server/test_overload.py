"""Stalled clients, and more work than a worker will take."""

import socket
import threading
from contextlib import ExitStack, closing, contextmanager
from itertools import islice, permutations
from pathlib import Path

import grpc
import pytest

from croupier.v1 import settlement_pb2 as pb
from tests.support.doors import to_message
from tests.support.faults import faulty_server
from tests.support.http2 import RawGrpc
from tests.support.round_log import records_in
from tests.support.server import running_server, wait_until
from tests.support.traffic import (
    as_bytes,
    code_of,
    doors_of,
    grpc_health,
    half_sent_post,
    idle_stream,
    metric,
    post,
    read_all,
    round_of,
    streamed,
)

BODY = as_bytes(round_of())
EXHAUSTED = grpc.StatusCode.RESOURCE_EXHAUSTED
SOCKETS = Path("/proc/net/tcp")


@pytest.fixture(scope="module")
def impatient():
    with running_server("--client-timeout=1", "--max-requests=1") as server:
        yield server


def settles(doors):
    return doors.rest.http.post("/v1/settle", content=BODY).status_code == 200


@contextmanager
def silence():
    """A request stream that sends nothing and stays open."""
    done = threading.Event()
    try:
        yield iter(done.wait, True)
    finally:
        done.set()


@pytest.mark.parametrize("sent", [b"", b"POST /v1/settle HTTP/1.1\r\nhost"])
def test_a_client_that_stalls_before_its_body_is_dropped(impatient, sent):
    with socket.create_connection(("127.0.0.1", impatient.http_port), timeout=60) as connection:
        connection.sendall(sent)
        assert read_all(connection) == b""


def test_a_client_that_stalls_in_its_body_gets_408_and_frees_its_place(impatient):
    with half_sent_post(impatient, BODY, 5) as connection, doors_of(impatient) as doors:
        assert read_all(connection).startswith(b"HTTP/1.1 408")
        assert wait_until(lambda: settles(doors))


def test_a_client_that_never_reads_frees_its_place(impatient):
    body, gone = (
        as_bytes(round_of(100_000)),
        metric(impatient, "http_requests_total", status="200", handler="/v1/settle"),
    )
    with half_sent_post(impatient, body, len(body)), doors_of(impatient) as doors:
        wait_until(
            lambda: metric(impatient, "http_requests_total", status="200", handler="/v1/settle") > gone
        )
        assert settles(doors)


def test_a_grpc_call_that_never_sends_is_cancelled_and_frees_its_place(impatient):
    with doors_of(impatient) as doors, silence() as nothing:
        method = doors.grpc.channel.stream_unary("/croupier.v1.SettlementService/SettleSpin")
        assert code_of(lambda: method(nothing, timeout=60)) == grpc.StatusCode.CANCELLED
        assert wait_until(lambda: settles(doors))


def test_a_stream_may_idle_past_the_timeout_but_not_stop_reading(impatient):
    with doors_of(impatient) as doors, idle_stream(doors.grpc) as idle:
        unread = doors.grpc.stub.SettleStream(iter([streamed(round_of(1000))] * 20_000))

        wait_until(lambda: metric(impatient, "grpc_server_handled_total", grpc_method="SettleStream"))

        assert code_of(lambda: list(unread)) == grpc.StatusCode.CANCELLED
        assert idle.is_active()


def test_stalled_grpc_calls_do_not_hold_up_the_others():
    with running_server("--client-timeout=600") as server, doors_of(server) as doors, silence() as nothing:
        method = doors.grpc.channel.stream_unary("/croupier.v1.SettlementService/SettleSpin")
        stalled = [method.future(nothing) for _ in range(12)]

        assert doors.grpc.call("SettleSpin", round_of())["totals"]["payout"] == 36
        assert not any(call.done() for call in stalled)


def test_a_small_grpc_call_passes_large_ones_and_abandoned_ones_are_not_settled():
    large = to_message(round_of(100_000), pb.SettleSpinRequest)
    with running_server() as server, doors_of(server) as doors:
        queued = [doors.grpc.stub.SettleSpin.future(large) for _ in range(40)]
        wait_until(lambda: metric(server, "croupier_rounds_total"))

        assert doors.grpc.call("SettleSpin", round_of())["totals"]["payout"] == 36
        assert sum(call.cancel() for call in queued) > 20

        wait_until(lambda: metric(server, "grpc_server_handled_total") == 41)
        assert metric(server, "croupier_rounds_total") < 25
        assert metric(server, "grpc_server_handled_total", grpc_code="CANCELLED") > 15


@pytest.mark.parametrize("door", ["rest", "grpc"])
def test_a_batch_stops_when_its_caller_has_left(door):
    def batch_of(count):
        tables = (
            {"rule_set": "american", "position_payouts": {"17": f"{n}:100"}} for n in range(1, count + 1)
        )
        return {"rounds": [{"table": table, "spin": "1"} for table in tables]}

    def compiled():
        return len(faults.met)

    with faulty_server(logs_rounds=False) as (server, faults), doors_of(server) as doors:
        faults.set({"_compile": 0.05})
        if door == "rest":
            with socket.create_connection(("127.0.0.1", server.http_port)) as caller:
                caller.sendall(post("/v1/settle-batch", as_bytes(batch_of(600))))
                wait_until(compiled)
        else:
            call = doors.grpc.stub.SettleBatch.future(to_message(batch_of(600), pb.SettleBatchRequest))
            wait_until(compiled)
            call.cancel()

        wait_until(
            lambda: (
                metric(server, "http_requests_total", status="499")
                or metric(server, "grpc_server_handled_total")
            )
        )
        assert compiled() < 600
        assert metric(server, "croupier_rounds_total") == 0


def test_past_capacity_work_is_shed_and_health_still_answers():
    with running_server("--max-requests=1", "--max-streams=1") as server, doors_of(server) as doors:
        with half_sent_post(server, BODY, 5) as admitted, idle_stream(doors.grpc):
            shed = doors.rest.http.post("/v1/settle", content=BODY)
            assert (shed.status_code, shed.headers["retry-after"]) == (503, "1")
            assert code_of(lambda: doors.grpc.call("SettleSpin", round_of())) == EXHAUSTED
            assert code_of(lambda: next(doors.grpc.stub.SettleStream(iter([])))) == EXHAUSTED
            assert doors.rest.http.get("/readyz").status_code == 200
            assert grpc_health(doors.grpc.channel) == "SERVING"

            admitted.sendall(BODY[5:])
            assert b'"payout":36' in read_all(admitted)
        assert wait_until(lambda: settles(doors))


@pytest.mark.parametrize("ending", ["finished", "cancelled"])
def test_a_stream_gives_its_place_and_its_bytes_back(ending):
    # Only one of these fits the budget at a time.
    large = streamed(round_of() | {"round_id": "x" * 9 * 2**20})
    with running_server("--max-streams=1", "--max-buffered-mib=16") as server, doors_of(server) as doors:
        for ended in (1, 2, 3):
            if ending == "finished":
                assert len(list(doors.grpc.stub.SettleStream(iter([large] * 2)))) == 2
            else:
                with idle_stream(doors.grpc) as call:
                    call.cancel()
            wait_until(lambda ended=ended: metric(server, "grpc_server_handled_total") == ended)


def test_unread_answers_share_the_budget_too():
    # A small request, with an answer of megabytes.
    batch = {"rounds": [round_of() | {"bets": [{}] * 100}] * 250}
    request = post("/v1/settle-batch", as_bytes(batch))
    with running_server("--max-buffered-mib=16") as server, doors_of(server) as doors:
        with ExitStack() as connections:

            def status_left_unread():
                connection = connections.enter_context(socket.socket())
                connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
                connection.connect(("127.0.0.1", server.http_port))
                connection.sendall(request)
                return connection.recv(12)

            assert b"HTTP/1.1 503" in (status_left_unread() for _ in range(20))
            assert code_of(lambda: doors.grpc.call("SettleBatch", batch)) == EXHAUSTED
            assert doors.call("SettleSpin", round_of())["totals"]["payout"] == 36
        assert wait_until(lambda: doors.rest.http.post("/v1/settle-batch", json=batch).status_code == 200)


def test_a_round_whose_answer_has_no_room_is_not_logged(tmp_path):
    unread = post("/v1/settle-batch", as_bytes({"rounds": [round_of() | {"bets": [{}] * 100}] * 250}))
    flags = "--max-buffered-mib=16", f"--round-log={tmp_path}"
    with running_server(*flags) as server, doors_of(server) as doors, ExitStack() as connections:
        for _ in range(20):
            connection = connections.enter_context(socket.socket())
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            connection.connect(("127.0.0.1", server.http_port))
            connection.sendall(unread)
            if connection.recv(12) == b"HTTP/1.1 503":
                break
        bets = [{"position": "17", "stake": 1}] * 3500
        shed = doors.rest.http.post("/v1/settle", json=round_of() | {"round_id": "shed", "bets": bets})
        assert (shed.status_code, records_in(tmp_path)) == (503, [])


@pytest.mark.parametrize(
    "path",
    [
        "/grpc.health.v1.Health/Check",
        "/grpc.health.v1.Health/Watch",
        "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
    ],
)
def test_health_and_reflection_wait_for_no_silent_client_and_take_no_large_request(impatient, path):
    with closing(RawGrpc(impatient)) as raw:
        silent, large, garbled = raw.start(path), raw.start(path), raw.start(path)
        raw.send([large], b"\x0a\x80\x40" + b"x" * 8192)
        raw.send([garbled], b"\xff")
        codes = [grpc.StatusCode.CANCELLED, *[grpc.StatusCode.INVALID_ARGUMENT] * 2]
        assert [raw.status_of(call) for call in (silent, large, garbled)] == [code.value[0] for code in codes]


def test_large_requests_share_a_budget_that_small_ones_do_not_need():
    hog, large = BODY.ljust(2**24), round_of(40_000)
    with running_server("--max-buffered-mib=16") as server, doors_of(server) as doors:

        def status():
            return doors.rest.http.post("/v1/settle", json=large).status_code

        with half_sent_post(server, hog, len(hog) - 1) as connection:
            # Sending returns before the server has read everything, and a rival now would shed the hog.
            wait_until(lambda: not unread_by_server(server, connection))
            assert status() == 503
            assert code_of(lambda: doors.grpc.call("SettleSpin", large)) == EXHAUSTED
            assert doors.call("SettleSpin", round_of())["totals"]["payout"] == 36
        assert wait_until(lambda: status() == 200)


def test_health_answers_while_the_largest_round_is_being_settled(server, doors):
    # Every bet is a different mistake, which is the slowest work that a request can ask for.
    positions = (f"{a}-{b}-{c}-{d}" for a, b, c, d in permutations(range(1, 37), 4))
    bets = [{"position": position, "stake": 1} for position in islice(positions, 100_000)]
    body = as_bytes(round_of() | {"bets": bets, "on_invalid": "return"})
    before = metric(server, "croupier_rounds_total")

    with half_sent_post(server, body, len(body)) as connection:
        wait_until(lambda: not unread_by_server(server, connection))
        assert doors.rest.http.get("/healthz").status_code == 200
        assert grpc_health(doors.grpc.channel) == "SERVING"
        assert metric(server, "croupier_rounds_total") == before
        assert read_all(connection).startswith(b"HTTP/1.1 200")


def unread_by_server(server, connection):
    """The bytes still queued in the kernel at either end of the connection."""
    ends = {f"{server.http_port:04X}", f"{connection.getsockname()[1]:04X}"}
    if not SOCKETS.exists():
        pytest.skip("needs Linux's table of sockets")
    rows = (line.split() for line in SOCKETS.read_text().splitlines()[1:])
    return sum(
        int(queue, 16) for row in rows if {row[1][-4:], row[2][-4:]} == ends for queue in row[4].split(":")
    )
