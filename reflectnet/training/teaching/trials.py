"""Trying each way to adapt on questions that it did not learn from, and keeping it only if it does better."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from torch import nn

from reflectnet.documents.document import Integers
from reflectnet.reading.calibrating import Answers, outcomes
from reflectnet.reading.policy import Policy
from reflectnet.scoring.calibration import MIN_ANSWERS, with_yes_no_apart
from reflectnet.scoring.tally import Mark
from reflectnet.training.teaching.lessons import FOLDS, Lesson, Split
from reflectnet.training.teaching.recall import Recall
from reflectnet.training.teaching.scorer import tuned
from reflectnet.training.teaching.threshold import moved

Step = Literal["before", "threshold", "scorer", "reader"]
LABELS: dict[Step, int] = {"threshold": MIN_ANSWERS, "scorer": 200, "reader": 1000}
"""The fewest that each step is tried with."""
_SLOPE_LABELS = 100  # with fewer, only a calibration's intercept moves


class Trial(NamedTuple):
    step: Step
    recall: Recall
    """Fitted on all the questions."""
    marks: list[Mark]
    """Each from a fit that left its question out."""


def trials(recall: Recall, lessons: Sequence[Lesson], split: Split) -> list[Trial]:
    """The model as it is, then each step short of the reader that there are enough lessons for."""
    answers = recall.answers(lessons)
    tried = [Trial("before", recall, marks(recall, answers)), _recalibrated("threshold", recall, answers, split.folds)]
    if len(lessons) >= LABELS["scorer"]:
        scorer, scorers = tuned(recall, lessons, split.folds)
        unseen = _out_of_fold(recall, scorers, lessons, split.folds)
        tried.append(_recalibrated("scorer", recall.variant(scorer), unseen, split.folds))
    return tried


def best(tried: Sequence[Trial], groups: Integers) -> Trial:
    """A later trial must beat the best so far by more than the standard error of their difference."""
    kept = tried[0]
    for trial in tried[1:]:
        gains = scores(trial.marks) - scores(kept.marks)
        by_group = np.bincount(np.unique(groups, return_inverse=True)[1], gains - gains.mean())
        if gains.sum() > np.sqrt(len(by_group) * by_group.var(ddof=1)):
            kept = trial
    return kept


def scores(marks: Sequence[Mark]) -> NDArray[np.float64]:
    """For each best guess, 1 if it is right, less the squared error of its confidence.

    That is 1 for a sure and right answer, 0 for silence and -1 for a sure and wrong one. It is also twice the mean gain
    over all thresholds t, if a right answer earns 1 - t and a wrong one costs t, and so is steadier than any one's.
    """
    right, confidence = np.array([(mark.guessed_right, mark.confidence or 0.0) for mark in marks]).T
    return np.asarray(right - (right - confidence) ** 2)


def marks(recall: Recall, answers: Answers, precision: float | None = None) -> list[Mark]:
    """How the answers fare at the threshold that `ask` has for this precision."""
    found = []
    for (_, _, guesses), outcome in zip(answers, outcomes(answers, "reflection")["given"], strict=True):
        confidence = Policy(precision=precision).verdict(recall, guesses[0]).confidence if guesses else None
        given, value = (confidence.suffices, confidence.value) if confidence else (False, None)
        found.append(Mark(outcome.answerable, given, given and outcome.right, bool(guesses), outcome.right, value))
    return found


def _out_of_fold(
    recall: Recall, scorers: Sequence[nn.Sequential], lessons: Sequence[Lesson], folds: Integers
) -> Answers:
    variants = list(map(recall.variant, scorers))
    return [variants[fold].answers([lesson])[0] for fold, lesson in zip(folds, lessons, strict=True)]


def _recalibrated(step: Step, recall: Recall, answers: Answers, folds: Integers) -> Trial:
    given, old = outcomes(answers, "reflection")["given"], recall.calibration

    def without(fold: int | None) -> Recall:
        kept = [at for at, own in enumerate(folds) if own != fold]
        others, said = [given[at] for at in kept], [answers[at].said for at in kept]
        new = with_yes_no_apart(moved(old.given, others, len(answers) >= _SLOPE_LABELS), others, said)
        return recall.variant(calibration=replace(old, given=new))

    variants = list(map(without, range(FOLDS)))
    unseen = [marks(variants[fold], [answer])[0] for fold, answer in zip(folds, answers, strict=True)]
    return Trial(step, without(None), unseen)
