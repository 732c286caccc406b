"""From the MRC model's logits to each window's best answer."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from reflectnet.examples import AnswerType
from reflectnet.models.batch import Batch
from reflectnet.models.mrc import MrcOutput
from reflectnet.windows.labels import CLS, Tag
from reflectnet.windows.slicing import Window


class Decoded(NamedTuple):
    """Each field is (batch,)."""

    type: Tensor
    start: Tensor
    end: Tensor
    """The position of the span's last sub-word."""
    score: Tensor
    """The heuristic score; minus infinity if the window can hold no answer."""


def decode(output: MrcOutput, batch: Batch, max_answer: int) -> Decoded:
    """Of equal spans, the one that starts first wins, and then the shorter."""
    answer_type = output.type[:, 1:].argmax(1) + 1  # never NO_ANSWER: abstaining is the threshold's job
    start = (output.start - output.start[:, CLS, None]).masked_fill(~batch.can_start, -torch.inf)
    end = (output.end - output.end[:, CLS, None]).masked_fill(~batch.can_end, -torch.inf)

    tokens = start.shape[1]
    positions = torch.arange(tokens, device=start.device)
    # Candidates lie in order, so the ends open to a start are one run: up to the end of its candidate, or to the cap.
    running = batch.passage.cummax(1).values.contiguous()
    stop = torch.searchsorted(running, running, right=True)  # (batch, starts)
    capped = (answer_type == AnswerType.SINGLE_SPAN)[:, None]
    stop = torch.where(capped, stop.minimum(positions + max_answer), stop)

    score, first = (start + _run_maxima(end, stop)).max(1)
    open_ends = (positions >= first[:, None]) & (positions < stop.gather(1, first[:, None]))  # (batch, ends)
    return Decoded(answer_type, first, end.masked_fill(~open_ends, -torch.inf).argmax(1), score)


def _run_maxima(values: Tensor, stop: Tensor) -> Tensor:
    """`values[b, i : stop[b, i]].max()` for every `b` and `i`, by doubling rather than from a square table."""
    positions = torch.arange(values.shape[1], device=values.device)
    maxima, width = values, 1  # values[b, i] is now the maximum of `width` entries from i
    while width <= values.shape[1]:
        both_halves = values.maximum(values.gather(1, (stop - width).clamp(min=0)))
        maxima = torch.where(stop - positions >= width, both_halves, maxima)
        values, width = values.maximum(values.roll(-width, 1)), 2 * width
    return maxima


def tagged_spans(tags: Sequence[int], window: Window, passage: int) -> list[tuple[int, int]]:
    """The BIO spans within one candidate, as positions. A word takes the tag of its first sub-word."""
    spans: list[tuple[int, int]] = []
    word = None
    for position in (window.passage == passage).nonzero()[0].tolist():
        if window.can_start[position]:
            word = position
        if word is None or not window.can_end[position] or tags[word] == Tag.OUTSIDE:
            continue
        continues = tags[word] == Tag.INSIDE and spans and spans[-1][1] == word
        spans.append((spans.pop()[0] if continues else word, position + 1))
    return spans
