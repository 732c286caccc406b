"""Windows as padded tensors."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import groupby
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from reflectnet.documents.document import Integers
from reflectnet.windows.labels import CLS
from reflectnet.windows.slicing import NO_PASSAGE, Window

Key = TypeVar("Key")
Built = TypeVar("Built")
_UNUSED = torch.empty(0)


class Batch(NamedTuple):
    """Each field is (batch, tokens). The first three are the encoder's input. Only the MRC model needs the others."""

    ids: Tensor
    segments: Tensor
    attention: Tensor
    """1 for a real token, and 0 for padding."""
    pointable: Tensor = _UNUSED
    """Where the span head may point: at [CLS] and the document."""
    passage: Tensor = _UNUSED
    """This and the rest are the fields of `Window` that have the same names."""
    whole: Tensor = _UNUSED
    can_start: Tensor = _UNUSED
    can_end: Tensor = _UNUSED

    @classmethod
    def of(cls, ids: Sequence[Integers], segments: Sequence[Integers], padding: int, device: torch.device) -> "Batch":
        """A batch that has only the encoder's input."""
        return cls(
            ids=pad(ids, padding, device),
            segments=pad(segments, 0, device),
            attention=pad([np.ones_like(row) for row in ids], 0, device),
        )


def in_batches(lengths: Mapping[Key, int], size: int, device: torch.device) -> Iterator[list[Key]]:
    """The keys in batches of up to `size`, the longest first.

    On a CPU, a batch holds only equal lengths: full batches gain nothing there, and padding alters the rounding.
    """
    longest_first = sorted(lengths, key=lambda key: -lengths[key])
    if device.type == "cpu":
        groups = [list(keys) for _, keys in groupby(longest_first, lambda key: lengths[key])]
    else:
        groups = [longest_first]
    for group in groups:
        for start in range(0, len(group), size):
            yield group[start : start + size]


def build_ahead(build: Callable[[Key], Built], keys: Iterable[Key]) -> Iterator[Built]:
    """Like `map`, but a thread builds the next batch while the caller keeps the device busy with this one.

    A `DataLoader` builds ahead only in worker processes, and each of those would need a copy of all the sources.
    """
    with ThreadPoolExecutor(1) as thread:
        current: Future[Built] | None = None
        for key in keys:
            upcoming = thread.submit(build, key)
            if current:
                yield current.result()
            current = upcoming
        if current:
            yield current.result()


def pinned(tensor: Tensor, device: torch.device) -> Tensor:
    """From pinned memory, a copy to the GPU does not hold up the process."""
    if device.type != "cuda":
        return tensor
    with torch.cuda.device(device):  # a new thread would take memory on the first GPU
        return tensor.pin_memory()


def pad(rows: Sequence[NDArray[Any]], value: int, device: torch.device) -> Tensor:
    """(rows, longest row), with `value` after the end of each shorter row."""
    longest = max(len(row) for row in rows)
    padded = np.full((len(rows), longest), value, dtype=rows[0].dtype)
    for index, row in enumerate(rows):
        padded[index, : len(row)] = row
    return torch.from_numpy(padded).to(device)


def collate(windows: Sequence[Window], padding: int, device: torch.device) -> Batch:
    """A batch with every field. `padding` is the id of the padding token."""
    inputs = Batch.of([window.ids for window in windows], [window.segments for window in windows], padding, device)
    return inputs._replace(
        pointable=pad([_pointable(window) for window in windows], False, device),
        passage=pad([window.passage for window in windows], NO_PASSAGE, device),
        whole=pad([window.whole for window in windows], NO_PASSAGE, device),
        can_start=pad([window.can_start for window in windows], False, device),
        can_end=pad([window.can_end for window in windows], False, device),
    )


def _pointable(window: Window) -> NDArray[np.bool_]:
    pointable = np.zeros(len(window.ids), dtype=bool)
    pointable[CLS] = True
    pointable[window.document] = True
    return pointable
