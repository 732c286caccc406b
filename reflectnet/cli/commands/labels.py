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
    predictions: Annotated[Path, Option(help="What `predict` wrote, or another system's file in such a format.")],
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
    from reflectnet.cli.calibrate import calibrate

    print(calibrate(data, model, precision, delta, output, speed, dtype, device, batch_size, limit))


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
    from reflectnet.cli.teach import teach

    print(teach(labels, output, model, speed, batch_size, limit, precision))


COMMANDS = (predict, evaluate, calibrate, teach)
