"""Moving a calibration towards a user's labels. The old one is the prior, so a few labels move it only a little."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from reflectnet.reading.calibrating import Answered
from reflectnet.scoring.calibration import Calibrator
from reflectnet.scoring.nq import Outcome

_PRIOR = 0.75, 0.3  # standard deviations, of the shift in log-odds and of the logarithm of the slope's factor
_VAGUE_PRIOR = 3.0, 1.0  # for a model that was never calibrated


def moved(old: Calibrator, outcomes: Sequence[Outcome], with_slope: bool, caution: float = 0.0) -> Calibrator:
    """The likeliest slope and intercept, given the prior. The slope stays positive, so no answer changes.

    The intercept is then lowered by `caution` times its standard error.
    """
    answers = [outcome for outcome in outcomes if outcome.answered]
    if not answers:
        return old
    logits = np.array([answer.score for answer in answers])
    right = np.array([answer.right for answer in answers])
    deviations = np.array(_PRIOR if old.fitted else _VAGUE_PRIOR)
    if old.fitted and not with_slope:
        deviations[1] = 0

    def line(steps: NDArray[np.float64]) -> tuple[float, float]:
        """The slope and the intercept, from how far each has moved in standard deviations of the prior."""
        shift, log_factor = steps * deviations
        return float(old.slope * np.exp(log_factor)), float(old.intercept * np.exp(log_factor) + shift)

    def loss(steps: NDArray[np.float64]) -> float:
        odds = np.polyval(line(steps), logits)
        return float((np.logaddexp(0, odds) - right * odds).sum() + steps @ steps / 2)

    slope, intercept = line(minimize(loss, np.zeros(2), method="L-BFGS-B", bounds=[(-10, 10)] * 2).x)
    chances = expit(slope * logits + intercept)
    curvature = (chances * (1 - chances)).sum() + deviations[0] ** -2  # of the loss, in the intercept
    intercept -= caution * float(curvature**-0.5)
    return replace(old, fitted=True, slope=slope, intercept=intercept).spread_over(answers)


def logit_shift(old: Sequence[Answered], new: Sequence[Answered], given_count: int) -> float:
    """How far a threshold on the logit must rise to let as many of the new answers through as it did of the old."""

    def last_given(answers: Sequence[Answered]) -> float:
        falling = sorted((answered.best.given for answered in answers if answered.best), reverse=True)
        return falling[max(given_count - 1, 0)] if falling else 0.0

    return last_given(new) - last_given(old)


def shifted(old: Calibrator, shift: float) -> Calibrator:
    """It treats a logit that is higher by `shift` as the old one treated the logit itself."""
    yes_no = tuple((logit + shift, chance) for logit, chance in old.yes_no)
    return replace(old, intercept=old.intercept - old.slope * shift, yes_no=yes_no)
