"""Spans, as a receiver on loopback gets them."""

import socket
import subprocess
import sys
from queue import SimpleQueue

import grpc
import pytest
from opentelemetry.proto.trace.v1.trace_pb2 import Span

from croupier.server.telemetry import prepare_otel_variables
from tests.support.collector import attributes_of, env_for, running_collector
from tests.support.server import running_server, wait_until
from tests.support.traffic import code_of, doors_of, metric, round_of, streamed

TRACE, PARENT = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
ROUND = round_of() | {"round_id": "r-1", "bets": [{"player": "secret-ann", "position": "17", "stake": 1}]}
ENDPOINT = {"OTEL_EXPORTER_OTLP_ENDPOINT": "http://127.0.0.1:1"}
UNUSABLE = {
    "OTEL_EXPORTER_OTLP_TIMEOUT": "secret",
    "OTEL_BSP_SCHEDULE_DELAY": "-1",
    "OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT": "secret",
    "OTEL_PYTHON_METER_PROVIDER": "secret",
}
# The SDK would raise on import for the first of these, and put the values of the others in the log.
FOREIGN = {
    "OTEL_PROPAGATORS": "tracecontext,baggage,b3",
    "OTEL_PYTHON_CONTEXT": "secret",
    "OTEL_EXPORTER_OTLP_HEADERS": "Authorization: Bearer secret,team=tables",
    "OTEL_TRACES_SAMPLER": "secret",
    "OTEL_RESOURCE_ATTRIBUTES": "secret",
    "OTEL_EXPERIMENTAL_RESOURCE_DETECTORS": "process,elsewhere",
    "OTEL_PYTHON_TRACER_PROVIDER": "secret",
    "OTEL_PYTHON_LOGGER_PROVIDER": "secret",
    "OTEL_METRICS_EXPORTER": "secret",
}
PROTOCOLS = pytest.mark.parametrize("protocol", ["http/protobuf", "grpc"])


def headers(request_id, traceparent=f"00-{TRACE}-{PARENT}-01"):
    return ("authorization", "Bearer secret-key"), ("x-request-id", request_id), ("traceparent", traceparent)


@PROTOCOLS
def test_each_call_is_a_server_span_under_its_caller(protocol):
    with running_collector(protocol) as collector:
        env = (
            collector.env | {"OTEL_RESOURCE_ATTRIBUTES": "service.name=tables"}
            if protocol == "grpc"
            else None
        )
        flags = "--api-keys=secret-key", "--access-log"
        with running_server(*flags, env=env or collector.env) as server, doors_of(server) as doors:
            http, stub = doors.rest.http, doors.grpc.stub
            http.post("/v1/settle", json=ROUND, headers=headers("rest"))
            http.get("/v1/tables/mini", headers=headers("get"))
            draw = {"table": ROUND["table"], "seeds": {"server_seed": "secret" * 6, "nonce": 1}}
            http.post("/v1/spin", json=draw, headers=headers("orphan", "nonsense"))
            http.post("/v1/settle", json=ROUND, headers=headers("unsampled", f"00-{TRACE}-{PARENT}-00"))
            faulty = ("baggage", "secret ann,user=secret ann"), ("tracestate", "secret ann")
            http.post("/v1/validate", json={}, headers=headers("faulty") + faulty)
            http.get("/healthz", headers=headers("probe"))
            stub.SettleSpin(streamed(ROUND).round, metadata=headers("grpc"))
            list(stub.SettleStream(iter([streamed(ROUND)] * 3), metadata=headers("stream")))
            late = stub.SettleStream(iter((nothing := SimpleQueue()).get, None), 0.5, headers("late"))
            assert code_of(lambda: next(late)) == grpc.StatusCode.DEADLINE_EXCEEDED
            nothing.put(None)
            wait_until(lambda: '"late"' in server.log)
            assert metric(server, "grpc_server_handled_total", grpc_code="DEADLINE_EXCEEDED") == 1
            assert next(each for each in server.log_entries if each["event"] == "call")["trace_id"] == TRACE
            assert "secret" not in server.log

    # The server has stopped, and sent what it still held.
    spans = {attributes_of(span)["croupier.request_id"]: span for span in collector.spans}
    assert len(spans) == len(collector.spans)
    assert {name: span.name for name, span in spans.items()} == {
        "rest": "POST /v1/settle",
        "get": "GET /v1/tables/{rule_set}",
        "orphan": "POST /v1/spin",
        "faulty": "POST /v1/validate",
        "grpc": "croupier.v1.SettlementService/SettleSpin",
        "stream": "croupier.v1.SettlementService/SettleStream",
        "late": "croupier.v1.SettlementService/SettleStream",
    }
    assert not spans.pop("orphan").parent_span_id
    for span in spans.values():
        assert (span.trace_id.hex(), span.parent_span_id.hex()) == (TRACE, PARENT)
        assert span.kind == Span.SPAN_KIND_SERVER
        assert span.start_time_unix_nano < span.end_time_unix_nano
    ours = {"croupier.rule_set": "american", "croupier.round_id": "r-1", "croupier.bets": 1}
    assert attributes_of(spans["rest"]).items() >= (ours | {"http.response.status_code": 200}).items()
    assert attributes_of(spans["grpc"]).items() >= (ours | {"rpc.status_code": "OK"}).items()
    assert attributes_of(spans["get"])["url.path"] == "/v1/tables/mini"
    assert attributes_of(spans["late"])["error.type"] == "DEADLINE_EXCEEDED"
    assert attributes_of(collector.resources[0].resource)["service.name"] == ("tables" if env else "croupier")
    assert "secret" not in str(collector.exports)


