"""Adds up what some bets would be paid under each spin of the wheel."""

from collections import defaultdict
from collections.abc import Iterable

from croupier.game.messages.requests import Bet
from croupier.game.table.spin import SpinGroup, Spins
from croupier.game.table.wager import Prospects


class PayoutsBySpin:
    """Payouts are summed for each group of spins first, so spreading them costs the same for any number."""

    def __init__(self, spins: Spins, max_win: int | None) -> None:
        self._spins, self._max_win = spins, max_win
        self._by_group: dict[SpinGroup, int] = {}
        self._winnings: defaultdict[str, list[tuple[SpinGroup, int]]] = defaultdict(list)
        """Each player's, which matter only under max_win."""

    def add(self, bets: Iterable[Bet], prospects: Iterable[Prospects]) -> list[int]:
        """Adds bets on one spot each. Returns the most that each could be paid alone, to save a pass."""
        by_group, max_win, highest = self._by_group, self._max_win, []
        for bet, fates in zip(bets, prospects, strict=True):
            most = 0
            for group, fate in fates:
                # This is `fate.payout`, written out: the call would slow a large validation by a twelfth.
                payout = bet.stake * fate.numerator // fate.denominator
                by_group[group] = by_group.get(group, 0) + payout
                if max_win:
                    self._winnings[bet.player or ""].append((group, winnings := fate.winnings(bet.stake)))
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
