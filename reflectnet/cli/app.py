"""The `reflectnet` program: its commands in two groups, and one line for a user's mistake."""

import atexit
import gc
import sys
from typing import Annotated, Any

import typer
from typer import Option
from typer.core import TyperGroup

from reflectnet.cli.commands import asking, labels, research, services
from reflectnet.errors import UserError
from reflectnet.system.terminal import harmless

_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000
_EVERYDAY_COMMANDS = (*asking.COMMANDS, *labels.COMMANDS, *services.COMMANDS)


class _GroupedCommands(TyperGroup):
    """Lists the commands in two groups. Typer's own panels need its rich output, which is off here."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        groups = {
            "Commands for your own files": [command.__name__ for command in _EVERYDAY_COMMANDS],
            "Commands for research": [command.__name__ for command in research.COMMANDS],
        }
        for title, names in groups.items():
            with formatter.section(title):
                formatter.write_dl([(name, self.commands[name].get_short_help_str(limit=200)) for name in names])


app = typer.Typer(
    cls=_GroupedCommands,
    help="An extractive reader for long documents that knows when it is wrong.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"reflectnet {version('reflectnet')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """The options that stand before any command."""


for command in (*_EVERYDAY_COMMANDS, *research.COMMANDS):
    app.command()(command)


def main() -> None:
    # Importing torch makes a million objects that all stay. Looking for garbage among them would cost a second a start.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    try:
        app(prog_name="reflectnet")
    except UserError as error:
        sys.exit(harmless(str(error)))
    except OSError as error:
        sys.exit(harmless(f"{error.filename}: {error.strerror}" if error.filename else str(error)))
