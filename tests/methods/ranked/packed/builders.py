"""Untrained models of the ranked method."""

import torch

from reflectnet.config import ReflectionConfig
from reflectnet.methods.base import Scored
from reflectnet.methods.runner import Runner
from reflectnet.models.checker import Checker
from reflectnet.models.model import Companion
from reflectnet.models.pretrained import Source
from reflectnet.models.reflection import ReflectionModel
from reflectnet.reading.predictor import Predictor
from tests.builders import CPU, untrained_model


def choosing_model(encoder, ranker=None, checker=None, length=64, without=(), **settings):
    """By default its reflection chooses among four candidates, and any checker has adapters."""
    model = untrained_model(encoder, length=length)
    model.method = "ranked"
    model.settings = {"candidates": 4, "checker_rank": 2} | settings
    shape = Predictor(model, CPU).method.reflection_shape(ReflectionConfig(hidden_size=8, without=list(without)))
    model.reflection = ReflectionModel(model.mrc.encoder, shape).eval()
    if ranker:
        model.companions["ranker"] = Companion(Source(str(ranker)))
    if checker:
        source = Source(str(checker))
        weights = Checker(source, model.settings["checker_rank"]).tuned()
        model.companions["checker"] = Companion(
            source, {name: 0.1 * torch.randn_like(w) for name, w in weights.items()}
        )
    return model


def judge(monkeypatch, logit):
    """Reflection gives each candidate `logit(candidate)`. Returns the list of all that it is shown."""
    shown = []

    def score(_, shortlists, scorer=None):
        shown.extend(candidate for shortlist in shortlists for candidate in shortlist)
        return [[Scored.from_outputs(each, [logit(each)] * 2) for each in shortlist] for shortlist in shortlists]

    monkeypatch.setattr(Runner, "score", score)
    return shown
