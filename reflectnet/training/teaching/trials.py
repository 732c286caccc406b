"""Trying each way to adapt on questions that it did not learn from, and keeping it only if it does better."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from types import MappingProxyType
from typing import Literal, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from reflectnet.config import Speed
from reflectnet.documents.document import Integers
from reflectnet.methods.effort import EFFORTS
from reflectnet.models.scorer import Scorer
from reflectnet.reading.calibrating import Answered, fit_part
from reflectnet.scoring.calibration import MIN_ANSWERS
from reflectnet.scoring.tally import Mark
from reflectnet.training.teaching.lessons import FOLDS, Lesson, Split
from reflectnet.training.teaching.scorer import tuned
from reflectnet.training.teaching.threshold import logit_shift, moved
from reflectnet.training.teaching.variant import Variant

Step = Literal["before", "threshold", "scorer"]
LABELS: dict[Step, int] = {"threshold": MIN_ANSWERS, "scorer": 200}
"""The fewest that each step is tried with."""
_SLOPE_LABELS = 100  # with fewer, only a calibration's intercept moves
_CAUTIONS = 0.0, 0.5, 1.0, 1.5, 2.0  # standard errors by which a calibration may be lowered, to reach the precision
# A model is of no use unless it rightly answers this many questions, and this share of the answerable ones.
_LEAST_RIGHT = 5
_LEAST_RECALL = 0.1


class Trial(NamedTuple):
    step: Step
    variant: Variant
    """Fitted on all the questions."""
    marks: list[Mark]
    """Each from a fit that left its question out."""
    logit_shifts: Mapping[Speed, float] = MappingProxyType({})
    """With a new scorer: how far it has raised the logits around each speed's old threshold."""

    @property
    def right(self) -> int:
        return sum(mark.right for mark in self.marks)

    @property
    def wrong(self) -> int:
        return sum(mark.given and not mark.right for mark in self.marks)

    @property
    def precision(self) -> float | None:
        given = self.right + self.wrong
        return self.right / given if given else None

    def reaches(self, precision: float) -> bool:
        return self.precision is not None and self.precision >= precision


def speeds_to_read(speed: Speed, label_count: int) -> list[Speed]:
    """A new scorer serves every speed, so it also learns from those that are cheaper to read."""
    slow_to_fast = list(EFFORTS)
    return slow_to_fast[slow_to_fast.index(speed) :] if label_count >= LABELS["scorer"] else [speed]


def trials(before: Variant, lessons: Mapping[Speed, Sequence[Lesson]], split: Split, precision: float) -> list[Trial]:
    """The model as it is, then each step that there are enough lessons for. Each speed has the same questions."""
    answers = before.answers(lessons[before.effort.speed])
    tried = [
        Trial("before", before, before.marks(answers, precision)),
        recalibrated("threshold", before, answers, split.folds, precision),
    ]
    if len(answers) >= LABELS["scorer"]:
        tried.append(_with_new_scorer(before, lessons, split.folds, precision))
    return tried


def best(tried: Sequence[Trial], groups: Integers, precision: float) -> Trial:
    """A later trial must reach the precision, lose no right answers, and beat the best so far by more than chance."""
    kept = tried[0]
    answerable_count = sum(mark.answerable for mark in kept.marks)
    least_right = max(_LEAST_RIGHT, _LEAST_RECALL * answerable_count)
    for trial in tried[1:]:
        is_useful = trial.reaches(precision) and trial.right >= max(kept.right, least_right)
        replies_better = trial.right > kept.right or trial.wrong < kept.wrong
        if is_useful and replies_better and _is_beyond_chance(scores(trial.marks) - scores(kept.marks), groups):
            kept = trial
    return kept


def scores(marks: Sequence[Mark]) -> NDArray[np.float64]:
    """For each best guess, 1 if it is right, less the squared error of its confidence.

    That is 1 for a sure and right answer, 0 for silence and -1 for a sure and wrong one. It is also twice the mean gain
    over all thresholds t, if a right answer earns 1 - t and a wrong one costs t, and so is steadier than any one's.
    """
    right = np.array([mark.guessed_right for mark in marks], np.float64)
    confidence = np.array([mark.confidence or 0.0 for mark in marks])
    return np.asarray(right - (right - confidence) ** 2)


def recalibrated(step: Step, variant: Variant, answers: Sequence[Answered], folds: Integers, precision: float) -> Trial:
    """The likeliest calibration falls just short of the precision half of the time. A more cautious one may not."""
    attempts = []
    for caution in _CAUTIONS:
        attempt = _cross_validated(step, variant, answers, folds, precision, caution)
        if attempt.reaches(precision):
            return attempt
        attempts.append(attempt)
    return attempts[0]


def _cross_validated(
    step: Step, variant: Variant, answers: Sequence[Answered], folds: Integers, precision: float, caution: float
) -> Trial:
    fit = partial(moved, variant.calibration.given, with_slope=len(answers) >= _SLOPE_LABELS, caution=caution)

    def fitted_without(left_out: int | None) -> Variant:
        kept = [answered for answered, fold in zip(answers, folds, strict=True) if fold != left_out]
        calibration = msgspec.structs.replace(variant.calibration, given=fit_part(kept, "given", fit))
        return replace(variant, calibration=calibration)

    without_fold = list(map(fitted_without, range(FOLDS)))
    marks = [without_fold[fold].marks([answered], precision)[0] for fold, answered in zip(folds, answers, strict=True)]
    return Trial(step, fitted_without(None), marks)


def _with_new_scorer(
    before: Variant, lessons: Mapping[Speed, Sequence[Lesson]], folds: Integers, precision: float
) -> Trial:
    scorers = tuned(before, lessons, folds)
    unseen = {}
    shifts = {}
    for speed, speed_lessons in lessons.items():
        old = before.at_speed(speed)
        unseen[speed] = _unseen_answers(old, scorers.without_fold, speed_lessons, folds)
        old_answers = old.answers(speed_lessons)
        given_count = sum(mark.given for mark in old.marks(old_answers, precision))
        shifts[speed] = logit_shift(old_answers, unseen[speed], given_count)

    taught_speed = before.effort.speed
    trial = recalibrated("scorer", replace(before, scorer=scorers.on_all), unseen[taught_speed], folds, precision)
    # The slower speeds were not read, and are most like the one that is taught.
    return trial._replace(logit_shifts=dict.fromkeys(EFFORTS, shifts[taught_speed]) | shifts)


def _unseen_answers(
    variant: Variant, without_fold: Sequence[Scorer], lessons: Sequence[Lesson], folds: Integers
) -> list[Answered]:
    return [
        replace(variant, scorer=without_fold[fold]).answers([lesson])[0]
        for fold, lesson in zip(folds, lessons, strict=True)
    ]


def _is_beyond_chance(gains: NDArray[np.float64], groups: Integers) -> bool:
    """Whether the questions' gains add up to more than their standard error."""
    _, group_numbers = np.unique(groups, return_inverse=True)
    # Questions on one file are not independent, so the error is taken over each file's sum.
    by_group = np.bincount(group_numbers, weights=gains - gains.mean())
    return bool(gains.sum() > np.sqrt(len(by_group) * by_group.var(ddof=1)))
