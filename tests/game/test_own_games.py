"""Random wheels, felts, prices and limits, against plain enumeration and a plain second settlement."""

from collections import Counter
from fractions import Fraction
from math import ceil
from random import Random

import pytest
import tomlkit

from croupier.engine import RuleFileError, load_catalog
from tests.support import plain_round as plain
from tests.support.cases import doors_with
from tests.support.own_games import INSIDE, OUTSIDE, OwnGame, odds_text

ALL_GAMES = [OwnGame(number) for number in range(25, 60)]
GAMES = [game for game in ALL_GAMES if game.felt.is_legal]
ROUNDS = 8
every_game = pytest.mark.parametrize("game", GAMES, ids=lambda game: game.name)


@pytest.fixture(scope="module")
def doors(tmp_path_factory):
    files = {game.name: tomlkit.dumps(game.as_file()) for game in GAMES}
    with doors_with(tmp_path_factory.mktemp("rules"), files) as both:
        yield both


def table_of(game, **overrides):
    return {"rule_set": game.name, "allow_player_edge": True, **overrides}


def test_the_games_have_every_kind_of_spot():
    assert len(GAMES) > len(ALL_GAMES) / 2
    assert {kind for game in GAMES for kind, _ in game.felt.spots.values()} == {*INSIDE, *OUTSIDE}


def test_a_felt_with_a_hidden_pocket_or_two_spots_alike_is_refused(tmp_path):
    illegal = [game for game in ALL_GAMES if game not in GAMES]
    for game in illegal:
        (tmp_path / f"{game.name}.toml").write_text(tomlkit.dumps(game.as_file()))

    with pytest.raises(RuleFileError) as raised:
        load_catalog(tmp_path)

    assert len(raised.value.mistakes) == len(illegal)
    assert all("the same pockets" in each or "Rails cover" in each for each in raised.value.mistakes)


@every_game
def test_spots_and_points(doors, game):
    felt, described = game.felt, doors.describe(table_of(game))
    points = [{"point": {"x": x, "y": y}, "stake": 1} for x, y in felt.chips]

    checks = doors.rest.call("ValidateBets", {"table": table_of(game), "bets": points})["checks"]

    assert [check["position"] for check in checks] == [
        spot[0] if spot else "" for spot in felt.chips.values()
    ]
    assert {s["position"]: (s["kind"], tuple(s["pockets"])) for s in described["spots"]} == felt.spots
    reachable = {spot[0] for spot in felt.chips.values() if spot}
    for spot in described["spots"]:
        made = {felt.spot_at(point["x"], point["y"])[0] for point in spot["points"]}
        assert made == {spot["position"]} & reachable
    start = felt.clockwise.index(felt.zeros[0]) if felt.zeros else 0
    assert [(each["pocket"], each["color"]) for each in described["wheel"]] == [
        (pocket, "green" if pocket in felt.zeros else "red" if pocket in felt.red else "black")
        for pocket in felt.clockwise[start:] + felt.clockwise[:start]
    ]


def worth(game, position):
    """Of a stake of 1. Prisoners are played for 200 spins, after which next to none is left."""
    pockets, stake = game.felt.pockets, 6000
    boosted = sum(Fraction(count * weight, len(pockets)) for count, weight in game.boost_counts.items())
    boosted /= Fraction(sum(game.boost_counts.values()) or 1)
    boosts = {
        odds: boosted * weight / sum(game.boost_odds.values()) for odds, weight in game.boost_odds.items()
    }
    paid, moves, depths = Counter(), Counter(), [0]
    for depth in depths:
        bet = {"player": "", "position": position, "stake": stake, "prison_depth": depth}
        for pocket in pockets:
            for boost, chance in ({None: 1 - boosted} | boosts).items():
                (result,) = plain.results(game, {}, [], [], [bet], pocket, boost)
                paid[depth] += chance * result["payout"] / stake / len(pockets)
            if result["depth"]:
                moves[depth, result["depth"]] += 1 / len(pockets)
                depths += {result["depth"]} - {*depths}
    values = paid
    for _ in range(200 if moves else 0):
        values = {at: paid[at] + sum(moves[at, to] * values[to] for to in depths) for at in depths}
    return pytest.approx(values[0], rel=1e-12) if moves else values[0]


@every_game
def test_prices_and_edges(doors, game):
    described = doors.describe(table_of(game))

    for spot in described["spots"]:
        covered = len(spot["pockets"])
        assert spot["pays"] == odds_text(game.odds(spot["position"]))
        assert spot["odds_against"] == odds_text(Fraction(len(game.felt.pockets) - covered, covered))
        assert 1 - Fraction(spot["house_edge"]) == worth(game, spot["position"])
    longest = max([*map(game.odds, game.felt.spots), game.max_boost or 0])
    assert described["max_total_stake"] == (2**53 - 1) // max(2, ceil(longest + 1))
    favours_the_player = any(spot["house_edge"].startswith("-") for spot in described["spots"])
    assert ("violations" in doors.describe(game.name)) == favours_the_player


