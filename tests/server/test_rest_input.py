"""JSON as people really send it, and JSON that nobody should."""

import socket
from xml.etree import ElementTree

import pytest

from tests.support.doors import reasons
from tests.support.traffic import as_bytes, read_all, round_of

CLEAN = as_bytes(round_of())
MIB = 2**20


def with_bet(bet):
    return (
        b'{"table": {"rule_set": "american"}, "spin": "1", "bets": [{"position": "1", "stake": 1}, %s]}' % bet
    )


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (b"\xef\xbb\xbf" + CLEAN + b"\r\n", "application/json"),
        (CLEAN, "application/x-www-form-urlencoded"),
        (CLEAN.replace(b'"spin"', b'"spin": "1", "spin"'), "text/plain"),
        (CLEAN.replace(b'"stake"', b'"stake": null, "stake": "1", "stake"'), ""),
        (CLEAN.replace(b'"stake"', b'"id": null, "player": null, "point": null, "stake"'), ""),
        (CLEAN.replace(b'"spin"', b'"carried": null, "window": null, "on_invalid": null, "spin"'), ""),
        (
            CLEAN.replace(
                b'"rule_set"', b'"rules": {"zero_rule": null}, "allow_player_edge": null, "rule_set"'
            ),
            "",
        ),
    ],
)
def test_an_untidy_request_settles_as_a_clean_one(http, body, content_type):
    untidy = http.post("/v1/settle", content=body, headers={"content-type": content_type})
    assert untidy.content == http.post("/v1/settle", content=CLEAN).content
    assert untidy.json()["totals"]["payout"] == 36


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"spin=17",
        CLEAN[:-1],
        CLEAN + b"{}",
        b'{"unknown": 1, ',
        CLEAN.decode().encode("utf-16"),
        with_bet(b'{"point": {"x": NaN, "y": 1}, "stake": 1}'),
        with_bet(b'{"id": "\\ud800x", "position": "1", "stake": 1}'),
        with_bet(b'{"id": "\xff", "position": "1", "stake": 1}'),
        b'{"bets": ' + b"[" * 100_000,
    ],
    ids=lambda body: ascii(body[-30:]),
)
def test_a_body_that_is_not_json(http, body):
    response = http.post("/v1/settle", content=body)
    assert response.headers["content-type"] == "application/problem+json"
    assert (response.status_code, reasons(response.json())) == (400, ["MALFORMED"])


@pytest.mark.parametrize(
    ("body", "field", "words"),
    [
        (b"[]", "", "Expected an object, got a list"),
        (b'{"spin": 0}', "spin", "cannot tell 0 from 00"),
        (b'{"on_invalid": "RETURN"}', "on_invalid", "one of: refuse, return"),
        (b'{"table": {"ruleSet": "american"}}', "table.ruleSet", "The fields here are: rule_set,"),
        (b'{"table": {"payouts": {"split": "1:1", "line": 5}}}', "table.payouts.line", "Expected a string"),
        (
            b'{"table": {"limits": {"by_kind": {"line": {"mx": 5}}}}}',
            "table.limits.by_kind.line.mx",
            "min, max",
        ),
        (b'{"boosts": {"1": 5}, "boosts": {"2": 1e999}}', "boosts.2", "Expected a string"),
        (with_bet(b'{"position": "1", "stake": 1.0}'), "bets[1].stake", "Expected a whole number"),
        (with_bet(b'{"position": "1", "stake": "1"}'), "bets[1].stake", "got a string"),
        (with_bet(b'{"position": "1", "stake": true}'), "bets[1].stake", "got true or false"),
        (with_bet(b'{"position": "1", "stake": %s}' % (b"9" * 5000)), "bets[1].stake", "out of range"),
        (with_bet(b'{"point": {"x": 1e999, "y": 1}, "stake": 1}'), "bets[1].point.x", "out of range"),
        (with_bet(b'{"position": "1", "amount": 1}'), "bets[1].amount", "no field 'amount'"),
    ],
    ids=lambda value: ascii(value[-30:]),
)
def test_json_of_the_wrong_shape(http, body, field, words):
    response = http.post("/v1/settle", content=body)
    (violation,) = response.json()["violations"]
    assert (response.status_code, violation["reason"], violation["field"]) == (422, "MALFORMED", field)
    assert words in violation["message"]


LONG = "\u2028z" * 50_000


@pytest.mark.parametrize(
    "request_",
    [
        {LONG: 1},
        {"x` - at `$." + "a" * 100_000: 1},
        {"x` - at `$.bets[0][...].q": 1},
        {"on_invalid": LONG},
        {"table": {"rule_set": LONG}},
        {"table": {"rule_set": "american", "payouts": {LONG: "1:1"}}},
        {"table": {"rule_set": "american", "payouts": {LONG: 1}}},
        {"table": {"rule_set": "american", "payouts": {"line": LONG}}},
        {"table": {"rule_set": "american", "limits": {"min": 10**4000, "max": 1}}},
        {"table": {"rule_set": "american", "rules": {"max_prison_depth": -(10**4000)}}},
        {"table": {"rule_set": "american", "expect_digest": LONG}},
        round_of() | {"spin": LONG},
        round_of() | {"bets": [{"position": "1", "stake": 10**4000}]},
        round_of() | {"carried": [{"position": "1", "stake": 1, "prison_depth": 10**4000}]},
        round_of() | {"table": {"rule_set": "american", "max_boost": "50:1"}, "boosts": {LONG: LONG}},
        round_of(position=LONG),
    ],
)
def test_a_refusal_never_echoes_unbounded_input(http, request_):
    response = http.post("/v1/settle", json=request_)
    assert response.status_code == 422
    assert len(response.content) < 2000


