"""The MRC model's training labels: which windows are positive or negative, and what each window teaches."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from reflectnet.documents.annotation import Annotation, AnswerType
from reflectnet.documents.document import Integers
from reflectnet.scoring.nq import accepted_answer
from reflectnet.windows.slicing import Layout, Window, ceil_divide
from reflectnet.windows.tokens import DocumentTokens, Target

CLS = 0  # the position of [CLS], at which the span head points to say "no answer"
IGNORED = -100  # a label that adds nothing to the loss
_SHORT_SPAN_TYPES = (AnswerType.SINGLE_SPAN, AnswerType.MULTI_SPAN)


class Tag(IntEnum):
    """The BIO tags of the multi-span head."""

    OUTSIDE = 0
    BEGIN = 1
    INSIDE = 2


class WindowLabel(NamedTuple):
    """What each of the MRC model's heads should say of one window."""

    type: AnswerType
    start: int
    """The position of the gold span's first sub-word."""
    end: int
    """The position of its last sub-word, as the span head points at it."""
    tags: Integers
    """A `Tag`, or IGNORED, for each position."""
    whole: int = IGNORED
    """For a row or an item: 1 if the long answer is all of its table or list, and 0 if not."""


def target_of(tokens: DocumentTokens, gold: Sequence[Annotation]) -> Target:
    """The gold answer in sub-words. It gets no spans if it has no sub-words, or was not found in the document."""
    if not gold:
        return Target(AnswerType.SINGLE_SPAN)
    answer = accepted_answer(gold)
    long_spans = [answer.long] if answer.long else []
    word_spans = answer.short if answer.type in _SHORT_SPAN_TYPES else long_spans
    subword_spans = [tokens.to_subwords(span) for span in word_spans]
    spans = sorted((start, end) for start, end in subword_spans if start < end)

    # Rows and items are passages. So a long answer that equals no passage is a whole table or list.
    is_whole = False
    if answer.long is not None:
        equals_passage = (tokens.bounds == (answer.long.start, answer.long.end)).all(axis=1)  # (passages,)
        is_whole = not equals_passage.any()
    return Target(answer.type, tuple(spans), is_whole)


def split_windows(layout: Layout, target: Target) -> tuple[range, range]:
    """The positive windows, and the windows that overlap the gold span, which include the positive ones.

    A positive window holds all of the gold span, and a negative one holds none of it. The rest are not trained on.
    """
    if target.type == AnswerType.NO_ANSWER:
        return range(0), range(0)
    if not target.spans:  # the answer could be anywhere, so no window is known to be negative
        return range(0), range(layout.total)
    start, end = target.cover
    step = layout.step

    # Window i covers [i * step, i * step + room). It holds the span if i * step <= start and end <= i * step + room.
    last_with_start = min(start // step, layout.total - 1)
    first_with_end = max(ceil_divide(end - layout.room, step), 0)
    # If no window holds all of the span, the last that holds its start is the one positive.
    positive = range(min(first_with_end, last_with_start), last_with_start + 1)

    # Window i overlaps the span if start < i * step + room and i * step < end.
    first_overlapping = max((start - layout.room) // step + 1, 0)
    last_overlapping = min((end - 1) // step, layout.total - 1)
    return positive, range(first_overlapping, last_overlapping + 1)


def label_window(window: Window, tokens: DocumentTokens, target: Target) -> WindowLabel:
    """The label of a window that is positive or negative."""
    gold = window.positions(*target.cover) if target.spans else slice(0, 0)
    if gold.start == gold.stop:
        return WindowLabel(AnswerType.NO_ANSWER, CLS, CLS, np.full_like(window.ids, IGNORED))
    is_nested = _is_row_or_item(tokens, window.passage[gold.start])
    return WindowLabel(
        type=target.type,
        start=gold.start,
        end=_last_word_end(window, gold),
        tags=_tags(window, target, gold),
        whole=int(target.whole) if is_nested else IGNORED,
    )


def _tags(window: Window, target: Target, gold: slice) -> Integers:
    """Tags are decoded only within the chosen passage, table or list, so they are taught only there."""
    tags = np.full_like(window.ids, IGNORED)
    if target.type not in _SHORT_SPAN_TYPES:
        return tags
    in_gold_passage = window.whole[window.document] == window.whole[gold.start]
    tags[window.document][in_gold_passage] = Tag.OUTSIDE
    for start, end in target.spans:
        tags[window.positions(start, end)] = Tag.INSIDE
        tags[window.positions(start, start + 1)] = Tag.BEGIN
    return tags


def _last_word_end(window: Window, gold: slice) -> int:
    """The last position of the gold span that ends a word, as the window's edge may cut the span inside one."""
    word_ends = np.flatnonzero(window.can_end[gold])
    if len(word_ends) == 0:
        return int(gold.stop - 1)
    return int(gold.start + word_ends[-1])


def _is_row_or_item(tokens: DocumentTokens, passage: int) -> bool:
    return bool(passage >= 0 and (tokens.wholes[passage] != tokens.bounds[passage]).any())
