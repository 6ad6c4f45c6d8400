from pathlib import Path

import click
from msgspec import Struct

from croupier.api import json_codec
from croupier.cli import options
from croupier.cli.doubts import warnings_of
from croupier.cli.max_win_note import notes_on_max_win
from croupier.cli.printing import remark
from croupier.cli.rail_notes import notes_on_rails
from croupier.cli.sheet import Sheet, print_sheet, sheet_of
from croupier.game.messages.requests import Table
from croupier.game.table.catalog import load_catalog
from croupier.game.table.rule_files import RuleFileError


class Report(Struct):
    tables: list[Sheet] = []
    unpaired_payout_tables: list[str] = []
    """Those that no rule set in the directory uses. They have edges only once a request names a felt."""
    mistakes: list[str] = []
    warnings: list[str] = []
    notes: list[str] = []
    """These never fail a check."""


@click.command()
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--strict", is_flag=True, help="Exit with 1 on a warning too.")
@options.as_json
def check(path: Path, strict: bool, as_json: bool) -> int:
    """Check a directory of rule files, or one file, and print each table's spots, edges and digest.

    Exits with 1 if a mistake would stop the server from starting.
    """
    report = _report(path)
    if as_json:
        click.echo(json_codec.encode(report))
    else:
        _print(report)
    for label, lines in {"": report.mistakes, "warning: ": report.warnings, "note: ": report.notes}.items():
        for line in lines:
            remark(label + line)
    return 1 if report.mistakes or (strict and report.warnings) else 0


def _report(path: Path) -> Report:
    try:
        catalog = load_catalog(path)
    except RuleFileError as error:
        # A file's name may be bytes that are not text, and JSON cannot hold those.
        mistakes = [click.format_filename(mistake) for mistake in error.mistakes]
        alone = "This file was checked alone. If it uses a table from another file, check their directory."
        return Report(mistakes=mistakes, notes=[] if path.is_dir() else [alone])
    report, built_in = Report(), load_catalog()
    for name in catalog.rule_sets:
        if name not in built_in.rule_sets:
            table = options.compiled_table(catalog, Table(name))
            report.tables.append(sheet_of(table))
            report.warnings += (f"{name}: {warning}" for warning in warnings_of(table))
            notes = *notes_on_max_win(table), *notes_on_rails(table.felt)
            report.notes += (f"{name}: {note}" for note in notes)
    paired = {*built_in.payout_tables, *(sheet.payout_table for sheet in report.tables)}
    report.unpaired_payout_tables = [name for name in catalog.payout_tables if name not in paired]
    if not (report.tables or report.unpaired_payout_tables):
        where = click.format_filename(path)
        report.warnings.append(f"{where} has no rule file. Only *.toml files directly in it are read.")
    return report


def _print(report: Report) -> None:
    for sheet in report.tables:
        print_sheet(sheet)
        click.echo()
    for name in report.unpaired_payout_tables:
        click.echo(f"No rule set here uses the payout table {name}. To check it on a felt, run:")
        click.echo(f"  croupier odds RULE_SET --payout-table {name} --rules-dir DIR\n")
    if not report.mistakes:
        counts = f"Rule sets: {len(report.tables)}. Warnings: {len(report.warnings)}."
        click.echo(f"No mistakes. {counts}{f' Notes: {len(report.notes)}.' if report.notes else ''}")
