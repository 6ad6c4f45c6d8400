"""Prints a report as a table, as JSON or as CSV. It may have millions of rows, so they stream through."""

import csv
import re
import sys
from collections.abc import Iterator, Sequence
from decimal import Decimal
from io import TextIOWrapper
from itertools import islice

import click

from croupier.cli.printing import print_table, remark
from croupier.cli.round_logs import json_text
from croupier.record.report.rows import Figures, Row

_ROWS_IN_A_TABLE = 10_000
_RARER_COLUMNS = {"free_stake", "carried_in", "held", "capped"}
# A spreadsheet takes =, +, - or @ for the start of a formula, unless ' comes first. One that splits at
# semicolons, tabs or line breaks may start a cell after those too.
_START_OF_A_FORMULA = re.compile(r"""^(?=[\t\r])|(?:^|(?<=[;\t\r\n]))(?=[\s"]*[=+@'-])""")
_DIGITS_IN_A_SPREADSHEET = 15


def print_readable(keys: Sequence[str], rows: Iterator[Row]) -> None:
    headings = [*keys, *(f">{name}" for name in Figures._fields)]
    if not (page := list(islice(rows, _ROWS_IN_A_TABLE))):
        click.echo("No settlement is in this report.")
    while page:
        cells = [[*values, *map(_readable, figures)] for values, figures in page]
        print_table(headings, cells, unless_empty=_RARER_COLUMNS)
        if page := list(islice(rows, _ROWS_IN_A_TABLE)):
            click.echo()


def _readable(figure: float | None) -> str | int | None:
    if isinstance(figure, float):
        return f"{figure:z,.2f}"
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
