"""The other names that people and front ends have for a position, on any felt that has it."""

import re
import unicodedata
from collections.abc import Iterator, Mapping

from croupier.game.felt.felt import Felt
from croupier.game.felt.places import Announced, FeltSpot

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
