"""Reads a position as people and front ends write it, or the point where a chip lies."""

import re
from functools import cached_property, lru_cache

from croupier.game.felt.felt import Felt
from croupier.game.felt.names import Named, Names, folded, hyphenated
from croupier.game.felt.places import MOST_POCKETS_INSIDE, FeltSpot, Nowhere, Place
from croupier.game.felt.plan import FeltPlan, mistake
from croupier.messages.errors import field_path, quoted
from croupier.messages.sizes import MAX_POSITION_LENGTH
from croupier.messages.vocabulary import Kind

_KIND_WORDS: dict[str, tuple[Kind, ...]] = {
    **dict.fromkeys(("straight-up", "straight", "number"), ("straight",)),
    "split": ("split", "zero_split"),
    "street": ("street", "trio"),
    "trio": ("trio",),
    "corner": ("corner",),
    **dict.fromkeys(("line", "six-line", "double-street"), ("line",)),
}
_GAP = r"(?:\s*[-_]\s*|\s+)"
_KIND_THEN_POCKETS = re.compile(
    rf"({'|'.join(_KIND_WORDS).replace('-', _GAP)})(?:{_GAP}|(?=[0-9]))(.+)", re.S
)
_KNOWN_BY_THEIR_ENDS = ("street", "corner", "line")
_REMEMBERED_SPELLINGS = 8192


class Notation:
    def __init__(self, felt: Felt) -> None:
        self.felt, self.names = felt, Names(felt)
        self._by_ends: dict[frozenset[str], list[FeltSpot]] = {}
        for spot in felt.spots.values():
            if spot.kind in _KNOWN_BY_THEIR_ENDS:
                self._by_ends.setdefault(frozenset((spot.pockets[0], spot.pockets[-1])), []).append(spot)
        # Every target is read before any alias is added, so none depends on another.
        self.aliases = {name: self._target(name, text or "") for name, text in felt.plan.aliases.items()}
        for name, place in self.aliases.items():
            self.names.add(field_path("aliases", name), name, place)
        self.known: dict[str | None, Place] = {}
        """A front end repeats its own few spellings, so each costs one lookup after its first use."""

    def read_position(self, text: str) -> Place:
        if place := self.known.get(text):
            return place
        if len(text) > MAX_POSITION_LENGTH:
            return Nowhere(text, "UNKNOWN_POSITION", f"{quoted(text)} is too long for a position.")
        if len(self.known) >= _REMEMBERED_SPELLINGS:
            self.known.clear()
        place = self.known[text] = self._read(text)
        return place

    def read_point(self, x: float, y: float) -> FeltSpot | Nowhere:
        if spot := self.felt.spot_at(x, y):
            return spot
        cells, rails = self.felt.geometry.touched(self.felt.geometry.touch(x, y))
        touched = " and ".join(cell.position for cell in cells)
        where = f"touches {touched}, which make no bet together" if cells else "lies off the felt"
        size = len(self.felt.bet_on_rail(cells, rails[0]) if rails else ())
        if size > MOST_POCKETS_INSIDE:
            where = (
                f"is on a rail, where it takes in whole rows: {size} pockets here, "
                f"and an inside spot has at most {MOST_POCKETS_INSIDE}"
            )
        return Nowhere("", "NOT_ON_LAYOUT", f"A chip at ({x:.15g}, {y:.15g}) {where}.")

    def _target(self, alias: str, text: str) -> Named:
        place = self._read(text)
        if isinstance(place, Nowhere):
            raise mistake(field_path("aliases", alias), place.message)
        if not place.chip_count:
            raise mistake(field_path("aliases", alias), f"{place.position} is a sector of another wheel.")
        return place

    def _read(self, text: str) -> Place:
        plain = folded(text)
        parts, pockets = self.names.pockets_in(plain)
        if pockets:
            return (
                self.felt.by_pockets.get(pockets) or self.names.exact.get(plain) or self._apart(text, pockets)
            )
        if named := self.names.find(plain):
            return named
        if match := _KIND_THEN_POCKETS.fullmatch(plain):
            parts, pockets = self.names.pockets_in(match[2].replace("_", "-"))
            if pockets:
                return self._of_kind(text, _KIND_WORDS[hyphenated(match[1])], pockets)
        return Nowhere(text, "UNKNOWN_POSITION", f"{quoted(text)} {self._why_unknown(parts)}")

    def _of_kind(self, text: str, kinds: tuple[Kind, ...], pockets: frozenset[str]) -> Place:
        spot = self.felt.by_pockets.get(pockets)
        if spot and spot.kind in kinds:
            return spot
        match [each for each in self._by_ends.get(pockets, ()) if each.kind == kinds[0]]:
            case [only]:
                return only
            case []:
                cause = f"names no {kinds[0]} on the felt."
            case several:
                cause = f"could be {' or '.join(each.position for each in several)}."
        return Nowhere(text, "NOT_ON_LAYOUT", f"{quoted(text)} {cause}", pockets)

    def _apart(self, text: str, pockets: frozenset[str]) -> Nowhere:
        cause = "do not touch" if len(pockets) == 2 else "do not form a spot"
        message = f"The numbers in {quoted(text)} {cause} on the felt."
        if len(pockets) == 2:
            if (printed := "-".join(self.felt.wheel.in_order(pockets))) in self.names.exact:
                message += f" For the whole range, write {self.names.exact[printed].position}."
            for spot in self._by_ends.get(pockets, ()):
                message += f" For the {spot.kind}, write {spot.position}."
        return Nowhere(text, "NOT_ON_LAYOUT", message, pockets)

    @cached_property
    def _examples(self) -> str:
        last_of_each_kind = {spot.kind: spot.position for spot in self.felt.spots.values()}
        inside = last_of_each_kind.get("split") or last_of_each_kind["straight"]
        names = [name for name in last_of_each_kind.values() if name in self.felt.outside]
        return f"Write pockets, such as {inside}" + (
            f", or a name, such as {', '.join(names)}." if names else "."
        )

    def _why_unknown(self, parts: list[str]) -> str:
        if parts == ["basket"]:
            return "exists only on a double-zero felt."
        if parts[0].startswith("neighbo") and self.felt.wheel.has_repeats:
            return "is no bet here: a wheel that repeats a pocket has no neighbours bets."
        if not all(part.isdigit() or part in self.names.labels for part in parts):
            return f"is not a position on this felt. {self._examples}"
        if stranger := next((part for part in parts if part not in self.names.labels), None):
            subject = "is" if len(parts) == 1 else f"names {quoted(stranger)}, which is"
            return f"{subject} not a pocket of {self.felt.wheel}."
        return "names a pocket twice."


@lru_cache(256)
def notation_for(plan: FeltPlan) -> Notation:
    """Rule sets with the same plan share its felt, which takes a while to derive."""
    return Notation(Felt(plan))
