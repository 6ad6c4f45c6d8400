"""What bets could be paid on each pocket, if it came up at max_boost."""

from collections import defaultdict
from collections.abc import Iterator

from croupier.game.felt.places import FeltSpot, Place
from croupier.game.felt.wheel import Wheel
from croupier.game.messages.requests import Bet, CarriedBet
from croupier.game.table.fates import fate_of, if_free
from croupier.game.table.terms import Terms

Prospect = tuple[FeltSpot, int, int]
"""A payout on any pocket of a spot, before max_win, and the winnings in it."""


class Risk:
    """Payouts are summed for each spot first, so that spreading them costs the same for any number."""

    def __init__(self, max_win: int | None) -> None:
        self._max_win = max_win
        self.by_spot: defaultdict[FeltSpot, int] = defaultdict(int)
        self.slips: defaultdict[str, list[Prospect]] = defaultdict(list)
        """Each player's prospects, which matter only under max_win."""

    def add(self, player: str, prospects: list[Prospect]) -> "Risk":
        for spot, payout, _ in prospects:
            self.by_spot[spot] += payout
        if self._max_win:
            self.slips[player] += prospects
        return self

    def by_pocket(self, wheel: Wheel) -> dict[str, int]:
        """In pocket order."""
        payouts = wheel.nothing_on_each.copy()
        for spot, payout in self.by_spot.items():
            for pocket in spot.pockets:
                payouts[pocket] += payout
        for slip in self.slips.values():
            for pocket, withheld in _withheld(slip, self._max_win or 0):
                payouts[pocket] -= withheld
        return payouts


def prospects_of(terms: Terms, bet: Bet | CarriedBet, place: Place) -> list[Prospect]:
    depth, free = (0, bet.free) if isinstance(bet, Bet) else (bet.prison_depth or 0, False)
    prospects = []
    for spot, share in place.shares(bet.stake):
        won = terms.won(spot, terms.top_boost)
        fates = [(spot, fate_of(terms.play, won, "covered", depth))]
        for zero in terms.sparing.get(spot, ()):
            fates.append((terms.felt.spots[zero], fate_of(terms.play, won, "spared", depth)))
        for where, fate in fates:
            fate = if_free(fate) if free else fate
            prospects.append((where, fate.payout(share), fate.winnings(share)))
    return prospects


def _withheld(slip: list[Prospect], max_win: int) -> Iterator[tuple[str, int]]:
    if sum([winnings for _, _, winnings in slip]) <= max_win:
        return
    won: dict[str, int] = {}
    for spot, _, winnings in slip:
        for pocket in spot.pockets:
            won[pocket] = won[pocket] + winnings if pocket in won else winnings
    if max(won.values()) > max_win:
        yield from ((pocket, winnings - max_win) for pocket, winnings in won.items() if winnings > max_win)
