import asyncio
import inspect
import math
import socket
import subprocess
import sys

import msgspec
import pytest

import croupier_client
from croupier_client import (
    AsyncClient,
    AuthenticationError,
    Bet,
    Bounds,
    Client,
    CroupierError,
    Limits,
    NoAnswerError,
    Point,
    RefusedError,
    Rules,
    Seeds,
    SettleSpinRequest,
    Table,
    TimedOutError,
    Tls,
    UnexpectedAnswerError,
    ValidateBetsRequest,
)
from tests.support.proxy import meddling_proxy
from tests.support.server import running_server, wait_until

TABLE = Table("en-prison", rules=Rules(max_prison_depth=2), limits=Limits(by_kind={"line": Bounds(max=9)}))
BETS = [Bet("a", "p", "red", 10), Bet(point=Point(350, 50), stake=2), Bet(position="voisins", stake=9)]
ROUND = SettleSpinRequest(TABLE, "0", BETS)
REFUSED = SettleSpinRequest(TABLE, "0", [Bet(position="3-4", stake=1)])


def plain(message):
    return msgspec.json.decode(msgspec.json.encode(message))


def test_each_method_gives_the_servers_whole_answer(client, doors):
    slip = ValidateBetsRequest(TABLE, BETS + REFUSED.bets)
    batch = doors.call("SettleBatch", {"rounds": plain([ROUND, REFUSED, ROUND])})["results"]

    assert plain(client.settle_spin(ROUND)) == doors.call("SettleSpin", plain(ROUND))
    assert plain(client.validate_bets(slip)) == doors.call("ValidateBets", plain(slip))
    assert plain(client.describe_table(TABLE)) == doors.describe(plain(TABLE))
    assert plain(client.list_catalog()) == doors.call("ListCatalog", {})
    assert plain(client.settle_batch([ROUND, REFUSED, ROUND])) == batch
    assert plain(list(client.settle_stream([ROUND, REFUSED, ROUND]))) == batch
    assert client.draw_spin(TABLE).spin in map(str, range(37))


def test_carried_bets_go_back_as_they_came(client):
    first = client.settle_spin(ROUND)
    second = client.settle_spin(SettleSpinRequest(TABLE, "1", carried=first.carried))
    assert (first.totals.payout, second.carried_results[0].outcome, second.totals.payout) == (
        96,
        "released",
        10,
    )


def test_free_chips_limits_a_spots_own_price_open_slips_and_named_bets(client):
    limits = Limits(inside_min=5, total_max=1500, max_win=1000)
    table = Table("european", limits=limits, position_payouts={"first four": "6:1"})
    bets = [Bet("", "a", "0-1-2-3", 10), Bet("", "b", "voisins", 9, free=True), Bet("", "c", "0", 100)]
    first_chip = [Bet(position="17", stake=1)]

    answer, described = client.settle_spin(SettleSpinRequest(table, "0", bets)), client.describe_table(table)

    paid = [(result.payout, result.free, result.capped) for result in answer.results]
    assert paid == [(70, False, 0), (22, True, 0), (1100, False, 2500)]
    assert (answer.totals.stake, answer.totals.free_stake, answer.totals.capped) == (110, 9, 2500)
    assert not client.validate_bets(ValidateBetsRequest(table, first_chip)).valid
    assert client.validate_bets(ValidateBetsRequest(table, first_chip, open=True)).valid
    assert (described.position_payouts, described.limits) == ({"0-1-2-3": "6:1"}, limits)
    named = {bet.position: bet.chips for bet in described.named_bets}
    assert croupier_client.ChipCount("0-2-3", 2) in named["voisins"]


def test_a_seeded_draw_is_ready_to_settle(client):
    table = Table("european", "multiplier-drawn")
    seeds = Seeds("18e93f4a7b5b58d2569765766d1b6c3296bbd8430d6f20249044d72f14720159", "bb62964774", 1)

    drawn = client.draw_spin(table, round_id="r1", seeds=seeds)

    assert (drawn.spin, drawn.round_id, drawn.boosts["11"]) == ("28", "r1", "99:1")
    round_ = SettleSpinRequest(table, "11", [Bet(position="11", stake=1)], boosts=drawn.boosts)
    assert client.settle_spin(round_).totals.payout == 100


