"""A model that is ready to answer: on a device, with its method, at a speed."""

from os import PathLike
from pathlib import Path
from typing import Any, cast

import torch

from reflectnet.config import Dtype, Speed
from reflectnet.methods.base import Trainable
from reflectnet.methods.effort import EFFORTS
from reflectnet.methods.registry import module_of
from reflectnet.methods.runner import Runner
from reflectnet.models.model import Model, read_manifest, where_is
from reflectnet.models.pretrained import unobtrusively
from reflectnet.models.runtime import Runtime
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
        """A `frozen` model answers faster, but can no longer be trained or saved. Only `load` gives one in int8."""
        self.model = model
        self.effort = EFFORTS[speed or model.speed]
        runtime = Runtime.of(device or hardware.best_device(), precision)
        self.runner = Runner(model, runtime, batch_size, frozen)
        self.method = module_of(model.method).load(self.runner)

    @classmethod
    def load(
        cls,
        name: str | PathLike[str] | None,
        device: torch.device | None = None,
        batch_size: int = 32,
        dtype: Dtype = "auto",
        speed: Speed | None = None,
    ) -> "Predictor":
        """A model that only answers: the package's own, a model folder, or a question-answering checkpoint."""
        device = device or hardware.best_device()
        place = where_is(name)
        prefers_int8 = isinstance(place, Path) and read_manifest(place).prefers_int8
        with unobtrusively():
            if Runtime.of(device, dtype, prefers_int8).is_int8:
                from reflectnet.models.converted import load_converted

                return cls(load_converted(place), device, batch_size, "int8", speed, frozen=True)
            return cls(Model.named(name), device, batch_size, dtype, speed, frozen=True)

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
