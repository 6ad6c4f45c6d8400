import pytest

from croupier import __version__
from tests.support.server import running_server, wait_until
from tests.support.traffic import doors_of, metric, round_of, streamed

GAME = "milton-bradley-1939"
ROUND = {
    "table": {"rule_set": GAME},
    "spin": "1",
    "on_invalid": "return",
    "bets": [{"position": "1", "stake": 2}, {"position": "2", "stake": 3}, {"position": "3-4", "stake": 5}],
    "carried": [{"position": "red", "stake": 10, "prison_depth": 1}],
}


@pytest.mark.parametrize("workers", [1, 2])
def test_every_call_is_counted_whichever_worker_answers(workers):
    connections = 12
    with running_server(f"--workers={workers}") as server:
        for _ in range(connections):
            with doors_of(server) as doors:
                doors.call("SettleSpin", ROUND)
                doors.call("SettleBatch", {"rounds": [ROUND, round_of(rule_set="chosen-by-a-caller")]})
                list(doors.grpc.stub.SettleStream(iter([streamed(ROUND)])))
                doors.call("SettleSpin", round_of(position="37"))
                doors.validate("american", [{"position": "dozen-1-2", "stake": 2}])
                doors.rest.http.get("/v1/tables/chosen-by-a-caller")
                doors.rest.http.get("/chosen-by-a-caller")
        wait_until(lambda: metric(server, "http_requests_total", handler="unmatched") == connections)

        settle = {
            "grpc_service": "croupier.v1.SettlementService",
            "grpc_method": "SettleSpin",
            "grpc_type": "unary",
        }
        for name, labels, each in [
            ("croupier_rounds_total", {"rule_set": GAME}, 5),
            ("croupier_stake_total", {"rule_set": GAME}, 5 * 10),
            ("croupier_payout_total", {"rule_set": GAME}, 5 * (72 + 5 + 10)),
            *(
                ("croupier_bets_total", {"outcome": outcome}, 5)
                for outcome in ("won", "lost", "rejected", "released")
            ),
            ("croupier_violations_total", {"reason": "NOT_ON_LAYOUT"}, 5),
            ("croupier_violations_total", {"reason": "UNKNOWN_POSITION"}, 2),
            ("croupier_violations_total", {"reason": "NOT_OFFERED"}, 2),
            ("croupier_violations_total", {"reason": "UNKNOWN_RULE_SET"}, 3),
            ("http_requests_total", {"handler": "/v1/settle", "status": "200"}, 1),
            ("http_requests_total", {"handler": "/v1/tables/{rule_set}", "status": "404"}, 1),
            ("http_request_duration_seconds_count", {"handler": "/v1/settle"}, 2),
            ("grpc_server_handled_total", settle | {"grpc_code": "OK"}, 1),
            ("grpc_server_handled_total", settle | {"grpc_code": "INVALID_ARGUMENT"}, 1),
            ("grpc_server_handled_total", {"grpc_type": "bidi_stream", "grpc_code": "OK"}, 1),
            ("grpc_server_handling_seconds_count", settle, 2),
        ]:
            assert metric(server, name, **labels) == each * connections, (name, labels)
        assert metric(server, "croupier_build_info", version=__version__) == 1
        with doors_of(server) as doors:
            text = doors.rest.http.get("/metrics").text
        assert "chosen-by-a-caller" not in text
        assert 'le="0.0001"' in text


def test_free_chips_are_counted_apart(server, doors):
    names = [f"croupier_{name}_total" for name in ("stake", "payout", "free_stake", "free_payout")]
    before = [metric(server, name) for name in names]
    bets = [
        {"position": "17", "stake": 1},
        {"position": "17", "stake": 2, "free": True},
        {"position": "18", "stake": 5, "free": True},
    ]
    doors.rest.call("SettleSpin", round_of() | {"bets": bets, "omit_results": True})
    gains = [metric(server, name) - old for name, old in zip(names, before, strict=True)]
    assert gains == [1, 36 + 70, 7, 70]
