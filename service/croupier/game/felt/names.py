"""Every name that a position has on one felt. A file's own names are refused if they could be misread."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Literal

from croupier.game.errors import member, quoted
from croupier.game.felt.announced import families, named_bet
from croupier.game.felt.felt import Felt
from croupier.game.felt.places import Announced, FeltSpot
from croupier.game.felt.plan import WHEEL_NAMES, Words, built_in_plan, mistake
from croupier.game.felt.spellings import folded, hyphenated, printed_ranges, reading_of, usual_names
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
        chips: dict[str, Mapping[str, Words | Literal[False]]] = {
            "wheel.sectors": plan.wheel.sectors,
            "named_bets": plan.named_bets,
        }
        keyed_bets = [
            (member(section, name), named_bet(felt, name, spots or (), member(section, name)))
            for section, bets in chips.items()
            for name, spots in bets.items()
        ]
        self.named_bets = [bet for _, bet in keyed_bets]
        outside = [spot for spot in felt.spots.values() if spot.kind not in INSIDE_KINDS]
        keyed: list[tuple[str, Named]] = [(member("felt.outside", s.position), s) for s in outside]
        keyed += keyed_bets
        if (
            len({place.position for _, place in keyed} - _built_in_names()) + len(plan.aliases)
            > MAX_OWN_NAMES
        ):
            raise mistake("aliases", f"A table has at most {MAX_OWN_NAMES:,} names of its own.")

        announced = {bet.position: bet for bet in families(felt)}
        self.exact: dict[str, Named] = dict(printed_ranges(felt))
        """Names that are also lists of pockets. Only their own spelling is safe to read as the name."""
        self._canonical: dict[str, Named] = {hyphenated(name): bet for name, bet in announced.items()}
        self._by_reading = _usual_readings(
            felt, {**felt.spots, **announced, **{b.position: b for b in self.named_bets}}
        )
        self._taken = {reading_of(name): name for name in (*announced, *WITHOUT_A_POCKET)}
        for pocket in felt.wheel.pockets:
            self._take("wheel.clockwise", pocket)
        for key, place in keyed:
            if not _CANONICAL.fullmatch(place.position):
                raise mistake(
                    key, "A position is ASCII letters and digits, with single '-' or '_' between them."
                )
            self.add(key, place.position, place)

    def find(self, plain: str) -> Named | None:
        """`plain` is folded, and is not a list of pockets."""
        return self._canonical.get(hyphenated(plain)) or self._by_reading.get(reading_of(plain))

    def pockets_in(self, plain: str) -> tuple[list[str], frozenset[str]]:
        """The parts of a list, and the pockets that they are: none, unless each is a different one."""
        parts = _POCKET_SEPARATOR.split(plain)
        pockets = frozenset(self.labels[part] for part in parts if part in self.labels)
        return parts, pockets if len(pockets) == len(parts) else frozenset()

    def add(self, key: str, name: str, place: Named) -> None:
        if not 0 < len(name.strip()) <= MAX_NAME_LENGTH or not name.isprintable():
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
