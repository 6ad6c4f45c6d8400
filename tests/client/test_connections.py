"""Forks, retries, broken connections, headers and trust."""

import os
import shutil
import subprocess
import sys
import time
from email.utils import formatdate
from pathlib import Path

import pytest

from croupier_client import Bet, Client, NoAnswerError, OverloadedError, Seeds, SettleSpinRequest, Table, rpc
from tests.support.proxy import Relay, meddling_proxy
from tests.support.server import running_server, wait_until

TABLE = Table("european")
ROUND = SettleSpinRequest(TABLE, "17", [Bet(position="17", stake=1)])


def payouts(results):
    return [result.settlement.totals.payout for result in results]


@pytest.mark.parametrize(
    ("door", "style", "before", "in_a_child"),
    [
        ("http_url", "sync", "used", "right"),
        ("http_url", "async", "used", "right"),
        ("grpc_url", "sync", "used", "right"),
        ("grpc_url", "sync", "streaming", "ForkedError"),
        ("grpc_url", "sync", "used without fork support", "ForkedError"),
        ("grpc_url", "async", "unused", "right"),
        ("grpc_url", "async", "used", "ForkedError"),
    ],
)
def test_after_a_fork_each_process_gets_its_own_answers(server, door, style, before, in_a_child):
    command = [sys.executable, Path(__file__).with_name("forking.py"), getattr(server, door), style, before]
    variables = os.environ | ({"GRPC_ENABLE_FORK_SUPPORT": "0"} if "without" in before else {})
    lines = subprocess.check_output(command, text=True, env=variables, timeout=120).split()
    assert sorted(lines) == [f"child:{in_a_child}"] * 3 + ["parent:right"] * 2


def test_only_a_draw_without_seeds_is_never_retried(server, open_client, scheme):
    statuses = [503, 503, 200, 503, 200, 503, 200]
    with (
        meddling_proxy(server, lambda _, body: (statuses.pop(0), body), scheme) as url,
        open_client(url) as client,
    ):
        assert client.settle_spin(ROUND).totals.payout == 36
        assert client.draw_spin(TABLE, seeds=Seeds("s" * 32, nonce=0)).commitment
        with pytest.raises(OverloadedError):
            client.draw_spin(TABLE, round_id="r")
    assert statuses == [200]


def test_each_round_of_a_stream_has_its_own_retries(server, open_client, scheme):
    statuses = [200, 503, 200, 503, 200, 503, 503, 200]
    with (
        meddling_proxy(server, lambda _, body: (statuses.pop(0), body), scheme) as url,
        open_client(url, retries=1) as client,
    ):
        rounds = [SettleSpinRequest(TABLE, "17", [Bet(position="17", stake=stake)]) for stake in (1, 2, 3)]
        assert payouts(client.settle_stream(rounds)) == [36, 72, 108]
        with pytest.raises(OverloadedError):
            list(client.settle_stream(rounds))
    assert statuses == [200]


def test_a_retry_waits_as_long_as_the_server_asks(server, open_client):
    arrivals = []

    def shed_once(_, body):
        arrivals.append(time.monotonic())
        return (503, b"", ("Retry-After", "1")) if len(arrivals) == 1 else (200, body)

    with meddling_proxy(server, shed_once) as url, open_client(url) as client:
        assert client.settle_spin(ROUND).totals.payout == 36
    assert arrivals[1] - arrivals[0] >= 1


@pytest.mark.parametrize(
    ("header", "seconds", "attempts"), [("3600", 3600, 1), ("a date", 3600, 1), ("soon", None, 2)]
)
def test_a_long_wait_is_left_to_the_caller(server, header, seconds, attempts):
    seen = []
    answer = 503, b"", ("Retry-After", header.replace("a date", formatdate(time.time() + 3600, usegmt=True)))
    with (
        meddling_proxy(server, lambda *_: answer, on_headers=seen.append) as url,
        Client(url, retries=1) as client,
        pytest.raises(OverloadedError) as raised,
    ):
        client.settle_spin(ROUND)
    assert (raised.value.retry_after, len(seen)) == (pytest.approx(seconds, abs=120), attempts)


