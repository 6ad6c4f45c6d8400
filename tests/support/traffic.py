"""Requests and probes that the server tests share."""

import json
import socket
from contextlib import closing, contextmanager
from queue import SimpleQueue

import grpc
import httpx
from grpc_health.v1 import health_pb2, health_pb2_grpc
from prometheus_client.parser import text_string_to_metric_families

from croupier.v1 import settlement_pb2 as pb
from tests.support.doors import BothDoors, Grpc, Rest, to_message


def round_of(bets=1, position="17", rule_set="american"):
    """Pays 36 for each bet, at the default position."""
    return {
        "table": {"rule_set": rule_set},
        "round_id": "round",
        "spin": "17",
        "bets": [{"position": position, "stake": 1}] * bets,
    }


def as_bytes(request):
    return json.dumps(request).encode()


def streamed(request):
    return to_message({"round": request}, pb.SettleStreamRequest)


@contextmanager
def doors_of(server):
    with closing(Rest(server.http_url)) as rest, closing(Grpc(server.grpc_address)) as rpc:
        yield BothDoors(rest, rpc)


@contextmanager
def idle_stream(door):
    """A stream that has settled one round and is waiting for the next."""
    requests = SimpleQueue()
    requests.put(streamed(round_of()))
    call = door.stub.SettleStream(iter(requests.get, None))
    try:
        assert next(call).settlement.totals.payout == 36
        yield call
    finally:
        requests.put(None)


@contextmanager
def half_sent_post(server, body, sent):
    """A connection on which only the first `sent` bytes of the body have gone out."""
    with socket.create_connection(("127.0.0.1", server.http_port), timeout=60) as connection:
        head = f"POST /v1/settle HTTP/1.1\r\nhost: x\r\nconnection: close\r\ncontent-length: {len(body)}\r\n"
        connection.sendall(f"{head}expect: 100-continue\r\n\r\n".encode())
        # The server asks for the body only once it has admitted the request.
        assert connection.recv(25) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(body[:sent])
        yield connection


def read_all(connection):
    with connection.makefile("rb") as stream:
        return stream.read()


def code_of(call):
    try:
        call()
    except grpc.RpcError as error:
        return error.code()
    return grpc.StatusCode.OK


def grpc_health(channel, service=""):
    answer = health_pb2_grpc.HealthStub(channel).Check(
        health_pb2.HealthCheckRequest(service=service), timeout=60
    )
    return health_pb2.HealthCheckResponse.ServingStatus.Name(answer.status)


def metric(server, name, **labels):
    """The sum of the matching series, read over a new connection."""
    text = httpx.get(f"{server.http_url}/metrics", trust_env=False, verify=False).text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    return sum(each.value for each in samples if each.name == name and labels.items() <= each.labels.items())


def post(path, body, *headers):
    """The bytes of a request."""
    lines = [f"POST {path} HTTP/1.1", "host: x", f"content-length: {len(body)}", *headers]
    return "\r\n".join([*lines, "", ""]).encode() + body
