"""Whether a confidence of 0.9 is right nine times in ten."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reflectnet.scoring.nq import Outcome


class Bin(NamedTuple):
    confidence: float
    right: float
    answers: int


def reliability(outcomes: Sequence[Outcome]) -> list[Bin]:
    """Mean confidence beside the share that is right, in ten bins of equally many answers."""
    scores, right = _ranked(outcomes)
    return [Bin(float(scores[part].mean()), float(right[part].mean()), len(part)) for part in _bins(len(scores))]


def calibration_error(outcomes: Sequence[Outcome]) -> tuple[float, float]:
    """The expected calibration error, and the 95th percentile of what true probabilities would show by chance."""
    scores, right = _ranked(outcomes)
    bins, random = _bins(len(scores)), np.random.default_rng(0)

    def error(labels: NDArray[np.bool_]) -> float:
        return float(sum(abs((labels[part] - scores[part]).sum()) for part in bins) / max(len(scores), 1))

    return error(right), float(np.percentile([error(random.random(len(scores)) < scores) for _ in range(1000)], 95))


def _ranked(outcomes: Sequence[Outcome]) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    answers = sorted((outcome for outcome in outcomes if outcome.answered), key=lambda outcome: outcome.score)
    return np.array([answer.score for answer in answers]), np.array([answer.right for answer in answers], dtype=bool)


def _bins(answers: int) -> list[NDArray[np.int64]]:
    return [part for part in np.array_split(np.arange(answers), 10) if len(part)]
