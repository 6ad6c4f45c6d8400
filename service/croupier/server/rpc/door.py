"""Runs the service, health and reflection on grpcio's thread-pool server, which is faster than grpc.aio."""

import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from croupier.api.calls import SERVICE
from croupier.api.sizes import MAX_REQUEST_BYTES
from croupier.engine import Engine
from croupier.server.admission import Admission
from croupier.server.errors import StartupError
from croupier.server.probing import probing_context, reachable
from croupier.server.rpc.handlers import Handlers
from croupier.server.settings import Settings
from croupier.server.tls import Tls

# For health, reflection and calls that are turned away. Threads start only when needed.
_CONTROL_THREADS = 128
_CONNECTION_AGE_GRACE_MS = 30_000
_KEEPALIVE_MS = 60_000
_PROBE_SECONDS = 30


class GrpcDoor:
    def __init__(self, engine: Engine, admission: Admission, settings: Settings) -> None:
        self._settings = settings
        self._handlers = Handlers(engine, admission, settings)
        self._server = grpc.server(
            ThreadPoolExecutor(_CONTROL_THREADS, "grpc-control"), [self._handlers], options=_options(settings)
        )
        self._health = health.HealthServicer()
        self._health.set(SERVICE, health_pb2.HealthCheckResponse.SERVING)
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        reflection.enable_server_reflection(
            [SERVICE, health.SERVICE_NAME, reflection.SERVICE_NAME], self._server
        )

    def start(self) -> None:
        address, tls = self._settings.address(self._settings.grpc_port), self._settings.tls
        try:
            if tls:
                self._server.add_secure_port(address, _credentials(tls))
            else:
                self._server.add_insecure_port(address)
        except RuntimeError:
            raise StartupError(f"Cannot listen for gRPC on {address}: Address already in use.") from None
        self._server.start()
        # gRPC loads some keys, such as Ed25519 ones, and then fails every handshake in silence.
        if tls and not _shakes_hands(self._settings, tls):
            self._server.stop(None).wait()
            raise StartupError(f"gRPC cannot serve TLS with {tls.key}. Use an RSA or ECDSA key.")

    def drop_stalled_clients(self) -> None:
        self._handlers.drop_stalled_clients()

    async def drain(self) -> None:
        self._health.enter_graceful_shutdown()
        await asyncio.sleep(self._settings.shutdown_delay)
        await asyncio.to_thread(self._server.stop(self._settings.shutdown_grace).wait)


def _options(settings: Settings) -> list[tuple[str, int]]:
    options = {
        # On by default, which would let a second server share the port unnoticed.
        "grpc.so_reuseport": int(settings.workers > 1),
        "grpc.max_receive_message_length": MAX_REQUEST_BYTES,
        "grpc.server_handshake_timeout_ms": round(settings.client_timeout * 1000),
        # Pings find the peers that vanished while holding a stream.
        "grpc.keepalive_time_ms": _KEEPALIVE_MS,
        # Probing would widen every call's window to megabytes, which calls still in the queue would fill.
        "grpc.http2.bdp_probe": 0,
        # Its bookkeeping costs time on every call, and nothing reads it.
        "grpc.enable_channelz": 0,
    }
    if settings.max_connection_age:
        options["grpc.max_connection_age_ms"] = round(settings.max_connection_age * 1000)
        options["grpc.max_connection_age_grace_ms"] = _CONNECTION_AGE_GRACE_MS
    return list(options.items())


def _shakes_hands(settings: Settings, tls: Tls) -> bool:
    context = probing_context(tls.cert, tls.key)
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
        [(tls.key.read_bytes(), tls.cert.read_bytes())],
        root_certificates=tls.client_ca.read_bytes() if tls.client_ca else None,
        require_client_auth=tls.client_ca is not None,
    )
