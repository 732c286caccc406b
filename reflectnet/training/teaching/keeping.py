"""Putting what was taught into a model, with no claim left standing that it has made untrue."""

from collections.abc import Collection
from typing import cast

import numpy as np
from msgspec.structs import replace

from reflectnet.config import SPEEDS
from reflectnet.models.model import Model
from reflectnet.models.reflection import ReflectionModel
from reflectnet.reading.calibrating import Labelled
from reflectnet.training.teaching.threshold import shifted
from reflectnet.training.teaching.trials import Trial


def keep(model: Model, trial: Trial, questions: Collection[Labelled]) -> None:
    """`model` is the one that was taught, loaded afresh."""
    if trial.step == "before":
        return
    # A speed that borrows a calibration gets its own copy, and so does not move with its lender.
    calibrations = {speed: model.calibration(speed) for speed in SPEEDS}
    given = trial.variant.calibration.given
    if trial.step == "scorer":  # the logits have changed, and every fit and guarantee was on them
        cast(ReflectionModel, model.reflection).scorer.load_state_dict(trial.variant.scorer.state_dict())
        given = replace(given, guarantee=None)
        calibrations = {
            speed: replace(old, given=shifted(old.given, trial.logit_shifts[speed])).borrowed()
            for speed, old in calibrations.items()
        }
    model.speed = trial.variant.effort.speed
    model.calibrations = calibrations | {model.speed: replace(calibrations[model.speed], given=given)}
    model.seen = np.union1d(model.seen, np.array([question.key for question in questions], np.int64))
