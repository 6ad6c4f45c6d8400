"""One worker's memory, under the usual load and under a flood."""

import json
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


def check_memory(server):
    workloads = {settle(rest, server, deal(10)): 90_000, settle(grpc, server, deal(10)): 10_000}
    process, mib = psutil.Process(server.process.pid), []
    for _ in range(11):
        for workload, requests in workloads.items():
            h2load.send(workload, requests)
        mib.append(process.memory_info().rss / 2**20)
    met = max(mib) < MOST_MIB and mib[-1] - mib[0] < MOST_GROWTH_MIB
    growth = f"{mib[0]:.1f} MiB once warm, {mib[-1]:.1f} MiB a million rounds later"
    print(f"\nResident memory: {growth}{'' if met else ' MISSED'}")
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
    peak = int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[1]) / 1024
    print(f"Flood of {len(body) / 2**20:.1f} MiB rounds: {sum(settled)} of 192 settled, peak {peak:.0f} MiB")
