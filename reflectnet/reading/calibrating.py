"""Fitting a calibration on the answers to labelled questions, for a run, `calibrate` and `teach` alike."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from reflectnet.datasets import Place, read_placed, require_labels
from reflectnet.documents.annotation import AnswerType, YesNo
from reflectnet.documents.document import Document
from reflectnet.methods.base import Scored
from reflectnet.models.model import Model
from reflectnet.reading.labelling import Truth, as_quoted, judge
from reflectnet.scoring import calibration, nq
from reflectnet.scoring.calibration import MIN_ANSWERS, PARTS, READING, Calibration, Calibrator, Part
from reflectnet.windows.store import origin


class Answered(NamedTuple):
    truth: Truth
    best: Scored | None
    """None if there was nothing to read."""

    @classmethod
    def quoting(cls, truth: Truth, answers: Sequence[Scored], documents: Sequence[Document]) -> "Answered":
        """From a method's answers, best first. It is judged by the text that `ask` would give."""
        if not answers:
            return cls(truth, None)
        return cls(truth, replace(answers[0], candidate=as_quoted(answers[0].candidate, documents)))

    @property
    def yes_no(self) -> YesNo:
        return self.best.answer.yes_no if self.best else "NONE"

    @property
    def is_unverifiable_yes_no(self) -> bool:
        """A label that only quotes a passage does not say whether yes or no is true."""
        return self.yes_no != "NONE" and self.truth.label is not None and self.truth.label.kind == "passage"

    @property
    def is_chunk(self) -> bool:
        """Whether a passage is given in place of a short answer."""
        return bool(self.best and self.best.candidate.chunk and not self.best.answer.has_short)


class Labelled(NamedTuple):
    """A labelled question, with the two hashes by which `Model.seen` would know it."""

    id: str
    place: Place
    key: int
    page: int


class Accuracy(Struct):
    questions: int = 0
    right: int = 0
    """With no abstaining."""
    guessed: int = 0
    """How many questions, of any type, got an answer of this one."""


def labelled_questions(files: Sequence[Path], limit: int | None, model: Model) -> Iterator[Labelled]:
    """Every question of these files. One that has no label is refused."""
    for place, example in read_placed(files, limit):
        if not example.label:
            require_labels(example.annotations, place)
        [query] = model.tokenizer.queries([(example.question, [example.document])])
        yield Labelled(example.id, place, query.key, origin(example))


def outcomes(answers: Sequence[Answered], part: Part) -> list[nq.Outcome]:
    return [_outcome(answered, part) for answered in answers]


def accuracy_by_type(answers: Sequence[Answered]) -> dict[str, Accuracy]:
    """By the gold answer's type, so that one which the model never gives cannot hide in an average."""
    by_type: dict[AnswerType, Accuracy] = {kind: Accuracy() for kind in AnswerType if kind != AnswerType.NO_ANSWER}
    for (truth, best), outcome in zip(answers, outcomes(answers, "given"), strict=True):
        if best:
            by_type[best.answer.type].guessed += 1
        gold_type = nq.accepted_answer(truth.annotations).type
        if gold_type in by_type:
            by_type[gold_type].questions += 1
            by_type[gold_type].right += outcome.right
    return {kind.name.lower(): accuracy for kind, accuracy in by_type.items()}


def refit(old: Calibration, answers: Sequence[Answered]) -> Calibration:
    """A part that cannot be fitted stays as it was. A guarantee is on the logit, so it outlives a refit."""
    calibrators = []
    for part in PARTS:
        new = fit_part(answers, part, partial(calibration.fit, heuristic=_by_heuristic(answers, part)))
        guarantee = old[part].guarantee if old.reading == READING else None
        calibrators.append(replace(new if new.fitted else old[part], guarantee=guarantee))
    return Calibration(READING, *calibrators)


def fit_part(answers: Sequence[Answered], part: Part, fit: Callable[[Sequence[nq.Outcome]], Calibrator]) -> Calibrator:
    """Which answers a line is fitted on, and how yes and no are set apart. `fit` finds the line."""
    every = outcomes(answers, part)
    yes_no = [answered.yes_no for answered in answers]
    quotes = [outcome for outcome, word in zip(every, yes_no, strict=True) if word == "NONE"]
    # The given answer's threshold is for quotes. A yes or no is less often right at the same logit, and would raise it.
    fits_quotes = part == "given" and sum(outcome.answered for outcome in quotes) >= MIN_ANSWERS
    calibrator = fit(quotes) if fits_quotes else Calibrator()
    if not calibrator.fitted:
        calibrator = fit(every)
    if not calibrator.fitted or part == "long":
        return calibrator

    chunks = [every[index] for index, answered in enumerate(answers) if answered.is_chunk and every[index].answered]
    known = [index for index, answered in enumerate(answers) if not answered.is_unverifiable_yes_no]
    calibrator = calibration.with_yes_no_apart(
        calibrator, [every[index] for index in known], [yes_no[index] for index in known], balanced=not chunks
    )
    # Where a passage stands in for an unsure span, passages are the weakest kind of reply. Sure spans must not make up
    # for them, so they alone set the threshold.
    return calibrator.spread_over(chunks) if part == "given" and len(chunks) >= MIN_ANSWERS else calibrator


def _by_heuristic(answers: Sequence[Answered], part: Part) -> list[nq.Outcome]:
    """The same answers, with the heuristic score for their logit."""
    return [
        outcome._replace(score=answered.best.candidate.score) if answered.best else outcome
        for answered, outcome in zip(answers, outcomes(answers, part), strict=True)
    ]


def _outcome(answered: Answered, part: Part) -> nq.Outcome:
    truth, best = answered
    is_answerable = truth.has_short if part == "short" else truth.has_long
    if best is None:
        return nq.Outcome(is_answerable, False, False, -math.inf)
    right = judge(truth, best.candidate)
    if part == "long":
        return nq.Outcome(is_answerable, best.answer.has_long, right.long, best.long)
    if part == "short":
        is_right = right.short and (right.exact or not best.short_is_exact)
        return nq.Outcome(is_answerable, best.answer.has_short, is_right, best.short)
    is_answered = best.answer.has_long and not best.contradiction  # which is withheld at any threshold
    return nq.Outcome(is_answerable, is_answered, right.given, best.given)
