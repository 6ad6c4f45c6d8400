"""Reads a position as people and front ends write it, or the point where a chip lies."""

import re
from functools import lru_cache

from croupier.game.errors import quoted
from croupier.game.felt.announced import announced_bets
from croupier.game.felt.felt import Felt
from croupier.game.felt.places import Announced, FeltSpot, Nowhere, Place
from croupier.game.felt.plan import FeltPlan
from croupier.game.messages.vocabulary import INSIDE_KINDS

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


class Notation:
    def __init__(self, felt: Felt) -> None:
        self.felt = felt
        spots = felt.spots
        self._wheel_pockets = frozenset(felt.wheel.pockets)
        self._by_pockets = {frozenset(spot.pockets): spot for spot in spots.values()}
        self._by_name: dict[str, FeltSpot | Announced] = {
            **{name: spot for name, spot in spots.items() if spot.kind not in INSIDE_KINDS},
            **{alias: spots[name] for alias, name in _ALIASES.items() if name in spots},
            **dict(announced_bets(felt)),
        }
        self.known: dict[str | None, Place] = {}
        """A front end repeats its own few spellings, so each costs one lookup after its first use."""

    def read_position(self, text: str) -> Place:
        if place := self.known.get(text):
            return place
        if len(self.known) >= _REMEMBERED_SPELLINGS:
            self.known.clear()
        place = self.known[text] = self._read_position(text)
        return place

    def read_point(self, x: float, y: float) -> FeltSpot | Nowhere:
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
            return f"{subject} not a pocket of {self.felt.wheel}."
        return "names a pocket twice."


@lru_cache(64)
def notation_for(plan: FeltPlan) -> Notation:
    """Rule sets with the same plan share its felt, which takes a while to derive."""
    return Notation(Felt(plan))
