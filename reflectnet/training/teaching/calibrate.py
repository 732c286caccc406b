"""`reflectnet.calibrate`: probabilities, thresholds and a guarantee from the user's own labelled questions."""

import dataclasses
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from os import PathLike
from pathlib import Path

from msgspec.structs import replace

from reflectnet.config import Dtype, Speed
from reflectnet.datasets import note_left_out, read_examples
from reflectnet.datasets.example import Example
from reflectnet.errors import UserError
from reflectnet.methods.effort import EFFORTS, Effort
from reflectnet.models.model import DEFAULT_MODEL, Model, read_manifest, store_calibrations
from reflectnet.reading.calibrating import Answered, labelled_questions, outcomes, refit
from reflectnet.reading.driver import in_groups, propose_for_reuse
from reflectnet.reading.labelling import Truth
from reflectnet.reading.predictor import Predictor
from reflectnet.scoring import guarantee, nq
from reflectnet.scoring.calibration import MIN_ANSWERS, PARTS, Calibration, Calibrator, Guarantee
from reflectnet.system import launch, progress
from reflectnet.system.files import require_new_folder, whole
from reflectnet.training.teaching.arguments import check_reading, label_files

_TITLES = {"long": "Long answers", "short": "Short answers", "given": "Answers as ask gives them"}


@dataclasses.dataclass(frozen=True)
class Calibrated:
    output: Path
    """The model folder that has the new calibration."""
    questions: int
    guarantees: dict[Speed, Guarantee | None]
    """For each speed that was fitted: what `guaranteed` answers now keep to, if anything."""
    summary: str
    """What the command prints."""
    notices: tuple[str, ...] = ()
    """And what it would have printed along the way."""


def calibrate(
    labels: str | PathLike[str] | Iterable[str | PathLike[str]],
    output: str | PathLike[str] | None = None,
    *,
    model: str | PathLike[str] | None = None,
    precision: float | None = None,
    delta: float = 0.1,
    speed: Speed | None = None,
    dtype: Dtype = "auto",
    device: str | None = None,
    batch_size: int = 16,
    limit: int | None = None,
    show_progress: bool = False,
) -> Calibrated:
    """Refit a model folder, by default the package's: into the new folder `output`, or else in place.

    `labels` are paths of files or folders, or patterns. With `precision`, it also looks for a threshold that holds that
    precision with probability 1 - `delta`. If the labels support no change, it raises a `UserError` that says why.
    """
    folder = Path(model or DEFAULT_MODEL).expanduser()
    copy = Path(output).expanduser() if output else None
    with nullcontext(list[str]()) if show_progress else progress.silenced() as notices:
        files = label_files(labels)
        calibrated = _calibrate(files, folder, precision, delta, copy, speed, dtype, device, batch_size, limit)
    return dataclasses.replace(calibrated, notices=tuple(notices))


def _calibrate(
    files: Sequence[Path],
    folder: Path,
    precision: float | None,
    delta: float,
    output: Path | None,
    only: Speed | None,
    dtype: Dtype,
    device: str | None,
    batch_size: int,
    limit: int | None,
) -> Calibrated:
    for name, value in (("--precision", precision), ("--delta", delta)):
        if value is not None and not 0 < value < 1:
            raise UserError(f"{name} is {value}, and must lie between 0 and 1")
    check_reading(only, batch_size, limit, dtype)
    if output:
        require_new_folder(output)
    elif folder.resolve() == DEFAULT_MODEL.resolve():
        raise UserError("The package's own model is not changed in place. Name a folder for the copy with --output")
    read_manifest(folder)  # which refuses a plain checkpoint, as that has nowhere to keep a calibration
    note_left_out(files)
    predictor = Predictor.load(folder, launch.own_device(device), batch_size, dtype)
    model = predictor.model
    efforts = [EFFORTS[only]] if only else list(EFFORTS.values())
    ids = _unseen(files, limit, model)
    examples = (example for example in read_examples(files, limit) if example.id in ids)
    by_question = launch.share(partial(_read, predictor, efforts), examples, "Reading", len(ids))

    refitted: dict[Speed, Calibration] = {}
    reports: dict[Speed, tuple[str, ...]] = {}
    for speed in (effort.speed for effort in efforts):
        answers = [by_speed[speed] for by_speed in by_question]
        refitted[speed], reports[speed] = _refit_and_certify(model.calibration(speed), answers, precision, delta)
    lines = _report(reports)
    if not any(_is_news(model.calibration(speed), new, precision) for speed, new in refitted.items()):
        raise UserError(" ".join([*lines, "The model is unchanged."]))
    if output:
        with whole(output) as draft:
            shutil.copytree(folder, draft, ignore=shutil.ignore_patterns("README.md"))  # a card would now mislead
            store_calibrations(draft, model.calibrations | refitted)
    else:
        store_calibrations(folder, model.calibrations | refitted)
    stored_in = output or folder
    guarantees = {speed: calibration.given.guarantee for speed, calibration in refitted.items()}
    return Calibrated(stored_in, len(ids), guarantees, summary="\n".join([*lines, f"Stored in {stored_in}"]))


