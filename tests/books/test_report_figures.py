"""A report's figures, against a sum over every spin by a model that follows the manual's words."""

import random
from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache
from itertools import product, takewhile
from math import sqrt
from statistics import fmean, pstdev

import msgspec
import pytest

from croupier import SettleSpinRequest, Table
from tests.books.logs import Writer, engine_of, rows_of
from tests.support.sheets import GAMES

AMOUNTS = "stake", "free_stake", "carried_in", "payout", "held", "capped"
TABLES = [
    {"rule_set": "european"},
    {"rule_set": "french", "limits": {"max_win": 900}},
    {"rule_set": "multiple-prison", "rules": {"prison_win": "pay"}},
    {"rule_set": "milton-bradley-1939", "limits": {"max": 700}},
    {"rule_set": "european", "payout_table": "multiplier", "limits": {"max_win": 20_000}},
    {"rule_set": "mini", "payouts": {"straight": "21:2"}},
    {"rule_set": "example.house"},
    {"rule_set": "example.boule"},
    {"rule_set": "example.money-wheel"},
    {"rule_set": "example.shared-boosts", "limits": {"max_win": 20_000}},
    {"rule_set": "example.two-balls", "limits": {"max_win": 900}},
]


def every_spin(described):
    """Each spin that the wheel can give, with the number of ways in which it can."""
    segments = [each["pocket"] for each in described["wheel"]]
    return Counter("+".join(sorted(balls)) for balls in product(segments, repeat=described.get("balls") or 1))


def every_draw(described, spins):
    """Each spin with the odds to which a plan boosts it, or None, and the chance of both together."""
    boosts = {None: Fraction(1)}
    if plan := described.get("boost_plan"):
        counts, odds = plan["counts"], plan["odds"]
        mean_count = Fraction(sum(c["count"] * c["weight"] for c in counts), sum(c["weight"] for c in counts))
        boosted, total = mean_count / len(spins), sum(each["weight"] for each in odds)
        boosts = {None: 1 - boosted} | {each["odds"]: boosted * each["weight"] / total for each in odds}
    return {
        (spin, odds): chance * ways / spins.total()
        for spin, ways in spins.items()
        for odds, chance in boosts.items()
    }


def boosts_with(pocket, odds):
    """One boost, which is on another pocket if this one has none."""
    return {pocket: odds} if odds else {"2" if pocket == "1" else "1": "199:1"}


def random_request(rng, table, described, round_id, spin):
    spots = [spot["position"] for spot in described["spots"]]
    positions = [
        *rng.sample(spots, 4),
        *spots[-6:],
        *(each["position"] for each in described["named_bets"]),
        "3-4",
    ]

    def stake_of(player):
        return {"player": rng.choice([player, "ann", ""]), "stake": rng.choice([1, 7, 90, 360])}

    bets = [
        {
            **stake_of("bob"),
            "position": rng.choice(positions),
            "free": rng.random() < 0.2,
            "placed_at_ms": rng.randrange(9),
        }
        for _ in range(rng.randrange(6))
    ]
    depths = range(
        described["rules"]["max_prison_depth"] + 1 if described["rules"]["zero_rule"] == "prison" else 1
    )
    carried = [
        {
            **stake_of("cy"),
            "position": "red" if "red" in spots else spots[0],
            "prison_depth": rng.choice(depths),
        }
        for _ in range(rng.randrange(2))
    ]
    boosted = [spot["position"] for spot in described["spots"] if spot["kind"] == "straight"]
    boosts = dict.fromkeys(rng.sample(boosted, 5), "199:1") if "max_boost" in described else {}
    request = {
        "table": table,
        "round_id": round_id,
        "spin": spin,
        "bets": bets,
        "carried": carried,
        "boosts": boosts,
    }
    return request | {
        "window": {"closed_at_ms": 8},
        "on_invalid": "return",
        "omit_results": rng.random() < 0.5,
    }


def players_of(request, spin):
    answer = engine_of().settle_spin(msgspec.convert(request | {"spin": spin}, SettleSpinRequest))
    return {each.player: each for each in answer.players}


def gain_of(player):
    return player.stake + player.carried_in - player.payout - player.held


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    return history_in(tmp_path_factory.mktemp("history"))


def history_in(directory):
    log, settlements = played()
    log.save(directory)
    return directory, settlements


