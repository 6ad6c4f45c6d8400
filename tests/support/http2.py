"""A gRPC caller that misbehaves as no gRPC library will: it stops mid-message, or never reads."""

import socket

from h2.connection import H2Connection
from h2.events import ConnectionTerminated, PingAckReceived, StreamEnded, StreamReset


class RawGrpc:
    """One connection. It never widens its window, so the server can send it only 64 KiB of answers."""

    def __init__(self, server):
        self._socket = socket.create_connection(("127.0.0.1", server.grpc_port), timeout=60)
        self._h2 = H2Connection()
        self._h2.initiate_connection()
        self._ended = set()
        self.statuses = {}
        """The grpc-status of each call that has one."""
        self.ping()

    def close(self):
        self._socket.close()

    def start(self, path):
        call = self._h2.get_next_available_stream_id()
        head = {":method": "POST", ":scheme": "http", ":authority": "x", ":path": path}
        self._h2.send_headers(call, [*head.items(), ("content-type", "application/grpc"), ("te", "trailers")])
        return call

    def send(self, calls, message, *, withhold=0):
        """Send the message on all the calls at once, or as much as the server takes before it ends them."""
        framed = memoryview(b"\0" + len(message).to_bytes(4) + message)[: len(message) + 5 - withhold]
        sent = dict.fromkeys(calls, 0)
        while sent := {call: at for call, at in sent.items() if at < len(framed) and call not in self._ended}:
            for call, at in sent.items():
                room = min(self._h2.local_flow_control_window(call), self._h2.max_outbound_frame_size)
                if piece := bytes(framed[at : at + room]):
                    sent[call] += len(piece)
                    self._h2.send_data(call, piece, end_stream=sent[call] == len(framed) and not withhold)
            if data := self._h2.data_to_send():
                self._socket.sendall(data)
            else:
                self._receive()

    def ping(self):
        self._h2.ping(bytes(8))
        while not any(isinstance(event, PingAckReceived) for event in self._receive()):
            pass

    def status_of(self, call):
        while call not in self._ended:
            self._receive()
        return self.statuses.get(call)

    def _receive(self):
        self._socket.sendall(self._h2.data_to_send())
        data = self._socket.recv(2**16)
        assert data, "the server hung up"
        events = self._h2.receive_data(data)
        for event in events:
            assert not isinstance(event, ConnectionTerminated), event.additional_data
            if status := dict(getattr(event, "headers", ())).get(b"grpc-status"):
                self.statuses[event.stream_id] = int(status)
            if isinstance(event, StreamEnded | StreamReset):
                self._ended.add(event.stream_id)
        return events
