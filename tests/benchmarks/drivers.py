"""Ways to load a server. Each takes a length in seconds, and gives a run that returns rounds a second."""

import json
import math
import statistics
import subprocess
from itertools import cycle, islice
from pathlib import Path

from tests.benchmarks import h2load


def repeated(workload, connections=h2load.CONNECTIONS):
    def prepare(seconds):
        requests = h2load.requests_for(workload, seconds, connections)
        return lambda: h2load.send(workload, requests, connections=connections)

    return prepare


def in_turn(workloads):
    """One request at a time, each with the next body, so that a cache of recent tables cannot help."""

    def prepare(seconds):
        turns = cycle(workloads)

        def run(requests):
            return statistics.harmonic_mean([h2load.send(each, 1) for each in islice(turns, requests)])

        requests = math.ceil(seconds * run(1) / workloads[0].rounds)
        return lambda: run(requests)

    return prepare


def python_client(python, url, deal):
    """The client that is installed for `python`. -I keeps the checkout off the release's path."""

    def prepare(seconds):
        command = [python, "-I", Path(__file__).with_name("client_loop.py"), url, str(seconds)]
        given = json.dumps([deal.request, deal.payouts])
        return lambda: float(subprocess.check_output(command, input=given, text=True, timeout=600))

    return prepare
