"""Plays a round's new bets on spin after spin, and compares what they return with the exact figure."""

from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from croupier.analysis.statistics import (
    CONFIDENCE,
    ChiSquare,
    independence,
    interval,
    spins_for_an_interval,
    uniformity,
)
from croupier.game.round.intake import check_times
from croupier.game.round.settle import Round, read_round, settle
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.edge import worth_by_depth
from croupier.game.table.payouts import fraction_text
from croupier.game.table.rules import above_max_win
from croupier.game.table.spin import Spin
from croupier.game.table.wager import Fate
from croupier.messages.requests import Bet, CarriedBet, Limits, SettleSpinRequest

Prisoners = tuple[CarriedBet, ...]

_REMEMBERED_ROUNDS = 4096


class Played(NamedTuple):
    """One spin. A bet that is handed back, being rejected or late, was never staked."""

    stake: int
    free_stake: int
    payout: int
    prisoners: Prisoners


class RepeatedRound:
    def __init__(self, table: CompiledTable, request: SettleSpinRequest) -> None:
        """Raises RefusedError if the round would be refused."""
        self.table, any_spin = table, table.spins.all[0]
        request = replace(request, spin=any_spin.text, carried=None, boosts=None, omit_results=True)
        alone = read_round(table, request)
        check_times(request)
        settle(alone)
        self._has_rejected_bets = bool(alone.placement.violations)
        # Prisoners count toward the maxima, so they may crowd out a bet that was valid without them.
        self._request = replace(request, on_invalid="return")
        # Settling is pure, and the same few rounds come up again and again.
        self.play = lru_cache(_REMEMBERED_ROUNDS)(self._play)
        self._round_with = lru_cache(16)(self._read)
        self._worths_of = cache(self._worths_by_depth)
        self.first_spin = self.play(any_spin, ())

    def mean_payout(self) -> Fraction:
        """Over every spin and boost, with each new prisoner played to its end as if it were alone."""
        return sum((chance * value for value, chance in self._values_after(())), Fraction(0))

    def moment(self, prisoners: Prisoners, power: int) -> Fraction:
        """A central moment of what one spin pays and leaves in prison, if it starts with these prisoners."""
        values = self._values_after(prisoners)
        mean = sum(chance * value for value, chance in values)
        return sum((chance * (value - mean) ** power for value, chance in values), Fraction(0))

    def worth_of(self, prisoners: Sequence[CarriedBet]) -> Fraction:
        worths = (self._worths_of(bet.position, bet.stake)[bet.prison_depth or 0] for bet in prisoners)
        return sum(worths, Fraction(0))

    def left_out_of_the_mean(self) -> list[str]:
        """The ways in which prisoners can change what the same player's other bets are paid."""
        limits = self.table.limits
        if not limits or not any(self.play(spin, ()).prisoners for spin in self.table.spins.all):
            return []
        notes = []
        if limits.maxima["even_money"] or limits.stated.total_max:
            notes.append("A bet is handed back when it and the player's prisoners would pass a maximum.")
        if limits.stated.max_win and self.table.rule_set.prison_win == "pay":
            notes.append("A prisoner that wins uses up max_win before the player's other bets.")
        if self._has_rejected_bets and (limits.minima["even_money"] or limits.stated.total_min):
            notes.append("A player's prisoners can lift bets that were handed back over a minimum.")
        return notes

    def _read(self, prisoners: Prisoners) -> Round:
        return read_round(self.table, replace(self._request, carried=list(prisoners)))

    def _play(self, spin: Spin, prisoners: Prisoners) -> Played:
        settled = settle(replace(self._round_with(prisoners), spin=spin))
        unplayed = sum(
            each.payout for each in settled.other_results if each.outcome in ("rejected", "returned")
        )
        totals, held = settled.answer.totals, tuple(settled.answer.carried)
        return Played(totals.stake - unplayed, totals.free_stake, totals.payout - unplayed, held)

    def _values_after(self, prisoners: Prisoners) -> list[tuple[Fraction, Fraction]]:
        """For each spin: its payout plus the worth of the prisoners that it leaves, and its chance."""
        plays = ((self.play(spin, prisoners), chance) for spin, chance in self.table.every_draw())
        return [(played.payout + self.worth_of(played.prisoners), chance) for played, chance in plays]

    def _worths_by_depth(self, position: str, stake: int) -> list[Fraction]:
        def paid(fate: Fate) -> int:
            return fate.payout(stake) - above_max_win(fate.winnings(stake), self.table.max_win)

        return worth_by_depth(self.table.wagers[self.table.felt.spots[position]], paid)


