"""Prints tables and remarks as plain text."""

from collections.abc import Container, Iterable, Sequence

import click

from croupier.game.errors import RefusedError


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[object]], unless_empty: Container[str] = ()
) -> None:
    """A heading that starts with `>` aligns its column right. No cell is cut or wrapped: it may be money.

    A column named in `unless_empty` is left out when all of its cells are 0 or empty.
    """
    columns = [
        _padded(heading, cells)
        for heading, *cells in zip(headings, *rows, strict=True)
        if any(cells) or heading.removeprefix(">") not in unless_empty
    ]
    for line in zip(*columns, strict=True):
        click.echo("  ".join(line).rstrip())


def _padded(heading: str, cells: Iterable[object]) -> list[str]:
    from rich.cells import cell_len

    texts = [heading.removeprefix(">"), *map(as_text, cells)]
    width = max(map(cell_len, texts))
    texts.insert(1, "-" * width)
    gaps = ((text, " " * (width - cell_len(text))) for text in texts)
    return [gap + text if heading.startswith(">") else text + gap for text, gap in gaps]


def as_text(value: object) -> str:
    """Escapes control characters, so that a player's name cannot move the cursor or forge a row."""
    text = "" if value is None else str(value)
    return text if text.isprintable() else repr(text)[1:-1]


def listing(names: Sequence[str], most: int = 4) -> str:
    shown = ", ".join(names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"


def remark(message: object) -> None:
    """A line on standard error."""
    click.echo(f"croupier: {as_text(message)}", err=True)


def print_refusal(error: RefusedError) -> None:
    for violation in error.violations:
        remark(f"{violation} ({violation.reason})")
