"""The `replay` command."""

from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

import click
from msgspec import to_builtins
from msgspec.structs import asdict

from croupier.books.audit import Inputs, replay_log
from croupier.books.database import Books, moment
from croupier.books.findings import counted
from croupier.books.records import StoredRecord, select_records
from croupier.cli import options, round_logs
from croupier.cli.printing import print_table
from croupier.cli.round_logs import finding_lines, findings_as_json, json_text, say, working_on
from croupier.game.round.explain import Explanation
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.payouts import odds_text, price_list
from croupier.messages.answers import DrawSpinResponse
from croupier.messages.requests import RULE_NAMES, SettleSpinRequest
from croupier.round_log.lines import PublicDrawRequest


@click.command()
@round_logs.paths
@round_logs.books
@round_logs.reread
@click.option(
    "--round-id", metavar="ID", callback=round_logs.as_logged, help="Replay only this round, and explain it."
)
@click.option("--player", metavar="ID", help="With --round-id, leave out everybody else's bets and totals.")
@options.as_json
def replay(
    books_path: Path | None, round_id: str | None, player: str | None, as_json: bool, **given: Any
) -> int:
    """Settle the rounds in round logs again, with no server and no rule files.

    PATHS are files, pipes or directories. Exits with 1 if an answer differs, a file is not whole, or the
    draws and settlements of one round id disagree.
    """
    if player is not None and round_id is None:
        raise click.UsageError("--player needs --round-id.")
    inputs = Inputs(**given)
    with working_on(books_path, inputs) as (books, end_progress):
        verdict = replay_log(books, inputs, round_id)
        end_progress()
        counts, problems = verdict.counts, verdict.findings.counts("problem").total()
        if as_json:
            click.echo(json_text({**counts, **findings_as_json(verdict.findings)}))
        else:
            if round_id is not None:
                _print_round(books, round_id, player)
            for line in finding_lines(verdict.findings):
                say(line)
            settlements, draws = (
                counted(counts["settlements"], "settlement"),
                counted(counts["draws"], "draw"),
            )
            say(f"{settlements}, {draws}, {counted(problems, 'problem')}.")
    return 1 if problems else 0


def _print_round(books: Books, round_id: str, player: str | None) -> None:
    records = [
        each for each in select_records(books, "where round_id = ? order by time, id", round_id) if each.rules
    ]
    shown = [each for each in records if each.is_draw or player is None or player in _players_in(each)]
    if player is not None and records and all(each.is_draw for each in shown):
        say(f"Player {player!r} has no bet in this round.")
    for record in shown:
        body, time = record.body, moment(record.time).isoformat()
        say(f"{body.call} at {time}, request id {body.request_id}, in {books.location(record.id)}")
        if standing := _standing_of(record):
            say(standing)
        _print_rules(record.table)
        if tags := (record.draw[0] if record.is_draw else record.request).tags:
            say(f"Tags: {_listed(tags)}")
        if record.is_draw:
            _print_draw(*record.draw)
        else:
            _print_settlement(record.table, record.request, player)
        click.echo()
    for is_test in (False, True):
        counting = [
            each for each in records if each.is_test == is_test and not (each.is_draw or each.is_retry)
        ]
        _print_changes(counting, player)


def _players_in(settlement: StoredRecord) -> set[str]:
    return {
        bet.player or ""
        for bets in (settlement.request.bets, settlement.request.carried)
        for bet in bets or ()
    }


def _standing_of(record: StoredRecord) -> str | None:
    if record.is_retry:
        return f"This is a retry of revision {record.revision}, and does not count."
    if record.taken_back_at is not None:
        return f"Revision {record.revision}, which a later revision supersedes."
    return f"Revision {record.revision}, which is the latest." if record.revision else None


def _print_changes(settlements: list[StoredRecord], player: str | None) -> None:
    """Prints what each revision changed for each player, against the revision before it."""
    revisions = sorted({each.revision for each in settlements})
    payouts, held = ({revision: Counter[tuple[str, str]]() for revision in revisions} for _ in range(2))
    for each in settlements if len(revisions) > 1 else ():
        for totals in (each.logged_answer() or each.settled().answer).players:
            if player in (None, totals.player):
                payouts[each.revision][totals.player, each.currency] += totals.payout
                held[each.revision][totals.player, each.currency] += totals.held
    for old, new in pairwise(revisions):
        say(f"Revision {new} changes revision {old}:")
        click.echo()
        rows = []
        for key in sorted({*payouts[old], *payouts[new]}):
            before, after, more_held = payouts[old][key], payouts[new][key], held[new][key] - held[old][key]
            rows.append((*key, before, after, f"{after - before:+}", more_held and f"{more_held:+}"))
        headings = ["Player", "Currency", ">Old payout", ">New payout", ">Change", ">Change in held"]
        print_table(headings, rows, unless_empty={"Currency", "Change in held"})
        click.echo()


def _print_rules(table: CompiledTable) -> None:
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


def _print_draw(request: PublicDrawRequest, answer: DrawSpinResponse) -> None:
    _print_spin(answer.spin, answer.color, answer.boosts)
    say(f"Seeds: {_listed(asdict(request.seeds)) if request.seeds else 'none'}")


def _print_settlement(table: CompiledTable, request: SettleSpinRequest, player: str | None) -> None:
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
            if player in (None, each.player)
        ],
        unless_empty={"Player", "Bet", "Held"},
    )
    click.echo()
    totals = (
        answer.totals if player is None else next(each for each in answer.players if each.player == player)
    )
    say(f"Totals: {_listed(to_builtins(totals))}")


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
