"""A table's odds sheet: the chances, prices and edges of its bets."""

from collections import defaultdict
from fractions import Fraction

from msgspec import Struct
from msgspec.structs import replace

from croupier.game.table.compiled import CompiledTable
from croupier.game.table.describe import describe
from croupier.game.table.edge import Edges, chance_of_a_win, deviation
from croupier.game.table.payouts import fraction_text
from croupier.messages.answers import BoostPlan, ResolvedRules, Spot
from croupier.messages.requests import Limits


class Row(Struct, omit_defaults=True):
    """The spots of one kind that share a size, a price and an edge; or one spot that has its own price."""

    kind: str
    positions: list[str]
    probability: str
    odds_against: str
    pays: str
    house_edge: str
    return_to_player: str
    standard_deviation: float
    """Of the return on a stake of 1."""
    own_price: bool = False
    return_without_boosts: str | None = None
    pays_both: str | None = None
    needs_both: bool = False


class AnnouncedRow(Struct):
    """One named bet, or those of one family that share an edge."""

    name: str
    positions: list[str]
    house_edge: str
    return_to_player: str


class Sheet(Struct, omit_defaults=True):
    rule_set: str
    payout_table: str
    rules_digest: str
    rules: ResolvedRules
    kinds: list[Row]
    pockets: int
    spots: int
    named_bets: list[str]
    max_total_stake: int
    announced: list[AnnouncedRow]
    limits: Limits | None = None
    max_boost: str | None = None
    boost_plan: BoostPlan | None = None
    boosted_kinds: list[str] | None = None
    balls: int | None = None
    segments: int | None = None


def sheet_of(table: CompiledTable) -> Sheet:
    described = describe(table)
    return Sheet(
        rule_set=described.rule_set,
        payout_table=described.payout_table,
        rules_digest=described.rules_digest,
        rules=described.rules,
        kinds=_rows_of(table, described.spots),
        pockets=len(table.felt.wheel.pockets),
        spots=len(described.spots),
        named_bets=[bet.position for bet in described.named_bets],
        max_total_stake=described.max_total_stake,
        announced=_announced_rows_of(table),
        limits=described.limits,
        max_boost=described.max_boost,
        boost_plan=described.boost_plan,
        boosted_kinds=described.boosted_kinds,
        balls=described.balls,
        segments=len(described.wheel) if table.felt.wheel.has_repeats else None,
    )


def _rows_of(table: CompiledTable, spots: list[Spot]) -> list[Row]:
    alike: defaultdict[object, list[Spot]] = defaultdict(list)
    for each in spots:
        figures = each.kind, len(each.pockets), each.odds_against, each.pays, each.house_edge
        alike[each.position if table.felt.spots[each.position] in table.own_prices else figures].append(each)
    edges = Edges(table)
    unboosted = Edges(CompiledTable(table.rule_set, replace(table.payouts, boost_plan=None), table.coverage))
    rows, total = [], table.spins.total_weight
    for first, *others in alike.values():
        wager = table.wagers[spot := table.felt.spots[first.position]]
        is_boosted = table.payouts.boost_plan and wager.takes_boosts
        rows.append(
            Row(
                kind=first.kind,
                positions=[each.position for each in (first, *others)],
                probability=f"{chance_of_a_win(wager) * total}/{total}",
                odds_against=first.odds_against,
                pays=first.pays,
                house_edge=first.house_edge,
                return_to_player=fraction_text(1 - edges.of(spot)),
                standard_deviation=deviation(wager),
                own_price=spot in table.own_prices,
                return_without_boosts=fraction_text(1 - unboosted.of(spot)) if is_boosted else None,
                pays_both=first.pays_both,
                needs_both=first.needs_both,
            )
        )
    return rows


def _announced_rows_of(table: CompiledTable) -> list[AnnouncedRow]:
    names, edges = table.notation.names, Edges(table)
    named = [(bet.position, bet) for bet in names.named_bets]
    alike: defaultdict[tuple[str, Fraction], list[str]] = defaultdict(list)
    for name, bet in named + [(bet.position.partition("-")[0], bet) for bet in names.families]:
        if not table.why_not_offered(bet):
            alike[name, edges.of(bet)].append(bet.position)
    return [
        AnnouncedRow(name, positions, fraction_text(edge), fraction_text(1 - edge))
        for (name, edge), positions in alike.items()
    ]
