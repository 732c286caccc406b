"""Probabilities and thresholds, fitted on questions that neither stage trained on.

Platt scaling turns a logit into a confidence. The held-out answers' confidences then tell which threshold gives a
wanted precision. A model's manifest stores these structs under their field names.
"""

import math
from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from reflectnet.documents.annotation import YesNo
from reflectnet.scoring.nq import Outcome, sweep

Part = Literal["long", "short", "given"]
PARTS: tuple[Part, ...] = get_args(Part)
MIN_ANSWERS = 20
"""With fewer held-out answers, nothing is fitted."""
DEFAULT_PRECISION = 0.8
READING = 4
"""The version of the way of reading. Raise it with any change to what a model reads, or to which answer it picks."""
_MIN_YES_AND_NO = 5  # questions whose answer is yes, and as many whose answer is no
_QUANTILES = 50


class Guarantee(Struct, frozen=True):
    """At this logit or above, precision is at least `precision`, with probability 1 - `delta`."""

    precision: float
    delta: float
    logit: float


class Calibrator(Struct, frozen=True):
    """Platt scaling of a reflection logit. The slope is positive, so the order of answers is kept."""

    fitted: bool = False
    slope: float = 1.0
    intercept: float = 0.0
    threshold: float = 0.5
    """The confidence with the best expected F1."""
    heuristic_threshold: float = 0.0
    """The heuristic score with the best F1."""
    guarantee: Guarantee | None = None
    spread: tuple[float, ...] = ()
    """Evenly spaced quantiles of the held-out answers' confidences, from the highest to the lowest."""
    yes_no: tuple[tuple[float, float], ...] = ()
    """Rising logits, each with the chance that a held-out yes or no with at least that logit is right."""

    def confidence(self, logit: float) -> float:
        log_odds = self.slope * logit + self.intercept
        # The sigmoid, in a form that cannot overflow.
        return float(np.exp(-np.logaddexp(0.0, -log_odds)))

    def spread_over(self, answers: Sequence[Outcome]) -> "Calibrator":
        """With the `spread` of these answers."""
        confidences = [self.confidence(answer.score) for answer in answers]
        # The middle of each fiftieth: 0.99, 0.97, ... 0.01.
        levels = 1 - (np.arange(_QUANTILES) + 0.5) / _QUANTILES
        quantiles = np.quantile(confidences, levels).round(4)
        return replace(self, spread=tuple(quantiles.tolist()))

    def threshold_for(self, precision: float) -> float:
        """The lowest confidence above which held-out answers are right this often, on average."""
        confidences = np.array(self.spread)
        # The expected precision at a threshold is the mean confidence of the answers that reach it.
        expected_precisions = confidences.cumsum() / np.arange(1, len(confidences) + 1)
        # `precision` itself always does, since every answer that reaches it is at least that likely to be right.
        threshold = float(confidences[expected_precisions >= precision].min(initial=precision))
        # Where most are right anyway, the average would let in answers that are surely wrong, and harder files have
        # many more of those. For a precision of 0.8, this floor is an even chance.
        floor = precision**3
        return max(threshold, floor)

    def yes_no_threshold(self, precision: float) -> float:
        """The confidence that a yes or no needs. Infinite if held-out ones were never right that often.

        A reader that always says yes is right more often than not, and Platt scaling cannot tell that from skill.
        """
        for logit, chance in self.yes_no:
            if chance >= precision:
                return self.confidence(logit)
        return math.inf

    @property
    def guaranteed_threshold(self) -> float:
        return self.confidence(self.guarantee.logit) if self.guarantee else math.inf


class Calibration(Struct, frozen=True):
    reading: int = READING
    """The way of reading that it was fitted under. A guarantee holds under no other."""
    long: Calibrator = Calibrator()
    short: Calibrator = Calibrator()
    given: Calibrator = Calibrator()
    """Of the answer as `ask` gives it: the short answer if there is one, or else the long."""

    def __getitem__(self, part: Part) -> Calibrator:
        return {"long": self.long, "short": self.short, "given": self.given}[part]

    def borrowed(self) -> "Calibration":
        """For answers that it was not fitted on: the same numbers, but no claims."""
        return replace(self, **{part: replace(self[part], fitted=False, guarantee=None) for part in PARTS})


