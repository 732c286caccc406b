"""Where the pretrained companions run, and in what numbers."""

from functools import partial
from typing import NamedTuple, Protocol

import torch

from reflectnet.config import Dtype, Precision
from reflectnet.errors import UserError
from reflectnet.models.network import Parts
from reflectnet.models.pretrained import unobtrusively
from reflectnet.models.sources import Source, identity
from reflectnet.system import hardware


class BuildCompanion(Protocol):
    def __call__(self, source: Source, dtype: torch.dtype) -> Parts:
        """Its networks in torch, to be run in `dtype`."""


class Runtime(NamedTuple):
    device: torch.device = hardware.CPU
    precision: Precision = "fp32"
    """Of what torch computes."""
    is_int8: bool = False
    """Whether networks run as converted graphs."""

    @classmethod
    def of(cls, device: torch.device, dtype: Dtype, prefers_int8: bool = False) -> "Runtime":
        if dtype == "int8" and device.type != "cpu":
            raise UserError("int8 runs only on a CPU. Leave the dtype at auto, or name the device cpu")
        if dtype == "int8" or (dtype == "auto" and prefers_int8 and device.type == "cpu"):
            return cls(device, is_int8=True)
        return cls(device, hardware.resolve_precision(dtype, device))

    def load(self, title: str, source: Source, build: BuildCompanion) -> Parts:
        if self.is_int8:
            from reflectnet.models.graphs.cache import converted

            return converted(title, identity(source), partial(build, source, torch.float32))
        with unobtrusively():
            parts = build(source, hardware.TYPES[self.precision])
        for network in parts.networks.values():
            network.to(self.device)
        return parts

    def batch_limit(self, limit: int) -> int:
        """A graph must see no padding, which would change how its numbers are rounded."""
        return 1 if self.is_int8 else limit

    def autocast(self) -> torch.autocast:
        return hardware.autocast(self.device, self.precision)
