"""Every preset and example as a `Game`, from the rule sheets and by arithmetic on the numbers."""

from dataclasses import replace

from tests.support.plain_table import INSIDE, Game, Layout

RED = {1, 3, 5, 7, 9, 12, 14, 16, 18, 19, 21, 23, 25, 27, 30, 32, 34, 36}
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
SINGLE = (
    "0 32 15 19 4 21 2 25 17 34 6 27 13 36 11 30 8 23 10 5 24 16 33 1 20 14 31 9 22 18 29 7 28 12 35 3 26"
)
DOUBLE = (
    "0 28 9 26 30 11 7 20 32 17 5 22 34 15 3 24 36 13 1 00 27 10 25 29 12 8 19 31 18 6 21 33 16 4 23 35 14 2"
)
CLOCKWISE = {"single": SINGLE, "double": DOUBLE, "triple": SINGLE.replace("0", "0 000 00", 1)}
SECTORS = {
    "voisins": "0-2-3 0-2-3 25-26-28-29 25-26-28-29 4-7 12-15 18-21 19-22 32-35",
    "tiers": "5-8 10-11 13-16 23-24 27-30 33-36",
    "orphelins": "1 6-9 14-17 17-20 31-34",
    "orphelins-en-plein": "1 6 9 14 17 20 31 34",
    "jeu-zero": "0-3 12-15 26 32-35",
}
_TWO_ZERO_CELLS = [("0", 200, 0, 150, 100), ("00", 350, 0, 150, 100)]
ZERO_CELLS = {
    "single": [("0", 200, 0, 300, 100)],
    "double": _TWO_ZERO_CELLS,
    "triple": [*_TWO_ZERO_CELLS, ("000", 200, -100, 300, 100)],
}


def _spot(kind, pockets):
    return kind, [str(pocket) for pocket in pockets]


def _inside_spots(last, wheel=None):
    """Of the numbers 1 to `last` in rows of three, below the zeros of `wheel`."""
    numbers = range(1, last + 1)
    spots = [_spot("straight", [pocket]) for pocket in [*ZEROS.get(wheel, ()), *numbers]]
    spots += [_spot("split", [n, n + 1]) for n in numbers if n % 3]
    spots += [_spot("split", [n, n + 3]) for n in numbers[:-3]]
    spots += [_spot("street", range(n, n + 3)) for n in numbers[::3]]
    spots += [_spot("corner", [n, n + 1, n + 3, n + 4]) for n in numbers[:-3] if n % 3]
    spots += [_spot("line", range(n, n + 6)) for n in numbers[:-3:3]]
    for kind, texts in BESIDE_ZEROS.get(wheel, {}).items():
        spots += [(kind, text.split("-")) for text in texts.split()]
    return {"-".join(pockets): (kind, pockets) for kind, pockets in spots}


