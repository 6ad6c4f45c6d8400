"""The house's gain on a round under every spin that the wheel could have given, with the boosts as sent."""

from collections import defaultdict
from collections.abc import Iterable

from croupier.game.felt.places import Place
from croupier.game.messages.requests import Bet, CarriedBet
from croupier.game.odds.payouts import PayoutsBySpin
from croupier.game.round.prospects import shares_of
from croupier.game.round.settlement import Round, fates_before_the_spin
from croupier.game.table.fates import RETURNED, Fate
from croupier.game.table.wager import Prospects

_Played = tuple[Bet | CarriedBet, Place, Fate | None]
"""A bet, its place, and its fate if that was sealed before the spin."""


def gains_by_spin(round_: Round) -> list[int]:
    """`stake + carried_in - payout - held` for each of the table's `spins.all`. The round has a pocket."""
    return _gains(round_, _bets_of(round_))


def players_gains_by_spin(round_: Round) -> dict[str, list[int]]:
    """The same, from each player."""
    by_player: defaultdict[str, list[_Played]] = defaultdict(list)
    for played in _bets_of(round_):
        by_player[played[0].player or ""].append(played)
    return {player: _gains(round_, bets) for player, bets in by_player.items()}


def _bets_of(round_: Round) -> list[_Played]:
    placement, sealed = round_.placement, fates_before_the_spin(round_.placement)
    return [
        *zip(placement.bets, placement.places, map(sealed.get, range(len(placement.bets))), strict=True),
        *((bet, place, None) for bet, place in zip(placement.carried, placement.carried_places, strict=True)),
    ]


def _gains(round_: Round, bets: Iterable[_Played]) -> list[int]:
    table = round_.placement.table
    taken, by_spin = 0, PayoutsBySpin(table.spins, table.max_win)
    shares: list[Bet] = []
    prospects: list[Prospects] = []
    for bet, place, sealed in bets:
        paid_for = 0 if isinstance(bet, Bet) and bet.free else bet.stake
        if sealed:
            taken += paid_for - sealed.payout(paid_for)
        else:
            taken += paid_for
            own_shares, own_prospects = shares_of(table, bet, place, round_.boosts)
            shares += own_shares
            prospects += own_prospects
    by_spin.add(
        shares,
        map(_with_prison_as_a_return, prospects) if table.rule_set.zero_rule == "prison" else prospects,
    )
    return [taken - payout for payout in by_spin.after_max_win()]


def _with_prison_as_a_return(prospects: Prospects) -> Prospects:
    """The house gains no more from a stake that it holds than from one that it hands back."""
    return [(group, RETURNED if fate.held else fate) for group, fate in prospects]
