"""A `Game`'s digest, worked out a second time from the form in docs/reference/formats.md."""

from collections import Counter
from hashlib import sha256

from tests.support.plain_table import RULES, odds_in, odds_text
from tests.support.sheets import LAYOUTS


def digest_of(game):
    felt, names = _felt_lines(game.layout), _name_lines(game.layout.sectors | game.named_bets, game.aliases)
    wheel = _hash(felt)
    for name, built_in in LAYOUTS.items():
        if felt == _felt_lines(built_in) and (sectors := _name_lines(built_in.sectors, {})) <= names:
            wheel, names = name, names - sectors
    lines = {"wheel": wheel, "names": names and _hash(names)}
    lines["zero_combinations"] = str(game.zero_combinations).lower()
    lines["announced"] = str(game.is_offered("announced")).lower()
    lines |= {rule: getattr(game, rule) for rule in RULES}
    lines |= {
        name: game.limits.get(name) for name in ("inside_min", "total_min", "total_max", "step", "max_win")
    }
    lines["max_boost"] = _lowest(game.max_boost)
    lines["balls"] = game.balls == 2 and 2
    kinds = {kind for kind, _ in game.spots.values()}
    lines["boosted_kinds"] = "straight" in kinds and ",".join(sorted(kinds & {*game.boosted_kinds}))
    for position, (kind, _) in game.spots.items():
        usual, both = game.prices[position]
        lines[f"pays.{kind}"] = _lowest(game.payouts.get(kind))
        lines[f"price.{position}"] = usual != odds_in(game.payouts.get(kind)) and odds_text(usual)
        lines |= {f"{name}.{kind}": game.bound(kind, name) for name in ("min", "max")}
        if both and both > (usual or 0):
            lines[f"both.{kind}"] = odds_text(both)
    if game.boost_plan:
        counts, odds = game.boost_plan["counts"], game.boost_plan["odds"]
        lines["boost_counts"] = ",".join(f"{each}*{counts[each]}" for each in sorted(counts, key=int))
        lines["boost_odds"] = ",".join(f"{_lowest(each)}*{odds[each]}" for each in sorted(odds, key=odds_in))
    spares = {f"spares.{zero}={','.join(sorted(positions))}" for zero, positions in game.spared.items()}
    return _hash({f"{key}={value}" for key, value in lines.items() if value} | spares)


def _felt_lines(layout):
    lines = {f"clockwise={','.join(layout.from_the_top)}"}
    lines |= {f"color.{pocket}={layout.color_of(pocket)}" for pocket in layout.clockwise}
    for position, x, y, width, height, *stated in layout.cells:
        color = layout.color_of(position) if position in layout.clockwise else "".join(stated)
        lines.add(f"cell.{position}={x},{y},{width},{height},{color}")
    lines |= {f"rail.{axis}={at}" for axis, rails in layout.rails.items() for at in rails}
    for name in layout.outside:
        kind, pockets = layout.spots[name]
        lines.add(f"outside.{name}={kind},{','.join(pockets)}")
    return lines | {f"same_pocket.{name}=true" for name in layout.same_pocket}


def _name_lines(named_bets, aliases):
    """The aliases are already in their normal form."""
    return {f"alias.{alias}={position}" for alias, position in aliases.items()} | {
        f"named.{name}={','.join(f'{spot}*{count}' for spot, count in Counter(chips).items())}"
        for name, chips in named_bets.items()
    }


def _lowest(text):
    return text and odds_text(odds_in(text))


def _hash(lines):
    return "sha256:" + sha256(b"".join(sorted(f"{line}\n".encode() for line in lines))).hexdigest()
