"""The prospects of a whole bet, which may be free, a prisoner, or chips on several spots."""

from collections.abc import Mapping
from fractions import Fraction

from croupier.game.felt.places import Place
from croupier.game.messages.requests import Bet, CarriedBet
from croupier.game.odds.payouts import Share
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.fates import if_free


def shares_of(
    table: CompiledTable, bet: Bet | CarriedBet, place: Place, boosts: Mapping[str, Fraction]
) -> list[Share]:
    """The bet's share on each of its spots, with the prospects of that share."""
    depth, is_free = (0, bet.free) if isinstance(bet, Bet) else (bet.prison_depth or 0, False)
    shares: list[Share] = []
    for spot, stake in place.shares(bet.stake):
        prospects = table.wagers[spot].prospects_under(boosts, depth)
        if is_free:
            prospects = [(group, if_free(fate)) for group, fate in prospects]
        shares.append((bet.player or "", stake, prospects))
    return shares
