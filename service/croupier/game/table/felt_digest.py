"""The part of the rules digest that stands for a wheel, its felt, its names and what its zeros spare."""

from collections.abc import Iterable
from functools import lru_cache
from hashlib import sha256

from croupier.game.felt.felt import Felt
from croupier.game.felt.notation import Notation, notation_for
from croupier.game.felt.places import Announced
from croupier.game.felt.plan import WHEEL_NAMES, built_in_plan, items_of
from croupier.game.felt.spellings import folded, reading_of
from croupier.game.table.coverage import Coverage


def digest_of(lines: Iterable[str]) -> str:
    return f"sha256:{sha256(''.join(sorted(lines)).encode()).hexdigest()}"


@lru_cache(256)
def lines_of_coverage(coverage: Coverage) -> list[str]:
    spares = {zero: sorted(spot.position for spot in spots) for zero, spots in coverage.spared.items()}
    lines = [f"spares.{zero}={','.join(positions)}\n" for zero, positions in spares.items()]
    return lines + _lines_of_felt(coverage.notation)


def _lines_of_felt(notation: Notation) -> list[str]:
    """A file that spells out a built-in wheel, with its felt and sectors, gets that wheel's digest."""
    geometry, names = _geometry(notation.felt), _names(notation)
    wheel = digest_of(geometry)
    for name in WHEEL_NAMES:
        plan = built_in_plan(name)
        if tuple(items_of(plan.wheel.clockwise, "")) == notation.felt.wheel.clockwise:
            built_in = notation_for(plan)
            if _geometry(built_in.felt) == geometry and _names(built_in) <= names:
                wheel, names = name, names - _names(built_in)
    return [f"wheel={wheel}\n", *([f"names={digest_of(names)}\n"] if names else [])]


def _geometry(felt: Felt) -> set[str]:
    wheel = felt.wheel
    return {
        f"clockwise={','.join(wheel.clockwise)}\n",
        *(f"color.{pocket}={color}\n" for pocket, color in wheel.colors.items()),
        *(f"cell.{c.position}={c.x},{c.y},{c.width},{c.height},{c.color or ''}\n" for c in felt.cells),
        *(f"rail.{'xy'[rail.axis]}={rail.at}\n" for rail in felt.geometry.rails),
        *(f"outside.{name}={spot.kind},{','.join(spot.pockets)}\n" for name, spot in felt.outside.items()),
        *(f"same_pocket.{name}=true\n" for name, spot in felt.outside.items() if spot.same_pocket),
    }


def _names(notation: Notation) -> set[str]:
    def as_read(alias: str) -> str:
        return folded(alias) if folded(alias) in notation.names.exact else reading_of(alias)

    def chips_of(bet: Announced) -> str:
        return ",".join(f"{spot.position}*{count}" for spot, count in bet.chips.items())

    return {
        *(f"alias.{as_read(alias)}={place.position}\n" for alias, place in notation.aliases.items()),
        *(f"named.{bet.position}={chips_of(bet)}\n" for bet in notation.names.named_bets),
    }
