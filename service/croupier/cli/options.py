"""Options that several subcommands share."""

import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, Final, TypeVar

import click
from msgspec.structs import replace

from croupier.game.table.cache import TableCache
from croupier.game.table.catalog import Catalog
from croupier.game.table.compiled import CompiledTable
from croupier.messages import json_codec
from croupier.messages.errors import RefusedError
from croupier.messages.requests import SettleSpinRequest, Table
from croupier.messages.sizes import MAX_REQUEST_BYTES, request_too_large

CommandT = TypeVar("CommandT", bound=Callable[..., Any])
RequestT = TypeVar("RequestT")

PORT: Final = click.IntRange(0, 65535)

_SECONDS_IN = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}


class CommandWithSecrets(click.Command):
    """click repeats a word that it does not expect, and a stray space can make a key such a word."""

    allow_extra_args = True

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            if not super().parse_args(ctx, args):
                return []
        except click.NoSuchOption as error:
            if error.possibilities:  # The word is a mistyped flag.
                raise
        raise click.UsageError(
            "One argument is not expected. It is not shown, since it may be a secret. "
            "Write a list with no spaces, and see --help for the flags."
        )


class SecretFile(click.Path):
    """A file of keys or seeds. An error never repeats the value, which may be the secret itself."""

    def __init__(self) -> None:
        super().__init__(exists=True, dir_okay=False, path_type=Path)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return super().convert(value, param, ctx)
        except click.BadParameter:
            self.fail(
                "There is no such file to read. Give the file's path, and not its contents.", param, ctx
            )


FILE: Final = SecretFile()


class Number(click.FloatRange):
    """click's own range lets `nan` through."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value} is not a finite number.", param, ctx)
        return number


class Duration(click.ParamType[float]):
    """A time such as 250ms, 10s or 2m, given in seconds. A bare number is in `unit`."""

    name = "duration"

    def __init__(self, unit: str) -> None:
        self._unit = unit

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        match = re.fullmatch(r"(\d{1,9}(?:\.\d+)?|\.\d+) ?(ms|s|m|h)?", str(value).strip())
        if not match or not float(match[1]):
            self.fail(f"{value!r} is not a time above zero, such as 250ms, 10s or 2m.", param, ctx)
        return float(match[1]) * _SECONDS_IN[match[2] or self._unit]


class TableFile(click.ParamType[Table]):
    """A file, or `-` for standard input, that holds a request's `table`."""

    name = "file"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Table:
        try:
            return read_request(click.File("rb").convert(value, param, ctx), Table)
        except RefusedError as error:
            cause = str(error.violations[0])
            if error.violations[0].field in SettleSpinRequest.__struct_fields__:
                cause = 'This is a whole request. Give only its table, such as {"rule_set": "european"}.'
            self.fail(f"{click.format_filename(value)}: {cause}", param, ctx)


def read_request(file: IO[bytes], shape: type[RequestT]) -> RequestT:
    """Read JSON as the REST door does, and refuse what it would."""
    body = file.read(MAX_REQUEST_BYTES + 1)
    if len(body) > MAX_REQUEST_BYTES:
        raise request_too_large()
    return json_codec.decode(body, shape)


def chosen_table(rule_set: str | None, payout_table: str | None, table: Table | None) -> Table:
    """The table of a command that takes either RULE_SET or --table."""
    if table is None and rule_set is not None:
        return Table(rule_set, payout_table)
    if table is None or rule_set is not None:
        raise click.UsageError("Give either a rule set's name or --table FILE.")
    return table if payout_table is None else replace(table, payout_table=payout_table)


def compiled_table(catalog: Catalog, choice: Table) -> CompiledTable:
    """A table to look at. It may favour the player, since this is where a mistyped price should show."""
    try:
        return TableCache(catalog).find(replace(choice, allow_player_edge=True))
    except RefusedError as error:
        raise click.ClickException(str(error.violations[0])) from None


def setting(flag: str, meaning: str, **details: Any) -> Callable[[CommandT], CommandT]:
    """A flag that is also an environment variable: --http-port is CROUPIER_HTTP_PORT."""
    variable = f"CROUPIER_{flag.partition('/')[0].removeprefix('--').replace('-', '_').upper()}"
    return click.option(flag, envvar=variable, show_envvar=True, help=meaning, **details)


host = setting("--host", "The address of both doors.", default="127.0.0.1")
http_port = setting("--http-port", "The REST port.", type=PORT, default=8080)
tls_cert = setting("--tls-cert", "The server's certificate chain, in PEM. Turns TLS on.", type=FILE)
tls_key = setting("--tls-key", "The server's private key, in PEM.", type=FILE)
rules_dir = setting(
    "--rules-dir",
    "A directory of your own rule files.",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
payout_table = click.option("--payout-table", metavar="NAME", help="In place of the table's own.")
table = click.option("--table", type=TableFile(), help="A request's `table` as JSON, overrides included.")