@PROTOCOLS
def test_a_collector_that_never_answers_costs_no_answer_and_does_not_hold_the_stop(protocol):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        # Each export would wait for an hour, and the queue overflows.
        env = {"OTEL_EXPORTER_OTLP_TIMEOUT": "3600", "OTEL_BSP_MAX_QUEUE_SIZE": "2"}
        env |= env_for(protocol, silent.getsockname()[1]) | {"OTEL_BSP_MAX_EXPORT_BATCH_SIZE": "1"}
        with running_server(env=env) as server:
            with doors_of(server) as doors:
                for _ in range(5):
                    assert doors.call("SettleSpin", ROUND)["totals"]["payout"] == 36
            server.process.terminate()
            assert server.process.wait(15) == 0


def served_with(env):
    """Makes one traced call, and returns the warnings in the log."""
    with running_server("--api-keys=secret-key", env=env) as server, doors_of(server) as doors:
        assert doors.rest.http.get("/v1/tables/mini", headers=headers("get")).status_code == 200
        server.process.terminate()
        server.process.wait(60)
        assert "secret" not in server.log
        return {entry["event"] for entry in server.log_entries if entry["level"] == "warning"}


@PROTOCOLS
def test_variables_that_were_meant_for_another_service_leave_tracing_on_and_leak_nothing(protocol):
    with running_collector(protocol) as collector:
        assert "a variable is ignored" in served_with(FOREIGN | collector.env)

    assert [span.trace_id.hex() for span in collector.spans] == [TRACE]
    assert "secret" not in str(collector.exports)


@pytest.mark.parametrize(
    ("env", "warns"),
    [
        (UNUSABLE | FOREIGN, False),
        (UNUSABLE | ENDPOINT, True),
        (ENDPOINT | {"OTEL_TRACES_EXPORTER": "zipkin"}, True),
    ],
)
def test_variables_that_the_sdk_cannot_use_only_turn_tracing_off(env, warns):
    assert ("tracing is off" in served_with(env)) is warns


def test_a_failed_export_is_logged_without_its_address():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        env = env_for("http/protobuf", 0) | {"OTEL_BSP_SCHEDULE_DELAY": "1"}
        env["OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"] = (
            f"http://a:secret@127.0.0.1:{closed.getsockname()[1]}/?k=secret"
        )
        with running_server(env=env) as server, doors_of(server) as doors:
            doors.call("SettleSpin", ROUND)
            wait_until(lambda: "ConnectionError" in server.log)
            assert "secret" not in server.log


def test_the_sdk_is_not_loaded_unless_tracing_is_on():
    code = "import sys, croupier.cli.main, croupier.server.worker; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True, timeout=120).split()
    assert "croupier.server.telemetry" in loaded
    assert [name for name in loaded if name.startswith(("opentelemetry.sdk", "opentelemetry.exporter"))] == []


@pytest.mark.parametrize(
    ("environment", "protocol"),
    [
        ({"OTEL_SERVICE_NAME": "x", "OTEL_EXPORTER_OTLP_ENDPOINT": ""}, None),
        (ENDPOINT, "http/protobuf"),
        (ENDPOINT | {"OTEL_SDK_DISABLED": "True"}, None),
        (ENDPOINT | {"OTEL_TRACES_EXPORTER": "none"}, None),
        ({"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": "a:1", "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL": "grpc"}, "grpc"),
    ],
)
def test_tracing_is_off_unless_an_endpoint_is_set(environment, protocol):
    assert prepare_otel_variables(dict(environment)) == protocol
