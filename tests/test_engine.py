import gc
from collections import Counter

import pytest

from croupier.api.requests import DrawSpinRequest, Limits, SettleSpinRequest, Table
from croupier.engine import CACHED_TABLES, Engine
from croupier.game.catalog import load_catalog
from croupier.game.table import CompiledTable
from tests.support.sheets import GAMES


def compiled_tables():
    gc.collect()
    return {each for each in gc.get_objects() if type(each) is CompiledTable}


def test_a_stream_of_different_tables_neither_piles_up_nor_evicts_a_preset():
    engine, others = Engine(load_catalog()), compiled_tables()
    engine.settle_spin(SettleSpinRequest(Table("american"), "1"))
    (preset,) = compiled_tables() - others

    for maximum in range(1, 3 * CACHED_TABLES):
        engine.settle_spin(SettleSpinRequest(Table("american", limits=Limits(max=maximum)), "1"))
    engine.settle_spin(SettleSpinRequest(Table("american"), "1"))

    kept = compiled_tables() - others
    assert len(kept) == CACHED_TABLES + 1
    assert {table for table in kept if table.limits is None} == {preset}


@pytest.mark.parametrize("name", ["european", "american", "triple-zero"])
def test_every_pocket_is_drawn_equally_often(name):
    engine, request, each = Engine(load_catalog()), DrawSpinRequest(Table(name)), 1000
    pockets = GAMES[name].pockets

    drawn = Counter(engine.draw_spin(request).spin for _ in range(each * len(pockets)))

    assert set(drawn) == set(pockets)
    # The secure generator cannot be seeded. With 38 degrees of freedom, chance passes 125 less than once in
    # 10**10 runs.
    assert sum((count - each) ** 2 / each for count in drawn.values()) < 125


@pytest.mark.parametrize("door", ["rest", "grpc"])
def test_a_drawn_spin_settles(doors, door):
    drawn = getattr(doors, door).call("DrawSpin", {"table": {"rule_set": "triple-zero"}})
    answer = doors.settle("triple-zero", drawn["spin"], [{"position": drawn["spin"], "stake": 1}])
    assert (answer["color"], answer["totals"]["payout"]) == (drawn["color"], 36)
