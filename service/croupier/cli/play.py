"""The commands that play with no server: `settle`, `draw` and `simulate`."""

import json
import sys
from collections.abc import Iterator
from fractions import Fraction
from hashlib import sha256
from itertools import islice, repeat
from math import ceil
from pathlib import Path
from typing import BinaryIO

import click
from msgspec import to_builtins

from croupier.analysis.simulation import RepeatedRound, Simulation, simulate_spins
from croupier.analysis.statistics import ChiSquare, draws_needed
from croupier.cli import options
from croupier.cli.printing import as_text, print_refusal, print_table, progress_bar, remark
from croupier.engine import Engine
from croupier.game.table.cache import TableCache
from croupier.game.table.catalog import load_catalog
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.draw import (
    Words,
    check_seeds,
    draw_spin,
    draw_spin_and_boosts,
    words_of_each_draw,
)
from croupier.game.table.payouts import parse_odds
from croupier.game.table.spin import Spin
from croupier.messages import json_codec
from croupier.messages.answers import PlayerTotals, Result, RoundError, SettleSpinResponse, Totals
from croupier.messages.errors import RefusedError
from croupier.messages.requests import Seeds, SettleSpinRequest, Table
from croupier.messages.sizes import MAX_EXACT_NUMBER

_LINES_AT_ONCE = 4096

_SPINS_PER_UPDATE = 2000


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
        _print_settlement(answer)
    return 0


def _print_settlement(answer: SettleSpinResponse) -> None:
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


@click.command(cls=options.CommandWithSecrets)
@click.argument("rule_set", required=False)
@options.table
@options.payout_table
@options.rules_dir
@click.option("--count", type=click.IntRange(1, MAX_EXACT_NUMBER), default=1, help="How many draws.")
@click.option("--server-seed", help="Makes the draws seeded. 32 to 64 visible ASCII characters.")
@click.option("--client-seed", help="The player's seed.")
@click.option(
    "--nonce", type=click.IntRange(0, MAX_EXACT_NUMBER), help="Of the first draw; it counts up. [default: 0]"
)
@click.option("--boosts", is_flag=True, help="Follow each pocket with its draw's boosts, as 11=99:1.")
def draw(
    rule_set: str | None,
    table: Table | None,
    payout_table: str | None,
    rules_dir: Path | None,
    count: int,
    server_seed: str | None,
    client_seed: str | None,
    nonce: int | None,
    boosts: bool,
) -> None:
    """Print pockets, one on each line, from the code that DrawSpin runs."""
    if server_seed is None and (client_seed, nonce) != (None, None):
        raise click.UsageError("--client-seed and --nonce need --server-seed.")
    if (nonce or 0) + count - 1 > MAX_EXACT_NUMBER:
        raise click.UsageError("The last draw's nonce would be above 2^53 - 1.")
    seeds = None if server_seed is None else Seeds(server_seed, client_seed, nonce or 0)
    try:
        compiled = TableCache(load_catalog(rules_dir)).find(
            options.chosen_table(rule_set, payout_table, table)
        )
        if seeds:
            check_seeds(seeds)
            (client_seed or "").encode()
    except RefusedError as error:
        raise click.ClickException(str(error.violations[0])) from None
    except UnicodeEncodeError:
        raise click.UsageError("--client-seed is not UTF-8.") from None
    lines = map(_with_boosts if boosts else _spin_alone, repeat(compiled, count), words_of_each_draw(seeds))
    while chunk := list(islice(lines, _LINES_AT_ONCE)):
        sys.stdout.write("\n".join(chunk) + "\n")
    sys.stdout.flush()  # Here click still catches a closed pipe.


def _spin_alone(table: CompiledTable, words: Words) -> str:
    return draw_spin(table, words).text


def _with_boosts(table: CompiledTable, words: Words) -> str:
    spin, boosts = draw_spin_and_boosts(table, words)
    return " ".join([spin.text, *map("=".join, boosts.items())])


@click.command()
@click.argument("file", type=click.File("rb"), default="-")
@click.option("--spins", type=click.IntRange(1, 10**12), default=100_000, help="How many to play.")
@click.option("--seed", type=int, help="The same seed draws the same spins.")
@options.rules_dir
@options.as_json
def simulate(file: BinaryIO, spins: int, seed: int | None, rules_dir: Path | None, as_json: bool) -> int:
    """Play the bets of the JSON round in FILE, or on standard input, on spin after spin."""
    tables = TableCache(load_catalog(rules_dir))
    seeds = None if seed is None else Seeds(sha256(str(seed).encode()).hexdigest(), nonce=0)
    try:
        request = options.read_request(file, SettleSpinRequest)
        round_ = RepeatedRound(tables.find(request.table), request)
        if not round_.first_spin.stake and not round_.first_spin.free_stake:
            raise click.ClickException("The round has no new bet that the table would take.")
        if request.carried:
            remark("The round's carried bets are not played, only its new ones.")
        result = simulate_spins(round_, _spins(round_.table, seeds, spins))
    except RefusedError as error:
        print_refusal(error)
        return 1
    if as_json:
        click.echo(json_codec.encode(result))
    else:
        _print_simulation(result, list(round_.table.felt.wheel.chances().values()))
    return 0


def _spins(table: CompiledTable, seeds: Seeds | None, spins: int) -> Iterator[Spin]:
    draws = map(draw_spin_and_boosts, repeat(table, spins), words_of_each_draw(seeds))
    with progress_bar(spins) as show:
        for done in range(0, spins, _SPINS_PER_UPDATE):
            show(done, f"{done:,} of {spins:,} spins")
            for spin, boosts in islice(draws, _SPINS_PER_UPDATE):
                yield spin.boosted(
                    {each: parse_odds(boosts[each], "") for each in spin.pockets if each in boosts}
                )


def _print_simulation(result: Simulation, chances: list[Fraction]) -> None:
    draws_a_spin, interval = sum(result.pockets.values()) // result.spins, "too few spins for an interval"
    if result.confidence_interval:
        interval = "{:.0%} interval {:.3%} to {:.3%}".format(result.confidence, *result.confidence_interval)
    measure = " of the free chips' value" if result.return_is_on == "free_stake" else ""
    rows = [
        ("Table", f"{result.rule_set} with {result.payout_table}"),
        ("Spins", f"{result.spins:,}"),
        ("Staked", f"{result.stake:,}"),
        ("Free chips", result.free_stake and f"{result.free_stake:,}"),
        ("Paid", f"{result.payout:,}"),
        ("Still in prison", result.held and f"{result.held:,}"),
        ("Observed return", f"{result.observed_return_to_player:.3%}{measure} ({interval})"),
        ("Exact return", f"{result.exact_return_to_player:.3%}{measure} ({result.exact_fraction})"),
        *(("  It leaves out", note) for note in result.exact_leaves_out),
        ("Uniformity", _verdict(result.uniformity, draws_needed(chances, 1) / draws_a_spin)),
        ("Independence", _verdict(result.independence, draws_needed(chances, 2) / draws_a_spin)),
    ]
    for name, value in rows:
        if value:
            click.echo(f"{name:17}{value}")


def _verdict(test: ChiSquare | None, spins_needed: float) -> str:
    if test is None:
        return f"not tested: that needs {ceil(spins_needed):,} spins"
    statistic = f"chi-square {test.chi_square:,.1f} on {test.degrees_of_freedom:,} degrees of freedom"
    return f"p = {test.p_value:.3g} ({statistic})"
