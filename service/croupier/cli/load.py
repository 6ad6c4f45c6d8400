import math
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from croupier.api import json_codec
from croupier.cli import options
from croupier.cli.options import FILE, Duration, Number, setting
from croupier.cli.printing import as_text
from croupier.game.messages.requests import Table
from croupier.game.messages.sizes import MAX_BETS, MAX_ROUNDS

if TYPE_CHECKING:
    from croupier_client.load.plan import Plan
    from croupier_client.load.tally import Report
    from croupier_client.target import Target

_CONCURRENCY = 32
_CONCURRENCY_AT_A_RATE = 128


class Share(click.ParamType[float]):
    name = "share"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        match = re.fullmatch(r"(\d*\.?\d+) ?(%?)", str(value).strip())
        if not match or (share := float(match[1] + ("e-2" if match[2] else ""))) > 1:
            self.fail(f"{value!r} is not a share from 0 to 1, such as 0.01 or 1%.", param, ctx)
        return share


@click.command()
@click.argument("url")
@click.option("--mode", type=click.Choice(["unary", "batch", "stream"]), default="unary", help="The call.")
@click.option("--duration", type=Duration("s"), default="10s", help="How long to send.")
@click.option(
    "--concurrency",
    type=click.IntRange(1, 10_000),
    help=f"Requests in flight, at most. [default: {_CONCURRENCY}, or {_CONCURRENCY_AT_A_RATE} with --rate]",
)
@click.option("--rate", type=Number(0, 1e7, min_open=True), help="Requests a second, on a fixed schedule.")
@click.option("--bets", type=click.IntRange(1, MAX_BETS), default=10, help="Bets in each round.")
@click.option("--batch-size", type=click.IntRange(1, MAX_ROUNDS), default=50, help="Rounds in each batch.")
@click.option("--rule-set", default="american", help="The table to play.")
@click.option("--payout-table", help="In place of the rule set's own.")
@click.option("--seed", default=1, help="The same seed sends the same rounds.")
@click.option("--max-p99", type=Duration("ms"), help="Fail if the 99th percentile is slower, such as 20ms.")
@click.option(
    "--max-errors", type=Share(), default="0", help="The share that may be shed or time out, such as 1%."
)
@click.option("--timeout", type=Duration("s"), default="10s", help="For each request.")
@setting("--api-key", "A bearer key.")
@click.option("--ca", type=FILE, help="An authority to trust, in PEM.")
@click.option("--cert", type=FILE, help="A client certificate, for mutual TLS.")
@click.option("--key", type=FILE, help="Its private key.")
@options.as_json
def load(
    url: str,
    mode: Literal["unary", "batch", "stream"],
    timeout: float,
    api_key: str | None,
    ca: Path | None,
    cert: Path | None,
    key: Path | None,
    as_json: bool,
    **given: Any,
) -> int:
    """Load-test the server at URL (http://, https://, grpc:// or grpcs://), checking every answer."""
    from croupier_client import CroupierError, Tls
    from croupier_client.load.plan import Plan
    from croupier_client.target import Target

    plan = Plan(
        table=Table(given["rule_set"], given["payout_table"], allow_player_edge=True),
        mode=mode,
        bets=given["bets"],
        rounds_per_request=given["batch_size"] if mode == "batch" else 1,
        seconds=given["duration"],
        concurrency=given["concurrency"] or (_CONCURRENCY_AT_A_RATE if given["rate"] else _CONCURRENCY),
        rate=given["rate"],
        seed=given["seed"],
        max_p99_seconds=given["max_p99"],
        max_errors=given["max_errors"],
    )
    if plan.bets * plan.rounds_per_request > MAX_BETS:
        raise click.UsageError(f"--bets times --batch-size may be at most {MAX_BETS:,}.")
    try:
        target = Target(url, api_key, Tls(ca=ca, cert=cert, key=key) if ca or cert or key else None, timeout)
        if mode == "stream" and not target.is_grpc:
            raise click.UsageError("--mode stream needs a grpc:// or grpcs:// URL.")
        report = _run(target, plan)
    except (CroupierError, ValueError) as error:
        raise click.ClickException(as_text(error)) from None
    if as_json:
        click.echo(json_codec.encode(report))
    else:
        _print(report)
    for remark in (*report.warnings, *report.failures):
        click.echo(f"croupier: {remark}", err=True)
    return 1 if report.failures else 0


def _run(target: "Target", plan: "Plan") -> "Report":
    import uvloop
    from rich.console import Console
    from rich.progress import BarColumn, Progress

    from croupier_client.load.runner import run_load
    from croupier_client.load.tally import Tally

    console = Console(stderr=True)
    columns = BarColumn(), "{task.description}"
    with Progress(
        *columns, console=console, auto_refresh=False, transient=True, disable=not console.is_terminal
    ) as bar:
        task, logged = bar.add_task("Preparing rounds", total=plan.seconds), 0

        def show(seconds: float, tally: Tally) -> None:
            nonlocal logged
            status = (
                f"{seconds:.0f} s: {tally.rounds / seconds:,.0f} rounds/s, {tally.errors.total():,} errors"
            )
            bar.update(task, completed=seconds, description=status, refresh=True)
            if not console.is_terminal and math.floor(seconds) > logged:
                logged = math.floor(seconds)
                console.print(status)

        return uvloop.run(run_load(target, plan, show))


def _print(report: "Report") -> None:
    errors = ", ".join(f"{count:,} {as_text(cause)}" for cause, count in report.errors.items())
    click.echo(f"Requests          {report.requests:,} in {report.seconds:.1f} s")
    click.echo(f"Correct rounds    {report.rounds:,} ({report.rounds_per_second:,.0f} a second)")
    click.echo(f"Bets              {report.bets:,} ({report.bets_per_second:,.0f} a second)")
    click.echo(f"Errors            {errors or 'none'}")
    if report.rounds:
        latencies = ", ".join(f"{name} {value:.2f} ms" for name, value in report.latency_ms.items())
        observed, exact = report.observed_return_to_player, report.exact_return_to_player
        click.echo(f"Latency           {latencies}")
        click.echo(f"Return to player  {observed:.3%} observed, {exact:.3%} exact")
