"""Every bet under every spin, at every preset and example, against the model. See docs/testing.md."""

from itertools import product

import pytest

from croupier import load_catalog
from tests.support.cases import InProcess, as_the_model_answers
from tests.support.plain_round import PlainRound
from tests.support.server import ROOT
from tests.support.sheets import EVERY_GAME, table_named

ROUNDINGS = ["down", "refuse"]
SLOW = ["example.two-balls", "european with multiplier", "european with multiplier-drawn"]
QUICK_PRISONS = [
    ("en-prison", 1),
    ("milton-bradley-1939", 1),
    ("milton-bradley-1939", 3),
    ("multiple-prison", 10),
]
WITH_A_ZERO_RULE = [name for name, game in EVERY_GAME.items() if game.layout.zeros and game.balls == 1]


@pytest.fixture(scope="module")
def engine():
    return InProcess(load_catalog(ROOT / "docs/examples"))


def cases(*columns, quick):
    """Each combination. Those that are not `quick` are left to `make test-exhaustive`."""
    return [
        pytest.param(*row, marks=() if quick(*row) else pytest.mark.exhaustive) for row in product(*columns)
    ]


def table_and_game(name, **rules):
    table = table_named(name) | {"rules": rules, "allow_player_edge": True}
    return table, EVERY_GAME[name].overridden(table)


def each_for_a_player(bets):
    """So that no table's limits refuse one."""
    return [bet | {"player": str(number)} for number, bet in enumerate(bets)]


def boosts_of(game, spin):
    """None, and each of a plan's odds. With no plan: the least, the most, and one that no spot divides."""
    if not game.max_boost or spin not in game.pockets:
        return [None]
    if game.boost_plan:
        return [None, *game.boost_plan["odds"]]
    return [None, game.payouts["straight"], "197:2", game.max_boost]


def boosts_elsewhere(game, spin):
    """Boosts on other pockets, which must change nothing. A plan allows only a few."""
    others = [pocket for pocket in game.pockets if game.max_boost and pocket != spin]
    return dict.fromkeys(others[:4], "99:1") if game.boost_plan else dict.fromkeys(others, "77:1")


def assert_settled_as_by_the_model(engine, table, game, spins, bets, carried):
    model = PlainRound(game, bets, carried)
    bets = [{"placed_at_ms": 0} | bet for bet in bets]
    for spin in spins:
        for boost in boosts_of(game, spin):
            boosts = boosts_elsewhere(game, spin) | ({spin: boost} if boost else {})
            round_ = {"carried": carried, "boosts": boosts, "window": {"closed_at_ms": 1}}

            answer = engine.settle(table, spin, bets, on_invalid="return", **round_)

            found, expected = as_the_model_answers(answer), model.settlement(spin, boost)
            assert in_one_order(found) == in_one_order(expected), (spin, boost)


def in_one_order(answer):
    """No rule gives the order of a complete bet's chips."""
    for result in answer["results"] + answer["carried_results"]:
        if "chips" in result and result["position"].startswith("complete"):
            result["chips"].sort(key=lambda chip: chip["position"])
    return answer


def assert_every_form_is_settled_as_by_the_model(engine, table, game, positions):
    """Paid, free, late and carried. 7 a chip is whole at no half, and 2 is whole at every one."""
    bets, carried = [], []
    for position in positions:
        chips = game.chips(position)
        odd, even = ({"position": position, "stake": each * (sum(chips.values()) or 1)} for each in (7, 2))
        usual = even if game.rounding == "refuse" else odd
        bets += [odd, usual | {"free": True}, usual | {"placed_at_ms": 1}] + [even] * (usual is even)
        if chips and chips.keys() <= game.spots.keys():
            carried.append(odd | {"prison_depth": 0})
    spins = [*game.spins, "no-spin", "void"]
    assert_settled_as_by_the_model(
        engine, table, game, spins, each_for_a_player(bets), each_for_a_player(carried)
    )


def test_the_model_has_every_preset_and_example(engine):
    tables = [table_named(name) for name in EVERY_GAME]
    assert {table["rule_set"] for table in tables} == engine.engine.catalog.rule_sets.keys()
    assert {
        engine.describe(table)["payout_table"] for table in tables
    } == engine.engine.catalog.payout_tables.keys()


@pytest.mark.parametrize(
    ("name", "rounding"),
    cases(EVERY_GAME, ROUNDINGS, quick=lambda name, rounding: rounding == "down" and name not in SLOW),
)
def test_every_spot(engine, name, rounding):
    table, game = table_and_game(name, rounding=rounding)
    assert_every_form_is_settled_as_by_the_model(engine, table, game, game.layout.spots)


