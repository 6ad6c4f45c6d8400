"""Sends each request to the release and to the checkout, through both doors, and compares the answers.

gRPC is spoken with the release's own schema, as a program built against it would.
"""

import json
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import grpc
from google.protobuf import descriptor_pool, json_format, message_factory
from google.rpc import error_details_pb2
from grpc_status import rpc_status

from tests.release.allowed import differences
from tests.support.doors import PATHS, to_json, to_message

SERVICE = "croupier.v1.SettlementService"


class Pair(ExitStack):
    def __init__(self, release, checkout, schema):
        super().__init__()
        self.servers = self.release, self.checkout = release, checkout
        self.schema = descriptor_pool.DescriptorPool().AddSerializedFile(schema)
        self._channels = [
            self.enter_context(grpc.insecure_channel(each.grpc_address)) for each in self.servers
        ]

    def shape(self, name):
        return self.schema.message_types_by_name[name]

    def message(self, name, content):
        return to_message(content, message_factory.GetMessageClass(self.shape(name)))

    def ask_release(self, call, request):
        return fetch(self.release, PATHS[call], json.dumps(request).encode())[2]

    def compare(self, call, request):
        """Through both doors. Gives the release's REST answer."""
        self.compare_grpc(call, self.message(f"{call}Request", request).SerializeToString(), request)
        return self.compare_rest(call, PATHS[call], json.dumps(request).encode(), request)

    def compare_rest(self, call, path, body=None, request=None):
        old, new = (fetch(server, path, body) for server in self.servers)
        shape = self.shape(f"{call}Response" if old[0] == 200 else "RoundError")
        self._check(f"REST {path}", request or repr(body), old, new, shape)
        return old[2]

    def compare_grpc(self, call, data, request=None):
        old, new = (self._call(channel, call, data) for channel in self._channels)
        shape = self.shape(f"{call}Response" if old[0] == "OK" else "RoundError")
        self._check(f"gRPC {call}", request or repr(data), old, new, shape)
        return old[2]

    def compare_stream(self, rounds):
        sent = [self.message("SettleStreamRequest", {"round": each}).SerializeToString() for each in rounds]
        olds, news = (
            [
                ["OK", self._read("SettleStream", data)]
                for data in channel.stream_stream(f"/{SERVICE}/SettleStream")(iter(sent), timeout=60)
            ]
            for channel in self._channels
        )
        for round_, old, new in zip(rounds, olds, news, strict=True):
            self._check("gRPC SettleStream", round_, old, new, self.shape("SettleStreamResponse"))
        return [answer for _, answer in olds]

    def _check(self, where, request, old, new, shape):
        if found := list(differences(old, new, shape)):
            raise AssertionError("\n".join([where, *found[:10], f"Request: {json.dumps(request)[:6000]}"]))

    def _call(self, channel, call, data):
        try:
            return ["OK", None, self._read(call, channel.unary_unary(f"/{SERVICE}/{call}")(data, timeout=60))]
        except grpc.RpcError as error:
            info, bad_request = error_details_pb2.ErrorInfo(), error_details_pb2.BadRequest()
            status = rpc_status.from_call(error)
            for detail in status.details if status else ():
                assert detail.Unpack(info) or detail.Unpack(bad_request)
            violations = [
                {"field": each.field, "reason": each.reason, "message": each.description}
                for each in bad_request.field_violations
            ]
            # The list is cut to 4 KB, so how much of a long one arrives depends on its wording.
            return [error.code().name, json_format.MessageToDict(info), {"violations": violations[:8]}]

    def _read(self, call, data):
        return to_json(message_factory.GetMessageClass(self.shape(f"{call}Response")).FromString(data))


def fetch(server, path, body=None):
    """The status, the media type and the content."""
    with closing(HTTPConnection("127.0.0.1", server.http_port, timeout=60)) as connection:
        connection.request("GET" if body is None else "POST", path, body)
        response = connection.getresponse()
        media_type, content = response.headers.get_content_type(), response.read()
    return [response.status, media_type, json.loads(content) if "json" in media_type else content.decode()]
