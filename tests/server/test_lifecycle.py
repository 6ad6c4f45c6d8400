import shutil
import signal
import socket
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import takewhile
from queue import SimpleQueue

import grpc
import httpx
import psutil
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from croupier_client import Bet, Client, SettleSpinRequest, Table, Tls
from tests.support.http2 import RawGrpc
from tests.support.server import CROUPIER, croupier, is_listening, running_server, wait_until
from tests.support.traffic import (
    as_bytes,
    code_of,
    doors_of,
    grpc_health,
    half_sent_post,
    idle_stream,
    metric,
    read_all,
    round_of,
    streamed,
)

BODY = as_bytes(round_of())
MOST_CALLS = 20_000
# The tests themselves may be running under nohup.
HEEDS_HANG_UPS = (
    sys.executable,
    "-c",
    "import signal, croupier.cli.main as cli; signal.signal(signal.SIGHUP, signal.SIG_DFL); cli.main()",
)


@pytest.mark.parametrize("workers", [1, 2])
def test_sigterm_under_load_answers_every_accepted_request(workers):
    def call_until_refused(name):
        with doors_of(server) as doors:
            for answered in range(MOST_CALLS):
                try:
                    assert getattr(doors, name).call("SettleSpin", round_of(50))["totals"]["payout"] == 1800
                except httpx.TransportError:
                    return answered
                except grpc.RpcError as error:
                    code = error.code()
                    break
        assert code in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED)
        return answered

    with (
        running_server(f"--workers={workers}", "--shutdown-grace=30") as server,
        ThreadPoolExecutor(6) as pool,
    ):
        callers = [pool.submit(call_until_refused, name) for name in ["rest", "grpc"] * 3]
        wait_until(
            lambda: (
                min(
                    metric(server, "grpc_server_handled_total"), metric(server, "croupier_rounds_total") - 100
                )
                > 50
            )
        )
        with half_sent_post(server, BODY, 5) as in_flight:
            server.process.terminate()
            assert sum(caller.result() for caller in callers) > 150

            in_flight.sendall(BODY[5:])
            assert b'"payout":36' in read_all(in_flight)
        assert server.process.wait(60) == 0


def test_a_grpc_call_in_flight_finishes_after_sigterm():
    with running_server("--shutdown-grace=30") as server, doors_of(server) as doors:
        requests = SimpleQueue()
        requests.put(streamed(round_of()))
        call = doors.grpc.stub.SettleStream(iter(requests.get, None))
        next(call)

        server.process.terminate()
        wait_until(lambda: code_of(lambda: grpc_health(doors.grpc.channel)) == grpc.StatusCode.UNAVAILABLE)
        requests.put(streamed(round_of(2)))
        requests.put(None)

        assert [answer.settlement.totals.payout for answer in call] == [72]
        assert server.process.wait(60) == 0


def test_readiness_turns_off_first_and_work_goes_on_during_the_delay():
    with running_server("--shutdown-delay=600") as server, doors_of(server) as doors:
        assert croupier("healthcheck", f"--http-port={server.http_port}").returncode == 0

        server.process.terminate()

        wait_until(lambda: doors.rest.http.get("/readyz").status_code == 503)
        assert grpc_health(doors.grpc.channel) == "NOT_SERVING"
        assert doors.rest.http.get("/healthz").status_code == 200
        assert doors.call("SettleSpin", round_of())["totals"]["payout"] == 36
        assert croupier("healthcheck", f"--http-port={server.http_port}").returncode == 1
        server.process.kill()


def test_stalled_clients_cannot_outlast_the_grace_period():
    with (
        running_server("--shutdown-grace=0.2", "--client-timeout=600") as server,
        doors_of(server) as doors,
        half_sent_post(server, BODY, 5),
        idle_stream(doors.grpc),
    ):
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(60) == 0


@pytest.mark.parametrize("workers", [1, 2])
def test_a_hang_up_drains_too(workers):
    with (
        running_server(f"--workers={workers}", "--shutdown-grace=30", command=HEEDS_HANG_UPS) as server,
        half_sent_post(server, BODY, 5) as in_flight,
    ):
        for process in [server.process, *server.workers]:  # As a closing terminal does.
            process.send_signal(signal.SIGHUP)
        in_flight.sendall(BODY[5:])
        assert b'"payout":36' in read_all(in_flight)
        assert server.process.wait(60) == 0


