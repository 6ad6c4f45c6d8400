"""Builds the answers of DescribeTable and ListCatalog. A caller may change one without harm to a table."""

from collections.abc import Mapping
from copy import deepcopy
from typing import TypeVar

from msgspec.structs import replace

from croupier.game.table.catalog import Catalog
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.edge import Edges, chance_of_a_win
from croupier.game.table.payouts import fraction_text, odds_against, odds_text, price_list
from croupier.game.table.wager import Wager
from croupier.messages import answers
from croupier.messages.answers import ResolvedRules
from croupier.messages.requests import RULE_NAMES, Point
from croupier.messages.vocabulary import KINDS

ValueT = TypeVar("ValueT")


def describe(table: CompiledTable) -> answers.DescribeTableResponse:
    rules, wheel, limits, edges = table.rule_set, table.felt.wheel, table.rule_set.limits, Edges(table)
    has_special = any(spot.kind == "special" for spot in table.felt.outside.values())

    def listed(by_kind: Mapping[str, ValueT]) -> dict[str, ValueT]:
        """The kind `special` is listed only where the felt has such a spot."""
        return {kind: value for kind, value in by_kind.items() if has_special or kind != "special"}

    return answers.DescribeTableResponse(
        rule_set=rules.name,
        payout_table=table.payouts.name,
        rules_digest=table.digest,
        rules=ResolvedRules(
            **{name: getattr(rules, name) for name in RULE_NAMES},
            offers=listed({kind: kind in rules.offers for kind in KINDS}),
        ),
        zero_combinations=rules.zero_combinations,
        spares=[
            answers.Spare(zero, [s.position for s in spots if s in table.offered or s.kind == "even_money"])
            for zero, spots in table.coverage.spared.items()
        ],
        payouts=listed(price_list(table.payouts.prices)),
        max_boost=table.payouts.max_boost_text,
        limits=limits and replace(limits, by_kind=listed(limits.by_kind or {}) or None),
        wheel=[
            answers.WheelPocket(each, wheel.colors[each], wheel.tints.get(each)) for each in wheel.clockwise
        ],
        cells=[replace(cell) for cell in table.felt.cells],
        spots=[_describe_spot(table.wagers[spot], edges) for spot in table.spots()],
        position_payouts={spot.position: odds_text(odds) for spot, odds in table.own_prices.items()},
        max_total_stake=table.max_total_stake,
        boost_plan=deepcopy(table.payouts.boost_plan),
        named_bets=[
            answers.NamedBet(bet.position, [answers.ChipCount(s.position, n) for s, n in bet.chips.items()])
            for bet in table.notation.names.named_bets
            if not table.why_not_offered(bet)
        ],
        boosted_kinds=list(table.boosted_kinds()) or None,
        balls=None if rules.balls == 1 else rules.balls,
        both_payouts=price_list(table.both_prices()) or None,
    )


def _describe_spot(wager: Wager, edges: Edges) -> answers.Spot:
    return answers.Spot(
        position=wager.spot.position,
        kind=wager.spot.kind,
        pockets=list(wager.spot.pockets),
        pays=wager.pays,
        odds_against=odds_against(chance_of_a_win(wager)),
        house_edge=fraction_text(edges.of(wager.spot)),
        points=[Point(x, y) for x, y in wager.spot.points],
        pays_both=None if wager.rule_set.balls == 1 else wager.pays_both,
        needs_both=wager.needs_both,
        same_pocket=wager.spot.same_pocket,
    )


def list_catalog(catalog: Catalog) -> answers.ListCatalogResponse:
    return answers.ListCatalogResponse(
        rule_sets=[
            answers.RuleSetEntry(rules.name, rules.description, rules.payout_table)
            for rules in catalog.rule_sets.values()
        ],
        payout_tables=[
            answers.PayoutTableEntry(
                name=table.name,
                description=table.description,
                payouts=price_list(table.prices),
                max_boost=table.max_boost_text,
                boosted_kinds=list(table.boosted_kinds) or None,
                both_payouts=price_list(table.both_prices) or None,
            )
            for table in catalog.payout_tables.values()
        ],
    )
