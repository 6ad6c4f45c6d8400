"""The files of deploy/nginx, in a real nginx before a real server."""

import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from threading import Event
from types import SimpleNamespace

import grpc
import httpx
import pytest

from croupier.v1 import settlement_pb2 as pb
from tests.support.cases import CASES, cut_down, request_of
from tests.support.doors import PATHS, Grpc, to_message, violations_of
from tests.support.nginx import PREFIX, running_nginx
from tests.support.server import running_server, wait_until
from tests.support.traffic import as_bytes, code_of, doors_of, grpc_health, idle_stream, round_of, streamed

pytestmark = pytest.mark.nginx

MIB = 2**20
RULE_SHEETS = [case for name, case in CASES.items() if name.startswith("rule-sheets")]
LONGEST_ID = "~" * 128


@pytest.fixture(scope="module")
def nginx(server):
    with running_nginx(server) as running:
        yield running


@pytest.fixture(scope="module")
def proxied(nginx):
    with doors_of(nginx) as both:
        yield both


@pytest.fixture(scope="module")
def prefixed(server):
    with running_nginx(server, under_prefix=True) as nginx, doors_of(nginx) as both:
        yield both


@pytest.fixture(scope="module")
def stock(server):
    with running_nginx(server, stock=True) as nginx, closing(Grpc(nginx.grpc_address)) as door:
        yield door


