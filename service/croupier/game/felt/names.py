"""Every name that a position has on one felt: announced bets, a file's own names, and the usual spellings."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Literal

from croupier.game.felt.felt import Felt
from croupier.game.felt.places import Announced, FeltSpot
from croupier.game.felt.plan import WHEEL_NAMES, FeltPlan, Items, built_in_plan, items_of, mistake
from croupier.messages.errors import field_path, quoted
from croupier.messages.sizes import MAX_NAME_LENGTH, MAX_OWN_NAMES
from croupier.messages.vocabulary import INSIDE_KINDS, WITHOUT_A_POCKET

Named = FeltSpot | Announced

_POCKET_SEPARATOR = re.compile(r"\s*[-,/]\s*|\s+")
_CANONICAL = re.compile(r"[A-Za-z0-9]+([-_][A-Za-z0-9]+)*")

_MAX_REACH = 9

_SEPARATOR = re.compile(r"\s*[-_]\s*|\s+")
_WORD_MEETS_NUMBER = re.compile(r"(?<=[a-z])(?=[0-9])|(?<=[0-9])(?=[a-z])")
_ACCENT = re.compile("[\u0300-\u036f]")

_ORDINALS = {"1st": 1, "first": 1, "2nd": 2, "second": 2, "3rd": 3, "third": 3}
_NAMES = {
    "red": ["rouge"],
    "black": ["noir"],
    "even": ["pair"],
    "odd": ["impair"],
    "low": ["manque", "low numbers"],
    "high": ["passe", "high numbers"],
    "0-00-1-2-3": ["basket"],
    "voisins": ["voisins du zero", "neighbours of zero", "neighbors of zero"],
    "tiers": ["tiers du cylindre", "le tiers du cylindre", "third of the wheel"],
    "orphelins": ["orphans"],
    "jeu-zero": ["zero game", "zero spiel"],
    **{f"finale-{digit}": [f"final {digit}"] for digit in range(10)},
    **{f"dozen-{number}": [f"douzaine {number}"] for number in (1, 2, 3)},
    **{f"column-{number}": [f"colonne {number}", f"col {number}"] for number in (1, 2, 3)},
}
_SERIES = {("5", "8"): "tiers", ("0", "2", "3"): "voisins"}
"""Racetracks print these two as `serie 5/8` and `serie 0/2/3`."""
_RANGES = {"low": (1, 18), "high": (19, 36), "dozen-1": (1, 12), "dozen-2": (13, 24), "dozen-3": (25, 36)}


class Names:
    """A canonical position is always read as itself. Next come a file's own names, then the usual ones."""

    def __init__(self, felt: Felt) -> None:
        self._felt, plan = felt, felt.plan
        self.labels = {pocket.lower(): pocket for pocket in felt.wheel.pockets}
        outside = {name: spot for name, spot in felt.spots.items() if spot.kind not in INSIDE_KINDS}
        _check_count({"felt.outside": outside, **_bets_of(plan), "aliases": plan.aliases})
        keyed_bets = [
            (field_path(section, name), named_bet(felt, name, chips, field_path(section, name)))
            for section, bets in _bets_of(plan).items()
            for name, chips in bets.items()
            if chips is not False
        ]
        self.named_bets = [bet for _, bet in keyed_bets]
        keyed: list[tuple[str, Named]] = [
            (field_path("felt.outside", name), s) for name, s in outside.items()
        ]
        keyed += keyed_bets

        self.families = list(families(felt))
        announced = {bet.position: bet for bet in self.families}
        self.exact: dict[str, Named] = dict(printed_ranges(felt))
        """Names such as `1-18` that look like lists of pockets. Only this exact spelling means the name."""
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