def test_a_body_of_exactly_the_limit_is_read(http):
    assert http.post("/v1/settle", content=CLEAN.ljust(16 * MIB)).status_code == 200


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_past_the_limit_is_413(http, chunked):
    body = CLEAN.ljust(16 * MIB + 1)
    response = http.post("/v1/settle", content=iter([body[:MIB], body[MIB:]]) if chunked else body)
    assert (response.status_code, reasons(response.json())) == (413, ["TOO_LARGE"])


def test_a_declared_length_past_the_limit_is_refused_unread(server):
    with socket.create_connection(("127.0.0.1", server.http_port), timeout=60) as connection:
        connection.sendall(
            b"POST /v1/settle HTTP/1.1\r\nconnection: close\r\ncontent-length: 99999999999\r\n\r\n"
        )
        assert read_all(connection).startswith(b"HTTP/1.1 413")


def test_endless_headers_are_cut_off(server):
    with socket.create_connection(("127.0.0.1", server.http_port), timeout=60) as connection:
        connection.sendall(b"GET /healthz HTTP/1.1\r\nx: " + b"a" * 66_000)
        assert connection.recv(12) == b"HTTP/1.1 400"


def test_commas_inside_strings_are_not_counted_as_values(http):
    bets = [{"player": '\\",' * 40, "position": "17", "stake": 1}] * 25_000
    assert http.post("/v1/settle", json=round_of() | {"bets": bets}).json()["totals"]["payout"] == 36 * 25_000


@pytest.mark.parametrize(
    ("method", "url", "status", "expected"),
    [
        ("GET", "/v1/tables/klingon", 404, ["UNKNOWN_RULE_SET"]),
        ("GET", "/v1/tables/%ff%00/layout.svg", 404, ["UNKNOWN_RULE_SET"]),
        ("GET", "/v1/tables/american?payout_table=klingon", 404, ["UNKNOWN_PAYOUT_TABLE"]),
        ("GET", "/v1/tables/american?payout=multiplier", 422, ["MALFORMED"]),
        ("POST", "/v1/settle?payout_table=multiplier", 422, ["MALFORMED"]),
        ("GET", "/v1/settle", 405, []),
        ("GET", "/v2/settle", 404, []),
        ("GET", "/static/%00", 404, []),
        ("GET", "/static/%2e%2e/engine.py", 404, []),
    ],
)
def test_a_wrong_url_gets_a_problem(http, method, url, status, expected):
    response = http.request(method, url, content=CLEAN)
    assert (response.status_code, response.json()["status"], reasons(response.json())) == (
        status,
        status,
        expected,
    )


def test_a_named_table_by_get_is_the_same_as_by_post(http, doors):
    expected = doors.describe({"rule_set": "french", "payout_table": "multiplier"})
    assert http.get("/v1/tables/french?payout_table=multiplier").json() == expected
    assert http.get("/v1/tables/french?payout_table=").json() == doors.describe("french")


def test_the_picture_of_the_felt_has_the_tables_cells(http, doors):
    response = http.get("/v1/tables/triple-zero/layout.svg")

    sides = ("x", "y", "width", "height")
    groups = ElementTree.fromstring(response.text).iterfind(".//*[@data-position]")
    drawn = {group.get("data-position"): [int(group[0].get(side)) for side in sides] for group in groups}
    assert response.headers["content-type"] == "image/svg+xml"
    assert drawn == {
        cell["position"]: [cell[side] for side in sides] for cell in doors.describe("triple-zero")["cells"]
    }
    assert drawn["000"] == [200, -100, 300, 100]


def test_an_empty_map_may_be_an_empty_list_as_php_writes_it(http):
    table = {"rule_set": "american", "payouts": [], "rules": {"offers": []}, "limits": []}
    request = round_of() | {"table": table, "boosts": [], "tags": [], "carried": []}

    assert http.post("/v1/settle", json=request).json() == http.post("/v1/settle", json=round_of()).json()
    assert "settlement" in http.post("/v1/settle-batch", json={"rounds": [request]}).json()["results"][0]
    assert http.post("/v1/settle", json=request | {"boosts": ["49:1"]}).status_code == 422


@pytest.mark.parametrize(("players", "advice"), [("ab", "Split it by player"), ("aa", "larger unit")])
def test_stakes_that_are_too_large_get_advice_that_can_work(http, players, advice):
    bets = [{"player": player, "position": "17", "stake": 2 * 10**14} for player in players]
    assert advice in http.post("/v1/settle", json=round_of() | {"bets": bets}).json()["detail"]
