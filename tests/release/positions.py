"""Seeded random places for a chip, in every spelling that a release reads and some that it does not."""

ALIASES = [
    *["1-18", "19-36", "1-12", "13-24", "25-36", "1-to-18", "19-to-36", "basket"],
    *["rouge", "noir", "pair", "impair", "manque", "passe", "dozen-1-2", "column-2-3"],
]
ORDINALS = ["1st", "first", "2nd", "second", "3rd", "third"]
NOUNS = ["dozen", "12", "twelve", "column", "col"]
SECTORS = ["voisins", "tiers", "orphelins", "orphelins-en-plein", "jeu-zero"]
NONSENSE = [
    *[
        "",
        " ",
        "37",
        "07",
        "1-1",
        "-1",
        "1-",
        "1--2",
        "1_2",
        "green",
        "red black",
        "no-spin",
        "\u0661",
        "1.0",
    ],
    *["3-4", "1-3", "1,18", "18-1", "1 12", "1-2-3-4", "0-00", "000", "00-1", "0-00-1-2-3", "0-1-2-3"],
    *[
        "dozen4",
        "dozen-4",
        "dozen-1-3",
        "dozen-2-1",
        "column-0",
        "4th-dozen",
        "spilt 17-20",
        "zéro",
        "x" * 256,
    ],
    *["neighbours-17-0", "neighbours-17-10", "neighbours-37", "finale-10", "finale-00", "complete-37"],
]


def place(dice, described, blunders):
    """The `position` or `point` of a bet. `blunders` is the chance of one that ignores what is on offer."""
    pockets = [each["pocket"] for each in described["wheel"]]
    if dice.chance(blunders) or not described["spots"]:
        return _anywhere(dice, pockets)
    if described["rules"]["offers"]["announced"] and dice.chance(0.2):
        named = [each["position"] for each in described.get("named_bets", [])]
        name = dice.choice([*named, *(_announced(dice, pockets, "00" not in pockets) for _ in range(5))])
        return {"position": _respelled_name(dice, name)}
    # By kind first, or the many inside spots would crowd out the bets that zeros spare.
    kind = "even_money" if dice.chance(0.3) else dice.choice(sorted({s["kind"] for s in described["spots"]}))
    spot = dice.choice([each for each in described["spots"] if each["kind"] == kind] or described["spots"])
    way = dice.random()
    if way < 0.2 and spot["points"]:
        return {
            "point": {axis: at + dice.uniform(-14, 14) for axis, at in dice.choice(spot["points"]).items()}
        }
    if way < 0.27 and dice.has_additions:
        return {"position": f"{dice.choice([spot['kind'], 'corner'])} {_listed(dice, spot['pockets'])}"}
    if way < 0.45:
        return {"position": _listed(dice, spot["pockets"])}
    return {"position": _respelled_name(dice, spot["position"]) if way < 0.7 else spot["position"]}


def _anywhere(dice, pockets):
    if dice.chance(0.25):
        # A chip reaches 15 from its centre, so these offsets lie on either side of each boundary.
        offsets = [0, 15, -15, 15.001, -15.001, 16, 35, dice.uniform(-50, 50)]
        x, y = dice.randint(0, 10) * 50, dice.choice([dice.randint(-1, 1), dice.randint(0, 14)]) * 100
        return {"point": {"x": x + dice.choice(offsets), "y": y + dice.choice(offsets)}}
    texts = [
        _respelled_name(dice, dice.choice(ALIASES)),
        _respelled_name(dice, f"{dice.choice(ORDINALS)}-{dice.choice(NOUNS)}"),
        _respelled_name(dice, _announced(dice, pockets, has_sectors=True)),
        _listed(dice, dice.sample(pockets, dice.randint(1, min(4, len(pockets))))),
        dice.choice(NONSENSE),
    ]
    return {"position": dice.choice(texts)}


def _announced(dice, pockets, has_sectors):
    pocket, neighbours = dice.choice(pockets), dice.choice(["neighbours", "neighbors"])
    families = [
        f"{neighbours}-{pocket}",
        f"{neighbours}-{pocket}-{dice.randint(1, 9)}",
        f"finale-{dice.randint(0, 9)}",
        f"complete-{pocket}",
    ]
    return dice.choice(families + SECTORS if has_sectors else families)


def _listed(dice, pockets):
    first, *others = dice.sample(pockets, len(pockets))
    separators = dice.sample(["-", ",", "/", " ", ", ", " - ", "\t"], dice.choice([1, 1, 3]))
    return _padded(dice, first + "".join(dice.choice(separators) + pocket for pocket in others))


def _respelled_name(dice, name):
    separators = ["-", "-", "_", " ", " - "] if any(map(str.isalpha, name)) else ["-"]
    return _padded(
        dice, dice.choice([str, str, str.upper, str.title])(name.replace("-", dice.choice(separators)))
    )


def _padded(dice, text):
    return dice.choice(["{}", "{}", "{}", " {} ", "{}\n", "\u00a0{}"]).format(text)
