import asyncio
import inspect
from contextlib import contextmanager

import pytest

from croupier_client import AsyncClient, Client


class Awaited:
    """An AsyncClient with the blocking client's manners, so that one test serves both."""

    def __init__(self, client, runner):
        self._client, self._runner = client, runner

    def __getattr__(self, name):
        async def call(*arguments, **options):
            result = getattr(self._client, name)(*arguments, **options)
            return [each async for each in result] if inspect.isasyncgen(result) else await result

        return lambda *arguments, **options: self._runner.run(call(*arguments, **options))


@pytest.fixture(params=["sync", "async"])
def open_client(request):
    @contextmanager
    def open_client(url, **options):
        with asyncio.Runner() as runner:
            is_sync = request.param == "sync"
            client = Client(url, **options) if is_sync else Awaited(AsyncClient(url, **options), runner)
            try:
                yield client
            finally:
                client.close()

    return open_client


@pytest.fixture(params=["http", "grpc"])
def scheme(request):
    return request.param


@pytest.fixture
def connect(open_client, scheme):
    def connect(server=None, port=None, **options):
        return open_client(f"{scheme}://127.0.0.1:{port or getattr(server, f'{scheme}_port')}", **options)

    return connect


@pytest.fixture
def client(connect, server):
    with connect(server) as client:
        yield client
