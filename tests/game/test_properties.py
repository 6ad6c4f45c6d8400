"""What must hold on any table."""

from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.sheets import GAMES
from tests.support.strategies import slips, spins, tables

# Divisible by every denominator that the random odds can have, and by 2, so that nothing is rounded.
WHOLE_STAKE = 840


def on_every_pocket(doors, table, game, **round_):
    rounds = [{"table": table, "spin": pocket, **round_} for pocket in game.pockets]
    return [result["settlement"] for result in doors.rest.call("SettleBatch", {"rounds": rounds})["results"]]


@given(tables(), st.data())
def test_settlement_follows_the_rule_sheets(doors, table_and_game, data):
    table, game = table_and_game
    bets = data.draw(slips(game))
    depths = range(1, game.max_prison_depth + 1) if game.zero_rule == "prison" else []
    carried = [{"position": p, "stake": 9, "prison_depth": d} for p in ("red", "even") for d in (0, *depths)]

    for answer in on_every_pocket(doors, table, game, bets=bets, carried=carried):
        expected = [
            game.settle(bet["position"], bet["stake"], answer["spin"], bet.get("prison_depth", 0))
            for bet in carried + bets
        ]
        results = answer["carried_results"] + answer["results"]
        assert [(result["outcome"], result["payout"]) for result in results] == [
            fate[:2] for fate in expected
        ]
        assert [bet["prison_depth"] for bet in answer["carried"]] == [fate[2] for fate in expected if fate[2]]


@given(tables(), st.data())
def test_the_order_of_bets_changes_no_amount(doors, table_and_game, data):
    table, game = table_and_game
    bets, spin = data.draw(slips(game)), data.draw(spins(game))
    order = data.draw(st.permutations(range(len(bets))))

    first, second = doors.settle(table, spin, bets), doors.settle(table, spin, [bets[i] for i in order])

    assert second["results"] == [first["results"][i] for i in order]
    assert second["totals"] == first["totals"]


@given(tables(), st.data())
def test_splitting_a_round_by_player_changes_no_amount(doors, table_and_game, data):
    table, game = table_and_game
    table = table | {"limits": {"min": 100, "max": 1000, "inside_min": 500}}
    bets, spin = data.draw(slips(game, 30)), data.draw(spins(game))

    whole = doors.settle(table, spin, bets, on_invalid="return")

    def amounts(answer, player):
        return [(r["outcome"], r["payout"], r["held"]) for r in answer["results"] if r["player"] == player]

    for totals in whole["players"]:
        player = totals["player"]
        alone = doors.settle(
            table, spin, [bet for bet in bets if bet["player"] == player], on_invalid="return"
        )
        assert alone["players"] == [totals]
        assert amounts(alone, player) == amounts(whole, player)


@settings(max_examples=30)
@given(tables(), st.data())
def test_wallets_balance_against_the_house_over_many_spins(doors, table_and_game, data):
    table, game = table_and_game
    wallets, house, carried = Counter(), 0, []
    for _ in range(15):
        bets, spin = data.draw(slips(game, 5)), data.draw(spins(game))
        if spin in ("no-spin", "void"):
            carried = [
                bet | {"surrender": bet["prison_depth"] > 0 and data.draw(st.booleans())} for bet in carried
            ]
        for bet in bets:
            wallets[bet["player"]] -= bet["stake"]

        answer = doors.settle(table, spin, bets, carried=carried)

        for player in answer["players"]:
            wallets[player["player"]] += player["payout"]
        # From the results, while the wallets use the players' totals and the felt uses `carried`.
        house += sum(
            r["stake"] - r["payout"] - r["held"] for r in answer["results"] + answer["carried_results"]
        )
        carried = answer["carried"]
        assert wallets.total() + house + sum(bet["stake"] for bet in carried) == 0


@settings(max_examples=40)
@given(tables(), st.data())
def test_exposure_and_max_payout_are_what_settlement_pays(doors, table_and_game, data):
    table, game = table_and_game
    table = table | {"max_boost": "77:1", "rules": table["rules"] | {"offers": {"announced": True}}}
    bets = [
        *data.draw(slips(game)),
        {"position": "complete-17", "stake": 80},
        {"position": "3-4", "stake": 5},
    ]
    carried = [{"position": "red", "stake": 9, "prison_depth": int(game.zero_rule == "prison")}]

    verdict = doors.validate(table, bets, carried=carried)

    boosts = dict.fromkeys(game.pockets, "77:1")
    answers = on_every_pocket(doors, table, game, bets=bets[:-1], carried=carried, boosts=boosts)
    assert verdict["exposure"] == [{"pocket": a["spin"], "payout": a["totals"]["payout"]} for a in answers]
    best = [max(answer["results"][index]["payout"] for answer in answers) for index in range(len(bets) - 1)]
    assert [check["max_payout"] for check in verdict["checks"]] == [*best, 0]


def assert_edges_are_the_average_payout(doors, table, game):
    """Play every spot on every pocket, then every prisoner that is left, until next to nothing is held."""
    spots = doors.rest.call("DescribeTable", {"table": table})["spots"]
    playing = {(spot["position"], 0): Fraction(1) for spot in spots}
    returned, transitions = Counter(), {}
    while playing and max(playing.values()) > Fraction(1, 10**15):
        if unseen := [state for state in playing if state not in transitions]:
            carried = [{"position": p, "stake": WHOLE_STAKE, "prison_depth": depth} for p, depth in unseen]
            for answer in on_every_pocket(doors, table, game, carried=carried):
                held = iter(answer["carried"])
                for state, result in zip(unseen, answer["carried_results"], strict=True):
                    depth = next(held)["prison_depth"] if result["held"] else None
                    transitions.setdefault(state, Counter())[result["payout"], depth] += 1
        playing, played = Counter(), playing
        for state, chance in played.items():
            for (payout, depth), pockets in transitions[state].items():
                share = chance * Fraction(pockets, len(game.pockets))
                returned[state[0]] += share * Fraction(payout, WHOLE_STAKE)
                if depth:
                    playing[state[0], depth] += share
    for spot in spots:
        tolerance = Fraction(1, 10**12) if spot["kind"] == "even_money" and game.zero_rule == "prison" else 0
        assert abs(1 - returned[spot["position"]] - Fraction(spot["house_edge"])) <= tolerance, spot


@pytest.mark.parametrize("name", GAMES)
def test_a_presets_edge_is_the_average_of_what_it_pays(doors, name):
    assert_edges_are_the_average_payout(doors, {"rule_set": name}, GAMES[name])


@settings(max_examples=60)
@given(tables())
def test_any_tables_edge_is_the_average_of_what_it_pays(doors, table_and_game):
    assert_edges_are_the_average_payout(doors, *table_and_game)
