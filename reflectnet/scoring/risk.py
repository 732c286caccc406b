"""Figures that compare confidences on the same answers. Each uses every answer, so it is less noisy than R@P."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from reflectnet.scoring.intervals import PERCENTILES, Estimate, question_weights
from reflectnet.scoring.nq import Outcome

Samples = NDArray[np.float64]
"""(1 + resamples,): a figure on the answers as they are, and then on each resample. Differences are paired."""

_LEAST_PROBABILITY = 1e-7


def log_loss(answers: Sequence[Outcome]) -> Samples:
    """The mean of -log(the probability given to what happened). Scores must be probabilities."""
    probabilities = np.array([answer.score if answer.right else 1 - answer.score for answer in answers])
    return _means(-np.log(probabilities.clip(min=_LEAST_PROBABILITY)))


def area_under_risk_coverage(answers: Sequence[Outcome]) -> Samples:
    """The share of wrong answers among the k most confident, averaged over k. Tied scores enter together."""
    scores = np.array([answer.score for answer in answers])
    is_wrong = np.array([not answer.right for answer in answers])
    _, thresholds = np.unique(-scores, return_inverse=True)  # each answer's threshold, numbered from the strictest
    areas = []
    for weights in question_weights(len(answers)):
        entering = np.bincount(thresholds, weights)
        risks = np.bincount(thresholds, weights * is_wrong).cumsum() / entering.cumsum().clip(min=1)
        areas.append(risks @ entering / len(answers))
    return np.array(areas)


def share_preferred(margins: Sequence[float]) -> Samples:
    """How often a margin is above zero. A tie counts as a half."""
    return _means((np.sign(margins) + 1) / 2)


def estimate(samples: Samples) -> Estimate:
    low, high = np.percentile(samples[1:], PERCENTILES).tolist()
    return Estimate(float(samples[0]), low, high)


def _means(values: NDArray[np.float64]) -> Samples:
    return np.array([weights @ values / len(values) for weights in question_weights(len(values))])
