"""Request ids and the access log, through both doors."""

import re
import sys

import grpc
import pytest

from croupier.v1 import settlement_pb2 as pb
from tests.support.doors import to_message, violations_of
from tests.support.server import running_server, wait_until
from tests.support.traffic import doors_of, round_of, streamed

KEY, ORIGIN = {"authorization": "Bearer secret-key"}, "https://game.example"
ROUND = round_of(2) | {
    "round_id": "r-1",
    "carried": [{"player": "secret-ann", "position": "red", "stake": 1, "prison_depth": 0}],
}
FAULTY = """
from croupier.cli.main import main
from croupier.engine import Engine
Engine.answer = lambda *_: 1 / 0
main()
"""


@pytest.fixture(scope="module")
def logging():
    flags = "--access-log", "--api-keys=secret-key", f"--cors-origins={ORIGIN}"
    with running_server(*flags) as server, doors_of(server) as doors:
        yield server, doors
        assert "secret" not in server.log
        assert "stake" not in server.log


def ended(method, request, headers):
    call = method.future(request, metadata=tuple(headers.items()))
    call.exception()
    return call


def id_of(call):
    return dict(call.trailing_metadata()).get("x-request-id")


def entry_of(server, request_id):
    (entry,) = wait_until(lambda: [e for e in server.log_entries if e.get("request_id") == request_id])
    return entry


def facts_of(server, request_id):
    entry = entry_of(server, request_id)
    assert entry["duration_ms"] >= 0
    return tuple(entry.get(name) for name in ("call", "status", "rule_set", "round_id", "bets", "rounds"))


@pytest.mark.parametrize("request_id", ["a", "~" * 128, '"<b>{%s}\\n'])
def test_an_id_comes_back_on_answers_and_refusals(doors, request_id):
    headers, http, stub = {"x-request-id": request_id}, doors.rest.http, doors.grpc.stub
    responses = [
        http.post("/v1/settle", json=round_of(), headers=headers),
        http.post("/v1/settle", json={}, headers=headers),
        http.post("/v1/settle?a=b", headers=headers),
        *(http.get(path, headers=headers) for path in ("/v1/catalog", "/v1/tables/x", "/v1/settle", "/x")),
    ]
    assert [each.status_code for each in responses] == [200, 422, 422, 200, 404, 405, 404]
    assert {each.headers["x-request-id"] for each in responses} == {request_id}

    refused = ended(stub.SettleSpin, pb.SettleSpinRequest(), headers)
    stream = stub.SettleStream(iter([streamed(round_of())]), metadata=tuple(headers.items()))
    assert len(list(stream)) == 1
    settled = ended(stub.SettleSpin, streamed(round_of()).round, headers)
    assert {id_of(call) for call in (settled, refused, stream)} == {request_id}
    assert violations_of(refused)[0]["reason"] == "UNKNOWN_RULE_SET"


@pytest.mark.parametrize("offered", [None, "", "a b", "a" * 129])
def test_a_call_with_no_usable_id_gets_one_only_while_evidence_is_kept(doors, logging, offered):
    headers = KEY if offered is None else KEY | {"x-request-id": offered}

    def ids(doors):
        response = doors.rest.http.post("/v1/settle", json=round_of(), headers=headers)
        call = ended(doors.grpc.stub.SettleSpin, streamed(round_of()).round, headers)
        assert (response.status_code, call.code()) == (200, grpc.StatusCode.OK)
        return {response.headers.get("x-request-id"), id_of(call)}

    assert ids(doors) == {None}
    first, second = ids(logging[1])
    for given in first, second:
        assert re.fullmatch("[0-9a-f]{32}", given)
        assert entry_of(logging[0], given)["call"] == "SettleSpin"


