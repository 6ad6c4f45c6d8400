"""How each spin stands to each spot of a rule set. No price or override changes that, so tables share it."""

from croupier.game.felt.notation import notation_for
from croupier.game.felt.places import FeltSpot
from croupier.game.table.fates import Landing
from croupier.game.table.memo import Memo
from croupier.game.table.rules import RuleSet
from croupier.game.table.spin import Spin, spins_of


class Coverage:
    def __init__(self, rule_set: RuleSet) -> None:
        self.notation = notation_for(rule_set.plan)
        self.felt = felt = self.notation.felt
        self.spins = spins_of(felt.wheel, rule_set.balls)
        self.spared = {zero: rule_set.spots_spared_by(zero, self.notation) for zero in felt.wheel.zeros}
        """The spots to which each zero applies the zero rule."""
        self.sparing: dict[FeltSpot, tuple[str, ...]] = {}
        """The same from the other side: the zeros that spare each spot, if any do."""
        for zero, spots in self.spared.items():
            self.sparing |= {spot: (*self.sparing.get(spot, ()), zero) for spot in spots}
        self.groups = {
            spot: tuple(self.spins.groups(spot, self.sparing.get(spot, ()))) for spot in felt.spots.values()
        }
        """For each spot, the spins that do not miss it."""
        first_alike: dict[object, FeltSpot] = {}
        self.first_alike = {spot: first_alike.setdefault(self._likeness(spot), spot) for spot in self.groups}
        """For each spot, the first with the same kind and chances."""
        self._reached_from = Memo(self._spots_reached_from)

    def landing(self, spot: FeltSpot, spin: Spin) -> Landing:
        """The spin must have a pocket."""
        first, last = spin.pockets[0], spin.pockets[-1]
        if spot.same_pocket:
            return "covered" if first == last and first in spot.pockets else "missed"
        if first in spot.pockets:
            return "covered twice" if len(spin.pockets) == 2 and last in spot.pockets else "covered"
        if last in spot.pockets:
            return "covered"
        return "spared" if first in self.sparing.get(spot, ()) else "missed"

    def reached_by(self, spin: Spin) -> frozenset[FeltSpot]:
        """The spots that some ball does not miss. A bet on any other is lost."""
        first, last = self._reached_from[spin.pockets[0]], self._reached_from[spin.pockets[-1]]
        return first if first is last else first | last

    def _spots_reached_from(self, pocket: str) -> frozenset[FeltSpot]:
        spin = Spin.of([pocket])
        return frozenset(spot for spot in self.groups if self.landing(spot, spin) != "missed")

    def _likeness(self, spot: FeltSpot) -> object:
        return spot.kind, *((self.landing(spot, group.example), group.chance) for group in self.groups[spot])
