"""Tables as DescribeTable and ListCatalog tell them. No answer shares anything that can change."""

from fractions import Fraction

from msgspec.structs import asdict, replace

from croupier.game.messages import answers
from croupier.game.messages.requests import Point
from croupier.game.messages.rules import ResolvedRules
from croupier.game.messages.vocabulary import KINDS
from croupier.game.table.catalog import Catalog
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.odds import fraction_text, odds_text


def describe(table: CompiledTable) -> answers.DescribeTableResponse:
    terms, limits = table.terms, table.resolved.limits
    rules, wheel = terms.rules, terms.wheel
    return answers.DescribeTableResponse(
        rule_set=rules.name,
        payout_table=terms.payouts.name,
        rules_digest=table.digest,
        rules=ResolvedRules(**asdict(terms.play), offers={kind: kind in rules.offers for kind in KINDS}),
        zero_combinations=rules.zero_combinations,
        spares=[
            answers.Spare(zero, [spot.position for spot in spots]) for zero, spots in terms.spared.items()
        ],
        payouts=terms.payouts.price_list(),
        max_boost=terms.payouts.max_boost_text,
        limits=limits and replace(limits, by_kind=dict(limits.by_kind or {}) or None),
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
