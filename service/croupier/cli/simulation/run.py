"""Plays a round on drawn spins, and reports."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from croupier.cli.simulation.repeated_round import Prisoners, RepeatedRound
from croupier.cli.simulation.statistics import (
    CONFIDENCE,
    ChiSquare,
    independence,
    interval,
    spins_for_an_interval,
    uniformity,
)
from croupier.game.table.odds_text import fraction_text
from croupier.game.table.spin import Spin


class Report(Struct):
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


def run(round_: RepeatedRound, spins: Iterable[Spin]) -> Report:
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
    return Report(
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
