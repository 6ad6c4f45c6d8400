"""Random wheels, felts, prices and limits, with repeats, shared boosts and two balls, against the model."""

from collections import Counter
from fractions import Fraction
from random import Random

import pytest
import tomlkit
from msgspec import convert

from croupier import RuleFileError, SettleSpinRequest, Table
from croupier.game.round.exposure import gains_by_spin, played_bets
from croupier.game.round.settle import read_round
from croupier.game.table.edge import deviation
from tests.support.cases import InProcess, as_the_model_answers, catalog_with, doors_with
from tests.support.own_games import OwnGame
from tests.support.plain_digest import digest_of
from tests.support.plain_draw import seeded_draw
from tests.support.plain_round import PlainRound, gain_in
from tests.support.plain_table import INSIDE, OUTSIDE, odds_in, odds_text

ALL_GAMES = [OwnGame(number) for number in range(25, 73)]
GAMES = [own for own in ALL_GAMES if own.felt.is_legal]
ROUNDS = 8
WINDOW = {"closed_at_ms": 1}
every_game = pytest.mark.parametrize("own", GAMES, ids=lambda own: own.name)


def files_of(games):
    return {own.name: tomlkit.dumps(own.as_file()) for own in games}


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    return InProcess(catalog_with(tmp_path_factory.mktemp("rules"), files_of(GAMES)))


def table_of(own, **overrides):
    return {"rule_set": own.name, "allow_player_edge": True, **overrides}


def test_the_games_have_every_kind_of_spot_and_every_combination():
    games = [own.game for own in GAMES]

    def has_a_prisoner(game):
        return game.zero_rule == "prison" and any(map(game.can_be_spared, game.spots))

    assert {kind for game in games for kind, _ in game.spots.values()} == {*INSIDE, *OUTSIDE}
    for has_repeats in False, True:
        some = [game for game in games if (len(game.layout.clockwise) > len(game.pockets)) == has_repeats]
        assert any(game.balls == 2 and "twins" in game.spots for game in some)
        assert any(game.boosted_kinds and game.boost_plan for game in some)
        assert any(map(has_a_prisoner, some))


def test_a_felt_with_a_hidden_pocket_or_two_spots_alike_is_refused(tmp_path):
    illegal = [own for own in ALL_GAMES if own not in GAMES]

    with pytest.raises(RuleFileError) as raised:
        catalog_with(tmp_path, files_of(illegal))

    assert len(raised.value.mistakes) == len(illegal)
    assert all("the same pockets" in each or "Rails cover" in each for each in raised.value.mistakes)


@every_game
def test_points(engine, own):
    felt, described = own.felt, engine.describe(table_of(own))
    points = [{"point": {"x": x, "y": y}, "stake": 1} for x, y in felt.chips]

    checks = engine.validate(table_of(own), points)["checks"]

    assert [check["position"] for check in checks] == [
        spot[0] if spot else "" for spot in felt.chips.values()
    ]
    reachable = {spot[0] for spot in felt.chips.values() if spot}
    for spot in described["spots"]:
        made = {felt.spot_at(point["x"], point["y"])[0] for point in spot["points"]}
        assert made == {spot["position"]} & reachable


@every_game
def test_description(engine, own):
    game, described = own.game, engine.describe(table_of(own))

    found = {spot["position"]: spot | {"points": None} for spot in described["spots"]}
    assert found == {position: game.described_spot(position) | {"points": None} for position in game.spots}
    assert described["wheel"] == [
        {"pocket": pocket, "color": game.layout.color_of(pocket)} for pocket in game.layout.from_the_top
    ]
    assert (described["max_total_stake"], described["rules_digest"]) == (
        game.max_total_stake,
        digest_of(game),
    )
    favours_the_player = any(spot["house_edge"].startswith("-") for spot in described["spots"])
    assert ("violations" in engine.describe(own.name)) == favours_the_player


