"""Seeded rounds, each with its right answer."""

import math
from collections.abc import Iterator
from random import Random

from croupier.game.messages.answers import DescribeTableResponse
from croupier.game.messages.requests import SettleSpinRequest, ValidateBetsRequest
from croupier.game.messages.sizes import MAX_BETS
from croupier_client.load.plan import Plan
from croupier_client.load.referee import Referee
from croupier_client.load.returns import Returns
from croupier_client.load.script import Round
from croupier_client.load.slips import SlipMaker

_POOL_BETS = 20_000
_MOST_SLIPS = 50


def generated_rounds(plan: Plan, table: DescribeTableResponse) -> Iterator[Round]:
    """Every slip on every pocket, shuffled, so that a whole pass returns the exact average."""
    dice, referee, pockets = Random(plan.seed), Referee(table), [each.pocket for each in table.wheel]
    maker, returns = SlipMaker(referee, dice), Returns(referee)
    count = max(
        math.ceil(plan.rounds_per_request / len(pockets)),
        min(_MOST_SLIPS, _POOL_BETS // (plan.bets * len(pockets))),
    )
    slips = [maker.make(plan.bets, MAX_BETS // plan.rounds_per_request) for _ in range(count)]
    if plan.call == "validate":
        for bets, carried in slips:
            slip = ValidateBetsRequest(plan.table, bets, carried or None)
            yield Round(slip, referee.validate(slip))
        return

    priced = [(slip, returns.expected(slip.bets)) for slip in slips]
    deal = [(*each, spin) for each in priced for spin in pockets]
    dice.shuffle(deal)
    for number, ((bets, carried), expected, spin) in enumerate(deal):
        boosts = _boosts(table, pockets, dice)
        # One id never has two pockets, so a round log of several load tests still replays.
        round_id = f"load-{number}-on-{spin}"
        request = SettleSpinRequest(
            plan.table, spin, bets, carried or None, round_id, boosts=boosts or None, tags=plan.tags
        )
        answer = referee.settle(request)
        returned = returns.observed(answer.results, spin, boosts.get(spin))
        yield Round(request, answer, answer.totals.stake, returned, expected)


def _boosts(table: DescribeTableResponse, pockets: list[str], dice: Random) -> dict[str, str]:
    if not (plan := table.boost_plan):
        return {}
    (count,) = dice.choices([each.count for each in plan.counts], [each.weight for each in plan.counts])
    odds = dice.choices([each.odds for each in plan.odds], [each.weight for each in plan.odds], k=count)
    return dict(zip(dice.sample(pockets, count), odds, strict=True))
