"""Announced bets: one name for chips on several spots."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from croupier.api.vocabulary import INSIDE_KINDS
from croupier.game.felt import Felt, Spot
from croupier.game.wheel import NUMBERS

_DEFAULT_REACH = 2
_MAX_REACH = 9
# A spot named twice takes two chips.
_SINGLE_ZERO_SECTORS = {
    "voisins": "0-2-3 0-2-3 25-26-28-29 25-26-28-29 4-7 12-15 18-21 19-22 32-35",
    "tiers": "5-8 10-11 13-16 23-24 27-30 33-36",
    "orphelins": "1 6-9 14-17 17-20 31-34",
    "orphelins-en-plein": "1 6 9 14 17 20 31 34",
    "jeu-zero": "0-3 12-15 26 32-35",
}


@dataclass(frozen=True, slots=True, eq=False)
class Announced:
    position: str
    chips: dict[Spot, int]
    """How many chips lie on each spot. Empty for a sector of another wheel."""


def announced_bets(felt: Felt) -> Iterator[tuple[str, Announced]]:
    """Every announced bet on `felt`, once under each of its names."""

    def announce(position: str, spots: Iterable[str]) -> tuple[str, Announced]:
        return position, Announced(position, Counter(felt.spots[spot] for spot in spots))

    for sector, spots in _SINGLE_ZERO_SECTORS.items():
        yield announce(sector, spots.split() if felt.wheel.name == "single" else [])
    for digit in "0123456789":
        yield announce(f"finale-{digit}", (pocket for pocket in ("0", *NUMBERS) if pocket.endswith(digit)))
    inside = [spot for spot in felt.spots.values() if spot.kind in INSIDE_KINDS]
    for pocket in felt.wheel.pockets:
        covering = (spot for spot in inside if pocket in spot.pockets)
        yield announce(f"complete-{pocket}", (spot.position for spot in covering for _ in spot.pockets))
        for reach in range(1, _MAX_REACH + 1):
            _, bet = announce(f"neighbours-{pocket}-{reach}", felt.wheel.around(pocket, reach))
            for word in ("neighbours", "neighbors"):
                yield f"{word}-{pocket}-{reach}", bet
                if reach == _DEFAULT_REACH:
                    yield f"{word}-{pocket}", bet
