"""The `load` command."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource
from msgspec.structs import replace

from croupier.cli import options
from croupier.cli.options import FILE, Duration, Number, setting
from croupier.cli.printing import as_text, progress_bar
from croupier.game.round.intake import check_labels
from croupier.messages import json_codec
from croupier.messages.errors import RefusedError
from croupier.messages.requests import SettleSpinRequest
from croupier.messages.sizes import MAX_BETS, MAX_ROUNDS, MAX_TAGS
from croupier.messages.vocabulary import TEST_CURRENCY

if TYPE_CHECKING:
    from croupier.analysis.traffic import Traffic
    from croupier_client.load.plan import Plan
    from croupier_client.load.tally import Report
    from croupier_client.target import Target

_CONCURRENCY = 32
_CONCURRENCY_AT_A_RATE = 128
_GENERATING = ("bets", "rule_set", "payout_table", "table", "seed", "tag")


class Share(click.ParamType[float]):
    name = "share"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        match = re.fullmatch(r"(\d*\.?\d+) ?(%?)", str(value).strip())
        if not match or (share := float(match[1] + ("e-2" if match[2] else ""))) > 1:
            self.fail(f"{value!r} is not a share from 0 to 1, such as 0.01 or 1%.", param, ctx)
        return share


@click.command(cls=options.CommandWithSecrets)
@click.argument("url")
@click.option("--call", type=click.Choice(["settle", "validate"]), default="settle", help="What to ask for.")
@click.option(
    "--mode", type=click.Choice(["unary", "batch", "stream"]), default="unary", help="How to settle."
)
@click.option(
    "--from",
    "paths",
    type=click.Path(exists=True, path_type=Path),
    multiple=True,
    help="Send the rounds in this round log, or file with one request on each line.",
)
@options.rules_dir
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
@options.payout_table
@options.table
@click.option("--seed", default=1, help="The same seed sends the same rounds.")
@click.option("--tag", metavar="KEY=VALUE", multiple=True, help="A tag for every round. May be repeated.")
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
    paths: tuple[Path, ...],
    rules_dir: Path | None,
    timeout: float,
    api_key: str | None,
    ca: Path | None,
    cert: Path | None,
    key: Path | None,
    as_json: bool,
    **given: Any,
) -> int:
    """Load-test the server at URL (http://, https://, grpc:// or grpcs://), checking every answer."""
    from croupier.analysis.traffic import Traffic
    from croupier.engine import Engine
    from croupier.game.table.catalog import load_catalog
    from croupier_client import CroupierError, Tls
    from croupier_client.target import Target

    if paths and (flag := next(filter(_is_given, _GENERATING), None)):
        raise click.UsageError(f"--{flag.replace('_', '-')} is for generated rounds, so not for --from.")
    plan = _plan(given)
    if not paths and plan.bets * plan.rounds_per_request > MAX_BETS:
        raise click.UsageError(f"--bets times --batch-size may be at most {MAX_BETS:,}.")
    traffic = Traffic(paths, plan, Engine(load_catalog(rules_dir))) if paths else None
    try:
        target = Target(url, api_key, Tls(ca=ca, cert=cert, key=key) if ca or cert or key else None, timeout)
        if plan.mode == "stream" and not target.is_grpc:
            raise click.UsageError("--mode stream needs a grpc:// or grpcs:// URL.")
        report = _run(target, plan, traffic)
    except (CroupierError, ValueError) as error:
        raise click.ClickException(as_text(error)) from None
    report.warnings += traffic.warnings if traffic else []
    if as_json:
        click.echo(json_codec.encode(report))
    else:
        _print(report)
    for remark in (*report.warnings, *report.failures):
        click.echo(f"croupier: {as_text(remark)}", err=True)
    return 1 if report.failures else 0


def _is_given(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) is not ParameterSource.DEFAULT


def _plan(given: dict[str, Any]) -> "Plan":
    from croupier_client.load.plan import Plan

    if given["call"] == "validate" and given["mode"] != "unary":
        raise click.UsageError("ValidateBets has no batch or stream, so --call validate takes no --mode.")
    if given["call"] == "validate" and given["tag"]:
        raise click.UsageError("ValidateBets has no tags, so --call validate takes no --tag.")
    rule_set = None if given["table"] and not _is_given("rule_set") else given["rule_set"]
    table = options.chosen_table(rule_set, given["payout_table"], given["table"])
    return Plan(
        table=replace(table, allow_player_edge=True),
        call=given["call"],
        mode=given["mode"],
        bets=given["bets"],
        rounds_per_request=given["batch_size"] if given["mode"] == "batch" else 1,
        seconds=given["duration"],
        concurrency=given["concurrency"] or (_CONCURRENCY_AT_A_RATE if given["rate"] else _CONCURRENCY),
        rate=given["rate"],
        seed=given["seed"],
        max_p99_seconds=given["max_p99"],
        max_errors=given["max_errors"],
        tags=_tags(given["tag"]) or None,
    )


def _tags(pairs: tuple[str, ...]) -> dict[str, str]:
    tags: dict[str, str] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise click.UsageError(f"--tag is KEY=VALUE, such as brand=acme, and not {pair!r}.")
        if key in tags:
            raise click.UsageError(f"--tag gives {key!r} twice.")
        tags[key] = value
    if tags.pop("currency", TEST_CURRENCY) != TEST_CURRENCY:
        raise click.UsageError(
            f"--tag cannot set the currency. Every round has currency={TEST_CURRENCY}, "
            "so that no report counts a load test as real money."
        )
    if len(tags) >= MAX_TAGS:
        raise click.UsageError(
            f"--tag may give at most {MAX_TAGS - 1} tags, because the currency is one more."
        )
    try:
        check_labels(SettleSpinRequest(tags=tags))
    except RefusedError as error:
        raise click.UsageError(f"--tag: {as_text(error.violations[0])}") from None
    return tags


def _run(target: "Target", plan: "Plan", traffic: "Traffic | None") -> "Report":
    import uvloop

    from croupier_client.load.runner import run_load
    from croupier_client.load.tally import Tally

    with progress_bar(plan.seconds, "Preparing rounds") as show:

        def on_progress(seconds: float, tally: Tally) -> None:
            rate = f"{tally.rounds / seconds:,.0f} rounds/s"
            show(seconds, f"{seconds:.0f} s: {rate}, {tally.errors.total():,} errors")

        return uvloop.run(run_load(target, plan, on_progress, traffic))


def _print(report: "Report") -> None:
    errors = ", ".join(f"{count:,} {as_text(cause)}" for cause, count in report.errors.items())
    click.echo(f"Requests          {report.requests:,} in {report.seconds:.1f} s")
    click.echo(f"Correct rounds    {report.rounds:,} ({report.rounds_per_second:,.0f} a second)")
    click.echo(f"Bets              {report.bets:,} ({report.bets_per_second:,.0f} a second)")
    click.echo(f"Errors            {errors or 'none'}")
    if latencies := ", ".join(f"{name} {value:.2f} ms" for name, value in report.latency_ms.items()):
        click.echo(f"Latency           {latencies}")
    returns = {"observed": report.observed_return_to_player, "exact": report.exact_return_to_player}
    if known := ", ".join(f"{value:.3%} {name}" for name, value in returns.items() if value is not None):
        click.echo(f"Return to player  {known}")
