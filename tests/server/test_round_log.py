"""The round log of a real server."""

import fcntl
import json
import re
import resource
import socket
import stat
import subprocess
import time
from hashlib import sha256

import grpc
import httpx
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tests.support.cases import CASES, request_of, summary
from tests.support.doors import as_table, to_json
from tests.support.round_log import assert_chained, checkpoints_of, files_in, lines_in, records_in, replayed
from tests.support.server import CLEAN_ENVIRONMENT, CROUPIER, ROOT, croupier, running_server, wait_until
from tests.support.traffic import code_of, doors_of, grpc_health, metric, round_of, streamed

SEED = "secret-" * 5


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    directory = tmp_path_factory.mktemp("evidence") / "new/rounds"
    flags = "--round-log", directory, "--rules-dir", ROOT / "docs/examples"
    with running_server(*flags) as server, doors_of(server) as doors:
        yield directory, doors


@pytest.fixture
def logged(shared):
    """The doors, and a function that gives the records that this test has caused."""
    directory, doors = shared
    before = len(records_in(directory))
    return doors, lambda: records_in(directory)[before:]


def test_a_settlement_is_logged_with_its_request_and_answer(logged):
    doors, records = logged
    bets = [{"id": "a", "player": "ann", "position": "17", "stake": 2}]
    request = round_of(rule_set="example.house") | {"bets": bets, "round_id": "r", "omit_results": True}
    response = doors.rest.http.post("/v1/settle", json=request)
    doors.grpc.stub.SettleSpin(streamed(request).round, metadata=(("x-request-id", "mine"),))

    assert response.json()["totals"]["payout"] == 72
    assert [(each["request"], each["answer"]) for each in records()] == [(request, response.json())] * 2
    assert [each["request_id"] for each in records()] == [response.headers["x-request-id"], "mine"]


def test_each_settled_round_of_a_batch_or_stream_is_a_record_and_nothing_else_is(logged):
    doors, records = logged
    rounds = [round_of(1), round_of(2) | {"spin": "99"}, round_of(3)]
    doors.call("SettleBatch", {"rounds": rounds})
    list(doors.grpc.stub.SettleStream(map(streamed, rounds)))
    doors.call("SettleSpin", rounds[1])
    doors.validate("american", rounds[0]["bets"])
    doors.describe("american")

    assert [(each["call"], each["answer"]["totals"]["payout"]) for each in records()] == [
        (call, payout) for call in ("SettleBatch", "SettleBatch", "SettleStream") for payout in (36, 108)
    ]


def test_a_draw_is_logged_with_the_commitment_in_place_of_the_seed(logged):
    doors, records = logged
    seeds = {"client_seed": "c", "nonce": 7}
    request = {"table": as_table("mini"), "round_id": "drawn"}
    answer = doors.call("DrawSpin", request | {"seeds": seeds | {"server_seed": SEED}})
    public = request | {"seeds": seeds | {"commitment": sha256(SEED.encode()).hexdigest()}}
    assert [(each["request"], each["answer"]) for each in records()] == [(public, answer)] * 2
    assert "secret" not in json.dumps(records())


@pytest.mark.parametrize("round_id", [None, ""])
def test_a_round_with_no_id_is_refused_since_its_retry_would_count_twice(logged, round_id):
    doors, records = logged
    nameless = round_of() | {"round_id": round_id}
    rounds = [nameless, round_of()]

    refusals = [
        doors.call("SettleSpin", nameless),
        doors.call("DrawSpin", {"table": as_table("mini"), "round_id": round_id}),
    ]
    for refused, settled in (
        doors.call("SettleBatch", {"rounds": rounds})["results"],
        map(to_json, doors.grpc.stub.SettleStream(map(streamed, rounds))),
    ):
        refusals.append(refused["error"])
        assert settled["settlement"]["totals"]["payout"] == 36

    assert [[summary(each) for each in refusal["violations"]] for refusal in refusals] == [
        ["MALFORMED round_id"]
    ] * 4
    assert [each["answer"]["round_id"] for each in records()] == ["round"] * 3


def test_the_examples_of_the_api_page_are_test_rounds_that_a_logging_server_takes(logged):
    doors, records = logged
    paths = doors.rest.http.get("/openapi.json").json()["paths"]
    for path in "/v1/settle", "/v1/settle-batch", "/v1/spin":
        example = paths[path]["post"]["requestBody"]["content"]["application/json"]["example"]
        assert doors.rest.http.post(path, json=example).status_code == 200

    assert [each["request"]["tags"] for each in records()] == [{"currency": "XTS"}] * 3


def test_a_loosely_written_name_is_logged_as_the_catalog_spells_it(logged):
    doors, records = logged
    table = {"rule_set": " Triple-Zero", "payout_table": "STANDARD "}
    doors.rest.call("SettleSpin", round_of() | {"table": table, "round_id": "loose"})
    doors.rest.call("DrawSpin", {"table": table, "round_id": "loosely drawn"})

    assert [each["request"]["table"] for each in records()] == [
        {"rule_set": "triple-zero", "payout_table": "standard"}
    ] * 2


def test_tables_that_differ_only_in_overrides_share_one_line_of_rules(shared):
    directory, doors = shared
    tables = [{"rule_set": "no-zero", "limits": {"max": most}} for most in range(1, 50)]
    doors.call("SettleBatch", {"rounds": [round_of() | {"table": table} for table in tables]})
    names = [line["table"]["rule_set"]["name"] for line in lines_in(directory) if line["type"] == "rules"]
    assert names.count("no-zero") == 1