@every_game
def test_edges_near_fair(engine, own):
    """Random prices nearly always favour the player somewhere, so this offers one kind at a time."""
    for kind in {kind for kind, _ in own.game.spots.values()} & {"split", "even_money", "special"}:
        offers = {each: each in (kind, "straight") for each in INSIDE + OUTSIDE}
        prices = {position: "1:9" for position, (each, _) in own.game.spots.items() if each == "straight"}
        table = {"rule_set": own.name, "rules": {"offers": offers}, "position_payouts": prices}
        game = own.game.overridden(table)

        answer = engine.describe(table)

        if any(game.mean_return(position) > 1 for position in game.spots):
            assert answer["violations"][0]["reason"] == "PLAYER_EDGE"
        else:
            assert answer["rules_digest"] == digest_of(game)


@every_game
def test_deviations(engine, own):
    game, table = own.game, engine.tables.find(Table(own.name, allow_player_edge=True))
    for spot in table.spots():
        variance = game.mean_return(spot.position, power=2) - game.mean_return(spot.position) ** 2
        assert deviation(table.wagers[spot]) ** 2 == pytest.approx(variance)


@every_game
def test_the_chance_of_every_spin_and_boost(engine, own):
    game, table = own.game, engine.tables.find(Table(own.name, allow_player_edge=True))
    expected = Counter()
    for spin, ways in game.spins.items():
        for boost, chance in game.boost_chances.items():
            expected[*sorted(spin.split("+")), odds_in(boost)] += chance * Fraction(ways, game.spins.total())

    assert {(*sorted(spin.pockets), spin.boost): chance for spin, chance in table.every_draw()} == expected


@every_game
def test_seeded_draws(engine, own):
    for nonce in range(12):
        seeds = {"server_seed": own.name * 3, "client_seed": "Zoë" * (nonce % 2), "nonce": nonce}

        drawn = engine.call("DrawSpin", {"table": table_of(own), "seeds": seeds})

        spin, boosts = seeded_draw(own.game, **seeds)
        color = own.game.layout.color_of(spin) if own.game.balls == 1 else None
        assert (drawn["spin"], drawn["boosts"], drawn.get("color")) == (spin, boosts, color)


@every_game
def test_the_families_of_announced_bets(engine, own):
    table = table_of(own, rules={"rounding": "down"})
    game, names = own.game.overridden(table), [f"finale-{digit}" for digit in range(10)]
    for pocket in game.pockets[-3:]:
        names += [f"complete-{pocket}", *(f"neighbours-{pocket}-{reach}" for reach in range(1, 10))]
    bets = [{"player": "", "position": name, "stake": sum(game.chips(name).values()) or 1} for name in names]

    results = engine.settle(table, next(iter(game.spins)), bets, on_invalid="return")["results"]

    for name, reason, result in zip(names, PlainRound(game, bets).reasons, results, strict=True):
        if reason:
            assert result["violation"]["reason"] == reason
        else:
            assert {chip["position"]: chip["stake"] for chip in result["chips"]} == game.chips(name)


def random_round(dice, own):
    """A table with limits, its game, new bets and carried ones."""

    def some(**fields):
        return {name: dice.choice(values) for name, values in fields.items() if dice.random() < 0.45}

    limits = some(min=[2, 6], max=[12, 36, 120], inside_min=[6, 24], total_min=[12, 40], total_max=[40, 150])
    limits |= some(step=[2, 3]) | some(max_win=[1, 50, 400]) | some(max_win=[20, 150])
    limits["by_kind"] = {kind: some(min=[1, 12], max=[12, 60]) for kind in dice.sample(INSIDE + OUTSIDE, 4)}
    table = table_of(own, limits=limits) if dice.random() < 0.75 else table_of(own)
    game = own.game.overridden(table)
    spared = [position for position in game.spots if game.can_be_spared(position)]
    announced = ["medley", f"neighbours-{game.pockets[0]}-1"]
    legal = dice.choices([*game.spots], k=4) + dice.sample(spared, min(2, len(spared)))
    legal += [position for position in game.layout.same_pocket if position in game.spots]
    for position in announced if game.is_offered("announced") else ():
        legal += (
            [position] if game.chips(position) and game.chips(position).keys() <= game.spots.keys() else []
        )

    def bet(positions):
        position = dice.choice(positions)
        stake = (sum(game.chips(position).values()) or 1) * dice.choice([1, 3, 6, 6, 6, 12, 12, 30])
        return {"player": dice.choice(["ann", "ann", "bob", ""]), "position": position, "stake": stake}

    carried = [bet(legal) for _ in range(dice.choice([0, 1, 4]))]
    for each in carried:
        is_prisoner = game.zero_rule == "prison" and each["position"] in spared
        each["prison_depth"] = dice.randint(0, game.max_prison_depth) if is_prisoner else 0
    bets = [
        bet([*legal * 4, *announced, "nowhere", dice.choice([*game.layout.spots])])
        | {"free": dice.random() < 0.25, "placed_at_ms": int(dice.random() < 0.1)}
        for _ in range(dice.randint(1, 12))
    ]
    return table, game, bets, carried


