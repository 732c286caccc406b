"""`reflectnet predict`: questions in; a leaderboard, Kaggle, SQuAD, DROP or replies file out."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product, tee
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeVar

from msgspec.structs import replace

from reflectnet.config import Dtype, Speed
from reflectnet.datasets import (
    Place,
    UniqueIds,
    Unparsed,
    kaggle,
    leaderboard,
    note_left_out,
    read_unparsed,
    replies,
    texts,
)
from reflectnet.datasets.example import DataSet, Example, Prediction
from reflectnet.datasets.records import find_files
from reflectnet.datasets.replies import Reply
from reflectnet.errors import UserError
from reflectnet.reading.quoting import answer_from
from reflectnet.scoring.calibration import Calibrator, Part
from reflectnet.scoring.verdict import SILENCE
from reflectnet.system import progress
from reflectnet.system.files import check_output

if TYPE_CHECKING:
    from reflectnet.reading.driver import Result

Row = TypeVar("Row")


class _Outline(NamedTuple):
    """What must be known of every question before any is answered."""

    id: str
    place: Place
    data_set: DataSet
    is_on_folder: bool

    @classmethod
    def of(cls, question: Unparsed) -> "_Outline":
        example = question.parse()
        return cls(example.id, question.place, example.data_set, bool(example.others))


def predict(
    inputs: Sequence[str],
    output: Path,
    *,
    names: Sequence[str | None],
    format: DataSet | None,
    score: Literal["reflection", "heuristic"],
    speed: Speed | None,
    dtype: Dtype,
    device: str | None,
    batch_size: int,
    limit: int | None,
    guaranteed: bool,
    always_answer: bool,
    precision: float | None,
    force: bool,
) -> None:
    from reflectnet.models.model import DEFAULT_MODEL
    from reflectnet.reading import driver
    from reflectnet.reading.policy import Policy
    from reflectnet.reading.predictor import Predictor
    from reflectnet.system import launch

    policy = Policy(score, always_answer=always_answer, guaranteed=guaranteed, precision=precision)
    place = launch.own_device(device)
    files = find_files(inputs)
    is_kaggle = kaggle.is_submission(output)
    found = partial(read_unparsed, files, limit, labels=False)
    weights = [file for name in names for file in _files_of(Path(name) if name else DEFAULT_MODEL)]
    check_output(output, [*files, *weights], force=force, ids=(question.parse().id for question in found()))
    # A bad last line must not waste hours of the encoder. Pages are too many to keep, so they are parsed again later.
    outlines = launch.pool(progress.bar("Checking", "questions", map(_Outline.of, launch.own_share(found()))))
    format = _check(outlines, output, format)
    note_left_out(files)

    members = [Predictor.load(name, place, batch_size, dtype, speed) for name in names]
    parts: list[Part] = ["long", "short"] if format == "nq" else ["given"]
    policy.check(members, parts)
    for member, part in product(members, parts):
        _note_gap(member.calibration[part], part, member.speed, guaranteed)

    def answer_all(row: Callable[[Example, "Result"], Row]) -> list[Row]:
        to_ask, to_write = tee(question.parse() for question in launch.own_share(found()))
        questions = driver.questions_of(to_ask, any(member.effort.reads_everything for member in members))
        if format != "files":  # a data set's scorer takes no passage in place of a span
            questions = (question._replace(wants_span=True) for question in questions)
        rows = map(row, to_write, driver.answer(members, questions, policy))
        return launch.collect(rows, "Predicting", len(outlines))

    if format == "files":
        replies.write(output, answer_all(_reply))
    elif format == "nq":
        withhold = guaranteed or bool(precision) or is_kaggle  # the leaderboard's scorer sets its own threshold
        (kaggle if is_kaggle else leaderboard).write(output, answer_all(partial(_spans, withhold=withhold)))
    else:
        withhold = guaranteed or bool(precision) or format == "squad"  # every DROP question has an answer
        as_lists = format == "drop"
        texts.write(output, dict(answer_all(partial(_texts, withhold=withhold, as_lists=as_lists))), as_lists)


def _check(outlines: Sequence[_Outline], output: Path, format: DataSet | None) -> DataSet:
    """The format to write."""
    ids = UniqueIds()
    is_kaggle = kaggle.is_submission(output)
    for outline in outlines:
        ids.add(outline.id, outline.place)
        if is_kaggle and (format == "nq" or outline.data_set != "files"):
            kaggle.check_id(outline.id)
        if outline.is_on_folder and format == "nq":
            raise UserError(
                f"The question {outline.id} is on a folder, and NQ's spans name no file. Leave out --format"
            )
    data_sets = {outline.data_set for outline in outlines}
    if "files" in data_sets:
        format = format or "files"
    if is_kaggle and format not in (None, "nq"):
        raise UserError(f"{output}: a name that ends in .csv is Kaggle's file. Name a .json file for --format {format}")
    if not format and len(data_sets) == 1 and not is_kaggle:
        [format] = data_sets
    return format or "nq"


def _files_of(model: Path) -> Iterator[Path]:
    return (file for pattern in ("*.safetensors", "reflectnet.json", "encoder/*") for file in model.glob(pattern))


def _spans(example: Example, result: "Result", withhold: bool) -> Prediction:
    verdict = result.answers[0].verdict if result.answers else SILENCE
    return (verdict.withheld() if withhold else verdict).prediction(example)


def _texts(example: Example, result: "Result", withhold: bool, as_lists: bool) -> tuple[str, list[str]]:
    best = result.answers[0] if result.answers else None
    if best is None or (withhold and not best.verdict.confidence.suffices):
        return example.id, []
    answer = best.verdict.answer
    as_written = replace(answer, short=tuple(best.document.joined(answer.short)))
    return example.id, best.document.answer_texts(answer if as_lists else as_written)


def _reply(example: Example, result: "Result") -> Reply:
    """As `ask` would give it."""
    answer = answer_from(result)
    best = answer.best_guess or answer
    if not best:
        return Reply(example.id, False, [], [], "no_answer")
    parts = [best.text] if best.type in ("yes", "no") else list(best.rendered)
    source = result.answers[0].document.source
    return Reply(
        id=example.id,
        given=bool(answer),
        answer=parts if answer else [],
        best_guess=parts,
        type=best.type,
        confidence=best.confidence,
        file=source and source.encode(errors="backslashreplace").decode(),  # a name may not be UTF-8
        closest=[passage.text for passage in answer.closest],
        passage=best.passage or "",
        citation=best.citation.encode(errors="backslashreplace").decode(),
    )


def _note_gap(calibrator: Calibrator, part: Part, speed: Speed, guaranteed: bool) -> None:
    if guaranteed and not calibrator.guarantee:
        progress.note(f"This model has no guarantee for {part} answers, so it gives none")
    elif not calibrator.fitted:
        progress.note(f"This model is not calibrated for {part} answers at the speed {speed}: scores only rank them")
