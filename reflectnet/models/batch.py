"""Windows as padded tensors."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from reflectnet.windows.labels import CLS
from reflectnet.windows.slicing import Window


class Batch(NamedTuple):
    """Each field is (batch, tokens)."""

    ids: Tensor
    segments: Tensor
    attention: Tensor
    pointable: Tensor
    """Where the span head may point: at [CLS] and the document."""
    passage: Tensor
    can_start: Tensor
    can_end: Tensor


def pad(rows: Sequence[NDArray[Any]], value: int, device: torch.device) -> Tensor:
    padded = np.full((len(rows), max(map(len, rows))), value, dtype=rows[0].dtype)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = row
    return torch.from_numpy(padded).to(device)


def collate(windows: Sequence[Window], padding: int, device: torch.device) -> Batch:
    pointable = [np.zeros(len(window.ids), dtype=bool) for window in windows]
    for row, window in zip(pointable, windows, strict=True):
        row[CLS] = row[window.document] = True
    return Batch(
        ids=pad([window.ids for window in windows], padding, device),
        segments=pad([window.segments for window in windows], 0, device),
        attention=pad([np.ones_like(window.ids) for window in windows], 0, device),
        pointable=pad(pointable, False, device),
        passage=pad([window.passage for window in windows], -1, device),
        can_start=pad([window.can_start for window in windows], False, device),
        can_end=pad([window.can_end for window in windows], False, device),
    )
