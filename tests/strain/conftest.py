import re
import resource
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

import grpc
import pytest

from tests.support.server import running_server
from tests.support.traffic import grpc_health

MOST_MIB = 1024
MOST_HEALTH_SECONDS = 2


@pytest.fixture
def strained():
    """Strains one worker at its default settings. Leaving the block checks that it held up throughout."""
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    return _strained


@contextmanager
def _strained(*flags):
    done = threading.Event()
    with running_server(*flags) as server:
        with ThreadPoolExecutor() as pool, ExitStack() as connections:
            probes = [pool.submit(_slowest, probe, server, done) for probe in (_ask_rest, _ask_grpc)]
            try:
                yield server, connections
            finally:
                done.set()
            rest_seconds, grpc_seconds = (probe.result() for probe in probes)
        peak = _peak_mib(server)
        print(f"\npeak {peak:.0f} MiB, slowest /readyz {rest_seconds:.2f} s, gRPC check {grpc_seconds:.2f} s")
        assert peak < MOST_MIB
        assert max(rest_seconds, grpc_seconds) < MOST_HEALTH_SECONDS


def _peak_mib(server):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[1]) / 1024


def _slowest(probe, server, done):
    """Each probe opens a new connection, as a kubelet does. The last starts after the strain is in place."""
    seconds, is_last = [], False
    while not is_last:
        is_last = done.wait(0.1)
        started = time.monotonic()
        probe(server)
        seconds.append(time.monotonic() - started)
    return max(seconds)


def _ask_rest(server):
    with closing(HTTPConnection("127.0.0.1", server.http_port, timeout=60)) as connection:
        connection.request("GET", "/readyz")
        assert connection.getresponse().status == 200


def _ask_grpc(server):
    with grpc.insecure_channel(server.grpc_address, [("grpc.use_local_subchannel_pool", 1)]) as channel:
        assert grpc_health(channel) == "SERVING"