def test_under_nohup_a_hang_up_changes_nothing():
    with running_server(command=("sh", "-c", 'trap "" HUP; exec "$@"', "sh", CROUPIER)) as server:
        server.process.send_signal(signal.SIGHUP)
        with doors_of(server) as doors:
            assert {doors.rest.http.get("/readyz").status_code for _ in range(5)} == {200}


def test_watchers_hear_of_the_stop_and_neither_they_nor_reflection_hold_it():
    flags = ["--shutdown-grace=600", "--client-timeout=600"]
    with running_server(*flags) as server, doors_of(server) as doors:
        questions = SimpleQueue()
        questions.put(b"")
        reflect = doors.grpc.channel.stream_stream(
            "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
        )
        reflection = reflect(iter(questions.get, None), timeout=60)
        next(reflection)
        watch = health_pb2_grpc.HealthStub(doors.grpc.channel).Watch(
            health_pb2.HealthCheckRequest(), timeout=60
        )
        assert next(watch).status == health_pb2.HealthCheckResponse.SERVING

        server.process.terminate()

        assert [answer.status for answer in watch] == [health_pb2.HealthCheckResponse.NOT_SERVING]
        assert reflection.code() == grpc.StatusCode.UNAVAILABLE
        questions.put(None)
        assert server.process.wait(60) == 0


def test_abandoned_rest_requests_are_not_settled():
    body = as_bytes(round_of(50_000))
    with running_server() as server:
        with ExitStack() as callers:
            for caller in [callers.enter_context(half_sent_post(server, body, -1)) for _ in range(30)]:
                caller.sendall(body[-1:])
        wait_until(lambda: metric(server, "http_requests_total", handler="/v1/settle") == 30)
        assert metric(server, "croupier_rounds_total") < 15


def test_a_replacement_keeps_the_certificates_and_the_counts_and_adds_no_files(pems, tmp_path):
    cert, key = (shutil.copy(path, tmp_path) for path in (pems.cert, pems.key))
    request = SettleSpinRequest(Table("american"), "17", [Bet(position="17", stake=1)])
    flags = ["--workers=2", "--tls-cert", cert, "--tls-key", key]

    def settle_through_both_doors():
        for url in (server.http_url, server.grpc_url):
            with Client(url, tls=Tls(ca=pems.ca)) as client:
                assert client.settle_spin(request).totals.payout == 36

    with running_server(*flags, env={"TMPDIR": str(tmp_path)}) as server:
        settle_through_both_doors()
        files = set(tmp_path.rglob("*.db"))
        shutil.copy(pems.client_cert, cert)  # A rotation that has yet to replace the key.

        victims = server.workers
        for victim in victims:
            victim.kill()
        wait_until(lambda: [w not in victims and is_listening(w) for w in server.workers] == [True] * 2)

        settle_through_both_doors()
        assert metric(server, "croupier_rounds_total") == 4
        assert set(tmp_path.rglob("*.db")) == files != set()


def test_a_killed_worker_comes_back_and_retries_get_the_same_answers():
    request, stop = (
        SettleSpinRequest(Table("american"), "17", [Bet(position="17", stake=1)] * 20),
        threading.Event(),
    )

    def keep_calling(url):
        with Client(url, retries=8) as client:
            return [
                client.settle_spin(request) for _ in takewhile(lambda _: not stop.is_set(), range(MOST_CALLS))
            ]

    with running_server("--workers=2") as server, ThreadPoolExecutor(6) as pool:
        callers = [pool.submit(keep_calling, url) for url in [server.http_url, server.grpc_url] * 3]
        try:
            wait_until(lambda: metric(server, "croupier_rounds_total") > 100)
            for victim in server.workers:
                victim.kill()
                wait_until(
                    lambda victim=victim: (
                        [w != victim and is_listening(w) for w in server.workers] == [True] * 2
                    )
                )
            counted = metric(server, "croupier_rounds_total")
            wait_until(lambda: metric(server, "croupier_rounds_total") > counted + 100)
        finally:
            stop.set()
        first, *answers = [answer for caller in callers for answer in caller.result()]

        assert first.totals.payout == 720
        assert all(answer == first for answer in answers)
        assert metric(server, "croupier_rounds_total") > len(answers)


