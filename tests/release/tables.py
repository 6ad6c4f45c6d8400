"""Seeded random tables, with every override, and now and then a mistake."""

from random import Random

RULE_SETS = {
    "american": "double",
    "milton-bradley-1939": "double",
    "atlantic-city": "double",
    "european": "single",
    "french": "single",
    "en-prison": "single",
    "triple-zero": "triple",
}
PAYOUT_TABLES = ["standard", "milton-bradley-1939", "multiplier"]
ADDED_PAYOUT_TABLES = ["multiplier-drawn", "multiplier-drawn", "mini"]
# The names in the rule files that the latest release came with begin so.
EXAMPLES = ("example.", "test.")
ZEROS = {"single": ["0"], "double": ["0", "00"], "triple": ["0", "00", "000"]}
EVEN_MONEY = ["red", "black", "odd", "even", "low", "high"]
PRICES = {
    "straight": 35,
    "split": 17,
    "zero_split": 17,
    "street": 11,
    "trio": 11,
    "corner": 8,
    "basket": 6,
    "line": 5,
    "dozen": 2,
    "column": 2,
    "double_dozen": 0.5,
    "double_column": 0.5,
    "even_money": 1,
}
BAD_ODDS = [
    "35",
    "35-1",
    "0:1",
    "1:0",
    "-1:1",
    "1,5:1",
    "100001:1",
    "1:100001",
    "",
    "3:2:1",
    " 2 : 1 ",
    "02:1",
]


class Dice(Random):
    """`has_additions` lets the generators use what was added after the first release."""

    def __init__(self, seed, has_additions):
        super().__init__(seed)
        self.has_additions = has_additions

    def chance(self, probability):
        return self.random() < probability

    def few(self, items, most):
        return self.sample(list(items), self.randint(0, min(most, len(items))))

    def some(self, probability, **fields):
        return {name: value for name, value in fields.items() if self.chance(probability)}

    def additions(self, probability, **fields):
        return self.some(probability, **fields) if self.has_additions else {}


def price(dice, kind):
    """Odds near the usual ones, mostly shorter, and often neither whole nor in lowest terms."""
    stake = dice.choice([1, 1, 2, 3, 4, 10, 100])
    share = dice.uniform(1, 1.2) if dice.chance(0.08) else dice.choice([1, dice.uniform(0.6, 1)])
    return f"{max(1, int(PRICES[kind] * stake * share))}:{stake}"


def rules(dice):
    return dice.some(
        0.45,
        zero_rule=dice.choice(["lose", "half", "prison", "prison"]),
        max_prison_depth=dice.choice([1, 2, 3, 10] if dice.has_additions else [1, 2, 3]),
        prison_overflow=dice.choice(["stay", "lose"]),
        prison_win=dice.choice(["release", "pay"]),
        late_bets=dice.choice(["forfeit", "return"]),
        rounding=dice.choice(["down", "refuse"]),
        offers={kind: dice.chance(0.5) for kind in dice.few(PRICES, 4)}
        | dice.some(0.6, announced=dice.chance(0.85))
        | dice.additions(0.1, special=dice.chance(0.5)),
    )


def limits(dice):
    def bounds():
        return dice.some(0.55, min=dice.choice([1, 2, 5, 10, 25]), max=dice.choice([20, 50, 100, 360, 5000]))

    by_kind = {kind: bounds() for kind in dice.few(PRICES, 5)}
    return (
        bounds()
        | dice.some(0.45, inside_min=dice.choice([1, 10, 50, 400]), by_kind=by_kind)
        | dice.additions(0.2, total_min=dice.choice([5, 100]), total_max=dice.choice([400, 3000]))
        | dice.additions(0.15, step=dice.choice([1, 2, 5]))
        | dice.additions(0.6, max_win=dice.choice([1, 30, 100, 1000, 10_000]))
    )


def table(dice, rule_sets, payout_tables=None):
    usual = PAYOUT_TABLES + ADDED_PAYOUT_TABLES * dice.has_additions
    overrides = dice.some(
        dice.choice([0, 0.4, 0.4, 0.7]),
        payout_table=dice.choice(payout_tables or usual),
        rules=rules(dice),
        payouts={kind: price(dice, kind) for kind in dice.few(PRICES, 5)},
        max_boost=dice.choice(["50:1", "500:1", "999:2", "5000:1"]),
        limits=limits(dice),
    )
    return {"rule_set": dice.choice(rule_sets), **overrides} | dice.some(
        0.7, allow_player_edge=dice.chance(0.9)
    )


def mistake(dice):
    """Fields to lay over a table. Nearly all of them get it refused."""
    kind, stranger = dice.choice(list(PRICES)), dice.choice(["splits", "announced", "Straight", "", "a.b\n"])
    bound = dice.choice(["min", "max"])
    if dice.has_additions and dice.chance(0.3):
        return _mistake_in_an_addition(dice)
    return dice.choice(
        [
            {"rule_set": dice.choice(["", "europe", "French", "x" * 128, "x" * 129])},
            {"payout_table": dice.choice(["", "usual", "french", "x" * 129])},
            {"rules": {"max_prison_depth": dice.choice([-1, 0, 11, 100])}},
            {"rules": {"offers": {stranger: True, "zz": False} if dice.chance(0.3) else {stranger: True}}},
            {"rules": {"offers": dict.fromkeys(PRICES, False)}},
            {"payouts": {stranger: "2:1"}},
            {"payouts": {each: dice.choice(BAD_ODDS) for each in dice.sample(list(PRICES), 2)}},
            {"payouts": {kind: "350:1"}, "allow_player_edge": dice.chance(0.3)},
            {"payout_table": "multiplier", "payouts": {"straight": "600:1"}},
            {"max_boost": dice.choice([*BAD_ODDS, "10:1", "10:1", "35:1"])},
            {"limits": {dice.choice([bound, "inside_min"]): dice.choice([0, -5, 2**62])}},
            {"limits": {"min": 10, "max": dice.choice([9, 10])}},
            {"limits": {"min": 10, "max": 20, "by_kind": {kind: {bound: dice.choice([0, 9, 21])}}}},
            {"limits": {"by_kind": {"split": {"min": 10}, "zero_split": {"max": 5}}}},
            {"limits": {"by_kind": {stranger: {"max": 5}}}},
            {"expect_digest": dice.choice(["", "sha256:" + "0" * 64, "x" * 200])},
        ]
    )


def _mistake_in_an_addition(dice):
    return dice.choice(
        [
            {
                "limits": {
                    dice.choice(["total_min", "total_max", "step", "max_win"]): dice.choice([0, -1, 2**62])
                }
            },
            {"limits": {"total_max": 10, dice.choice(["min", "inside_min", "total_min"]): 11}},
            {"position_payouts": {dice.choice(["3-4", "voisins", "green", ""]): "2:1"}},
            {"position_payouts": {"17-20": "2:1", "20-17": "3:1"}},
            {"position_payouts": {"1": dice.choice([*BAD_ODDS, "350:1"])}, "allow_player_edge": False},
            {"payout_table": "multiplier-drawn", "max_boost": "100:1"},
            {"payout_table": "multiplier-drawn", "position_payouts": {"1": dice.choice(["60:1", "600:1"])}},
        ]
    )
