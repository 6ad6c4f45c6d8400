"""The comparisons that the benchmark makes, and the ratio that each must reach."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product

from tests.benchmarks import deals
from tests.benchmarks.commits import CHECKOUT
from tests.benchmarks.deals import EVERY_LIMIT, LIMITS, ROUNDS_PER_BATCH, deal, in_rotation
from tests.benchmarks.drivers import in_turn, python_client, repeated
from tests.benchmarks.games import EUROPEAN, EXAMPLES
from tests.benchmarks.h2load import CONNECTIONS
from tests.benchmarks.slow_disk import LEAST_SECONDS
from tests.benchmarks.workloads import batch, grpc, rest, settle, stream, validate

DOORS = {"REST": rest, "gRPC": grpc}
CALLS = {"Validate": validate, "Settle": settle}
ROUNDS_PER_STREAM = 200
ROUNDS_PER_LOG = 20_000
# So many that a table's limits come round again only after 10,000 others.
DIFFERENT_BATCHES = 10


@dataclass(frozen=True)
class Row:
    name: str
    target: float | None
    """None for a figure that is only reported."""
    drivers: Callable
    """Takes the servers, and gives our driver and the baseline's."""
    bets_ratio: float = 1
    """Bets in our round for each in the baseline's, when the comparison is of bets a second."""
    most_pairs: int | None = None
    """For a row whose runs take seconds, whatever length is asked for."""


def on_two_servers(ours, baseline, call, door, bets, servers, connections=CONNECTIONS):
    return [
        repeated(call(door, getattr(servers, name), deal(bets)), connections) for name in (ours, baseline)
    ]


def different_tables(batches, servers):
    """In a batch, where the least other work hides the cost of a table."""
    dealt = [in_rotation(tables) for tables in batches()]
    return [
        in_turn([batch(rest, server, each) for each in dealt]) for server in (servers.ours, servers.other)
    ]


def clients(servers):
    return [
        python_client(each.python, servers.ours.grpc_url, deal(1000))
        for each in (CHECKOUT, servers.other_commit)
    ]


def without_results(door, servers):
    return [repeated(settle(door, servers.ours, deal(1000), omit_results=omit)) for omit in (True, False)]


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


def every_limit(servers):
    return [
        repeated(settle(rest, servers.ours, deal(1000, chip=EVERY_LIMIT["step"], **table)))
        for table in ({"limits": EVERY_LIMIT}, {})
    ]


def against_european(call, game, servers):
    return [repeated(call(rest, servers.with_examples, deal(1000, each))) for each in (game, EUROPEAN)]


def sharing_a_sync(servers):
    workload = settle(rest, servers.with_slow_disk, deal(10))
    many, one = (repeated(workload, connections) for connections in (64, 1))
    assert one(0.1)() < 1 / LEAST_SECONDS, "A lone caller did not wait for a sync."
    return many, one


def against_audit(servers):
    def driver(program, keeps_books):
        return lambda _: lambda: servers.read_log(program, ROUNDS_PER_LOG, keeps_books=keeps_books)

    return driver(servers.our_program, True), driver(servers.other_program, False)


def against_commit(commit):
    for (name, call), door, bets in product(CALLS.items(), DOORS, (10, 1000)):
        drivers = partial(on_two_servers, "ours", "other", call, DOORS[door], bets)
        yield Row(f"{name} {bets:,} bets, {door}, against {commit}", 0.9, drivers)
    starts = range(0, DIFFERENT_BATCHES * ROUNDS_PER_BATCH, ROUNDS_PER_BATCH)
    for name, batches in {
        "rules": lambda: [deals.rules(ROUNDS_PER_BATCH)],
        "payouts": lambda: [deals.payouts(ROUNDS_PER_BATCH)],
        "limits": lambda: [deals.limits(ROUNDS_PER_BATCH, start) for start in starts],
    }.items():
        drivers = partial(different_tables, batches)
        yield Row(f"A batch of 1,000 tables with different {name}, against {commit}", 0.9, drivers)
    yield Row(f"The Python client, 1,000 bets, gRPC, against {commit}", None, clients, most_pairs=7)
    name = f"Reading {ROUNDS_PER_LOG:,} rounds into new books, against the `audit` of {commit}"
    yield Row(name, 0.5, against_audit, most_pairs=3)


def against_a_peer(peer, door, bets, servers):
    """The peers have only a REST door."""
    return repeated(settle(door, servers.ours, deal(bets))), repeated(
        settle(rest, getattr(servers, peer), deal(bets))
    )


def _against_peers():
    peers = {"node": "plain Node", "fastapi": "stock FastAPI"}
    for bets, door, peer in product((10, 1000), DOORS, peers):
        drivers = partial(against_a_peer, peer, DOORS[door], bets)
        yield Row(f"Settle {bets:,} bets, {door}, against {peers[peer]}", None, drivers)


def _shapes_of_request():
    for name, door in DOORS.items():
        yield Row(
            f"`omit_results`, 1,000 bets, {name}, against the full answer",
            1.25,
            partial(without_results, door),
        )
    yield Row("A gRPC stream, 10 bets, against single calls", 1.3, stream_against_unary)
    for name, door in DOORS.items():
        drivers = partial(largest_round, door)
        yield Row(
            f"100,000 bets with limits, {name}, against 1,000, per bet", 0.5, drivers, 100, most_pairs=7
        )
    yield Row("Other spellings, 1,000 bets, against canonical ones", 0.9, spellings)
    yield Row("Every limit set, 1,000 bets, against none", 1 / 1.6, every_limit)


def _games():
    for game in EXAMPLES:
        for name, target in ("Settle", 0.7), ("Validate", 0.5):
            drivers = partial(against_european, CALLS[name], game)
            yield Row(f"{name} 1,000 bets on `{game.rule_set}`, against `european`", target, drivers)


def _evidence():
    for name, target, server in [
        ("The round log", 0.6, "with_round_log"),
        ("The round log with no sync", 0.6, "with_unsynced_log"),
        ("The access log", 0.8, "with_access_log"),
        ("Tracing", None, "with_tracing"),
    ]:
        drivers = partial(on_two_servers, server, "ours", settle, rest, 10, connections=32)
        yield Row(f"{name}, 10 bets, 32 callers, against none", target, drivers)
    yield Row("The round log on a slow disk, 64 callers, against one", 5, sharing_a_sync)


ROWS = [*_against_peers(), *_shapes_of_request(), *_games(), *_evidence()]
