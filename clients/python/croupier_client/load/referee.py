"""The answers that a table's published rules promise for legal bets.

This is a check on the server, so it reads only DescribeTable and shares no code with the engine.
"""

from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement, filterfalse
from typing import NamedTuple

from croupier.messages.answers import (
    Check,
    Chip,
    DescribeTableResponse,
    Exposure,
    PlayerTotals,
    Result,
    SettleSpinResponse,
    Spot,
    Totals,
    ValidateBetsResponse,
)
from croupier.messages.requests import Bet, CarriedBet, SettleSpinRequest, ValidateBetsRequest
from croupier.messages.vocabulary import Kind

_REACH = 2

Spin = tuple[str, ...]
"""The pocket of each ball."""


class Position(NamedTuple):
    kind: Kind
    chips: list[tuple[Spot, int]]
    chip_count: int
    live_pockets: frozenset[str]
    """A bet is simply lost unless a ball is in one of these."""


@cache
def odds_of(text: str) -> Fraction:
    return Fraction(text.replace(":", "/"))


class Referee:
    def __init__(self, table: DescribeTableResponse) -> None:
        self.table = table
        self.balls = table.balls or 1
        self.segments = Counter(each.pocket for each in table.wheel)
        self._boosted_kinds = {"straight", *(table.boosted_kinds or ())}
        self._colors = {each.pocket: each.color for each in table.wheel}
        self._max_win = table.limits.max_win if table.limits else None
        self.sparing: defaultdict[str, list[str]] = defaultdict(list)
        """The zeros that halve or imprison a bet on each spot."""
        for spare in table.spares if table.rules.zero_rule != "lose" else ():
            for position in spare.positions:
                self.sparing[position].append(spare.pocket)
        self.positions = {spot.position: self._position(spot.kind, [(spot, 1)]) for spot in table.spots}
        spots = {spot.position: spot for spot in table.spots}
        for name, chips in _announced_bets(table).items():
            if all(position in spots for position in chips):
                self.positions[name] = self._position("announced", [(spots[p], n) for p, n in chips.items()])

    def settle(self, round_: SettleSpinRequest) -> SettleSpinResponse:
        spin, boost = tuple(round_.spin.split("+")), (round_.boosts or {}).get(round_.spin)
        won: defaultdict[str, int] = defaultdict(int)
        carried: list[CarriedBet] = []
        carried_results = [self._result(bet, spin, boost, won, carried) for bet in round_.carried or ()]
        results = [self._result(bet, spin, boost, won, carried) for bet in round_.bets or ()]
        players: dict[str, PlayerTotals] = {}
        totals = Totals(0, 0, 0, 0)
        for index, result in enumerate(results + carried_results):
            if result.player not in players:
                players[result.player] = PlayerTotals(result.player, 0, 0, 0, 0)
            for sums in players[result.player], totals:
                if index < len(results):
                    sums.stake += result.stake
                else:
                    sums.carried_in += result.stake
                sums.payout += result.payout
                sums.held += result.held
                sums.capped += result.capped
        return SettleSpinResponse(
            round_id=round_.round_id or "",
            rule_set=self.table.rule_set,
            payout_table=self.table.payout_table,
            rules_digest=self.table.rules_digest,
            spin=round_.spin,
            color=self._colors.get(round_.spin),
            results=results,
            carried_results=carried_results,
            players=list(players.values()),
            totals=totals,
            carried=carried,
        )

    def validate(self, slip: ValidateBetsRequest) -> ValidateBetsResponse:
        """Settles each bet alone, and the whole slip, on every spin at the highest boost."""
        spins = list(combinations_with_replacement(sorted(self.segments, key=_pocket_order), self.balls))
        boost, checks, before_max_win = self.table.max_boost, [], Counter[Spin]()
        for bet in slip.bets or ():
            position = self.positions[name := bet.position or ""]
            live = filterfalse(position.live_pockets.isdisjoint, spins)
            alone = {spin: self._result(bet, spin, boost, defaultdict(int), []) for spin in live}
            most = max(result.payout for result in alone.values())
            checks.append(Check(bet.id or "", name, most, position.kind))
            before_max_win.update({spin: result.payout + result.capped for spin, result in alone.items()})
        highest: dict[str, int] = {}
        for spin in spins:
            # The exposure of two balls leaves max_win out, and such a table has no prisoners.
            payout = before_max_win[spin] if self.balls == 2 else self._most_paid(slip, *spin)
            for pocket in spin:
                highest[pocket] = max(payout, highest.get(pocket, 0))
        exposure = [Exposure(pocket, payout) for pocket, payout in highest.items()]
        return ValidateBetsResponse(True, self.table.rules_digest, checks, exposure)

    def price(self, spot: Spot, spin: Spin, boost: str | None) -> str | None:
        """The odds at which the spin wins a bet on the spot, or None if it does not."""
        balls_on = sum(pocket in spot.pockets for pocket in spin)
        if balls_on == 2 and (spin[0] == spin[1] or not spot.same_pocket):
            return spot.pays_both
        if not balls_on or spot.needs_both:
            return None
        if boost and spot.kind in self._boosted_kinds:
            odds = max(odds_of(spot.pays), (odds_of(boost) + 1) / len(spot.pockets) - 1)
            return f"{odds.numerator}:{odds.denominator}"
        return spot.pays

    def _most_paid(self, slip: ValidateBetsRequest, pocket: str) -> int:
        boosts = {pocket: self.table.max_boost} if self.table.max_boost else None
        round_ = SettleSpinRequest(slip.table, pocket, slip.bets, slip.carried, boosts=boosts)
        return self.settle(round_).totals.payout

    def _position(self, kind: Kind, chips: list[tuple[Spot, int]]) -> Position:
        live = (pocket for spot, _ in chips for pocket in (*spot.pockets, *self.sparing[spot.position]))
        return Position(kind, chips, sum(count for _, count in chips), frozenset(live))

    def _result(
        self,
        bet: Bet | CarriedBet,
        spin: Spin,
        boost: str | None,
        won: dict[str, int],
        held: list[CarriedBet],
    ) -> Result:
        """Adds to what the player has `won` in this round, and to the bets that are `held`."""
        position = self.positions[name := bet.position or ""]
        result = Result(bet.id or "", bet.player or "", name, bet.stake, "lost", 0, 0, position.kind)
        if position.kind == "announced":
            result.chips = []
            for spot, count in position.chips:
                stake = bet.stake // position.chip_count * count
                price = self.price(spot, spin, boost)
                paid = self._win(result, stake, price, won) if price else 0
                result.chips.append(Chip(spot.position, stake, paid))
        elif not position.live_pockets.isdisjoint(spin):
            rules, (spot, _) = self.table.rules, position.chips[0]
            depth = (bet.prison_depth or 0) if isinstance(bet, CarriedBet) else 0
            price = self.price(spot, spin, boost)
            if price and (depth == 0 or (depth == 1 and rules.prison_win == "pay")):
                result.pays = price
                self._win(result, bet.stake, price, won)
            elif price and depth == 1:
                result.outcome, result.payout = "released", bet.stake
            elif rules.zero_rule == "lose":
                pass  # One ball is on a spot that needs both.
            elif rules.zero_rule == "half":
                result.outcome, result.payout = "halved", bet.stake // 2
            elif price or depth < rules.max_prison_depth or rules.prison_overflow == "stay":
                depth = depth - 1 if price else min(depth + 1, rules.max_prison_depth)
                result.outcome, result.held = "imprisoned", bet.stake
                held.append(CarriedBet(result.id, result.player, name, bet.stake, depth))
        return result

    def _win(self, result: Result, stake: int, price: str, won: dict[str, int]) -> int:
        winnings = int(stake * odds_of(price))
        allowed = min(winnings, self._max_win - won[result.player]) if self._max_win else winnings
        won[result.player] += allowed
        result.outcome = "won"
        result.payout += stake + allowed
        result.capped += winnings - allowed
        return stake + allowed


def _announced_bets(table: DescribeTableResponse) -> dict[str, dict[str, int]]:
    """The table's named bets, and each pocket with its neighbours."""
    bets = {bet.position: {chip.position: chip.count for chip in bet.chips} for bet in table.named_bets}
    wheel = [each.pocket for each in table.wheel]
    # A pocket with several segments has no neighbours of its own, and then no pocket has.
    if table.rules.offers.get("announced") and len(set(wheel)) == len(wheel) > 2 * _REACH:
        for index, pocket in enumerate(wheel):
            around = (wheel[(index + step) % len(wheel)] for step in range(-_REACH, _REACH + 1))
            bets[f"neighbours-{pocket}-{_REACH}"] = dict.fromkeys(around, 1)
    return bets


def _pocket_order(pocket: str) -> tuple[int, int, int, str]:
    return (0, int(pocket), len(pocket), "") if pocket.isdigit() else (1, 0, 0, pocket)
