"""The commands. Each imports what it needs when it runs, so that `evaluate` and `--help` never wait for torch."""

import sys
from pathlib import Path
from typing import Annotated, Literal, NoReturn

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


@app.command()
def predict(
    inputs: Annotated[list[str], Argument(help="Files, folders or patterns. They need no annotations.")],
    output: Annotated[Path, Option(help="The leaderboard's JSON, or Kaggle's file if the name ends in .csv.")],
    model: ModelOption = None,
    score: Annotated[
        Literal["reflection", "heuristic"], Option(help="The score that goes with each answer.")
    ] = "reflection",
    batch_size: Annotated[int, Option(min=1, help="Windows read at once.")] = 16,
    limit: Annotated[int | None, Option(min=1, help="Read only this many questions.")] = None,
) -> None:
    """Answer every question of the inputs."""
    from reflectnet.commands.predict import predict

    predict(inputs, output, model, score, batch_size, limit)


@app.command()
def evaluate(
    gold: Annotated[list[str], Argument(help="Annotated files, folders or patterns.")],
    predictions: Annotated[Path, Option(help="The leaderboard's JSON, or Kaggle's submission.csv.")],
    json: Annotated[bool, Option("--json", help="Print JSON, with fractions.")] = False,
) -> None:
    """Score predictions as NQ's official scorer does."""
    from reflectnet.commands.evaluate import evaluate

    print(evaluate(gold, predictions, json))


@app.command()
def download(
    dataset: Annotated[Literal["nq"], Argument(help="The data set.")],
    split: Annotated[Literal["dev", "train"], Option(help="dev takes 1.3 GB, and train about 40 times that.")],
    output: Annotated[Path, Option(help="The files go into a folder named after the split, in here.")] = Path(
        "data/nq"
    ),
) -> None:
    """Fetch Natural Questions from the Hugging Face Hub. The same command continues a stopped download."""
    from reflectnet.commands.download import download_nq

    print(download_nq(split, output))


@app.command()
def submission(
    output: Annotated[Path, Option(help="A new folder, for `docker build`.")], model: ModelOption = None
) -> None:
    """Write the Docker build folder that the NQ leaderboard asks for."""
    from reflectnet.commands.submission import write_submission

    write_submission(model, output)
    print(output)


def main() -> None:
    try:
        app(prog_name="reflectnet")
    except UserError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))


def _fail(message: str) -> NoReturn:
    """One line, in which control characters from a user's file cannot act on the terminal."""
    sys.exit("".join(character if character.isprintable() else repr(character)[1:-1] for character in message))
