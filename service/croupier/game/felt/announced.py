"""Announced bets: those that a file names, and the families that every wheel has."""

from collections import Counter
from collections.abc import Iterable, Iterator

from croupier.game.errors import quoted
from croupier.game.felt.felt import Felt
from croupier.game.felt.places import Announced, FeltSpot
from croupier.game.felt.plan import Items, items_of, mistake
from croupier.game.messages.vocabulary import INSIDE_KINDS

_MAX_REACH = 9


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