def test_a_calls_headers_go_with_that_call_alone(server, open_client, scheme):
    seen = []
    with (
        meddling_proxy(server, lambda _, body: (200, body), scheme, seen.append) as url,
        open_client(url, api_key="usual") as client,
    ):
        client.settle_spin(ROUND, headers={"X-Request-Id": "one"})
        list(client.settle_stream([ROUND], headers={"x-request-id": "two", "Authorization": "Bearer other"}))
        client.list_catalog()
    assert [(each.get("x-request-id"), each["authorization"]) for each in seen] == [
        ("one", "Bearer usual"),
        ("two", "Bearer other"),
        (None, "Bearer usual"),
    ]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"timeout": 0}, "above 0"),
        ({"headers": {"a b": "secret"}}, "name is ASCII"),
        ({"headers": {"Content-Length": "1"}}, "reserved"),
        ({"headers": {"x-key": "secret\r\nhost: other"}}, "printable ASCII"),
        ({"headers": {"x-count": 1}}, "must be a string"),
    ],
)
def test_a_bad_option_is_refused_without_repeating_a_secret(server, options, words):
    with Client(server.http_url) as client, pytest.raises(ValueError, match=words) as raised:
        client.settle_spin(ROUND, **options)
    assert "secret" not in str(raised.value)


def test_a_stream_that_was_cut_while_idle_costs_no_retry(server):
    """A server cuts a connection that is too old, and one that pings more often than it allows."""
    with Relay(server.grpc_port) as relay, Client(f"grpc://127.0.0.1:{relay.port}", retries=0) as client:
        stream = client.settle_stream([ROUND, ROUND])
        next(stream)
        relay.cut()
        time.sleep(1)  # Idle, with ample time for the cut to be noticed.
        assert payouts(stream) == [36]


def test_an_idle_stream_is_pinged_again_and_again(server, monkeypatch):
    # The interval is just above the shortest that the server allows.
    monkeypatch.setattr(rpc, "_OPTIONS", [*(dict(rpc._OPTIONS) | {"grpc.keepalive_time_ms": 1200}).items()])
    with Relay(server.grpc_port) as relay, Client(f"grpc://127.0.0.1:{relay.port}", retries=0) as client:
        stream = client.settle_stream([ROUND, ROUND])
        next(stream)
        # Left to itself, gRPC would pause for a minute after the second.
        wait_until(lambda: relay.pings >= 5, seconds=45)
        assert payouts(stream) == [36]


@pytest.mark.strain
def test_pings_find_a_dead_connection(server):
    """Without them, every attempt would time out on the same connection."""
    with Relay(server.grpc_port) as relay, Client(f"grpc://127.0.0.1:{relay.port}", timeout=15) as client:
        client.settle_spin(ROUND)
        relay.silence()
        assert client.settle_spin(ROUND).totals.payout == 36


@pytest.fixture(scope="module")
def secure(pems):
    with running_server("--tls-cert", pems.cert, "--tls-key", pems.key) as server:
        yield server


@pytest.mark.parametrize("door", ["http_url", "grpc_url"])
def test_both_doors_trust_what_the_system_does(secure, pems, monkeypatch, door):
    url = getattr(secure, door)
    with Client(url, retries=0) as client, pytest.raises(NoAnswerError):
        client.list_catalog()

    monkeypatch.setenv("SSL_CERT_FILE", str(pems.ca))
    with Client(url) as client:
        assert client.settle_spin(ROUND).totals.payout == 36


def test_grpc_trusts_the_systems_folder_and_its_own_variable(secure, pems, monkeypatch, tmp_path):
    shutil.copy(pems.ca, tmp_path / "0123abcd.0")
    for variable, path in ("SSL_CERT_DIR", tmp_path), ("GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", pems.ca):
        with monkeypatch.context() as patch, Client(secure.grpc_url) as client:
            patch.setenv(variable, str(path))
            assert client.settle_spin(ROUND).totals.payout == 36


def test_rest_needs_no_grpc_and_a_grpc_url_names_the_extra(server):
    program = f"""if True:
        import sys
        sys.modules["grpc"] = sys.modules["google"] = None
        from croupier_client import AsyncClient, Client, Table

        print(Client("{server.http_url}").describe_table(Table("french")).rule_set)
        for client in Client, AsyncClient:
            try:
                client("{server.grpc_url}")
            except ImportError as error:
                print("croupier-client[grpc]" in str(error))
    """
    printed = subprocess.check_output([sys.executable, "-c", program], text=True, timeout=120)
    assert printed.split() == ["french", "True", "True"]
