"""The windows of one epoch: every positive one, and a fresh draw of the negative ones."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reflectnet.documents.document import Integers
from reflectnet.windows.labels import split_windows
from reflectnet.windows.slicing import Layout, Slicer, Window
from reflectnet.windows.store import TokenStore
from reflectnet.windows.tokens import Excerpt, Target

_NO_HARD_NEGATIVE = -1


class Drawn(NamedTuple):
    """A window, with what is needed to label it."""

    excerpt: Excerpt
    window: Window
    target: Target


class _QuestionWindows(NamedTuple):
    """Which of a question's windows are positive and which are negative.

    The windows that overlap the answer are consecutive. The negative ones are all the others, and are ranked
    0, 1, 2, ... as if the overlapping ones were not there.
    """

    question: int
    positive_start: int
    positive_stop: int
    overlap_start: int
    overlap_stop: int
    negative_count: int
    hard_negative: int
    """The rank of the negative window that is most like the question, or _NO_HARD_NEGATIVE."""


# Packed, a question takes 56 bytes, and each field can be read as a column.
_PACKED = np.dtype([(name, np.int64) for name in _QuestionWindows._fields])


class WindowSampler:
    """Keeps a few integers for each question, and none for each window."""

    def __init__(
        self, store: TokenStore, questions: Iterable[int], slicer: Slicer, negatives: float, hard: float = 0.0
    ) -> None:
        """An epoch has `negatives` negative windows for each positive one, of which the share `hard` are hard.

        A question whose page has the answer has one hard negative: the negative window that is most like it.
        """
        self._store = store
        self._slicer = slicer
        self._questions = np.fromiter(map(self._describe, questions), _PACKED)
        self.positives = int((self._questions["positive_stop"] - self._questions["positive_start"]).sum())
        available_negatives = int(self._questions["negative_count"].sum())
        self._negative_draws = min(round(negatives * self.positives), available_negatives)
        self._with_hard_negative = np.flatnonzero(self._questions["hard_negative"] != _NO_HARD_NEGATIVE)
        self._hard_draws = min(round(hard * self._negative_draws), len(self._with_hard_negative))

    def __len__(self) -> int:
        return self.positives + self._negative_draws

    def draw(self, random: np.random.Generator) -> Integers:
        """An epoch, as (windows, 3): the question, the window's number and its length."""
        gives_hard = np.zeros(len(self._questions), dtype=bool)
        gives_hard[random.permutation(self._with_hard_negative)[: self._hard_draws]] = True

        # The other negatives are a uniform draw from all that are left, made without listing them:
        # first how many each question gives, and then which.
        remaining_counts = self._questions["negative_count"] - gives_hard
        random_counts = random.multivariate_hypergeometric(remaining_counts, self._negative_draws - self._hard_draws)

        epoch = np.empty((len(self), 3), np.int64)
        filled = 0
        for packed, random_count, with_hard in zip(self._questions, random_counts, gives_hard, strict=True):
            windows = _QuestionWindows(*packed.item())
            positives = range(windows.positive_start, windows.positive_stop)
            negatives = _draw_negatives(windows, random_count, bool(with_hard), random)
            lengths = self._slicer.lengths(*self._store.sizes(windows.question))
            for index in [*positives, *negatives.tolist()]:
                epoch[filled] = windows.question, index, lengths[index]
                filled += 1
        return epoch

    def window(self, row: Sequence[int]) -> Drawn:
        """The window that a row of `draw` stands for."""
        question, index = row[:2]
        excerpt = self._store[question]
        return Drawn(excerpt, self._slicer.window(excerpt, index), self._store.target(question))

    def _describe(self, question: int) -> _QuestionWindows:
        layout = self._slicer.layout(*self._store.sizes(question))
        positive, overlapping = split_windows(layout, self._store.target(question))
        negative_count = layout.total - len(overlapping)
        hard_negative = _NO_HARD_NEGATIVE
        if positive and negative_count:
            similarity = _similarity_to_question(self._store[question], layout)
            hard_negative = int(np.delete(similarity, overlapping).argmax())
        return _QuestionWindows(
            question=question,
            positive_start=positive.start,
            positive_stop=positive.stop,
            overlap_start=overlapping.start,
            overlap_stop=overlapping.stop,
            negative_count=negative_count,
            hard_negative=hard_negative,
        )


def _draw_negatives(windows: _QuestionWindows, count: int, with_hard: bool, random: np.random.Generator) -> Integers:
    """The numbers of `count` random negative windows, and then of the hard one if it is wanted. None comes twice."""
    choices = windows.negative_count - with_hard
    ranks = random.choice(choices, count, replace=False) if count else np.empty(0, np.int64)
    if with_hard:
        # The draw was among one rank fewer. Those from the hard negative's on move up by one, to pass over it.
        ranks[ranks >= windows.hard_negative] += 1
        ranks = np.append(ranks, windows.hard_negative)
    # From ranks to window numbers: pass over the windows that overlap the answer.
    overlap_count = windows.overlap_stop - windows.overlap_start
    return np.where(ranks >= windows.overlap_start, ranks + overlap_count, ranks)


def _similarity_to_question(excerpt: Excerpt, layout: Layout) -> NDArray[np.float64]:
    """(windows,): the sum of the IDF, over this page's windows, of the question's sub-words that each window holds."""
    window_starts = np.arange(layout.total) * layout.step
    window_ends = window_starts + layout.room
    similarity = np.zeros(layout.total)
    for subword in np.unique(excerpt.question):
        occurrences = np.flatnonzero(excerpt.document.ids == subword)
        # A window holds the sub-word if more occurrences lie before its end than before its start.
        holds_subword = occurrences.searchsorted(window_ends) > occurrences.searchsorted(window_starts)
        idf = np.log((layout.total + 1) / (holds_subword.sum() + 0.5))
        similarity += holds_subword * idf
    return similarity
