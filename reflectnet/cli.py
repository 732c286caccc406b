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
ConfigArgument = Annotated[Path, Argument(help="A YAML recipe, such as configs/small.yaml.")]
OverridesArgument = Annotated[list[str] | None, Argument(help="Settings as key=value, such as data.limit=1000.")]
BatchOption = Annotated[int, Option(min=1, help="Windows read at once.")]
LimitOption = Annotated[int | None, Option(min=1, help="Read only this many questions.")]


@app.command()
def train(config: ConfigArgument, overrides: OverridesArgument = None) -> None:
    """Train both stages and report on dev. The same command continues a stopped run."""
    from reflectnet.config import load_config

    settings = load_config(config, overrides or ())

    from reflectnet.scoring.table import format_table
    from reflectnet.training.run import run

    if metrics := run(settings):
        print(format_table(metrics))


@app.command()
def prepare(config: ConfigArgument, overrides: OverridesArgument = None) -> None:
    """Only check a recipe and tokenise its data, on every core. `train` does this itself where it has to."""
    from reflectnet.config import load_config

    settings = load_config(config, overrides or ())

    from reflectnet.training.inputs import load_inputs
    from reflectnet.training.run_folder import RunFolder

    folder = RunFolder(settings)
    folder.check()
    load_inputs(settings, folder)


@app.command()
def predict(
    inputs: Annotated[list[str], Argument(help="Files, folders or patterns. They need no annotations.")],
    output: Annotated[Path, Option(help="The leaderboard's JSON, or Kaggle's file if the name ends in .csv.")],
    model: ModelOption = None,
    score: Annotated[
        Literal["reflection", "heuristic"], Option(help="The score that goes with each answer.")
    ] = "reflection",
    batch_size: BatchOption = 16,
    limit: LimitOption = None,
    guaranteed: Annotated[
        bool, Option("--guaranteed", help="Withhold answers below the threshold from `calibrate`.")
    ] = False,
) -> None:
    """Answer every question of the inputs."""
    from reflectnet.commands.predict import predict

    predict(inputs, output, model, score, batch_size, limit, guaranteed)


@app.command()
def evaluate(
    gold: Annotated[list[str], Argument(help="Annotated files, folders or patterns.")],
    predictions: Annotated[Path, Option(help="The leaderboard's JSON, or Kaggle's submission.csv.")],
    json: Annotated[bool, Option("--json", help="Print JSON, with fractions.")] = False,
    intervals: Annotated[bool, Option("--intervals", help="Add 95 % bootstrap intervals.")] = False,
    against: Annotated[Path | None, Option(help="A second prediction file, for a paired comparison.")] = None,
    report: Annotated[Path | None, Option(help="Also write this HTML report.")] = None,
) -> None:
    """Score predictions as NQ's official scorer does."""
    from reflectnet.commands.evaluate import evaluate

    print(evaluate(gold, predictions, json, intervals, against, report))


@app.command()
def calibrate(
    data: Annotated[list[str], Argument(help="Labelled questions that the model did not train on, as NQ or SQuAD.")],
    model: ModelOption = None,
    precision: Annotated[float | None, Option(help="Also find a threshold that guarantees this precision.")] = None,
    delta: Annotated[float, Option(help="The chance that the guarantee fails.")] = 0.1,
    output: Annotated[
        Path | None, Option(help="Write a copy to this new folder, and leave the model as it is.")
    ] = None,
    batch_size: BatchOption = 16,
    limit: LimitOption = None,
) -> None:
    """Refit a model's probabilities and thresholds on your own questions."""
    from reflectnet.commands.calibrate import calibrate

    print(calibrate(data, model, precision, delta, output, batch_size, limit))


@app.command()
def ablate(
    run: Annotated[Path, Argument(help="The folder of a finished run.")],
    only: Annotated[list[str] | None, Option(help="Run just this ablation. May be repeated.")] = None,
) -> None:
    """Score a run's dev answers in six ways, training reflection again with parts left out."""
    from reflectnet.commands.ablate import ablate

    if table := ablate(run, only):
        print(table)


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
