"""Measures Croupier against its baselines, with the servers on one core and the load on another."""

import argparse
import json
import os
import platform
import re
import resource
import shutil
import socket
import statistics
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import psutil

from croupier.v1 import settlement_pb2 as pb
from tests.benchmarks import h2load
from tests.benchmarks.workloads import Workload, deal, rest, stream, unary
from tests.support.doors import to_message
from tests.support.server import CROUPIER, ROOT, running_server, wait_until
from tests.support.traffic import code_of, doors_of

MOST_MIB = 120
MOST_GROWTH_MIB = 2
LATENCY_RUNS = 7
LATENCY_SECONDS = 3


@dataclass
class Comparison:
    name: str
    ours: Workload
    baseline: Workload
    target: float
    bets_ratio: float = 1
    """Bets in our round for each in the baseline's, when the comparison is of bets a second."""


def main():
    parser = argparse.ArgumentParser(prog="make benchmark ARGS=", description=__doc__)
    parser.add_argument("--pairs", type=int, default=15, help="paired runs for each ratio")
    # Short, so that both halves of a pair meet the machine at the same speed.
    parser.add_argument("--seconds", type=float, default=0.6, help="the length of each run")
    parser.add_argument("--only", default="", help="a pattern: ratios by name, 'latency' or 'memory'")
    options = parser.parse_args()
    if sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2 or not shutil.which("h2load"):
        sys.exit("The benchmark needs Linux, two cores and h2load (in Debian's nghttp2-client).")
    server_core, *_, load_core = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, {load_core})
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    pinned = ("taskset", "-c", str(server_core))
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{processor[1] if processor else platform.machine()}, Python {platform.python_version()}\n")

    met = []
    with (
        running_server(command=(*pinned, CROUPIER)) as ours,
        baseline(pinned, "uvicorn", "tests.benchmarks.stock:app", "--log-level=error", "--port") as stock,
        baseline(pinned, "tests.benchmarks.empty") as empty,
    ):
        print("| Work | Rounds a second | Baseline's | Median ratio | Range | Target |\n" + "|---" * 6 + "|")
        chosen = [each for each in comparisons(ours, stock, empty) if re.search(options.only, each.name)]
        met += [compare(comparison, options) for comparison in chosen]
        if re.search(options.only, "latency"):
            report_latency(ours, options)
    if re.search(options.only, "memory"):
        with running_server(command=(*pinned, CROUPIER)) as fresh:
            met.append(check_memory(fresh))
            report_flood(fresh)
    sys.exit(0 if all(met) else "A target was missed.")


@contextmanager
def baseline(pinned, *arguments):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with psutil.Popen([*pinned, sys.executable, "-m", *arguments, str(port)], cwd=ROOT) as process:
        try:
            wait_until(lambda: any(each.status == psutil.CONN_LISTEN for each in process.net_connections()))
            yield port
        finally:
            process.terminate()


def comparisons(ours, stock, empty):
    http, grpc = ours.http_port, ours.grpc_port
    ten, thousand = deal(10), deal(1000)
    limited, huge = deal(1000, limits=True), deal(100_000, limits=True)
    return [
        Comparison("REST, 10 bets, against stock", rest(http, ten), rest(stock, ten), 1.8),
        Comparison("REST, 1,000 bets, against stock", rest(http, thousand), rest(stock, thousand), 5),
        Comparison("gRPC, 10 bets, against empty", unary(grpc, ten), unary(empty, ten, is_empty=True), 0.6),
        Comparison("gRPC, 1,000 bets, against stock", unary(grpc, thousand), rest(stock, thousand), 2.5),
        Comparison("gRPC stream, 10 bets, against our unary", stream(grpc, ten), unary(grpc, ten), 1.5),
        Comparison(
            "REST with limits, 100,000 bets against 1,000, per bet",
            rest(http, huge),
            rest(http, limited),
            0.5,
            100,
        ),
        Comparison(
            "gRPC with limits, 100,000 bets against 1,000, per bet",
            unary(grpc, huge),
            unary(grpc, limited),
            0.5,
            100,
        ),
        Comparison(
            "REST, 1,000 bets, other spellings against canonical",
            rest(http, deal(1000, respell=True)),
            rest(http, thousand),
            0.9,
        ),
    ]


def compare(comparison, options):
    # Sixteen of the largest rounds at once would be shed.
    connections = 2 if comparison.bets_ratio > 1 else h2load.CONNECTIONS
    workloads = comparison.ours, comparison.baseline
    sized = [
        (workload, h2load.requests_for(workload, options.seconds, connections)) for workload in workloads
    ]
    pairs = [[h2load.send(*run, connections=connections) for run in sized] for _ in range(options.pairs)]
    ratios = [ours * comparison.bets_ratio / theirs for ours, theirs in pairs]
    ours, theirs = (statistics.median(rates) for rates in zip(*pairs, strict=True))
    ratio = statistics.median(ratios)
    met = ratio >= comparison.target
    rates = f"{ours:,.{int(ours < 100)}f} | {theirs:,.0f}"
    spread, target = (
        f"{min(ratios):.2f} to {max(ratios):.2f}",
        f"{comparison.target}{'' if met else ' MISSED'}",
    )
    print(f"| {comparison.name} | {rates} | {ratio:.2f} | {spread} | {target} |", flush=True)
    return met


def report_latency(server, options):
    print("\n| 10 bets a round | Share of the ceiling | Offered a second | Answered | p50 | p99 |")
    print("|---" * 6 + "|")
    doors = {"REST": rest(server.http_port, deal(10)), "gRPC": unary(server.grpc_port, deal(10))}
    for (name, workload), share in product(doors.items(), (0.5, 0.85)):
        requests, runs = h2load.requests_for(workload, options.seconds), []
        for _ in range(LATENCY_RUNS):
            rate = share * h2load.send(workload, requests, connections=h2load.PACED_CONNECTIONS)
            answered, latencies = h2load.pace(workload, rate, LATENCY_SECONDS)
            runs.append(
                (rate, answered, latencies[len(latencies) // 2], latencies[len(latencies) * 99 // 100])
            )
        rate, answered, p50, p99 = map(statistics.median, zip(*runs, strict=True))
        print(
            f"| {name} | {share:.0%} | {rate:,.0f} | {answered:,.0f} | {p50:.1f} ms | {p99:.1f} ms |",
            flush=True,
        )


def check_memory(server):
    workloads = {rest(server.http_port, deal(10)): 90_000, unary(server.grpc_port, deal(10)): 10_000}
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
    request, _ = deal(100_000)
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


if __name__ == "__main__":
    main()
