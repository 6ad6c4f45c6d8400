"""The guards against oversized requests let the fullest legal ones through.

The requests are built from the proto file, so a new field joins them by itself.
"""

import json

import pytest

from croupier.v1 import settlement_pb2 as pb
from tests.support.cases import doors_with
from tests.support.doors import PATHS, to_message
from tests.support.own_games import with_spots
from tests.support.sheets import GAMES, STANDARD

MOST_BETS, MOST_ROUNDS = 100_000, 1000
# Only where the field's type does not give a legal value. Every bet is 1 on the number 1, which wins 36.
STATED = {
    "rule_set": "triple-zero",
    "payout_table": "standard",
    "offers": dict.fromkeys([*STANDARD, "announced"], True),
    "payouts": STANDARD,
    "position_payouts": dict.fromkeys(GAMES["triple-zero"].spots, "1:2") | {"1": "35:1"},
    "both_payouts": {},  # The table has one ball.
    "max_boost": "35:1",
    "boosted_kinds": [*STANDARD],
    "tags": {str(number).ljust(32, "k"): "v" * 128 for number in range(8)},
    "max_prison_depth": 1,
    "prison_depth": 0,
    "x": 250,
    "y": 150,
    "closed_at_ms": 2,
}


def filled(shape):
    return {field.name: _value(field) for field in shape.fields}


def _value(field):
    if field.name in STATED:
        return STATED[field.name]
    if field.message_type and field.message_type.GetOptions().map_entry:
        if by_kind := field.message_type.fields_by_name["value"].message_type:
            return dict.fromkeys(STANDARD, filled(by_kind))
        return dict.fromkeys(GAMES["triple-zero"].pockets, "35:1")
    if field.is_repeated:
        return []
    if field.message_type:
        return filled(field.message_type)
    if field.enum_type:
        unspecified, first = field.enum_type.values[:2]
        return first.name.removeprefix(unspecified.name.removesuffix("UNSPECIFIED")).lower()
    if field.type == field.TYPE_BOOL:
        return False
    if field.type == field.TYPE_STRING:
        return "1"
    return 10**9 if "max" in field.name else 1


# A bet has a position or a point. JSON may still spell out the other, as null.
BETS = {
    "by position": ("bets", filled(pb.Bet.DESCRIPTOR) | {"point": None}),
    "by point": ("bets", filled(pb.Bet.DESCRIPTOR) | {"position": None}),
    "carried": ("carried", filled(pb.CarriedBet.DESCRIPTOR)),
}


def fullest_round(doors, kind, count):
    """As JSON, and as protobuf."""
    part, bet = BETS[kind]
    round_ = filled(pb.SettleSpinRequest.DESCRIPTOR)
    digest = doors.describe(round_["table"] | {"expect_digest": None})["rules_digest"]
    round_["table"]["expect_digest"] = digest
    # Copied, because converting 100,000 bets one by one takes many seconds.
    message = to_message(round_ | {part: [bet]}, pb.SettleSpinRequest)
    bets = getattr(message, part)
    bets.extend([bets[0]] * (count - 1))
    for number, each in enumerate(bets):
        each.id = str(number)
    return round_ | {part: [bet | {"id": str(number)} for number in range(count)]}, message


def post(doors, call, request):
    response = doors.rest.http.post(PATHS[call], content=json.dumps(request, separators=(",", ":")))
    assert response.status_code == 200, response.text
    return response.json()


@pytest.mark.parametrize("kind", BETS)
def test_a_round_with_every_field_set(doors, kind):
    round_, message = fullest_round(doors, kind, MOST_BETS)

    assert post(doors, "SettleSpin", round_)["totals"]["payout"] == 36 * MOST_BETS
    assert doors.grpc.stub.SettleSpin(message, timeout=60).totals.payout == 36 * MOST_BETS


def test_a_batch_with_every_field_set(doors):
    round_, message = fullest_round(doors, "by point", MOST_BETS // MOST_ROUNDS)

    by_rest = post(doors, "SettleBatch", {"rounds": [round_] * MOST_ROUNDS})["results"]
    by_grpc = doors.grpc.stub.SettleBatch(pb.SettleBatchRequest(rounds=[message] * MOST_ROUNDS), timeout=60)

    assert sum(result["settlement"]["totals"]["payout"] for result in by_rest) == 36 * MOST_BETS
    assert sum(result.settlement.totals.payout for result in by_grpc.results) == 36 * MOST_BETS


def test_a_batch_that_prices_and_boosts_all_of_the_largest_table(tmp_path):
    count = 450  # Of these, not many more fit in 16 MiB.
    with doors_with(tmp_path, {"large": with_spots(2000)}) as doors:
        spots = doors.describe("acme.x")["spots"]
        prices = {spot["position"]: "1:1" for spot in spots}
        round_ = {
            "table": {"rule_set": "acme.x", "max_boost": "99:1", "position_payouts": prices},
            "spin": "1",
            "boosts": {str(pocket): "99:1" for pocket in range(128)},
            "bets": [{"position": "1", "stake": 1}, {"position": "1-2", "stake": 1}],
        }
        batch = pb.SettleBatchRequest(rounds=[to_message(round_, pb.SettleSpinRequest)] * count)

        by_rest = post(doors, "SettleBatch", {"rounds": [round_] * count})["results"]
        by_grpc = doors.grpc.stub.SettleBatch(batch, timeout=60).results

    assert [result["settlement"]["totals"]["payout"] for result in by_rest] == [102] * count
    assert [result.settlement.totals.payout for result in by_grpc] == [102] * count
