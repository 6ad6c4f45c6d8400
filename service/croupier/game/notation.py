"""Reads a position as people and front ends write it, or the point where a chip lies."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from croupier.api.errors import quoted
from croupier.api.vocabulary import INSIDE_KINDS, Reason
from croupier.game.announced import Announced, announced_bets
from croupier.game.felt import Felt, Spot
from croupier.game.wheel import WHEELS, WheelName

_NAME_SEPARATOR = re.compile(r"\s*[-_]\s*|\s+")
_POCKET_SEPARATOR = re.compile(r"\s*[-,/]\s*|\s+")
_RANGES = {"1-18": "low", "19-36": "high", "1-12": "dozen-1", "13-24": "dozen-2", "25-36": "dozen-3"}
_ORDINALS = {"1st": 1, "first": 1, "2nd": 2, "second": 2, "3rd": 3, "third": 3}
_NOUNS = {"dozen": "dozen", "12": "dozen", "twelve": "dozen", "column": "column", "col": "column"}
_ALIASES = {
    "1-to-18": "low",
    "19-to-36": "high",
    "rouge": "red",
    "noir": "black",
    "pair": "even",
    "impair": "odd",
    "manque": "low",
    "passe": "high",
    "basket": "0-00-1-2-3",
} | {
    f"{ordinal}-{noun}": f"{kind}-{number}"
    for ordinal, number in _ORDINALS.items()
    for noun, kind in _NOUNS.items()
}
_REMEMBERED_SPELLINGS = 8192


@dataclass(frozen=True, slots=True, eq=False)
class Nowhere:
    """A position or point that names no spot."""

    text: str
    reason: Reason
    message: str
    pockets: frozenset[str] = frozenset()
    """Set when the pockets are real but form no spot."""


Place = Spot | Announced | Nowhere


class Notation:
    def __init__(self, felt: Felt) -> None:
        self.felt = felt
        spots = felt.spots
        self._wheel_pockets = frozenset(felt.wheel.pockets)
        self._by_pockets = {frozenset(spot.pockets): spot for spot in spots.values()}
        self._by_name: dict[str, Spot | Announced] = {
            **{name: spot for name, spot in spots.items() if spot.kind not in INSIDE_KINDS},
            **{alias: spots[name] for alias, name in _ALIASES.items() if name in spots},
            **dict(announced_bets(felt)),
        }
        # A front end repeats its own few spellings, so each costs one lookup after its first use.
        self.read_position = lru_cache(_REMEMBERED_SPELLINGS)(self._read_position)

    def read_point(self, x: float, y: float) -> Spot | Nowhere:
        if spot := self.felt.spot_at(x, y):
            return spot
        touched = " and ".join(cell.position for cell in self.felt.touched_by(x, y))
        where = f"touches {touched}, which make no bet together" if touched else "lies off the felt"
        return Nowhere("", "NOT_ON_LAYOUT", f"A chip at ({x:.15g}, {y:.15g}) {where}.")

    def _read_position(self, text: str) -> Place:
        plain = text.strip().lower()
        if plain in _RANGES:
            return self.felt.spots[_RANGES[plain]]
        if named := self._by_name.get(_NAME_SEPARATOR.sub("-", plain)):
            return named
        parts = _POCKET_SEPARATOR.split(plain)
        pockets = frozenset(parts)
        if len(pockets) < len(parts) or not pockets <= self._wheel_pockets:
            return Nowhere(text, "UNKNOWN_POSITION", f"{quoted(text)} {self._why_unknown(parts)}")
        if spot := self._by_pockets.get(pockets):
            return spot
        cause = "do not touch" if len(pockets) == 2 else "do not form a spot"
        message = f"The numbers in {quoted(text)} {cause} on the felt."
        if printed_range := _RANGES.get("-".join(sorted(parts, key=int))):
            message += f" For the whole range, write {printed_range}."
        return Nowhere(text, "NOT_ON_LAYOUT", message, pockets)

    def _why_unknown(self, parts: list[str]) -> str:
        if parts == ["basket"]:
            return "exists only on a double-zero felt."
        if not all(part.isdigit() for part in parts):
            return (
                "is not a position. Write pockets joined by '-', such as 17-20, "
                "or a name, such as red, dozen-1, column-3 or neighbours-17-2."
            )
        if stranger := next((part for part in parts if part not in self._wheel_pockets), None):
            subject = "is" if len(parts) == 1 else f"names {quoted(stranger)}, which is"
            return f"{subject} not a pocket of the {self.felt.wheel}."
        return "names a pocket twice."


@cache
def notation_for(wheel: WheelName) -> Notation:
    return Notation(Felt(WHEELS[wheel]))