def test_the_access_log_has_a_line_for_each_rest_call(logging):
    server, doors = logging

    def facts(name, method, path, body=None, key=KEY):
        response = doors.rest.http.request(method, path, json=body, headers={"x-request-id": name, **key})
        assert response.headers["x-request-id"] == name
        return facts_of(server, name)

    doors.rest.http.get("/readyz", headers={"x-request-id": "probe"})
    batch = {"rounds": [ROUND, ROUND | {"round_id": "r-2"}]}
    assert facts("a", "POST", "/v1/settle", ROUND) == ("SettleSpin", 200, "american", "r-1", 3, None)
    assert facts("b", "POST", "/v1/settle", ROUND | {"spin": "x"})[:4] == (
        "SettleSpin",
        422,
        "american",
        "r-1",
    )
    assert facts("c", "POST", "/v1/settle", ROUND, key={}) == ("SettleSpin", 401, None, None, 0, None)
    assert facts("d", "POST", "/v1/settle-batch", batch) == ("SettleBatch", 200, "american", None, 6, 2)
    assert facts("e", "GET", "/v1/tables/mini") == ("DescribeTable", 200, "mini", None, 0, None)
    draw = {"table": ROUND["table"], "round_id": "r", "seeds": {"server_seed": "secret" * 6, "nonce": 0}}
    assert facts("f", "POST", "/v1/spin", draw) == ("DrawSpin", 200, "american", "r", 0, None)
    assert "probe" not in server.log


def test_the_access_log_has_a_line_for_each_grpc_call(logging):
    server, doors = logging
    stub, request = doors.grpc.stub, to_message(ROUND, pb.SettleSpinRequest)
    ended(stub.SettleSpin, request, KEY | {"x-request-id": "g"})
    assert id_of(ended(stub.SettleSpin, request, {"x-request-id": "h"})) == "h"
    list(stub.SettleStream(iter([streamed(ROUND)] * 2), metadata=(*KEY.items(), ("x-request-id", "i"))))
    assert facts_of(server, "g") == ("SettleSpin", "OK", "american", "r-1", 3, None)
    assert facts_of(server, "h") == ("SettleSpin", "UNAUTHENTICATED", None, None, 0, None)
    assert facts_of(server, "i") == ("SettleStream", "OK", "american", "r-1", 6, 2)


def test_a_callers_text_stays_short_text_in_the_access_log(logging):
    server, doors = logging
    body = round_of(rule_set="x" * 100_000) | {"round_id": 'é\n\x1b\x9b\u2028"}'}
    doors.rest.http.post("/v1/settle", json=body, headers=KEY | {"x-request-id": "text"})
    assert facts_of(server, "text")[2:4] == ("x" * 128 + "...", body["round_id"])
    assert server.log.replace("\n", "").isprintable()


def test_a_page_may_send_and_read_the_id(logging):
    http, asks = logging[1].rest.http, {"access-control-request-headers": "x-request-id, traceparent"}
    asks |= {"origin": ORIGIN, "access-control-request-method": "POST"}
    assert http.options("/v1/settle", headers=asks).status_code == 200
    exposed = http.post("/v1/settle", headers={"origin": ORIGIN}).headers["access-control-expose-headers"]
    assert exposed == "x-request-id, retry-after"


def test_a_fault_carries_its_id_to_the_log_and_to_the_caller():
    command = sys.executable, "-c", FAULTY
    with running_server(command=command, may_log_errors=True) as server, doors_of(server) as doors:
        responses = {
            "post": doors.rest.http.post("/v1/describe", json={}, headers={"x-request-id": "post"}),
            "get": doors.rest.http.get("/v1/tables/mini", headers={"x-request-id": "get"}),
        }
        call = ended(doors.grpc.stub.DescribeTable, pb.DescribeTableRequest(), {"x-request-id": "grpc"})
        for name, response in responses.items():
            assert (response.status_code, response.headers["x-request-id"]) == (500, name)
        assert (call.code(), id_of(call)) == (grpc.StatusCode.INTERNAL, "grpc")
        for name in "post", "get", "grpc":
            assert "ZeroDivisionError" in entry_of(server, name)["exception"]
