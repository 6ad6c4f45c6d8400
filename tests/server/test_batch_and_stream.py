import time
from contextlib import ExitStack
from itertools import islice

from croupier.v1 import settlement_pb2 as pb
from tests.support.doors import to_json, to_message
from tests.support.server import running_server, wait_until
from tests.support.traffic import doors_of, grpc_health, idle_stream, metric, round_of, streamed

ROUNDS = [round_of(1), round_of(2, "3-4"), round_of(rule_set="klingon"), {}, round_of(3)]
FIELD_99 = b"\x98\x06\x01"


def each_alone(doors):
    answers = [doors.call("SettleSpin", round_) for round_ in ROUNDS]
    return [{"error" if "violations" in answer else "settlement": answer} for answer in answers]


def test_a_batch_answers_each_round_as_it_would_alone(doors):
    results = doors.call("SettleBatch", {"rounds": ROUNDS})["results"]
    assert results == each_alone(doors)
    assert [list(result) for result in results] == [
        ["settlement"],
        ["error"],
        ["error"],
        ["error"],
        ["settlement"],
    ]


def test_a_stream_answers_each_round_as_it_would_alone(doors):
    assert [to_json(answer) for answer in doors.grpc.stub.SettleStream(map(streamed, ROUNDS))] == each_alone(
        doors
    )


def test_an_empty_batch(doors):
    assert doors.call("SettleBatch", {"rounds": []}) == {"results": []}


def test_a_malformed_round_refuses_only_itself(doors):
    batch = to_message({"rounds": [round_of(), round_of()]}, pb.SettleBatchRequest)
    batch.rounds[0].bets[0].MergeFromString(FIELD_99)
    over_grpc = doors.grpc.send("SettleBatch", batch.SerializeToString())
    over_rest = doors.rest.call("SettleBatch", {"rounds": [round_of() | {"bets": [{"#99": 1}]}, round_of()]})

    for refused, settled in (over_grpc["results"], over_rest["results"]):
        assert [(v["reason"], v["field"]) for v in refused["error"]["violations"]] == [
            ("MALFORMED", "bets[0].#99")
        ]
        assert settled["settlement"]["totals"]["payout"] == 36


def test_bad_bytes_do_not_end_a_stream(doors):
    good = streamed(round_of()).SerializeToString()
    method = doors.grpc.channel.stream_stream(
        "/croupier.v1.SettlementService/SettleStream",
        response_deserializer=pb.SettleStreamResponse.FromString,
    )
    answers = list(method(iter([b"\xff", good + FIELD_99, good])))
    assert [answer.WhichOneof("result") for answer in answers] == ["error", "error", "settlement"]


def test_idle_streams_starve_no_other_call(doors):
    with ExitStack() as streams:
        for _ in range(200):
            streams.enter_context(idle_stream(doors.grpc))

        assert doors.call("SettleSpin", round_of())["totals"]["payout"] == 36
        assert grpc_health(doors.grpc.channel) == "SERVING"


def test_a_slow_reader_holds_the_server_back_and_loses_nothing():
    offered, request = 20_000, streamed(round_of(1000))

    def numbered():
        for number in range(offered):
            request.round.round_id = str(number)
            yield request

    with running_server() as server, doors_of(server) as doors:
        call = doors.grpc.stub.SettleStream(numbered())

        def settled_once_it_stops():
            before = metric(server, "croupier_rounds_total")
            time.sleep(0.5)
            return before == metric(server, "croupier_rounds_total") and before

        # Only what fits the connection's flow-control window is settled ahead of the reader.
        ahead = int(wait_until(settled_once_it_stops))
        assert ahead < offered / 10
        ids = [answer.settlement.round_id for answer in islice(call, ahead + 50)]
        call.cancel()
        assert ids == [str(number) for number in range(ahead + 50)]
