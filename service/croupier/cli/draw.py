import itertools
import sys
from collections.abc import Iterator
from itertools import islice, repeat
from pathlib import Path

import click

from croupier.cli import options
from croupier.game import draw as drawing
from croupier.game.errors import RefusedError
from croupier.game.messages.requests import Seeds, Table
from croupier.game.messages.sizes import MAX_EXACT_NUMBER
from croupier.game.table.catalog import load_catalog
from croupier.game.table.compiled import CompiledTable
from croupier.game.tables import Tables
from croupier.house import system_words

_LINES_AT_ONCE = 4096


@click.command(cls=options.CommandWithSecrets)
@click.argument("rule_set", required=False)
@options.table
@options.payout_table
@options.rules_dir
@click.option("--count", type=click.IntRange(1, MAX_EXACT_NUMBER), default=1, help="How many draws.")
@click.option("--server-seed", help="Makes the draws seeded. 32 to 64 visible ASCII characters.")
@click.option("--client-seed", help="The player's seed.")
@click.option(
    "--nonce", type=click.IntRange(0, MAX_EXACT_NUMBER), help="Of the first draw; it counts up. [default: 0]"
)
@click.option("--boosts", is_flag=True, help="Follow each pocket with its draw's boosts, as 11=99:1.")
def draw(
    rule_set: str | None,
    table: Table | None,
    payout_table: str | None,
    rules_dir: Path | None,
    count: int,
    server_seed: str | None,
    client_seed: str | None,
    nonce: int | None,
    boosts: bool,
) -> None:
    """Print pockets, one on each line, from the code that DrawSpin runs."""
    if server_seed is None and (client_seed, nonce) != (None, None):
        raise click.UsageError("--client-seed and --nonce need --server-seed.")
    if (nonce or 0) + count - 1 > MAX_EXACT_NUMBER:
        raise click.UsageError("The last draw's nonce would be above 2^53 - 1.")
    seeds = None if server_seed is None else Seeds(server_seed, client_seed, nonce or 0)
    try:
        compiled = Tables(load_catalog(rules_dir)).find(options.chosen_table(rule_set, payout_table, table))
        if seeds:
            drawing.check_seeds(seeds)
            (client_seed or "").encode()
    except RefusedError as error:
        raise click.ClickException(str(error.violations[0])) from None
    except UnicodeEncodeError:
        raise click.UsageError("--client-seed is not UTF-8.") from None
    lines = map(_with_boosts if boosts else _spin_alone, repeat(compiled, count), words_of_each_draw(seeds))
    while chunk := list(islice(lines, _LINES_AT_ONCE)):
        sys.stdout.write("\n".join(chunk) + "\n")
    sys.stdout.flush()  # Here click still catches a closed pipe.


def words_of_each_draw(first: Seeds | None) -> Iterator[drawing.Words]:
    """The words that DrawSpin reads in a run of calls: with no seeds, or with these and a rising nonce."""
    if first is None:
        return repeat(system_words())
    nonces = itertools.count(first.nonce or 0)
    return (drawing.seeded_words(Seeds(first.server_seed, first.client_seed, nonce)) for nonce in nonces)


def _spin_alone(table: CompiledTable, words: drawing.Words) -> str:
    return drawing.draw_spin(table, words).text


def _with_boosts(table: CompiledTable, words: drawing.Words) -> str:
    spin, boosts = drawing.draw(table, words)
    return " ".join([spin.text, *map("=".join, boosts.items())])
