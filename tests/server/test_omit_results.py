import httpx
import pytest

from croupier_client import Bet, CarriedBet, Client, SettleSpinRequest, Table
from tests.support.doors import reasons
from tests.support.server import running_server
from tests.support.traffic import doors_of, round_of

ROUND = {
    "table": {"rule_set": "en-prison"},
    "spin": "0",
    "on_invalid": "return",
    "bets": [
        {"player": player, "position": position, "stake": 9}
        for player, position in zip("abbac", ["0", "17", "red", "voisins", "3-4"], strict=True)
    ],
    "carried": [{"player": "d", "position": "odd", "stake": 4, "prison_depth": 1}],
}


def test_only_the_results_are_left_out(doors):
    full, brief = doors.call("SettleSpin", ROUND), doors.call("SettleSpin", ROUND | {"omit_results": True})

    assert brief == full | {"results": [], "carried_results": []}
    assert brief["totals"] == {"stake": 45, "carried_in": 4, "payout": 324 + 24 + 9, "held": 13}
    assert doors.call("SettleBatch", {"rounds": [ROUND | {"omit_results": True}]})["results"] == [
        {"settlement": brief}
    ]


def test_every_check_still_holds(doors):
    assert reasons(doors.call("SettleSpin", round_of(1, "3-4") | {"omit_results": True})) == ["NOT_ON_LAYOUT"]


def test_the_metrics_are_the_same():
    with running_server() as server, doors_of(server) as doors:

        def counts_after(request):
            doors.call("SettleSpin", request)
            lines = httpx.get(f"{server.http_url}/metrics", trust_env=False).text.splitlines()
            return [
                float(line.split()[-1]) for line in lines if line.startswith("croupier_") and "_total" in line
            ]

        once, twice = counts_after(ROUND), counts_after(ROUND | {"omit_results": True})

    assert any(once)
    assert twice == [2 * count for count in once]


@pytest.mark.parametrize("door", ["http_url", "grpc_url"])
def test_the_client_expects_no_results(server, door):
    bets, carried = [Bet(position="17", stake=1)], [CarriedBet(position="17", stake=1, prison_depth=0)]
    with Client(getattr(server, door)) as client:
        answer = client.settle_spin(
            SettleSpinRequest(Table("american"), "17", bets, carried, omit_results=True)
        )
    assert (answer.results, answer.carried_results, answer.totals.payout) == ([], [], 72)
