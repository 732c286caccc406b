"""The commands that take many questions at once, with or without their answers."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from reflectnet.cli.commands.options import (
    AlwaysOption,
    BatchOption,
    DeviceOption,
    DtypeOption,
    ForceOption,
    FormatOption,
    GuaranteedOption,
    LimitOption,
    ModelOption,
    ModelsOption,
    PrecisionOption,
    SpeedOption,
)
from reflectnet.config import Speed


def extract(
    questions: Annotated[Path, Argument(help="A text file with one a line, or a sheet with a question column.")],
    output: Annotated[Path, Option(help="The table: a name that ends in .xlsx, .csv or .jsonl.")],
    paths: Annotated[list[str] | None, Argument(help="Files, folders or patterns.")] = None,
    index: Annotated[Path | None, Option(help="Ask the files of this index, in place of paths.")] = None,
    within: Annotated[
        list[str] | None, Option(metavar="PATH", help="Only this file, folder or glob of the index. May be repeated.")
    ] = None,
    model: ModelsOption = None,
    precision: PrecisionOption = None,
    always_answer: AlwaysOption = False,
    guaranteed: GuaranteedOption = False,
    speed: SpeedOption = None,
    dtype: DtypeOption = "auto",
    device: DeviceOption = None,
    batch_size: BatchOption = 8,
    force: Annotated[bool, Option("--force", help="Replace a table that was edited, or any other file.")] = False,
) -> None:
    """Ask every question of every file, and write a table. The same command continues a stopped run.

    Under `accelerate launch`, every GPU takes a share of the files.
    """
    from reflectnet.cli.extract import files_to_ask, summary
    from reflectnet.reading.extraction.extracting import extract

    table = extract(
        questions,
        files_to_ask(paths or [], index, within or []),
        output,
        model=model or None,
        precision=precision,
        always_answer=always_answer,
        guaranteed=guaranteed,
        speed=speed,
        dtype=dtype,
        device=device,
        batch_size=batch_size,
        force=force,
        show_progress=True,
    )
    print(summary(table, output))


def predict(
    inputs: Annotated[list[str], Argument(help="Files, folders or patterns. They need no annotations.")],
    output: Annotated[Path, Option(help="A JSON file, or Kaggle's file if the name ends in .csv.")],
    model: ModelsOption = None,
    format: FormatOption = None,
    score: Annotated[
        Literal["reflection", "heuristic"], Option(help="The score that goes with each answer.")
    ] = "reflection",
    speed: SpeedOption = None,
    dtype: DtypeOption = "auto",
    device: DeviceOption = None,
    batch_size: BatchOption = 16,
    limit: LimitOption = None,
    guaranteed: GuaranteedOption = False,
    always_answer: AlwaysOption = False,
    precision: PrecisionOption = None,
    force: ForceOption = False,
) -> None:
    """Answer every question of the inputs. Under `accelerate launch`, every GPU takes a share."""
    from reflectnet.cli.predict import predict

    predict(
        inputs,
        output,
        names=model or [None],
        format=format,
        score=score,
        speed=speed,
        dtype=dtype,
        device=device,
        batch_size=batch_size,
        limit=limit,
        guaranteed=guaranteed,
        always_answer=always_answer,
        precision=precision,
        force=force,
    )


def evaluate(
    gold: Annotated[list[str], Argument(help="Labelled questions: files, folders or patterns.")],
    predictions: Annotated[
        Path | None,
        Option(help="What `predict` or `extract` wrote, or another system's file. A reviewed sheet has its own."),
    ] = None,
    json: Annotated[bool, Option("--json", help="Print JSON, with fractions.")] = False,
    intervals: Annotated[bool, Option("--intervals", help="Add 95 % intervals.")] = False,
    against: Annotated[Path | None, Option(help="A second prediction file, for a paired comparison.")] = None,
    report: Annotated[Path | None, Option(help="Also write this HTML report.")] = None,
    force: ForceOption = False,
) -> None:
    """Score predictions on your own files by kind, or as their data set's official scorer does."""
    from reflectnet.cli.evaluate import evaluate

    print(evaluate(gold, predictions, json, intervals, against, report, force))


def calibrate(
    data: Annotated[list[str], Argument(help="Labelled questions that the model did not train on.")],
    model: ModelOption = None,
    precision: Annotated[float | None, Option(help="Also find a threshold that guarantees this precision.")] = None,
    delta: Annotated[float, Option(help="The chance that the guarantee fails.")] = 0.1,
    output: Annotated[
        Path | None, Option(help="Write a copy to this new folder, and leave the model as it is.")
    ] = None,
    speed: Annotated[Speed | None, Option(help="Fit only this speed. By default, each of the three.")] = None,
    dtype: DtypeOption = "auto",
    device: DeviceOption = None,
    batch_size: BatchOption = 16,
    limit: LimitOption = None,
) -> None:
    """Refit a model's probabilities and thresholds on your own questions."""
    from reflectnet.training.teaching.calibrate import calibrate

    calibrated = calibrate(
        data,
        output,
        model=model,
        precision=precision,
        delta=delta,
        speed=speed,
        dtype=dtype,
        device=device,
        batch_size=batch_size,
        limit=limit,
        show_progress=True,
    )
    print(calibrated.summary)


def teach(
    labels: Annotated[list[str], Argument(help="Your questions with their answers: files, folders or patterns.")],
    output: Annotated[Path, Option(help="A new folder, for the taught model.")],
    model: ModelOption = None,
    speed: Annotated[Speed | None, Option(help="The speed to teach it at. By default the model's own.")] = None,
    batch_size: BatchOption = 8,
    limit: LimitOption = None,
    precision: Annotated[float, Option(help="The share of its answers that should be right.")] = 0.8,
) -> None:
    """Adapt a model to your own questions, as far as cross-validation shows that it helps."""
    from reflectnet.training.teaching.teach import teach

    taught = teach(
        labels,
        output,
        model=model,
        precision=precision,
        speed=speed,
        batch_size=batch_size,
        limit=limit,
        show_progress=True,
    )
    print(taught.summary)


COMMANDS = (extract, predict, evaluate, calibrate, teach)
