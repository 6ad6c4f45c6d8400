"""The library: settling in process."""

import gc
import math
import subprocess
import sys
from collections import Counter, deque
from decimal import Decimal

import msgspec
import pytest

import croupier_client
from croupier import (
    Bet,
    Bounds,
    CarriedBet,
    Engine,
    Limits,
    Point,
    RefusedError,
    Rules,
    SettleSpinRequest,
    Table,
    ValidateBetsRequest,
)
from croupier.game.table.compiled import CompiledTable
from tests.support.sheets import GAMES

ENGINE = Engine()
AMERICAN = Table("american")


def test_it_takes_the_clients_types_and_answers_as_a_door_does(server):
    bets = [croupier_client.Bet(position="17-20", stake=10), Bet(stake=1, point=Point(250, 150))]
    request = croupier_client.SettleSpinRequest(croupier_client.Table("en-prison"), "17", bets)

    with croupier_client.Client(server.http_url) as client:
        assert ENGINE.settle_spin(request) == client.settle_spin(request)
        assert ENGINE.describe_table(AMERICAN) == client.describe_table(AMERICAN)
        assert ENGINE.list_catalog() == client.list_catalog()
    assert ENGINE.settle_spin(request).totals.payout == 180
    assert RefusedError is croupier_client.RefusedError


def test_it_draws_as_a_client_does(server):
    table, seeds = Table("european"), croupier_client.Seeds("f7b51b19a4563681f2c1e00ef747884a", "x", 0)
    with croupier_client.Client(server.http_url) as client:
        drawn = client.draw_spin(table, round_id="r", seeds=seeds)
    assert ENGINE.draw_spin(table, round_id="r", seeds=seeds) == drawn


def test_it_imports_no_server_or_framework():
    program = "import sys; from croupier import Engine; Engine().warm_up(); print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert not modules & {"croupier.server", "croupier.v1", "fastapi", "grpc", "google", "prometheus_client"}


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"bets": [Bet(position="17", stake=1.5)]}, "bets[0].stake"),
        ({"bets": [Bet(position="17", stake=2.0)]}, "bets[0].stake"),
        ({"bets": [Bet(position="17", stake=True)]}, "bets[0].stake"),
        ({"bets": [Bet(position="17", stake=Decimal(1))]}, "bets[0].stake"),
        ({"bets": [Bet(position=17, stake=1)]}, "bets[0].position"),
        ({"bets": [Bet(b"id", position="17", stake=1)]}, "bets[0].id"),
        ({"bets": [Bet("\ud800", position="17", stake=1)]}, ""),
        ({"bets": [object()]}, ""),
        ({"bets": [Bet(stake=1, point=Point(math.inf, 0))]}, "bets[0].point"),
        ({"carried": [CarriedBet(position="17", stake=1, prison_depth=0.0)]}, "carried[0].prison_depth"),
        ({"carried": [CarriedBet("", "", "17", 1, 0, newer_fields={"tax": 1})]}, "carried[0].tax"),
        ({"spin": 17}, "spin"),
        ({"on_invalid": "RETURN"}, "on_invalid"),
        ({"table": "american"}, "table"),
        ({"table": Table("american", rules=Rules(zero_rule="partage"))}, "table.rules.zero_rule"),
        ({"table": Table("american", limits=Limits(max=math.nan))}, "table.limits.max"),
    ],
)
def test_a_value_of_the_wrong_type_is_refused(changes, field):
    request = msgspec.structs.replace(SettleSpinRequest(AMERICAN, "17"), **changes)

    with pytest.raises(RefusedError) as raised:
        ENGINE.settle_spin(request)
    refused, settled = ENGINE.settle_batch([request, SettleSpinRequest(AMERICAN, "17")]).results

    assert [(each.reason, each.field) for each in raised.value.violations] == [("MALFORMED", field)]
    assert refused == ENGINE.settle_streamed(request)
    assert (refused.error.violations, settled.error) == (raised.value.violations, None)