def test_a_request_id_is_sent_and_is_shown_on_an_error(server, open_client, scheme):
    seen = []
    with (
        meddling_proxy(server, lambda *_: (500, b""), scheme, seen.append) as url,
        open_client(url) as client,
    ):
        with pytest.raises(UnexpectedAnswerError, match="Request id: 'r-17'") as raised:
            client.settle_spin(ROUND, request_id="r-17")
        assert raised.value.request_id == "r-17"
        with pytest.raises(UnexpectedAnswerError, match="Request id: 'r-18'"):
            list(client.settle_stream([ROUND], request_id="r-18"))
        with pytest.raises(ValueError, match="visible ASCII"):
            client.settle_spin(ROUND, request_id="two words")
    assert [headers["x-request-id"] for headers in seen] == ["r-17", "r-18"]


@pytest.fixture(scope="module")
def logging_server():
    with running_server("--access-log") as server:
        yield server


def test_a_refusal_has_the_id_that_the_server_gave_the_call(connect, logging_server):
    with connect(logging_server) as client, pytest.raises(RefusedError) as raised:
        client.settle_spin(REFUSED)
    assert raised.value.request_id
    wait_until(lambda: raised.value.request_id in logging_server.log)


def test_an_answer_past_grpcs_usual_limit(client):
    bets = [Bet(f"{number:0128}", "p" * 128, "17", 1) for number in range(20_000)]
    assert client.settle_spin(SettleSpinRequest(TABLE, "17", bets)).totals.payout == 720_000


