"""Two balls, a money wheel and shared boosts, through both clients and both doors."""

import re

import pytest

from croupier_client import Bet, SettleSpinRequest, Table, ValidateBetsRequest
from tests.support.server import ROOT, running_server

BALLS, WHEEL, BOOSTS = (Table(f"example.{name}") for name in ("two-balls", "money-wheel", "shared-boosts"))


@pytest.fixture(scope="module")
def examples():
    with running_server("--rules-dir", ROOT / "docs/examples") as server:
        yield server


@pytest.fixture
def client(connect, examples):
    with connect(examples) as client:
        yield client


def ten_on(*positions):
    return [Bet(position=position, stake=10) for position in positions]


def test_two_balls(client):
    round_ = SettleSpinRequest(BALLS, " 20 + 17", ten_on("17", "17-20", "black"))

    settled, drawn, table = client.settle_spin(round_), client.draw_spin(BALLS), client.describe_table(BALLS)

    assert (settled.spin, settled.color) == ("20+17", None)
    assert [each.payout for each in settled.results] == [180, 170, 40]
    for (result,) in client.settle_batch([round_]), client.settle_stream([round_]):
        assert result.settlement == settled
    assert re.fullmatch(r"\d+\+\d+", drawn.spin)
    assert drawn.color is None
    pair = next(spot for spot in table.spots if spot.position == "any-pair")
    assert (table.balls, table.both_payouts["split"]) == (2, "16:1")
    assert (pair.pays_both, pair.needs_both, pair.same_pocket) == ("35:1", True, True)


def test_a_money_wheel(client):
    wheel = client.describe_table(WHEEL).wheel

    assert (len(wheel), all(each.tint for each in wheel)) == (54, True)
    assert client.settle_spin(SettleSpinRequest(WHEEL, "joker", ten_on("joker", "1"))).totals.payout == 410


def test_shared_boosts(client):
    street = ten_on("16-17-18")

    (result,) = client.settle_spin(SettleSpinRequest(BOOSTS, "17", street, boosts={"17": "499:1"})).results

    assert (result.pays, result.payout) == ("497:3", 1666)
    assert client.validate_bets(ValidateBetsRequest(BOOSTS, street)).checks[0].max_payout == 1670
    assert "street" in client.describe_table(BOOSTS).boosted_kinds
