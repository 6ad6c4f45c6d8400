"""Latency under a steady share of the most that the server can take."""

import statistics
from itertools import product

from tests.benchmarks import h2load
from tests.benchmarks.deals import deal
from tests.benchmarks.workloads import grpc, rest, settle

RUNS = 3
SECONDS = 3
CEILING_SECONDS = 0.6


def report_latency(server, with_round_log):
    print("\n| 10 bets a round | Share of the ceiling | Offered a second | Answered | p50 | p99 |")
    print("|---" * 6 + "|")
    doors = {
        f"{name}{log}": settle(door, each, deal(10))
        for name, door in (("REST", rest), ("gRPC", grpc))
        for log, each in (("", server), (", with the synced log", with_round_log))
    }
    for (name, workload), share in product(doors.items(), (0.5, 0.85)):
        requests, runs = h2load.requests_for(workload, CEILING_SECONDS), []
        for _ in range(RUNS):
            rate = share * h2load.send(workload, requests, connections=h2load.PACED_CONNECTIONS)
            answered, latencies = h2load.pace(workload, rate, SECONDS)
            runs.append(
                (rate, answered, latencies[len(latencies) // 2], latencies[len(latencies) * 99 // 100])
            )
        rate, answered, p50, p99 = map(statistics.median, zip(*runs, strict=True))
        print(
            f"| {name} | {share:.0%} | {rate:,.0f} | {answered:,.0f} | {p50:.1f} ms | {p99:.1f} ms |",
            flush=True,
        )
