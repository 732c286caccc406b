"""A threshold whose precision holds on new questions: Learn then Test (Angelopoulos et al., arXiv 2110.01052).

Each threshold of a grid is a null hypothesis: "above it, precision is below the target". Each gets a binomial p-value
from held-out answers, and they are tested in a fixed order, so that the family-wise error rate is at most `delta`.

The thresholds are reflection logits, not confidences: those are refitted on the same questions, and the grid must be
fixed before the questions are seen.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.stats import binom

from reflectnet.documents.document import Integers
from reflectnet.scoring.nq import Outcome

# From strict to loose: 10 down to -8 in steps of 0.05, and last a threshold that lets every answer through.
_THRESHOLDS = np.append(np.arange(200, -161, -1) / 20, -1e9)
# Where a sequence of tests may start. One start would not do, since a strict threshold often has too few answers.
_STARTS = (10, 6, 4, 3, 2, 1, 0, -2)
_IS_START = np.isin(_THRESHOLDS, _STARTS)
_MAX_QUESTIONS = 10**7


def certify(logits: Sequence[Outcome], precision: float, delta: float) -> float | None:
    """The loosest threshold that passes, if any does. `logits` are held-out outcomes, scored by their logits.

    This is the fallback procedure. Each start brings an equal share of `delta` to the significance level. A threshold
    that passes hands its level on to the next, and one that fails loses it.
    """
    answered_counts, wrong_counts = _counts(logits)
    p_values = _p_values(wrong_counts, answered_counts, precision)
    loosest = None
    level = 0.0
    for threshold, is_start, p_value in zip(_THRESHOLDS, _IS_START, p_values, strict=True):
        if is_start:
            level += delta / len(_STARTS)
        if level > 0 and p_value <= level:
            loosest = float(threshold)
        else:
            level = 0.0
    return loosest


def highest_precision(logits: Sequence[Outcome], delta: float) -> float | None:
    """The highest that can be certified, in hundredths."""
    for percent in range(99, 0, -1):
        if certify(logits, percent / 100, delta) is not None:
            return percent / 100
    return None


def questions_needed(logits: Sequence[Outcome], precision: float, delta: float) -> int | None:
    """How many more questions would let some start pass, if they fared like these. None if no number would."""
    answered_counts, wrong_counts = _counts(logits)
    totals = np.unique(np.geomspace(len(logits) + 1, _MAX_QUESTIONS, 2000).round())  # the numbers tried, rising
    scales = totals / len(logits)
    # Each start's counts, scaled up to each total and rounded against us.
    answered = np.floor(np.outer(answered_counts[_IS_START], scales))  # (starts, totals)
    wrong = np.ceil(np.outer(wrong_counts[_IS_START], scales))
    passes = _p_values(wrong, answered, precision) <= delta / len(_STARTS)
    enough = totals[passes.any(axis=0)]
    return math.ceil(enough[0]) - len(logits) if len(enough) else None


def _p_values(wrong_counts: ArrayLike, answered_counts: ArrayLike, precision: float) -> NDArray[np.float64]:
    """The chance of so few wrong answers, were the true precision no better than this."""
    return np.asarray(binom.cdf(wrong_counts, answered_counts, 1 - precision))


def _counts(logits: Sequence[Outcome]) -> tuple[Integers, Integers]:
    """How many answers, and how many wrong ones, each threshold lets through."""
    answers = [outcome for outcome in logits if outcome.answered]
    wrong_answers = [answer for answer in answers if not answer.right]
    return _count_reaching(answers), _count_reaching(wrong_answers)


def _count_reaching(answers: Sequence[Outcome]) -> Integers:
    """For each threshold, the number of answers that score at least that."""
    rising_scores = np.sort([answer.score for answer in answers])
    counts_below = rising_scores.searchsorted(_THRESHOLDS, side="left")
    return len(answers) - counts_below
