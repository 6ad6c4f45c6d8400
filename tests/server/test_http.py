"""HTTP as ordinary clients speak it."""

import gzip
import json
import re
import socket
import subprocess
import threading

import pytest

from tests.support.doors import reasons
from tests.support.traffic import as_bytes, post, read_all, round_of

BODY = as_bytes(round_of())
H2C = ("connection: Upgrade, HTTP2-Settings", "upgrade: h2c", "http2-settings: AAMAAABkAAQAAP__")


@pytest.fixture
def connection(server):
    with socket.create_connection(("127.0.0.1", server.http_port), timeout=60) as opened:
        yield opened


@pytest.mark.parametrize("bets", [1, 50_000])
@pytest.mark.parametrize("flags", [[], ["-H", "transfer-encoding: chunked"], ["-H", "connection: close"]])
def test_curl_offering_http2_gets_its_settlement(server, bets, flags):
    command = ["curl", "-sS", "--noproxy", "*", "--http2", *flags, "--data-binary", "@-"]
    answer = subprocess.check_output(
        [*command, f"{server.http_url}/v1/settle"], input=as_bytes(round_of(bets)), timeout=60
    )
    assert json.loads(answer)["totals"]["payout"] == 36 * bets


def test_pipelined_requests_are_answered_in_order_with_upgrade_offers_among_them(connection):
    ids = [b"%d" % number for number in range(2000)]
    requests = [
        post("/v1/settle", as_bytes(round_of() | {"round_id": str(number)}), *(() if number % 3 else H2C))
        for number in range(len(ids))
    ]
    last = b"GET /healthz HTTP/1.1\r\nconnection: close\r\n\r\n"
    threading.Thread(target=connection.sendall, args=[b"".join([*requests, last])]).start()
    assert re.findall(rb'"round_id":"(\d+)"', read_all(connection)) == ids


def test_the_body_of_an_upgrade_offer_is_never_taken_for_a_request(connection):
    inner = b"GET /healthz HTTP/1.1\r\n\r\n"
    connection.sendall(post("/v1/settle", inner, *H2C) + post("/v1/settle", BODY, "connection: close"))
    assert re.findall(rb"HTTP/1.1 (\d+)", read_all(connection)) == [b"400", b"200"]


def test_connect_is_refused(connection):
    connection.sendall(b"CONNECT 127.0.0.1:1 HTTP/1.1\r\n\r\n")
    assert read_all(connection).startswith(b"HTTP/1.1 400")


@pytest.mark.parametrize(
    "path",
    [
        *("/", "/static/icon.svg", "/docs", "/openapi.json", "/healthz", "/readyz", "/metrics"),
        *("/v1/catalog", "/v1/tables/french", "/v1/tables/french/layout.svg"),
    ],
)
def test_head_is_get_without_the_body(http, path):
    head, get = http.head(path), http.get(path)
    assert (head.status_code, head.content) == (200, b"")
    assert head.headers["content-type"] == get.headers["content-type"]
    assert int(head.headers["content-length"]) > 0


def test_the_docs_are_found_with_a_trailing_slash(http):
    response = http.get("/docs/", follow_redirects=True)
    assert (response.status_code, response.url.path) == (200, "/docs")


def test_a_compressed_body_is_415(http):
    response = http.post("/v1/settle", content=gzip.compress(BODY), headers={"content-encoding": "gzip"})
    assert (response.status_code, reasons(response.json())) == (415, ["MALFORMED"])
    assert "Content-Encoding" in response.json()["detail"]
    assert response.headers["accept-encoding"] == "identity"
    assert http.post("/v1/settle", content=BODY, headers={"content-encoding": "Identity"}).status_code == 200