def fit(logits: Sequence[Outcome], heuristic: Sequence[Outcome]) -> Calibrator:
    """Fit on held-out outcomes, scored by their logits and by the heuristic.

    Too few answers, or logits that rank them no better than chance, fit nothing.
    """
    answers = [outcome for outcome in logits if outcome.answered]
    scores = [answer.score for answer in answers]
    right = [answer.right for answer in answers]
    if len(answers) < MIN_ANSWERS or all(right) or not any(right):
        return Calibrator()
    platt = _platt_scaling(scores, right)
    if platt.slope <= 0:
        return Calibrator()
    # An answer raises F1 exactly if its chance is above half of F1. F1 is flat near its best, so the best threshold of
    # a sample wanders far more than this does.
    threshold = sweep(logits).f1 / 2
    calibrator = replace(platt, fitted=True, threshold=threshold, heuristic_threshold=sweep(heuristic).threshold)
    return calibrator.spread_over(answers)


def with_yes_no_apart(
    calibrator: Calibrator, outcomes: Sequence[Outcome], said: Sequence[YesNo], balanced: bool = True
) -> Calibrator:
    """Give answers of yes or no a threshold of their own. `said` tells, for each outcome, whether it is one.

    That threshold is stricter, so they leave the `spread`: those that it withholds must not raise the others'.
    """
    answers = [(outcome, word) for outcome, word in zip(outcomes, said, strict=True) if outcome.answered]
    quoted_answers = [outcome for outcome, word in answers if word == "NONE"]
    yes_no_answers = [(outcome, word) for outcome, word in answers if word != "NONE"]
    if len(quoted_answers) >= MIN_ANSWERS:
        calibrator = calibrator.spread_over(quoted_answers)
    return replace(calibrator, yes_no=shown_precisions(yes_no_answers, balanced) or calibrator.yes_no)


def shown_precisions(said: Sequence[tuple[Outcome, YesNo]], balanced: bool = True) -> tuple[tuple[float, float], ...]:
    """`Calibrator.yes_no`, by Platt scaling of these answers of yes or no alone. Empty if they are too few.

    If `balanced`, questions whose answer is yes weigh as much in all as the others, so that always saying one word
    shows no skill. That is not for a reader that has already kept its unsure ones back: few of the rest are wrong.
    """
    logits = [outcome.score for outcome, _ in said]
    right = [outcome.right for outcome, _ in said]
    # The true answer is yes where a yes is right, and is taken to be yes where a no is wrong.
    truth_is_yes = [outcome.right == (word == "YES") for outcome, word in said]
    yes_count = sum(truth_is_yes)
    no_count = len(said) - yes_count
    if len(said) < MIN_ANSWERS or (balanced and min(yes_count, no_count) < _MIN_YES_AND_NO):
        return ()
    weights = [len(said) / 2 / (yes_count if is_yes else no_count) if balanced else 1.0 for is_yes in truth_is_yes]

    # One right and one wrong answer are added at the median, to keep a clean record short of certainty.
    median = float(np.median(logits))
    platt = _platt_scaling([*logits, median, median], [*right, True, False], [*weights, 1.0, 1.0])

    rising_logits = np.sort(logits)
    chances = _down_to_hundredths(np.array([platt.confidence(logit) for logit in rising_logits]))
    if platt.slope <= 0:  # the logit tells nothing, so all are as good as their mean
        chances = _down_to_hundredths(np.full_like(chances, chances.mean()))
    # Only the lowest logit that reaches each chance is kept.
    distinct_chances, first_indices = np.unique(chances, return_index=True)
    return tuple(zip(rising_logits[first_indices].tolist(), distinct_chances.tolist(), strict=True))


def _platt_scaling(
    logits: Sequence[float], right: Sequence[bool], weights: Sequence[float] | None = None
) -> Calibrator:
    """Only the slope and the intercept, from a logistic regression of `right` on the logits."""
    from sklearn.linear_model import LogisticRegression  # a second to import, and prediction has no need of it

    regression = LogisticRegression().fit([[logit] for logit in logits], right, sample_weight=weights)
    return Calibrator(slope=float(regression.coef_[0, 0]), intercept=float(regression.intercept_[0]))


def _down_to_hundredths(chances: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.floor(100 * chances) / 100
