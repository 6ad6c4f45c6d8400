"""Random games of an operator's own: each as a rule file, and as a `Game` whose spots enumeration found."""

from dataclasses import astuple, dataclass, replace
from fractions import Fraction
from itertools import combinations, groupby, product
from random import Random

from tests.support.plain_table import INSIDE, OUTSIDE, RULES, Game, Layout, in_order, odds_text

REACH = 15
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
        made = {spot[0]: spot[1:] for spot in self.chips.values() if spot}
        self.spots = dict(sorted((made | self.outside).items()))

    @property
    def is_legal(self):
        distinct = all(first[1] != second[1] for first, second in combinations(self.spots.values(), 2))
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

    def as_layout(self):
        cells = [(self._position(box.name), *astuple(box)[1:]) for box in self.boxes]
        return Layout(self.clockwise, self.zeros, self.red, self.spots, [*self.outside], cells, self.rails)


class OwnGame:
    """Its number decides whether it has repeats, and whether it has two balls, shared boosts or a prison."""

    def __init__(self, number):
        dice = Random(number)
        self.number, self.name, self.felt = number, f"random.game-{number}", OwnFelt(dice)
        layout = self.felt.as_layout()
        if number % 2:
            runs = [[pocket] * dice.choice([1, 1, 2, 9]) for pocket in dice.choices(layout.clockwise, k=4)]
            runs += [[pocket] for pocket in layout.clockwise]
            layout = replace(layout, clockwise=[each for run in dice.sample(runs, len(runs)) for each in run])
        inside = [position for position, (kind, _) in layout.spots.items() if kind in INSIDE]
        game = Game(
            layout,
            {kind: _price(dice) for kind in INSIDE + OUTSIDE if kind == "straight" or dice.random() < 0.9},
            position_payouts={each: _price(dice) for each in dice.choices([*layout.spots, *inside], k=3)},
            max_prison_depth=dice.randint(1, 4),
            prison_overflow=dice.choice(["stay", "lose"]),
            prison_win=dice.choice(["release", "pay"]),
            late_bets=dice.choice(["forfeit", "return"]),
            rounding=dice.choice(["down", "down", "refuse"]),
            zero_combinations=dice.random() < 0.85,
            offers={
                kind: dice.random() < 0.8 for kind in ("announced", "double_dozen", "double_column", "line")
            },
            named_bets={"medley": dice.choices(inside, k=dice.randint(1, 6))},
        )
        match number // 2 % 4:
            case 0:
                self.game = _with_two_balls(dice, game)
            case 1:
                shared = _with_boosts(dice, _with_spares(dice, game, dice.choice(["lose", "half"])))
                self.game = replace(shared, boosted_kinds=dice.sample(INSIDE[1:], 5))
            case 2:
                self.game = _with_spares(dice, _with_boosts(dice, game), "prison")
            case 3:
                self.game = _with_spares(dice, game, "half")

    def as_file(self):
        game, layout, grid = self.game, self.game.layout, self.felt.grid
        cells = {}
        for box in self.felt.boxes[len(grid["pockets"]) :]:
            sizes = {key: getattr(box, key) for key in ("x", "y", "width", "height")}
            cells.setdefault(box.name, []).append(sizes)
        outside = {
            name: dict(zip(["kind", "pockets"], layout.spots[name], strict=True)) for name in layout.outside
        }
        for name in layout.same_pocket:
            outside[name]["same_pocket"] = True
        runs = [(pocket, len(list(run))) for pocket, run in groupby(layout.clockwise)]
        clockwise = " ".join(f"{pocket}*{count}" if count > 1 else pocket for pocket, count in runs)
        wheel = {"clockwise": clockwise, "red": layout.red, "green": layout.zeros}
        rule_keys = [*RULES, "balls", "zero_combinations", "offers", "spares", "named_bets"]
        price_keys = [
            "payouts",
            "position_payouts",
            "both_payouts",
            "boosted_kinds",
            "max_boost",
            "boost_plan",
        ]
        rule_set = {key: getattr(game, key) for key in rule_keys} | {
            "wheel": wheel | {"repeats": len(layout.clockwise) > len(game.pockets)},
            "felt": {"grid": grid, "rails": layout.rails, "outside": outside, "cells": cells},
        }
        return {
            "rule_set": {"name": self.name, "payout_table": self.name} | rule_set,
            "payout_table": {"name": self.name}
            | {key: getattr(game, key) for key in price_keys if getattr(game, key)},
        }


def _with_spares(dice, game, zero_rule):
    sparable = ["even_money"] if zero_rule == "prison" else OUTSIDE + INSIDE * (not game.offers["announced"])
    spares = {
        zero: [
            position
            for position, (kind, pockets) in game.layout.spots.items()
            if kind in sparable and zero not in pockets and dice.random() < 0.7
        ]
        for zero in game.layout.zeros
        if dice.random() < 0.5
    }
    return replace(game, zero_rule=zero_rule, spares=spares)


def _with_boosts(dice, game):
    plan = {"counts": {"1": 2, "0": 3, str(len(game.pockets)): 1}, "odds": {"121:2": 2, "30:1": 5}}
    return replace(game, max_boost="121:2", boost_plan=dice.choice([plan, plan, None]))


def _with_two_balls(dice, game):
    """One spot for pairs lists the pockets of another spot. Some kinds have only a price for both."""
    layout = game.layout
    pairs = {"twins": dice.choice(list(layout.spots.values()))[1], "any-pair": game.pockets}
    pairs = pairs if pairs["twins"] != game.pockets else {"any-pair": game.pockets}
    spots = layout.spots | {name: ("special", pockets) for name, pockets in pairs.items()}
    layout = replace(layout, spots=spots, outside=[*layout.outside, *pairs], same_pocket=[*pairs])
    payouts = {kind: odds for kind, odds in game.payouts.items() if dice.random() < 0.8}
    game = replace(game, layout=layout, balls=2, payouts=payouts | {"special": _price(dice)})
    both = {}
    for kind in dice.sample(INSIDE + OUTSIDE, 10):
        usual = [game.prices[position][0] or 1 for position in spots if spots[position][0] == kind]
        both[kind] = odds_text(max(usual, default=1) + dice.choice([0, 1, 7, Fraction(5, 4)]))
    return replace(game, both_payouts=both)


def _price(dice):
    return odds_text(Fraction(dice.randint(1, 30), dice.choice([1, 1, 1, 2, 3])))


def with_spots(count):
    """The file of `acme.x`: 128 pockets that do not touch, and splits with a cell each, out of line."""
    pairs = list(combinations(range(128), 2))[: count - 128]
    cells = (
        f"felt.cells.{a}-{b} = {{ x = {2000 + n * 100}, y = {n % 9} }}\n" for n, (a, b) in enumerate(pairs)
    )
    wheel = 'wheel.clockwise = "0..127"\nfelt.grid = { pockets = "0..127", columns = 8, gap = 40 }\n'
    return f'[rule_set]\nname = "acme.x"\n{wheel}{"".join(cells)}'
