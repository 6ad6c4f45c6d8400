"""The `croupier` command. Each subcommand imports its heavy parts only when it runs."""

import pkgutil
import sys
from importlib import import_module
from io import TextIOWrapper

import click

from croupier import __version__
from croupier.game.table.rule_files import RuleFileError
from croupier.server.errors import StartupError

_INTERRUPTED = 130


def _commands() -> list[click.Command]:
    """A subcommand is a module of this package that holds a command of its own name."""
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    found = (getattr(import_module(f"{__name__}.{name}"), name, None) for name in names)
    return [each for each in found if isinstance(each, click.Command)]


@click.group(commands=_commands(), context_settings={"show_default": True})
@click.version_option(__version__, prog_name="croupier")
def croupier() -> None:
    """Check and settle roulette bets."""


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(
            errors="backslashreplace"
        )  # A player's name may not fit the terminal's encoding.
    try:
        sys.exit(croupier.main(standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except (RuleFileError, StartupError) as error:
        _fail(str(error), 1)
    except OSError as error:  # The disk that takes the output may be full, for one.
        _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.", 1)
    except click.Abort:
        sys.exit(_INTERRUPTED)


def _fail(message: str, exit_code: int) -> None:
    click.echo(f"croupier: {message}", err=True)
    sys.exit(exit_code)
