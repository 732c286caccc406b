"""95 % bootstrap intervals over questions. The best threshold is found afresh in each resample."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reflectnet.datasets.example import Prediction
from reflectnet.documents.annotation import Annotation
from reflectnet.scoring import nq

RESAMPLES = 2000
PERCENTILES = (2.5, 97.5)


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


Estimates = dict[str, dict[str, Estimate]]
"""By "long" or "short", then by figure."""
_Samples = NDArray[np.float64]
"""(1 + resamples,): one figure on the questions as they are, and then on each resample."""


class Resampled:
    """One system's figures on the questions and on resamples of them, which are the same for every system."""

    def __init__(self, gold: Mapping[str, Sequence[Annotation]], predictions: Sequence[Prediction]) -> None:
        prediction_by_id = {prediction.id: prediction for prediction in predictions}
        long, short = nq.outcomes(gold, [prediction_by_id[question_id] for question_id in sorted(gold)])
        self._samples = {"long": _resample(long), "short": _resample(short)}

    def estimates(self, minus: "Resampled | None" = None) -> Estimates:
        """The figures, or their paired differences from another system's."""
        estimates: Estimates = {"long": {}, "short": {}}
        for kind, figures in self._samples.items():
            for name, samples in figures.items():
                baseline = minus._samples[kind][name] if minus else 0
                estimates[kind][name] = _estimate(samples - baseline)
        return estimates


def recall_at(precision: float, outcomes: Sequence[nq.Outcome], minus: Sequence[nq.Outcome] = ()) -> Estimate:
    """The highest recall at this precision, or its paired difference from another system's on the same questions."""
    name = _recall_name(precision)
    baseline = _resample(minus, [precision])[name] if minus else 0
    return _estimate(_resample(outcomes, [precision])[name] - baseline)


def question_weights(question_count: int) -> Iterator[NDArray[np.int64]]:
    """How often each question counts: first once each, then as drawn with replacement for each resample.

    The seed is fixed, so two systems get the same resamples, and their differences are paired.
    """
    yield np.ones(question_count, np.int64)
    random = np.random.default_rng(0)
    for _ in range(RESAMPLES):
        drawn = random.integers(question_count, size=question_count)
        yield np.bincount(drawn, minlength=question_count)


def _resample(outcomes: Sequence[nq.Outcome], precisions: Sequence[float] = nq.PRECISIONS) -> dict[str, _Samples]:
    """`nq.sweep`'s best F1 and recalls at fixed precisions, in arrays, since it is done for every resample."""
    scores = np.array([outcome.score for outcome in outcomes], dtype=float)
    best_first = np.argsort(-scores, kind="stable")
    ranked = [outcomes[index] for index in best_first]
    answerable = np.array([outcome.answerable for outcome in ranked], dtype=float)
    answered = np.array([outcome.answered for outcome in ranked], dtype=float)
    right = np.array([outcome.right for outcome in ranked], dtype=float)
    # A threshold cannot part equal scores, so the curve has a point only at the last of each run of them.
    ranked_scores = scores[best_first]
    last_of_tie = np.append(ranked_scores[1:] != ranked_scores[:-1], True)

    f1s = []
    recalls: dict[float, list[float]] = {target: [] for target in precisions}
    for weights in question_weights(len(outcomes)):
        ranked_weights = weights[best_first]
        right_counts = (ranked_weights * right).cumsum()[last_of_tie]  # (thresholds,)
        answered_counts = (ranked_weights * answered).cumsum()[last_of_tie]
        answerable_count = max(float(ranked_weights @ answerable), 1)
        precision = right_counts / answered_counts.clip(min=1)
        recall = right_counts / answerable_count
        f1 = 2 * right_counts / (answered_counts + answerable_count)
        f1s.append(f1.max())
        for target in precisions:
            recalls[target].append(recall[precision >= target].max(initial=0))
    return {"f1": np.array(f1s)} | {_recall_name(target): np.array(recalls[target]) for target in precisions}


def _recall_name(precision: float) -> str:
    return f"recall_at_precision_{precision}"


def _estimate(samples: _Samples) -> Estimate:
    low, high = np.percentile(samples[1:], PERCENTILES).tolist()
    return Estimate(float(samples[0]), low, high)
