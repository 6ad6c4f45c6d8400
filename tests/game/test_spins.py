"""What tells spins apart, and players, and which spots a boost reaches."""

import pytest

from croupier import (
    Bet,
    CarriedBet,
    Engine,
    Limits,
    RefusedError,
    SettleSpinRequest,
    Table,
    ValidateBetsRequest,
)
from tests.support.cases import catalog_with


def spins_at(engine, name):
    return engine.tables.find(Table(name)).spins


def test_a_spins_key_is_the_same_in_any_order_of_the_balls(engine):
    spins = spins_at(engine, "example.two-balls")
    assert [spins.read(text).key for text in ("5+3", "3+5", "void")] == ["3+5", "3+5", "void"]


def test_only_wheels_with_the_same_chances_are_identical(engine):
    names = "european", "french", "example.two-balls", "test.segments", "test.pairs"
    identities = [spins_at(engine, name).identity for name in names]
    assert [identities.index(each) for each in identities] == [0, 0, 2, 3, 4]


def test_a_boost_reaches_only_the_kinds_that_share_it(engine):
    table = engine.tables.find(Table("test.sharing"))
    kinds = {spot.kind for spot in table.spots() if table.wagers[spot].takes_boosts}
    assert kinds == {"straight", "split", "street", "basket"}


def test_the_catalog_lists_shared_boosts_and_the_prices_for_both_balls(engine):
    tables = {each["name"]: each for each in engine.call("ListCatalog", {})["payout_tables"]}
    assert tables["test.sharing"]["boosted_kinds"] == ["split", "street", "basket"]
    assert tables["example.two-balls"]["both_payouts"]["straight"] == "34:1"


def test_a_description_lists_the_spots_on_offer_that_a_zero_spares(tmp_path):
    rules = 'name = "a.b"\nextends = "french"\nspares = { 0 = "all" }\n'
    rules += "offers = { split = false, announced = false }"
    engine = Engine(catalog_with(tmp_path, {"a": f"[rule_set]\n{rules}"}))
    (spare,) = engine.describe_table(Table("a.b", allow_player_edge=True)).spares
    assert {"17", "17-20", "red"}.intersection(spare.positions) == {"17", "red"}


def test_a_player_with_only_a_carried_bet_may_have_the_largest_total_stake(engine):
    most = engine.engine.describe_table(Table("european")).max_total_stake

    def payout_on(stake):
        carried = [CarriedBet(position="17", stake=stake, prison_depth=0)]
        return engine.engine.settle_spin(
            SettleSpinRequest(Table("european"), "17", [], carried)
        ).totals.payout

    assert payout_on(most) == 36 * most
    with pytest.raises(RefusedError, match="larger unit"):
        payout_on(most + 1)


def test_the_unnamed_player_is_nobody_else(engine):
    """Each of two players may win the cap of 100. `XXXX` is the text that mutation testing puts for none."""
    table = Table("european", limits=Limits(max=10, total_max=20, max_win=100))
    bets = [Bet(id="1", player=player, position="17", stake=10) for player in (None, "XXXX")]
    carried = [
        CarriedBet(player=player, position="black", stake=10, prison_depth=0) for player in (None, "XXXX")
    ]

    verdict = engine.engine.validate_bets(ValidateBetsRequest(table, bets, carried))
    answer = engine.engine.settle_spin(SettleSpinRequest(table, "17", bets, carried))

    assert (verdict.valid, max(each.payout for each in verdict.exposure)) == (True, 240)
    assert [(each.player, each.payout) for each in answer.players] == [("", 120), ("XXXX", 120)]
