"""Latency at a steady rate, with the synced log and without."""

import statistics

from tests.benchmarks import h2load
from tests.benchmarks.deals import deal
from tests.benchmarks.workloads import grpc, rest, settle

RUNS = 3
SECONDS = 5
LOADS = [("REST", rest, 500), ("REST", rest, 2000), ("gRPC", grpc, 500)]


def report_latency(without_log, with_log):
    print("\n| Door, with 10 bets a round | Round log | Offered a second | Answered | p50 | p99 |")
    print("|---" * 6 + "|")
    for name, door, rate in LOADS:
        for log, server in ("None", without_log), ("Synced", with_log):
            runs = [_measure(settle(door, server, deal(10)), rate) for _ in range(RUNS)]
            answered, p50, p99 = map(statistics.median, zip(*runs, strict=True))
            print(
                f"| {name} | {log} | {rate:,} | {answered:,.0f} | {p50:.1f} ms | {p99:.1f} ms |", flush=True
            )


def _measure(workload, rate):
    answered, latencies = h2load.pace(workload, rate, SECONDS)
    return answered, latencies[len(latencies) // 2], latencies[len(latencies) * 99 // 100]
