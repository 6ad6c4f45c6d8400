"""Says in words why each bet of a round was paid what it was."""

from collections.abc import Iterator
from fractions import Fraction

from msgspec.structs import replace

from croupier.game.messages.answers import Result, SettleSpinResponse
from croupier.game.messages.requests import SettleSpinRequest
from croupier.game.messages.vocabulary import NO_SPIN, VOID
from croupier.game.round.settlement import read_round, settle
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.odds import parse_odds


class Explanation:
    """The round is settled once more, with every result, since the caller may have asked for none."""

    def __init__(self, table: CompiledTable, request: SettleSpinRequest) -> None:
        self._table, self._round = table, read_round(table, replace(request, omit_results=False))
        self._spin, self._play = self._round.spin, table.terms.play
        self.answer: SettleSpinResponse = settle(self._round).answer

    def reasons(self) -> Iterator[tuple[Result, str]]:
        """Carried bets come first, as they do when max_win is used up."""
        placement = self._round.placement
        for bet, result in zip(placement.carried, self.answer.carried_results, strict=True):
            depth = bet.prison_depth or 0
            origin = f"A prisoner at depth {depth}." if depth else "Carried in."
            reason = self._of_prisoner(result, depth) if depth else self._of_bet(result)
            yield result, f"{origin} {reason}{self._of_cap(result)}"
        for index, result in enumerate(self.answer.results):
            is_late = index in placement.late and self._spin != VOID and not result.violation
            reason = self._of_late_bet() if is_late else self._of_bet(result)
            yield result, f"{'A free chip. ' if result.free else ''}{reason}{self._of_cap(result)}"

    def _of_bet(self, result: Result) -> str:
        if result.violation:
            return f"{result.violation.reason}: {result.violation.message} It is handed back."
        if self._spin == VOID:
            return "The round is void, so it is handed back."
        if self._spin == NO_SPIN:
            return f"There was no spin, so it {'is handed back' if result.free else 'stays on the table'}."
        if result.chips is not None:
            return self._of_chips(result)
        match result.outcome:
            case "won":
                return self._of_win(result)
            case "halved":
                return f"{self._spin} spares it: half comes back{_rounded(Fraction(result.stake, 2))}."
            case "imprisoned":
                return f"{self._spin} spares it: it is held in prison."
        return f"It does not cover {self._spin}."

    def _of_win(self, result: Result) -> str:
        winnings = result.stake * parse_odds(result.pays or "", "pays")
        odds = f"the boost of {result.pays}" if self._is_boosted(result.position) else result.pays
        stake = "and no stake comes back" if result.free else "and the stake comes back"
        won = f"{int(winnings)}{_rounded(winnings)}"
        return f"It covers {self._spin}: {result.stake} at {odds} wins {won}, {stake}."

    def _of_chips(self, result: Result) -> str:
        terms, paid = self._table.terms, []
        for chip in result.chips or ():
            spot = terms.felt.spots[chip.position]
            if self._spin in spot.pockets:
                odds = terms.won(spot, self._round.boost).pays
                boost = "the boost of " if self._is_boosted(chip.position) else ""
                paid.append(f"{chip.stake} on {chip.position} at {boost}{odds} is paid {chip.payout}")
        if not paid:
            return f"None of its chips covers {self._spin}."
        return f"{'; '.join(paid)}.{' Its other chips lose.' if len(paid) < len(result.chips or ()) else ''}"

    def _of_prisoner(self, result: Result, depth: int) -> str:
        spot = self._table.terms.felt.spots[result.position]
        if result.outcome == "surrendered":
            return f"It surrenders for 1/{2**depth} of its stake{_rounded(Fraction(result.stake, 2**depth))}."
        if result.outcome == "stands":
            return "No pocket came up, so it stays in prison."
        if result.outcome == "won":
            return self._of_win(result)
        if self._spin in spot.pockets:
            effect = "its stake is released" if depth == 1 else f"it rises to depth {depth - 1}"
            return f"It covers {self._spin}, so {effect}."
        if self._spin not in self._table.terms.sparing.get(spot, ()):
            return f"It does not cover {self._spin}."
        if depth < self._play.max_prison_depth:
            return f"{self._spin} sends it to depth {depth + 1}."
        return f"{self._spin} can send it no deeper, and prison_overflow is {self._play.prison_overflow}."

    def _of_late_bet(self) -> str:
        return f"It was placed outside the betting window, and late_bets is {self._play.late_bets}."

    def _of_cap(self, result: Result) -> str:
        return f" The max_win of {self._table.max_win} withholds {result.capped}." if result.capped else ""

    def _is_boosted(self, position: str) -> bool:
        return self._round.boost is not None and position == self._spin


def _rounded(exact: Fraction) -> str:
    return "" if exact.denominator == 1 else " (rounded down)"
