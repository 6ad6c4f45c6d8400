import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.support.certificates import issue_certificates
from tests.support.server import running_server
from tests.support.traffic import doors_of

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")
# A shell starts a background job with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def server():
    with running_server() as running:
        yield running


@pytest.fixture(scope="session")
def doors(server):
    with doors_of(server) as both:
        yield both


@pytest.fixture(scope="session")
def http(doors):
    return doors.rest.http


@pytest.fixture(scope="session")
def pems(tmp_path_factory):
    return issue_certificates(tmp_path_factory.mktemp("pems"))
