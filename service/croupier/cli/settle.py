import json
from pathlib import Path
from typing import BinaryIO

import click
from msgspec import to_builtins
from msgspec.structs import astuple

from croupier.api import json_codec
from croupier.cli import options
from croupier.cli.printing import as_text, print_table
from croupier.engine import Engine
from croupier.game.errors import RefusedError, request_too_large
from croupier.game.messages.answers import Result, RoundError, SettleSpinResponse
from croupier.game.messages.requests import SettleSpinRequest
from croupier.game.messages.sizes import MAX_REQUEST_BYTES
from croupier.game.table.catalog import load_catalog


@click.command()
@click.argument("file", type=click.File("rb"), default="-")
@options.rules_dir
@options.as_json
def settle(file: BinaryIO, rules_dir: Path | None, as_json: bool) -> int:
    """Settle the JSON round in FILE, or on standard input, with no server."""
    engine = Engine(load_catalog(rules_dir))
    body = file.read(MAX_REQUEST_BYTES + 1)
    try:
        if len(body) > MAX_REQUEST_BYTES:
            raise request_too_large()
        answer = engine.settle_spin(json_codec.decode(body, SettleSpinRequest))
    except RefusedError as error:
        if as_json:
            click.echo(json_codec.encode(RoundError(error.violations)))
        for violation in error.violations:
            click.echo(f"croupier: {violation} ({violation.reason})", err=True)
        return 1
    if as_json:
        click.echo(json_codec.encode(answer))
    else:
        _print(answer)
    return 0


def _print(answer: SettleSpinResponse) -> None:
    spin = f"{answer.spin} {answer.color}" if answer.color else answer.spin
    click.echo(f"Spin: {spin}. Rule set: {answer.rule_set}. Payout table: {answer.payout_table}.\n")
    print_table(
        ["Player", "Bet", "Position", ">Stake", "Outcome", ">Pays", ">Payout", ">Held"],
        [
            *(_row(result, result.position) for result in answer.results),
            *(_row(result, f"{result.position} (carried)") for result in answer.carried_results),
        ],
    )
    click.echo()
    print_table(
        ["Player", ">Stake", ">Carried in", ">Payout", ">Held"],
        [*map(astuple, answer.players), ("Total", *astuple(answer.totals))],
    )
    for result in answer.results:
        if result.violation:
            click.echo(f"\nRejected {as_text(result.violation)}")
    if answer.carried:
        click.echo(f'\nSend with the next round: "carried": {json.dumps(to_builtins(answer.carried))}')


def _row(result: Result, position: str) -> tuple[object, ...]:
    return (
        result.player,
        result.id,
        position,
        result.stake,
        result.outcome,
        result.pays,
        result.payout,
        result.held,
    )
