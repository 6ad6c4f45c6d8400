"""A compiled table as DescribeTable tells it."""

from fractions import Fraction

from msgspec.structs import replace

from croupier.api.answers import DescribeTableResponse, ResolvedRules, Spare, Spot, WheelPocket
from croupier.api.requests import Point
from croupier.api.vocabulary import KINDS
from croupier.game.odds import fraction_text, odds_text
from croupier.game.table import CompiledTable
from croupier.game.wheel import COLORS


def describe(table: CompiledTable) -> DescribeTableResponse:
    rules, wheel, limits = table.rules, table.wheel, table.stated_limits
    prices = table.payouts.price_list()
    return DescribeTableResponse(
        rule_set=rules.name,
        payout_table=table.payouts.name,
        rules_digest=table.digest,
        rules=ResolvedRules(
            zero_rule=rules.zero_rule,
            max_prison_depth=rules.max_prison_depth,
            prison_overflow=rules.prison_overflow,
            prison_win=rules.prison_win,
            late_bets=rules.late_bets,
            rounding=rules.rounding,
            offers={kind: kind in rules.offers for kind in KINDS},
        ),
        zero_combinations=rules.zero_combinations,
        spares=[Spare(zero, rules.spared_by(zero)) for zero in wheel.zeros],
        payouts=prices,
        max_boost=table.payouts.max_boost_text,
        limits=None if limits is None else replace(limits, by_kind=limits.by_kind or None),
        wheel=[WheelPocket(pocket, COLORS[pocket]) for pocket in wheel.clockwise],
        cells=list(table.felt.cells),
        spots=[
            Spot(
                position=spot.position,
                kind=spot.kind,
                pockets=list(spot.pockets),
                pays=prices[spot.kind],
                odds_against=odds_text(Fraction(len(wheel.pockets), len(spot.pockets)) - 1),
                house_edge=fraction_text(table.edges[spot]),
                points=[Point(x, y) for x, y in spot.points],
            )
            for spot in table.spots
        ],
    )
