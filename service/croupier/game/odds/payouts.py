"""Adds up what some bets would be paid under each spin of the wheel."""

from collections import defaultdict
from collections.abc import Iterable

from croupier.game.table.spin import SpinGroup, Spins
from croupier.game.table.wager import Prospects

Share = tuple[str, int, Prospects]
"""A bet's part on one spot: the player, the stake there, and its prospects."""


class PayoutsBySpin:
    """Payouts are summed for each group of spins first, so spreading them costs the same for any number."""

    def __init__(self, spins: Spins, max_win: int | None) -> None:
        self._spins, self._max_win = spins, max_win
        self._by_group: defaultdict[SpinGroup, int] = defaultdict(int)
        self._winnings: defaultdict[str, list[tuple[SpinGroup, int]]] = defaultdict(list)
        """Each player's, which matter only under max_win."""

    def add(self, shares: Iterable[Share]) -> list[int]:
        """Also returns the most that each share could be paid alone, which saves validation a second pass."""
        by_group, max_win, highest = self._by_group, self._max_win, []
        for player, stake, prospects in shares:
            most = 0
            for group, fate in prospects:
                by_group[group] += (payout := fate.payout(stake))
                if max_win:
                    self._winnings[player].append((group, winnings := fate.winnings(stake)))
                    if winnings > max_win:
                        payout -= winnings - max_win
                if payout > most:
                    most = payout
            highest.append(most)
        return highest

    def before_max_win(self) -> list[int]:
        """In the order of `Spins.all`."""
        payouts = [0] * len(self._spins.all)
        for group, payout in self._by_group.items():
            for index in group.indexes:
                payouts[index] += payout
        return payouts

    def after_max_win(self) -> list[int]:
        payouts, max_win = self.before_max_win(), self._max_win or 0
        for winnings in self._winnings.values():
            if sum([amount for _, amount in winnings]) <= max_win:
                continue
            won: dict[int, int] = {}
            for group, amount in winnings:
                for index in group.indexes:
                    won[index] = won.get(index, 0) + amount
            for index, amount in won.items():
                if amount > max_win:
                    payouts[index] -= amount - max_win
        return payouts

    def exposure(self) -> list[int]:
        """The most that each pocket can cost, in pocket order. For two balls, it leaves max_win out."""
        payouts = self.after_max_win() if self._spins.balls == 1 else self.before_max_win()
        return self._spins.highest_by_pocket(payouts)
