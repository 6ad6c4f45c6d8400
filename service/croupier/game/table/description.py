"""Tables as DescribeTable and ListCatalog tell them. No answer shares anything that can change."""

from collections.abc import Mapping
from copy import deepcopy
from fractions import Fraction
from typing import TypeVar

from msgspec.structs import asdict, replace

from croupier.game.messages import answers
from croupier.game.messages.requests import Point
from croupier.game.messages.rules import ResolvedRules
from croupier.game.messages.vocabulary import KINDS
from croupier.game.table.catalog import Catalog
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.odds import fraction_text, odds_text

ValueT = TypeVar("ValueT")


def describe(table: CompiledTable) -> answers.DescribeTableResponse:
    terms, limits = table.terms, table.resolved.rules.limits
    rules, wheel = terms.rules, terms.wheel
    has_special = any(spot.kind == "special" for spot in terms.felt.outside.values())

    def listed(by_kind: Mapping[str, ValueT]) -> dict[str, ValueT]:
        """Clients from before `special` can still read every table that has no such spot."""
        return {kind: value for kind, value in by_kind.items() if has_special or kind != "special"}

    return answers.DescribeTableResponse(
        rule_set=rules.name,
        payout_table=terms.payouts.name,
        rules_digest=table.digest,
        rules=ResolvedRules(
            **asdict(terms.play), offers=listed({kind: kind in rules.offers for kind in KINDS})
        ),
        zero_combinations=rules.zero_combinations,
        spares=[
            answers.Spare(zero, [s.position for s in spots if s in terms.offered or s.kind == "even_money"])
            for zero, spots in terms.spared.items()
        ],
        payouts=listed(terms.payouts.price_list()),
        max_boost=terms.payouts.max_boost_text,
        limits=limits and replace(limits, by_kind=listed(limits.by_kind or {}) or None),
        wheel=[answers.WheelPocket(pocket, wheel.colors[pocket]) for pocket in wheel.clockwise],
        cells=[replace(cell) for cell in terms.felt.cells],
        spots=[
            answers.Spot(
                position=spot.position,
                kind=spot.kind,
                pockets=list(spot.pockets),
                pays=terms.won(spot).pays or "",
                odds_against=odds_text(Fraction(len(wheel.pockets) - len(spot.pockets), len(spot.pockets))),
                house_edge=fraction_text(terms.edge(spot)),
                points=[Point(x, y) for x, y in spot.points],
            )
            for spot in terms.spots()
        ],
        position_payouts={spot.position: odds_text(odds) for spot, odds in terms.own_prices.items()},
        max_total_stake=terms.max_total_stake,
        boost_plan=deepcopy(terms.payouts.boost_plan),
        named_bets=[
            answers.NamedBet(bet.position, [answers.ChipCount(s.position, n) for s, n in bet.chips.items()])
            for bet in terms.notation.names.named_bets
            if not terms.why_not_offered(bet)
        ],
    )


def list_catalog(catalog: Catalog) -> answers.ListCatalogResponse:
    return answers.ListCatalogResponse(
        rule_sets=[
            answers.RuleSetEntry(rules.name, rules.description, rules.payout_table)
            for rules in catalog.rule_sets.values()
        ],
        payout_tables=[
            answers.PayoutTableEntry(table.name, table.description, table.price_list(), table.max_boost_text)
            for table in catalog.payout_tables.values()
        ],
    )
