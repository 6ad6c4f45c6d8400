"""`croupier load` with an operator's own table, and with their own traffic."""

import json
import re

import click
import pytest

from croupier.cli.load import load as command
from tests.support.proxy import meddling_proxy
from tests.support.server import ROOT, croupier, running_server
from tests.support.traffic import doors_of, metric, round_of

EXAMPLES = f"--rules-dir={ROOT}/docs/examples"
HOUSE = {"table": {"rule_set": "example.house"}, "spin": "1", "bets": [{"position": "snake", "stake": 5}]}
REFUSED = round_of(position="3-4")
REJECTED = REFUSED | {"on_invalid": "return"}


@pytest.fixture(scope="module")
def examples():
    with running_server(EXAMPLES) as server:
        yield server


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    folder = tmp_path_factory.mktemp("log")
    with running_server(EXAMPLES, f"--round-log={folder}") as server, doors_of(server) as doors:
        doors.rest.call("DrawSpin", {"table": HOUSE["table"], "round_id": "0"})
        rounds = enumerate([HOUSE, REJECTED, HOUSE | {"omit_results": True}])
        doors.call("SettleBatch", {"rounds": [each | {"round_id": str(number)} for number, each in rounds]})
    return folder


def load(url, *flags, stdin=None):
    run = croupier("load", url, "--duration=0.3", "--concurrency=2", "--json", *flags, stdin=stdin)
    assert run.stdout, run.stderr
    return run.returncode, json.loads(run.stdout)


def file_of(folder, *lines):
    (path := folder / "requests.jsonl").write_text(
        "\r\n".join(each if isinstance(each, str) else json.dumps(each) for each in lines), "utf-8-sig"
    )
    return f"--from={path}"


@pytest.mark.parametrize("door", ["http_url", "grpc_url"])
def test_it_validates_at_a_table_with_overrides(examples, door):
    table = {"rule_set": "example.house", "rules": {"zero_rule": "prison"}, "limits": {"max_win": 500}}
    before = metric(examples, "croupier_rounds_total", rule_set="example.house")

    code, report = load(getattr(examples, door), "--call=validate", "--table=-", stdin=json.dumps(table))

    assert (code, report["errors"], report["bets"]) == (0, {}, 10 * report["requests"])
    assert metric(examples, "croupier_rounds_total", rule_set="example.house") == before


@pytest.mark.parametrize(
    ("door", "game"), [("grpc_url", "two-balls"), ("http_url", "money-wheel"), ("grpc_url", "shared-boosts")]
)
def test_it_settles_the_other_games(examples, door, game):
    code, report = load(getattr(examples, door), f"--rule-set=example.{game}", "--bets=2")

    assert (code, report["errors"]) == (0, {})
    assert 0.75 < report["exact_return_to_player"] < 0.98


def test_a_wrong_exposure_fails_the_run(server):
    def understate(_, body):
        return 200, re.sub(rb'("pocket":"17","payout":)\d+', rb"\g<1>1", body)

    with meddling_proxy(server, understate) as url:
        code, report = load(url, "--call=validate")
    assert (code, list(report["errors"])) == (1, ["wrong answer"])


def test_a_log_needs_no_rule_files_and_messages_may_differ(examples, log):
    with meddling_proxy(
        examples, lambda _, body: (200, body.replace(b'"message":"', b'"message":"Now: '))
    ) as url:
        code, report = load(url, f"--from={log}", "--duration=1s", "--rate=6")
    assert (code, report["errors"], report["exact_return_to_player"]) == (0, {}, None)
    assert report["rounds"] == report["bets"] > 0


def test_an_answer_that_is_not_the_logged_one_fails_the_run(examples, log, tmp_path):
    (logged,) = log.glob("*.jsonl")
    (tmp_path / "log.jsonl").write_text(logged.read_text().replace('"payout":15', '"payout":16'))
    code, report = load(examples.grpc_url, f"--from={tmp_path}/log.jsonl")
    assert (code, list(report["errors"])) == (1, ["wrong answer"])


