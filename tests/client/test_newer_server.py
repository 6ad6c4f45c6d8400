"""A later release may add words and fields. They come through, and carried bets go back whole."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
import msgspec
import pytest

from croupier.v1 import settlement_pb2 as pb
from croupier_client import (
    Bet,
    CarriedBet,
    Client,
    Limits,
    RefusedError,
    SettleSpinRequest,
    Table,
    UnexpectedAnswerError,
)
from tests.support.proxy import meddling_proxy

TABLE = Table("en-prison")
FIELD_99 = b"\x98\x06\x07"


def imprisoning(count):
    return SettleSpinRequest(TABLE, "0", [Bet(str(n), "p", "red", 10) for n in range(count)])


def as_saved(carried):
    """Through each way in which a back end might keep them."""
    stored = msgspec.json.encode(pickle.loads(pickle.dumps(carried)))
    return [msgspec.structs.replace(bet) for bet in msgspec.json.decode(stored, type=list[CarriedBet])]


@contextmanager
def newer_rest_client(server, change):
    def meddle(_, body):
        answer = json.loads(body)
        if "violations" in answer:
            return 422, body
        change(answer)
        return 200, json.dumps(answer).encode()

    with meddling_proxy(server, meddle) as url, Client(url) as client:
        yield client


def test_over_rest(server):
    def change(answer):
        answer["results"][0] |= {"outcome": "deferred", "kind": "snake", "tax": 1}
        answer["results"][0]["violation"] = {"field": "", "reason": "TOO_LUCKY", "message": ""}
        answer["carried"][0] |= {"interest": {"due": [1, None]}}

    with newer_rest_client(server, change) as client:
        answer = client.settle_spin(imprisoning(2))
        # Today's server shows what it was sent by refusing it.
        with pytest.raises(RefusedError) as raised:
            client.settle_spin(SettleSpinRequest(TABLE, "1", carried=as_saved(answer.carried)))

    first, second = answer.results
    assert (first.outcome, first.kind, first.violation.reason) == ("deferred", "snake", "TOO_LUCKY")
    assert (second.outcome, answer.totals.held) == ("imprisoned", 20)
    assert [bet.newer_fields for bet in answer.carried] == [{"interest": {"due": [1, None]}}, None]
    assert raised.value.violations[0].field == "carried[0].interest"
    with Client(server.grpc_url) as other_door, pytest.raises(RefusedError, match="interest"):
        other_door.settle_spin(SettleSpinRequest(TABLE, "1", carried=answer.carried))


def test_a_description_with_new_rules_and_limits(server):
    def change(answer):
        answer["rules"] |= {"zero_rule": "third", "tipping": True}
        answer["limits"]["per_hour"] = 5

    with newer_rest_client(server, change) as client:
        answer = client.describe_table(Table("european", limits=Limits(max=9)))
    assert (answer.rules.zero_rule, answer.limits, len(answer.spots)) == ("third", Limits(max=9), 157)


@pytest.mark.parametrize("payout", [1.5, "72", True, None])
def test_an_amount_must_still_be_a_whole_number(server, payout):
    def change(answer):
        answer["results"][0] |= {"outcome": "deferred", "payout": payout}

    with newer_rest_client(server, change) as client, pytest.raises(UnexpectedAnswerError):
        client.settle_spin(imprisoning(1))


@pytest.mark.parametrize("count", [2, 20])
def test_over_grpc(doors, count):
    received = []

    def settle(request, _):
        received.append([bet.SerializeToString() for bet in request.carried])
        request.DiscardUnknownFields()
        answer = doors.grpc.stub.SettleSpin(request)
        for result, bet in zip(answer.results[:1], answer.carried, strict=False):
            result.outcome, result.kind = 77, 78
            bet.MergeFromString(FIELD_99)
        return answer.SerializeToString()

    newer = grpc.server(ThreadPoolExecutor(1))
    handler = grpc.unary_unary_rpc_method_handler(settle, pb.SettleSpinRequest.FromString)
    newer.add_registered_method_handlers("croupier.v1.SettlementService", {"SettleSpin": handler})
    port = newer.add_insecure_port("127.0.0.1:0")
    newer.start()
    try:
        with Client(f"grpc://127.0.0.1:{port}") as client:
            answer = client.settle_spin(imprisoning(count))
            client.settle_spin(SettleSpinRequest(TABLE, "1", carried=as_saved(answer.carried)))
    finally:
        newer.stop(None).wait()

    assert [(r.outcome, r.kind) for r in answer.results[:2]] == [
        ("unknown_77", "unknown_78"),
        ("imprisoned", "even_money"),
    ]
    prisoners = [
        pb.CarriedBet(id=str(n), player="p", position="red", stake=10, prison_depth=1) for n in (0, 1)
    ]
    assert received[1][:2] == [prisoners[0].SerializeToString() + FIELD_99, prisoners[1].SerializeToString()]
