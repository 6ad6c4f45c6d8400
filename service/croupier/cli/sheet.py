"""A table's odds sheet, which `croupier odds` and `croupier check` print."""

from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction

import click
from msgspec import Struct, to_builtins
from msgspec.structs import replace

from croupier.cli.printing import listing, print_table
from croupier.game.messages.answers import BoostPlan, Spot
from croupier.game.messages.requests import Limits
from croupier.game.messages.rules import ResolvedRules
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.description import describe
from croupier.game.table.odds import fraction_text
from croupier.game.table.terms import Terms


class Row(Struct, omit_defaults=True):
    """The spots of one kind that share a size, a price and an edge; or one spot that has its own price."""

    kind: str
    positions: list[str]
    probability: str
    odds_against: str
    pays: str
    house_edge: str
    return_to_player: str
    own_price: bool = False
    return_without_boosts: str | None = None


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
    limits: Limits | None = None
    max_boost: str | None = None
    boost_plan: BoostPlan | None = None


def sheet_of(table: CompiledTable) -> Sheet:
    described = describe(table)
    pockets, unboosted = len(described.wheel), _returns_without_boosts(table.terms)
    groups: defaultdict[object, list[Spot]] = defaultdict(list)
    for spot in described.spots:
        alone = spot.position in described.position_payouts
        groups[spot.position if alone else (spot.kind, len(spot.pockets), spot.house_edge)].append(spot)
    rows = [
        Row(
            kind=first.kind,
            positions=[spot.position for spot in (first, *others)],
            probability=f"{len(first.pockets)}/{pockets}",
            odds_against=first.odds_against,
            pays=first.pays,
            house_edge=first.house_edge,
            return_to_player=fraction_text(1 - Fraction(first.house_edge)),
            own_price=first.position in described.position_payouts,
            return_without_boosts=unboosted.get(first.position),
        )
        for first, *others in groups.values()
    ]
    return Sheet(
        rule_set=described.rule_set,
        payout_table=described.payout_table,
        rules_digest=described.rules_digest,
        rules=described.rules,
        kinds=rows,
        pockets=pockets,
        spots=len(described.spots),
        named_bets=[bet.position for bet in described.named_bets],
        max_total_stake=described.max_total_stake,
        limits=described.limits,
        max_boost=described.max_boost,
        boost_plan=described.boost_plan,
    )


def _returns_without_boosts(terms: Terms) -> dict[str, str]:
    if not terms.payouts.boost_plan:
        return {}
    plain = Terms(terms.notation, terms.rules, replace(terms.payouts, boost_plan=None))
    return {s.position: fraction_text(1 - plain.edge(s)) for s in plain.spots() if s.kind == "straight"}


def print_sheet(sheet: Sheet) -> None:
    for name, fact in _facts(sheet).items():
        if fact:
            click.echo(f"{name + ':':15}{fact}")
    click.echo()
    headings = [
        "Kind",
        ">Spots",
        ">Chance",
        ">Against",
        ">Pays",
        ">House edge",
        ">",
        ">Return to player",
        ">",
    ]
    print_table(
        [*headings, ">Without boosts"],
        [
            (
                _title(row, sheet.kinds),
                len(row.positions),
                row.probability,
                row.odds_against,
                row.pays,
                row.house_edge,
                _percent(row.house_edge),
                row.return_to_player,
                _percent(row.return_to_player),
                row.return_without_boosts and _percent(row.return_without_boosts),
            )
            for row in sheet.kinds
        ],
        unless_empty={"Without boosts"},
    )
    click.echo("\nThe fractions are exact, before rounding and max_win, with a prisoner played to its end.")
    if sheet.boost_plan:
        click.echo(
            "They count the boost plan, so they hold only if the drawn boosts are sent with the round."
        )
    elif sheet.max_boost:
        click.echo("They leave out boosts, as the payout table has no boost_plan that says how often.")


def _facts(sheet: Sheet) -> dict[str, object]:
    rules, plan = sheet.rules, sheet.boost_plan
    prison = f" (depth {rules.max_prison_depth}, overflow {rules.prison_overflow}, win {rules.prison_win})"
    return {
        "Rule set": sheet.rule_set,
        "Payout table": sheet.payout_table,
        "Pockets": sheet.pockets,
        "Spots": str(sheet.spots),
        "Named bets": ", ".join(sheet.named_bets),
        "Zero rule": rules.zero_rule + (prison if rules.zero_rule == "prison" else ""),
        "Limits": sheet.limits and _bounds(sheet.limits),
        "Max boost": sheet.max_boost,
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


def _percent(fraction: str) -> str:
    return f"{float(Fraction(fraction)):.4%}"