@cache
def played():
    """The log, and for each settlement its request, its chances, and its totals under each."""
    rng, log, settlements = random.Random(18), Writer(), []
    for number, table in enumerate(TABLES * 7):
        described = msgspec.to_builtins(engine_of().describe_table(msgspec.convert(table, Table)))
        spins = every_spin(described)
        spin = rng.choice([*list(spins)[:3], "void", "no-spin"])
        round_id = rng.choice(["", f"{table['rule_set']} {spin}"])
        request = random_request(rng, table, described, round_id, spin)
        for index, each in enumerate(request["bets"]):
            each["id"] = f"{number}-{index}"
        request["tags"] = {"number": str(number)}
        log.settle(**request)
        chances = every_draw(described, spins) if spin in spins else {(spin, None): 1}
        has_plan = "boost_plan" in described and spin in spins
        outcomes = {
            (each, odds): players_of(
                request | ({"boosts": boosts_with(each, odds)} if has_plan else {}), each
            )
            for each, odds in chances
        }
        settlements.append((request, chances, players_of(request, spin), outcomes))
    return log.stop(), settlements


def modelled(settlements, keys, only):
    """The report's rows, with the three last figures left out where they are absent."""
    sums, gains = defaultdict(Counter), defaultdict(lambda: defaultdict(Counter))
    for number, (request, chances, players, outcomes) in enumerate(settlements):
        spin, values = (
            request["spin"],
            {"round": request["round_id"], "rule_set": request["table"]["rule_set"]},
        )
        names = [name for name in players if only in (None, name)]
        is_by_player = "player" in keys or only is not None
        for group in [[name] for name in names] if is_by_player else [names]:
            row = tuple(group[0] if key == "player" else values[key] for key in keys)
            sums[row].update(settlements=1, bets=sum(bet["player"] in group for bet in request["bets"]))
            for name in group:
                sums[row].update({field: getattr(players[name], field) for field in AMOUNTS})
                sums[row]["gain"] += gain_of(players[name])
                shared = request["round_id"] or number, spin, frozenset(chances.items())
                gains[row][shared].update({each: gain_of(outcomes[each][name]) for each in chances})
    for row in sorted(sums):
        mean = variance = 0
        for (_, _, chances), gain in gains[row].items():
            total = sum(ways for _, ways in chances)
            one_mean = sum(gain[each] * Fraction(ways) / total for each, ways in chances)
            mean += one_mean
            variance += sum((gain[each] - one_mean) ** 2 * Fraction(ways) / total for each, ways in chances)
        figures = {name: sums[row][name] for name in ("settlements", "retries", "bets", *AMOUNTS, "gain")}
        inexact = {"expected_gain": float(mean), "deviation": sqrt(variance)}
        inexact |= {"z": (figures["gain"] - mean) / sqrt(variance)} if variance else {}
        inexact = {name: pytest.approx(value, rel=1e-10, abs=1e-9) for name, value in inexact.items()}
        yield dict(zip(keys, row, strict=True)) | figures | inexact


@pytest.mark.parametrize(
    ("keys", "player"),
    [
        (["rule_set"], None),
        (["round"], None),
        (["player", "round"], None),
        (["rule_set"], "bob"),
        (["round"], ""),
    ],
)
def test_the_figures_are_a_sum_over_every_spin(history, keys, player):
    directory, settlements = history
    flags = [f"--by={key}" for key in keys] + ([] if player is None else [f"--player={player}"])
    rows = rows_of(directory, "--partial", *flags)  # The carried bets are made up.
    expected = list(modelled(settlements, keys, player))
    assert [{name: row[name] for name in takewhile("corrections".__ne__, row)} for row in rows] == expected


@pytest.mark.parametrize("name", GAMES)
def test_the_figures_follow_the_rule_sheets(tmp_path, name):
    """Here the amounts, too, come from a model and not from the game."""
    game, rng, log = GAMES[name], random.Random(name), Writer()
    bets = [
        {"position": spot, "stake": rng.randrange(1, 99)}
        for spot in ("red", *rng.sample(list(game.spots), 20))
    ]
    log.settle("r", "0", bets, name)
    log.save(tmp_path)

    def gain(bet, pocket):
        _, payout, depth = game.settle(bet["position"], bet["stake"], pocket, 0)
        return 0 if depth else bet["stake"] - payout

    gains = [sum(gain(bet, pocket) for bet in bets) for pocket in game.pockets]
    (row,) = rows_of(tmp_path)
    assert (row["expected_gain"], row["deviation"]) == pytest.approx((fmean(gains), pstdev(gains)), rel=1e-10)
