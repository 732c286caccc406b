"""Fitting the screen, which spares the judge the chunks that the small models are sure of either way."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from reflectnet.methods.ranked.judged.screening import Line, Screen

# Chosen by leaving out training corpora, as the furthest that cost no precision and no recall there.
_HOPELESS = 0.12
_SURE = 0.88
# The small models take a fact of the right kind for the one asked for. On SQuAD 2.0's paragraphs, what they were sure
# of had an answer 91 % of the time, but only 72 % where a word of the question was nowhere in the text.
_DOUBTS = ("collection_lacks_terms",)
_INVERSE_DECAY = 0.1
_MIN_SCALE = 0.05


class Row(NamedTuple):
    """A chunk and its best answer, with no judge's features."""

    features: Mapping[str, float]
    chunk_is_right: bool
    answer_is_right: bool | None
    """None if there is no span to learn from."""


def fit_screen(rows: Sequence[Row], names: Sequence[str]) -> Screen:
    with_span = [row for row in rows if row.answer_is_right is not None]
    return Screen(
        chunk=_line(rows, names, [row.chunk_is_right for row in rows]),
        answer=_line(with_span, names, [bool(row.answer_is_right) for row in with_span]),
        hopeless=round(float(logit(_HOPELESS)), 4),
        sure=round(float(logit(_SURE)), 4),
        doubts=_DOUBTS,
    )


def _line(rows: Sequence[Row], names: Sequence[str], is_right: Sequence[bool]) -> Line:
    """It is fitted on standardised features, and given for the features as they are."""
    values = np.array([[row.features[name] for name in names] for row in rows])
    mean = values.mean(0)
    scale = np.maximum(values.std(0), _MIN_SCALE)
    regression = LogisticRegression(C=_INVERSE_DECAY, max_iter=1000).fit((values - mean) / scale, is_right)
    weights = regression.coef_[0] / scale
    bias = float(regression.intercept_[0] - weights @ mean)
    return Line(dict(zip(names, weights.round(5).tolist(), strict=True)), round(bias, 5))
