import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import takewhile
from queue import SimpleQueue

import grpc
import httpx
import psutil
import pytest

from croupier_client import Bet, Client, SettleSpinRequest, Table
from tests.support.server import croupier, running_server, wait_until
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


def is_listening(worker):
    return sum(each.status == psutil.CONN_LISTEN for each in worker.net_connections()) >= 2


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


def test_connections_are_renewed_at_their_maximum_age():
    with running_server("--max-connection-age=1") as server, doors_of(server) as doors:

        def client_ports():
            assert doors.grpc.call("SettleSpin", round_of())["totals"]["payout"] == 36
            connections = psutil.Process(server.process.pid).net_connections()
            return {each.raddr.port for each in connections if each.raddr}

        first = client_ports()
        assert wait_until(lambda: client_ports() - first)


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
