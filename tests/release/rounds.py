"""Seeded random rounds, on tables as a release describes them."""

from tests.release import tables
from tests.release.positions import place

PLAYERS = ["", "ann", "bob", "Zoë 🎲", '"<\\>\n', "p" * 128]
# 2520 divides among the chips of most announced bets.
STAKES = [1, 2, 3, 5, 7, 10, 20, 25, 50, 99, 100, 360, 360, 2520, 10**9 + 7]
OPENED, CLOSED = 1_700_000_000_000, 1_700_000_030_000


def chain(pair, dice, table, length):
    """Rounds at one table, each with what the last one left there."""
    described = pair.ask_release("DescribeTable", {"table": table})
    if "violations" in described:
        described = pair.ask_release("DescribeTable", {"table": {"rule_set": "french"}})
    elif dice.chance(0.3):
        table = table | {"expect_digest": described["rules_digest"]}
    carried = _carried(dice, described)
    for _ in range(length):
        round_ = _round(dice, table, described, carried)
        yield round_
        carried = pair.ask_release("SettleSpin", round_).get("carried", carried)[-12:]


def mixed(pair, dice, count, spoilt):
    """Rounds at many tables. `spoilt` is the chance of a mistake that refuses the request."""
    for _ in range(count // 4):
        for round_ in chain(pair, dice, any_table(pair, dice), 4):
            yield spoil(dice, round_) if dice.chance(spoilt) else round_


def any_table(pair, dice):
    """A built-in table with overrides or, since rule files could state games, often an operator's own."""
    names = (pair.from_files if dice.has_additions and dice.chance(0.4) else pair.built_in)("rule_sets")
    return with_own_prices(pair, dice, tables.table(dice, names))


def with_own_prices(pair, dice, table):
    if not (dice.has_additions and dice.chance(0.3)):
        return table
    spots = pair.ask_release("DescribeTable", {"table": table}).get("spots", [])
    chosen = dice.few(spots, 2) + dice.few([each for each in spots if each["kind"] == "even_money"], 2)
    prices = {each["position"]: dice.choice([each["pays"], "1:2", "9:10", "5:1"]) for each in chosen}
    return table | {"position_payouts": prices}


def ordinary(pair, dice, table):
    """A round with a few bets that are on offer, and nothing else."""
    described = pair.ask_release("DescribeTable", {"table": table})
    if "violations" in described:
        return {"table": table}
    bets = [
        {**place(dice, described, 0), "stake": dice.choice(STAKES[:-1]), "player": dice.choice(PLAYERS[:2])}
        | dice.some(0.2, free=True)
        for _ in range(dice.choice([1, 4, 8]))
    ]
    return {"table": table, "bets": bets, "on_invalid": "return"}


def slip(round_):
    """The ValidateBets request for a round."""
    return {name: round_[name] for name in ("table", "bets", "carried", "window") if name in round_}


def draw(dice, table):
    seeds = {
        "server_seed": dice.randbytes(dice.choice([16, 20, 32])).hex(),
        "nonce": dice.choice([0, 1, dice.randrange(10**6), 2**53 - 1]),
    }
    return {"table": table, "seeds": seeds | dice.some(0.7, client_seed=dice.choice(PLAYERS))}


def _round(dice, table, described, carried):
    pockets = [each["pocket"] for each in described["wheel"]]
    zero = dice.choice([each["pocket"] for each in described["wheel"] if each["color"] == "green"] or pockets)
    spin = dice.choices([dice.choice(pockets), zero, "no-spin", "void"], [10, 7, 2, 1])[0]
    round_ = {"table": table, "spin": spin, "bets": _bets(dice, described)}
    round_ |= dice.some(0.5, round_id=dice.choice(["r-1", "tour n°2", "r" * 128]))
    round_ |= dice.some(0.85, on_invalid="return" if dice.chance(0.85) else "refuse")
    round_ |= dice.additions(0.05, omit_results=True)
    if carried:
        leaving = [spin not in pockets and bet["prison_depth"] and dice.chance(0.5) for bet in carried]
        round_["carried"] = [
            bet | {"surrender": True} if leaves else bet for bet, leaves in zip(carried, leaving, strict=True)
        ]
    if dice.chance(0.3):
        round_["window"] = dice.some(0.8, opened_at_ms=OPENED, closed_at_ms=CLOSED)
    for bet in round_["bets"]:
        if "window" in round_ or dice.chance(0.05):
            bet["placed_at_ms"] = dice.choice([0, OPENED - 1, OPENED, CLOSED - 1, CLOSED, *[OPENED + 9] * 7])
    if "max_boost" in described and dice.chance(0.7):
        odds = [described["max_boost"], described["payouts"].get("straight", "36:1"), "49:1", "149:3"]
        if "boost_plan" in described:
            odds = [each["odds"] for each in described["boost_plan"]["odds"]]
        boosted = [*dice.few(pockets, 4), spin if spin in pockets else zero]
        round_["boosts"] = {pocket: dice.choice(odds) for pocket in boosted}
    if spin in pockets and round_["bets"] and dice.chance(0.5):
        round_["bets"][0] |= {"position": dice.choice([spin, f"neighbours-{spin}-1"])}
        round_["bets"][0].pop("point", None)
    return round_


def _bets(dice, described):
    blunders, players = dice.choice([0, 0, 0.1, 0.5]), dice.sample(PLAYERS, dice.randint(1, 3))
    count = 300 if dice.chance(0.01) else dice.choice([0, 1, 2, 5, 10, 10, 20, 40])
    # Fewer places than bets, so that chips pile up against the limits.
    places = [place(dice, described, blunders) for _ in range(1 + count * 2 // 3)]
    return [
        {**dice.choice(places), "stake": dice.choice(STAKES)}
        | dice.some(0.8, id=f"b{number}", player=dice.choice(players))
        | dice.additions(0.15, free=True)
        for number in range(count)
    ]


def _carried(dice, described):
    """Bets as earlier rounds could have left them, so that deep prisons need no run of zeros."""
    rules, carried = described["rules"], []
    offered = [spot["position"] for spot in described["spots"]]
    spared = [each for spare in described["spares"] for each in spare["positions"] if each in offered]
    for number in range(dice.choice([0, 2, 6]) if offered else 0):
        is_prisoner = rules["zero_rule"] == "prison" and spared and dice.chance(0.7)
        carried.append(
            {
                "position": dice.choice(spared if is_prisoner else offered),
                "stake": dice.choice(STAKES),
                "prison_depth": dice.randint(1, rules["max_prison_depth"]) if is_prisoner else 0,
            }
            | dice.some(0.8, id=f"b{number}", player=dice.choice(PLAYERS))
        )
    return carried


def spoil(dice, round_):
    """The round with a mistake, or with several, which shows the order that they are found in."""
    for _ in range(dice.choice([1, 1, 1, 2, 3])):
        part = dice.choice(["table", "round", "bets", "carried"])
        if part == "table":
            round_ = round_ | {"table": round_["table"] | tables.mistake(dice)}
        elif part == "round":
            round_ = round_ | _round_mistake(dice)
        else:
            bets, at = round_.get(part, []), dice.randint(0, 3)
            added = _bet_mistake(dice) if part == "bets" else [_carried_mistake(dice)]
            round_ = round_ | {part: [*bets[:at], *added, *bets[at:]]}
    return round_


def _round_mistake(dice):
    return dice.choice(
        [
            {
                "spin": dice.choice(
                    ["", "37", "07", "00", "000", "red", "17+5", "VOID", "no_spin", "1 7", "1" * 300]
                )
            },
            {"round_id": "r" * 129},
            {"window": {"opened_at_ms": CLOSED, "closed_at_ms": dice.choice([OPENED, CLOSED])}},
            {"window": dice.some(0.5, closed_at_ms=CLOSED)},
            {"boosts": {dice.choice(["17", "37", "00", "red", ""]): "50:1"}},
            {"boosts": {"5": dice.choice([*tables.BAD_ODDS, "2:1", "4999:1"]), "17": "1:1"}},
        ]
    )


def _bet_mistake(dice):
    timed = {"placed_at_ms": OPENED}
    bet = {"position": "red", "stake": 10, **timed}
    return dice.choice(
        [
            [bet | {"stake": dice.choice([0, -1, 3 * 10**11, 2**52, 2**53, 2**63 - 1])}],
            [{"position": "red", **timed}],
            [{"stake": 10, **timed}],
            [bet | {"point": {"x": 250, "y": 150}}],
            [{"point": dice.some(0.4, x=250, y=1e300), "stake": 10, **timed}],
            [bet | {dice.choice(["id", "player"]): dice.choice("xé🎲") * dice.choice([128, 129])}],
            [bet | {"position": "red" + " " * dice.choice([253, 254])}],
            [bet | {"id": "twice"}, bet | {"id": "twice"} | dice.some(0.3, player="bob")],
            [bet | {"stake": 0}] * dice.choice([3, 120]),
        ]
    )


def _carried_mistake(dice):
    bet = {"position": "red", "stake": 10, "prison_depth": dice.randint(0, 1)}
    positions = ["", "17", "3-4", "rouge", "RED", "20-17", "green", "voisins", "dozen-1-2", "0-00", "x" * 257]
    return dice.choice(
        [
            bet | {"position": dice.choice(positions)},
            bet | {"position": dice.choice(["voisins", "neighbours-17-2"]), "prison_depth": 0},
            bet | {"prison_depth": dice.choice([-1, 1, 2, 3, 4])},
            bet | {"stake": dice.choice([0, -1, 2**52, 2**63 - 1])},
            bet | {"surrender": True},
            bet | {dice.choice(["id", "player"]): "x" * 129},
            {"position": "red", "stake": 10},
        ]
    )
