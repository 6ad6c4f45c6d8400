"""The rules that one file of a log states. One name may mean other rules in another file."""

from functools import lru_cache
from typing import Any, Final, Literal

from msgspec import Struct, json
from msgspec.structs import asdict, replace

from croupier.game.felt.plan import items_of
from croupier.game.table.cache import TableCache
from croupier.game.table.catalog import Catalog
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.export import tables_in
from croupier.game.table.payouts import PayoutTable
from croupier.game.table.rules import RuleSet
from croupier.messages.errors import RefusedError
from croupier.messages.requests import Table
from croupier.messages.vocabulary import KINDS
from croupier.round_log.lines import UNCHAINED_FORMAT
from croupier.round_log.reader import UNDECODABLE

_KEPT_BYTES_OF_A_PAIR = 8 * 2**20

_Keys = dict[str, Any]
"""A part that format 1 wrote as a rule file has it."""


class LoggedRules:
    """One `rules` line: a rule set and a payout table, as the server had loaded them."""

    def __init__(self, log_format: int, text: bytes) -> None:
        self.log_format, self.text = log_format, text
        rules, payouts = (
            _from_format_1(text) if log_format == UNCHAINED_FORMAT else tables_in(json.decode(text))
        )
        self._tables = TableCache(
            Catalog({rules.name: rules}, {payouts.name: payouts}), _KEPT_BYTES_OF_A_PAIR
        )
        # A request need not name its rule set's usual payout table.
        payout_names = (payouts.name, None) if payouts.name == rules.payout_table else (payouts.name,)
        self.names = [(rules.name, name) for name in payout_names]

    def find(self, choice: Table) -> CompiledTable:
        # An older server took some tables that a new request could not use without this flag.
        return self._tables.find(replace(choice, allow_player_edge=True))


# Each file repeats the rules of the one before, and a felt takes longer to derive than many rounds to settle.
read_rules = lru_cache(32)(LoggedRules)


DAMAGE: Final = (*UNDECODABLE, RefusedError, ArithmeticError, LookupError, ValueError)
"""What a damaged record can raise. The game raises the last three for damaged rules."""


class MissingRulesError(LookupError):
    def __str__(self) -> str:
        return "The file lacks this record's rules."


class Rulebook:
    """Each pair of names is kept apart, since a logged payout table fits only its own pair's felt."""

    def __init__(self, log_format: int) -> None:
        self._format = log_format
        self._by_names: dict[tuple[str, str | None], LoggedRules] = {}

    def learn(self, text: bytes) -> None:
        """Takes the `table` of a `rules` line."""
        rules = read_rules(self._format, text)
        self._by_names |= dict.fromkeys(rules.names, rules)

    def rules_for(self, choice: Table) -> LoggedRules:
        if rules := self._by_names.get((choice.rule_set, choice.payout_table)):
            return rules
        raise MissingRulesError


# The rest of this file reads the `table` of format 1, in the shape that was released.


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


def _from_format_1(text: bytes) -> tuple[RuleSet, PayoutTable]:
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