@pytest.fixture(scope="module")
def old_log(tmp_path_factory):
    """One plain round, and three that are edited into what only an older server would have settled."""
    bets = [{"position": "red", "stake": 10, "placed_at_ms": 1_700_000_000_000}]
    window = {"opened_at_ms": 1_700_000_000_001, "closed_at_ms": 1_700_000_030_000}
    boosted = {"table": {"rule_set": "example.shared-boosts"}, "spin": "1", "boosts": {"2": "49:1"}}
    generous = {"rule_set": "european", "payouts": {"straight": "40:1"}, "allow_player_edge": True}
    rounds = [HOUSE, boosted, HOUSE | {"bets": bets, "window": window}, round_of() | {"table": generous}]
    folder = tmp_path_factory.mktemp("old")
    with running_server(EXAMPLES, f"--round-log={folder}") as server, doors_of(server) as doors:
        for number, round_ in enumerate(rounds):
            doors.rest.call("SettleSpin", round_ | {"round_id": str(number)})
    (file,) = folder.glob("*.jsonl")
    text = file.read_text()
    for old, new in [
        (',"boosts":{"2":"49:1"}', ""),
        ("1700000000000", "1700000000"),
        (',"allow_player_edge":true', ""),
    ]:
        assert text.count(old) == 1
        text = text.replace(old, new)
    file.write_text(text)
    return folder


@pytest.mark.parametrize(
    ("door", "mode"),
    [("http_url", "unary"), ("grpc_url", "unary"), ("grpc_url", "stream"), ("http_url", "batch")],
)
def test_a_logged_round_that_is_now_refused_is_expected_to_be(examples, old_log, door, mode):
    flags = f"--from={old_log}", f"--mode={mode}", "--duration=1s", "--rate=8", "--concurrency=8"

    code, report = load(getattr(examples, door), *flags)

    assert (code, report["errors"], report["rounds"]) == (0, {}, 8 if mode == "batch" else 2)
    assert any("For 3 of the 4 rounds the right answer is a refusal" in each for each in report["warnings"])


def test_a_logs_slips_can_be_validated(examples, log):
    code, report = load(examples.grpc_url, f"--from={log}", "--call=validate", EXAMPLES)
    assert (code, report["errors"]) == (0, {})


@pytest.mark.parametrize(
    ("door", "mode"), [("http_url", "unary"), ("grpc_url", "stream"), ("http_url", "batch")]
)
def test_a_file_of_requests_with_a_refusal_among_them(examples, tmp_path, door, mode):
    requests = file_of(tmp_path, REFUSED, "", {"rounds": [HOUSE, REJECTED]})
    before = sum(
        metric(examples, "croupier_rounds_total", rule_set=name) for name in ("american", "example.house")
    )

    code, report = load(getattr(examples, door), requests, f"--mode={mode}", EXAMPLES)

    after = sum(
        metric(examples, "croupier_rounds_total", rule_set=name) for name in ("american", "example.house")
    )
    assert (code, report["errors"], report["rounds"]) == (0, {}, after - before)
    assert "1 of the 3 rounds" in report["warnings"][-1]


def test_it_says_when_time_ran_out_before_the_file_did(server, tmp_path):
    _, report = load(server.http_url, file_of(tmp_path, *[round_of()] * 9), "--rate=1")
    assert "after 1 of the 9 requests" in report["warnings"][-1]


@pytest.mark.parametrize(
    ("lines", "flags", "words"),
    [
        ([], [], "no round in"),
        ([round_of(), "{"], [], "requests.jsonl:2: Each line must be one whole request"),
        ([{"rounds": [round_of() | {"spin": 17}]}], [], "requests.jsonl:1: spin: Expected a string"),
        ([HOUSE], [], "--rules-dir"),
        ([REFUSED], [], "Every round would be refused"),
        ([{"table": {"rule_set": "european"}}], [], "--call validate"),
        ([round_of()], ["--bets=10"], "--bets is for generated rounds"),
        ([round_of()], ["--tag=a=b"], "--tag is for generated rounds"),
        ([round_of()], ["--call=validate", "--mode=batch"], "no batch or stream"),
    ],
)
def test_a_mistake_is_named(server, tmp_path, lines, flags, words):
    with pytest.raises(click.ClickException, match=words):
        command.main([server.http_url, file_of(tmp_path, *lines), *flags], standalone_mode=False)
