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
    """Which of a question's windows are positive, and how many are negative."""

    question: int
    positive_start: int
    positive_stop: int
    negative_count: int
    hard_negative: int
    """Among the negative windows, the place of the one that is most like the question; or _NO_HARD_NEGATIVE."""


# Packed, a question takes 40 bytes, and each field can be read as a column.
_PACKED = np.dtype([(name, np.int64) for name in _QuestionWindows._fields])


class WindowSampler:
    """Keeps a few integers for each question, and none for each window."""

    def __init__(
        self,
        store: TokenStore,
        questions: Iterable[int],
        slicer: Slicer,
        negatives: float,
        hard: float = 0.0,
        hard_unanswerable: bool = False,
    ) -> None:
        """An epoch has `negatives` negative windows for each positive one, of which the share `hard` are hard.

        A question whose page has the answer has one hard negative: the negative window that is most like it.
        With `hard_unanswerable`, so has every other question.
        """
        self._store = store
        self._slicer = slicer
        self._hard_unanswerable = hard_unanswerable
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
            negatives = self._draw_negatives(windows, random_count, bool(with_hard), random)
            lengths = self._slicer.lengths(*self._store.sizes(windows.question))
            for index in [*positives, *negatives]:
                epoch[filled] = windows.question, index, lengths[index]
                filled += 1
        return epoch

    def window(self, row: Sequence[int]) -> Drawn:
        """The window that a row of `draw` stands for."""
        question, index = row[:2]
        excerpt = self._store[question]
        return Drawn(excerpt, self._slicer.window(excerpt, index), self._store.target(question))

    def _split(self, question: int) -> tuple[range, Integers]:
        """The positive windows and the negative ones. A window with no passage is never read, so it is neither."""
        sizes = self._store.sizes(question)
        positive, overlapping = split_windows(self._slicer.layout(*sizes), self._store.target(question))
        answerable = self._slicer.answerable(*sizes, self._store.passages(question))
        return positive, answerable[(answerable < overlapping.start) | (answerable >= overlapping.stop)]

    def _describe(self, question: int) -> _QuestionWindows:
        positive, negative = self._split(question)
        hard_negative = _NO_HARD_NEGATIVE
        if len(negative) and (positive or self._hard_unanswerable):
            layout = self._slicer.layout(*self._store.sizes(question))
            hard_negative = int(_similarity_to_question(self._store[question], layout)[negative].argmax())
        return _QuestionWindows(question, positive.start, positive.stop, len(negative), hard_negative)

    def _draw_negatives(
        self, windows: _QuestionWindows, count: int, with_hard: bool, random: np.random.Generator
    ) -> list[int]:
        """The numbers of `count` random negative windows, and then of the hard one if it is wanted. None repeats."""
        if not count and not with_hard:
            return []
        negative: list[int] = self._split(windows.question)[1].tolist()
        hard = [negative.pop(windows.hard_negative)] if with_hard else []
        drawn = random.choice(negative, count, replace=False).tolist() if count else []
        return [*drawn, *hard]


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