def _unseen(files: Sequence[Path], limit: int | None, model: Model) -> set[str]:
    """Checks all the questions, and gives their ids. A copy is no further evidence, and is left out."""
    seen = set(model.seen.tolist())
    first_ids: dict[int, str] = {}
    count = 0
    for question in labelled_questions(files, limit, model):
        if question.key in seen or question.page in seen:
            what = "this question" if question.key in seen else "this question's page"
            raise UserError(
                f"{question.place}: the model trained on {what} ({question.id}). Calibrate on new questions"
            )
        first_ids.setdefault(question.key, question.id)
        count += 1
    if count > len(first_ids):
        progress.note(f"{count - len(first_ids):,} questions repeat another with the same document, and count once")
    return set(first_ids.values())


def _read(
    predictor: Predictor, efforts: Sequence[Effort], examples: Iterator[Example]
) -> Iterator[dict[Speed, Answered]]:
    """Each question's answer at each speed, as `ask` would give it. `efforts` go from slow to fast."""
    method = predictor.method
    slowest = efforts[0]
    for group in in_groups(examples, predictor.runner.batch_size):
        first_reading = propose_for_reuse(predictor, group, slowest)
        by_question: list[dict[Speed, Answered]] = [{} for _ in group]
        for effort in efforts:
            # A question is read again only where the slowest speed's candidates will not do.
            proposals = dict(enumerate(first_reading))
            again = [
                index
                for index, (prepared, candidates) in proposals.items()
                if effort is not slowest and not method.covers(prepared.query, candidates, slowest, effort)
            ]
            read_again = propose_for_reuse(predictor, [group[index] for index in again], effort)
            proposals.update(zip(again, read_again, strict=True))
            found = method.reflect([proposed.candidates for proposed in proposals.values()], effort)
            for index, scored in enumerate(found):
                documents = proposals[index].prepared.selection.documents
                by_question[index][effort.speed] = Answered.quoting(Truth.of(group[index]), scored, documents)
        yield from by_question


def _refit_and_certify(
    old: Calibration, answers: Sequence[Answered], precision: float | None, delta: float
) -> tuple[Calibration, tuple[str, ...]]:
    """With a line on each part, for the user."""
    new = refit(old, answers)
    calibrators = []
    lines = []
    for part in PARTS:
        calibrator, said = _certify(old[part], new[part], outcomes(answers, part), precision, delta)
        calibrators.append(calibrator)
        lines.append(f"{_TITLES[part]}: {said}")
    return Calibration(new.reading, *calibrators), tuple(lines)


def _report(by_speed: dict[Speed, tuple[str, ...]]) -> list[str]:
    """Speeds that fared alike share their lines."""
    speeds_of: dict[tuple[str, ...], list[Speed]] = {}
    for speed, lines in by_speed.items():
        speeds_of.setdefault(lines, []).append(speed)
    return [
        line if len(speeds_of) == 1 else f"At {' and '.join(speeds)}. {line}"
        for lines, speeds in speeds_of.items()
        for line in lines
    ]


def _is_news(old: Calibration, new: Calibration, precision: float | None) -> bool:
    """Whether it gives what was asked for: a new guarantee, or else any change."""
    if precision:
        return any(new[part].guarantee and new[part].guarantee is not old[part].guarantee for part in PARTS)
    return any(new[part] != old[part] for part in PARTS)


def _certify(
    old: Calibrator, new: Calibrator, logits: list[nq.Outcome], precision: float | None, delta: float
) -> tuple[Calibrator, str]:
    """The calibrator with any new guarantee, and what to tell the user."""
    said = "probabilities refitted."
    if replace(new, guarantee=old.guarantee) == old:
        said = f"probabilities unchanged: a refit takes {MIN_ANSWERS} new answers, right ones scoring above wrong ones."
    fate = "still stands" if new.guarantee else "is dropped, as it was measured under an earlier way of reading"
    earlier = f" The guarantee of {old.guarantee.precision} {fate}." if old.guarantee else ""
    if precision is None:
        return new, said + earlier
    logit = guarantee.certify(logits, precision, delta)
    if logit is None:
        more = guarantee.questions_needed(logits, precision, delta)
        highest = guarantee.highest_precision(logits, delta)
        advice = f"at the observed precision, about {more:,} more would" if more else "more like them would not"
        instead = f" The highest that they support is {highest}." if highest else ""
        return new, f"{len(logits):,} questions cannot support a precision of {precision}; {advice}.{instead}{earlier}"
    kept = [outcome.right for outcome in logits if outcome.answered and outcome.score >= logit]
    return replace(new, guarantee=Guarantee(precision, delta, logit)), (
        f"{said} With probability {1 - delta:g}, precision is at least {precision} at a confidence of "
        f"{new.confidence(logit):.3f} or more. That answers {len(kept) / len(logits):.1%} of questions, "
        f"{sum(kept) / len(kept):.1%} rightly here."
    )
