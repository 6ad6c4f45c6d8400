"""A table worked out a second time, from the written rules and with no code from the service.

The service derives spots from rectangles, and settles from cached fates. This follows the rules row by
row and tries every spin, so the two agree only if both are right.
"""

from collections import Counter
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, cached_property
from itertools import product
from math import ceil

INSIDE = ["straight", "split", "zero_split", "street", "trio", "corner", "basket", "line"]
OUTSIDE = ["dozen", "column", "double_dozen", "double_column", "even_money", "special"]
RULES = ["zero_rule", "max_prison_depth", "prison_overflow", "prison_win", "late_bets", "rounding"]
OFF_BY_DEFAULT = ["double_dozen", "double_column", "announced"]


@cache
def odds_in(text):
    return text and Fraction(*map(Fraction, text.split(":")))


def odds_text(odds):
    return f"{odds.numerator}:{odds.denominator}"


def in_order(pockets):
    numbers = sorted((each for each in pockets if each.isdigit()), key=lambda each: (int(each), len(each)))
    return [*numbers, *sorted(each for each in pockets if not each.isdigit())]


@dataclass(frozen=True)
class Layout:
    """A wheel and its felt."""

    clockwise: list
    """Every segment."""
    zeros: list
    red: list
    spots: dict
    """Every spot on the felt: its position to its kind and pockets."""
    outside: list
    """The positions that a rule file would list, which a double dozen or column is not."""
    cells: list
    """The position, x, y, width and height of each, and perhaps a colour."""
    rails: dict = field(default_factory=dict)
    sectors: dict = field(default_factory=dict)
    same_pocket: list = field(default_factory=list)

    def color_of(self, pocket):
        return "green" if pocket in self.zeros else "red" if pocket in self.red else "black"

    @cached_property
    def from_the_top(self):
        start = self.clockwise.index(in_order(self.zeros)[0]) if self.zeros else 0
        return self.clockwise[start:] + self.clockwise[:start]


