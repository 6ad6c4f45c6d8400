"""Options that several subcommands share."""

import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, Final, TypeVar

import click

CommandT = TypeVar("CommandT", bound=Callable[..., Any])

FILE: Final = click.Path(exists=True, dir_okay=False, path_type=Path)
PORT: Final = click.IntRange(0, 65535)

_SECONDS_IN = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}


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


def setting(flag: str, meaning: str, **details: Any) -> Callable[[CommandT], CommandT]:
    """A flag that is also an environment variable: --http-port is CROUPIER_HTTP_PORT."""
    variable = f"CROUPIER_{flag.removeprefix('--').replace('-', '_').upper()}"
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
