"""One worker's memory, under the usual load and under a flood."""

import json
import math
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from croupier.v1 import settlement_pb2 as pb
from tests.benchmarks import h2load
from tests.benchmarks.deals import deal
from tests.benchmarks.workloads import grpc, rest, settle
from tests.support.doors import to_message
from tests.support.traffic import code_of, doors_of

MOST_MIB = 120
MOST_GROWTH_MIB = 2
WARMING_ROUNDS, FURTHER_ROUNDS = 50_000, 200_000


def check_memory(server, scale):
    shares = {settle(rest, server, deal(10)): 0.9, settle(grpc, server, deal(10)): 0.1}

    def mib_after(rounds):
        for workload, share in shares.items():
            h2load.send(workload, math.ceil(rounds * share * scale))
        return psutil.Process(server.process.pid).memory_info().rss / 2**20

    warm, later = mib_after(WARMING_ROUNDS), mib_after(FURTHER_ROUNDS)
    met = max(warm, later) < MOST_MIB and later - warm < MOST_GROWTH_MIB
    target = f"Under {MOST_MIB} MiB, and growing by under {MOST_GROWTH_MIB}{'' if met else ' MISSED'}"
    print("\n| One worker | Resident memory | Target |\n|---|---|---|")
    print(f"| Warm, under rounds of 10 bets, nine in ten over REST | {warm:.1f} MiB | |")
    print(f"| {FURTHER_ROUNDS:,} such rounds later | {later:.1f} MiB | {target} |", flush=True)
    return met


def report_flood(server):
    """64 callers send the largest requests at once, through both doors."""
    request = deal(100_000).request
    request["bets"] = [bet | {"id": bet["id"].ljust(90)} for bet in request["bets"]]
    body, data = json.dumps(request).encode(), to_message(request, pb.SettleSpinRequest).SerializeToString()

    def is_settled(number):
        with doors_of(server) as doors:
            if number % 2:
                return doors.rest.http.post("/v1/settle", content=body).is_success
            method = doors.grpc.channel.unary_unary("/croupier.v1.SettlementService/SettleSpin")
            return code_of(lambda: method(data, timeout=60)).name == "OK"

    with ThreadPoolExecutor(64) as callers:
        settled = list(callers.map(is_settled, range(192)))
    flood = f"At its peak, while 64 callers send {len(body) / 2**20:.1f} MiB rounds through both doors"
    outcome = f"Of {len(settled)}, {sum(settled)} were settled and the rest shed"
    print(f"| {flood}. {outcome} | {peak_mib(server.process.pid):.0f} MiB | none |")


def peak_mib(pid):
    """The most that a process has had resident, or None once it has ended."""
    found = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    return found and int(found[1]) / 1024
