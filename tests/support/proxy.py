"""Loopback proxies that misbehave on request."""

import socket
import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import grpc
import httpx

_HTTP2_PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
_PING_WITHOUT_ACK = b"\x06\x00"
_GRPC_CODES = {500: grpc.StatusCode.INTERNAL, 503: grpc.StatusCode.RESOURCE_EXHAUSTED}


def meddling_proxy(server, meddle, scheme="http", on_headers=lambda _: None):
    """Yields its URL. `meddle(path, body)` gets the real answer, and returns the status and body to send.

    Over HTTP it may return headers too. `on_headers` gets each call's headers or metadata.
    """
    return (_http_proxy if scheme == "http" else _grpc_proxy)(server, meddle, on_headers)


@contextmanager
def _http_proxy(server, meddle, on_headers):
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self):
            on_headers({name.lower(): value for name, value in self.headers.items()})
            request = self.rfile.read(int(self.headers.get("content-length", 0)))
            answer = upstream.request(self.command, self.path, content=request).content
            status, body, *headers = meddle(self.path, answer)
            with suppress(ConnectionError):
                self.send_response(status)
                for name, value in [("content-length", str(len(body))), *headers]:
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

        def do_GET(self):
            self.do_POST()

        def log_message(self, *_):
            pass

    with (
        httpx.Client(base_url=server.http_url, trust_env=False) as upstream,
        ThreadingHTTPServer(("127.0.0.1", 0), Handler) as proxy,
    ):
        threading.Thread(target=proxy.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{proxy.server_port}"
        finally:
            proxy.shutdown()


@contextmanager
def _grpc_proxy(server, meddle, on_headers):
    class Handler(grpc.GenericRpcHandler):
        def service(self, details):
            def relay(requests, context):
                on_headers(dict(details.invocation_metadata))
                for request in requests:
                    (answer,) = upstream.stream_stream(details.method)(iter([request]))
                    status, body = meddle(details.method, answer)
                    if status != 200:
                        context.abort(_GRPC_CODES[status], "The proxy meddled.")
                    yield body

            # On the wire, a unary call is a stream of one message each way.
            return grpc.stream_stream_rpc_method_handler(relay)

    with (
        grpc.insecure_channel(server.grpc_address, [("grpc.enable_http_proxy", 0)]) as upstream,
        ThreadPoolExecutor(8) as threads,
    ):
        proxy = grpc.server(threads, [Handler()])
        port = proxy.add_insecure_port("127.0.0.1:0")
        proxy.start()
        try:
            yield f"grpc://127.0.0.1:{port}"
        finally:
            proxy.stop(None).wait()


class Relay:
    """Passes TCP on to a loopback port, and can cut or silence the connections that it has."""

    def __init__(self, port):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._sockets, self._silenced = [], set()
        self._received = defaultdict(bytearray)
        threading.Thread(target=self._accept, args=(port,), daemon=True).start()

    @property
    def pings(self):
        """The number of HTTP/2 pings that the first caller has sent."""
        frames, count = self._received[self._sockets[0]].removeprefix(_HTTP2_PREFACE), 0
        while frames:
            # A frame starts with three bytes of length, a type, flags and four bytes of stream id.
            count += frames[3:5] == _PING_WITHOUT_ACK
            frames = frames[9 + int.from_bytes(frames[:3]) :]
        return count

    def silence(self):
        self._silenced.update(self._sockets)

    def cut(self):
        for each in self._sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._sockets.append(self._listener)
        self.cut()
        for each in self._sockets:
            each.close()

    def _accept(self, port):
        with suppress(OSError):
            while True:
                self._sockets.append(near := self._listener.accept()[0])
                self._sockets.append(far := socket.create_connection(("127.0.0.1", port)))
                for ends in (near, far), (far, near):
                    threading.Thread(target=self._pass_on, args=ends, daemon=True).start()

    def _pass_on(self, source, sink):
        with suppress(OSError):
            while data := source.recv(2**16):
                self._received[source] += data
                if source not in self._silenced:
                    sink.sendall(data)
