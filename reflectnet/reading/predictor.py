"""A model that is ready to answer: on a device, with its method, at a speed."""

from typing import Any, cast

import torch

from reflectnet.config import Dtype, Speed
from reflectnet.methods.base import Trainable
from reflectnet.methods.effort import EFFORTS
from reflectnet.methods.registry import module_of
from reflectnet.methods.runner import Runner
from reflectnet.models.model import Model
from reflectnet.scoring.calibration import Calibration
from reflectnet.system import hardware


class Predictor:
    def __init__(
        self,
        model: Model,
        device: torch.device | None = None,
        batch_size: int = 32,
        precision: Dtype = "auto",
        speed: Speed | None = None,
        frozen: bool = False,
    ) -> None:
        """A `frozen` model answers faster, but can no longer be trained or saved."""
        self.model = model
        self.effort = EFFORTS[speed or model.speed]
        self.runner = Runner(model, device or hardware.best_device(), batch_size, precision, frozen)
        self.method = module_of(model.method).load(self.runner)

    @property
    def speed(self) -> Speed:
        return self.effort.speed

    @property
    def calibration(self) -> Calibration:
        return self.model.calibration(self.speed)

    @property
    def trainable(self) -> Trainable[Any]:
        """The method of a model that a run has configured."""
        return cast(Trainable[Any], self.method)