def test_every_spot_under_every_pair_of_balls(engine):
    table, game = table_and_game("example.two-balls")
    bets = [{"player": "", "position": position, "stake": 7} for position in game.spots]
    assert_settled_as_by_the_model(engine, table, game, game.spins, bets, [])


@pytest.mark.parametrize(
    ("name", "rounding"),
    cases(
        [name for name in EVERY_GAME if name != "mini"],
        ROUNDINGS,
        quick=lambda *case: case == ("french", "down"),
    ),
)
def test_every_announced_bet(engine, name, rounding):
    table, game = table_and_game(name, rounding=rounding, offers={"announced": True})
    positions = [*game.layout.sectors, *game.named_bets, *(f"finale-{digit}" for digit in range(10))]
    positions += [f"complete-{pocket}" for pocket in game.pockets]
    # Each pocket with one reach, and so each reach with several. `test_every_reach` has the other pairs.
    positions += [f"neighbours-{pocket}-{at % 9 + 1}" for at, pocket in enumerate(game.pockets)]
    assert_every_form_is_settled_as_by_the_model(engine, table, game, positions)


@pytest.mark.parametrize(
    "name", cases([name for name in EVERY_GAME if name != "mini"], quick=lambda _: False)
)
def test_every_reach(engine, name):
    table, game = table_and_game(name, offers={"announced": True})
    bets = [
        {"position": f"neighbours-{pocket}-{reach}", "stake": 7 * (2 * reach + 1)}
        for pocket in game.pockets
        for reach in range(1, 10)
    ]
    assert_settled_as_by_the_model(engine, table, game, game.spins, each_for_a_player(bets), [])


@pytest.mark.parametrize(
    ("name", "deepest", "overflow", "win"),
    cases(
        [name for name in WITH_A_ZERO_RULE if name != "mini"],
        range(1, 11),
        ["stay", "lose"],
        ["release", "pay"],
        quick=lambda name, deepest, *_: (name, deepest) in QUICK_PRISONS,
    ),
)
def test_every_prisoner(engine, name, deepest, overflow, win):
    rules = {
        "zero_rule": "prison",
        "max_prison_depth": deepest,
        "prison_overflow": overflow,
        "prison_win": win,
    }
    table, game = table_and_game(name, **rules)
    # Each halving of 1,023 is rounded.
    bets = [{"position": position, "stake": 1023} for position in game.spots if game.can_be_spared(position)]
    prisoners = each_for_a_player(bet | {"prison_depth": at + 1} for bet in bets for at in range(deepest))
    leavers = [each | {"surrender": True} for each in prisoners]

    assert_settled_as_by_the_model(engine, table, game, game.spins, each_for_a_player(bets), prisoners)
    assert_settled_as_by_the_model(engine, table, game, ["no-spin", "void"], [], prisoners + leavers)


@pytest.mark.parametrize(
    ("name", "zero_rule", "rounding"),
    cases(WITH_A_ZERO_RULE, ["lose", "half"], ROUNDINGS, quick=lambda *_: False),
)
def test_every_spot_under_another_zero_rule(engine, name, zero_rule, rounding):
    table, game = table_and_game(name, zero_rule=zero_rule, rounding=rounding)
    assert_every_form_is_settled_as_by_the_model(engine, table, game, game.layout.spots)


@pytest.mark.parametrize(
    ("name", "rounding"),
    cases(EVERY_GAME, ROUNDINGS, quick=lambda name, _: name in ("mini", "example.money-wheel")),
)
def test_every_spot_is_validated(engine, name, rounding):
    table, game = table_and_game(name, rounding=rounding)
    bets = each_for_a_player(
        {"position": each, "stake": stake} for each in game.layout.spots for stake in (7, 2)
    )

    assert as_the_model_answers(engine.validate(table, bets)) == PlainRound(game, bets).validation()


@pytest.mark.parametrize("name", cases(EVERY_GAME, quick=lambda name: name not in SLOW))
def test_every_spot_is_described(engine, name):
    table, game = table_and_game(name)

    described = engine.describe(table)

    found = {spot["position"]: spot | {"points": None} for spot in described["spots"]}
    assert found == {position: game.described_spot(position) | {"points": None} for position in game.spots}
    assert described["max_total_stake"] == game.max_total_stake
    assert [each["pocket"] for each in described["wheel"]] == game.layout.from_the_top
