"""Checks that carried bets are ones that this table could have left on the felt."""

from collections.abc import Sequence
from dataclasses import replace

from croupier.api.errors import Violation, refuse_any, violation
from croupier.api.requests import CarriedBet
from croupier.game.fates import surrender_fates
from croupier.game.wagers import Wager


def as_carried(carried: Sequence[CarriedBet], wagers: Sequence[Wager], *, may_surrender: bool) -> list[Wager]:
    """Each bet's wager at its prison depth."""
    refuse_any(
        fault
        for index, (bet, wager) in enumerate(zip(carried, wagers, strict=True))
        if (fault := _fault(index, bet, wager, may_surrender))
    )
    return [_at_depth(bet, wager) for bet, wager in zip(carried, wagers, strict=True)]


def _at_depth(bet: CarriedBet, wager: Wager) -> Wager:
    if not bet.prison_depth:
        return wager
    prisoner = wager.prisoners[bet.prison_depth - 1]
    if bet.surrender:
        return replace(prisoner, fates={**prisoner.fates, **surrender_fates(bet.prison_depth)})
    return prisoner


def _fault(index: int, bet: CarriedBet, wager: Wager, may_surrender: bool) -> Violation | None:
    deepest = len(wager.prisoners)
    if wager.fault:
        field, message = "position", f"This table cannot have carried the bet. {wager.fault[1]}"
    elif bet.stake % wager.chip_count:
        field, message = (
            "stake",
            f"The stake does not divide over {wager.position}'s {wager.chip_count} chips.",
        )
    elif bet.prison_depth is None:
        field, message = "prison_depth", "A carried bet needs its prison_depth. Send it back as it came."
    elif bet.prison_depth and not deepest:
        field, message = "prison_depth", f"This table never imprisons a bet on {wager.position}."
    elif not 0 <= bet.prison_depth <= deepest:
        field, message = "prison_depth", f"A prison_depth at this table is from 0 to {deepest}."
    elif bet.surrender and not bet.prison_depth:
        field, message = "surrender", "Only a prisoner can surrender."
    elif bet.surrender and not may_surrender:
        field, message = "surrender", "A prisoner surrenders before the spin: send it with no-spin or void."
    else:
        return None
    return violation(f"carried[{index}].{field}", "INVALID_CARRIED", message)