def named_bet(felt: Felt, name: str, chips: Items, key: str) -> Announced:
    """A spot that is listed twice takes two chips."""
    spots = []
    for text in items_of(chips, key):
        pockets = text.split("-")
        spot = felt.by_pockets.get(frozenset(pockets))
        if not spot or len(spot.pockets) < len(pockets) or spot.kind not in INSIDE_KINDS:
            cause = (
                "is not an inside spot on this felt. Write each chip as pockets joined by '-', such as 9-12"
            )
            raise mistake(key, f"{quoted(text)} {cause}.")
        spots.append(spot)
    if not spots:
        raise mistake(key, "A named bet has at least one chip.")
    return _announce(name, spots)


def families(felt: Felt) -> Iterator[Announced]:
    wheel, straight_up = felt.wheel, felt.spots.__getitem__
    numbers = [pocket for pocket in wheel.pockets if pocket.isdigit() and pocket not in ("00", "000")]
    for digit in "0123456789":
        if ending := [pocket for pocket in numbers if pocket.endswith(digit)]:
            yield _announce(f"finale-{digit}", map(straight_up, ending))
    inside = [spot for spot in felt.spots.values() if spot.kind in INSIDE_KINDS]
    # A wider reach would take a pocket twice, and a repeated pocket has no one set of neighbours.
    widest = 0 if wheel.has_repeats else min(_MAX_REACH, (len(wheel.pockets) - 1) // 2)
    for pocket in wheel.pockets:
        covering = (spot for spot in inside if pocket in spot.pockets)
        yield _announce(f"complete-{pocket}", (spot for spot in covering for _ in spot.pockets))
        for reach in range(1, widest + 1):
            yield _announce(f"neighbours-{pocket}-{reach}", map(straight_up, wheel.around(pocket, reach)))


def _announce(position: str, spots: Iterable[FeltSpot]) -> Announced:
    chips = Counter(spots)
    return Announced(position, chips, chips.total())


def folded(text: str) -> str:
    """Without letter case, accents or the space around it."""
    plain = text.strip().lower()
    return plain if plain.isascii() else _ACCENT.sub("", unicodedata.normalize("NFD", plain))


def hyphenated(name: str) -> str:
    return _SEPARATOR.sub("-", folded(name))


def reading_of(name: str) -> str:
    """The same for names that read alike, such as `Dozen 1`, `dozen_1` and `dozen1`."""
    return _WORD_MEETS_NUMBER.sub("-", hyphenated(name))


def series_in(plain: str) -> str | None:
    """The sector that a folded text names as a series, with any separators."""
    if plain.startswith("serie"):
        return _SERIES.get(tuple(filter(None, re.split(r"[\W_]+", plain.removeprefix("serie")))))
    return None


def printed_ranges(felt: Felt) -> dict[str, FeltSpot]:
    """`1-18` and the like, each only where its spot covers exactly those numbers."""
    return {
        f"{first}-{last}": spot
        for name, (first, last) in _RANGES.items()
        if (spot := felt.spots.get(name))
        and spot is felt.by_pockets.get(frozenset(map(str, range(first, last + 1))))
    }


def usual_names(felt: Felt, positions: Mapping[str, FeltSpot | Announced]) -> Iterator[tuple[str, str]]:
    """Each name with its canonical position, which this felt may lack."""
    for position, names in _NAMES.items():
        yield from ((name, position) for name in names)
    ranges = printed_ranges(felt)
    yield from ((printed.replace("-", " to "), spot.position) for printed, spot in ranges.items())
    for ordinal, number in _ORDINALS.items():
        is_twelve = f"{12 * number - 11}-{12 * number}" in ranges
        nouns = ("dozen", "12", "twelve") if is_twelve else ("dozen",)
        yield from ((f"{ordinal} {noun}", f"dozen-{number}") for noun in nouns)
        yield from ((f"{ordinal} {noun}", f"column-{number}") for noun in ("column", "col"))
    zeros = felt.wheel.zeros
    if zeros and (top_line := felt.by_pockets.get(frozenset((*zeros, "1", "2", "3")))):
        yield "top line", top_line.position
        if zeros == ("0",):
            yield "first four", top_line.position
    for position in positions:
        if position.startswith("neighbours-"):
            for name in (position, position.replace("neighbours", "neighbors")):
                yield name, position
                yield name.removesuffix("-2"), position
