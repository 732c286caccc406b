"""`reflectnet predict`: questions in; a leaderboard, Kaggle, SQuAD, DROP or replies file out."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product, tee
from pathlib import Path
from typing import Literal, TypeVar

from msgspec.structs import replace

from reflectnet.config import Dtype, Speed
from reflectnet.datasets import kaggle, leaderboard, note_left_out, read_examples, replies, texts
from reflectnet.datasets.example import DataSet, Example, Prediction
from reflectnet.datasets.records import find_files
from reflectnet.datasets.replies import Reply
from reflectnet.documents.document import Document
from reflectnet.errors import UserError
from reflectnet.reading.quoting import quoted
from reflectnet.retrieval.collection import InMemory, Selection
from reflectnet.scoring.calibration import Calibrator, Part
from reflectnet.scoring.verdict import SILENCE, Verdict
from reflectnet.system import progress
from reflectnet.system.files import check_output

Row = TypeVar("Row")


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
    from reflectnet.models.model import DEFAULT_MODEL, Model
    from reflectnet.reading.policy import Policy
    from reflectnet.reading.predictor import Predictor
    from reflectnet.reading.search import search
    from reflectnet.system import launch

    policy = Policy(score, always_answer=always_answer, guaranteed=guaranteed, precision=precision)
    place = launch.own_device(device)
    files, is_kaggle = find_files(inputs), kaggle.is_submission(output)
    examples = partial(read_examples, files, limit, labels=False)
    weights = [file for name in names for file in _files_of(Path(name) if name else DEFAULT_MODEL)]
    check_output(output, [*files, *weights], force=force, ids=(each.id for each in examples()))
    total, format = _check(examples(), output, format)
    note_left_out(files)

    members = [Predictor(Model.named(name), place, batch_size, dtype, speed, frozen=True) for name in names]
    parts: list[Part] = ["long", "short"] if format == "nq" else ["given"]
    policy.check(members, parts)
    for member, part in product(members, parts):
        _note_gap(member.calibration[part], part, member.speed, guaranteed)

    def answer_all(row: Callable[[Example, Verdict], Row]) -> list[Row]:
        def work(own: Iterator[Example]) -> Iterator[Row]:
            chosen, asked = tee(_selected(own, whole=any(member.speed == "exhaustive" for member in members)))
            found = search(members, ((each.question, selected.documents) for each, selected in asked), policy)
            for (each, selected), ranked in zip(chosen, found, strict=True):
                yield row(each, _in_example(ranked[0], selected, each) if ranked else SILENCE)

        return launch.share(work, examples(), "Predicting", total)

    if format == "files":
        replies.write(output, answer_all(_reply))
    elif format == "nq":
        withhold = guaranteed or bool(precision) or is_kaggle  # the leaderboard's scorer sets its own threshold
        (kaggle if is_kaggle else leaderboard).write(output, answer_all(partial(_spans, withhold=withhold)))
    else:
        withhold = guaranteed or bool(precision) or format == "squad"  # every DROP question has an answer
        as_lists = format == "drop"
        texts.write(output, dict(answer_all(partial(_texts, withhold=withhold, as_lists=as_lists))), as_lists)


def _check(examples: Iterator[Example], output: Path, format: DataSet | None) -> tuple[int, DataSet]:
    """The number of questions, and the format to write. A bad last line must not waste hours of the encoder."""
    total, data_sets, is_kaggle = 0, set[DataSet](), kaggle.is_submission(output)
    for example in progress.bar("Checking", "questions", examples):
        total += 1
        data_sets.add(example.data_set)
        if is_kaggle and (format == "nq" or example.data_set != "files"):
            kaggle.check_id(example.id)
        if example.others and format == "nq":
            raise UserError(
                f"The question {example.id} is on a folder, and NQ's spans name no file. Leave out --format"
            )
    if "files" in data_sets:
        format = format or "files"
    if is_kaggle and format not in (None, "nq"):
        raise UserError(f"{output}: a name that ends in .csv is Kaggle's file. Name a .json file for --format {format}")
    return total, format or (data_sets.pop() if len(data_sets) == 1 and not is_kaggle else "nq")


def _files_of(model: Path) -> Iterator[Path]:
    return (file for pattern in ("*.safetensors", "reflectnet.json", "encoder/*") for file in model.glob(pattern))


def _documents(example: Example) -> list[Document]:
    return [example.document, *example.others]


def _selected(examples: Iterator[Example], whole: bool) -> Iterator[tuple[Example, Selection]]:
    """Files are selected from as `ask` does it, and a data set's page is given whole, as in a run."""
    held, collection = list[Document](), InMemory([])
    for example in examples:
        if list(map(id, documents := _documents(example))) != list(map(id, held)):  # or else its index serves again
            held, collection = documents, InMemory(documents, whole or example.data_set != "files")
        yield example, collection.select(example.question)


def _in_example(verdict: Verdict, selected: Selection, example: Example) -> Verdict:
    """With its document numbered among the example's, rather than among those selected."""
    sources = [each.source or at for at, each in enumerate(_documents(example))]
    return verdict._replace(document=sources.index(selected.sources[verdict.document]))


def _spans(example: Example, verdict: Verdict, withhold: bool) -> Prediction:
    return (verdict.withheld() if withhold else verdict).prediction(example)


def _texts(example: Example, verdict: Verdict, withhold: bool, as_lists: bool) -> tuple[str, list[str]]:
    if withhold and not verdict.confidence.suffices:
        return example.id, []
    document, answer = _documents(example)[verdict.document], verdict.answer
    whole = replace(answer, short=tuple(document.joined(answer.short)))
    return example.id, document.answer_texts(answer if as_lists else whole)


def _reply(example: Example, verdict: Verdict) -> Reply:
    """As `ask` would give it."""
    if verdict is SILENCE:
        return Reply(example.id, False, [], [], "no_answer")
    document = _documents(example)[verdict.document]
    best, given = quoted(verdict, document, 0), verdict.confidence.suffices
    parts = [best.text] if best.type in ("yes", "no") else list(best.rendered)
    file = document.source and document.source.encode(errors="backslashreplace").decode()  # a name may not be UTF-8
    return Reply(example.id, given, parts if given else [], parts, best.type, best.confidence, file)


def _note_gap(calibrator: Calibrator, part: Part, speed: Speed, guaranteed: bool) -> None:
    if guaranteed and not calibrator.guarantee:
        progress.note(f"This model has no guarantee for {part} answers, so it gives none")
    elif not calibrator.fitted:
        progress.note(f"This model is not calibrated for {part} answers at the speed {speed}: scores only rank them")
