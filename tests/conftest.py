from contextlib import closing

import pytest
from hypothesis import HealthCheck, settings

from tests.support.doors import BothDoors, Grpc, Rest
from tests.support.server import running_server

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def server():
    with running_server() as running:
        yield running


@pytest.fixture(scope="session")
def doors(server):
    with closing(Rest(server.http_url)) as rest, closing(Grpc(server.grpc_address)) as grpc:
        yield BothDoors(rest, grpc)


@pytest.fixture(scope="session")
def http(doors):
    return doors.rest.http
