"""Roulette worked out a second time, by arithmetic on the numbers and with no code from the service.

The service derives spots from rectangles and settles from tables of fates. This lists the spots directly
and follows the rules row by row, so the two agree only if both are right.
"""

from dataclasses import dataclass, field, replace
from fractions import Fraction

RED = {1, 3, 5, 7, 9, 12, 14, 16, 18, 19, 21, 23, 25, 27, 30, 32, 34, 36}
NUMBERS = range(1, 37)
ZEROS = {"single": ["0"], "double": ["0", "00"], "triple": ["0", "00", "000"]}
STANDARD = {
    "straight": "35:1",
    "split": "17:1",
    "zero_split": "17:1",
    "street": "11:1",
    "trio": "11:1",
    "corner": "8:1",
    "basket": "6:1",
    "line": "5:1",
    "dozen": "2:1",
    "column": "2:1",
    "double_dozen": "1:2",
    "double_column": "1:2",
    "even_money": "1:1",
}
_BESIDE_TWO_ZEROS = {
    "zero_split": "0-00",
    "split": "0-1 0-2 00-2 00-3",
    "trio": "0-1-2 0-00-2 00-2-3",
}
BESIDE_ZEROS = {
    "single": {"split": "0-1 0-2 0-3", "trio": "0-1-2 0-2-3", "corner": "0-1-2-3"},
    "double": _BESIDE_TWO_ZEROS | {"basket": "0-00-1-2-3"},
    "triple": _BESIDE_TWO_ZEROS
    | {"zero_split": "0-00 0-000 00-000", "trio": "0-1-2 0-00-2 00-2-3 0-00-000", "line": "0-00-000-1-2-3"},
}


def pockets_of(wheel):
    return ZEROS[wheel] + [str(number) for number in NUMBERS]


def felt_of(wheel):
    """Every spot: its position to its kind and pockets."""
    inside = [("straight", [pocket]) for pocket in pockets_of(wheel)]
    inside += [("split", [n, n + 1]) for n in NUMBERS if n % 3]
    inside += [("split", [n, n + 3]) for n in range(1, 34)]
    inside += [("street", range(n, n + 3)) for n in range(1, 37, 3)]
    inside += [("corner", [n, n + 1, n + 3, n + 4]) for n in range(1, 33) if n % 3]
    inside += [("line", range(n, n + 6)) for n in range(1, 32, 3)]
    inside += [
        (kind, text.split("-")) for kind, texts in BESIDE_ZEROS[wheel].items() for text in texts.split()
    ]
    spots = {"-".join(map(str, pockets)): (kind, pockets) for kind, pockets in inside}
    for kind, group_of in (("dozen", lambda n: (n + 11) // 12), ("column", lambda n: (n - 1) % 3 + 1)):
        for group in (1, 2, 3):
            spots[f"{kind}-{group}"] = kind, [n for n in NUMBERS if group_of(n) == group]
        for pair in ((1, 2), (2, 3)):
            spots[f"{kind}-{pair[0]}-{pair[1]}"] = (
                f"double_{kind}",
                [n for n in NUMBERS if group_of(n) in pair],
            )
    for name, covers in {
        "red": lambda n: n in RED,
        "black": lambda n: n not in RED,
        "odd": lambda n: n % 2 == 1,
        "even": lambda n: n % 2 == 0,
        "low": lambda n: n <= 18,
        "high": lambda n: n > 18,
    }.items():
        spots[name] = "even_money", list(filter(covers, NUMBERS))
    return {position: (kind, list(map(str, pockets))) for position, (kind, pockets) in spots.items()}


FELTS = {wheel: felt_of(wheel) for wheel in ZEROS}


@dataclass(frozen=True)
class Game:
    wheel: str
    zero_rule: str = "lose"
    doubles: bool = False
    zero_combinations: bool = True
    spares: dict = field(default_factory=dict)
    max_prison_depth: int = 1
    prison_overflow: str = "stay"
    prison_win: str = "release"
    payouts: dict = field(default_factory=lambda: STANDARD)

    @property
    def pockets(self):
        return pockets_of(self.wheel)

    @property
    def spots(self):
        return {
            position: (kind, pockets)
            for position, (kind, pockets) in FELTS[self.wheel].items()
            if (self.doubles or not kind.startswith("double"))
            and (self.zero_combinations or not position.startswith(("0-", "00-")))
        }

    def overridden(self, rules, payouts):
        return replace(self, **rules, payouts=self.payouts | payouts)

    def settle(self, position, stake, pocket, depth=0):
        """The outcome, the payout and the depth at which the stake is held, if it is."""
        kind, pockets = FELTS[self.wheel][position]
        winnings = int(stake * Fraction(*map(int, self.payouts[kind].split(":"))))
        spared = kind == "even_money" and pocket[0] == "0" and position in self.spares.get(pocket, [position])
        if pocket in pockets:
            if depth == 0 or (depth == 1 and self.prison_win == "pay"):
                return "won", stake + winnings, None
            return ("released", stake, None) if depth == 1 else ("imprisoned", 0, depth - 1)
        if spared and self.zero_rule == "half":
            return "halved", stake // 2, None
        if spared and self.zero_rule == "prison":
            if depth < self.max_prison_depth:
                return "imprisoned", 0, depth + 1
            if self.prison_overflow == "stay":
                return "imprisoned", 0, depth
        return "lost", 0, None


GAMES = {
    "american": Game("double"),
    "milton-bradley-1939": Game(
        "double",
        "prison",
        doubles=True,
        zero_combinations=False,
        spares={"0": ["red", "odd", "high"], "00": ["black", "even", "low"]},
    ),
    "atlantic-city": Game("double", "half"),
    "european": Game("single"),
    "french": Game("single", "half", doubles=True),
    "en-prison": Game("single", "prison", doubles=True),
    "triple-zero": Game("triple"),
}