def test_every_case_replays_and_can_be_explained(shared):
    directory, doors = shared
    settled = 0
    for case in CASES.values():
        if "call" not in case and "table" in case:
            settled += 2 * ("totals" in doors.call("SettleSpin", request_of(case) | {"round_id": "case"}))

    explained = croupier("replay", directory, "--round-id=case")
    assert (explained.stdout.count("\nTotals: "), explained.stderr) == (settled, "")
    assert settled > 100
    # The cases share one round id.
    assert set(re.findall(r"^Problem: .*\[(\w+)\]", explained.stdout, re.MULTILINE)) == {"spin_differs"}


def test_only_the_owner_can_read_the_log(shared):
    directory, _ = shared
    assert [stat.S_IMODE(path.stat().st_mode) for path in (directory, *directory.iterdir())] == [0o700, 0o600]


def is_locked(path):
    with path.open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def test_a_full_or_old_file_ends_and_the_next_goes_on_with_its_chain(tmp_path):
    flags = "--round-log", tmp_path, "--round-log-file-mib=1", "--round-log-file-minutes=0.03"
    with running_server(*flags) as server, doors_of(server) as doors:
        for bets in 10_000, 1:
            doors.rest.call("SettleSpin", round_of(bets))
        wait_until(lambda: len(lines_in(tmp_path)) == 9)
        assert [is_locked(file) for file in files_in(tmp_path)] == [False, False, True]
        server.process.terminate()
        server.process.wait(60)
        checkpoints = checkpoints_of(server)

    ended = ["header", "rules", "settlement", "end"]
    assert [line["type"] for line in lines_in(tmp_path)] == [*ended, *ended, "header", "end"]
    assert [line.get("last") for line in lines_in(tmp_path) if line["type"] == "end"] == [None, None, True]
    assert_chained(tmp_path, checkpoints)
    assert {(1, 4), (2, 4), (3, 2)} <= {(each["file"], each["sequence"]) for each in checkpoints}
    assert replayed(files_in(tmp_path)[1])["settlements"] == 1


def test_each_record_is_soon_under_a_checkpoint_whatever_the_log_level(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = f"--http-port={port}", "--grpc-port=0", "--log-level=error", "--round-log", tmp_path
    with subprocess.Popen(
        [CROUPIER, "serve", *flags], stderr=subprocess.PIPE, env=CLEAN_ENVIRONMENT
    ) as process:
        try:
            wait_until(lambda: croupier("healthcheck", f"--http-port={port}").returncode == 0)
            for sequence in 3, 4:
                httpx.post(f"http://127.0.0.1:{port}/v1/settle", json=round_of(), trust_env=False)
                checkpoint = json.loads(process.stderr.readline())
                assert (checkpoint["event"], checkpoint["sequence"]) == ("checkpoint", sequence)
                assert_chained(tmp_path, [checkpoint])
        finally:
            process.kill()


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_nothing_is_answered_while_the_log_cannot_grow(tmp_path):
    with running_server("--round-log", tmp_path, may_log_errors=True) as server, doors_of(server) as doors:
        http, stub, large = doors.rest.http, doors.grpc.stub, round_of(5)
        watch = health_pb2_grpc.HealthStub(doors.grpc.channel).Watch(
            health_pb2.HealthCheckRequest(), timeout=60
        )
        assert next(watch).status == health_pb2.HealthCheckResponse.SERVING
        doors.call("SettleSpin", round_of(100))
        (file,) = tmp_path.iterdir()
        # There is room for a part of a record.
        room = file.stat().st_size + 50, resource.RLIM_INFINITY
        before = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, room)

        posts = {
            "settle": large,
            "settle-batch": {"rounds": [large]},
            "spin": {"table": as_table("mini"), "round_id": "d"},
        }
        for path, body in posts.items():
            response = http.post(f"/v1/{path}", json=body)
            assert (response.status_code, response.headers["retry-after"]) == (503, "1")
            assert "round log" in response.json()["detail"]
        assert code_of(lambda: stub.SettleSpin(streamed(large).round)) == grpc.StatusCode.UNAVAILABLE
        assert (
            code_of(lambda: next(stub.SettleStream(iter([streamed(large)])))) == grpc.StatusCode.UNAVAILABLE
        )
        assert [http.get(path).status_code for path in ("/readyz", "/healthz")] == [503, 200]
        assert grpc_health(doors.grpc.channel) == "NOT_SERVING"
        assert next(watch).status == health_pb2.HealthCheckResponse.NOT_SERVING
        assert metric(server, "croupier_round_log_failing") == 1
        assert metric(server, "croupier_round_log_failures_total") == 5
        assert [metric(server, f"croupier_{name}_total") for name in ("rounds", "stake", "payout")] == [
            2,
            200,
            7200,
        ]

        # Room for a small record, but not for long, does not make the worker ready.
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (room[0] + 10_000, room[1]))
        for _ in range(12):
            time.sleep(0.1)
            assert (http.get("/readyz").status_code, http.post("/v1/settle", json=large).status_code) == (
                503,
                503,
            )

        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, before)
        assert next(watch).status == health_pb2.HealthCheckResponse.SERVING
        watch.cancel()
        assert (http.get("/readyz").status_code, metric(server, "croupier_round_log_failing")) == (200, 0)
        doors.settle("mini", "0", round_id="after")
        assert [each["cause"] for each in server.log_entries if each["level"] == "error"] == [
            "File too large"
        ]

    assert_chained(tmp_path)
    assert replayed(file)["settlements"] == 4


def test_a_directory_that_cannot_be_made_stops_start_up(tmp_path):
    (tmp_path / "file").touch()
    run = croupier("serve", "--http-port=0", "--grpc-port=0", "--round-log", tmp_path / "file/rounds")
    assert (run.returncode, run.stderr) == (
        1,
        f"croupier: --round-log {tmp_path}/file/rounds: Not a directory.\n",
    )
