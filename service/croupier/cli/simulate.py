from collections.abc import Iterator
from fractions import Fraction
from hashlib import sha256
from itertools import islice, repeat
from math import ceil
from pathlib import Path
from typing import BinaryIO

import click

from croupier.api import json_codec
from croupier.cli import options
from croupier.cli.draw import words_of_each_draw
from croupier.cli.printing import print_refusal, remark
from croupier.cli.progress import progress_bar
from croupier.cli.simulation.repeated_round import RepeatedRound
from croupier.cli.simulation.run import Report, run
from croupier.cli.simulation.statistics import ChiSquare, draws_needed
from croupier.game.draw import draw
from croupier.game.errors import RefusedError
from croupier.game.messages.requests import Seeds, SettleSpinRequest
from croupier.game.table.catalog import load_catalog
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.odds_text import parse_odds
from croupier.game.table.spin import Spin
from croupier.game.tables import Tables

_SPINS_PER_UPDATE = 2000


@click.command()
@click.argument("file", type=click.File("rb"), default="-")
@click.option("--spins", type=click.IntRange(1, 10**12), default=100_000, help="How many to play.")
@click.option("--seed", type=int, help="The same seed draws the same spins.")
@options.rules_dir
@options.as_json
def simulate(file: BinaryIO, spins: int, seed: int | None, rules_dir: Path | None, as_json: bool) -> int:
    """Play the bets of the JSON round in FILE, or on standard input, on spin after spin."""
    tables = Tables(load_catalog(rules_dir))
    seeds = None if seed is None else Seeds(sha256(str(seed).encode()).hexdigest(), nonce=0)
    try:
        request = options.read_request(file, SettleSpinRequest)
        round_ = RepeatedRound(tables.find(request.table), request)
        if not round_.first_spin.stake and not round_.first_spin.free_stake:
            raise click.ClickException("The round has no new bet that the table would take.")
        if request.carried:
            remark("The round's carried bets are not played, only its new ones.")
        report = run(round_, _spins(round_.table, seeds, spins))
    except RefusedError as error:
        print_refusal(error)
        return 1
    if as_json:
        click.echo(json_codec.encode(report))
    else:
        _print(report, list(round_.table.felt.wheel.chances().values()))
    return 0


def _spins(table: CompiledTable, seeds: Seeds | None, spins: int) -> Iterator[Spin]:
    draws = map(draw, repeat(table, spins), words_of_each_draw(seeds))
    with progress_bar(spins) as show:
        for done in range(0, spins, _SPINS_PER_UPDATE):
            show(done, f"{done:,} of {spins:,} spins")
            for spin, boosts in islice(draws, _SPINS_PER_UPDATE):
                yield spin.boosted(
                    {each: parse_odds(boosts[each], "") for each in spin.pockets if each in boosts}
                )


def _print(report: Report, chances: list[Fraction]) -> None:
    draws_a_spin, interval = sum(report.pockets.values()) // report.spins, "too few spins for an interval"
    if report.confidence_interval:
        interval = "{:.0%} interval {:.3%} to {:.3%}".format(report.confidence, *report.confidence_interval)
    measure = " of the free chips' value" if report.return_is_on == "free_stake" else ""
    rows = [
        ("Table", f"{report.rule_set} with {report.payout_table}"),
        ("Spins", f"{report.spins:,}"),
        ("Staked", f"{report.stake:,}"),
        ("Free chips", report.free_stake and f"{report.free_stake:,}"),
        ("Paid", f"{report.payout:,}"),
        ("Still in prison", report.held and f"{report.held:,}"),
        ("Observed return", f"{report.observed_return_to_player:.3%}{measure} ({interval})"),
        ("Exact return", f"{report.exact_return_to_player:.3%}{measure} ({report.exact_fraction})"),
        *(("  It leaves out", note) for note in report.exact_leaves_out),
        ("Uniformity", _verdict(report.uniformity, draws_needed(chances, 1) / draws_a_spin)),
        ("Independence", _verdict(report.independence, draws_needed(chances, 2) / draws_a_spin)),
    ]
    for name, value in rows:
        if value:
            click.echo(f"{name:17}{value}")


def _verdict(test: ChiSquare | None, spins_needed: float) -> str:
    if test is None:
        return f"not tested: that needs {ceil(spins_needed):,} spins"
    statistic = f"chi-square {test.chi_square:,.1f} on {test.degrees_of_freedom:,} degrees of freedom"
    return f"p = {test.p_value:.3g} ({statistic})"
