"""The `export` command."""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from croupier.analysis.lint import player_edges
from croupier.cli import options
from croupier.cli.printing import remark
from croupier.game.table.catalog import load_catalog
from croupier.game.table.export import rule_file_text
from croupier.game.table.rule_files import RuleFileError
from croupier.messages.requests import Table


@click.command()
@click.argument("rule_set", required=False)
@options.table
@options.payout_table
@click.option("--name", help="The name to serve it under. If left out, frozen.RULE_SET-DIGEST.")
@click.option(
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    default="-",
    help="The file to write.",
)
@click.option("--force", is_flag=True, help="Replace the file if it has other contents.")
@options.rules_dir
def export(
    rule_set: str | None,
    table: Table | None,
    payout_table: str | None,
    name: str | None,
    output: Path,
    force: bool,
    rules_dir: Path | None,
) -> None:
    """Print a table as one rule file, with the same digest. Overrides and limits are included."""
    choice = options.chosen_table(rule_set, payout_table, table)
    if rules_dir and any(map(_is_standard_output, rules_dir.glob("*.toml"))):
        raise click.UsageError(
            "The shell has left an empty file among the rules. Remove it, and use --output."
        )
    catalog = load_catalog(rules_dir)
    compiled = options.compiled_table(catalog, choice)
    if name is None:
        name = (
            f"frozen.{compiled.rule_set.name[:100].rstrip('.')}-{compiled.digest.removeprefix('sha256:')[:8]}"
        )
    content = rule_file_text(compiled, name, catalog).encode(errors="replace")
    _prove(content, name, compiled.digest)
    _write(content, output, force=force)
    for warning in player_edges(compiled):
        remark(warning)


def _write(content: bytes, output: Path, *, force: bool) -> None:
    """Carried bets may still need the table in an existing file, so it is never lost by accident."""
    exists = str(output) != "-" and output.is_file() and not _is_standard_output(output)
    if exists and output.read_bytes() == content:
        return
    if exists and not force:
        name = click.format_filename(output)
        raise click.ClickException(f"{name} exists, with other contents. To replace it, pass --force.")
    with click.open_file(output, "wb", atomic=exists) as file:
        file.write(content)


def _is_standard_output(path: Path) -> bool:
    return path.exists() and os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))


def _prove(content: bytes, name: str, digest: str) -> None:
    """Bets will be paid by this file, so load it alone, as a server would, before handing it over."""
    with TemporaryDirectory() as directory:
        path = Path(directory, "export.toml")
        path.write_bytes(content)
        try:
            catalog = load_catalog(directory)
        except RuleFileError as error:
            cause = error.mistakes[-1].removeprefix(f"{path}: ")
            raise click.ClickException(f"The file would not load. {cause}") from None
    if options.compiled_table(catalog, Table(name)).digest != digest:
        raise click.ClickException("The file would have another digest. This is a bug in Croupier.")
