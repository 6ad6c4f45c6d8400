from collections import defaultdict
from fractions import Fraction
from pathlib import Path

import click
from msgspec import Struct
from msgspec.structs import replace

from croupier.api import json_codec
from croupier.cli import options
from croupier.cli.printing import print_table
from croupier.engine import Engine
from croupier.game.errors import RefusedError
from croupier.game.messages.answers import DescribeTableResponse, Spot
from croupier.game.messages.requests import Table
from croupier.game.table.catalog import load_catalog
from croupier.game.table.odds import fraction_text


class Row(Struct):
    """The spots of one kind that share an edge."""

    kind: str
    positions: list[str]
    probability: str
    odds_against: str
    pays: str
    house_edge: str
    return_to_player: str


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
    # The sheet is where a mistyped price should show, so it prints such a table, with a warning.
    request = replace(options.chosen_table(rule_set, payout_table, table), allow_player_edge=True)
    try:
        described = Engine(load_catalog(rules_dir)).describe_table(request)
    except RefusedError as error:
        raise click.ClickException(str(error.violations[0])) from None
    rows = _rows(described)
    if as_json:
        heading = ("rule_set", "payout_table", "rules_digest", "rules")
        click.echo(json_codec.encode({name: getattr(described, name) for name in heading} | {"kinds": rows}))
    else:
        _print(described, rows)
    if losing := [row.kind for row in rows if Fraction(row.house_edge) < 0]:
        warning = (
            f"{', '.join(losing)} bets favour the player. A request needs allow_player_edge for this table."
        )
        click.echo(f"croupier: {warning}", err=True)


def _rows(table: DescribeTableResponse) -> list[Row]:
    groups: defaultdict[tuple[str, str], list[Spot]] = defaultdict(list)
    for spot in table.spots:
        groups[spot.kind, spot.house_edge].append(spot)
    return [
        Row(
            kind=kind,
            positions=[spot.position for spot in spots],
            probability=f"{len(spots[0].pockets)}/{len(table.wheel)}",
            odds_against=spots[0].odds_against,
            pays=spots[0].pays,
            house_edge=edge,
            return_to_player=fraction_text(1 - Fraction(edge)),
        )
        for (kind, edge), spots in groups.items()
    ]


def _print(table: DescribeTableResponse, rows: list[Row]) -> None:
    rules, kinds = table.rules, [row.kind for row in rows]
    zero_rule: str = rules.zero_rule
    if zero_rule == "prison":
        zero_rule += (
            f" (depth {rules.max_prison_depth}, overflow {rules.prison_overflow}, win {rules.prison_win})"
        )
    click.echo(f"Rule set:      {table.rule_set}")
    click.echo(f"Payout table:  {table.payout_table}")
    click.echo(f"Pockets:       {len(table.wheel)}")
    click.echo(f"Zero rule:     {zero_rule}")
    click.echo(f"Rules digest:  {table.rules_digest}\n")
    print_table(
        ["Kind", ">Spots", ">Chance", ">Against", ">Pays", ">House edge", ">", ">Return to player", ">"],
        [
            (
                row.kind if kinds.count(row.kind) == 1 else f"{row.kind} ({', '.join(row.positions)})",
                len(row.positions),
                row.probability,
                row.odds_against,
                row.pays,
                row.house_edge,
                _percent(row.house_edge),
                row.return_to_player,
                _percent(row.return_to_player),
            )
            for row in rows
        ],
    )
    click.echo("\nThe fractions are exact, before rounding and boosts, with a prisoner played to its end.")


def _percent(fraction: str) -> str:
    return f"{float(Fraction(fraction)):.4%}"