@contextmanager
def listening():
    """A stand-in for a server, with one socket for both doors."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        port = listener.getsockname()[1]
        yield SimpleNamespace(http_port=port, grpc_port=port, accept=lambda: listener.accept()[0])


def crashing_on(call, server):
    """The result of a call whose first server dies once it has read the request, while the next is well."""
    with (
        listening() as doomed,
        running_nginx(doomed, server, server) as nginx,
        doors_of(nginx) as doors,
        ThreadPoolExecutor(1) as caller,
    ):
        result = caller.submit(call, doors)
        with doomed.accept() as connection:
            received = b""
            while b"american" not in received:
                received += connection.recv(4096)
        return result.result()


@pytest.mark.parametrize("place", ["proxied", "prefixed"])
def test_both_rule_sheets_settle_through_both_doors(request, place):
    assert {"American inside bets", "1939 inside bets"} <= {case["name"] for case in RULE_SHEETS}
    for case in RULE_SHEETS:
        answer = request.getfixturevalue(place).call(case.get("call", "SettleSpin"), request_of(case))
        assert cut_down(answer, case["expect"]) == case["expect"], case["name"]


@pytest.mark.parametrize("place", ["proxied", "prefixed"])
@pytest.mark.parametrize("path", ["/", "/docs", "/docs/"])
def test_a_page_and_all_that_it_names_are_served(request, place, path):
    http = request.getfixturevalue(place).rest.http
    page = http.get(path, follow_redirects=True)
    links = re.findall(r"""(?:src=|href=|url: )["']([^"'#]+)""", page.text)

    assert len(links) > 3
    assert {link: http.get(page.url.join(link)).status_code for link in links} == dict.fromkeys(links, 200)


@pytest.mark.parametrize("place", ["proxied", "prefixed"])
def test_the_openapi_document_leads_to_the_api(request, place):
    http = request.getfixturevalue(place).rest.http
    document = http.get("/openapi.json")
    (server,) = document.json()["servers"]

    assert document.url.join(server["url"]) == http.base_url.join(".")


def test_the_prefix_alone_leads_to_the_page(prefixed):
    root = prefixed.rest.http.base_url.join("/")

    assert prefixed.rest.http.get(root.join(PREFIX)).headers["location"] == f"{PREFIX}/"
    assert prefixed.rest.http.get(root.join("/v1/catalog")).status_code == 404


def test_a_query_survives_the_prefix(prefixed):
    table = prefixed.rest.http.get("/v1/tables/european?payout_table=multiplier").json()

    assert table["payout_table"] == "multiplier"


@pytest.mark.parametrize("place", ["proxied", "prefixed"])
@pytest.mark.parametrize(
    ("host", "origin", "status"),
    [
        ("casino.example:8443", "https://casino.example:8443", 200),
        ("casino.example", "https://casino.example", 200),
        ("casino.example:8443", "https://casino.example", 403),
        ("casino.example", "https://other.example", 403),
    ],
)
def test_a_browsers_origin_is_compared_with_the_host_that_it_asked_for(request, place, host, origin, status):
    http, headers = request.getfixturevalue(place).rest.http, {"host": host, "origin": origin}

    settled = http.post("/v1/settle", json=round_of(), headers=headers)
    drawn = http.post("/v1/spin", json={"table": {"rule_set": "american"}}, headers=headers)

    assert (settled.status_code, drawn.status_code) == (status, status)


def test_a_health_check_needs_no_host(nginx):
    with socket.create_connection(("127.0.0.1", nginx.http_port), timeout=60) as connection:
        connection.sendall(b"GET /readyz HTTP/1.0\r\n\r\n")

        assert connection.recv(4096).startswith(b"HTTP/1.1 200 ")


def test_one_servers_metrics_are_not_passed_off_as_everyones(proxied):
    assert proxied.rest.http.get("/metrics").status_code == 404


@pytest.mark.parametrize(
    "position",
    ["3-4", "\U0001f3b2" * 200, "\uffb6" * 200, "\U000e0001" * 200, ">" * 200],
    ids=["a mistake", "emoji", "worst for base64", "escaped", "signs"],
)
def test_a_hundred_bad_bets_are_refused_over_grpc(doors, proxied, stock, position):
    request = round_of(100, position)
    everything = doors.rest.call("SettleSpin", request)["violations"]

    for door in (proxied.grpc, stock):
        with pytest.raises(grpc.RpcError) as raised:
            door.stub.SettleSpin(
                to_message(request, pb.SettleSpinRequest), metadata=[("x-request-id", LONGEST_ID)]
            )
        assert raised.value.code() == grpc.StatusCode.INVALID_ARGUMENT
        listed = violations_of(raised.value)
        assert listed == everything[: len(listed)]
        assert f"{100 - len(listed)} or more" in raised.value.details()
        assert dict(raised.value.trailing_metadata())["x-request-id"] == LONGEST_ID


def test_the_largest_round_is_settled(proxied):
    request = round_of(100_000)

    over_rest = proxied.rest.http.post("/v1/settle", content=as_bytes(request).ljust(16 * MIB)).json()
    over_grpc = proxied.grpc.stub.SettleSpin(to_message(request, pb.SettleSpinRequest))

    assert (len(over_rest["results"]), over_rest["totals"]["payout"]) == (100_000, 3_600_000)
    assert (len(over_grpc.results), over_grpc.totals.payout) == (100_000, 3_600_000)


def test_a_larger_request_is_refused_as_a_server_refuses_it(doors, proxied):
    body = b" " * (16 * MIB + 1)
    direct, by_nginx = (each.rest.http.post("/v1/settle", content=body) for each in (doors, proxied))

    assert (by_nginx.status_code, by_nginx.headers["content-type"]) == (413, "application/problem+json")
    assert by_nginx.json() | {"title": ""} == direct.json() | {"title": ""}
    assert code_of(lambda: proxied.grpc.send("SettleSpin", body)) == grpc.StatusCode.RESOURCE_EXHAUSTED


def test_a_stream_may_carry_more_than_any_one_request(proxied):
    bet = {"player": "p" * 128, "position": "17", "stake": 1}
    message = streamed(round_of() | {"bets": [bet] * 4000})
    assert 40 * message.ByteSize() > 16 * MIB

    answers = proxied.grpc.stub.SettleStream(iter([message] * 40), timeout=60)

    assert [answer.settlement.totals.payout for answer in answers] == [144_000] * 40


def test_a_silent_stream_outlasts_the_timeouts_of_other_calls(server):
    names = "client_body", "client_header", "keepalive", "send", "grpc_read", "grpc_send"
    short = "".join(f"{name}_timeout 1s;" for name in names)

    def slowly():
        yield streamed(round_of())
        time.sleep(1.5)
        yield streamed(round_of())

    with (
        running_nginx(server, edits={"log_format": f"{short} log_format"}) as nginx,
        doors_of(nginx) as doors,
    ):
        answers = doors.grpc.stub.SettleStream(slowly(), timeout=60)
        assert [answer.settlement.totals.payout for answer in answers] == [36, 36]


def test_one_connection_holds_more_streams_than_nginxs_default(proxied):
    finished = Event()

    def one_round_then_silence():
        yield streamed(round_of())
        finished.wait(60)

    streams = [proxied.grpc.stub.SettleStream(one_round_then_silence(), timeout=30) for _ in range(130)]
    try:
        assert [next(stream).settlement.totals.payout for stream in streams] == [36] * 130
        assert all(stream.is_active() for stream in streams)
    finally:
        finished.set()
    assert [list(stream) for stream in streams] == [[]] * 130


def test_health_checks_pass_while_a_caller_is_at_its_limit(server):
    with (
        running_nginx(server, edits={"callers 2048": "callers 1"}) as nginx,
        doors_of(nginx) as doors,
        idle_stream(doors.grpc),
    ):
        assert doors.rest.http.post("/v1/settle", json=round_of()).status_code == 503
        assert code_of(lambda: doors.grpc.call("SettleSpin", round_of())) == grpc.StatusCode.UNAVAILABLE
        for path in ("/healthz", "/readyz", f"{PREFIX}/readyz"):
            assert doors.rest.http.get(path).status_code == 200
        assert grpc_health(doors.grpc.channel) == "SERVING"


@pytest.mark.parametrize(
    ("sent", "returned"), [('chk-"1"', 'chk-"1"'), ("", "[0-9a-f]{32}"), ("a b", "[0-9a-f]{32}")]
)
def test_a_call_has_one_request_id_in_its_answer_and_the_proxys_log(nginx, proxied, sent, returned):
    over_rest = proxied.rest.http.post("/v1/settle", json=round_of(), headers={"x-request-id": sent})
    _, over_grpc = proxied.grpc.stub.ListCatalog.with_call(
        pb.ListCatalogRequest(), metadata=[("x-request-id", sent)]
    )
    ids = {over_rest.headers["x-request-id"], dict(over_grpc.trailing_metadata())["x-request-id"]}

    assert all(re.fullmatch(returned, each) for each in ids)
    wait_until(lambda: ids <= {call["request_id"] for call in nginx.calls})


def test_a_server_is_told_the_request_id():
    with listening() as upstream, running_nginx(upstream) as nginx, ThreadPoolExecutor(1) as caller:
        answer = caller.submit(httpx.post, f"{nginx.http_url}/v1/spin", timeout=60, trust_env=False)
        with upstream.accept() as connection:
            head = connection.recv(4096).decode()

        assert f"X-Request-Id: {answer.result().headers['x-request-id']}\r\n" in head


@pytest.mark.parametrize(
    ("call", "request_"),
    [
        ("SettleSpin", round_of()),
        ("SettleBatch", {"rounds": [round_of()]}),
        ("ValidateBets", {"table": {"rule_set": "american"}}),
        ("DescribeTable", {"table": {"rule_set": "american"}}),
    ],
)
def test_a_repeatable_call_outlives_its_server(server, doors, call, request_):
    answer = crashing_on(lambda proxied: proxied.rest.call(call, request_), server)

    assert answer == doors.rest.call(call, request_)


def test_a_draw_that_reached_a_server_is_not_sent_to_another(server):
    draw = {"table": {"rule_set": "american"}}

    over_rest = crashing_on(lambda doors: doors.rest.http.post(PATHS["DrawSpin"], json=draw), server)
    over_grpc = crashing_on(lambda doors: code_of(lambda: doors.grpc.call("DrawSpin", draw)), server)

    assert (over_rest.status_code, over_grpc) == (502, grpc.StatusCode.UNAVAILABLE)


def test_a_draw_passes_a_server_that_is_down(server):
    with listening() as down:
        pass

    with running_nginx(down, server, server) as nginx, doors_of(nginx) as doors:
        for door in (doors.rest, doors.grpc):
            assert door.call("DrawSpin", {"table": {"rule_set": "no-zero"}})["color"] in ("red", "black")
        wait_until(lambda: [call["server_statuses"] for call in nginx.calls] == ["502, 200"] * 2)


def test_calls_resume_at_once_after_every_server_has_failed():
    with running_server() as gone:
        pass

    with running_nginx(gone) as nginx, doors_of(nginx) as doors:
        assert doors.rest.http.get("/readyz").status_code == 502
        assert code_of(lambda: grpc_health(doors.grpc.channel)) == grpc.StatusCode.UNAVAILABLE
        with running_server("--http-port", gone.http_port, "--grpc-port", gone.grpc_port):
            assert doors.call("SettleSpin", round_of())["totals"]["payout"] == 36
