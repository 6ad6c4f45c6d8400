"""A wheel and its felt as plain data, in the form that a file gives them."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Final, Literal, Self, TypeVar, get_args

from msgspec import json
from msgspec.structs import replace

from croupier.messages.errors import RefusedError, field_path, quoted, refusal
from croupier.messages.shapes import Strict, read_as
from croupier.messages.vocabulary import Color

ValueT = TypeVar("ValueT")

WheelName = Literal["single", "double", "triple"]
Items = str | int | tuple[str | int, ...]
"""A list, or text with spaces or commas between the items. `1..12` is every number from 1 to 12.

A pocket may be a bare number: TOML has no number `00`, so none can be misread.
"""

WHEEL_NAMES: Final[tuple[WheelName, ...]] = get_args(WheelName)

_WHEELS = Path(__file__).parents[1] / "presets/wheels"
_LONGEST_LIST = 1000
_TINT = re.compile(r"#[0-9A-Fa-f]{6}")
_RANGE = re.compile(r"(0|[1-9][0-9]{0,7})\.\.([1-9][0-9]{0,7})")


class WheelPlan(Strict, frozen=True):
    """A pocket that is neither red nor green is black. `sectors` are the announced bets of this wheel."""

    clockwise: Items
    red: Items = ()
    green: Items = ()
    sectors: dict[str, Items] = {}
    repeats: bool = False
    tints: dict[str, str] = {}


class Box(Strict, frozen=True):
    x: int
    y: int
    width: int = 100
    height: int = 100
    label: str | None = None
    color: Color | None = None
    tint: str | None = None


class Grid(Strict, frozen=True):
    """A cell for each pocket, row by row from the top left."""

    pockets: Items
    columns: int
    x: int = 0
    y: int = 0
    width: int = 100
    height: int = 100
    gap: int = 0


class Rails(Strict, frozen=True):
    """The lines on which a chip bets whole rows: upright ones by their x, and level ones by their y."""

    x: tuple[int, ...] = ()
    y: tuple[int, ...] = ()


class Outside(Strict, frozen=True):
    pockets: Items
    kind: Literal["dozen", "column", "double_dozen", "double_column", "even_money", "special"] = "special"
    same_pocket: bool = False


class Drawing(Strict, frozen=True):
    """A felt. Laid over another, it keeps what it does not state, and `false` takes an entry away."""

    grid: Grid | None = None
    rails: Rails | None = None
    outside: dict[str, Outside | Literal[False]] = {}
    cells: dict[str, Box | tuple[Box, ...] | Literal[False]] = {}

    def over(self, base: Self) -> "Drawing":
        return Drawing(
            self.grid or base.grid,
            self.rails or base.rails,
            merged(base.outside, self.outside, "felt.outside"),
            merged(base.cells, self.cells, "felt.cells"),
        )


class FeltPlan(Strict, frozen=True):
    wheel: WheelPlan
    felt: Drawing
    named_bets: dict[str, Items | Literal[False]] = {}
    aliases: dict[str, str | Literal[False]] = {}

    # As JSON, because maps cannot be hashed, and compare equal in any order.
    def __hash__(self) -> int:
        return hash(json.encode(self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FeltPlan) and json.encode(self) == json.encode(other)


@cache
def built_in_plan(name: WheelName) -> FeltPlan:
    document = tomllib.loads((_WHEELS / f"{name}.toml").read_text(encoding="utf-8"))
    base = document.pop("extends", None)
    plan = read_as(document, FeltPlan)
    return replace(plan, felt=plan.felt.over(built_in_plan(base).felt)) if base else plan


def merged(base: dict[str, ValueT], stated: dict[str, ValueT], key: str) -> dict[str, ValueT]:
    if absent := [name for name, value in stated.items() if value is False and name not in base]:
        raise mistake(
            field_path(key, absent[0]), "`false` takes away an inherited entry, and there is no such one."
        )
    return {key: value for key, value in (base | stated).items() if value is not False}


def split_items(stated: Items) -> list[str]:
    return list(map(str, stated)) if isinstance(stated, tuple) else str(stated).replace(",", " ").split()


def items_of(stated: Items, key: str, noun: str = "items") -> list[str]:
    """The items, with each range spelt out."""
    items: list[str] = []
    for word in split_items(stated):
        ends = _RANGE.fullmatch(word)
        numbers = range(int(ends[1]), int(ends[2]) + 1) if ends else ()
        if len(items) + len(numbers or [word]) > _LONGEST_LIST:
            raise mistake(key, f"A list has at most {_LONGEST_LIST:,} {noun}.")
        items += map(str, numbers or [word])
    return items


def check_tint(tint: str, key: str) -> None:
    if not _TINT.fullmatch(tint):
        raise mistake(key, f"{quoted(tint)} is not a colour. Write # and six hex digits, such as #1e6fd9.")


def mistake(key: str, cause: str) -> RefusedError:
    return refusal(f"rule_set.{key}", "INVALID_RULES", cause)
