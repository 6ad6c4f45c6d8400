"""`croupier load` gives each round a new id and the test currency, so it never counts as real money."""

import json

import click
import pytest

from croupier.cli.load import load as command
from tests.support.round_log import audited, records_in, round_ids_in
from tests.support.server import croupier, running_server
from tests.support.traffic import doors_of, round_of

REAL_ROUND = {
    "table": {"rule_set": "en-prison"},
    "spin": "0",
    "bets": [{"id": "b1", "player": "p1", "position": "red", "stake": 100}],
    "round_id": "real",
    "tags": {"currency": "EUR"},
}


def load(url, *flags):
    run = croupier("load", url, "--duration=200ms", "--concurrency=2", "--json", *flags)
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


def test_a_load_test_leaves_the_real_money_and_the_audit_alone(tmp_path):
    with running_server("--round-log", tmp_path) as server, doors_of(server) as doors:
        doors.rest.call("SettleSpin", REAL_ROUND)
        runs = [
            load(server.http_url, "--from", tmp_path, "--duration=1s"),
            load(server.grpc_url, "--from", tmp_path, "--mode=batch", "--batch-size=3"),
            load(server.http_url, "--rule-set=en-prison", "--duration=1s"),
            load(server.http_url, "--rule-set=en-prison", "--mode=batch", "--batch-size=3"),
            load(server.grpc_url, "--rule-set=en-prison"),
            load(server.grpc_url, "--rule-set=en-prison", "--mode=stream"),
        ]
        audited(tmp_path, server)

    assert runs[0]["rounds"] > 1, "the one round was sent over again"
    ids = round_ids_in(tmp_path)
    assert len(set(ids)) == len(ids) == 1 + sum(run["rounds"] for run in runs)
    rows = json.loads(croupier("report", tmp_path, "--json").stdout)["rows"]
    stakes = {row["tag.currency"]: row["stake"] for row in rows}
    assert (sorted(stakes), stakes["EUR"]) == (["EUR", "XTS"], 100)


def test_other_tags_are_kept_as_far_as_there_is_room(tmp_path):
    log, requests = tmp_path / "log", tmp_path / "requests.json"

    def logged_by(*flags):
        before = len(records_in(log))
        warnings = load(server.http_url, *flags)["warnings"]
        first, *others = (each["request"]["tags"] for each in records_in(log)[before:])
        assert all(tags == first for tags in others)
        assert first.pop("currency") == "XTS"
        return first, any("room for the currency" in each for each in warnings)

    def logged_for(tags):
        requests.write_text(json.dumps(round_of() | {"tags": tags}))
        return logged_by("--from", requests)

    seven = dict.fromkeys("abcdefg", "x")
    with running_server("--round-log", log) as server:
        assert logged_by("--tag", "currency=XTS", "--tag=sum=a=b") == ({"sum": "a=b"}, False)
        assert logged_by("--from", log) == ({"sum": "a=b"}, False)
        assert logged_for(seven | {"currency": "EUR"}) == (seven, False)
        assert logged_for({"z": "x"} | seven) == (seven, True)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--tag=brand"], "KEY=VALUE"),
        (["--tag=brand="], "value is 1 to 128"),
        (["--tag=currency=EUR"], "cannot set the currency. Every round has currency=XTS"),
        (["--tag=Currency=EUR"], "key is 1 to 32"),
        (["--tag=a=1", "--tag=a=2"], "'a' twice"),
        ([f"--tag={number}=x" for number in range(8)], "at most 7"),
        (["--tag=a=1", "--call=validate"], "takes no --tag"),
    ],
)
def test_a_mistaken_tag_is_named(server, flags, words):
    with pytest.raises(click.UsageError, match=words):
        command.main([server.http_url, *flags], standalone_mode=False)
