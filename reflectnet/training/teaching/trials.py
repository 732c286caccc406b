"""Trying each way to adapt on questions that it did not learn from, and keeping it only if it does better."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from reflectnet.documents.document import Integers
from reflectnet.reading.calibrating import Answered, fit_part
from reflectnet.scoring.calibration import MIN_ANSWERS
from reflectnet.scoring.tally import Mark
from reflectnet.training.teaching.lessons import FOLDS, Lesson, Split
from reflectnet.training.teaching.scorer import tuned
from reflectnet.training.teaching.threshold import moved
from reflectnet.training.teaching.variant import Variant

Step = Literal["before", "threshold", "scorer"]
LABELS: dict[Step, int] = {"threshold": MIN_ANSWERS, "scorer": 200}
"""The fewest that each step is tried with."""
_SLOPE_LABELS = 100  # with fewer, only a calibration's intercept moves


class Trial(NamedTuple):
    step: Step
    variant: Variant
    """Fitted on all the questions."""
    marks: list[Mark]
    """Each from a fit that left its question out."""


def trials(before: Variant, lessons: Sequence[Lesson], split: Split) -> list[Trial]:
    """The model as it is, then each step that there are enough lessons for."""
    answers = before.answers(lessons)
    tried = [Trial("before", before, before.marks(answers)), _recalibrated("threshold", before, answers, split.folds)]
    if len(lessons) >= LABELS["scorer"]:
        scorers = tuned(before, lessons, split.folds)
        without_fold = [replace(before, scorer=scorer) for scorer in scorers.without_fold]
        unseen = [without_fold[fold].answers([lesson])[0] for fold, lesson in zip(split.folds, lessons, strict=True)]
        tried.append(_recalibrated("scorer", replace(before, scorer=scorers.on_all), unseen, split.folds))
    return tried


def best(tried: Sequence[Trial], groups: Integers) -> Trial:
    """A later trial must beat the best so far by more than the standard error of their difference."""
    _, group_numbers = np.unique(groups, return_inverse=True)
    kept = tried[0]
    for trial in tried[1:]:
        gains = scores(trial.marks) - scores(kept.marks)
        # Questions on one file are not independent, so the error is taken over each file's sum.
        by_group = np.bincount(group_numbers, weights=gains - gains.mean())
        standard_error = np.sqrt(len(by_group) * by_group.var(ddof=1))
        if gains.sum() > standard_error:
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


def _recalibrated(step: Step, variant: Variant, answers: Sequence[Answered], folds: Integers) -> Trial:
    fit = partial(moved, variant.calibration.given, with_slope=len(answers) >= _SLOPE_LABELS)

    def fitted_without(left_out: int | None) -> Variant:
        kept = [answered for answered, fold in zip(answers, folds, strict=True) if fold != left_out]
        calibration = msgspec.structs.replace(variant.calibration, given=fit_part(kept, "given", fit))
        return replace(variant, calibration=calibration)

    without_fold = list(map(fitted_without, range(FOLDS)))
    unseen = [without_fold[fold].marks([answered])[0] for fold, answered in zip(folds, answers, strict=True)]
    return Trial(step, fitted_without(None), unseen)
