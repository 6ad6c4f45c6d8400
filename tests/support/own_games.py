"""Random games of an operator's own: each as a rule file, and as the spots that plain enumeration finds."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, product
from random import Random

REACH = 15
INSIDE = ["straight", "split", "zero_split", "street", "trio", "corner", "basket", "line"]
OUTSIDE = ["dozen", "column", "double_dozen", "double_column", "even_money", "special"]
LABELS = [*map(str, range(1, 24)), "0", "00", "000", "07", "100", "A", "b", "Joker", "X1", "2x"]


@dataclass(frozen=True)
class Box:
    name: str
    x: int
    y: int
    width: int
    height: int

    def span(self, axis):
        return (self.x, self.x + self.width) if axis == "x" else (self.y, self.y + self.height)

    def reached(self, axis, at):
        return self.span(axis)[0] - REACH <= at <= self.span(axis)[1] + REACH

    def overlaps(self, other, axis):
        return max(self.span(axis)[0], other.span(axis)[0]) < min(self.span(axis)[1], other.span(axis)[1])


def in_order(pockets):
    numbers = sorted((each for each in pockets if each.isdigit()), key=lambda each: (int(each), len(each)))
    return (*numbers, *sorted(each for each in pockets if not each.isdigit()))


class OwnFelt:
    """A spot is its position, its kind and its pockets. Every length is a multiple of 10."""

    def __init__(self, dice):
        self.clockwise = dice.sample(LABELS, dice.randint(2, 16))
        self.pockets = in_order(self.clockwise)
        self.zeros = in_order(
            dice.sample(self.pockets, min(dice.choice([0, 1, 1, 2, 3]), len(self.pockets) - 1))
        )
        numbers = [pocket for pocket in self.pockets if pocket not in self.zeros]
        self.red = dice.sample(numbers, len(numbers) // 2)
        gridded = numbers[: dice.choice([None, None, -2])] or numbers
        columns, width, height = dice.choice([1, 2, 3, 3, 4, 7]), dice.choice([40, 60]), dice.choice([40, 60])
        gap = dice.choice([0, 0, 0, 0, 20, 30, 40])
        self.grid = {"pockets": gridded, "columns": columns, "width": width, "height": height, "gap": gap}
        self.boxes = [
            Box(pocket, at % columns * (width + gap), at // columns * (height + gap), width, height)
            for at, pocket in enumerate(gridded)
        ]
        ends = {axis: [0, max(box.span(axis)[1] for box in self.boxes)] for axis in "xy"}
        self.rails = {axis: ends[axis][: dice.choice([0, 1, 2, 2])] for axis in dice.choice(["x", "y", "xy"])}
        self.outside = {
            name: (kind, in_order(dice.sample(self.pockets, dice.randint(5, len(self.pockets) - 1))))
            for name, kind in [
                *[("dozen-1", "dozen"), ("dozen-2", "dozen"), ("column-1", "column"), ("column-2", "column")],
                *[("low", "even_money"), ("Pairs", "even_money"), ("snake", "special")],
            ]
            if len(self.pockets) > 7 and dice.random() < 0.7
        }
        names = [pocket for pocket in self.pockets if pocket not in gridded]
        names += [name for name in self.outside if dice.random() < 0.8]
        names += ["-".join(dice.sample(self.pockets, min(size, len(self.pockets)))) for size in (1, 3, 6)][
            : dice.randint(0, 3)
        ]
        for name in names:
            self._place(dice, name)
        self.chips = {point: self.spot_at(*point) for point in product(self._stops("x"), self._stops("y"))}
        """Points at which a chip does all that it can do, each with the spot that it makes."""
        self.found = {*self.chips.values(), *((name, *spot) for name, spot in self.outside.items())} - {None}
        self.spots = {position: (kind, pockets) for position, kind, pockets in sorted(self.found)}

    @property
    def is_legal(self):
        distinct = all(first[2] != second[2] for first, second in combinations(self.found, 2))
        return distinct and set(self.pockets) <= self.spots.keys()

    def _place(self, dice, name):
        """Against a cell that is there already, often the last one, and often out of line with it."""
        while True:
            other = dice.choice([self.boxes[-1], dice.choice(self.boxes)])
            width, height = dice.choice([(other.width, other.height), dice.choices([40, 50, 90, 120], k=2)])
            slide = dice.choice([0, 0, 10, -20, 30])
            dx, dy = dice.choice(
                [(-width, slide), (other.width, slide), (slide, -height), (slide, other.height)]
            )
            box = Box(name, other.x + dx, other.y + dy, width, height)
            if not any(box.overlaps(each, "x") and box.overlaps(each, "y") for each in self.boxes):
                return self.boxes.append(box)

    def _stops(self, axis):
        """Steps of 5 along an axis, but only one of those that reach the same cells and rails."""
        ends = [end for box in self.boxes for end in box.span(axis)]
        return {
            (frozenset(box for box in self.boxes if box.reached(axis, at)), self._is_on_a_rail(axis, at)): at
            for at in range(min(ends) - 20, max(ends) + 25, 5)
        }.values()

    def _is_on_a_rail(self, axis, at):
        return any(abs(at - rail) <= REACH for rail in self.rails.get(axis, ()))

    def spot_at(self, x, y):
        touched = [box for box in self.boxes if box.reached("x", x) and box.reached("y", y)]
        numbers = [box for box in touched if box.name in self.pockets and box.name not in self.zeros]
        rail = "x" if self._is_on_a_rail("x", x) else "y" if self._is_on_a_rail("y", y) else None
        if rail and numbers:
            others = [box for box in touched if box.name not in self.pockets]
            if any(box.overlaps(number, rail) for box in others for number in numbers):
                return None
            rows = {box.name for number in numbers for box in self._row(number, rail)}
            has_a_further_zero = any(box.name in self.zeros and box.name not in rows for box in touched)
            return self._inside({*rows, *self.zeros} if has_a_further_zero else rows)
        names = sorted({self._position(box.name) for box in touched})
        if set(names) <= set(self.pockets):
            return self._inside(names)
        if len(names) == 1:
            return (
                (names[0], *self.outside[names[0]])
                if names[0] in self.outside
                else self._inside(names[0].split("-"))
            )
        for kind in ("dozen", "column"):
            if names == [f"{kind}-1", f"{kind}-2"]:
                first, second = sorted(
                    names, key=lambda name: list(map(self.pockets.index, self.outside[name][1]))
                )
                pockets = in_order({*self.outside[first][1], *self.outside[second][1]})
                return f"{first}-{second[-1]}", f"double_{kind}", pockets
        return None

    def _position(self, name):
        return name if name in self.outside else "-".join(in_order(name.split("-")))

    def _row(self, number, axis):
        across, row = "y" if axis == "x" else "x", [number]
        for member in row:
            row += [
                box
                for box in self.boxes
                if box.name in self.pockets
                and box not in row
                and box.span(across) == member.span(across)
                and set(box.span(axis)) & set(member.span(axis))
            ]
        return row

    def _inside(self, pockets):
        zeros = len(set(pockets) & set(self.zeros))
        kind = {
            1: "straight",
            2: "zero_split" if zeros == 2 else "split",
            3: "trio" if zeros else "street",
            4: "corner",
            5: "basket",
            6: "line",
        }.get(len(pockets))
        return kind and ("-".join(in_order(pockets)), kind, in_order(pockets))

    def as_rule_set(self):
        cells = {}
        for box in self.boxes[len(self.grid["pockets"]) :]:
            cells.setdefault(box.name, []).append(
                {key: getattr(box, key) for key in ("x", "y", "width", "height")}
            )
        outside = {name: {"kind": kind, "pockets": pockets} for name, (kind, pockets) in self.outside.items()}
        return {
            "wheel": {"clockwise": " ".join(self.clockwise), "red": self.red, "green": self.zeros},
            "felt": {"grid": self.grid, "rails": self.rails, "outside": outside, "cells": cells},
        }


class OwnGame:
    def __init__(self, number):
        dice = Random(number)
        self.name, self.felt = f"random.game-{number}", OwnFelt(dice)
        spots, pockets = self.felt.spots, self.felt.pockets
        self.zero_rule = dice.choice(["lose", "half", "half", "prison", "prison"])
        self.deepest, self.prison_win = dice.randint(1, 4), dice.choice(["release", "pay"])
        self.late_bets, self.rounding = (
            dice.choice(["forfeit", "return"]),
            dice.choice(["down", "down", "refuse"]),
        )
        self.offers_announced = self.zero_rule == "prison" or dice.random() < 0.7
        sparable = (
            ["even_money"] if self.zero_rule == "prison" else OUTSIDE + INSIDE * (not self.offers_announced)
        )
        self.stated_spares, self.spares = {}, {}
        for zero in self.felt.zeros:
            missing = {position: kind for position, (kind, covered) in spots.items() if zero not in covered}
            self.spares[zero] = [position for position, kind in missing.items() if kind == "even_money"]
            if dice.random() < 0.5:
                chosen = [
                    position for position, kind in missing.items() if kind in sparable and dice.random() < 0.7
                ]
                self.spares[zero] = self.stated_spares[zero] = chosen
        inside = [position for position, (kind, _) in spots.items() if kind in INSIDE]
        self.named_bets = {"medley": dice.choices(inside, k=dice.randint(1, 6))}
        self.prices = {kind: _price(dice) for kind in INSIDE + OUTSIDE}
        self.own_prices = {position: _price(dice) for position in dice.choices([*spots, *pockets], k=3)}
        self.max_boost = dice.choice([None, Fraction(121, 2)])
        self.boost_counts = {0: 3, 1: 2, len(pockets): 1} if self.max_boost and dice.random() < 0.6 else {}
        self.boost_odds = {Fraction(30): 5, Fraction(121, 2): 2}

    def odds(self, position):
        return self.own_prices.get(position) or self.prices[self.felt.spots[position][0]]

    def as_file(self):
        rule_set = {
            "name": self.name,
            "payout_table": self.name,
            **{rule: getattr(self, rule) for rule in ("zero_rule", "prison_win", "late_bets", "rounding")},
            "max_prison_depth": self.deepest,
            "offers": {"announced": self.offers_announced, "double_dozen": True, "double_column": True},
            "spares": self.stated_spares,
            "named_bets": self.named_bets,
            **self.felt.as_rule_set(),
        }
        prices = {
            "name": self.name,
            "payouts": {kind: odds_text(odds) for kind, odds in self.prices.items()},
            "position_payouts": {position: odds_text(odds) for position, odds in self.own_prices.items()},
        }
        if self.max_boost:
            prices["max_boost"] = odds_text(self.max_boost)
        if self.boost_counts:
            prices["boost_plan"] = {
                "counts": {str(count): weight for count, weight in self.boost_counts.items()},
                "odds": {odds_text(odds): weight for odds, weight in self.boost_odds.items()},
            }
        return {"rule_set": rule_set, "payout_table": prices}


def odds_text(odds):
    return f"{odds.numerator}:{odds.denominator}"


def _price(dice):
    return Fraction(dice.randint(1, 30), dice.choice([1, 1, 1, 2, 3]))


def with_spots(count):
    """The file of `acme.x`: 128 pockets that do not touch, and splits with a cell each, out of line."""
    pairs = list(combinations(range(128), 2))[: count - 128]
    cells = (
        f"felt.cells.{a}-{b} = {{ x = {2000 + n * 100}, y = {n % 9} }}\n" for n, (a, b) in enumerate(pairs)
    )
    wheel = 'wheel.clockwise = "0..127"\nfelt.grid = { pockets = "0..127", columns = 8, gap = 40 }\n'
    return f'[rule_set]\nname = "acme.x"\n{wheel}{"".join(cells)}'
