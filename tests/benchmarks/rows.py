"""What is compared with what, and the ratio that each comparison must reach."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from tests.benchmarks import deals
from tests.benchmarks.deals import EVERY_LIMIT, LIMITS, ROUNDS_PER_BATCH, deal, in_rotation
from tests.benchmarks.drivers import in_turn, python_client, repeated
from tests.benchmarks.workloads import batch, grpc, rest, settle, stream, validate

FEW_TABLES = 8
ROUNDS_PER_STREAM = 200
# So many that a table's limits come round again only after 10,000 others.
DIFFERENT_BATCHES = 10


@dataclass(frozen=True)
class Row:
    name: str
    target: float | None
    """None for a cost that is only reported."""
    drivers: Callable
    """Takes the servers, and gives our driver and the baseline's."""
    bets_ratio: float = 1
    """Bets in our round for each in the baseline's, when the comparison is of bets a second."""


def against_release(call, door, bets, servers, **only_ours):
    return (
        repeated(call(door, servers.ours, deal(bets), **only_ours)),
        repeated(call(door, servers.release, deal(bets))),
    )


def against_node(servers):
    return [repeated(settle(rest, server, deal(1000))) for server in (servers.ours, servers.node)]


def clients(servers):
    pythons = sys.executable, servers.release_python
    return [python_client(python, servers.ours.grpc_url, deal(1000)) for python in pythons]


def different_limits(servers):
    starts = range(0, DIFFERENT_BATCHES * ROUNDS_PER_BATCH, ROUNDS_PER_BATCH)
    different = [deals.limits(ROUNDS_PER_BATCH, start) for start in starts]
    return [
        in_turn([batch(rest, servers.ours, in_rotation(tables)) for tables in batches])
        for batches in (different, [deals.limits(1)])
    ]


def many_tables(tables, servers):
    """In a batch, where the least other work hides the cost of a table."""
    return [
        in_turn([batch(rest, servers.ours, in_rotation(tables(count)))])
        for count in (ROUNDS_PER_BATCH, FEW_TABLES)
    ]


def stream_against_unary(servers):
    return (
        repeated(stream(servers.ours, [deal(10)] * ROUNDS_PER_STREAM)),
        repeated(settle(grpc, servers.ours, deal(10))),
    )


def largest_round(door, servers):
    # Sixteen of the largest rounds at once would be shed.
    return [
        repeated(settle(door, servers.ours, deal(bets, limits=LIMITS)), connections=2)
        for bets in (100_000, 1000)
    ]


def spellings(servers):
    return [repeated(settle(rest, servers.ours, deal(1000, respell=respell))) for respell in (True, False)]


def ten_bets_on(ours, baseline, servers):
    return [repeated(settle(rest, getattr(servers, name), deal(10))) for name in (ours, baseline)]


def every_limit(servers):
    return [
        repeated(settle(rest, servers.ours, deal(1000, chip=EVERY_LIMIT["step"], **table)))
        for table in ({"limits": EVERY_LIMIT}, {})
    ]


def _evidence_row(name, target, ours, baseline="ours"):
    return Row(f"Evidence, 10 bets, REST: {name}", target, partial(ten_bets_on, ours, baseline))


def _release_rows(name, call, bets, rest_target, grpc_target, **only_ours):
    for label, door, target in ("REST", rest, rest_target), ("gRPC", grpc, grpc_target):
        drivers = partial(against_release, call, door, bets, **only_ours)
        yield Row(f"{name}, {bets:,} bets, {label}, against the release", target, drivers)


ROWS = [
    *_release_rows("ValidateBets", validate, 1000, 2.5, 2.5),
    *_release_rows("ValidateBets", validate, 10, 1.2, 1.2),
    *_release_rows("SettleSpin", settle, 1000, 1.25, 1.3),
    Row("SettleSpin, 1,000 bets, REST, against plain Node", 1, against_node),
    *_release_rows("SettleSpin with omit_results", settle, 1000, 1.7, 2, omit_results=True),
    *_release_rows("SettleSpin", settle, 10, 1, 1),
    Row("The Python client, 1,000 bets, gRPC, against the released client", 3, clients),
    Row("A batch with different limits in each round, against equal ones", 1 / 3, different_limits),
    Row("1,000 tables with different rules, against 8", 0.5, partial(many_tables, deals.rules)),
    Row("1,000 tables with different payouts, against 8", 0.5, partial(many_tables, deals.payouts)),
    Row("A gRPC stream, 10 bets, against single calls", 1.5, stream_against_unary),
    Row("100,000 bets with limits, REST, against 1,000, per bet", 0.5, partial(largest_round, rest), 100),
    Row("100,000 bets with limits, gRPC, against 1,000, per bet", 0.5, partial(largest_round, grpc), 100),
    Row("Other spellings, 1,000 bets, REST, against canonical ones", 0.9, spellings),
    Row("Every limit set, 1,000 bets, REST, against none", 1 / 1.6, every_limit),
    _evidence_row("all off, against the commit before it", 0.97, "ours", "before_evidence"),
    _evidence_row("the round log, against all off", 0.7, "with_round_log"),
    _evidence_row("the access log, against all off", 0.8, "with_access_log"),
    _evidence_row("tracing, against all off", None, "with_tracing"),
]
