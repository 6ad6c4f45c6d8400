"""The `report` command."""

import os
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, tzinfo
from math import inf
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile
from zoneinfo import ZoneInfo, available_timezones

import click

from croupier.books.audit import Inputs, audit_log
from croupier.books.database import BooksError, microseconds, moment
from croupier.books.findings import Findings
from croupier.books.report import PLAIN_KEYS, TAG_PREFIX, Query, Report
from croupier.cli import options, round_logs
from croupier.cli.printing import remark
from croupier.cli.report_formats import print_csv, print_json, print_readable, write_workbook
from croupier.cli.round_logs import finding_lines, findings_as_json, json_text, say, working_on
from croupier.game.round.intake import TAG_KEY

# The other notes are about single rounds, and are left to `audit`.
_NOTES_ON_THE_FIGURES = (
    "skipped",
    "open_start",
    "open_end",
    "checkpoint_unseen",
    "unchained",
    "unidentified",
    "acceptance_unused",
)


class _Key(click.ParamType[str]):
    name = "key"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        key = str(value)
        if key.startswith(TAG_PREFIX):
            if not TAG_KEY.fullmatch(key.removeprefix(TAG_PREFIX)):
                self.fail(f"{key!r} names no tag. A tag's name is 1 to 32 of a-z, 0-9 and _.", param, ctx)
        elif key not in PLAIN_KEYS:
            known = f"{', '.join(PLAIN_KEYS)} and tag.NAME"
            self.fail(f"{key!r} is not a key. The keys are {known}, and each takes its own --by.", param, ctx)
        return key


class _Zone(click.ParamType[tzinfo]):
    name = "zone"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> tzinfo:
        if value == "UTC":
            return UTC
        # The list is searched because ZoneInfo opens the name as a path, and minds its letter case.
        name = {name.lower(): name for name in available_timezones()}.get(value.strip().lower())
        if name is None:
            self.fail(f"{value!r} is not the IANA name of a time zone, such as Europe/Malta.", param, ctx)
        return ZoneInfo(name)


@click.command()
@round_logs.paths
@round_logs.books
@round_logs.reread
@round_logs.checkpoints
@round_logs.accept
@round_logs.partial
@click.option(
    "--by",
    "keys",
    type=_Key(),
    multiple=True,
    default=Query().keys,
    help=f"Give a row to each value of this key: {', '.join(PLAIN_KEYS)} or tag.NAME. May be repeated.",
)
@click.option("--from", "start", metavar="TIME", help="The first ISO date or time to include.")
@click.option("--to", "end", metavar="TIME", help="The first ISO date or time to leave out.")
@click.option("--timezone", "zone", type=_Zone(), default="UTC", help="For days, and times with no offset.")
@click.option("--player", metavar="ID", help="Sum only this player's bets.")
@options.as_json
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for a spreadsheet.")
@click.option(
    "--xlsx", type=click.Path(dir_okay=False, path_type=Path), help="Write the rows to this workbook."
)
def report(
    books_path: Path | None,
    keys: Sequence[str],
    start: str | None,
    end: str | None,
    zone: tzinfo,
    player: str | None,
    as_json: bool,
    as_csv: bool,
    xlsx: Path | None,
    **given: Any,
) -> int:
    """Audit round logs, sum their settlements, and say how unusual the house's gain was.

    PATHS are files, pipes or directories. Retries are left out, corrections are applied, and currencies are
    kept apart. Exits with 1, and gives no figures, while a problem stands.
    """
    if as_json and as_csv:
        raise click.UsageError("Give either --json or --csv.")
    query = Query(
        tuple(dict.fromkeys(keys)), _time(start, zone, "--from"), _time(end, zone, "--to"), zone, player
    )
    if query.start and query.end and query.start > query.end:
        raise click.UsageError("--from is later than --to.")
    if xlsx:
        _check_workbook_path(xlsx, books_path)
    inputs, period_end = Inputs(**given), microseconds(query.end) if query.end else None
    with working_on(books_path, inputs) as (books, end_progress):
        verdict = audit_log(books, inputs, period_end)
        if verdict.findings.counts("problem"):
            end_progress()
            _print_problems(verdict.findings, as_json=as_json, as_csv=as_csv)
            return 1
        until = verdict.complete_until
        # A period that is over must not get figures that a later run would change.
        if until and period_end and until < period_end <= books.now:
            raise BooksError(
                "The period's last records are not in the books yet. Read the log again in a minute."
            )
        summed = Report(books, query, until)
        end_progress()
        for line in finding_lines(verdict.findings, _NOTES_ON_THE_FIGURES):
            remark(line)
        if inputs.is_partial:
            remark("Under --partial, these figures are of a part of the log. Missing files would not show.")
        if until and until < (period_end or inf):
            remark(
                f"These figures stop at {moment(until):%Y-%m-%dT%H:%M:%SZ}, since the log is being written."
            )
        if xlsx:
            write_workbook(xlsx, summed.keys, summed.rows())
        if as_json or as_csv or not xlsx:
            (print_json if as_json else print_csv if as_csv else print_readable)(summed.keys, summed.rows())
    return 0


def _check_workbook_path(path: Path, books_path: Path | None) -> None:
    if books_path and path.resolve() == books_path.resolve():
        raise click.UsageError("--xlsx names the books, which it would replace.")
    # In `--xlsx rounds/*`, where the workbook's name is forgotten, this is a file of the log.
    if path.exists() and not _is_empty_or_a_workbook(path):
        raise click.UsageError(
            f"--xlsx would replace {click.format_filename(path)}, which is not a workbook."
        )
    if not os.access(path.parent, os.W_OK):
        raise click.UsageError(
            f"--xlsx cannot write in {click.format_filename(path.parent)}, which is missing or read-only."
        )


def _is_empty_or_a_workbook(path: Path) -> bool:
    if path.is_file() and is_zipfile(path):
        with ZipFile(path) as archive:
            return "xl/workbook.xml" in archive.namelist()
    return path.is_file() and not path.stat().st_size


def _time(text: str | None, zone: tzinfo, flag: str) -> datetime | None:
    if text is None:
        return None
    with suppress(ValueError):
        return datetime.combine(date.fromisoformat(text.strip()), time(), zone)
    try:
        moment = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        message = f"{text!r} is not an ISO date or time, such as 2026-03-14 or 2026-03-14T06:00."
        raise click.BadParameter(message, param_hint=flag) from None
    if moment.tzinfo:
        return moment
    moment = moment.replace(tzinfo=zone)
    if moment.utcoffset() != moment.replace(fold=1).utcoffset():
        message = f"The clocks of {zone} skip or repeat {text}. Add an offset, as in {moment.isoformat()}."
        raise click.BadParameter(message, param_hint=flag)
    return moment


def _print_problems(findings: Findings, *, as_json: bool, as_csv: bool) -> None:
    if as_json:
        click.echo(json_text(findings_as_json(findings)))
    else:
        for line in finding_lines(findings):
            (remark if as_csv else say)(line)  # Nobody should save a problem as a spreadsheet.
    remark("There are no figures while a problem stands. `croupier audit` says what to do about each.")
