"""The prospects of a whole bet, which may be free, a prisoner, or chips on several spots."""

from collections.abc import Mapping
from fractions import Fraction

from croupier.game.felt.places import Place
from croupier.game.messages.requests import Bet, CarriedBet
from croupier.game.odds.payouts import Stake
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.fates import if_free


def stakes_of(
    table: CompiledTable, bet: Bet | CarriedBet, place: Place, boosts: Mapping[str, Fraction]
) -> list[Stake]:
    """The bet's share on each of its spots, with the prospects of that share."""
    depth, is_free = (0, bet.free) if isinstance(bet, Bet) else (bet.prison_depth or 0, False)
    stakes: list[Stake] = []
    for spot, share in place.shares(bet.stake):
        wager = table.wagers[spot]
        prospects = wager.prospects_under(boosts, depth) if boosts or depth else wager.prospects
        if is_free:
            prospects = [(group, if_free(fate)) for group, fate in prospects]
        stakes.append((bet.player or "", share, prospects))
    return stakes
