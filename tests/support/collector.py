"""An OTLP receiver on loopback, over HTTP or gRPC."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import grpc
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as otlp
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2_grpc as otlp_grpc


class Collector(otlp_grpc.TraceServiceServicer):
    def __init__(self, keeps):
        self.exports, self.env, self.keeps = [], {}, keeps

    def Export(self, request, context):  # noqa: N802
        self.exports.append(request)
        return otlp.ExportTraceServiceResponse()

    @property
    def resources(self):
        return [each for export in self.exports for each in export.resource_spans]

    @property
    def spans(self):
        return [span for each in self.resources for scope in each.scope_spans for span in scope.spans]


def attributes_of(message):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in message.attributes}


@contextmanager
def running_collector(protocol="http/protobuf", *, keeps=True):
    """Its `env` points a server at it. Unless it `keeps` them, spans over HTTP are dropped unread."""
    collector = Collector(keeps)
    with (_over_grpc if protocol == "grpc" else _over_http)(collector) as port:
        collector.env = env_for(protocol, port)
        yield collector


def env_for(protocol, port):
    return {
        "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{port}",
        "OTEL_EXPORTER_OTLP_PROTOCOL": protocol,
        "no_proxy": "127.0.0.1",
    }


@contextmanager
def _over_grpc(collector):
    server = grpc.server(ThreadPoolExecutor(1))
    otlp_grpc.add_TraceServiceServicer_to_server(collector, server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        yield port
    finally:
        server.stop(None).wait()


@contextmanager
def _over_http(collector):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            if collector.keeps and self.path == "/v1/traces":
                collector.exports.append(otlp.ExportTraceServiceRequest.FromString(body))
            self.send_response(200)
            self.send_header("content-length", "0")
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
