"""Rule files in format 1: those that a release came with, and seeded random ones."""

import ast
import json
import re
import runpy

import tomlkit

from tests.release.install import FIRST
from tests.release.tables import EVEN_MONEY, PAYOUT_TABLES, PRICES, RULE_SETS, ZEROS, Dice, price, rules

# A child changes the wheel, so the spares of a zero lie idle until a grandchild brings that zero back.
IDLE_SPARES = [
    {"name": "idle.a", "wheel": "triple", "zero_rule": "prison", "spares": {"00": ["red"], "000": []}},
    {"name": "idle.b", "extends": "idle.a", "wheel": "single", "spares": {"0": ["low", "odd"]}},
    {"name": "idle.c", "extends": "idle.b", "wheel": "triple", "offers": {"announced": True}},
    {"name": "idle.d", "extends": "milton-bradley-1939", "wheel": "single", "zero_rule": "half"},
    {"name": "idle.e", "extends": "french", "wheel": "double"},
]


def write_rule_files(release, directory):
    dice = Dice("rule files", has_additions=release is not FIRST)
    texts = [*_released(release), *example_files(release).values()]
    texts += [*(_toml({"rule_set": each}, dice) for each in IDLE_SPARES), *_random(dice)]
    if dice.has_additions:
        texts += _own_games(release)
    # Shuffled, so that some files are read before the ones that they extend.
    dice.shuffle(texts)
    for number, text in enumerate(texts):
        encoding, newline = ("utf-8-sig", "\r\n") if dice.chance(0.2) else ("utf-8", "\n")
        (directory / f"{number:02}.{dice.choice(['toml', 'TOML'])}").write_text(
            text, encoding, newline=newline
        )


def example_files(release):
    """The files of its manual and of its test cases, which keep their names."""
    paths = sorted(
        [*release.tree.glob("docs/examples/*.toml"), *release.tree.glob("tests/cases/tables/*.toml")]
    )
    assert paths or release is FIRST
    return {path.name: path.read_text(encoding="utf-8") for path in paths}


def _own_games(release):
    """Random wheels and felts, from the release's own generator, which knows only what the release loads."""
    generator = runpy.run_path(str(release.tree / "tests/support/own_games.py"))
    games = map(generator["OwnGame"], range(100, 130))
    return [tomlkit.dumps(game.as_file()) for game in games if game.felt.is_legal]


def _released(release):
    tree = release.tree
    files = sorted([*tree.glob("deploy/**/*.toml"), *tree.glob("tests/web/*.toml")])
    found = {
        "files": [path.read_text() for path in files],
        "docs": [
            block
            for path in sorted(tree.glob("docs/*.md"))
            for block in re.findall(r"```toml\n(.*?)```", path.read_text(), re.DOTALL)
        ],
        "tests": [
            node.value
            for path in sorted([*tree.glob("tests/**/*.py"), *tree.glob("deploy/**/*.py")])
            for node in ast.walk(ast.parse(path.read_text()))
            if isinstance(node, ast.Constant) and re.search(r"\[(rule_set|payout_table)]", str(node.value))
        ],
    }
    for source, texts in found.items():
        loadable = release.run_program("loadable", given=texts)
        assert loadable, f"No rule file was found in the release's {source}."
        for number, text in enumerate(loadable):
            # They share names, and one server is to load them all.
            yield re.sub(r'"([\w-]+\.[\w-][\w.-]*)"', rf'"{source}-{number}.\1"', text)


def _random(dice):
    wheels, payout_tables = dict(RULE_SETS), list(PAYOUT_TABLES)
    for number in range(30):
        name, content = f"random.No_{number}", {"format": 1} if dice.chance(0.5) else {}
        if dice.chance(0.4):
            content["payout_table"] = _payout_table(dice, name, payout_tables)
            payout_tables.append(name)
        if not content.get("payout_table") or dice.chance(0.7):
            content["rule_set"] = _rule_set(dice, name, wheels)
            if "payout_table" in content or dice.chance(0.3):
                content["rule_set"]["payout_table"] = dice.choice(payout_tables[-4:])
        yield _toml(content, dice)


def _rule_set(dice, name, wheels):
    section = {"name": name, **rules(dice)}
    section |= dice.some(0.4, description=f"Salle privée «{name}»", zero_combinations=dice.chance(0.5))
    if dice.chance(0.8):
        section["extends"] = dice.choice(list(wheels)[-3:] if dice.chance(0.6) else list(wheels))
    if "extends" not in section or dice.chance(0.4):
        section["wheel"] = dice.choice(list(ZEROS))
    wheels[name] = section.get("wheel") or wheels[section["extends"]]
    if dice.chance(0.5):
        zeros = dice.few(ZEROS[wheels[name]], 3)
        section["spares"] = {zero: dice.choices(EVEN_MONEY, k=dice.randint(0, 6)) for zero in zeros}
    return section


def _payout_table(dice, name, others):
    section = {"name": name} | dice.some(
        0.4, description="Short odds", max_boost=dice.choice(["50:1", "999:2"])
    )
    if dice.chance(0.7):
        section["extends"] = dice.choice(others[-4:])
    kinds = dice.sample(list(PRICES), 3 if "extends" in section else 10)
    return section | {"payouts": {kind: price(dice, kind) for kind in kinds}}


def _toml(content, dice):
    lines = ["format = 1"] if content.pop("format", None) else []
    for title, section in content.items():
        lines.append(f"[{title}]")
        for key, value in section.items():
            if not isinstance(value, dict):
                lines.append(f"{key} = {json.dumps(value, ensure_ascii=False)}")
                continue
            entries = [f'"{name}" = {json.dumps(each)}' for name, each in value.items()]
            inline = [f"{key} = {{ {', '.join(entries)} }}"]
            lines += dice.choice([inline, [f"{key}.{entry}" for entry in entries]])
    return "\n".join(lines) + "\n"