@pytest.mark.parametrize(
    "changes",
    [
        {"table": Table("american", rules=Rules(zero_rule=2))},
        {"table": Table("american", allow_player_edge=2)},
        {"table": Table("american", payouts=[("even_money", "1:2")])},
        {"on_invalid": 2},
        {"bets": [Bet(player=b"p", position="17", stake=1)]},
    ],
)
def test_nor_does_protobuf_let_a_wrong_type_through(server, changes):
    request = msgspec.structs.replace(SettleSpinRequest(AMERICAN, "17"), **changes)
    with croupier_client.Client(server.grpc_url) as client, pytest.raises(RefusedError, match="MALFORMED"):
        client.settle_spin(request)


def test_kinds_of_text_numbers_and_lists_are_what_they_stand_for(server):
    text, amount = type("Text", (str,), {}), type("Amount", (), {"__index__": lambda _: 2})
    request = SettleSpinRequest(AMERICAN, text("17"), deque([Bet(position=text("17"), stake=amount())]))
    with croupier_client.Client(server.grpc_url) as client:
        assert client.settle_spin(request).totals.payout == ENGINE.settle_spin(request).totals.payout == 72


def test_a_batch_has_the_doors_limit():
    with pytest.raises(RefusedError, match="TOO_LARGE"):
        ENGINE.settle_batch([SettleSpinRequest(AMERICAN, "17")] * 1001)


def spoil(value):
    """Change everything that can be changed."""
    if isinstance(value, msgspec.Struct):
        for name in value.__struct_fields__:
            spoil(getattr(value, name))
            if not value.__struct_config__.frozen:
                setattr(value, name, None)
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            spoil(item)
        value.clear()


def test_changing_an_answer_or_a_request_changes_no_later_answer():
    engine = Engine()

    def ask():
        table = Table("french", payouts={"line": "4:1"}, limits=Limits(by_kind={"split": Bounds(max=5)}))
        bets = [Bet(position=position, stake=9) for position in ("voisins", "red", "1-2", "3-4")]
        return table, [
            engine.describe_table(table),
            engine.list_catalog(),
            engine.validate_bets(ValidateBetsRequest(table, bets)),
            engine.settle_spin(SettleSpinRequest(table, "0", bets, on_invalid="return")),
        ]

    table, first = ask()
    expected = msgspec.json.encode(first)
    spoil([table, first])

    assert msgspec.json.encode(ask()[1]) == expected


def test_a_stream_of_different_tables_does_not_pile_up():
    def count():
        gc.collect()
        return sum(type(each) is CompiledTable for each in gc.get_objects())

    engine, others = Engine(), count()
    for number in range(1, 3000):
        table = Table("american", payouts={"line": f"1:{number}"}, limits=Limits(max=number))
        engine.settle_spin(SettleSpinRequest(table, "1"))

    assert 1000 < count() - others < 3000


@pytest.mark.parametrize("name", ["european", "american", "triple-zero"])
def test_every_pocket_is_drawn_equally_often(name):
    table, each = Table(name), 1000
    pockets = GAMES[name].pockets

    drawn = Counter(ENGINE.draw_spin(table).spin for _ in range(each * len(pockets)))

    assert set(drawn) == set(pockets)
    # The secure generator cannot be seeded. With 38 degrees of freedom, chance passes 125 less than once in
    # 10**10 runs.
    assert sum((count - each) ** 2 / each for count in drawn.values()) < 125


@pytest.mark.parametrize("door", ["rest", "grpc"])
def test_a_drawn_spin_settles(doors, door):
    drawn = getattr(doors, door).call("DrawSpin", {"table": {"rule_set": "triple-zero"}})
    answer = doors.settle("triple-zero", drawn["spin"], [{"position": drawn["spin"], "stake": 1}])
    assert (answer["color"], answer["totals"]["payout"]) == (drawn["color"], 36)
