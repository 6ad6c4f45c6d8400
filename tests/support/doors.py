"""Both doors behind one interface, with no use of Croupier's own codecs.

A request is the API's JSON. gRPC goes through protobuf's json_format, and its answers are turned
back into the API's JSON, so that the two doors can be compared.
"""

import grpc
import httpx
from google.protobuf import json_format
from google.rpc import error_details_pb2
from grpc_status import rpc_status

from croupier.v1 import settlement_pb2 as pb
from croupier.v1.settlement_pb2_grpc import SettlementServiceStub

PATHS = {
    "SettleSpin": "/v1/settle",
    "SettleBatch": "/v1/settle-batch",
    "ValidateBets": "/v1/validate",
    "DescribeTable": "/v1/describe",
    "DrawSpin": "/v1/spin",
}
ENUM_FIELDS = {"zero_rule", "prison_overflow", "prison_win", "late_bets", "rounding", "on_invalid"}
LEFT_OUT_WHEN_EMPTY = {
    *("chips", "by_kind", "surrender", "free", "free_stake", "capped"),
    *("boosted_kinds", "both_payouts", "needs_both", "same_pocket"),
}


class Rest:
    def __init__(self, url, **options):
        self.http = httpx.Client(base_url=url, timeout=60, trust_env=False, **options)

    def call(self, name, request):
        """The answer, or {"violations": [...]} for a refusal."""
        if name == "ListCatalog":
            return self.http.get("/v1/catalog").json()
        response = self.http.post(PATHS[name], json=request)
        if response.status_code == 200:
            return response.json()
        assert (response.status_code, response.headers["content-type"]) == (422, "application/problem+json")
        return {"violations": response.json()["violations"]}

    def close(self):
        self.http.close()


class Grpc:
    def __init__(self, address):
        options = [("grpc.max_receive_message_length", -1), ("grpc.use_local_subchannel_pool", 1)]
        self.channel = grpc.insecure_channel(address, options)
        self.stub = SettlementServiceStub(self.channel)

    def call(self, name, request):
        return self.send(name, to_message(request, getattr(pb, f"{name}Request")).SerializeToString())

    def send(self, name, data, **options):
        method = self.channel.unary_unary(f"/croupier.v1.SettlementService/{name}")
        try:
            return to_json(getattr(pb, f"{name}Response").FromString(method(data, timeout=60, **options)))
        except grpc.RpcError as error:
            if error.code() != grpc.StatusCode.INVALID_ARGUMENT:
                raise
            return {"violations": violations_of(error)}

    def close(self):
        self.channel.close()


class BothDoors:
    def __init__(self, rest, grpc):
        self.rest, self.grpc = rest, grpc

    def call(self, name, request):
        answer = self.rest.call(name, request)
        assert self.grpc.call(name, request) == answer
        return answer

    def settle(self, table, spin, bets=(), **rest):
        return self.call("SettleSpin", {"table": as_table(table), "spin": spin, "bets": list(bets), **rest})

    def validate(self, table, bets=(), **rest):
        return self.call("ValidateBets", {"table": as_table(table), "bets": list(bets), **rest})

    def describe(self, table):
        return self.call("DescribeTable", {"table": as_table(table)})


def as_table(table):
    return {"rule_set": table} if isinstance(table, str) else table


def reasons(answer):
    return [violation["reason"] for violation in answer["violations"]]


def violations_of(error):
    info, bad_request = error_details_pb2.ErrorInfo(), error_details_pb2.BadRequest()
    first, second = rpc_status.from_call(error).details
    assert first.Unpack(info)
    assert second.Unpack(bad_request)
    assert info.reason == bad_request.field_violations[0].reason
    return [
        {"field": each.field, "reason": each.reason, "message": each.description}
        for each in bad_request.field_violations
    ]


def to_message(request, shape):
    return json_format.ParseDict(_with_enum_names(request), shape())


def _with_enum_names(value, key=None):
    if isinstance(value, dict):
        return {name: _with_enum_names(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_enum_names(item) for item in value]
    return f"{key}_{value}".upper() if key in ENUM_FIELDS and value else value


def to_json(message):
    plain = {}
    for field in message.DESCRIPTOR.fields:
        value = getattr(message, field.name)
        if field.has_presence and not message.HasField(field.name):
            continue
        if field.name in LEFT_OUT_WHEN_EMPTY and not value:
            continue
        if hasattr(value, "items"):
            plain[field.name] = {key: _plain(field, item) for key, item in value.items()}
        elif field.is_repeated:
            plain[field.name] = [_plain(field, item) for item in value]
        else:
            plain[field.name] = _plain(field, value)
    return plain


def _plain(field, value):
    if field.enum_type:
        prefix = field.enum_type.values[0].name.removesuffix("UNSPECIFIED")
        return field.enum_type.values_by_number[value].name.removeprefix(prefix).lower()
    return to_json(value) if hasattr(value, "DESCRIPTOR") else value
