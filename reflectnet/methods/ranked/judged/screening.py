"""Screening: before the judge reads anything, the small models' evidence says which chunks are worth its time.

The screen is a model's setting and no part of its scorer, so neither calibrating nor teaching changes what is read.
"""

from collections.abc import Mapping

import msgspec
from msgspec import Struct

from reflectnet.errors import UserError
from reflectnet.models.model import Model


class Line(Struct, frozen=True):
    """A logistic regression on named features."""

    weights: dict[str, float]
    bias: float

    def logit(self, features: Mapping[str, float]) -> float:
        return self.bias + sum(weight * features[name] for name, weight in self.weights.items())


class Screened(Struct, frozen=True):
    """What is left to do for one chunk."""

    logit: float
    """That it answers the question."""
    is_hopeless: bool
    is_sure: bool
    is_answer_sure: bool
    """Whether its best short answer needs no check."""


class Screen(Struct, frozen=True):
    chunk: Line
    answer: Line
    """That the chunk's best short answer is right."""
    hopeless: float
    """This and the next are logits. The judge reads only the chunks that lie between them."""
    sure: float
    doubts: tuple[str, ...] = ()
    """It is never sure where one of these features is above zero."""

    def __call__(self, features: Mapping[str, float]) -> Screened:
        """`features` are those of a chunk and of its best answer."""
        logit = self.chunk.logit(features)
        is_sure = logit >= self.sure and not any(features[name] > 0 for name in self.doubts)
        return Screened(logit, logit < self.hopeless, is_sure, is_sure and self.answer.logit(features) >= self.sure)


def screen_of(model: Model) -> Screen | None:
    try:
        return msgspec.convert(model.settings.get("screen"), Screen | None)
    except msgspec.ValidationError as error:
        raise UserError(f"The model's settings are damaged: {error}") from error
