"""Plays a slip on drawn spins, and reports."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from croupier.cli.simulation.slip import Prisoners, Slip
from croupier.cli.simulation.statistics import CONFIDENCE, ChiSquare, Returns, independence, uniformity
from croupier.game.table.odds import fraction_text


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


def run(slip: Slip, draws: Iterable[tuple[str, dict[str, str]]]) -> Report:
    first = slip.first_spin()
    exact = slip.mean_payout() / (first.stake or first.free_stake)
    returns, counts = Returns(), dict.fromkeys(slip.pockets, 0)
    successions = Counter[tuple[str, str]]()
    prisoners: Prisoners = ()
    previous, stake, free_stake, payout, stretch_stake, stretch_payout = None, 0, 0, 0, 0, 0
    for spin, boosts in draws:
        counts[spin] += 1
        if previous:
            successions[previous, spin] += 1
        played = slip.play(spin, boosts.get(spin), prisoners)
        previous, prisoners = spin, played.prisoners
        stake += played.stake
        free_stake += played.free_stake
        payout += played.payout
        stretch_stake += played.stake if first.stake else played.free_stake
        stretch_payout += played.payout
        if not prisoners:
            returns.add_stretch(stretch_stake, stretch_payout)
            stretch_stake = stretch_payout = 0
    if prisoners:
        returns.add_stretch(stretch_stake, stretch_payout + slip.worth_of(prisoners))
    return Report(
        rule_set=slip.table.rule_set,
        payout_table=slip.table.payout_table,
        rules_digest=slip.table.rules_digest,
        spins=sum(counts.values()),
        stake=stake,
        free_stake=free_stake,
        payout=payout,
        held=sum(bet.stake for bet in prisoners),
        return_is_on="stake" if first.stake else "free_stake",
        observed_return_to_player=float(returns.ratio()),
        confidence=CONFIDENCE,
        confidence_interval=returns.interval(),
        exact_return_to_player=float(exact),
        exact_fraction=fraction_text(exact),
        exact_leaves_out=slip.left_out_of_the_mean(),
        pockets=counts,
        uniformity=uniformity(list(counts.values())),
        independence=independence(successions, len(counts)),
    )
