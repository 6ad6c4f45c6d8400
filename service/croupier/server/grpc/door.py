"""Runs the service, health and reflection on grpcio's thread-pool server, which is faster than grpc.aio."""

import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor

import grpc

from croupier.messages.sizes import MAX_REQUEST_BYTES
from croupier.server.dispatch import Dispatcher
from croupier.server.grpc.handlers import Handlers
from croupier.server.grpc.health import HealthAndReflection
from croupier.server.grpc.waits import ClientWaits
from croupier.server.settings import Settings, StartupError, Tls, probing_context, reachable
from croupier.server.telemetry import Telemetry

_CONNECTION_AGE_GRACE_MS = 30_000
_KEEPALIVE_MS = 60_000
_SHORTEST_CLIENT_PING_MS = 1000
_MOST_PENDING_CALLS = 20_000
_PROBE_SECONDS = 30


class GrpcDoor:
    def __init__(self, dispatcher: Dispatcher, telemetry: Telemetry, settings: Settings) -> None:
        self._settings = settings
        self._waits = ClientWaits(settings)
        self._server = grpc.server(
            ThreadPoolExecutor(1, "grpc-turn-away"),  # Admitted calls have pools of their own.
            [Handlers(dispatcher, telemetry, self._waits, settings)],
            options=_options(settings),
        )
        self._health = HealthAndReflection(self._server, self._waits, dispatcher.can_log_rounds)
        self.chores = self._waits.drop_stalled, self._waits.shed_if_flooded, self._health.announce

    def start(self) -> None:
        address, tls = self._settings.address(self._settings.grpc_port), self._settings.tls
        try:
            if tls:
                self._server.add_secure_port(address, _credentials(tls))
            else:
                self._server.add_insecure_port(address)
        except RuntimeError:
            raise StartupError(
                f"Cannot listen for gRPC on {address}: Address already in use, or not permitted."
            ) from None
        self._server.start()
        # gRPC loads some keys, such as Ed25519 ones, and then fails every handshake in silence.
        if tls and not _shakes_hands(self._settings, tls):
            self._server.stop(None).wait()
            raise StartupError(f"gRPC cannot serve TLS with {tls.key_path}. Use an RSA or ECDSA key.")

    async def drain(self) -> None:
        self._health.stop_being_ready()
        await asyncio.sleep(self._settings.shutdown_delay)
        stopped = self._server.stop(self._settings.shutdown_grace)
        # Streams are ended again and again, since one may open before its client has heard of the stop.
        while not stopped.is_set():
            self._health.end_streams()
            await asyncio.sleep(0.05)


def _options(settings: Settings) -> list[tuple[str, int]]:
    options = {
        # Port sharing is on by default, which would let a second server share the port unnoticed.
        "grpc.so_reuseport": int(settings.workers > 1),
        "grpc.max_receive_message_length": MAX_REQUEST_BYTES,
        "grpc.server_handshake_timeout_ms": round(settings.client_timeout * 1000),
        # Pings find the peers that vanished while holding a stream.
        "grpc.keepalive_time_ms": _KEEPALIVE_MS,
        # Clients may ping too. By default, one that does so more often than every five minutes is cut off.
        "grpc.keepalive_permit_without_calls": 1,
        "grpc.http2.min_ping_interval_without_data_ms": _SHORTEST_CLIENT_PING_MS,
        # Past these limits, 1,000 by default, gRPC's core cancels calls that Python cannot then count.
        "grpc.server.max_pending_requests": _MOST_PENDING_CALLS,
        "grpc.server.max_pending_requests_hard_limit": _MOST_PENDING_CALLS,
        # Probing would widen every call's window to megabytes, which calls still in the queue would fill.
        "grpc.http2.bdp_probe": 0,
        # Channelz's bookkeeping costs time on every call, and nothing reads it.
        "grpc.enable_channelz": 0,
    }
    if settings.max_connection_age:
        options["grpc.max_connection_age_ms"] = round(settings.max_connection_age * 1000)
        options["grpc.max_connection_age_grace_ms"] = _CONNECTION_AGE_GRACE_MS
    return list(options.items())


def _shakes_hands(settings: Settings, tls: Tls) -> bool:
    context = probing_context()
    tls.identify(context)
    context.set_alpn_protocols(["h2"])
    try:
        with socket.create_connection(
            (reachable(settings.host), settings.grpc_port), _PROBE_SECONDS
        ) as plain:
            context.wrap_socket(plain).close()
    except OSError:
        return False
    return True


def _credentials(tls: Tls) -> grpc.ServerCredentials:
    return grpc.ssl_server_credentials(
        [(tls.key, tls.cert)], root_certificates=tls.client_ca, require_client_auth=tls.client_ca is not None
    )
