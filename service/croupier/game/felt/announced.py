"""Announced bets: the sectors of a wheel, and the families that every wheel has."""

from collections import Counter
from collections.abc import Iterable, Iterator

from croupier.game.felt.felt import Felt
from croupier.game.felt.places import Announced
from croupier.game.felt.plan import WHEEL_NAMES, built_in_plan, items_of
from croupier.game.messages.vocabulary import INSIDE_KINDS

_DEFAULT_REACH = 2
_MAX_REACH = 9


def announced_bets(felt: Felt) -> Iterator[tuple[str, Announced]]:
    """Every announced bet on `felt`, once under each of its names."""

    def announce(position: str, spots: Iterable[str]) -> tuple[str, Announced]:
        chips = Counter(felt.spots[spot] for spot in spots)
        return position, Announced(position, chips, chips.total())

    wheel = felt.wheel
    foreign = {name: () for each in WHEEL_NAMES for name in built_in_plan(each).wheel.sectors}
    for sector, spots in (foreign | felt.plan.wheel.sectors).items():
        yield announce(sector, items_of(spots))
    for digit in "0123456789":
        ending = (
            pocket for pocket in wheel.pockets if pocket.endswith(digit) and pocket not in ("00", "000")
        )
        yield announce(f"finale-{digit}", ending)
    inside = [spot for spot in felt.spots.values() if spot.kind in INSIDE_KINDS]
    for pocket in wheel.pockets:
        covering = (spot for spot in inside if pocket in spot.pockets)
        yield announce(f"complete-{pocket}", (spot.position for spot in covering for _ in spot.pockets))
        for reach in range(1, _MAX_REACH + 1):
            _, bet = announce(f"neighbours-{pocket}-{reach}", wheel.around(pocket, reach))
            for word in ("neighbours", "neighbors"):
                yield f"{word}-{pocket}-{reach}", bet
                if reach == _DEFAULT_REACH:
                    yield f"{word}-{pocket}", bet
