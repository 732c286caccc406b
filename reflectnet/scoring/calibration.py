"""Probabilities and thresholds, fitted on questions that neither stage trained on."""

import math
from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from reflectnet.documents.annotation import YesNo
from reflectnet.scoring.nq import Outcome, sweep

Part = Literal["long", "short", "given"]
PARTS: tuple[Part, ...] = get_args(Part)
MIN_ANSWERS = 20
DEFAULT_PRECISION = 0.8
_MIN_OF_EACH = 5  # of yes and of no
_QUANTILES = 50
READING = 2  # raise it with any change to what a model reads of a document, or to which answer it picks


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
    """The confidences of the held-out answers, at even steps from the highest to the lowest."""
    yes_no: tuple[tuple[float, float], ...] = ()
    """Rising logits, each with the precision that held-out answers of yes or no have shown from there up."""

    def confidence(self, logit: float) -> float:
        return float(np.exp(-np.logaddexp(0.0, -(self.slope * logit + self.intercept))))

    def spread_over(self, answers: Sequence[Outcome]) -> "Calibrator":
        steps = 1 - (np.arange(_QUANTILES) + 0.5) / _QUANTILES
        spread = np.quantile([self.confidence(answer.score) for answer in answers], steps)
        return replace(self, spread=tuple(spread.round(4).tolist()))

    def threshold_for(self, precision: float) -> float:
        """The lowest confidence above which held-out answers are right this often, on average.

        Where most are right anyway, that average would let in answers that are surely wrong, and a harder set of files
        has many more of those. So it is at least `precision` cubed, which for 80 % is an even chance.
        """
        means = np.cumsum(self.spread) / np.arange(1, len(self.spread) + 1)
        return max(min([precision, *np.array(self.spread)[means >= precision].tolist()]), precision**3)

    def yes_no_threshold(self, precision: float) -> float:
        """A reader that always says yes is right more often than not, and Platt scaling cannot tell it from skill."""
        return next((self.confidence(logit) for logit, shown in self.yes_no if shown >= precision), math.inf)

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
        return Calibration(self.reading, *(replace(self[part], fitted=False, guarantee=None) for part in PARTS))


def fit(logits: Sequence[Outcome], heuristic: Sequence[Outcome]) -> Calibrator:
    """Fit on held-out answers, scored both ways. Too few, or scores that rank no better than chance, fit nothing."""
    from sklearn.linear_model import LogisticRegression  # a second to import, and prediction has no need of it

    answers = [outcome for outcome in logits if outcome.answered]
    if len(answers) < MIN_ANSWERS or len({outcome.right for outcome in answers}) < 2:
        return Calibrator()
    regression = LogisticRegression().fit([[answer.score] for answer in answers], [answer.right for answer in answers])
    slope, intercept = float(regression.coef_[0, 0]), float(regression.intercept_[0])
    if slope <= 0:
        return Calibrator()
    # An answer raises F1 exactly if its chance is above half of F1. F1 is flat near its best, so the best threshold of
    # a sample wanders far more than this does.
    fitted = Calibrator(True, slope, intercept, sweep(logits).f1 / 2, sweep(heuristic).threshold)
    return fitted.spread_over(answers)


def with_yes_no_apart(calibrator: Calibrator, outcomes: Sequence[Outcome], said: Sequence[YesNo]) -> Calibrator:
    """A yes or no has a stricter threshold of its own, so those that it withholds must not raise the others'."""
    answers = [(each, word) for each, word in zip(outcomes, said, strict=True) if each.answered]
    if len(others := [each for each, word in answers if word == "NONE"]) >= MIN_ANSWERS:
        calibrator = calibrator.spread_over(others)
    shown = shown_precisions([(each, word) for each, word in answers if word != "NONE"])
    return replace(calibrator, yes_no=shown or calibrator.yes_no)


def shown_precisions(said: Sequence[tuple[Outcome, YesNo]]) -> tuple[tuple[float, float], ...]:
    """Each score at which the chance of being right, by Platt scaling of these answers alone, reaches a new height.

    Questions whose answer is yes weigh as much in all as the others, so that always saying one word shows no skill.
    """
    from sklearn.linear_model import LogisticRegression

    answers = [each for each, _ in said]
    is_yes = np.array([each.right == (word == "YES") for each, word in said], int)
    counts = np.bincount(is_yes, minlength=2)
    if len(answers) < MIN_ANSWERS or counts.min() < _MIN_OF_EACH:
        return ()
    scores = np.sort([each.score for each in answers])
    middle = float(np.median(scores))  # one right and one wrong answer there keep a clean record short of certainty
    regression = LogisticRegression().fit(
        [[score] for score in (*(each.score for each in answers), middle, middle)],
        [*(each.right for each in answers), True, False],
        [*(len(answers) / 2 / counts[is_yes]), 1, 1],
    )
    chances = np.floor(100 * regression.predict_proba(scores[:, None])[:, 1]) / 100
    if regression.coef_[0, 0] <= 0:  # the score tells nothing, so all are as good as their mean
        chances[:] = np.floor(100 * chances.mean()) / 100
    _, firsts = np.unique(chances, return_index=True)
    return tuple(zip(scores[firsts].tolist(), chances[firsts].tolist(), strict=True))
