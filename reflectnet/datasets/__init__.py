"""File formats, in and out. Inputs are told apart by content and stream into `Example`s."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import lru_cache, partial
from itertools import groupby, islice
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from reflectnet.datasets import drop, hub, nq, questions
from reflectnet.datasets.contexts import Context
from reflectnet.datasets.example import Accepted, DataSet, Example, Label
from reflectnet.datasets.labels import Library, label, named_path
from reflectnet.datasets.questions import Question
from reflectnet.datasets.records import Place as Place
from reflectnet.datasets.records import blame, decode_keys, read_records
from reflectnet.documents.annotation import Annotation
from reflectnet.errors import UserError
from reflectnet.system import progress
from reflectnet.system.terminal import harmless

Gold = dict[str, tuple[Annotation, ...]]
Layout = Literal["nq", "hub", "drop", "questions"]


class UniqueIds:
    def __init__(self) -> None:
        self._seen: set[str] = set()

    def add(self, example_id: str, place: Place) -> None:
        if example_id in self._seen:
            raise UserError(f"{place}: the id {example_id} is repeated. Each question needs an id of its own")
        self._seen.add(example_id)


class Unparsed(NamedTuple):
    """A question that has been found in its file. Most of the work, which is parsing its document, is still to do."""

    place: Place
    build: Callable[[], Example]
    build_unlabelled: Callable[[], Example] | None = None
    """Only NQ's layouts have this."""
    record: bytes = b""

    def parse(self) -> Example:
        with blame(self.place.path, self.place.line, self.record, self.place.item):
            return self.build()

    def parses_without_labels(self) -> bool:
        if self.build_unlabelled is None:
            return False
        try:
            self._replace(build=self.build_unlabelled).parse()
        except UserError:
            return False
        return True


def read_file(
    path: Path, part: int = 0, parts: int = 1, bad_labels: list[str] | None = None
) -> Iterator[tuple[Place, Example]]:
    """The questions of one file, or one of `parts` shares of them. The others' documents are not parsed.

    Given `bad_labels`, an NQ question whose only fault is in its annotations is left out, and the fault is put there.
    """
    return _noting_doubts(_parsed(_unparsed(path, part, parts, labels=True), bad_labels))


def read_unparsed(paths: Sequence[Path], limit: int | None = None, labels: bool = True) -> Iterator[Unparsed]:
    """For processes that each parse only their own share. Ids are not checked."""
    return islice((question for path in paths for question in _unparsed(path, 0, 1, labels)), limit)


def read_placed(
    paths: Sequence[Path], limit: int | None = None, labels: bool = True
) -> Iterator[tuple[Place, Example]]:
    """Without `labels`, every question is read as unlabelled, so that no fault in a label can stop the reading."""
    ids = UniqueIds()
    for place, example in _noting_doubts(_parsed(read_unparsed(paths, limit, labels))):
        ids.add(example.id, place)
        yield place, example


def read_examples(paths: Sequence[Path], limit: int | None = None, labels: bool = True) -> Iterator[Example]:
    return (example for _, example in read_placed(paths, limit, labels))


def read_gold(paths: Sequence[Path]) -> Gold:
    """Annotations by id. NQ's documents are skipped, and need not be there."""
    gold, ids = {}, UniqueIds()
    for path in paths:
        for place, name, annotations in _gold(path):
            ids.add(name, place)
            gold[name] = annotations
    return gold


def read_text_gold(paths: Sequence[Path]) -> dict[str, Accepted]:
    """Accepted texts by id."""
    gold = {}
    for place, example in read_placed(paths):
        if example.data_set == "nq":
            raise UserError(f"{place}: NQ is scored by spans, so it needs the leaderboard's or Kaggle's predictions")
        if example.texts is None:
            raise UserError(f"{place}: the question {example.id} has no answers. Scoring needs labelled data")
        gold[example.id] = example.texts
    return gold


def read_labels(paths: Sequence[Path]) -> dict[str, Label]:
    """The labels of questions on the user's files, by id. Those files are not opened, and need not be there."""
    gold, ids = {}, UniqueIds()
    for path in paths:
        if _layout(path) != "questions":
            raise UserError(f"{path}: NQ and DROP have rules and prediction files of their own. Score them apart")
        for place, question in questions.read(path):
            with blame(path, place.line, item=place.item):
                if (found := label(question)) is None:
                    raise ValueError(f"the question {question.id} has no answers. Scoring needs labelled data")
            ids.add(question.id, place)
            gold[question.id] = found
    return gold


def named_files(path: Path) -> list[Path]:
    """The files that this file's questions are on, with all that is in a folder. What is made of it depends on them."""
    if _layout(path) != "questions":
        return []
    on_files = (question for _, question in questions.read(path, labels=False))
    named = {named_path(path, name) for question in on_files for name in (question.file, *question.also_files) if name}
    inside = (Path(root, name) for folder in named for root, _, names in os.walk(folder) for name in names)
    return sorted(filter(os.path.isfile, {*named, *inside}))


def data_set_of(path: Path) -> DataSet:
    """That of its first question. No document is parsed."""
    match _layout(path):
        case "questions":
            return "files" if next(questions.read(path, labels=False))[1].file else "squad"
        case "drop":
            return "drop"
    return "nq"


def is_drop(path: Path) -> bool:
    return _layout(path) == "drop"


