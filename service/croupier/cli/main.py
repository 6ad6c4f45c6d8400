"""The `croupier` command. Each subcommand imports its heavy parts only when it runs."""

import sys
from io import TextIOWrapper

import click

from croupier import __version__
from croupier.cli.audit import audit
from croupier.cli.export import export
from croupier.cli.load import load
from croupier.cli.odds import check, odds
from croupier.cli.play import draw, settle, simulate
from croupier.cli.replay import replay
from croupier.cli.report import report
from croupier.cli.serve import healthcheck, serve
from croupier.game.table.rule_files import RuleFileError
from croupier.server.settings import StartupError

_INTERRUPTED = 130
_QUOTED_TOGETHER = "Several words were given as one argument. They are not shown, since one may be a secret."


_COMMANDS = [serve, healthcheck, settle, draw, simulate, odds, check, export, load, replay, audit, report]


@click.group(commands=_COMMANDS, context_settings={"show_default": True})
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
    except (click.NoSuchCommand, click.NoSuchOption) as error:
        # A flag and its secret become one argument when they are quoted together.
        name = error.command_name if isinstance(error, click.NoSuchCommand) else error.option_name
        _fail(error.format_message() if len(name.split()) < 2 else _QUOTED_TOGETHER, error.exit_code)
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
