"""Sends each request to a release and to the checkout, through both doors, and compares the answers.

gRPC is spoken with the release's own schema, as a program built against it would.
"""

import json
from contextlib import ExitStack, closing
from functools import cached_property
from http.client import HTTPConnection

import grpc
from google.protobuf import descriptor_pool, message_factory
from google.rpc import error_details_pb2
from grpc_status import rpc_status

from tests.release.allowed import differences
from tests.release.install import FIRST
from tests.release.tables import Dice
from tests.support.doors import PATHS, to_json, to_message

SERVICE = "croupier.v1.SettlementService"


class Pair(ExitStack):
    def __init__(self, release, old, new, schema):
        super().__init__()
        self.is_first = release is FIRST
        self.servers = self.old, self.new = old, new
        self.schema = descriptor_pool.DescriptorPool().AddSerializedFile(schema)
        self._channels = [
            self.enter_context(grpc.insecure_channel(each.grpc_address)) for each in self.servers
        ]

    @cached_property
    def catalog(self):
        """The names of the release's rule sets and payout tables, those from rule files included."""
        listed = fetch(self.old, "/v1/catalog")[2]
        return {part: [each["name"] for each in entries] for part, entries in listed.items()}

    def built_in(self, part):
        return [name for name in self.catalog[part] if "." not in name]

    def from_files(self, part):
        return [name for name in self.catalog[part] if "." in name]

    def dice(self, seed):
        return Dice(seed, has_additions=not self.is_first)

    def shape(self, name):
        return self.schema.message_types_by_name[name]

    def message(self, name, content):
        return to_message(content, message_factory.GetMessageClass(self.shape(name)))

    def ask_release(self, call, request):
        return post(self.old, call, request)

    def compare(self, call, request):
        """Through both doors. Gives the release's REST answer."""
        data = self.message(f"{call}Request", request).SerializeToString()
        old, new = (_call(channel, call, data) for channel in self._channels)
        self._check_grpc(call, request, old, new)
        return self.compare_rest(call, PATHS[call], json.dumps(request).encode(), request)

    def compare_rest(self, call, path, body=None, request=None):
        old, new = (_fetch_bytes(server, path, body) for server in self.servers)
        answer = _parsed(*old)
        if old != new:
            shape = f"{call}Response" if old[0] == 200 else "RoundError"
            self._check(f"REST {path}", request or repr(body), answer, _parsed(*new), shape)
        return answer[2]

    def compare_grpc(self, call, data):
        old, new = (_call(channel, call, data) for channel in self._channels)
        self._check_grpc(call, repr(data), old, new)
        return self._read(call, old)[2]

    def compare_stream(self, rounds):
        sent = [self.message("SettleStreamRequest", {"round": each}).SerializeToString() for each in rounds]
        olds, news = (
            list(channel.stream_stream(f"/{SERVICE}/SettleStream")(iter(sent), timeout=60))
            for channel in self._channels
        )
        for round_, old, new in zip(rounds, olds, news, strict=True):
            self._check_grpc("SettleStream", round_, old, new)
        return [self._read("SettleStream", each)[2] for each in olds]

    def _check_grpc(self, call, request, old, new):
        if old == new:
            return
        old, new = self._read(call, old), self._read(call, new)
        if "violations" in old[2] and "violations" in new[2]:
            # A status has room for only so many violations, and the checkout's has less than a release's.
            fitting = max(1, min(len(old[2]["violations"]), len(new[2]["violations"])))
            for *_, refusal in old, new:
                del refusal["violations"][fitting:]
        self._check(f"gRPC {call}", request, old, new, f"{call}Response" if old[0] == "OK" else "RoundError")

    def _check(self, where, request, old, new, shape):
        if found := list(differences(old, new, self.shape(shape), may_grow=self.is_first)):
            raise AssertionError("\n".join([where, *found[:10], f"Request: {json.dumps(request)[:6000]}"]))

    def _read(self, call, outcome):
        """The status, the refusal's ErrorInfo and the content."""
        if isinstance(outcome, bytes):
            message = message_factory.GetMessageClass(self.shape(f"{call}Response")).FromString(outcome)
            return ["OK", None, to_json(message)]
        info, bad_request = error_details_pb2.ErrorInfo(), error_details_pb2.BadRequest()
        status = rpc_status.from_call(outcome)
        for detail in status.details if status else ():
            assert detail.Unpack(info) or detail.Unpack(bad_request)
        violations = [
            {"field": each.field, "reason": each.reason, "message": each.description}
            for each in bad_request.field_violations
        ]
        return [outcome.code().name, [info.domain, info.reason], {"violations": violations}]


def _call(channel, call, data):
    """The answer's bytes, or the error."""
    try:
        return channel.unary_unary(f"/{SERVICE}/{call}")(data, timeout=60)
    except grpc.RpcError as error:
        return error


def post(server, call, request):
    return fetch(server, PATHS[call], json.dumps(request).encode())[2]


def fetch(server, path, body=None):
    """The status, the media type and the content."""
    return _parsed(*_fetch_bytes(server, path, body))


def _fetch_bytes(server, path, body):
    with closing(HTTPConnection("127.0.0.1", server.http_port, timeout=60)) as connection:
        connection.request("GET" if body is None else "POST", path, body)
        response = connection.getresponse()
        return response.status, response.headers.get_content_type(), response.read()


def _parsed(status, media_type, content):
    return [status, media_type, json.loads(content) if "json" in media_type else content.decode()]