def note_left_out(paths: Sequence[Path]) -> dict[str, str]:
    """Tell the user of DROP's number and date questions, which are not read. Returns their ids and kinds."""
    kinds: dict[str, str] = {}
    for path in filter(is_drop, paths):
        for place, record in read_records(path):
            with blame(path, place.line, record):
                kinds |= drop.left_out(record)
    if counts := Counter(kinds.values()):
        progress.note(f"Left out DROP's {counts['number']:,} number and {counts['date']:,} date questions")
    return kinds


def require_labelled(example: Example, place: Place) -> None:
    """A label that was not found in its document passes: the question can still be scored."""
    if not example.is_labelled:
        raise UserError(f"{place}: the question has no annotations or answers. This needs labelled data")


def require_labels(annotations: Sequence[Annotation], place: Place) -> None:
    if not annotations:
        raise UserError(f"{place}: the question has no annotations that its document holds. This needs labelled data")


def _layout(path: Path) -> Layout:
    if hub.is_hub(path):
        return "hub"
    for place, record in read_records(path):
        with blame(path, place.line, record, place.item):
            keys = decode_keys(record)
            if drop.is_drop(keys):
                return "drop"
        is_nq = keys.keys() & {"example_id", "question_text"} and not keys.keys() & {"question", "qas"}
        return "nq" if is_nq else "questions"
    return "questions"


def _unparsed(path: Path, part: int, parts: int, labels: bool) -> Iterator[Unparsed]:
    layout = _layout(path)
    if layout == "hub":
        for number, row in islice(hub.rows(path, labels), part, None, parts):
            yield Unparsed(Place(path, number), partial(hub.example, row, labels), partial(hub.example, row, False))
    elif layout == "questions":
        library, context = Library(path, _note_once), lru_cache(maxsize=1)(Context)

        def example_of(question: Question) -> Example:
            if question.file:
                return library.example(question, question.file)
            return context(question.context or "", question.is_paragraph).example(question)

        for place, question in _share(questions.read(path, labels), part, parts):
            yield Unparsed(place, partial(example_of, question))
    else:
        for place, record in _share_lines(read_records(path), part, parts):
            if layout == "nq":
                yield Unparsed(place, partial(_nq_example, record, labels), partial(_nq_example, record, False), record)
                continue
            with blame(path, place.line, record, place.item):  # only parsing tells how many questions DROP's has
                yield from (Unparsed(place, partial(copy, example)) for example in drop.examples(record))


def _nq_example(record: bytes, labels: bool) -> Example:
    return nq.example(record if labels else _without_annotations(record))


def _parsed(found: Iterable[Unparsed], bad_labels: list[str] | None = None) -> Iterator[tuple[Place, Example]]:
    for question in found:
        try:
            yield question.place, question.parse()
        except UserError as refusal:
            if bad_labels is None or not question.parses_without_labels():
                raise
            bad_labels.append(str(refusal))


def _gold(path: Path) -> Iterator[tuple[Place, str, tuple[Annotation, ...]]]:
    layout = _layout(path)
    if layout == "hub":
        for row, (name, annotations) in hub.gold(path):
            require_labels(annotations, Place(path, row))
            yield Place(path, row), name, annotations
    elif layout == "nq":
        for place, record in read_records(path):
            with blame(path, place.line, record, place.item):
                name, annotations = nq.gold(record)
            require_labels(annotations, place)
            yield place, name, annotations
    else:
        for place, example in read_file(path):
            require_labelled(example, place)
            yield place, example.id, example.annotations


def _without_annotations(record: bytes) -> bytes:
    return msgspec.json.encode({name: value for name, value in decode_keys(record).items() if name != "annotations"})


def _share_lines(found: Iterable[tuple[Place, bytes]], part: int, parts: int) -> Iterator[tuple[Place, bytes]]:
    """A line stays in one share, since its number is all that keeps the shares in order."""
    lines = groupby(found, key=lambda pair: pair[0].line)
    return (pair for _, pairs in islice(lines, part, None, parts) for pair in pairs)


def _share(found: Iterable[tuple[Place, Question]], part: int, parts: int) -> Iterator[tuple[Place, Question]]:
    """So does a document, with all the lines that begin with a question on it, and it is parsed once."""
    shares: dict[int, int] = {}
    line = share = 0
    for place, question in found:
        if place.line != line:
            line, share = place.line, shares.setdefault(hash(question.file or question.context), len(shares) % parts)
        if share == part:
            yield place, question


def _noting_doubts(found: Iterable[tuple[Place, Example]]) -> Iterator[tuple[Place, Example]]:
    """At the end, tell the user of the labels that do not point to one place."""
    ambiguous, lost, count = list[str](), list[str](), 0
    for place, example in found:
        count += 1
        if example.ambiguous:
            ambiguous.append(f"{example.id} ({place})")
        if example.is_labelled and not example.annotations:
            lost.append(f"{example.id} ({place})")
        yield place, example
    if ambiguous:
        _note_once(
            f"{len(ambiguous):,} of {count:,} labels fit several passages, such as {ambiguous[0]}. "
            "The passage most like the question is taken, unless evidence or an offset names one"
        )
    if lost:
        _note_once(
            f"{len(lost):,} of {count:,} labels were not found in their documents, such as {lost[0]}. "
            "They are scored, but no answer's place can be learnt from them"
        )


def _note_once(message: str) -> None:
    """A command may read a file several times."""
    progress.note_once(harmless(message))
