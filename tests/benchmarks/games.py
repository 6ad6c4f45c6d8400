"""The games that the benchmark plays, stated apart from the engine so that its answers can be checked."""

from fractions import Fraction
from itertools import combinations_with_replacement

from tests.support.sheets import GAMES


class Game:
    """`spots` maps a position to its kind and pockets, and `odds` maps a kind to what it wins on 1."""

    spin = ("17",)
    boosts = {}
    max_boost = None

    def __init__(self, rule_set, pockets, spots, odds):
        self.rule_set, self.pockets, self.spots, self.odds = rule_set, pockets, spots, odds

    @classmethod
    def on_sheet(cls, sheet, rule_set=None, **odds):
        game = GAMES[sheet]
        usual = {kind: read_odds(text) for kind, text in game.payouts.items()}
        return cls(rule_set or sheet, game.pockets, game.spots, usual | odds)

    def spins(self):
        return [(pocket,) for pocket in self.pockets]

    def payout(self, bet, spin, boost):
        """`boost` is the odds of the winning pocket, or None."""
        kind, pockets = self.spots[bet["position"]]
        balls = sum(ball in pockets for ball in spin)
        odds = self._odds(kind, len(pockets), balls, boost) if balls else None
        return 0 if odds is None else bet["stake"] + int(bet["stake"] * odds)

    def _odds(self, kind, size, balls, boost):
        return self.odds[kind]


class MoneyWheel(Game):
    spin = ("5",)

    def __init__(self):
        odds = {"1": 1, "2": 2, "5": 5, "10": 10, "20": 20, "joker": 40, "logo": 40}
        # Each pocket has its own price, so here it is its own kind.
        super().__init__("example.money-wheel", list(odds), {each: (each, [each]) for each in odds}, odds)


class SharedBoosts(Game):
    boosts = {"17": 499, "5": 49, "32": 99}
    max_boost = 500
    BOOSTED = {"straight": 29, "split": 14, "street": 9, "trio": 9, "corner": Fraction(13, 2), "line": 4}

    def _odds(self, kind, size, balls, boost):
        is_boosted = boost and kind in self.BOOSTED
        return max(self.odds[kind], Fraction(boost + 1, size) - 1) if is_boosted else self.odds[kind]


class TwoBalls(Game):
    spin = ("17", "5")
    _ONE = {"straight": 17, "split": 8, "street": 5, "trio": 5, "corner": Fraction(7, 2), "line": 2}
    _BOTH = {kind: 2 * odds for kind, odds in _ONE.items()} | {"dozen": 8, "column": 8, "even_money": 3}

    def spins(self):
        return list(combinations_with_replacement(self.pockets, 2))

    def _odds(self, kind, size, balls, boost):
        return (self._BOTH if balls == 2 else self._ONE).get(kind)


def read_odds(text):
    return Fraction(text.replace(":", "/"))


AMERICAN, EUROPEAN = Game.on_sheet("american"), Game.on_sheet("european")
EXAMPLES = [
    MoneyWheel(),
    SharedBoosts.on_sheet("european", "example.shared-boosts", **SharedBoosts.BOOSTED),
    TwoBalls.on_sheet("european", "example.two-balls"),
]
