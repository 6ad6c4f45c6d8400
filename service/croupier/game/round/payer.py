"""Gives bets their results on one spin."""

from croupier.game.felt.places import FeltSpot, Place
from croupier.game.messages.answers import Chip, Result
from croupier.game.messages.requests import Bet, CarriedBet
from croupier.game.messages.vocabulary import WITHOUT_A_POCKET
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.fates import LOST, Fate, fate_of, if_free


class Payer:
    """Pay the carried bets first, and each list in order: that is how max_win is used up."""

    def __init__(self, table: CompiledTable, spin: str, boost: Fate | None) -> None:
        self._terms, self._spin, self._boost, self._max_win = table.terms, spin, boost, table.max_win
        self._won: dict[str, int] = {}
        self.held: list[CarriedBet] = []
        """The bets that stay on the table."""

    def fate(self, place: Place, depth: int = 0) -> Fate | None:
        """None for an announced bet when a pocket comes up: each of its chips then has its own."""
        if landing := WITHOUT_A_POCKET.get(self._spin):
            return fate_of(self._terms.play, LOST, landing, depth)
        return (
            self._terms.fate(place, self._spin, depth, self._boost) if isinstance(place, FeltSpot) else None
        )

    def pay(self, bet: Bet | CarriedBet, place: Place, fate: Fate | None, free: bool = False) -> Result:
        id_, player, stake = bet.id or "", bet.player or "", bet.stake
        if fate is None:
            result = Result(id_, player, place.position, stake, "lost", 0, 0, place.kind, free=free)
            return self._pay_chip_by_chip(result, place)
        if free:
            fate = if_free(fate)
        payout = fate.payout(stake)
        result = Result(id_, player, place.position, stake, fate.outcome, payout, 0, place.kind, fate.pays)
        if free:
            result.free = True
        elif fate.held:
            result.held = stake
            self.held.append(CarriedBet(id_, player, place.position, stake, fate.prison_depth))
        if self._max_win:
            result.capped = self._withhold(player, fate.winnings(stake))
            result.payout -= result.capped
        return result

    def _pay_chip_by_chip(self, result: Result, place: Place) -> Result:
        result.chips = []
        for spot, share in place.shares(result.stake):
            fate = self._terms.fate(spot, self._spin, 0, self._boost)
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
        if not self._max_win or not winnings:
            return 0
        before = self._won.get(player, 0)
        after = self._won[player] = min(before + winnings, self._max_win)
        return before + winnings - after