def exact_return(table: CompiledTable, bets: list[Bet], max_win: int | None) -> Fraction:
    """The return on one player's bets, with this cap in place of all the table's limits."""
    rules = replace(table.rule_set, limits=Limits(max_win=max_win) if max_win else None)
    round_ = RepeatedRound(CompiledTable(rules, table.payouts, table.coverage), SettleSpinRequest(bets=bets))
    return round_.mean_payout() / round_.first_spin.stake


class Simulation(Struct):
    """The amounts are sums over all spins, but `held` is what was still in prison at the end."""

    rule_set: str
    payout_table: str
    rules_digest: str
    spins: int
    stake: int
    free_stake: int
    payout: int
    held: int
    return_is_on: Literal["stake", "free_stake"]
    """Free chips cost the player nothing, so they are the measure only where nothing else is staked."""
    observed_return_to_player: float
    confidence: float
    confidence_interval: tuple[float, float] | None
    exact_return_to_player: float
    exact_fraction: str
    exact_leaves_out: list[str]
    pockets: dict[str, int]
    uniformity: ChiSquare | None
    independence: ChiSquare | None


def simulate_spins(round_: RepeatedRound, spins: Iterable[Spin]) -> Simulation:
    table, first = round_.table, round_.first_spin
    chances = table.felt.wheel.chances()
    counts, successions = dict.fromkeys(chances, 0), Counter[tuple[str, str]]()
    starts = Counter[Prisoners]()
    prisoners: Prisoners = ()
    previous, stake, free_stake, payout = None, 0, 0, 0
    for spin in spins:
        for pocket in spin.pockets:
            counts[pocket] += 1
            if previous:
                successions[previous, pocket] += 1
            previous = pocket
        starts[prisoners] += 1
        played = round_.play(spin, prisoners)
        prisoners = played.prisoners
        stake += played.stake
        free_stake += played.free_stake
        payout += played.payout

    measure = stake if first.stake else free_stake
    observed = float((payout + round_.worth_of(prisoners)) / measure)
    exact = round_.mean_payout() / (first.stake or first.free_stake)
    # A prisoner counts at its worth, so no spin's surprise says anything of another's, and variances add up.
    variance = sum(count * float(round_.moment(start, 2)) for start, count in starts.items()) / measure**2
    spins_needed = spins_for_an_interval(round_.moment((), 2), round_.moment((), 3))
    return Simulation(
        rule_set=table.rule_set.name,
        payout_table=table.payouts.name,
        rules_digest=table.digest,
        spins=starts.total(),
        stake=stake,
        free_stake=free_stake,
        payout=payout,
        held=sum(bet.stake for bet in prisoners),
        return_is_on="stake" if first.stake else "free_stake",
        observed_return_to_player=observed,
        confidence=CONFIDENCE,
        confidence_interval=interval(observed, variance) if starts.total() >= spins_needed else None,
        exact_return_to_player=float(exact),
        exact_fraction=fraction_text(exact),
        exact_leaves_out=round_.left_out_of_the_mean(),
        pockets=counts,
        uniformity=uniformity(list(counts.values()), list(chances.values())),
        independence=independence(successions, list(chances.values())),
    )
