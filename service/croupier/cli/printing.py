"""Plain-text tables."""

from collections.abc import Iterable, Sequence

import click


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A heading that starts with `>` aligns its column right. No cell is cut or wrapped: it may be money."""
    from rich.cells import cell_len

    lines = [
        [heading.removeprefix(">") for heading in headings],
        *([as_text(cell) for cell in row] for row in rows),
    ]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        cells = []
        for heading, cell, width in zip(headings, line, widths, strict=True):
            padding = " " * (width - cell_len(cell))
            cells.append(padding + cell if heading.startswith(">") else cell + padding)
        click.echo("  ".join(cells).rstrip())


def as_text(value: object) -> str:
    """Escapes control characters, so that a player's name cannot move the cursor or forge a row."""
    text = "" if value is None else str(value)
    return text if text.isprintable() else repr(text)[1:-1]
