"""No error, and nothing that is chained to one, repeats a secret."""

import socket

import pytest

from croupier_client import CroupierError, RefusedError, Seeds, Table, Tls
from croupier_client.target import Target
from tests.support.server import croupier

SECRET = "hunter2"
TABLE = Table("european")
SEEDS = Seeds(SECRET * 5, nonce=0)


def all_text_of(error):
    """What an error tracker could record: each message, repr and note in the chain, suppressed or not."""
    if error is None:
        return ""
    own = f"{error} {error!r} {error.args} {vars(error)}"
    return own + all_text_of(error.__cause__) + all_text_of(error.__context__)


@pytest.mark.parametrize(
    ("rest", "words"),
    [
        (f"user:{SECRET}@127.0.0.1:1", "user name or a password"),
        (f"{SECRET}@127.0.0.1:1", "user name or a password"),
        (f"user:{SECRET}/x@127.0.0.1:1", "user name or a password"),
        (f"user:[{SECRET}]@127.0.0.1:1", "user name or a password"),
        (f"127.0.0.1:{SECRET}", "must be like"),
        (f"127.0.0.1:1/?key={SECRET}", "at most a path"),
        (f"127.0.0.1:1/#{SECRET}", "at most a path"),
    ],
)
def test_a_url_that_may_hold_a_secret_is_refused(open_client, scheme, rest, words):
    with pytest.raises(ValueError, match=words) as raised, open_client(f"{scheme}://{rest}"):
        pass
    assert SECRET not in all_text_of(raised.value)


def test_the_load_tester_refuses_a_password_in_its_url(server, scheme):
    run = croupier("load", getattr(server, f"{scheme}_url").replace("://", f"://user:{SECRET}@"))
    assert (run.returncode, "user name or a password" in run.stderr) == (1, True)
    assert SECRET not in run.stdout + run.stderr


def test_a_failed_call_shows_nothing_that_it_sent(server, connect, scheme):
    other_door = server.grpc_port if scheme == "http" else server.http_port
    with socket.socket() as closed, socket.create_server(("127.0.0.1", 0)) as silent:
        closed.bind(("127.0.0.1", 0))
        for port in other_door, closed.getsockname()[1], silent.getsockname()[1]:
            with (
                connect(port=port, api_key=SECRET, timeout=0.5, retries=0) as client,
                pytest.raises(CroupierError) as raised,
            ):
                client.draw_spin(TABLE, seeds=SEEDS, headers={"x-token": SECRET})
            assert SECRET not in all_text_of(raised.value)


@pytest.mark.parametrize(
    "seeds",
    [
        Seeds(SECRET * 11, nonce=0),
        Seeds(SECRET * 5 + "\ud800", nonce=0),
        Seeds([SECRET], nonce=0),
        SECRET * 5,
    ],
    ids=["long", "not Unicode", "in a list", "alone"],
)
def test_a_bad_server_seed_is_not_shown(client, seeds):
    with pytest.raises(RefusedError, match="MALFORMED") as raised:
        client.draw_spin(TABLE, seeds=seeds)
    assert SECRET not in all_text_of(raised.value)


def test_a_private_key_in_the_place_of_its_path_is_not_shown():
    with pytest.raises(ValueError, match="paths of PEM files") as raised:
        Tls(cert="client.pem", key=f"-----BEGIN PRIVATE KEY-----\n{SECRET}\n")
    assert SECRET not in all_text_of(raised.value)


def test_the_settings_of_a_call_have_no_secret_in_their_repr():
    target = Target("http://127.0.0.1:1", SECRET, None, 1)
    assert SECRET not in repr([target, target.terms(headers={"x-token": SECRET}), SEEDS])
