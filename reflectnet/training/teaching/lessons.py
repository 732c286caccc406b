"""Labelled questions: which of them can teach, how they are split, and what stage one makes of each."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reflectnet.config import Speed
from reflectnet.datasets.example import Example
from reflectnet.documents.document import Document, Integers
from reflectnet.methods.base import Candidate
from reflectnet.methods.effort import EFFORTS
from reflectnet.models.model import Model
from reflectnet.reading.calibrating import Labelled, labelled_questions
from reflectnet.reading.driver import in_groups, propose_for_reuse
from reflectnet.reading.labelling import Truth
from reflectnet.reading.predictor import Predictor
from reflectnet.system import progress

FOLDS = 5


class Lesson(NamedTuple):
    truth: Truth
    candidates: list[Candidate]
    """All of stage one's. Those that a scorer can be shown carry their state, so no encoder runs again."""
    documents: Sequence[Document]
    """That they point into. The answer that is finally given is quoted from these, whatever its method made of it."""


class Split(NamedTuple):
    groups: Integers
    """For each question, the number of its file; or its own, where the files are too few to split by."""
    folds: Integers
    is_by_file: bool

    @classmethod
    def of(cls, pages: Sequence[int]) -> "Split":
        questions_by_page = Counter(pages)
        is_by_file = len(questions_by_page) >= 2 * FOLDS and max(questions_by_page.values()) <= len(pages) / FOLDS
        groups = np.unique(pages, return_inverse=True)[1] if is_by_file else np.arange(len(pages))
        # From the largest group to the smallest, each goes into the fold that is emptiest so far.
        group_sizes = np.bincount(groups)
        fold_sizes = np.zeros(FOLDS)
        fold_of_group = np.empty(len(group_sizes), np.int64)
        for group in np.argsort(-group_sizes, kind="stable"):
            fold_of_group[group] = fold_sizes.argmin()
            fold_sizes[fold_of_group[group]] += group_sizes[group]
        return cls(groups, fold_of_group[groups], is_by_file)


def usable(files: Sequence[Path], limit: int | None, model: Model) -> dict[str, Labelled]:
    """Checks every label. By id, the first copy of each question that the model has not learnt from."""
    seen = set(model.seen.tolist())
    questions = list(labelled_questions(files, limit, model))
    new = [question for question in questions if question.key not in seen and question.page not in seen]
    first_copies: dict[int, Labelled] = {}
    for question in new:
        first_copies.setdefault(question.key, question)
    if known := len(questions) - len(new):
        progress.note(f"Left out {known:,} questions, as the model has already learnt from them or from their files")
    if copies := len(new) - len(first_copies):
        progress.note(f"{copies:,} questions repeat another with the same document, and count once")
    return {question.id: question for question in first_copies.values()}


def read(predictor: Predictor, examples: Iterable[Example], speed: Speed) -> Iterator[Lesson]:
    """As `ask` reads at this speed, but without stopping at a sure answer: another scorer might go on."""
    for group in in_groups(examples, predictor.runner.batch_size):
        proposals = propose_for_reuse(predictor, group, EFFORTS[speed].in_full())
        for example, proposed in zip(group, proposals, strict=True):
            yield Lesson(Truth.of(example), proposed.candidates, proposed.prepared.selection.documents)
