"""`reflectnet.teach`: a copy of a model, adapted to the user's labels as far as they show that it helps."""

import os
from collections.abc import Collection, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from reflectnet.config import Speed
from reflectnet.datasets import note_left_out, read_examples
from reflectnet.errors import UserError
from reflectnet.models.model import DEFAULT_MODEL, Manifest, Model, read_manifest
from reflectnet.models.pretrained import unobtrusively
from reflectnet.reading.predictor import Predictor
from reflectnet.scoring.calibration import DEFAULT_PRECISION, PARTS
from reflectnet.scoring.tally import Tally, tally
from reflectnet.system import launch, progress
from reflectnet.system.files import require_new_folder
from reflectnet.training.teaching.arguments import check_reading, label_files
from reflectnet.training.teaching.keeping import keep
from reflectnet.training.teaching.lessons import FOLDS, Lesson, Split, read, usable
from reflectnet.training.teaching.trials import LABELS, Step, Trial, best, scores, speeds_to_read, trials
from reflectnet.training.teaching.variant import Variant

_KEPT = {
    "before": "Could not improve on the model, so it answers as before.",
    "threshold": "Kept the new threshold. The best guesses are as before; their confidences have changed.",
    "scorer": "Kept the new scorer, with its threshold.",
}


@dataclass(frozen=True)
class Taught:
    output: Path
    questions: int
    """How many of the labels were new to the model, and so were used."""
    kept: Step
    """The change that the copy has. It is "before" if none helped."""
    figures: dict[Step, Tally]
    """Of each step that was tried, from fits that left each question out."""
    summary: str
    """What the command prints."""
    notices: tuple[str, ...] = ()
    """And what it would have printed along the way."""


def teach(
    labels: str | PathLike[str] | Iterable[str | PathLike[str]],
    output: str | PathLike[str],
    *,
    model: str | PathLike[str] | None = None,
    precision: float = DEFAULT_PRECISION,
    speed: Speed | None = None,
    batch_size: int = 8,
    limit: int | None = None,
    show_progress: bool = False,
) -> Taught:
    """Write a copy of a model folder, by default the package's, to the new folder `output`.

    `labels` are paths of files or folders, or patterns. `precision` is the share of its answers that should be right.
    """
    folder = Path(model or DEFAULT_MODEL).expanduser()
    with nullcontext(list[str]()) if show_progress else progress.silenced() as notices:
        taught = _teach(label_files(labels), Path(output).expanduser(), folder, speed, batch_size, limit, precision)
    return replace(taught, notices=tuple(notices))


def _teach(
    files: Sequence[Path],
    output: Path,
    folder: Path,
    speed: Speed | None,
    batch_size: int,
    limit: int | None,
    precision: float,
) -> Taught:
    if not 0 < precision < 1:
        raise UserError(f"--precision is {precision}, and must lie between 0 and 1")
    if int(os.environ.get("WORLD_SIZE", "1")) > 1:
        raise UserError("teach runs in one process. Start it without a launcher")
    check_reading(speed, batch_size, limit)
    require_new_folder(output)
    manifest = read_manifest(folder)
    if not manifest.reflection:
        raise UserError(f"{folder} has only its first stage. Name the model/ folder of a finished run")
    note_left_out(files)
    predictor = Predictor.load(folder, launch.own_device(None), batch_size, speed=speed)
    model = predictor.model
    questions = usable(files, limit, model)
    count = len(questions)
    if count < LABELS["threshold"]:
        raise UserError(
            f"Teaching takes at least {LABELS['threshold']} labelled questions that are new to the model, "
            f"and there are {count}. Label more, with right answers as well as wrong ones"
        )

    lessons = {
        speed: _lessons(predictor, speed, files, limit, questions) for speed in speeds_to_read(predictor.speed, count)
    }
    split = Split.of([question.page for question in questions.values()])
    tried = trials(Variant.as_it_is(predictor), lessons, split, precision)
    kept = best(tried, split.groups, precision)

    with unobtrusively():
        taught = Model.from_pretrained(folder)  # one that only answers cannot be saved
    keep(taught, kept, questions.values())
    taught.save(output, standalone=_stands_alone(manifest, folder))

    unit = "file" if split.is_by_file else "question"
    lines = [f"{count:,} questions, each answered by a fit that left it out ({FOLDS} folds, by {unit}):"]
    lines += [*_table(tried), _KEPT[kept.step]]
    lines += _advice(kept, precision) if kept.step == "before" else _caveats(model, taught, kept, precision)
    lines += [f"From {fewest:,} labels, the {step} is tried too." for step, fewest in LABELS.items() if count < fewest]
    figures = {trial.step: tally(trial.marks) for trial in tried}
    return Taught(output, count, kept.step, figures, summary="\n".join([*lines, f"Stored in {output}"]))


def _lessons(
    predictor: Predictor, speed: Speed, files: Sequence[Path], limit: int | None, ids: Collection[str]
) -> list[Lesson]:
    examples = (example for example in read_examples(files, limit) if example.id in ids)
    return list(progress.bar(f"Reading ({speed})", "questions", read(predictor, examples, speed), total=len(ids)))


def _stands_alone(manifest: Manifest, folder: Path) -> bool:
    """Whether the folder holds pretrained networks that it could have only named. A tuned encoder is never one."""
    names = [*manifest.companions, "encoder"] if manifest.adapters.rank else list(manifest.companions)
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
