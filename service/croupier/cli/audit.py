from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from croupier.cli import options, round_logs
from croupier.cli.round_logs import (
    STANDARD_INPUT,
    LogPath,
    finding_lines,
    findings_as_json,
    json_text,
    reading_progress,
    say,
)
from croupier.record.findings import Code, Findings, counted

_ADVICE: dict[Code, str] = {
    "unreadable": "Check that this is the right file. Restore a damaged one from your archive.",
    "answer_differs": "The log was edited, or the server answered wrongly. Check the round in your ledger.",
    "spin_differs": "A result was changed, or two rounds share an id. Find out which result the players saw.",
    "table_differs": "A round was settled at another game than it began at, or two rounds share an id.",
    "broken_chain": "A file was changed after it was written. Keep it, and compare it with your archive.",
    "missing_records": "Part of the history is gone. Find the missing files, and audit again with them.",
    "checkpoint_differs": "A file was rewritten or cut, unless it was copied while it was still open.",
    "settled_twice": "Check in your ledger that the player was credited once, and by the right settlement.",
    "nonce_reused": "Two rounds had one result. Have the game server raise the nonce for each round.",
    "draw_differs": "The logged result is not the one that was promised. Treat the round as tampered with.",
    "open_start": "This is usual at the start of a period. Otherwise, find the earlier files.",
    "open_end": "This is usual while a server runs, and after a crash. Otherwise, records may be gone.",
    "unchained": "Release 1.0 wrote these files. Only your archive can show that they are whole.",
    "skipped": "If it is part of the log, rename it or give its path.",
    "checkpoint_unseen": "This is usual for files outside the period. Otherwise, a file is gone.",
    "unanchored": "This is usual for the last seconds before a crash. Otherwise, find the checkpoints.",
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
@click.option(
    "--checkpoints",
    type=LogPath(dir_okay=False),
    multiple=True,
    help="The server's standard error, which holds its checkpoints. May be repeated.",
)
@click.option("--seeds", type=_SeedFile(), multiple=True, help="Revealed server seeds, one on each line.")
@click.option("--strict", is_flag=True, help="Fail for a note too.")
@options.as_json
def audit(
    paths: tuple[Path, ...],
    checkpoints: tuple[Path, ...],
    seeds: tuple[Path, ...],
    strict: bool,
    as_json: bool,
) -> int:
    """Replay round logs, and judge whether their history is whole and honest.

    PATHS are files, pipes or directories. Exits with 1 for a problem. A note is something for a person to
    look at, which may have an honest cause.
    """
    from croupier.record.audit.history import audit

    if [*paths, *checkpoints, *seeds].count(STANDARD_INPUT) > 1:
        raise click.UsageError("Standard input can be read only once, so give - for one file at most.")
    with reading_progress() as show:
        verdict = audit(paths, checkpoints, seeds, show)
    findings = verdict.findings
    if as_json:
        click.echo(json_text({**verdict.counts, **findings_as_json(findings)}))
    else:
        _print_findings(findings)
        _print_summary(verdict.counts, findings, has_checkpoints=bool(checkpoints), has_seeds=bool(seeds))
    return 1 if findings.problems or (strict and findings.notes) else 0


def _print_findings(findings: Findings) -> None:
    if not (findings.problems or findings.notes):
        return
    for line in finding_lines(findings):
        say(line)
    click.echo()
    for code, count in (findings.notes.counts | findings.problems.counts).items():
        say(f"{code} ({count:,}): {_ADVICE[code]}")
    click.echo()


def _print_summary(
    counts: Mapping[str, int], findings: Findings, *, has_checkpoints: bool, has_seeds: bool
) -> None:
    records, draws = counts["settlements"] + counts["draws"], counted(counts["draws"], "draw")
    if has_checkpoints:
        say(f"Checkpoints prove {counts['anchored']:,} of {counted(records, 'record')}.")
        if unseen := findings.notes.counts["checkpoint_unseen"]:
            say(f"They also name {counted(unseen, 'file')} whose records are not here.")
    else:
        say("No checkpoints were given, so a log that was rewritten whole would pass.")
    if has_seeds:
        say(f"Seeds verify {counts['draws_verified']:,} of {draws}.")
    settlements = f"{counted(counts['settlements'], 'settlement')} (retries: {counts['retries']:,})"
    problems, notes = counted(len(findings.problems), "problem"), counted(len(findings.notes), "note")
    say(f"{settlements}, {draws}, {problems}, {notes}.")
