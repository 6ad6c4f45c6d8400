"""Says in words why each bet of a round was paid what it was."""

from collections.abc import Iterator
from fractions import Fraction

from msgspec.structs import replace

from croupier.game.round.settle import read_round, settle
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.payouts import odds_text
from croupier.game.table.spin import Spin
from croupier.game.table.wager import Fate, Wager, if_free, surrendered
from croupier.messages.answers import Chip, Result
from croupier.messages.requests import SettleSpinRequest
from croupier.messages.vocabulary import VOID


class Explanation:
    """The round is settled once more, with every result, since the caller may have asked for none."""

    def __init__(self, table: CompiledTable, request: SettleSpinRequest) -> None:
        self._table, self._round = table, read_round(table, replace(request, omit_results=False))
        self._spin = self._round.spin
        self.answer = settle(self._round).answer

    def reasons(self) -> Iterator[tuple[Result, str]]:
        """Carried bets come first, as they do when max_win is used up."""
        placement = self._round.placement
        for bet, result in zip(placement.carried, self.answer.carried_results, strict=True):
            origin = f"A prisoner at depth {bet.prison_depth}." if bet.prison_depth else "Carried in."
            yield result, f"{origin} {self._of_bet(result, bet.prison_depth or 0)}{self._of_cap(result)}"
        late = f"It was placed outside the betting window, and late_bets is {self._table.rule_set.late_bets}."
        for index, result in enumerate(self.answer.results):
            reason = (
                late
                if index in placement.late_indexes and self._spin.text != VOID
                else self._of_bet(result, 0)
            )
            yield result, f"{'A free chip. ' if result.free else ''}{reason}{self._of_cap(result)}"

    def _of_bet(self, result: Result, depth: int) -> str:
        if result.violation:
            return f"{result.violation.reason}: {result.violation.message} It is handed back."
        if not self._spin.pockets:
            return self._without_a_pocket(result, depth)
        if result.chips is not None:
            return self._of_chips(result.chips)
        wager = self._table.wagers[self._table.felt.spots[result.position]]
        fate = wager.fate(self._spin, depth)
        return reason_for(wager, self._spin, if_free(fate) if result.free else fate, result.stake, depth)

    def _without_a_pocket(self, result: Result, depth: int) -> str:
        if result.outcome == "surrendered":
            share = surrendered(depth).exact_return
            return f"It surrenders for {share} of its stake{rounding_of(result.stake * share)}."
        if depth:
            return "No pocket came up, so it stays in prison."
        cause = "The round is void" if self._spin.text == VOID else "There was no spin"
        return f"{cause}, so it {'stays on the table' if result.held else 'is handed back'}."

    def _of_chips(self, chips: list[Chip]) -> str:
        paid = []
        for chip in chips:
            wager = self._table.wagers[self._table.felt.spots[chip.position]]
            if (fate := wager.fate(self._spin)).outcome == "won":
                odds = odds_paid(wager, self._spin, fate)
                paid.append(f"{chip.stake} on {chip.position} at {odds} is paid {chip.payout}")
        if not paid:
            return f"None of its chips wins on {self._spin.text}."
        return f"{'; '.join(paid)}.{' Its other chips lose.' if len(paid) < len(chips) else ''}"

    def _of_cap(self, result: Result) -> str:
        return f" The max_win of {self._table.max_win} withholds {result.capped}." if result.capped else ""


def reason_for(wager: Wager, spin: Spin, fate: Fate, stake: int, depth: int) -> str:
    """The spin has a pocket, and `depth` is the bet's before it."""
    landing = wager.landing(spin)
    covers = f"It covers {' and '.join(pocket for pocket in spin.pockets if pocket in wager.spot.pockets)}"
    if fate.outcome == "won":
        winnings = f"{fate.winnings(stake)}{rounding_of(stake * fate.exact_return)}"
        comes_back = "no stake comes back" if fate.is_free else "the stake comes back"
        return f"{covers}: {stake} at {odds_paid(wager, spin, fate)} wins {winnings}, and {comes_back}."
    if wager.needs_both:
        return (
            f"It needs both balls {'in one of its pockets together' if wager.spot.same_pocket else 'on it'}."
        )
    if landing == "covered":
        effect = f"it rises to depth {fate.prison_depth}" if fate.held else "its stake is released"
        return f"{covers}, so {effect}."
    if landing == "spared" and depth:
        if fate.prison_depth > depth:
            return f"{spin.text} sends it to depth {fate.prison_depth}."
        return f"{spin.text} can send it no deeper, and prison_overflow is {wager.rule_set.prison_overflow}."
    if fate.outcome == "halved":
        return f"{spin.text} spares it: half comes back{rounding_of(stake * fate.exact_return)}."
    if fate.held:
        return f"{spin.text} spares it: it is held in prison."
    return f"It does not cover {' or '.join(dict.fromkeys(spin.pockets))}."


def odds_paid(wager: Wager, spin: Spin, won: Fate) -> str:
    """The odds of a win, and where they come from if they are not the spot's usual ones."""
    if wager.landing(spin) == "covered twice":
        return f"{won.pays} (for both balls)"
    if spin.boost is None or won.pays == wager.pays:
        return f"{won.pays}"
    boost = f"the boost of {odds_text(spin.boost)}"
    return boost if len(wager.spot.pockets) == 1 else f"{won.pays} (its share of {boost})"


def rounding_of(exact: Fraction) -> str:
    return "" if exact.denominator == 1 else " (rounded down)"
