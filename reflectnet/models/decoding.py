"""From the MRC model's logits to each window's best answer.

A span from s to e has the heuristic score start[s] + end[e] - start[CLS] - end[CLS]: its margin over "no answer".
The best span is found exactly, without a table of all pairs of positions.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from reflectnet.documents.annotation import AnswerType
from reflectnet.models.batch import Batch
from reflectnet.models.mrc import MrcOutput
from reflectnet.windows.labels import CLS, Tag
from reflectnet.windows.slicing import NO_PASSAGE, Window


class Decoded(NamedTuple):
    """Each field is (batch,)."""

    type: Tensor
    start: Tensor
    """The position of the span's first sub-word."""
    end: Tensor
    """The position of its last sub-word."""
    score: Tensor
    """The heuristic score; minus infinity if the window can hold no answer."""


class _SpansByStart(NamedTuple):
    """Each field is (batch, tokens)."""

    span_scores: Tensor
    """Of the best span that starts at each position."""
    end_scores: Tensor
    end_limits: Tensor


def likeliest_type(output: MrcOutput, capped: bool = False) -> Tensor:
    """(batch,). If answers are `capped` in words, the types whose length the cap does not limit are ruled out."""
    ruled_out = [AnswerType.NO_ANSWER]  # abstaining is the threshold's job
    if capped:
        ruled_out += [AnswerType.LONG_ONLY, AnswerType.MULTI_SPAN]
    logits = output.type.clone()
    for kind in ruled_out:  # a tensor of indices would be copied to the GPU, and the host would wait for that
        logits[:, kind] = -torch.inf
    return logits.argmax(1)


def decode(
    output: MrcOutput, batch: Batch, max_answer: int, max_words: int | None = None, kind: AnswerType | None = None
) -> Decoded:
    """The best answer of the type `kind`, or of the likeliest. Of equal spans, the first wins, and then the shorter.

    A single span has at most `max_answer` sub-words or, if that is given instead, `max_words` words.
    """
    answer_type = likeliest_type(output, capped=bool(max_words))  # (batch,)
    if kind is not None:
        answer_type = torch.full_like(answer_type, kind)
    span_scores, end_scores, end_limits = _spans_by_start(output, batch, answer_type, max_answer, max_words)
    score, start = span_scores.max(1)  # each (batch,)

    # Look up which end gave that start its score.
    positions = _positions(batch.ids)
    end_limit = end_limits.gather(1, start[:, None])  # (batch, 1)
    is_allowed_end = (positions >= start[:, None]) & (positions < end_limit)  # (batch, tokens)
    end = end_scores.masked_fill(~is_allowed_end, -torch.inf).argmax(1)
    return Decoded(answer_type, start, end, score)


def best_scores(output: MrcOutput, batch: Batch, max_answer: int, max_words: int | None) -> Tensor:
    """(batch,): the `score` that `decode` gives, for less work."""
    answer_type = likeliest_type(output, capped=bool(max_words))
    return _spans_by_start(output, batch, answer_type, max_answer, max_words).span_scores.amax(1)


def decode_in_turn(
    output: MrcOutput, batch: Batch, max_answer: int, max_words: int | None, kind: AnswerType | None = None
) -> Iterator[Decoded]:
    """Each window's best span, then the best that does not overlap it, and so on while any window has one."""
    while True:
        decoded = decode(output, batch, max_answer, max_words, kind)
        if not decoded.score.isfinite().any():
            return
        yield decoded
        batch = exclude_span(batch, decoded)


def tagged_spans(tags: Sequence[int], window: Window, whole: int) -> list[tuple[int, int]]:
    """The BIO spans within the passage, table or list numbered `whole`, as positions with exclusive ends.

    A word takes the tag of its first sub-word. An INSIDE word that does not directly follow a span begins one.
    """
    spans: list[tuple[int, int]] = []
    word_start = None
    for position in np.flatnonzero(window.whole == whole).tolist():
        if window.can_start[position]:
            word_start = position
        if word_start is None or not window.can_end[position] or tags[word_start] == Tag.OUTSIDE:
            continue
        span_start = word_start
        if tags[word_start] == Tag.INSIDE and spans:
            previous_start, previous_end = spans[-1]
            if previous_end == word_start:
                span_start = previous_start
                spans.pop()
        spans.append((span_start, position + 1))
    return spans


