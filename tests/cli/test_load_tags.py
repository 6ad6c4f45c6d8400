"""`croupier load` tags its own rounds, and keeps the tags of an operator's."""

import json

import click
import pytest

from croupier.cli.load import load as command
from tests.support.round_log import records_in
from tests.support.server import croupier, running_server
from tests.support.traffic import round_of


def test_tags_reach_the_round_log(tmp_path):
    log, requests = tmp_path / "log", tmp_path / "requests.json"
    requests.write_text(json.dumps(round_of() | {"tags": {"table": "7"}}))

    def tags_logged_by(url, *flags):
        before = len(records_in(log))
        run = croupier("load", url, "--duration=100ms", "--concurrency=1", *flags)
        assert run.returncode == 0, run.stderr
        return {tuple(sorted(each["request"]["tags"].items())) for each in records_in(log)[before:]}

    with running_server("--round-log", log) as server:
        given = (("currency", "EUR"), ("sum", "a=b"))
        assert tags_logged_by(server.grpc_url, "--tag", "currency=EUR", "--tag=sum=a=b") == {given}
        assert tags_logged_by(server.http_url, "--mode=batch", "--from", log) == {given}
        assert tags_logged_by(server.http_url, "--from", requests) == {(("table", "7"),)}


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--tag=currency"], "KEY=VALUE"),
        (["--tag=currency="], "value is 1 to 128"),
        (["--tag=Currency=EUR"], "key is 1 to 32"),
        (["--tag=a=1", "--tag=a=2"], "'a' twice"),
        ([f"--tag={number}=x" for number in range(9)], "at most 8"),
        (["--tag=a=1", "--call=validate"], "takes no --tag"),
    ],
)
def test_a_mistaken_tag_is_named(server, flags, words):
    with pytest.raises(click.UsageError, match=words):
        command.main([server.http_url, *flags], standalone_mode=False)
