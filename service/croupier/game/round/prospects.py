"""The prospects of a whole bet, which may be free, a prisoner, or chips on several spots."""

from collections.abc import Mapping
from fractions import Fraction

from croupier.game.felt.places import Place
from croupier.game.messages.requests import Bet, CarriedBet
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.fates import if_free
from croupier.game.table.wager import Prospects


def shares_of(
    table: CompiledTable, bet: Bet | CarriedBet, place: Place, boosts: Mapping[str, Fraction]
) -> tuple[list[Bet], list[Prospects]]:
    """The bet as a smaller one for each of its spots, and the prospects of each."""
    depth, is_free = (0, bet.free) if isinstance(bet, Bet) else (bet.prison_depth or 0, False)
    shares, prospects = [], []
    for spot, stake in place.shares(bet.stake):
        fates = table.wagers[spot].prospects_under(boosts, depth)
        shares.append(Bet(player=bet.player, stake=stake))
        prospects.append([(group, if_free(fate)) for group, fate in fates] if is_free else fates)
    return shares, prospects
