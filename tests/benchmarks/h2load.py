"""Drives a workload with h2load, which speaks both HTTP/1.1 and gRPC."""

import math
import re
import subprocess
import tempfile
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

CONNECTIONS = 16
_SECONDS_IN = {"s": 1, "ms": 1e-3, "us": 1e-6}
# So many that each sends seldom, and only a long stall can hold a request back from its schedule.
PACED_CONNECTIONS = 256


@dataclass(frozen=True)
class Workload:
    url: str
    body: bytes
    answer_bytes: int
    """The size of the checked answer. The generator must receive exactly this much for every request."""
    rounds: int = 1
    is_grpc: bool = False


def send(workload, requests, *flags, connections=CONNECTIONS):
    """Rounds a second over `requests` requests, all of which must get an answer of the checked size."""
    if workload.is_grpc:
        protocol = ["-H", "content-type: application/grpc", "-H", "te: trailers"]
    else:
        protocol = ["--h1", "-H", "content-type: application/json"]
    with tempfile.NamedTemporaryFile() as body:
        body.write(workload.body)
        body.flush()
        command = ["h2load", f"-n{requests}", f"-c{min(connections, requests)}", "-d", body.name]
        output = subprocess.check_output([*command, *protocol, *flags, workload.url], text=True, timeout=600)
    assert f"status codes: {requests} 2xx" in output, output
    assert f"({requests * workload.answer_bytes}) data" in output, output
    time, unit = re.search(r"finished in ([\d.]+)(\w+)", output).groups()
    return requests * workload.rounds / (float(time) * _SECONDS_IN[unit])


def requests_for(workload, seconds, connections=CONNECTIONS):
    """How many requests last about `seconds`. Finding out also warms the server up."""
    requests = connections
    while (taken := requests * workload.rounds / send(workload, requests, connections=connections)) < 0.3:
        requests *= 4
    return max(connections, math.ceil(requests * seconds / taken))


def pace(workload, rate, seconds):
    """Offer `rate` requests a second. Returns the rate answered, and sorted latencies in milliseconds."""
    each = rate / PACED_CONNECTIONS
    with tempfile.TemporaryDirectory() as directory:
        log = Path(directory, "latencies")
        # Connections open at the rate itself, or their requests would come in bursts.
        per_ms = Fraction(rate, 1000)
        stagger = [f"-r{per_ms.numerator}", f"--rate-period={per_ms.denominator}ms"]
        requests = PACED_CONNECTIONS * math.ceil(each * seconds)
        send(
            workload, requests, f"--rps={each}", *stagger, f"--log-file={log}", connections=PACED_CONNECTIONS
        )
        rows = sorted(tuple(map(int, line.split())) for line in log.read_text().splitlines())
    # The first second is spent opening connections.
    steady = [took / 1000 for started, _, took in rows if 1 <= (started - rows[0][0]) / 1e6 < seconds]
    return len(steady) / (seconds - 1), sorted(steady)
