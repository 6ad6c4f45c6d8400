import json
from pathlib import Path
from typing import BinaryIO

import click
from msgspec import to_builtins

from croupier.api import json_codec
from croupier.cli import options
from croupier.cli.printing import as_text, print_refusal, print_table
from croupier.engine import Engine
from croupier.game.errors import RefusedError
from croupier.game.messages.answers import PlayerTotals, Result, RoundError, SettleSpinResponse, Totals
from croupier.game.messages.requests import SettleSpinRequest
from croupier.game.table.catalog import load_catalog


@click.command()
@click.argument("file", type=click.File("rb"), default="-")
@options.rules_dir
@options.as_json
def settle(file: BinaryIO, rules_dir: Path | None, as_json: bool) -> int:
    """Settle the JSON round in FILE, or on standard input, with no server."""
    engine = Engine(load_catalog(rules_dir))
    try:
        answer = engine.settle_spin(options.read_request(file, SettleSpinRequest))
    except RefusedError as error:
        if as_json:
            click.echo(json_codec.encode(RoundError(error.violations)))
        print_refusal(error)
        return 1
    if as_json:
        click.echo(json_codec.encode(answer))
    else:
        _print(answer)
    return 0


def _print(answer: SettleSpinResponse) -> None:
    spin = f"{answer.spin} {answer.color}" if answer.color else answer.spin
    click.echo(f"Spin: {spin}. Rule set: {answer.rule_set}. Payout table: {answer.payout_table}.\n")
    rows = [
        *(_row(result, "free" if result.free else None) for result in answer.results),
        *(_row(result, "carried") for result in answer.carried_results),
    ]
    if rows:
        headings = ["Player", "Bet", "Position", ">Stake", "Outcome", ">Pays", ">Payout", ">Held", ">Capped"]
        print_table(headings, rows, unless_empty={"Capped"})
        click.echo()
    print_table(
        ["Player", ">Stake", ">Free chips", ">Carried in", ">Payout", ">Held", ">Capped"],
        [*(_sums(each.player, each) for each in answer.players), _sums("Total", answer.totals)],
        unless_empty={"Free chips", "Capped"},
    )
    for result in answer.results:
        if result.violation:
            click.echo(f"\nRejected {as_text(result.violation)}")
    if answer.carried:
        click.echo(f'\nSend with the next round: "carried": {json.dumps(to_builtins(answer.carried))}')


def _row(result: Result, note: str | None) -> tuple[object, ...]:
    position = f"{result.position} ({note})" if note else result.position
    amounts = result.payout, result.held, result.capped
    return result.player, result.id, position, result.stake, result.outcome, result.pays, *amounts


def _sums(name: str, totals: Totals | PlayerTotals) -> tuple[object, ...]:
    return name, totals.stake, totals.free_stake, totals.carried_in, totals.payout, totals.held, totals.capped
