"""No draw can be foretold from an earlier one, or from another server's."""

from tests.support.server import running_server
from tests.support.traffic import doors_of

DRAWS = 64


def first_draws():
    """What a new server draws through each door."""
    with running_server() as server, doors_of(server) as doors:
        return [
            [door.call("DrawSpin", {"table": {"rule_set": "american"}})["spin"] for _ in range(DRAWS)]
            for door in (doors.rest, doors.grpc)
        ]


def test_draws_vary_within_a_server_and_between_servers():
    # A fair wheel fails these checks less than once in 10**20 runs.
    for ours, theirs in zip(first_draws(), first_draws(), strict=True):
        assert len(set(ours)) >= 10
        assert sum(one == other for one, other in zip(ours, theirs, strict=True)) < DRAWS / 2
