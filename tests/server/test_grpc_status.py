"""A gRPC refusal lists the violations that fit its status, and counts the rest."""

import grpc
import pytest
from google.rpc import error_details_pb2
from grpc_status import rpc_status

from croupier.v1 import settlement_pb2 as pb
from tests.support.doors import to_message, violations_of
from tests.support.traffic import round_of


def refusal_of(doors, request):
    with pytest.raises(grpc.RpcError) as raised:
        doors.grpc.stub.SettleSpin(to_message(request, pb.SettleSpinRequest))
    info = error_details_pb2.ErrorInfo()
    assert rpc_status.from_call(raised.value).details[0].Unpack(info)
    return violations_of(raised.value), dict(info.metadata), raised.value.details()


def test_a_short_refusal_is_whole(doors):
    listed, metadata, message = refusal_of(doors, round_of(5, "3-4"))

    assert (len(listed), metadata) == (5, {})
    assert message == f"bets[0].position: {listed[0]['message']}"


@pytest.mark.parametrize(("bad_bets", "found", "or_more"), [(40, 40, ""), (500, 100, " or more")])
def test_a_long_refusal_counts_what_it_left_out(doors, bad_bets, found, or_more):
    listed, metadata, message = refusal_of(doors, round_of(bad_bets, "3-4"))

    assert len(listed) >= 10
    assert [each["field"] for each in listed] == [f"bets[{index}].position" for index in range(len(listed))]
    assert metadata == {"violations_left_out": str(found - len(listed))}
    assert message.endswith(f"(Violations left out of the details: {found - len(listed)}{or_more}.)")
