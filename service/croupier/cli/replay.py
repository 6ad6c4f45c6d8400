from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import click
from msgspec import to_builtins
from msgspec.structs import asdict

from croupier.cli import options, round_logs
from croupier.cli.printing import print_table
from croupier.cli.round_logs import finding_lines, findings_as_json, json_text, reading_progress, say
from croupier.game.table.payouts import odds_text, price_list
from croupier.messages.answers import DrawSpinResponse
from croupier.messages.requests import RULE_NAMES, SettleSpinRequest
from croupier.record.findings import counted

if TYPE_CHECKING:
    from croupier.game.table.compiled import CompiledTable
    from croupier.record.replay import Replayed
    from croupier.round_log.lines import PublicDrawRequest


@click.command()
@round_logs.paths
@click.option("--round-id", metavar="ID", help="Replay only this round, and explain it.")
@options.as_json
def replay(paths: tuple[Path, ...], round_id: str | None, as_json: bool) -> int:
    """Settle the rounds in round logs again, with no server and no rule files.

    PATHS are files, pipes or directories. Exits with 1 if an answer differs, a file is not whole, or the
    draws and settlements of one round id disagree.
    """
    from croupier.record.replay import replay

    found: list[Replayed] = []
    with reading_progress() as show:
        verdict = replay(paths, round_id, found.append, show)
    counts, findings = verdict.counts, verdict.findings
    if as_json:
        click.echo(json_text({**counts, **findings_as_json(findings)}))
    else:
        for replayed in sorted(found, key=lambda each: each.entry.record.time):
            _print_record(replayed)
        for line in finding_lines(findings):
            say(line)
        settlements, draws = counted(counts["settlements"], "settlement"), counted(counts["draws"], "draw")
        say(f"{settlements}, {draws}, {counted(len(findings.problems), 'problem')}.")
    return 1 if findings.problems else 0


def _print_record(replayed: "Replayed") -> None:
    from croupier.record.replay import ReplayedDraw

    record, place = replayed.entry.record, replayed.entry.place
    say(f"{record.call} at {record.time.isoformat()}, request id {record.request_id}, in {place}")
    _print_rules(replayed.table)
    if replayed.request.tags:
        say(f"Tags: {_listed(replayed.request.tags)}")
    if isinstance(replayed, ReplayedDraw):
        _print_draw(replayed.request, replayed.answer)
    else:
        _print_settlement(replayed.table, replayed.request)
    click.echo()


def _print_rules(table: "CompiledTable") -> None:
    say(f"Table: rule set {table.rule_set.name}, payout table {table.payouts.name}, {table.digest}")
    say(f"Rules: {_listed({name: getattr(table.rule_set, name) for name in RULE_NAMES})}")
    of_kinds = {kind: odds for kind, odds in price_list(table.payouts.prices).items() if kind in table.kinds}
    of_spots = {spot.position: odds_text(odds) for spot, odds in table.own_prices.items()}
    say(f"Prices: {_listed(of_kinds | of_spots)}")
    if both_prices := table.both_prices():
        say(f"Prices for both balls: {_listed(price_list(both_prices))}")
    if boosted_kinds := table.boosted_kinds():
        say(f"Kinds that share a boost: {', '.join(boosted_kinds)}")
    if table.limits:
        say(f"Limits: {_listed(to_builtins(table.limits.stated))}")


def _print_draw(request: "PublicDrawRequest", answer: DrawSpinResponse) -> None:
    _print_spin(answer.spin, answer.color, answer.boosts)
    say(f"Seeds: {_listed(asdict(request.seeds)) if request.seeds else 'none'}")


def _print_settlement(table: "CompiledTable", request: SettleSpinRequest) -> None:
    from croupier.game.round.explain import Explanation

    explanation = Explanation(table, request)
    answer = explanation.answer
    if request.window:
        say(f"Window: {_listed(to_builtins(request.window))}")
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
    say(f"Totals: {_listed(to_builtins(answer.totals))}")


def _print_spin(spin: str, color: str | None, boosts: dict[str, str] | None) -> None:
    say(f"Spin: {spin} {color or ''}".rstrip())
    if boosts:
        say(f"Boosts: {', '.join(f'{pocket} at {odds}' for pocket, odds in boosts.items())}")


def _listed(facts: Mapping[str, object]) -> str:
    return ", ".join(
        f"{name} ({_listed(value)})" if isinstance(value, dict) else f"{name} {value}"
        for name, value in facts.items()
        if value not in ("", {})
    )