def _thirds(kind, last):
    """The dozens or the columns, and their doubles."""
    third_of = {n: (n + 11) // 12 if kind == "dozen" else (n - 1) % 3 + 1 for n in range(1, last + 1)}
    return {
        "-".join(map(str, [kind, *thirds])): _spot(
            f"double_{kind}" if thirds[1:] else kind, [n for n in third_of if third_of[n] in thirds]
        )
        for thirds in ([1], [2], [3], [1, 2], [2, 3])
    }


def _even_money(**numbers):
    return {name: _spot("even_money", sorted(covered)) for name, covered in numbers.items()}


def _listed(spots):
    return [name for name, (kind, _) in spots.items() if kind not in INSIDE and "double" not in kind]


def _grid(pockets, columns, x=0, y=0, width=100, height=100, gap=0):
    return [
        (str(pocket), x + at % columns * (width + gap), y + at // columns * (height + gap), width, height)
        for at, pocket in enumerate(pockets)
    ]


def _even_money_cells(names, x, y, height, gap=0):
    cells = _grid(names.split(), 1, x, y, height=height, gap=gap)
    return [(*cell, cell[0]) if cell[0] in ("red", "black") else cell for cell in cells]


def _full_layout(wheel):
    """With no `wheel`, there is no zero."""
    numbers = range(1, 37)
    spots = _inside_spots(36, wheel) | _thirds("dozen", 36) | _thirds("column", 36)
    spots |= _even_money(red=RED, black={*numbers} - RED, odd=numbers[::2], even=numbers[1::2])
    spots |= _even_money(low=numbers[:18], high=numbers[18:])
    cells = ZERO_CELLS.get(wheel, []) + _grid(numbers, 3, 200, 100)
    cells += _grid(["column-1", "column-2", "column-3"], 3, 200, 1300)
    cells += _grid(["dozen-1", "dozen-2", "dozen-3"], 1, 100, 100, height=400)
    cells += _even_money_cells("low even red black odd high", 0, 100, 200)
    sectors = {name: chips.split() for name, chips in SECTORS.items() if wheel == "single"}
    clockwise = CLOCKWISE.get(wheel, SINGLE[2:]).split()
    red = spots["red"][1]
    return Layout(
        clockwise, ZEROS.get(wheel, []), red, spots, _listed(spots), cells, {"x": [200, 500]}, sectors
    )


def _mini():
    spots = _inside_spots(12, "single") | _thirds("column", 12)
    spots |= _even_money(red=[1, 3, 5, 8, 10, 12], black=[2, 4, 6, 7, 9, 11])
    spots |= _even_money(odd=range(1, 13, 2), even=range(2, 13, 2))
    lines = {"1-6": "1-2-3-4-5-6", "4-9": "4-5-6-7-8-9", "7-12": "7-8-9-10-11-12"}
    cells = ZERO_CELLS["single"] + _grid(range(1, 13), 3, 200, 100)
    cells += _grid(["column-1", "column-2", "column-3"], 3, 200, 500)
    cells += _even_money_cells("even red black odd", 0, 100, 100)
    cells += [(lines["1-6"], 100, 100, 100, 135), (lines["4-9"], 100, 235, 100, 130)]
    cells += [(lines["7-12"], 100, 365, 100, 135)]
    clockwise = [str(number) for number in (0, 1, 7, 3, 9, 5, 11, 8, 2, 10, 4, 12, 6)]
    return Game(
        Layout(clockwise, ["0"], spots["red"][1], spots, _listed(spots), cells, {"x": [200, 500]}),
        _prices(straight=11, split=5, street=3, trio=3, corner=2, column=2, line=1, even_money=1),
        zero_rule="half",
        spares={"0": [position for position, (_, pockets) in spots.items() if "0" not in pockets]},
        aliases=lines,
    )


def _boule():
    pockets = list("123456789")
    spots = {pocket: ("straight", [pocket]) for pocket in pockets}
    spots |= _even_money(red="2479", black="1368", low="1234", high="6789", odd="1379", even="2468")
    cells = _grid(pockets, 3, 140, gap=40) + _even_money_cells("black odd low", 0, 0, 100, gap=40)
    cells += _even_money_cells("red even high", 560, 0, 100, gap=40)
    layout = Layout(pockets, ["5"], list("2479"), spots, _listed(spots), cells)
    return Game(layout, _prices(straight=7, even_money=1))


def _money_wheel():
    clockwise = "joker 1 2 1 5 2 1 10 1 2 1 5 1 2 20 1 2 1 5 1 10 1 2 1 5 2 1"
    clockwise += " logo 2 1 2 1 5 1 10 1 2 1 2 1 20 1 2 5 1 2 1 10 1 2 5 1 2 1"
    prices = {str(number): f"{number}:1" for number in (1, 2, 5, 10, 20)} | _prices(joker=40, logo=40)
    cells = [*_grid(list(prices)[:6], 2, width=200, height=140, gap=40), ("logo", 0, 540, 440, 140)]
    spots = {pocket: ("straight", [pocket]) for pocket in prices}
    return Game(Layout(clockwise.split(), [], [], spots, [], cells), {}, position_payouts=prices)


def _prices(**odds):
    return {kind: f"{to_one}:1" for kind, to_one in odds.items()}


def _single_zero_with(name, pockets, *cells, same_pocket=False):
    """With one more spot, of the kind `special`."""
    single = LAYOUTS["single"]
    return replace(
        single,
        spots=single.spots | {name: _spot("special", pockets)},
        outside=[*single.outside, name],
        cells=[*single.cells, *cells],
        same_pocket=[name] * same_pocket,
    )


LAYOUTS = {wheel: _full_layout(wheel) for wheel in ZEROS}
_DOUBLES = {"double_dozen": True, "double_column": True}
_EUROPEAN = Game(LAYOUTS["single"], STANDARD, offers={"announced": True})
_FRENCH = replace(_EUROPEAN, zero_rule="half", offers=_DOUBLES | {"announced": True})
GAMES = {
    "american": Game(LAYOUTS["double"], STANDARD, late_bets="forfeit"),
    "milton-bradley-1939": Game(
        LAYOUTS["double"],
        {kind: odds for kind, odds in STANDARD.items() if kind not in ("zero_split", "trio", "basket")},
        zero_rule="prison",
        offers=_DOUBLES,
        zero_combinations=False,
        spares={"0": ["red", "odd", "high"], "00": ["black", "even", "low"]},
    ),
    "atlantic-city": Game(LAYOUTS["double"], STANDARD, zero_rule="half"),
    "european": _EUROPEAN,
    "french": _FRENCH,
    "en-prison": replace(_FRENCH, zero_rule="prison"),
    "triple-zero": Game(LAYOUTS["triple"], STANDARD),
}
"""The presets with 36 numbers and a zero, less `multiple-prison`."""

_MULTIPLIER = replace(_EUROPEAN, payouts=STANDARD | {"straight": "29:1"}, max_boost="500:1")
_DRAWN = replace(
    _MULTIPLIER,
    boost_plan={
        "counts": dict.fromkeys("12345", 1),
        "odds": {"49:1": 60, "99:1": 22, "199:1": 9, "299:1": 4, "399:1": 3, "499:1": 2},
    },
)
EVERY_GAME = GAMES | {
    "mini": _mini(),
    "no-zero": Game(_full_layout(None), STANDARD),
    "multiple-prison": replace(_FRENCH, zero_rule="prison", max_prison_depth=10),
    "european with multiplier": _MULTIPLIER,
    "european with multiplier-drawn": _DRAWN,
    "example.boule": _boule(),
    "example.house": replace(
        _EUROPEAN,
        layout=_single_zero_with("snake", [1, 5, 9, 12, 14, 16, 19, 23, 27, 30, 32, 34]),
        payouts=STANDARD | {"special": "2:1"},
        named_bets={
            "red-splits": ["9-12", "16-19", "18-21", "27-30"],
            "nassa": [*SECTORS["jeu-zero"].split(), "19"],
        },
        aliases={"colorred": "red", "range-0118": "low", "range-0112": "dozen-1"},
        limits={"max": 1000, "total_max": 1500},
    ),
    "example.money-wheel": _money_wheel(),
    "example.shared-boosts": replace(
        _DRAWN,
        payouts=_DRAWN.payouts | _prices(split=14, street=9, trio=9, line=4) | {"corner": "13:2"},
        boosted_kinds=["split", "street", "trio", "corner", "line"],
    ),
    "example.two-balls": replace(
        _EUROPEAN,
        layout=_single_zero_with("any-pair", range(37), ("any-pair", 0, 0, 160, 60), same_pocket=True),
        balls=2,
        payouts=_prices(straight=17, split=8, street=5, trio=5, line=2, special=35) | {"corner": "7:2"},
        both_payouts=_prices(straight=34, split=16, street=10, trio=10, corner=7, line=4)
        | _prices(dozen=8, column=8, even_money=3),
    ),
}


def table_named(name):
    """A request's `table`, for a key of `EVERY_GAME`."""
    return dict(zip(["rule_set", "payout_table"], name.split(" with "), strict=False))
