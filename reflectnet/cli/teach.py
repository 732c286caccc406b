"""`reflectnet teach`: a copy of a model, adapted to the user's labels as far as they show that it helps."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from reflectnet.config import Speed
from reflectnet.datasets import note_left_out, read_examples
from reflectnet.datasets.records import find_files
from reflectnet.errors import UserError
from reflectnet.models.model import DEFAULT_MODEL, Model
from reflectnet.reading.predictor import Predictor
from reflectnet.scoring.calibration import DEFAULT_PRECISION, PARTS
from reflectnet.scoring.tally import tally
from reflectnet.system import launch, progress
from reflectnet.system.files import require_new_folder
from reflectnet.training.teaching.keeping import keep
from reflectnet.training.teaching.lessons import FOLDS, Lesson, Split, read, usable
from reflectnet.training.teaching.trials import LABELS, Trial, best, scores, speeds_to_read, trials
from reflectnet.training.teaching.variant import Variant

_KEPT = {
    "before": "Could not improve on the model, so it answers as before.",
    "threshold": "Kept the new threshold. The best guesses are as before; their confidences have changed.",
    "scorer": "Kept the new scorer, with its threshold.",
}


def teach(
    patterns: Sequence[str],
    output: Path,
    folder: Path | None,
    speed: Speed | None,
    batch_size: int,
    limit: int | None,
    precision: float = DEFAULT_PRECISION,
) -> str:
    if not 0 < precision < 1:
        raise UserError(f"--precision is {precision}, and must lie between 0 and 1")
    if int(os.environ.get("WORLD_SIZE", "1")) > 1:
        raise UserError("teach runs in one process. Start it without a launcher")
    require_new_folder(output)
    folder = folder or DEFAULT_MODEL
    files = find_files(patterns)
    model = Model.from_pretrained(folder)
    if not model.reflection:
        raise UserError(f"{folder} has only its first stage. Name the model/ folder of a finished run")
    note_left_out(files)
    questions = usable(files, limit, model)
    count = len(questions)
    if count < LABELS["threshold"]:
        raise UserError(
            f"Teaching takes at least {LABELS['threshold']} labelled questions that are new to the model, "
            f"and there are {count}. Label more, with right answers as well as wrong ones"
        )

    predictor = Predictor(model, launch.own_device(None), batch_size, speed=speed, frozen=True)
    lessons = {
        speed: _lessons(predictor, speed, files, limit, questions) for speed in speeds_to_read(predictor.speed, count)
    }
    split = Split.of([question.page for question in questions.values()])
    tried = trials(Variant.as_it_is(predictor), lessons, split, precision)
    kept = best(tried, split.groups, precision)

    taught = Model.from_pretrained(folder)  # a frozen model cannot be saved
    keep(taught, kept, questions.values())
    taught.save(output, standalone=_stands_alone(model, folder))

    unit = "file" if split.is_by_file else "question"
    lines = [f"{count:,} questions, each answered by a fit that left it out ({FOLDS} folds, by {unit}):"]
    lines += [*_table(tried), _KEPT[kept.step]]
    lines += _advice(kept, precision) if kept.step == "before" else _caveats(model, taught, kept, precision)
    lines += [f"From {fewest:,} labels, the {step} is tried too." for step, fewest in LABELS.items() if count < fewest]
    return "\n".join([*lines, f"Stored in {output}"])


def _lessons(
    predictor: Predictor, speed: Speed, files: Sequence[Path], limit: int | None, ids: Collection[str]
) -> list[Lesson]:
    examples = (example for example in read_examples(files, limit) if example.id in ids)
    return list(progress.bar(f"Reading ({speed})", "questions", read(predictor, examples, speed), total=len(ids)))


def _stands_alone(model: Model, folder: Path) -> bool:
    """Whether the folder holds pretrained networks that it could have only named. A tuned encoder is never one."""
    names = [*model.companions, "encoder"] if model.mrc.encoder.adapters.rank else list(model.companions)
    return any((folder / name).is_dir() for name in names)


def _table(tried: Sequence[Trial]) -> list[str]:
    rows = [["", "given", "right", "wrong", "silent", "precision", "best guess", "in short", "score"]]
    for trial in tried:
        totals = tally(trial.marks)
        shares = totals.precision, totals.best_guess, totals.in_short, scores(trial.marks).mean()
        counts = (f"{count:,}" for count in (totals.given, totals.right, totals.wrong, totals.silent))
        rows.append([trial.step, *counts, *("-" if share is None else f"{100 * share:.1f}" for share in shares)])
    return ["", *(f"{name:<9}" + "".join(f"{cell:>11}" for cell in cells) for name, *cells in rows), ""]


def _advice(before: Trial, precision: float) -> list[str]:
    lines = [f"A step must reach a precision of {precision:g}, answer at least as many rightly, and do clearly better."]
    if before.precision is not None and before.precision < precision:
        lines.append(
            f"On these labels the model's precision is only {before.precision:.2f}. For fewer and surer answers, "
            "refit its confidences with `reflectnet calibrate`, or ask with a higher --precision."
        )
    return lines


def _caveats(old: Model, new: Model, kept: Trial, precision: float) -> list[str]:
    if kept.step == "threshold":
        lines = [f"It is for the speed {new.speed}. The other speeds keep their own."]
    else:
        lines = [
            f"It is calibrated for answers as ask gives them, and only at the speed {new.speed}. "
            "The other speeds give about as many answers as before."
        ]
    if precision != DEFAULT_PRECISION:
        lines.append(f"For these figures, ask it with --precision {precision:g}.")
    if _has_guarantee(old) and not _has_guarantee(new):
        lines.append("The guarantees are dropped. For a new one, run `reflectnet calibrate` on other questions.")
    return lines


def _has_guarantee(model: Model) -> bool:
    return any(calibration[part].guarantee for calibration in model.calibrations.values() for part in PARTS)
