"""Turns each bet's fate on one spin into its result."""

from croupier.game.felt.places import FeltSpot, Place
from croupier.game.messages.answers import Chip, Result
from croupier.game.messages.requests import Bet, CarriedBet
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.fates import Fate, if_free, without_a_pocket
from croupier.game.table.spin import Spin


class Payer:
    """Pay the carried bets first, and each list in order: that is how max_win is used up."""

    def __init__(self, table: CompiledTable, spin: Spin) -> None:
        self._wagers, self._spin, self._max_win = table.wagers, spin, table.max_win
        self._fates: dict[tuple[Place, int], Fate] = {}
        """Many winners share a spot, and asking its wager once saves a large round 4%."""
        self._won: dict[str, int] = {}
        self.carried: list[CarriedBet] = []
        """The bets that stay on the table."""

    def pay(self, bet: Bet | CarriedBet, place: Place, sealed: Fate | None, depth: int, free: bool) -> Result:
        """`sealed` is the fate of a bet that the spin has no say in, such as a late or surrendered one."""
        id_, player, stake = bet.id or "", bet.player or "", bet.stake
        fate = sealed or self._fates.get((place, depth)) or self._learn_fate(place, depth)
        if fate is None:
            result = Result(id_, player, place.position, stake, "lost", 0, 0, place.kind, free=free)
            return self._pay_chip_by_chip(result, place)
        if free:
            fate = if_free(fate)
        payout = fate.payout(stake)
        result = Result(id_, player, place.position, stake, fate.outcome, payout, 0, place.kind, fate.pays)
        result.free = free
        if fate.held:
            result.held = stake
            self.carried.append(CarriedBet(id_, player, place.position, stake, fate.prison_depth))
        if self._max_win:
            result.capped = self._withhold(player, fate.winnings(stake))
            result.payout -= result.capped
        return result

    def _learn_fate(self, place: Place, depth: int) -> Fate | None:
        """None for an announced bet when a pocket comes up, since each of its chips then has its own."""
        if not self._spin.pockets:
            return without_a_pocket(self._spin, depth)
        if not isinstance(place, FeltSpot):
            return None
        fate = self._fates[place, depth] = self._wagers[place].fate(self._spin, depth)
        return fate

    def _pay_chip_by_chip(self, result: Result, place: Place) -> Result:
        result.chips = []
        for spot, share in place.shares(result.stake):
            fate = self._wagers[spot].fate(self._spin)
            if fate.outcome == "won":
                result.outcome = "won"
            if result.free:
                fate = if_free(fate)
            capped = self._withhold(result.player, fate.winnings(share))
            result.chips.append(chip := Chip(spot.position, share, fate.payout(share) - capped))
            result.payout += chip.payout
            result.capped += capped
        return result

    def _withhold(self, player: str, winnings: int) -> int:
        """The part of these winnings that takes the player past max_win."""
        if not self._max_win:
            return 0
        before = self._won.get(player, 0)
        after = self._won[player] = min(before + winnings, self._max_win)
        return before + winnings - after
