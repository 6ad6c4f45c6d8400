"""A deal as the bytes of one call, whose answer is checked against games.py before it is timed."""

import json
from contextlib import closing

import httpx

from croupier.v1 import settlement_pb2 as pb
from tests.benchmarks.h2load import Workload
from tests.support.doors import PATHS, Grpc, to_json, to_message

_SERVICE = "/croupier.v1.SettlementService"


def settle(door, server, deal, *, omit_results=False):
    request = deal.request | {"omit_results": True} if omit_results else deal.request
    workload, answer = door(server, "SettleSpin", request)
    _check_settlement(answer, deal, omit_results)
    return workload


def validate(door, server, deal):
    game, bets = deal.game, deal.request["bets"]
    workload, answer = door(server, "ValidateBets", {"table": deal.request["table"], "bets": bets})
    paid = {spin: [game.payout(bet, spin, game.max_boost) for bet in bets] for spin in game.spins()}
    assert answer["valid"]
    assert [check["max_payout"] for check in answer["checks"]] == list(map(max, *paid.values()))
    assert {each["pocket"]: each["payout"] for each in answer["exposure"]} == {
        pocket: max(sum(payouts) for spin, payouts in paid.items() if pocket in spin)
        for pocket in game.pockets
    }
    return workload


def batch(door, server, deals):
    workload, answer = door(server, "SettleBatch", {"rounds": [deal.request for deal in deals]}, len(deals))
    _check_rounds(answer["results"], deals)
    return workload


def stream(server, deals):
    requests = [to_message({"round": deal.request}, pb.SettleStreamRequest) for deal in deals]
    with closing(Grpc(server.grpc_address)) as door:
        answers = list(door.stub.SettleStream(iter(requests)))
    _check_rounds(list(map(to_json, answers)), deals)
    return _grpc_workload(server, "SettleStream", requests, answers, len(deals))


def rest(server, call, request, rounds=1):
    """The workload, and its answer."""
    url, body = server.http_url + PATHS[call], json.dumps(request, separators=(",", ":")).encode()
    answer = httpx.post(
        url, content=body, headers={"content-type": "application/json"}, trust_env=False, timeout=60
    )
    assert answer.is_success, answer.text
    return Workload(url, body, len(answer.content), rounds), answer.json()


def grpc(server, call, request, rounds=1):
    """The workload, and its answer."""
    message = to_message(request, getattr(pb, f"{call}Request"))
    with closing(Grpc(server.grpc_address)) as door:
        answer = getattr(door.stub, call)(message)
    return _grpc_workload(server, call, [message], [answer], rounds), to_json(answer)


def _grpc_workload(server, call, requests, answers, rounds):
    url = f"http://{server.grpc_address}{_SERVICE}/{call}"
    return Workload(url, _framed(requests), len(_framed(answers)), rounds, is_grpc=True)


def _framed(messages):
    return b"".join(b"\0" + each.ByteSize().to_bytes(4) + each.SerializeToString() for each in messages)


def _check_rounds(results, deals):
    for result, deal in zip(results, deals, strict=True):
        _check_settlement(result["settlement"], deal)
    tables = {json.dumps(deal.request["table"]) for deal in deals}
    assert len({result["settlement"]["rules_digest"] for result in results}) == len(tables)


def _check_settlement(answer, deal, omit_results=False):
    assert [result["payout"] for result in answer["results"]] == ([] if omit_results else deal.payouts)
    by_player = [sum(deal.payouts[start : start + 10]) for start in range(0, len(deal.payouts), 10)]
    assert [player["payout"] for player in answer["players"]] == by_player
    assert answer["totals"]["payout"] == sum(deal.payouts)
