"""Finds lawful bets whose win a table's max_win would cut, and says what they then return."""

from collections.abc import Iterator
from math import lcm
from typing import NamedTuple

from msgspec.structs import replace

from croupier.cli.printing import listing
from croupier.cli.simulation.repeated_round import RepeatedRound
from croupier.game.messages.requests import Bet, Limits, SettleSpinRequest
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.fates import Fate
from croupier.game.table.limits import TableLimits


class _Win(NamedTuple):
    """A spot that one spin pays, and the stakes that it takes: from `least` to `most`, by `step`."""

    position: str
    fate: Fate
    least: int
    most: int
    step: int


_Stakes = dict[_Win, int]
"""One player's stake on each of some spots."""


def notes_on_max_win(table: CompiledTable) -> Iterator[str]:
    limits, max_win = table.limits, table.max_win
    if not (limits and max_win):
        return
    room = limits.stated.total_max or table.max_total_stake
    wins_by_spin = _wins_by_spin(table, limits, room)
    # One bet makes a clearer example than several, so those are tried only if no single one is cut.
    slip = max(({win: win.most} for wins in wins_by_spin for win in wins), key=_winnings, default={})
    if _winnings(slip) <= max_win:
        slip = max((_richest_slip(wins, room) for wins in wins_by_spin), key=_winnings)
    if _winnings(slip) <= max_win:
        return

    preamble = "Within the maxima,"
    if sum(slip.values()) > table.max_total_stake // 2:
        preamble = "No maximum holds stakes down. For example,"
        slip = {win: min(stake, _twice_the_uncut_stake(win, max_win)) for win, stake in slip.items()}
    bets = [Bet(position=win.position, stake=stake) for win, stake in slip.items()]
    before, after = _return_of(table, bets, None), _return_of(table, bets, Limits(max_win=max_win))
    effect = f"its return falls from {before:.2%} to {after:.2%}"
    if before == after:
        effect = "that takes a boost, so its return depends on how often you boost"
    stakes = listing([f"{bet.stake} on {bet.position}" for bet in bets])
    yield (
        f"max_win can cut a win. {preamble} {stakes} can win {_winnings(slip)} "
        f"and is paid {max_win} of it: {effect}."
    )


def _wins_by_spin(table: CompiledTable, limits: TableLimits, room: int) -> list[list[_Win]]:
    by_spin: list[list[_Win]] = [[] for _ in table.spins.all]
    for spot in table.spots():
        wager = table.wagers[spot]
        step = lcm(wager.stake_step, limits.stated.step or 1)
        least = -(-(limits.minima[spot.kind] or 1) // step) * step
        most = min(limits.maxima[spot.kind] or room, room, table.max_total_stake) // step * step
        for group, fate in wager.prospects_at_max_boost:
            if fate.outcome == "won" and least <= most:
                win = _Win(spot.position, fate, least, most, step)
                for index in group.indexes:
                    by_spin[index].append(win)
    return by_spin


def _richest_slip(wins: list[_Win], room: int) -> _Stakes:
    """The longest odds are filled first. A bet short of its minimum may borrow from the one before."""
    slip: _Stakes = {}
    for win in sorted(wins, key=lambda win: win.fate.numerator / win.fate.denominator, reverse=True):
        stake = min(win.most, room // win.step * win.step)
        if stake >= win.least:
            slip[win], room = stake, room - stake
        elif slip:
            last = next(reversed(slip))
            left = (slip[last] + room - win.least) // last.step * last.step
            if left >= last.least and _winnings({last: left, win: win.least}) > _winnings({last: slip[last]}):
                room += slip[last] - left - win.least
                slip |= {last: left, win: win.least}
    return slip


def _twice_the_uncut_stake(win: _Win, max_win: int) -> int:
    uncut = int(max_win / (win.fate.exact_return - 1))
    return max(win.least, (2 * uncut // win.step + 1) * win.step)


def _winnings(slip: _Stakes) -> int:
    return sum(win.fate.winnings(stake) for win, stake in slip.items())


def _return_of(table: CompiledTable, bets: list[Bet], limits: Limits | None) -> float:
    limited = CompiledTable(replace(table.rule_set, limits=limits), table.payouts, table.coverage)
    round_ = RepeatedRound(limited, SettleSpinRequest(bets=bets))
    return float(round_.mean_payout() / round_.first_spin.stake)
