"""Runs the HTTP routes on uvicorn."""

import asyncio
import contextlib
import socket
from collections.abc import Generator

import uvicorn

from croupier.server.dispatch import Dispatcher
from croupier.server.logs import start_vital_task
from croupier.server.rest.app import create_app
from croupier.server.rest.connection import GuardedConnection
from croupier.server.settings import Settings
from croupier.server.telemetry import Telemetry

# uvloop accepts one connection for each listener in each pass of the loop, which is slow when passes are.
_LISTENERS = 8


class _Uvicorn(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Generator[None, None, None]:
        """The worker owns signals. uvicorn would raise SIGTERM again and cut the gRPC drain short."""
        yield


class RestDoor:
    def __init__(self, dispatcher: Dispatcher, telemetry: Telemetry, settings: Settings) -> None:
        self._settings = settings
        tls = settings.tls.context() if settings.tls else None
        config = uvicorn.Config(
            create_app(dispatcher, telemetry, settings, is_ready=lambda: not self._server.should_exit),
            http=GuardedConnection,
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            # While readiness is off, each answer closes its connection, which moves the client elsewhere.
            timeout_lame_duck=settings.shutdown_delay,  # type: ignore[arg-type]
            limit_connection_max_age=settings.max_connection_age,  # type: ignore[arg-type]
            ssl_context_factory=(lambda *_: tls) if tls else None,
        )
        self._server: _Uvicorn = _Uvicorn(config)

    def start(self, listener: socket.socket) -> None:
        listeners = [listener, *(listener.dup() for _ in range(_LISTENERS - 1))]
        self._serving = start_vital_task(self._server.serve(listeners))

    def drop_stalled_clients(self) -> None:
        for connection in self._connections():
            connection.drop_if_stalled(self._settings.client_timeout)

    async def drain(self) -> None:
        self._server.should_exit = True
        await asyncio.wait(
            [self._serving], timeout=self._settings.shutdown_delay + self._settings.shutdown_grace
        )
        while not self._serving.done():
            for connection in self._connections():
                connection.transport.abort()
            await asyncio.wait([self._serving], timeout=0.1)
        await self._serving

    def _connections(self) -> list[GuardedConnection]:
        return [each for each in self._server.server_state.connections if isinstance(each, GuardedConnection)]
