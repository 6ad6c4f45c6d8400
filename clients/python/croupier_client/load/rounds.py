"""Seeded rounds, each with its right answer."""

import math
from collections.abc import Iterator
from itertools import product
from random import Random

from croupier.messages.answers import DescribeTableResponse
from croupier.messages.requests import SettleSpinRequest, ValidateBetsRequest
from croupier.messages.sizes import MAX_BETS
from croupier.messages.vocabulary import TEST_CURRENCY
from croupier_client.load.plan import Plan
from croupier_client.load.referee import Referee
from croupier_client.load.returns import Returns
from croupier_client.load.script import Round
from croupier_client.load.slips import Slip, SlipMaker

_POOL_BETS = 20_000
_MOST_SLIPS = 50
# One slip is played on at most this many spins, which hold at most this many bets in all.
_MOST_SPINS, _MOST_BETS = 5_000, 500_000


def generated_rounds(plan: Plan, table: DescribeTableResponse) -> Iterator[Round]:
    dice, referee = Random(plan.seed), Referee(table)
    return (_validations if plan.call == "validate" else _settlements)(plan, referee, dice)


def _validations(plan: Plan, referee: Referee, dice: Random) -> Iterator[Round]:
    for bets, carried in _slips(plan, referee, dice, len(referee.segments)):
        slip = ValidateBetsRequest(plan.table, bets, carried or None)
        yield Round(slip, referee.validate(slip))


def _settlements(plan: Plan, referee: Referee, dice: Random) -> Iterator[Round]:
    """Every slip on every equally likely spin, shuffled, so that a whole pass returns the exact average.

    Where those spins are too many to hold, a sample of them is played, and no average is promised.
    """
    table, returns, pockets = referee.table, Returns(referee), list(referee.segments)
    segments = list(referee.segments.elements())
    room = max(len(pockets), min(_MOST_SPINS, _MOST_BETS // plan.bets))
    if is_whole := len(segments) ** referee.balls <= room:
        spins = list(product(segments, repeat=referee.balls))
    else:
        spins = [tuple(dice.choices(segments, k=referee.balls)) for _ in range(room)]
    slips = _slips(plan, referee, dice, len(spins))
    priced = [(slip, returns.expected(slip.bets) if is_whole else 0) for slip in slips]
    deal = [(*each, spin) for each in priced for spin in spins]
    dice.shuffle(deal)
    tags = (plan.tags or {}) | {"currency": TEST_CURRENCY}
    for (bets, carried), expected, spin in deal:
        boosts, text = _boosts(table, pockets, dice), "+".join(spin)
        request = SettleSpinRequest(plan.table, text, bets, carried or None, boosts=boosts or None, tags=tags)
        answer = referee.settle(request)
        returned = returns.observed(answer.results, spin, boosts.get(text))
        yield Round(request, answer, answer.totals.stake, returned, expected)


def _slips(plan: Plan, referee: Referee, dice: Random, spins: int) -> list[Slip]:
    """Enough to fill a request when each is played on this many spins, and more if the pool has room."""
    count = max(
        math.ceil(plan.rounds_per_request / spins), min(_MOST_SLIPS, _POOL_BETS // (plan.bets * spins))
    )
    maker = SlipMaker(referee, dice)
    return [maker.make(plan.bets, MAX_BETS // plan.rounds_per_request) for _ in range(count)]


def _boosts(table: DescribeTableResponse, pockets: list[str], dice: Random) -> dict[str, str]:
    if not (plan := table.boost_plan):
        return {}
    (count,) = dice.choices([each.count for each in plan.counts], [each.weight for each in plan.counts])
    odds = dice.choices([each.odds for each in plan.odds], [each.weight for each in plan.odds], k=count)
    return dict(zip(dice.sample(pockets, count), odds, strict=True))
