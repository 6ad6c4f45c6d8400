"""Says why a table does not take a bet on a place, and what the caller may have meant."""

from heapq import nsmallest
from typing import Final, NamedTuple

from croupier.game.felt.places import Nowhere, Place
from croupier.game.messages.vocabulary import Reason
from croupier.game.table.compiled import CompiledTable

# A search of the felt takes as long as settling a hundred bets.
MISTAKES_WITH_HINTS: Final = 20
_SUGGESTIONS = 4


class Fault(NamedTuple):
    reason: Reason
    message: str


class Faults(dict[Place, Fault | None]):
    """The fault of each place in one round, found when it is first asked for."""

    def __init__(self, table: CompiledTable) -> None:
        self._table = table
        self._hints_left = MISTAKES_WITH_HINTS

    def __missing__(self, place: Place) -> Fault | None:
        fault = None
        if isinstance(place, Nowhere):
            fault = Fault(place.reason, place.message + self._hint(place.pockets))
        elif why_not := self._table.why_not_offered(place):
            fault = Fault("NOT_OFFERED", f"{place.position} is not offered: {why_not}.")
        self[place] = fault
        return fault

    def _hint(self, pockets: frozenset[str]) -> str:
        """The offered spots that differ from `pockets` least. Those beside a zero are less likely meant."""
        if not pockets or not self._hints_left:
            return ""
        self._hints_left -= 1
        felt = self._table.felt
        overlapping = {spot for pocket in pockets for spot in felt.covering[pocket]} & self._table.offered
        nearest = nsmallest(
            _SUGGESTIONS,
            (
                spot
                for spot in felt.spots.values()
                if spot in overlapping and len(spot.pockets) > 1 and not spot.same_pocket
            ),
            key=lambda spot: (len(pockets.symmetric_difference(spot.pockets)), spot.combines_a_zero),
        )
        return f" The nearest legal spots are {', '.join(spot.position for spot in nearest)}." * bool(nearest)
