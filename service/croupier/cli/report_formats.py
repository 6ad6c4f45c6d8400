"""Gives a report as a table, JSON, CSV or a workbook. Its rows may be millions, so they stream through."""

import csv
import re
import sys
from collections.abc import Iterator, Sequence
from decimal import Decimal
from io import TextIOWrapper
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from croupier.books.report import Figures, Row
from croupier.cli.printing import print_table, remark
from croupier.cli.round_logs import json_text

_ROWS_IN_A_TABLE = 10_000
_RARER_COLUMNS = {"free_stake", "carried_in", "held", "capped", "corrections", "refunded", "free_payout"}
_SHARES = {"actual_return", "expected_return"}
_ROWS_IN_A_SHEET = 1_048_575  # And one for the headings.
# A spreadsheet takes =, +, - or @ for the start of a formula, unless ' comes first. One that splits at
# semicolons, tabs or line breaks may start a cell after those too.
_START_OF_A_FORMULA = re.compile(r"""^(?=[\t\r])|(?:^|(?<=[;\t\r\n]))(?=[\s"]*[=+@'-])""")
_DIGITS_IN_A_SPREADSHEET = 15


def print_readable(keys: Sequence[str], rows: Iterator[Row]) -> None:
    headings = [*keys, *(f">{name}" for name in Figures._fields)]
    if not (page := list(islice(rows, _ROWS_IN_A_TABLE))):
        click.echo("No settlement is in this report.")
    while page:
        cells = [[*values, *map(_readable, Figures._fields, figures)] for values, figures in page]
        print_table(headings, cells, unless_empty=_RARER_COLUMNS)
        if page := list(islice(rows, _ROWS_IN_A_TABLE)):
            click.echo()


def _readable(name: str, figure: float | None) -> str | int | None:
    if isinstance(figure, float):
        return f"{figure:z.2%}" if name in _SHARES else f"{figure:z,.2f}"
    return figure and f"{figure:,}"


def print_json(keys: Sequence[str], rows: Iterator[Row]) -> None:
    names = (*keys, *Figures._fields)
    sys.stdout.write('{"rows":[')
    for index, (values, figures) in enumerate(rows):
        fields = {
            name: cell for name, cell in zip(names, (*values, *figures), strict=True) if cell is not None
        }
        sys.stdout.write(f"{',' if index else ''}{json_text(fields)}")
    click.echo("]}")


def print_csv(keys: Sequence[str], rows: Iterator[Row]) -> None:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    csv.writer(sys.stdout).writerow([*keys, *Figures._fields])
    # All text is quoted, or a spreadsheet that splits at semicolons would find a formula inside a name.
    writer, longest = csv.writer(sys.stdout, quoting=csv.QUOTE_NONNUMERIC), 0
    for values, figures in rows:
        numbers = (Decimal(f"{each:z.6f}") if isinstance(each, float) else each for each in figures)
        writer.writerow([*map(_as_text_cell, values), *numbers])
        longest = max(longest, *(abs(each) for each in figures if isinstance(each, int)))
    sys.stdout.flush()
    if longest >= 10**_DIGITS_IN_A_SPREADSHEET:
        remark(
            f"A spreadsheet rounds an amount of over {_DIGITS_IN_A_SPREADSHEET} digits. Import those as text."
        )


def _as_text_cell(text: str) -> str:
    return _START_OF_A_FORMULA.sub("'", text)


def write_workbook(path: Path, keys: Sequence[str], rows: Iterator[Row]) -> None:
    """The file is replaced only once it is whole. Rows that do not fit a sheet go on in the next."""
    import xlsxwriter

    with TemporaryDirectory(dir=path.parent, prefix=".croupier-") as directory:
        draft = Path(directory, "report.xlsx")
        draft.touch(0o600)  # A report may name players.
        workbook = xlsxwriter.Workbook(
            draft, {"constant_memory": True, "tmpdir": directory, "use_zip64": True}
        )
        bold, whole = workbook.add_format({"bold": True}), workbook.add_format({"num_format": "0"})

        def add_sheet() -> Any:
            sheet = workbook.add_worksheet()
            sheet.set_column(0, len(keys) + len(Figures._fields) - 1, _DIGITS_IN_A_SPREADSHEET + 2)
            sheet.freeze_panes(1, 0)
            sheet.write_row(0, 0, [*keys, *Figures._fields], bold)
            return sheet

        sheet, row = add_sheet(), 0
        for values, figures in rows:
            if row == _ROWS_IN_A_SHEET:
                sheet, row = add_sheet(), 0
            row += 1
            for column, cell in enumerate((*values, *figures)):
                if isinstance(cell, str) or (
                    isinstance(cell, int) and abs(cell) >= 10**_DIGITS_IN_A_SPREADSHEET
                ):
                    sheet.write_string(row, column, str(cell))  # Plain `write` would make formulas of some.
                elif cell is not None:
                    sheet.write_number(row, column, cell, whole if isinstance(cell, int) else None)
        try:
            workbook.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise click.ClickException(
                f"{click.format_filename(path)} could not be written: {error}"
            ) from None
        draft.replace(path)
    remark(f"The figures are in {click.format_filename(path)}.")
