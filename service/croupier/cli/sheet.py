"""A table's odds sheet, which `croupier odds` and `croupier check` print."""

from collections import defaultdict
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction

import click
from msgspec import Struct, to_builtins
from msgspec.structs import replace

from croupier.cli.printing import listing, print_table
from croupier.game.description import describe
from croupier.game.messages.answers import BoostPlan, Spot
from croupier.game.messages.requests import Limits
from croupier.game.messages.rules import ResolvedRules
from croupier.game.odds.edge import Edges, chance_of_a_win, deviation
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.odds_text import fraction_text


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


def print_sheet(sheet: Sheet) -> None:
    for name, fact in _facts(sheet).items():
        if fact:
            click.echo(f"{name + ':':15}{fact}")
    click.echo()
    returns = [">House edge", ">", ">Return to player", ">"]
    print_table(
        [
            "Kind",
            ">Spots",
            ">Chance",
            ">Against",
            ">Pays",
            ">Both balls",
            *returns,
            ">Without boosts",
            ">Deviation",
        ],
        [
            (
                _title(row, sheet.kinds),
                len(row.positions),
                row.probability,
                row.odds_against,
                None if row.needs_both else row.pays,
                row.pays_both,
                *_returns(row),
                row.return_without_boosts and _percent(row.return_without_boosts),
                f"{row.standard_deviation:.4f}",
            )
            for row in sheet.kinds
        ],
        unless_empty={"Without boosts", "Both balls"},
    )
    if sheet.announced:
        click.echo()
        print_table(
            ["Announced", ">Bets", *returns],
            [
                (_announced_title(row, sheet.announced), len(row.positions), *_returns(row))
                for row in sheet.announced
            ],
        )
    click.echo("\nThe fractions are exact, before rounding and max_win, with a prisoner played to its end.")
    click.echo("Deviation is the standard deviation of the return on a stake of 1.")
    if sheet.boost_plan:
        click.echo("The figures count the boost plan.")
    elif sheet.max_boost:
        click.echo("The figures leave out boosts, as the payout table has no boost_plan that says how often.")


def _facts(sheet: Sheet) -> dict[str, object]:
    rules, plan = sheet.rules, sheet.boost_plan
    prison = f" (depth {rules.max_prison_depth}, overflow {rules.prison_overflow}, win {rules.prison_win})"
    return {
        "Rule set": sheet.rule_set,
        "Payout table": sheet.payout_table,
        "Pockets": sheet.pockets,
        "Segments": sheet.segments,
        "Balls": sheet.balls,
        "Spots": str(sheet.spots),
        "Named bets": ", ".join(sheet.named_bets),
        "Zero rule": rules.zero_rule + (prison if rules.zero_rule == "prison" else ""),
        "Limits": sheet.limits and _bounds(sheet.limits),
        "Max boost": sheet.max_boost,
        "Shared by": ", ".join(sheet.boosted_kinds or ()),
        "Boosts a spin": plan and _chances({str(each.count): each.weight for each in plan.counts}),
        "Boost odds": plan and _chances({each.odds: each.weight for each in plan.odds}),
        "Rules digest": sheet.rules_digest,
    }


def _bounds(limits: Limits) -> str:
    bounds = to_builtins(replace(limits, by_kind=None))
    for kind, own in sorted((limits.by_kind or {}).items()):
        bounds |= {f"{kind} {name}": bound for name, bound in to_builtins(own).items()}
    return ", ".join(f"{name} {bound}" for name, bound in bounds.items())


def _chances(weights: Mapping[str, int]) -> str:
    total = sum(weights.values())
    return ", ".join(f"{value} ({100 * weight / total:.4g}%)" for value, weight in weights.items())


def _title(row: Row, rows: list[Row]) -> str:
    """A kind with several rows names the spots of each, but for a row that holds most of them."""
    others = sum(len(other.positions) for other in rows if other.kind == row.kind and other is not row)
    if not (others or row.own_price or row.kind == "special"):
        return row.kind
    is_most = 0 < others < len(row.positions)
    return f"{row.kind} ({'the others' if is_most else listing(row.positions)})"


def _announced_title(row: AnnouncedRow, rows: list[AnnouncedRow]) -> str:
    has_several_rows = any(other.name == row.name and other is not row for other in rows)
    return listing(row.positions, 2) if has_several_rows else row.name


def _returns(row: Row | AnnouncedRow) -> tuple[str, ...]:
    return row.house_edge, _percent(row.house_edge), row.return_to_player, _percent(row.return_to_player)


def _percent(fraction: str) -> str:
    numerator, denominator = map(Decimal, fraction.split("/"))
    return f"{numerator / denominator:.4%}"
