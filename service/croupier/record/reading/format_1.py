"""The `rules` line of format 1, in the shape that was released, and its way to today's tables."""

from typing import Any, Literal

from msgspec import Struct, json
from msgspec.structs import asdict

from croupier.game.felt.plan import items_of
from croupier.game.table.export import tables_in
from croupier.game.table.payouts import PayoutTable
from croupier.game.table.rules import RuleSet
from croupier.messages.vocabulary import KINDS

_Keys = dict[str, Any]
"""A part that format 1 wrote as a rule file has it."""


class _Plan(Struct):
    wheel: _Keys
    felt: _Keys
    named_bets: _Keys = {}
    aliases: _Keys = {}


class _Rules(Struct):
    name: str
    description: str
    payout_table: str
    zero_rule: str
    max_prison_depth: int
    prison_overflow: str
    prison_win: str
    late_bets: str
    rounding: str
    zero_combinations: bool
    limits: _Keys | None
    plan: _Plan
    spares: dict[str, list[str] | Literal["all"]]
    offers: list[str]


class _WeightedCount(Struct):
    count: int
    weight: int


class _WeightedOdds(Struct):
    odds: str
    weight: int


class _BoostPlan(Struct):
    counts: list[_WeightedCount]
    odds: list[_WeightedOdds]


class _Payouts(Struct):
    name: str
    description: str
    prices: dict[str, str]
    max_boost: str | None
    position_prices: list[dict[str, str]]
    """The `position_payouts` of each table in a line of inheritance, the oldest first."""
    boost_plan: _BoostPlan | None


class _Table(Struct):
    rules: _Rules
    payouts: _Payouts


def tables_in_format_1(text: bytes) -> tuple[RuleSet, PayoutTable]:
    table = json.decode(text, type=_Table)
    oldest, *heirs = table.payouts.position_prices or [{}]
    rules, payouts = tables_in(
        {"rule_set": _rule_set(table.rules), "payout_table": _payout_table(table.payouts, oldest)}
    )
    for position_payouts in heirs:
        payouts = payouts.overridden(None, None, "payout_table", position_payouts)
    return rules, payouts


def _rule_set(rules: _Rules) -> _Keys:
    keys = asdict(rules) | asdict(rules.plan)
    del keys["plan"]
    green = rules.plan.wheel.get("green", [])
    zeros = items_of(tuple(green) if isinstance(green, list) else green, "wheel.green")
    return keys | {
        # A rule set that changed its wheel kept the spares of zeros that it no longer has.
        "spares": {zero: spots for zero, spots in rules.spares.items() if zero in zeros},
        "offers": {kind: kind in rules.offers for kind in KINDS},
    }


def _payout_table(payouts: _Payouts, position_payouts: dict[str, str]) -> _Keys:
    plan = payouts.boost_plan
    return {
        "name": payouts.name,
        "description": payouts.description,
        "max_boost": payouts.max_boost,
        "payouts": payouts.prices,
        "position_payouts": position_payouts,
        "boost_plan": plan
        and {
            "counts": {str(each.count): each.weight for each in plan.counts},
            "odds": {each.odds: each.weight for each in plan.odds},
        },
    }
