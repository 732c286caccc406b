"""Where the pretrained companions run, and in what numbers."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple, Protocol, TypeVar

import torch

from reflectnet.config import Dtype, Precision
from reflectnet.errors import UserError
from reflectnet.models.network import Parts
from reflectnet.models.pretrained import unobtrusively
from reflectnet.models.sources import Source, identity
from reflectnet.system import hardware

Item = TypeVar("Item")
Result = TypeVar("Result")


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

    def load(self, title: str, source: Source, build: BuildCompanion, is_large: bool = False) -> Parts:
        """A large graph spreads each text over the cores. A small one gains nothing by that: use `map`."""
        if self.is_int8:
            from reflectnet.models.graphs.cache import converted

            thread_count = torch.get_num_threads() if is_large else 1
            return converted(title, identity(source), partial(build, source, torch.float32), thread_count)
        with unobtrusively():
            parts = build(source, hardware.TYPES[self.precision])
        for network in parts.networks.values():
            network.to(self.device)
        return parts

    def map(self, read: Callable[[Item], Result], batches: Iterable[Item]) -> Iterator[Result]:
        """In order. Small graphs read a batch on each core at once; torch spreads each batch over the cores itself."""
        if not self.is_int8:
            yield from map(read, batches)
            return
        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            yield from pool.map(read, batches)

    def batch_limit(self, limit: int) -> int:
        """A graph must see no padding, which would change how its numbers are rounded."""
        return 1 if self.is_int8 else limit

    def autocast(self) -> torch.autocast:
        return hardware.autocast(self.device, self.precision)
