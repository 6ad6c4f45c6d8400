"""The prospects of a whole bet, which may be free, a prisoner, or chips on several spots."""

from collections.abc import Mapping
from fractions import Fraction

from croupier.game.felt.places import Place
from croupier.game.messages.requests import Bet, CarriedBet
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.fates import if_free
from croupier.game.table.wager import Prospects


def prospects_of(
    table: CompiledTable, bet: Bet | CarriedBet, place: Place, boosts: Mapping[str, Fraction]
) -> list[tuple[int, Prospects]]:
    """The bet's stake on each of its spots, with the prospects of that stake."""
    depth, is_free = (0, bet.free) if isinstance(bet, Bet) else (bet.prison_depth or 0, False)
    shares = []
    for spot, share in place.shares(bet.stake):
        wager = table.wagers[spot]
        prospects = wager.prospects_under(boosts, depth) if boosts or depth else wager.prospects
        shares.append(
            (share, [(group, if_free(fate)) for group, fate in prospects] if is_free else prospects)
        )
    return shares