@pytest.mark.parametrize(
    ("bet", "reason"),
    [
        (Bet(position="3-4", stake=1), "NOT_ON_LAYOUT"),
        (Bet(position="red", stake=1.5), "MALFORMED"),
        (Bet(position="red", stake=10.0), "MALFORMED"),
        (Bet(position="red", stake=True), "MALFORMED"),
        (Bet(point=Point(10**400, 1), stake=1), "MALFORMED"),
        (Bet(position=17, stake=1), "MALFORMED"),
        (Bet(position="red", stake=1, id="\ud800"), "MALFORMED"),
        (Bet(position="red", stake=1, id="x" * 2**24), "TOO_LARGE"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_carries_its_violations(client, bet, reason):
    with pytest.raises(RefusedError, match=reason) as raised:
        client.settle_spin(SettleSpinRequest(TABLE, "1", [bet]))
    assert [violation.reason for violation in raised.value.violations] == [reason]


def test_in_a_stream_a_round_that_is_too_large_or_malformed_refuses_only_itself(client):
    too_many_spots = [Bet(position="voisins", stake=9)] * 15_000
    too_many_bytes = [Bet(position="red", stake=1, id="x" * 2**24)]
    slips = too_many_spots, too_many_bytes, [Bet(position="red", stake=1.5)]

    *refused, last = client.settle_stream([*(SettleSpinRequest(TABLE, "1", bets) for bets in slips), ROUND])

    causes = [result.error.violations[0] for result in refused]
    assert [cause.reason for cause in causes] == ["TOO_LARGE", "TOO_LARGE", "MALFORMED"]
    assert (causes[0].field, last.settlement.totals.payout) == ("bets", 96)


@pytest.mark.parametrize("value", [math.nan, math.inf])
def test_a_bound_that_is_no_number_is_not_taken_for_no_bound(client, value):
    with pytest.raises(RefusedError, match="MALFORMED"):
        client.settle_spin(SettleSpinRequest(Table("european", limits=Limits(max=value)), "1", BETS))


def test_closing_fails_a_call_in_flight_and_only_cancelling_cancels_it(scheme):
    async def interrupt(port):
        async with AsyncClient(f"{scheme}://127.0.0.1:{port}") as client:
            cancelled, cut_off = (asyncio.create_task(client.settle_spin(ROUND)) for _ in range(2))
            await asyncio.sleep(0.1)
            cancelled.cancel()
        return await asyncio.gather(cancelled, cut_off, return_exceptions=True)

    with socket.create_server(("127.0.0.1", 0)) as silent:
        errors = asyncio.run(interrupt(silent.getsockname()[1]))
    assert [type(error) for error in errors] == [asyncio.CancelledError, CroupierError]


def test_a_closed_port_is_no_answer(connect):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with connect(port=closed.getsockname()[1], retries=1) as client:
            for call in (lambda: client.settle_spin(ROUND), lambda: list(client.settle_stream([ROUND]))):
                with pytest.raises(NoAnswerError) as raised:
                    call()
                assert type(raised.value) is NoAnswerError


@pytest.mark.parametrize(("usual", "this_call"), [(0.1, None), (86_400, 0.1)])
def test_a_silent_server_times_out(connect, usual, this_call):
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        connect(port=silent.getsockname()[1], timeout=usual, retries=0) as client,
    ):
        with pytest.raises(TimedOutError):
            client.settle_spin(ROUND, timeout=this_call)
        with pytest.raises(TimedOutError):
            list(client.settle_stream([ROUND], timeout=this_call))


@pytest.fixture(scope="module")
def locked():
    with running_server("--api-keys=right") as server:
        yield server


def test_api_keys(connect, locked):
    with connect(locked, api_key="right\n") as client:
        assert client.settle_spin(ROUND).totals.payout == 96
    with connect(locked, api_key="wrong") as client:
        with pytest.raises(AuthenticationError):
            client.list_catalog()
        with pytest.raises(AuthenticationError):
            list(client.settle_stream([ROUND]))


def test_the_async_client_over_mutual_tls(pems):
    async def payout(url):
        async with AsyncClient(
            url, tls=Tls(ca=pems.ca, cert=pems.client_cert, key=pems.client_key)
        ) as client:
            return (await client.settle_spin(ROUND)).totals.payout

    with running_server("--tls-cert", pems.cert, "--tls-key", pems.key, "--tls-client-ca", pems.ca) as server:
        assert [asyncio.run(payout(url)) for url in (server.http_url, server.grpc_url)] == [96, 96]


@pytest.mark.parametrize(
    "answer", [(200, b"<html>"), (200, b"{}"), (200, b'{"spin": "\xff"}'), (404, b"\xff")]
)
def test_another_servers_answer_is_unexpected(server, answer):
    with (
        meddling_proxy(server, lambda *_: answer) as url,
        Client(url) as client,
        pytest.raises(UnexpectedAnswerError),
    ):
        client.settle_spin(ROUND)


@pytest.mark.parametrize(
    ("url", "options", "words"),
    [
        ("127.0.0.1:8080", {}, "must be like"),
        ("http://127.0.0.1", {"tls": Tls()}, "starts with https://"),
        ("grpcs://127.0.0.1", {"tls": Tls(ca="no-such-file")}, "Cannot load"),
        ("http://127.0.0.1", {"timeout": math.inf}, "at most"),
        ("http://127.0.0.1", {"api_key": "a\nb"}, "printable ASCII"),
    ],
)
def test_a_bad_setting_fails_at_once(url, options, words):
    with pytest.raises(ValueError, match=words):
        Client(url, **options)


def test_both_clients_have_the_same_methods():
    def methods(client):
        return {
            name: list(inspect.signature(method).parameters)
            for name, method in vars(client).items()
            if name[0] != "_"
        }

    assert methods(Client) == methods(AsyncClient)


def test_importing_the_client_loads_no_server_code():
    listing = "import croupier_client, sys; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", listing], capture_output=True, text=True, check=True
    ).stdout.split()
    server_side = (
        "croupier.server",
        "croupier.game",
        "croupier.engine",
        "fastapi",
        "uvicorn",
        "prometheus_client",
    )
    assert "croupier_client" in loaded
    assert [name for name in loaded if name.startswith(server_side)] == []


def test_the_public_names():
    released = """
        AsyncClient AuthenticationError Bet Bounds CarriedBet Cell Check Chip Client CroupierError
        DescribeTableResponse DrawSpinResponse Exposure Limits ListCatalogResponse NoAnswerError
        OverloadedError PlayerTotals Point RefusedError Result RoundResult Rules SettleSpinRequest
        SettleSpinResponse Spot Table TimedOutError Tls Totals UnexpectedAnswerError ValidateBetsRequest
        ValidateBetsResponse Violation Window
    """
    assert set(released.split()) <= set(croupier_client.__all__) <= set(vars(croupier_client))


def test_every_type_inside_a_public_message_is_public():
    public = {getattr(croupier_client, name) for name in croupier_client.__all__}
    messages = [each for each in public if issubclass(each, msgspec.Struct)]
    _, reached = msgspec.json.schema_components(messages)
    assert set(reached) - set(croupier_client.__all__) == set()
