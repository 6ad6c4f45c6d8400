"""Tags go through both clients and both doors into the round log, and change no answer."""

import pytest
from msgspec.structs import replace

from croupier_client import Bet, RefusedError, Seeds, SettleSpinRequest, Table
from tests.support.round_log import records_in
from tests.support.server import running_server

TABLE, SEEDS = Table("european"), Seeds("s" * 32, nonce=1)
ROUND = SettleSpinRequest(TABLE, "17", [Bet(position="17", stake=1)], round_id="r1")
FULLEST = {"k" * 32: "🎲" * 128, "0": "x", "_": " ", **{f"tag_{number}": "=1" for number in range(5)}}
MALFORMED = {
    "nine tags": FULLEST | {"ninth": "x"},
    "an empty key": {"": "x"},
    "a long key": {"k" * 33: "x"},
    "a capital": {"Currency": "EUR"},
    "a hyphen": {"table-id": "7"},
    "an accent": {"é": "x"},
    "a digit that is not ASCII": {"\u0661": "x"},
    "a line's end after the key": {"table\n": "7"},
    "an empty value": {"table": ""},
    "a long value": {"table": "x" * 129},
    "a number": {"table": 7},
    "no value": {"table": None},
    "a list": ["table"],
    "half a character": {"table": "\ud800"},
}


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("log")


@pytest.fixture(scope="module")
def logging(log):
    with running_server("--round-log", log) as server:
        yield server


@pytest.fixture
def client(connect, logging):
    with connect(logging) as client:
        yield client


def test_every_call_that_settles_or_draws_takes_tags(client, log):
    def play(tags):
        round_ = replace(ROUND, tags=tags)
        return [
            client.settle_spin(round_),
            client.settle_batch([round_]),
            list(client.settle_stream([round_])),
            client.draw_spin(TABLE, round_id="r1", seeds=SEEDS, tags=tags),
        ]

    assert play(None) == play({}) == play(FULLEST)
    logged = [record["request"].get("tags") or None for record in records_in(log)]
    assert logged[-12:] == [None] * 8 + [FULLEST] * 4


def test_malformed_tags_are_refused_and_nothing_is_logged(client, log):
    before = len(records_in(log))

    for case, tags in MALFORMED.items():
        round_ = replace(ROUND, tags=tags)
        with pytest.raises(RefusedError) as settling:
            client.settle_spin(round_)
        with pytest.raises(RefusedError) as drawing:
            client.draw_spin(TABLE, round_id="r1", tags=tags)
        (streamed,) = client.settle_stream([round_])
        for refusal in settling.value, drawing.value, streamed.error:
            assert [each.reason for each in refusal.violations] == ["MALFORMED"], case

    assert len(records_in(log)) == before


def test_a_malformed_tag_refuses_only_its_own_round_of_a_batch(client):
    refused, settled = client.settle_batch([replace(ROUND, tags={"table": ""}), ROUND])

    assert [(each.field, each.reason) for each in refused.error.violations] == [("tags.table", "MALFORMED")]
    assert settled.settlement.totals.payout == 36
