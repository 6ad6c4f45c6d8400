"""The `audit` command."""

from pathlib import Path
from typing import Any

import click

from croupier.books.audit import Inputs, Verdict, audit_log
from croupier.books.findings import Code, Findings, counted
from croupier.cli import options, round_logs
from croupier.cli.round_logs import (
    STANDARD_INPUT,
    finding_lines,
    findings_as_json,
    json_text,
    say,
    working_on,
)

_ADVICE: dict[Code, str] = {
    "unreadable": "Check that this is the right file. Restore a damaged one from your archive.",
    "answer_differs": "The log was edited, or the server answered wrongly. Check the round in your ledger.",
    "spin_differs": "A result was changed, or two rounds share an id. Find out which result the players saw.",
    "table_differs": "A round was settled at another game than it began at, or two rounds share an id.",
    "broken_chain": "A file was changed after it was written. Keep it, and compare it with your archive.",
    "missing_records": "Part of the history is gone. Find the missing files, and audit again with them.",
    "incomplete": "Find the missing file. If you mean to read only a part of the log, pass --partial.",
    "checkpoint_differs": "A file was rewritten or cut, unless it was copied while it was still open.",
    "unknown_writer": "Find this server's checkpoints. If it has none, its files may have been made up.",
    "correction_differs": "A correction repeats the round's bets. Send it whole, with the next revision.",
    "carried_invented": "A stake was played that no round had left on the table. Check the player's wallet.",
    "settled_twice": "Check that the player was credited once. A correction of the round then mends the log.",
    "nonce_reused": "Two rounds had one result. Have the game server raise the nonce for each round.",
    "draw_differs": "The logged result is not the one that was promised. Treat the round as tampered with.",
    "open_start": "This is usual at the start of a period. Otherwise, find the earlier files.",
    "open_end": "This is usual while a server runs, or after a crash or power cut. If not, lines are lost.",
    "unchained": "Release 1.0 wrote these files. Only your archive can show that they are whole.",
    "skipped": "If it is part of the log, rename it or give its path.",
    "checkpoint_unseen": "This is usual for files outside the period. Otherwise, a file is gone.",
    "unanchored": "Give --checkpoints the servers' latest output. A crash can leave a few such records.",
    "unidentified": "An older server wrote these. Compare their sums with your wallet.",
    "boosts_undrawable": "An older server took these. The players had another return than the table's.",
    "corrected": "Check that each correction was authorised, and that the wallet was changed to match.",
    "acceptance_unused": "Check the id. If its problem has been mended, remove the line.",
    "draw_unsettled": "Ask why. Dropping or voiding a round after its draw is a way to choose results.",
    "nonce_skipped": "Those draws may be outside the period. Otherwise, results were passed over.",
    "carried_unmatched": "This is usual at a period's edges. Otherwise, a held stake was lost or made up.",
    "seed_unused": "Its draws may be outside the period. Otherwise, it is not the seed that was used.",
    "unverified": "This is usual for a real wheel, an unseeded draw, or a seed that is still secret.",
}


class _SeedFile(options.SecretFile):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(STANDARD_INPUT if value == "-" else value, param, ctx)


@click.command()
@round_logs.paths
@round_logs.books
@round_logs.reread
@round_logs.checkpoints
@click.option("--seeds", type=_SeedFile(), multiple=True, help="Revealed server seeds, one on each line.")
@round_logs.accept
@round_logs.partial
@click.option("--strict", is_flag=True, help="Fail for a note too.")
@options.as_json
def audit(books_path: Path | None, strict: bool, as_json: bool, **given: Any) -> int:
    """Replay round logs, and judge whether their history is whole and honest.

    PATHS are files, pipes or directories. Exits with 1 for a problem. A note is something for a person to
    look at, which may have an honest cause.
    """
    inputs = Inputs(**given)
    with working_on(books_path, inputs) as (books, end_progress):
        verdict = audit_log(books, inputs)
        end_progress()
        findings = verdict.findings
        if as_json:
            click.echo(json_text({**verdict.counts, **findings_as_json(findings)}))
        else:
            _print_findings(findings)
            has_checkpoints = bool(inputs.checkpoints or books.value("select 1 from checkpoints"))
            _print_summary(verdict, has_checkpoints=has_checkpoints, has_seeds=bool(inputs.seeds))
        return 1 if findings.counts("problem") or (strict and findings.counts("note")) else 0


def _print_findings(findings: Findings) -> None:
    for line in finding_lines(findings):
        say(line)
    if counts := findings.counts("note") | findings.counts("problem"):
        click.echo()
        for code, count in counts.items():
            say(f"{code} ({count:,}): {_ADVICE[code]}")
        if findings.counts("problem"):
            say("Once you have looked into a problem, put its id and your reason in a file for --accept.")
        click.echo()


def _print_summary(verdict: Verdict, *, has_checkpoints: bool, has_seeds: bool) -> None:
    counts, findings = verdict.counts, verdict.findings
    records, draws = counts["settlements"] + counts["draws"], counted(counts["draws"], "draw")
    if has_checkpoints:
        say(f"Checkpoints prove {counts['anchored']:,} of {counted(records, 'record')}.")
    else:
        say("No checkpoints were given, so a log that was rewritten before it was first read would pass.")
    if has_seeds:
        say(f"Seeds verify {counts['draws_verified']:,} of {draws}.")
    settlements = f"{counted(counts['settlements'], 'settlement')} (retries: {counts['retries']:,})"
    problems = counted(findings.counts("problem").total(), "problem")
    if accepted := findings.counts("accepted").total():
        problems += f" ({accepted:,} more accepted)"
    say(f"{settlements}, {draws}, {problems}, {counted(findings.counts('note').total(), 'note')}.")