def test_no_worker_outlives_its_parent(tmp_path):
    with running_server("--workers=2", env={"TMPDIR": str(tmp_path)}) as server:
        workers = server.workers
        server.process.kill()

        def is_gone(worker):
            try:
                return worker.status() == psutil.STATUS_ZOMBIE
            except psutil.NoSuchProcess:
                return True

        assert len(workers) == 2
        assert wait_until(lambda: all(map(is_gone, workers)))


@pytest.mark.parametrize("door", ["rest", "grpc"])
def test_busy_connections_are_renewed_at_their_maximum_age(door):
    with running_server("--max-connection-age=1") as server, doors_of(server) as doors:

        def client_ports():
            assert getattr(doors, door).call("SettleSpin", round_of())["totals"]["payout"] == 36
            connections = psutil.Process(server.process.pid).net_connections()
            return {each.raddr.port for each in connections if each.raddr}

        first = client_ports()
        assert wait_until(lambda: client_ports() - first)


def test_a_grpc_client_may_ping_with_no_call_in_flight(server):
    with closing(RawGrpc(server)) as raw:
        for _ in range(3):  # By default gRPC hangs up at the third that comes too soon.
            time.sleep(1.1)
            raw.ping()
        check = raw.start("/grpc.health.v1.Health/Check")
        raw.send([check], b"")
        assert raw.status_of(check) == 0


def assert_stops_with_one_line(result, words):
    assert result.returncode != 0
    assert len(result.stderr.splitlines()) == 1, result.stderr
    assert words in result.stderr


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize(("flag", "door"), [("--http-port", "HTTP"), ("--grpc-port", "gRPC")])
def test_a_port_in_use_stops_start_up_even_if_its_owner_would_share_it(flag, door, workers):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as owner:
        port = owner.getsockname()[1]
        result = croupier("serve", "--http-port=0", "--grpc-port=0", f"{flag}={port}", f"--workers={workers}")
    assert_stops_with_one_line(
        result, f"Cannot listen for {door} on 127.0.0.1:{port}: Address already in use"
    )


@pytest.mark.parametrize(
    ("env", "words"),
    [
        ({"CROUPIER_WORKERS": "many"}, "CROUPIER_WORKERS"),
        ({"CROUPIER_GRPC_PORT": "70000"}, "CROUPIER_GRPC_PORT"),
        ({"CROUPIER_SHUTDOWN_GRACE": "nan"}, "not a finite number"),
        ({"CROUPIER_RULES_DIR": "no-such-directory"}, "does not exist"),
        ({"CROUPIER_API_KEYS": " , "}, "holds no key"),
        ({"CROUPIER_CORS_ORIGINS": "game.example"}, "not an origin"),
        ({"CROUPIER_TLS_CERT": __file__}, "both --tls-cert and --tls-key"),
        ({"CROUPIER_TLS_CLIENT_CA": __file__}, "both --tls-cert and --tls-key"),
        ({"CROUPIER_TLS_CERT": __file__, "CROUPIER_TLS_KEY": __file__}, "PEM pair"),
    ],
)
def test_a_bad_setting_stops_start_up(env, words):
    result = croupier("serve", env={"CROUPIER_HTTP_PORT": "0", "CROUPIER_GRPC_PORT": "0"} | env)
    assert_stops_with_one_line(result, words)


def test_a_bad_rule_file_stops_start_up(tmp_path):
    (tmp_path / "vip.toml").write_text('[rule_set]\nname = "acme.vip"\nwheel = "square"')
    result = croupier("serve", "--http-port=0", "--grpc-port=0", "--rules-dir", tmp_path)
    assert_stops_with_one_line(result, "vip.toml: rule_set.wheel: Expected one of: double, single, triple.")


def test_a_price_that_favours_the_player_is_warned_of_at_start_up(tmp_path):
    (tmp_path / "vip.toml").write_text(
        '[rule_set]\nname = "acme.vip"\nextends = "american"\npayout_table = "acme.typo"\n'
        '[payout_table]\nname = "acme.typo"\nextends = "standard"\npayouts.straight = "350:1"'
    )
    with running_server("--rules-dir", tmp_path) as server:
        warnings = [
            (entry["rule_set"], entry["kind"]) for entry in server.log_entries if entry["level"] == "warning"
        ]
    assert warnings == [("acme.vip", "straight")]