def _spans_by_start(
    output: MrcOutput, batch: Batch, answer_type: Tensor, max_answer: int, max_words: int | None
) -> _SpansByStart:
    start_scores = _margin_over_cls(output.start, batch.can_start)
    end_scores = _margin_over_cls(output.end, batch.can_end)
    end_limits = _end_limits(batch, answer_type, max_answer, max_words)
    return _SpansByStart(start_scores + _range_maxima(end_scores, end_limits), end_scores, end_limits)


def _positions(rows: Tensor) -> Tensor:
    """(tokens,): 0, 1, 2, ... for a tensor of (batch, tokens)."""
    return torch.arange(rows.shape[1], device=rows.device)


def _margin_over_cls(logits: Tensor, is_allowed: Tensor) -> Tensor:
    """(batch, tokens): each logit less that of [CLS], or minus infinity where it is not allowed."""
    return torch.where(is_allowed, logits - logits[:, CLS, None], -torch.inf)


def _end_limits(batch: Batch, answer_type: Tensor, max_answer: int, max_words: int | None) -> Tensor:
    """(batch, tokens): a span that starts at position i may end anywhere from i up to, but not at, `limits[i]`.

    A single span stays in its passage, and has a greatest length. Other answers stay in their table or list.
    """
    is_single_span = (answer_type == AnswerType.SINGLE_SPAN)[:, None]  # (batch, 1)
    passages = torch.where(is_single_span, batch.passage, batch.whole)  # (batch, tokens)
    # Passages are numbered in order, with NO_PASSAGE between them. The running maximum fills those gaps, which sorts
    # each row, so that a binary search finds where the next passage begins.
    sorted_passages = passages.cummax(1).values.contiguous()
    passage_limits = torch.searchsorted(sorted_passages, sorted_passages, right=True)

    if max_words:
        # The limit is the first position whose word is `max_words` further on.
        word_numbers = batch.can_start.cumsum(1)
        max_words = min(max_words, word_numbers.shape[1])  # a larger number could overflow
        length_limits = torch.searchsorted(word_numbers, word_numbers + max_words)
    else:
        length_limits = _positions(passages) + max_answer
    return torch.where(is_single_span, passage_limits.minimum(length_limits), passage_limits)


def _range_maxima(values: Tensor, limits: Tensor) -> Tensor:
    """(batch, tokens): `values[b, i : limits[b, i]].max()` for every row `b` and position `i`.

    This is the sparse table of range-maximum queries. A range is covered by two blocks whose width is a power of two,
    one at each of its ends, and the maxima of all blocks of one width follow from those of half that width.
    """
    token_count = values.shape[1]
    blocks = [values]  # blocks[level][b, i] is values[b, i : i + 2**level].max()
    for level in range(token_count.bit_length() - 1):
        # `roll` wraps around, but only into blocks that run past the row's end, which no range uses.
        blocks.append(blocks[-1].maximum(blocks[-1].roll(-(2**level), 1)))
    table = torch.cat(blocks, dim=1)  # (batch, levels * tokens)

    # The widest block that fits in a range is more than half of it, so two of them leave no gap.
    starts = _positions(values)
    levels = (limits - starts + 0.5).log2().long()  # the half keeps a power of two clear of rounding
    level_offsets = levels * token_count
    return table.gather(1, level_offsets + starts).maximum(table.gather(1, level_offsets + limits - (1 << levels)))


def exclude_span(batch: Batch, taken: Decoded) -> Batch:
    """The batch, changed so that no span can overlap the one that was taken from its window."""
    positions = _positions(batch.ids)
    is_before = positions < taken.start[:, None]  # (batch, tokens)
    is_after = positions > taken.end[:, None]
    is_free = is_before | is_after

    def split_at_span(passages: Tensor) -> Tensor:
        """Add 1 to the numbers after the span, as if a new passage began there, so that no span reaches across it."""
        return passages + (is_after & (passages != NO_PASSAGE))

    return batch._replace(
        can_start=batch.can_start & is_free,
        can_end=batch.can_end & is_free,
        passage=split_at_span(batch.passage),
        whole=split_at_span(batch.whole),
    )
