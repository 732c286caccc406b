"""Whether a confidence of 0.9 is right nine times in ten."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reflectnet.scoring.nq import Outcome

_BINS = 10
_SIMULATIONS = 1000


class Bin(NamedTuple):
    confidence: float
    """The mean of its answers'."""
    right: float
    """The share of them that is right."""
    answers: int


class CalibrationError(NamedTuple):
    error: float
    """The expected calibration error: the mean gap between a bin's confidence and its share of right answers."""
    by_chance: float
    """What it would stay below 19 times in 20, were the confidences true probabilities."""


def reliability(outcomes: Sequence[Outcome]) -> list[Bin]:
    """The points of a reliability diagram, in ten bins of equally many answers."""
    confidences, right = _least_confident_first(outcomes)
    return [
        Bin(confidence=float(confidences[members].mean()), right=float(right[members].mean()), answers=len(members))
        for members in _bins(len(confidences))
    ]


def calibration_error(outcomes: Sequence[Outcome]) -> CalibrationError:
    confidences, right = _least_confident_first(outcomes)
    answer_count = len(confidences)
    bins = _bins(answer_count)

    def error(is_right: NDArray[np.bool_]) -> float:
        gaps = [abs((is_right[members] - confidences[members]).sum()) for members in bins]
        return float(sum(gaps) / max(answer_count, 1))

    # In each simulation, an answer is right with exactly the probability that it claims.
    random = np.random.default_rng(0)
    simulated = [error(random.random(answer_count) < confidences) for _ in range(_SIMULATIONS)]
    return CalibrationError(error(right), by_chance=float(np.percentile(simulated, 95)))


def _least_confident_first(outcomes: Sequence[Outcome]) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """The answers' confidences, and whether each is right."""
    answers = sorted((outcome for outcome in outcomes if outcome.answered), key=lambda outcome: outcome.score)
    confidences = np.array([answer.score for answer in answers])
    right = np.array([answer.right for answer in answers], dtype=bool)
    return confidences, right


def _bins(answer_count: int) -> list[NDArray[np.int64]]:
    """The indices in each bin. With few answers, the empty bins are left out."""
    return [members for members in np.array_split(np.arange(answer_count), _BINS) if len(members)]