def random_boosts(dice, game):
    if plan := game.boost_plan:
        boosted = dice.sample(game.pockets, int(dice.choice(list(plan["counts"]))))
        return {pocket: dice.choice(list(plan["odds"])) for pocket in boosted}
    boosted = [pocket for pocket in game.pockets if game.max_boost and dice.random() < 0.5]
    return {pocket: odds_text(Fraction(dice.randint(60, 121), 2)) for pocket in boosted}


@every_game
def test_settlement(engine, own):
    dice = Random(own.name)
    for _ in range(ROUNDS):
        table, game, bets, carried = random_round(dice, own)
        covered = [each for bet in bets for each in game.spots.get(bet["position"], ("", ()))[1]]
        likely = [each for each in (covered, covered, game.pockets, game.layout.zeros) if each]
        balls = dice.choice([dice.choice(likely), dice.choice(likely), [dice.choice(game.pockets)]])
        spin, boosts = "+".join(dice.choices(balls, k=game.balls)), random_boosts(dice, game)
        if dice.random() < 0.2:
            spin = dice.choice(["no-spin", "void"])
            carried = [bet | {"surrender": dice.random() < bet["prison_depth"] / 3} for bet in carried]

        answer = engine.settle(
            table, spin, bets, carried=carried, window=WINDOW, boosts=boosts, on_invalid="return"
        )

        assert answer["rules_digest"] == digest_of(game)
        expected = PlainRound(game, bets, carried).settlement(spin, boosts.get(spin))
        assert as_the_model_answers(answer) == expected


@every_game
def test_validation(engine, own):
    dice = Random(f"{own.name} validated")
    for _ in range(ROUNDS):
        (table, game, bets, carried), is_open = random_round(dice, own), dice.random() < 0.3

        answer = engine.validate(table, bets, carried=carried, window=WINDOW, open=is_open)

        assert as_the_model_answers(answer) == PlainRound(game, bets, carried, is_open).validation()


@every_game
def test_the_houses_gain_under_every_spin(engine, own):
    dice = Random(f"{own.name} gains")
    for _ in range(ROUNDS // 2):
        table, game, bets, carried = random_round(dice, own)
        boosts, model = random_boosts(dice, game), PlainRound(game, bets, carried)
        fields = {"table": table, "spin": next(iter(game.spins)), "bets": bets, "carried": carried}
        fields |= {"window": WINDOW, "boosts": boosts, "on_invalid": "return"}
        request = convert(fields, SettleSpinRequest)
        compiled = engine.tables.find(request.table)

        round_, spins = read_round(compiled, request), compiled.spins

        answers = [model.settlement(spin.text, boosts.get(spin.text)) for spin in spins.all]
        bets = played_bets(round_)
        assert gains_by_spin(compiled, bets, round_.boosts) == [
            gain_in(answer["totals"]) for answer in answers
        ]
        for at, player in enumerate(answers[0]["players"]):
            theirs = [each for each in bets if (each[0].player or "") == player["player"]]
            gains = [gain_in(answer["players"][at]) for answer in answers]
            assert gains_by_spin(compiled, theirs, round_.boosts) == gains


def test_both_doors_give_the_same_answers(tmp_path):
    with doors_with(tmp_path, files_of(GAMES[:6])) as doors:
        for own in GAMES[:6]:
            test_description(doors, own)
            test_settlement(doors, own)
            test_validation(doors, own)
