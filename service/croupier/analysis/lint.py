"""Warnings and notes on a table that is legal, but perhaps not what its author meant."""

import os
from collections import defaultdict
from collections.abc import Iterator
from math import lcm
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from croupier.analysis.odds_sheet import Sheet, sheet_of
from croupier.analysis.simulation import exact_return
from croupier.game.felt.felt import Felt
from croupier.game.felt.geometry import Rail
from croupier.game.felt.places import MOST_POCKETS_INSIDE
from croupier.game.table.cache import TableCache
from croupier.game.table.catalog import load_catalog
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.edge import spots_favouring_the_player
from croupier.game.table.rule_files import RuleFileError
from croupier.game.table.rules import TableLimits
from croupier.game.table.wager import Fate
from croupier.messages.errors import listing
from croupier.messages.requests import Bet, Table
from croupier.messages.vocabulary import INSIDE_KINDS


def warnings_of(table: CompiledTable) -> Iterator[str]:
    yield from player_edges(table)
    if not table.offered:
        yield "No bet is on offer. Check offers and the payout table."
    yield from _unpriced_spots(table)
    yield from _idle_prices(table)
    yield from _idle_named_bets(table)
    yield from _miscoloured_spots(table)
    if table.rule_set.zero_rule != "lose" and table.offered.isdisjoint(table.coverage.sparing):
        yield f"zero_rule is {table.rule_set.zero_rule}, but no green pocket spares a spot that is on offer."


def player_edges(table: CompiledTable) -> Iterator[str]:
    if losing := spots_favouring_the_player(table):
        kinds = ", ".join(dict.fromkeys(spot.kind for spot in losing))
        yield (
            f"{kinds} bets favour the player: {listing([spot.position for spot in losing])}. "
            "A request needs allow_player_edge for this table."
        )


def _unpriced_spots(table: CompiledTable) -> Iterator[str]:
    """Inside spots are derived, and leaving their price out is a usual way not to offer them."""
    unpriced = defaultdict(list)
    for spot in table.felt.spots.values():
        if spot.kind not in INSIDE_KINDS and spot.kind in table.rule_set.offers and spot not in table.offered:
            unpriced[table.why_not_offered(spot)].append(spot.position)
    return (f"No bet is taken on {listing(positions)}: {cause}." for cause, positions in unpriced.items())


def _idle_prices(table: CompiledTable) -> Iterator[str]:
    for spot in table.own_prices:
        if cause := table.why_not_offered(spot):
            yield f"{spot.position} has its own price, but {cause}."


def _idle_named_bets(table: CompiledTable) -> Iterator[str]:
    """A built-in wheel brings its sectors unasked, so those get no warning."""
    plan, idle = table.rule_set.plan, defaultdict(list)
    own = {*plan.named_bets, *(plan.wheel.sectors if table.rule_set.wheel == "own" else ())}
    for bet in table.notation.names.named_bets:
        if bet.position in own and (cause := table.why_not_offered(bet)):
            idle[cause].append(bet.position)
    return (f"No bet is taken on {listing(positions)}: {cause}." for cause, positions in idle.items())


def _miscoloured_spots(table: CompiledTable) -> Iterator[str]:
    """A file that restates the wheel keeps the felt, and with it the old `red` and `black`."""
    wheel = table.felt.wheel
    for color in ("red", "black"):
        if spot := table.felt.outside.get(color):
            painted = {pocket for pocket, own in wheel.colors.items() if own == color}
            if odd := wheel.in_order(painted.symmetric_difference(spot.pockets)):
                yield f"The spot {color} and the wheel's {color} pockets differ in {listing(odd)}."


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
    before, after = (float(exact_return(table, bets, cap)) for cap in (None, max_win))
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


def notes_on_rails(felt: Felt) -> Iterator[str]:
    rows_beside: dict[Rail, set[frozenset[str]]] = {rail: set() for rail in felt.geometry.rails}
    joins: dict[str, None] = {}
    for touch in felt.geometry.every_touch():
        cells, rails = felt.geometry.touched(touch)
        for rail in rails:
            rows_beside[rail].update(felt.rows_of(cells, rail))
        if rails:
            touched = {cell.position for cell in cells}
            joins |= dict.fromkeys(_joined_from_afar(felt, felt.bet_on_rail(cells, rails[0]), touched))
    for rail, rows in rows_beside.items():
        name = f"The rail at {'xy'[rail.axis]} = {rail.at}"
        if not rows:
            yield f"{name} touches no row of pockets, so it makes no bet."
        elif wide := [len(row) for row in rows if len(row) > MOST_POCKETS_INSIDE]:
            yield (
                f"{name} makes no bet on {len(wide)} of its {len(rows)} rows, which have up to {max(wide)} "
                f"pockets. An inside spot has at most {MOST_POCKETS_INSIDE}."
            )
    yield from joins


def _joined_from_afar(felt: Felt, pockets: tuple[str, ...], touched: set[str]) -> Iterator[str]:
    """Everyone expects 0, 00 and 000 to share the top line, but not a green pocket of another name."""
    if extra := [
        each for each in pockets if each in felt.wheel.zeros and each not in touched and each.strip("0")
    ]:
        expected = "-".join(pocket for pocket in pockets if pocket not in extra)
        made = (
            "-".join(pockets)
            if len(pockets) <= MOST_POCKETS_INSIDE
            else "no bet, as that is too many pockets"
        )
        yield (
            f"A chip on a rail beside a zero takes in every green pocket, {listing(extra)} included. "
            f"So in place of {expected} it makes {made}."
        )


class RulesCheck(Struct):
    tables: list[Sheet] = []
    unpaired_payout_tables: list[str] = []
    """Those that no rule set in the directory uses. They have edges only once a request names a felt."""
    mistakes: list[str] = []
    warnings: list[str] = []
    notes: list[str] = []
    """These never fail a check."""


def check_rules(path: Path) -> RulesCheck:
    try:
        catalog = load_catalog(path)
    except RuleFileError as error:
        mistakes = [_as_text(mistake) for mistake in error.mistakes]
        alone = "This file was checked alone. If it uses a table from another file, check their directory."
        return RulesCheck(mistakes=mistakes, notes=[] if path.is_dir() else [alone])
    check, built_in = RulesCheck(), load_catalog()
    for name in catalog.rule_sets:
        if name not in built_in.rule_sets:
            table = TableCache(catalog).find(Table(name, allow_player_edge=True))
            check.tables.append(sheet_of(table))
            check.warnings += (f"{name}: {warning}" for warning in warnings_of(table))
            notes = *notes_on_max_win(table), *notes_on_rails(table.felt)
            check.notes += (f"{name}: {note}" for note in notes)
    paired = {*built_in.payout_tables, *(sheet.payout_table for sheet in check.tables)}
    check.unpaired_payout_tables = [name for name in catalog.payout_tables if name not in paired]
    if not (check.tables or check.unpaired_payout_tables):
        where = _as_text(path)
        check.warnings.append(f"{where} has no rule file. Only *.toml files directly in it are read.")
    return check


def _as_text(name: str | Path) -> str:
    """A file's name may be bytes that are not text, and JSON cannot hold those."""
    return os.fsencode(name).decode(errors="replace")
