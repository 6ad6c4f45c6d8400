from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING

import click
from msgspec import json, to_builtins
from msgspec.structs import asdict

from croupier.cli import options
from croupier.cli.printing import as_text, print_table
from croupier.cli.progress import progress_bar
from croupier.game.messages.answers import DrawSpinResponse
from croupier.game.messages.requests import SettleSpinRequest

if TYPE_CHECKING:
    from croupier.game.table.compiled import CompiledTable
    from croupier.record.lines import PublicDrawRequest
    from croupier.record.replay import Finding, Replayed, Report


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--round-id", metavar="ID", help="Replay only this round, and explain it.")
@options.as_json
def replay(paths: tuple[Path, ...], round_id: str | None, as_json: bool) -> int:
    """Settle the rounds in round logs again, with no server and no rule files.

    PATHS are files or directories. Exits with 1 if an answer differs, a record is missing, or the draws and
    settlements of one round id disagree.
    """
    from croupier.record.reader import LogError, log_files
    from croupier.record.replay import Replay

    found: list[Replayed] = []
    try:
        files = log_files(paths)
        with progress_bar(sum(file.stat().st_size for file in files)) as show:
            report = Replay(round_id, found.append).run(
                files, lambda done: show(done, f"{done >> 20} MiB read")
            )
    except (LogError, OSError) as error:
        raise click.ClickException(as_text(error)) from None
    if as_json:
        # In ASCII, since a round id may hold characters that drive a terminal.
        click.echo(dumps(to_builtins(report), separators=(",", ":")))
    else:
        for replayed in sorted(found, key=lambda each: each.record.time.timestamp()):
            _print_record(replayed)
        _print_report(report)
    return 1 if report.problems else 0


def _say(text: str) -> None:
    """Anything in a log may be a caller's text."""
    click.echo(as_text(text))


def _print_report(report: "Report") -> None:
    for note in report.notes:
        _say(f"Note: {_located(note)}")
    for problem in report.problems:
        _say(f"Problem: {_located(problem)}")
    problems = len(report.problems) + report.unlisted_problems
    counts = {"settlement": report.settlements, "draw": report.draws, "problem": problems}
    _say(", ".join(f"{count:,} {noun}{'' if count == 1 else 's'}" for noun, count in counts.items()) + ".")
    if report.unlisted_problems:
        _say(f"Only the first {len(report.problems):,} problems are listed.")


def _located(finding: "Finding") -> str:
    place = f"{finding.file}:{finding.line}: " if finding.file else ""
    return f"{place}{f'round {finding.round_id!r}: ' if finding.round_id else ''}{finding.message}"


def _print_record(replayed: "Replayed") -> None:
    record, request = replayed.record, replayed.request
    _say(f"{record.call} at {record.time.isoformat()}, request id {record.request_id}, in {replayed.place}")
    _print_rules(replayed.table)
    if isinstance(request, SettleSpinRequest):
        _print_settlement(replayed.table, request)
    else:
        _print_draw(request, json.decode(record.answer, type=DrawSpinResponse))
    click.echo()


def _print_rules(table: "CompiledTable") -> None:
    terms = table.terms
    _say(f"Table: rule set {terms.rules.name}, payout table {terms.payouts.name}, {table.digest}")
    _say(f"Rules: {_listed(asdict(terms.play))}")
    prices = {kind: odds for kind, odds in terms.payouts.price_list().items() if kind in terms.kinds}
    _say(f"Prices: {_listed(prices | {spot.position: terms.won(spot).pays for spot in terms.own_prices})}")
    if table.limits:
        _say(f"Limits: {_listed(to_builtins(table.limits.stated))}")


def _print_draw(request: "PublicDrawRequest", answer: DrawSpinResponse) -> None:
    _print_spin(answer.spin, answer.color, answer.boosts)
    _say(f"Seeds: {_listed(asdict(request.seeds)) if request.seeds else 'none'}")


def _print_settlement(table: "CompiledTable", request: SettleSpinRequest) -> None:
    from croupier.record.reasons import Explanation

    explanation = Explanation(table, request)
    answer = explanation.answer
    if request.window:
        _say(f"Window: {_listed(to_builtins(request.window))}")
    _print_spin(answer.spin, answer.color, request.boosts)
    click.echo()
    print_table(
        ["Player", "Bet", "Position", ">Stake", "Outcome", ">Payout", ">Held", "Why"],
        [
            (each.player, each.id, each.position, each.stake, each.outcome, each.payout, each.held, why)
            for each, why in explanation.reasons()
        ],
        unless_empty={"Player", "Bet", "Held"},
    )
    click.echo()
    _say(f"Totals: {_listed(to_builtins(answer.totals))}")


def _print_spin(spin: str, color: str | None, boosts: dict[str, str] | None) -> None:
    _say(f"Spin: {spin} {color or ''}".rstrip())
    if boosts:
        _say(f"Boosts: {', '.join(f'{pocket} at {odds}' for pocket, odds in boosts.items())}")


def _listed(facts: dict[str, object]) -> str:
    return ", ".join(
        f"{name} ({_listed(value)})" if isinstance(value, dict) else f"{name} {value}"
        for name, value in facts.items()
        if value not in ("", {})
    )
