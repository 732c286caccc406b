"""Batches with next to no padding, each built while the device is busy with the one before."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from accelerate import Accelerator
from accelerate.utils import recursively_apply

from reflectnet.documents.document import Integers
from reflectnet.models.batch import build_ahead, pinned

_SORTED_BATCHES = 50  # lengths are sorted within this many batches: little padding, and still well shuffled


class Share(NamedTuple):
    """One process's part of a batch."""

    micro_batches: list[Any]
    """Each as the task's `tensors` built it."""
    weight: float
    """What each window's loss is multiplied by, so that the sum over all processes is the batch's mean."""
    lengths: list[int]
    """Of this process's windows."""


def like_length_batches(rows: Integers, size: int, random: np.random.Generator) -> list[Integers]:
    """Batches of windows of similar length, in random order. The last column of `rows` is the length."""
    rows = random.permutation(rows)
    group_size = size * _SORTED_BATCHES
    for start in range(0, len(rows), group_size):
        group = rows[start : start + group_size]  # a view, so this sorts `rows` itself
        longest_first = np.argsort(-group[:, -1], kind="stable")
        group[:] = group[longest_first]
    batch_starts = random.permutation(np.arange(0, len(rows), size))
    return [rows[start : start + size] for start in batch_starts]


def load_ahead(
    tensors: Callable[[Integers], Any], batches: Iterable[Integers], accelerator: Accelerator, micro_batch: int
) -> Iterator[Share]:
    """This process's share of each batch."""
    return build_ahead(lambda batch: _build_share(tensors, batch, accelerator, micro_batch), batches)


def _build_share(
    tensors: Callable[[Integers], Any], batch: Integers, accelerator: Accelerator, micro_batch: int
) -> Share:
    rows = batch[accelerator.process_index :: accelerator.num_processes]
    lengths = rows[:, -1].tolist()
    weight = 1 / len(batch)
    if len(rows) == 0:
        # Every process must join the exchange of gradients, so this one works on a window that counts for nothing.
        rows = batch[:1]
        weight = 0.0
    micro_batches = [tensors(rows[start : start + micro_batch]) for start in range(0, len(rows), micro_batch)]
    return Share(recursively_apply(pinned, micro_batches, accelerator.device), weight, lengths)
