"""Every name that a position has on one felt. A file's own names are refused if they could be misread."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Literal

from croupier.game.errors import member, quoted
from croupier.game.felt.announced import families, named_bet
from croupier.game.felt.felt import Felt
from croupier.game.felt.places import Announced, FeltSpot
from croupier.game.felt.plan import WHEEL_NAMES, FeltPlan, Items, built_in_plan, mistake
from croupier.game.felt.spellings import (
    folded,
    hyphenated,
    printed_ranges,
    reading_of,
    series_in,
    usual_names,
)
from croupier.game.messages.sizes import MAX_NAME_LENGTH, MAX_OWN_NAMES
from croupier.game.messages.vocabulary import INSIDE_KINDS, WITHOUT_A_POCKET

Named = FeltSpot | Announced

_POCKET_SEPARATOR = re.compile(r"\s*[-,/]\s*|\s+")
_CANONICAL = re.compile(r"[A-Za-z0-9]+([-_][A-Za-z0-9]+)*")


class Names:
    """A canonical position is always read as itself. Next come a file's own names, then the usual ones."""

    def __init__(self, felt: Felt) -> None:
        self._felt, plan = felt, felt.plan
        self.labels = {pocket.lower(): pocket for pocket in felt.wheel.pockets}
        outside = {name: spot for name, spot in felt.spots.items() if spot.kind not in INSIDE_KINDS}
        _check_count({"felt.outside": outside, **_bets_of(plan), "aliases": plan.aliases})
        keyed_bets = [
            (member(section, name), named_bet(felt, name, chips, member(section, name)))
            for section, bets in _bets_of(plan).items()
            for name, chips in bets.items()
            if chips is not False
        ]
        self.named_bets = [bet for _, bet in keyed_bets]
        keyed: list[tuple[str, Named]] = [(member("felt.outside", name), s) for name, s in outside.items()]
        keyed += keyed_bets

        self.families = list(families(felt))
        announced = {bet.position: bet for bet in self.families}
        self.exact: dict[str, Named] = dict(printed_ranges(felt))
        """Names that are also lists of pockets. Only their own spelling is safe to read as the name."""
        self._canonical: dict[str, Named] = {hyphenated(name): bet for name, bet in announced.items()}
        self._by_reading = _usual_readings(
            felt, {**felt.spots, **announced, **{b.position: b for b in self.named_bets}}
        )
        self._taken = {reading_of(name): name for name in (*announced, *WITHOUT_A_POCKET)}
        for pocket in felt.wheel.pockets:
            if pocket.lower() in ("finale", "complete"):  # `finale-7` would read as a list of pockets.
                raise mistake("wheel.clockwise", f"{quoted(pocket)} is the name of a family of bets.")
            self._take("wheel.clockwise", pocket)
        for key, place in keyed:
            if not _CANONICAL.fullmatch(place.position):
                raise mistake(
                    key, "A position is ASCII letters and digits, with single '-' or '_' between them."
                )
            self.add(key, place.position, place)

    def find(self, plain: str) -> Named | None:
        """`plain` is folded, and is not a list of pockets."""
        named = self._canonical.get(hyphenated(plain)) or self._by_reading.get(reading_of(plain))
        return named or self._by_reading.get(series_in(plain) or "")

    def pockets_in(self, plain: str) -> tuple[list[str], frozenset[str]]:
        """The parts of a list, and the pockets that they are: none, unless each is a different one."""
        parts = _POCKET_SEPARATOR.split(plain)
        pockets = frozenset(self.labels[part] for part in parts if part in self.labels)
        return parts, pockets if len(pockets) == len(parts) else frozenset()

    def add(self, key: str, name: str, place: Named) -> None:
        if len(name) > MAX_NAME_LENGTH or not name.isprintable() or not folded(name).strip():
            raise mistake(key, f"A name is one line of 1 to {MAX_NAME_LENGTH} characters.")
        _, pockets = self.pockets_in(folded(name))
        if spot := self._felt.by_pockets.get(pockets):
            raise mistake(key, f"{quoted(name)} is already read as {spot.position}. Choose another name.")
        self._take(key, name)
        if pockets:
            self.exact[folded(name)] = place
        else:
            self._by_reading[reading_of(name)] = place

    def _take(self, key: str, name: str) -> None:
        if other := self._taken.get(reading_of(name)):
            raise mistake(
                key, f"{quoted(name)} reads like {quoted(other)}, which is taken. Choose another name."
            )
        self._taken[reading_of(name)] = name


def _bets_of(plan: FeltPlan) -> dict[str, Mapping[str, Items | Literal[False]]]:
    return {"wheel.sectors": plan.wheel.sectors, "named_bets": plan.named_bets}


def _check_count(names_by_key: dict[str, Iterable[str]]) -> None:
    counts = {key: len(set(names) - _built_in_names()) for key, names in names_by_key.items()}
    if (count := sum(counts.values())) > MAX_OWN_NAMES:
        cause = f"A table has at most {MAX_OWN_NAMES:,} names of its own, and this has {count:,}."
        raise mistake(max(counts, key=counts.__getitem__), cause)


def _usual_readings(felt: Felt, positions: dict[str, Named]) -> dict[str, Named]:
    positions = {name: Announced(name, {}, 0) for name in _sectors()} | positions
    announced = ((name, name) for name, place in positions.items() if isinstance(place, Announced))
    meanings: dict[str, set[str]] = {}
    for name, position in (*announced, *usual_names(felt, positions)):
        if position in positions:
            meanings.setdefault(reading_of(name), set()).add(position)
    # With pockets A and A1, neighbours-A1 could be read in two ways, and so is read in neither.
    return {reading: positions[only] for reading, (only, *others) in meanings.items() if not others}


def _sectors() -> Iterator[str]:
    """These are known on every wheel, if only as bets that are not offered."""
    return (sector for name in WHEEL_NAMES for sector in built_in_plan(name).wheel.sectors)


@cache
def _built_in_names() -> frozenset[str]:
    doubles = (f"{kind}-{pair}" for kind in ("dozen", "column") for pair in ("1-2", "2-3"))
    return frozenset((*_sectors(), *built_in_plan("single").felt.outside, *doubles))
