"""What a round's bets would be paid, and what the house would gain, under each spin of the wheel."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from fractions import Fraction

from croupier.game.felt.places import Place
from croupier.game.round.settle import Round, fates_before_the_spin
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.rules import above_max_win
from croupier.game.table.spin import SpinGroup, Spins
from croupier.game.table.wager import RETURNED, Fate, Prospects, if_free
from croupier.messages.requests import Bet, CarriedBet

PlayedBet = tuple[Bet | CarriedBet, Place, Fate | None]
"""A bet, its place, and its fate if that was fixed before the spin."""


class PayoutsBySpin:
    """The total payout under each spin. Bets are summed by group of spins first, which is faster."""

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
                    payout -= above_max_win(winnings, max_win)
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
        payouts, max_win = self.before_max_win(), self._max_win
        for winnings in self._winnings.values():
            if not above_max_win(sum([amount for _, amount in winnings]), max_win):
                continue
            won: dict[int, int] = {}
            for group, amount in winnings:
                for index in group.indexes:
                    won[index] = won.get(index, 0) + amount
            for index, amount in won.items():
                payouts[index] -= above_max_win(amount, max_win)
        return payouts

    def exposure(self) -> list[int]:
        """The most that each pocket can cost, in pocket order. For two balls, it leaves max_win out."""
        payouts = self.after_max_win() if self._spins.balls == 1 else self.before_max_win()
        return self._spins.highest_by_pocket(payouts)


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


def played_bets(round_: Round) -> list[PlayedBet]:
    placement, fixed = round_.placement, fates_before_the_spin(round_.placement)
    return [
        *zip(placement.bets, placement.places, map(fixed.get, range(len(placement.bets))), strict=True),
        *((bet, place, None) for bet, place in zip(placement.carried, placement.carried_places, strict=True)),
    ]


def gains_by_spin(
    table: CompiledTable, bets: Iterable[PlayedBet], boosts: Mapping[str, Fraction]
) -> list[int]:
    """The house's gain on some bets of one request, for each of the table's `spins.all`."""
    taken, by_spin = 0, PayoutsBySpin(table.spins, table.max_win)
    shares: list[Bet] = []
    prospects: list[Prospects] = []
    for bet, place, fixed in bets:
        paid_for = 0 if isinstance(bet, Bet) and bet.free else bet.stake
        if fixed:
            taken += paid_for - fixed.payout(paid_for)
        else:
            taken += paid_for
            own_shares, own_prospects = shares_of(table, bet, place, boosts)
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
