"""The commands that show a table's odds: `odds` and `check`."""

from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path

import click
from msgspec import to_builtins
from msgspec.structs import replace

from croupier.analysis.lint import (
    RulesCheck,
    check_rules,
    player_edges,
)
from croupier.analysis.odds_sheet import AnnouncedRow, Row, Sheet, sheet_of
from croupier.cli import options
from croupier.cli.printing import print_table, remark
from croupier.game.table.catalog import load_catalog
from croupier.messages import json_codec
from croupier.messages.errors import listing
from croupier.messages.requests import Limits, Table


@click.command()
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--strict", is_flag=True, help="Exit with 1 on a warning too.")
@options.as_json
def check(path: Path, strict: bool, as_json: bool) -> int:
    """Check a directory of rule files, or one file, and print each table's spots, edges and digest.

    Exits with 1 if a mistake would stop the server from starting.
    """
    found = check_rules(path)
    if as_json:
        click.echo(json_codec.encode(found))
    else:
        _print_check(found)
    for label, lines in {"": found.mistakes, "warning: ": found.warnings, "note: ": found.notes}.items():
        for line in lines:
            remark(label + line)
    return 1 if found.mistakes or (strict and found.warnings) else 0


def _print_check(found: RulesCheck) -> None:
    for sheet in found.tables:
        print_sheet(sheet)
        click.echo()
    for name in found.unpaired_payout_tables:
        click.echo(f"No rule set here uses the payout table {name}. To check it on a felt, run:")
        click.echo(f"  croupier odds RULE_SET --payout-table {name} --rules-dir DIR\n")
    if not found.mistakes:
        counts = f"Rule sets: {len(found.tables)}. Warnings: {len(found.warnings)}."
        click.echo(f"No mistakes. {counts}{f' Notes: {len(found.notes)}.' if found.notes else ''}")


@click.command()
@click.argument("rule_set", required=False)
@options.table
@options.payout_table
@options.rules_dir
@options.as_json
def odds(
    rule_set: str | None, table: Table | None, payout_table: str | None, rules_dir: Path | None, as_json: bool
) -> None:
    """Print the chances, payout, exact house edge and return to player of each kind of bet."""
    choice = options.chosen_table(rule_set, payout_table, table)
    compiled = options.compiled_table(load_catalog(rules_dir), choice)
    sheet = sheet_of(compiled)
    if as_json:
        click.echo(json_codec.encode(sheet))
    else:
        print_sheet(sheet)
    for warning in player_edges(compiled):
        remark(warning)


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
    _print_largest_bets(sheet)
    click.echo("\nThe fractions are exact, before rounding and max_win, with a prisoner played to its end.")
    click.echo("Deviation is the standard deviation of the return on a stake of 1.")
    if sheet.boost_plan:
        click.echo("The figures count the boost plan.")
    elif sheet.max_boost:
        click.echo("The figures leave out boosts, as the payout table has no boost_plan that says how often.")


def _print_largest_bets(sheet: Sheet) -> None:
    titled = [(_title(row, sheet.kinds), row.largest) for row in sheet.kinds]
    titled += [(_announced_title(row, sheet.announced), row.largest) for row in sheet.announced]
    rows = [
        (title, f"{bet.stake:,}", f"{bet.win:,}", bet.return_to_player and _percent(bet.return_to_player))
        for title, bet in titled
        if bet
    ]
    if rows:
        click.echo()
        capped = "Return at that stake, under max_win"
        print_table(["Bet", ">Largest stake", ">Largest win", f">{capped}"], rows, unless_empty={capped})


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
