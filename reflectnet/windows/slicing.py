"""Sliding windows: where a document's windows lie, and what each one holds."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reflectnet.config import WindowConfig
from reflectnet.documents.document import Integers
from reflectnet.windows.tokenizer import PairFormat
from reflectnet.windows.tokens import DocumentTokens, Excerpt

NO_PASSAGE = -1
_NO_WORD = -1


def ceil_divide(dividend: int, divisor: int) -> int:
    return -(-dividend // divisor)


class Layout(NamedTuple):
    """Window `i` holds up to `room` sub-words of the document, from `i * step`."""

    question: int
    """How many of the question's sub-words each window holds."""
    room: int
    step: int
    total: int
    """How many windows there are."""


@dataclass(frozen=True)
class Window:
    """The encoder's input: [CLS] question [SEP] document [SEP]. Each array has one entry for each position."""

    ids: Integers
    segments: Integers
    document: slice
    """The positions that hold the document."""
    shift: int
    """Add this to a position to get the index of its sub-word in the document."""
    passage: Integers
    """The passage that a position lies in, or NO_PASSAGE."""
    whole: Integers
    """As `passage`, but all rows of a table, or items of a list, share the number of the first in this window."""
    can_start: NDArray[np.bool_]
    can_end: NDArray[np.bool_]
    """An answer starts and ends on a word boundary, within a passage."""

    def positions(self, start: int, end: int) -> slice:
        """The positions of the document's sub-words from `start` to `end`, as far as they lie in this window."""
        first = max(start - self.shift, self.document.start)
        stop = min(end - self.shift, self.document.stop)
        return slice(first, max(first, stop))

    def words(self) -> tuple[Integers, Integers]:
        """Where each whole word that can be quoted starts, and where it ends (exclusive)."""
        starts = np.flatnonzero(self.can_start)
        ends = np.flatnonzero(self.can_end) + 1
        # The window's edges may cut a word. Drop a start with no end after it, and give the others their next end.
        starts = starts[starts < ends.max(initial=0)]
        return starts, ends[ends.searchsorted(starts, "right")]


@dataclass(frozen=True)
class Slicer:
    """Cuts a question and a document into windows."""

    config: WindowConfig
    pair: PairFormat

    def layout(self, question_length: int, document_length: int) -> Layout:
        available = self.config.length - self.pair.size
        question_length = min(question_length, self.config.max_question, available // 2)
        room = available - question_length
        # Neighbours always overlap, so that an answer that one of them cuts is whole in the other.
        least_overlap = min(self.config.max_answer, room // 2)
        step = min(self.config.step, room - least_overlap)
        beyond_first_window = max(document_length - room, 0)
        total = 1 + ceil_divide(beyond_first_window, step) if document_length else 0
        return Layout(question_length, room, step, total)

    def cuts(self, question_length: int) -> bool:
        """Whether a question of this many sub-words is too long to be read whole."""
        return self.layout(question_length, 0).question < question_length

    def lengths(self, question_length: int, document_length: int) -> list[int]:
        """The length of each of a question's windows."""
        layout = self.layout(question_length, document_length)
        overhead = self.pair.size + layout.question
        return [overhead + min(layout.room, document_length - index * layout.step) for index in range(layout.total)]

    def answerable(self, question_length: int, document_length: int, passages: Integers) -> Integers:
        """The numbers of the windows that overlap a passage. The others, such as a page's references, hold no answer.

        `passages` is that field of `DocumentTokens`.
        """
        layout = self.layout(question_length, document_length)
        window_starts = np.arange(layout.total) * layout.step
        passage_starts, passage_ends = passages[passages[:, 0] < passages[:, 1]].T
        # Passages lie in order, so a window overlaps one if more of them begin before its end than end by its start.
        begun = passage_starts.searchsorted(window_starts + layout.room)
        ended = passage_ends.searchsorted(window_starts, "right")
        return np.flatnonzero(begun > ended)

    def window(self, excerpt: Excerpt, index: int) -> Window:
        tokens = excerpt.document
        layout = self.layout(len(excerpt.question), len(tokens.ids))
        start = index * layout.step
        end = min(start + layout.room, len(tokens.ids))

        prefix = [*self.pair.before, *excerpt.question[: layout.question].tolist(), *self.pair.between]
        ids = np.concatenate([prefix, tokens.ids[start:end], self.pair.after]).astype(np.int64)
        segments = np.zeros_like(ids)
        segments[len(prefix) :] = self.pair.document_segment
        window = Window(
            ids=ids,
            segments=segments,
            document=slice(len(prefix), len(prefix) + end - start),
            shift=start - len(prefix),
            passage=np.full(len(ids), NO_PASSAGE),
            whole=np.full(len(ids), NO_PASSAGE),
            can_start=np.zeros(len(ids), dtype=bool),
            can_end=np.zeros(len(ids), dtype=bool),
        )
        _mark_passages(window, tokens, start, end)
        _mark_word_boundaries(window, tokens, start, end)
        return window


def _mark_passages(window: Window, tokens: DocumentTokens, start: int, end: int) -> None:
    """Fill in `passage` and `whole` of the window that holds the sub-words from `start` to `end`."""
    passage_starts, passage_ends = tokens.passages.T
    # Passages lie in order, so these are the ones that end after `start` and begin before `end`.
    overlapping = range(passage_ends.searchsorted(start, "right"), passage_starts.searchsorted(end))
    first_passage_of_whole: dict[int, int] = {}  # a table or list is known by its first word
    for passage in overlapping:
        positions = window.positions(int(passage_starts[passage]), int(passage_ends[passage]))
        whole_start = int(tokens.wholes[passage, 0])
        window.passage[positions] = passage
        window.whole[positions] = first_passage_of_whole.setdefault(whole_start, passage)


def _mark_word_boundaries(window: Window, tokens: DocumentTokens, start: int, end: int) -> None:
    """Fill in `can_start` and `can_end`, once the passages are marked."""
    # Look one sub-word past each edge, so that a word that the edge cuts gets no boundary there.
    word_before = tokens.words[start - 1] if start > 0 else _NO_WORD
    word_after = tokens.words[end] if end < len(tokens.words) else _NO_WORD
    words = np.concatenate([[word_before], tokens.words[start:end], [word_after]])  # (sub-words + 2,)
    word_changes = words[1:] != words[:-1]  # (sub-words + 1,)
    starts_word = word_changes[:-1]  # (sub-words,)
    ends_word = word_changes[1:]

    # A marker or a cue has the number of the word after it, so that word starts where the quotable text resumes.
    quotable = tokens.quotable[start:end] > 0
    first_follows_cue = start > 0 and not tokens.quotable[start - 1]
    follows_cue = np.append(first_follows_cue, ~quotable[:-1])

    answerable = quotable & (window.passage[window.document] != NO_PASSAGE)
    window.can_start[window.document] = answerable & (starts_word | follows_cue)
    window.can_end[window.document] = answerable & ends_word
