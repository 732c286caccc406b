"""The commands. Each imports what it needs when it runs, so that `evaluate` and `--help` never wait for torch."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from reflectnet.errors import UserError

app = typer.Typer(
    help="An extractive reader for long documents that knows when it is wrong.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
ModelOption = Annotated[Path | None, Option(help="A model folder. By default, the package's own model.")]


class Score(StrEnum):
    REFLECTION = "reflection"
    HEURISTIC = "heuristic"


@app.command()
def train(
    config: Annotated[Path, Argument(help="A YAML recipe, such as configs/small.yaml.")],
    overrides: Annotated[list[str] | None, Argument(help="Settings as key=value, such as data.limit=1000.")] = None,
) -> None:
    """Train both stages and report on dev. The same command continues a stopped run."""
    from reflectnet.config import load_config

    settings = load_config(config, overrides or ())

    from reflectnet.scoring.table import format_table
    from reflectnet.training.run import run

    if metrics := run(settings):
        print(format_table(metrics))


def main() -> None:
    try:
        app(prog_name="reflectnet")
    except UserError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}" if error.filename else str(error))

@app.callback()
def _x(): ...
