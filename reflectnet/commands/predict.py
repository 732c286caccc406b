"""`reflectnet predict`: questions in, a leaderboard or Kaggle file out."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from reflectnet import progress
from reflectnet.files import check_output
from reflectnet.formats import kaggle, leaderboard, read_examples
from reflectnet.formats.records import find_files


def predict(
    inputs: Sequence[str],
    output: Path,
    folder: Path | None,
    score: Literal["reflection", "heuristic"],
    batch_size: int,
    limit: int | None,
) -> None:
    files, total = find_files(inputs), 0
    check_output(output, files)
    # Parsing costs little beside the encoder, and a bad last line must not waste hours of it.
    for example in progress.bar("Checking", "questions", read_examples(files, limit)):
        total += 1
        if kaggle.is_submission(output):
            kaggle.check_id(example.id)

    from reflectnet.models.model import Model
    from reflectnet.reader import Reader

    model = Model.from_pretrained(folder)
    answers = Reader(model, batch_size=batch_size).predict(read_examples(files, limit), score)
    predictions = list(progress.bar("Predicting", "questions", answers, total))
    if not kaggle.is_submission(output):
        leaderboard.write(output, predictions)
        return
    long, short = model.calibration.long, model.calibration.short
    if not (long.fitted and short.fitted):
        progress.note("This model is not calibrated, so its thresholds are guesses")
    if score == "heuristic":
        kaggle.write(output, predictions, long.heuristic_threshold, short.heuristic_threshold)
    else:
        kaggle.write(output, predictions, long.threshold, short.threshold)