@every_game
def test_the_families_of_announced_bets(doors, game):
    felt = game.felt
    inside = {position: pockets for position, (kind, pockets) in felt.spots.items() if kind in INSIDE}
    numbers = [pocket for pocket in felt.pockets if pocket.isdigit() and pocket not in ("00", "000")]
    chips = {f"finale-{digit}": {n: 1 for n in numbers if n[-1] == str(digit)} for digit in range(10)}
    for pocket in felt.pockets[-3:]:
        chips[f"complete-{pocket}"] = {s: len(pockets) for s, pockets in inside.items() if pocket in pockets}
        for reach in range(1, 10):
            name = f"neighbours-{pocket}-{reach}"
            chips[name] = plain.chips_of(game, name) if 2 * reach < len(felt.pockets) else {}
    bets = [{"position": name, "stake": sum(spots.values()) or 1} for name, spots in chips.items()]
    table = table_of(game, rules={"rounding": "down"})

    results = doors.settle(table, felt.pockets[0], bets, on_invalid="return")["results"]

    for spots, result in zip(chips.values(), results, strict=True):
        if spots and game.offers_announced:
            assert {chip["position"]: chip["stake"] for chip in result["chips"]} == spots
        else:
            assert result["violation"]["reason"] == ("NOT_OFFERED" if spots else "UNKNOWN_POSITION")


def random_slips(dice, game):
    def some(**fields):
        return {name: dice.choice(values) for name, values in fields.items() if dice.random() < 0.45}

    limits = some(min=[2, 6], max=[12, 36, 120], inside_min=[6, 24], total_min=[12, 40], total_max=[40, 150])
    limits |= some(step=[2, 3]) | some(max_win=[1, 50, 400]) | some(max_win=[20, 150])
    limits["by_kind"] = {kind: some(min=[1, 12], max=[12, 60]) for kind in dice.sample(INSIDE + OUTSIDE, 4)}
    spared = sorted({position for positions in game.spares.values() for position in positions})
    announced = ["medley", f"neighbours-{game.felt.pockets[0]}-1"][: len(game.felt.pockets) - 1]
    legal = dice.choices([*game.felt.spots], k=4) + dice.sample(spared, min(2, len(spared)))
    legal += announced * game.offers_announced

    def bet(positions):
        position = dice.choice(positions)
        chips = sum(plain.chips_of(game, position).values()) if position != "nowhere" else 1
        stake = chips * dice.choice([1, 3, 6, 6, 6, 12, 12, 30])
        return {"player": dice.choice(["ann", "ann", "bob", ""]), "position": position, "stake": stake}

    carried = [bet(legal) for _ in range(dice.choice([0, 1, 4]))]
    for each in carried:
        is_prisoner = game.zero_rule == "prison" and each["position"] in spared
        each["prison_depth"] = dice.randint(0, game.deepest) if is_prisoner else 0
    bets = [
        bet([*legal * 4, *announced, "nowhere"])
        | {"free": dice.random() < 0.25, "placed_at_ms": int(dice.random() < 0.1)}
        for _ in range(dice.randint(1, 12))
    ]
    return limits, bets, carried


@every_game
def test_settlement(doors, game):
    dice = Random(game.name)
    for _ in range(ROUNDS):
        limits, bets, carried = random_slips(dice, game)
        covered = [p for bet in bets for p in game.felt.spots.get(bet["position"], ("", ()))[1]]
        spins = [covered, covered, game.felt.pockets, game.felt.zeros, ["no-spin", "void"]]
        spin = dice.choice(dice.choice([each for each in spins if each]))
        boost = game.max_boost and spin in game.felt.pockets and dice.choice([None, Fraction(91, 2)])
        reasons = plain.violations(game, limits, bets, carried)
        expected = plain.results(game, limits, bets, reasons, carried, spin, boost)
        old, new = expected[: len(carried)], expected[len(carried) :]

        answer = doors.settle(
            table_of(game, limits=limits),
            spin,
            bets,
            carried=carried,
            window={"closed_at_ms": 1},
            boosts={spin: odds_text(boost)} if boost else {},
            on_invalid="return",
        )

        for result, due in zip(answer["carried_results"] + answer["results"], expected, strict=True):
            stated = {key: value for key, value in result.items() if key not in ("id", "kind", "violation")}
            assert {"free": False, "capped": 0, "depth": due["depth"]} | stated == due
        assert [(each["position"], each["prison_depth"]) for each in answer["carried"]] == [
            (each["position"], each["depth"]) for each in expected if each["held"]
        ]
        assert answer["totals"] == plain.totals(old, new)
        assert answer["players"] == [
            {"player": player}
            | plain.totals(*([each for each in part if each["player"] == player] for part in (old, new)))
            for player in dict.fromkeys(bet["player"] for bet in bets + carried)
        ]


@every_game
def test_validation(doors, game):
    dice = Random(f"{game.name} validated")

    def paid(*slip):
        return [
            sum(result["payout"] for result in plain.results(game, limits, *slip, pocket, game.max_boost))
            for pocket in game.felt.pockets
        ]

    for _ in range(ROUNDS):
        (limits, bets, carried), is_open = random_slips(dice, game), dice.random() < 0.3
        reasons = plain.violations(game, limits, bets, carried, is_open)
        accepted = [bet for bet, reason in zip(bets, reasons, strict=True) if not reason]

        answer = doors.validate(
            table_of(game, limits=limits), bets, carried=carried, window={"closed_at_ms": 1}, open=is_open
        )

        assert [check.get("violation", {}).get("reason") for check in answer["checks"]] == reasons
        assert answer["valid"] == (not any(reasons))
        assert [check["max_payout"] for check in answer["checks"]] == [
            0 if reason else max(paid([bet], [None], [])) for bet, reason in zip(bets, reasons, strict=True)
        ]
        assert [(each["pocket"], each["payout"]) for each in answer["exposure"]] == list(
            zip(game.felt.pockets, paid(accepted, [None] * len(accepted), carried), strict=True)
        )