@dataclass(frozen=True, eq=False)
class Game:
    """Fields are named and written as in a rule file."""

    layout: Layout
    payouts: dict
    balls: int = 1
    zero_rule: str = "lose"
    max_prison_depth: int = 1
    prison_overflow: str = "stay"
    prison_win: str = "release"
    late_bets: str = "return"
    rounding: str = "down"
    zero_combinations: bool = True
    offers: dict = field(default_factory=dict)
    spares: dict = field(default_factory=dict)
    named_bets: dict = field(default_factory=dict)
    aliases: dict = field(default_factory=dict)
    limits: dict = field(default_factory=dict)
    position_payouts: dict = field(default_factory=dict)
    both_payouts: dict = field(default_factory=dict)
    boosted_kinds: list = field(default_factory=list)
    max_boost: str | None = None
    boost_plan: dict | None = None

    def overridden(self, table):
        """By a request's `table`."""
        rules = table.get("rules", {})
        changes = rules | {"offers": self.offers | rules.get("offers", {})}
        for key in ("payouts", "position_payouts", "limits"):
            changes[key] = getattr(self, key) | table.get(key, {})
        return replace(self, **changes, max_boost=table.get("max_boost", self.max_boost))

    @cached_property
    def pockets(self):
        return in_order(set(self.layout.clockwise))

    @cached_property
    def spins(self):
        """Each spin, with the number of ways in which it can come."""
        return Counter(map("+".join, product(self.layout.clockwise, repeat=self.balls)))

    @cached_property
    def spots(self):
        """Those on offer."""
        return {
            position: (kind, pockets)
            for position, (kind, pockets) in self.layout.spots.items()
            if self.is_offered(kind)
            and any(self.prices[position])
            and (self.zero_combinations or len(pockets) == 1 or not set(pockets) & set(self.layout.zeros))
        }

    def is_offered(self, kind):
        return self.offers.get(kind, kind not in OFF_BY_DEFAULT)

    @cached_property
    def prices(self):
        """Each spot's usual odds and its odds for both balls. Either may be None."""
        return {
            position: (
                odds_in(self.position_payouts.get(position, self.payouts.get(kind))),
                None if position in self.layout.same_pocket else odds_in(self.both_payouts.get(kind)),
            )
            for position, (kind, _) in self.layout.spots.items()
        }

    @cached_property
    def spared(self):
        """Each zero to the positions that it spares."""
        usual = [position for position, (kind, _) in self.layout.spots.items() if kind == "even_money"]
        return {
            zero: self.spares.get(zero, [each for each in usual if zero not in self.layout.spots[each][1]])
            for zero in self.layout.zeros
        }

    def can_be_spared(self, position):
        return any(position in positions for positions in self.spared.values())

    def bound(self, kind, name):
        """The `min` or `max` of a spot of this kind, or None."""
        by_kind, fallback = self.limits.get("by_kind", {}), {"zero_split": "split", "trio": "street"}
        return (self.limits | by_kind.get(fallback.get(kind), {}) | by_kind.get(kind, {})).get(name)

    def chips(self, position):
        """How many chips a position puts on each spot. There are none if it names no bet."""
        layout, named = self.layout, self.layout.sectors | self.named_bets
        if position in layout.spots:
            return {position: 1}
        if position in named:
            return Counter(named[position])
        wheel = layout.clockwise
        match position.split("-"):
            case "neighbours", pocket, reach if 2 * int(reach) < len(wheel) == len(self.pockets):
                steps = range(-int(reach), int(reach) + 1)
                return {wheel[(wheel.index(pocket) + step) % len(wheel)]: 1 for step in steps}
            case "finale", digit:
                numbers = [each for each in self.pockets if each.isdigit() and each not in ("00", "000")]
                return {number: 1 for number in numbers if number.endswith(digit)}
            case "complete", pocket:
                inside = {spot: pockets for spot, (kind, pockets) in layout.spots.items() if kind in INSIDE}
                return {spot: len(pockets) for spot, pockets in inside.items() if pocket in pockets}
        return {}

    def winning_odds(self, position, spin, boost=None):
        """None if the spot does not win. `boost` is that of the pocket that came up."""
        (kind, pockets), (usual, both) = self.layout.spots[position], self.prices[position]
        hits = [ball for ball in spin.split("+") if ball in pockets]
        if position in self.layout.same_pocket:
            return usual if len(hits) == 2 and hits[0] == hits[1] else None
        if not hits:
            return None
        if len(hits) == 2:
            return both or usual
        if boost and kind == "straight":
            return odds_in(boost)
        if boost and kind in self.boosted_kinds:
            return max(usual, (odds_in(boost) + 1) / len(pockets) - 1)
        return usual

    def fate(self, position, spin, depth=0, boost=None):
        """The outcome, what is paid for a stake of 1, and the prison depth if the stake is held."""
        if odds := self.winning_odds(position, spin, boost):
            if depth == 0 or (depth == 1 and self.prison_win == "pay"):
                return "won", odds + 1, None
            return ("released", 1, None) if depth == 1 else ("imprisoned", 0, depth - 1)
        is_spared = position in self.spared.get(spin, ())
        if is_spared and self.zero_rule == "half":
            return "halved", Fraction(1, 2), None
        if is_spared and self.zero_rule == "prison":
            if depth < self.max_prison_depth:
                return "imprisoned", 0, depth + 1
            if self.prison_overflow == "stay":
                return "imprisoned", 0, depth
        return "lost", 0, None

    def settle(self, position, stake, spin, depth=0):
        """As `fate`, but with the payout."""
        outcome, share, depth = self.fate(position, spin, depth)
        return outcome, int(stake * share), depth

    @cached_property
    def boost_chances(self):
        """The chance of each boost, and of None, on whichever pocket comes up."""
        if not self.boost_plan:
            return {None: 1}
        counts, odds = self.boost_plan["counts"], self.boost_plan["odds"]
        mean = Fraction(sum(int(count) * weight for count, weight in counts.items()), sum(counts.values()))
        boosted = mean / len(self.pockets)
        return {None: 1 - boosted} | {each: boosted * odds[each] / sum(odds.values()) for each in odds}

    @cache  # noqa: B019
    def mean_return(self, position, power=1):
        """The mean of this power of what a stake of 1 is paid in the end."""
        in_prison = self.zero_rule == "prison" and self.can_be_spared(position)
        depths = range(self.max_prison_depth + 1 if in_prison else 1)
        equations = []
        for depth in depths:
            # The worth at this depth, less the worth of what stays held, is what is paid now.
            row = [Fraction(each == depth) for each in depths] + [Fraction(0)]
            for boost, boost_chance in self.boost_chances.items():
                fates = Counter()
                for spin, ways in self.spins.items():
                    fates[self.fate(position, spin, depth, boost)] += ways
                for (_, share, held_at), ways in fates.items():
                    chance = boost_chance * Fraction(ways, self.spins.total())
                    row[held_at or -1] += -chance if held_at else chance * share**power
            equations.append(row)
        while len(equations) > 1:
            *equations, last = equations
            at = len(equations)
            equations = [
                [a - row[at] / last[at] * b for a, b in zip(row, last, strict=True)] for row in equations
            ]
        return equations[0][-1] / equations[0][0]

    def chance_of_a_win(self, position):
        wins = sum(ways for spin, ways in self.spins.items() if self.winning_odds(position, spin))
        return Fraction(wins, self.spins.total())

    @property
    def max_total_stake(self):
        offered = [odds for position in self.spots for odds in self.prices[position]]
        longest = max(odds or 0 for odds in [*offered, odds_in(self.max_boost)])
        return (2**53 - 1) // max(2, ceil(longest + 1))

    def described_spot(self, position):
        """As `DescribeTable` gives it, but for its points."""
        (kind, pockets), (usual, both) = self.spots[position], self.prices[position]
        edge, chance = 1 - self.mean_return(position), self.chance_of_a_win(position)
        spot = {
            "position": position,
            "kind": kind,
            "pockets": pockets,
            "pays": odds_text(usual or both),
            "odds_against": odds_text((1 - chance) / chance),
            "house_edge": f"{edge.numerator}/{edge.denominator}",
            "pays_both": self.balls == 2 and odds_text(both or usual),
            "needs_both": not usual or position in self.layout.same_pocket,
            "same_pocket": position in self.layout.same_pocket,
        }
        return {key: value for key, value in spot.items() if value}
