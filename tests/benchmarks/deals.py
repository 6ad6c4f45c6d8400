"""The rounds that the benchmark sends, each with the amounts that the rule sheets give."""

import random
from dataclasses import dataclass
from itertools import cycle, islice, product

from tests.benchmarks.games import AMERICAN, Game, read_odds

LIMITS = {"min": 1, "max": 100_000, "inside_min": 1, "by_kind": {"straight": {"max": 50_000}}}
# None of them binds, so that the amounts stay those of the rule sheets.
EVERY_LIMIT = LIMITS | {"total_min": 2, "total_max": 1_000_000, "step": 5, "max_win": 10_000_000}
ROUNDS_PER_BATCH = 1000
_RULES = {
    "zero_rule": ["lose", "half", "prison"],
    "max_prison_depth": [1, 2, 3],
    "prison_overflow": ["stay", "lose"],
    "prison_win": ["release", "pay"],
    "late_bets": ["forfeit", "return"],
    "offers": [
        dict(zip(["announced", "double_dozen", "double_column", "zero_split"], switches, strict=True))
        for switches in product([True, False], repeat=4)
    ],
}


@dataclass(frozen=True)
class Deal:
    game: Game
    request: dict
    payouts: list


def deal(count, game=AMERICAN, *, respell=False, chip=1, **overrides):
    """Bets drawn from all spots, with an id on each and ten for each player."""
    generator = random.Random(count)
    bets = [
        {
            "id": f"bet-{index}",
            "player": f"player-{index // 10}",
            "position": position,
            "stake": chip * generator.randint(1, 500),
        }
        for index, position in enumerate(generator.choices(list(game.spots), k=count))
    ]
    if prices := overrides.get("payouts"):
        game = Game.on_sheet(game.rule_set, **{kind: read_odds(text) for kind, text in prices.items()})
    payouts = [game.payout(bet, game.spin, game.boosts.get(game.spin[0])) for bet in bets]
    if respell:
        for bet in bets:
            position = bet["position"]
            bet["position"] = (
                ", ".join(reversed(game.spots[position][1])) if position[0].isdigit() else position.upper()
            )
    table = {"rule_set": game.rule_set, **overrides}
    request = {"table": table, "spin": "+".join(game.spin), "round_id": "round-1", "bets": bets}
    if game.boosts:
        request["boosts"] = {pocket: f"{odds}:1" for pocket, odds in game.boosts.items()}
    return Deal(game, request, payouts)


def in_rotation(tables):
    """A batch's worth of ten-bet rounds, which take turns at `tables`, each a set of overrides."""
    return [deal(10, **overrides) for overrides in islice(cycle(tables), ROUNDS_PER_BATCH)]


def limits(count, start):
    return [{"limits": LIMITS | {"max": 100_000 + number}} for number in range(start, start + count)]


def rules(count):
    every = [{"rules": dict(zip(_RULES, values, strict=True))} for values in product(*_RULES.values())]
    return random.Random(0).sample(every, count)


def payouts(count):
    every = product(range(3400, 3500), range(1690, 1700))
    chosen = random.Random(0).sample(list(every), count)
    return [
        {"payouts": {"straight": f"{straight}:100", "split": f"{split}:100"}} for straight, split in chosen
    ]
