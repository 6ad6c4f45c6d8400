from pathlib import Path

import click

from croupier.api import json_codec
from croupier.cli import options
from croupier.cli.doubts import player_edges
from croupier.cli.printing import remark
from croupier.cli.sheet import print_sheet, sheet_of
from croupier.game.messages.requests import Table
from croupier.game.table.catalog import load_catalog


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
