"""Checks that carried bets are ones that this table could have left on the felt."""

from collections.abc import Iterator, Sequence

from croupier.game.errors import Violation, violation
from croupier.game.felt.places import FeltSpot, Place
from croupier.game.messages.requests import CarriedBet
from croupier.game.round.faults import Faults
from croupier.game.table.compiled import CompiledTable


def carried_violations(
    table: CompiledTable, carried: Sequence[CarriedBet], places: Sequence[Place], *, may_surrender: bool
) -> Iterator[Violation]:
    faults = Faults(table)
    for index, (bet, place) in enumerate(zip(carried, places, strict=True)):
        deepest = (
            table.wagers[place].deepest_prison if isinstance(place, FeltSpot) and not faults[place] else 0
        )
        if fault := faults[place]:
            field, message = "position", f"This table cannot have carried the bet. {fault.message}"
        elif bet.stake % place.chip_count:
            field = "stake"
            message = f"The stake does not divide over {place.position}'s {place.chip_count} chips."
        elif bet.prison_depth is None:
            field, message = "prison_depth", "A carried bet needs its prison_depth. Send it back as it came."
        elif bet.prison_depth and not deepest:
            field, message = "prison_depth", f"This table never imprisons a bet on {place.position}."
        elif not 0 <= bet.prison_depth <= deepest:
            field, message = "prison_depth", f"A prison_depth at this table is from 0 to {deepest}."
        elif bet.surrender and not bet.prison_depth:
            field, message = "surrender", "Only a prisoner can surrender."
        elif bet.surrender and not may_surrender:
            field = "surrender"
            message = "A prisoner surrenders before the spin: send it with no-spin or void."
        else:
            continue
        yield violation(f"carried[{index}].{field}", "INVALID_CARRIED", message)
