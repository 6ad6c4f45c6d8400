"""Measures Croupier against its baselines, with the servers on one core and the load on another."""

import argparse
import os
import platform
import re
import resource
import shutil
import sys
from pathlib import Path

from tests.benchmarks.books import check_books
from tests.benchmarks.latency import report_latency
from tests.benchmarks.memory import check_memory, report_flood
from tests.benchmarks.ratios import report_ratios
from tests.benchmarks.rows import ROWS, against_commit
from tests.benchmarks.servers import Servers


def main():
    parser = argparse.ArgumentParser(prog="make benchmark ARGS=", description=__doc__)
    parser.add_argument("--pairs", type=int, default=11, help="paired runs for each ratio")
    # Short, so that both halves of a pair meet the machine at the same speed.
    parser.add_argument("--seconds", type=float, default=0.35, help="the length of each run")
    parser.add_argument("--only", help="a pattern for the names to run. Without it, all but 'books' run")
    parser.add_argument("--against", metavar="COMMIT", help="also compare with this commit")
    parser.add_argument("--list", action="store_true", help="print the names, and run nothing")
    parser.add_argument("--scale", type=float, default=1, help="below 1, a trial with fewer logged rounds")
    options = parser.parse_args()
    every_row = [*(against_commit(options.against) if options.against else ()), *ROWS]
    usual = [*(row.name for row in every_row), "latency", "memory"]
    names = [*usual, "books"]
    chosen = [name for name in names if re.search(options.only, name, re.I)] if options.only else usual
    if options.list:
        return print("\n".join(chosen if options.only else names))
    if not chosen:
        sys.exit("\n  ".join(["--only matches none of these:", *names]))
    if (
        sys.platform != "linux"
        or len(os.sched_getaffinity(0)) < 2
        or not all(map(shutil.which, ["h2load", "node"]))
    ):
        sys.exit("The benchmark needs Linux, two cores, Node and h2load (in Debian's nghttp2-client).")
    server_core, *_, load_core = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, {load_core})
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{processor[1] if processor else platform.machine()}, Python {platform.python_version()}\n")
    if options.scale != 1:
        print(f"A trial: logs and memory have {options.scale:g} of the rounds that their rows name.\n")

    met = []
    with Servers(server_core, options.scale, options.against) as servers:
        if rows := [row for row in every_row if row.name in chosen]:
            met.append(report_ratios(rows, servers, options.pairs, options.seconds))
        if "latency" in chosen:
            report_latency(servers.ours, servers.with_round_log)
        if "memory" in chosen:
            with servers.fresh() as fresh:
                met.append(check_memory(fresh, options.scale))
                report_flood(fresh)
        if "books" in chosen:
            met.append(check_books(servers, options.scale))
    sys.exit(0 if all(met) else "A target was missed.")


if __name__ == "__main__":
    main()
