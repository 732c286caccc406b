"""Putting what was taught into a model, with no claim left standing that it has made untrue."""

from collections.abc import Collection
from typing import cast

import numpy as np
from msgspec.structs import replace

from reflectnet.models.model import Model
from reflectnet.models.reflection import ReflectionModel
from reflectnet.reading.calibrating import Labelled
from reflectnet.training.teaching.trials import Trial


def keep(model: Model, trial: Trial, questions: Collection[Labelled]) -> None:
    """`model` is the one that was taught, loaded afresh."""
    if trial.step == "before":
        return
    speed = trial.variant.predictor.speed
    calibration = model.calibration(speed)
    given = trial.variant.calibration.given
    if trial.step == "scorer":  # the logits have changed, and every fit and guarantee was on them
        cast(ReflectionModel, model.reflection).scorer.load_state_dict(trial.variant.scorer.state_dict())
        calibration = calibration.borrowed()
        given = replace(given, guarantee=None)
        model.calibrations = {name: replace(old, given=given).borrowed() for name, old in model.calibrations.items()}
    model.calibrations[speed] = replace(calibration, given=given)
    model.speed = speed
    model.seen = np.union1d(model.seen, np.array([question.key for question in questions], np.int64))
