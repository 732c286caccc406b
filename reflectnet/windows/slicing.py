"""Where a document's windows lie, and what one holds."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reflectnet.config import WindowConfig
from reflectnet.documents.document import Integers
from reflectnet.windows.tokenizer import PairFormat
from reflectnet.windows.tokens import Excerpt


class Layout(NamedTuple):
    """Window `i` holds up to `room` sub-words of the document, from `i * step`."""

    question: int
    room: int
    step: int
    total: int


@dataclass(frozen=True)
class Window:
    """The encoder's input. Each array has one entry for each of its positions."""

    ids: Integers
    segments: Integers
    document: slice
    """The positions that hold the document."""
    shift: int
    """A position plus this is a sub-word of the document."""
    passage: Integers
    """The passage that a position lies in, or -1."""
    whole: Integers
    """As `passage`, but the rows of a table, or the items of a list, have one number: that of the first here."""
    can_start: NDArray[np.bool_]
    can_end: NDArray[np.bool_]
    """An answer starts and ends on a word boundary, within a passage."""

    def positions(self, start: int, end: int) -> slice:
        """The part of a run of the document's sub-words that lies in this window."""
        first = max(start - self.shift, self.document.start)
        return slice(first, max(first, min(end - self.shift, self.document.stop)))

    def words(self) -> tuple[Integers, Integers]:
        """Where each whole word that can be quoted starts and ends."""
        starts, ends = np.flatnonzero(self.can_start), np.flatnonzero(self.can_end) + 1
        starts = starts[starts < ends.max(initial=0)]
        return starts, ends[ends.searchsorted(starts, "right")]


@dataclass(frozen=True)
class Slicer:
    config: WindowConfig
    pair: PairFormat

    def layout(self, question_length: int, document_length: int) -> Layout:
        space = self.config.length - self.pair.size
        question = min(question_length, self.config.max_question, space // 2)
        room = space - question
        # Neighbours always overlap, so that an answer across a seam is whole in one of them.
        step = min(self.config.step, room - min(self.config.max_answer, room // 2))
        total = 1 + -(-max(document_length - room, 0) // step) if document_length else 0
        return Layout(question, room, step, total)

    def lengths(self, question_length: int, document_length: int) -> list[int]:
        """The length of each of a question's windows."""
        layout = self.layout(question_length, document_length)
        fixed = self.pair.size + layout.question
        return [fixed + min(layout.room, document_length - index * layout.step) for index in range(layout.total)]

    def window(self, excerpt: Excerpt, index: int) -> Window:
        question, tokens = excerpt.question, excerpt.document
        layout = self.layout(len(question), len(tokens.ids))
        start = index * layout.step
        end = min(start + layout.room, len(tokens.ids))
        head = [*self.pair.before, *question[: layout.question].tolist(), *self.pair.between]
        ids = np.concatenate([head, tokens.ids[start:end], self.pair.after]).astype(np.int64)
        document, shift = slice(len(head), len(head) + end - start), start - len(head)
        segments = np.zeros_like(ids)
        segments[len(head) :] = self.pair.document_segment

        passage, whole = np.full((2, len(ids)), -1)
        can_start, can_end = np.zeros((2, len(ids)), dtype=bool)
        window = Window(ids, segments, document, shift, passage, whole, can_start, can_end)
        words = tokens.words
        before, after = words[start - 1] if start else -1, words[end] if end < len(words) else -1
        around = np.concatenate([[before], words[start:end], [after]])
        seams = around[1:] != around[:-1]
        quotable = tokens.quotable[start:end] > 0
        follows_cue = np.append(start > 0 and not tokens.quotable[start - 1], ~quotable[:-1])
        can_start[document], can_end[document] = (seams[:-1] | follows_cue) & quotable, seams[1:] & quotable
        first, last = tokens.passages[:, 1].searchsorted(start, "right"), tokens.passages[:, 0].searchsorted(end)
        firsts: dict[int, int] = {}
        for number in range(first, last):
            opens, closes = tokens.passages[number].tolist()
            inside = window.positions(opens, closes)
            passage[inside], whole[inside] = number, firsts.setdefault(int(tokens.wholes[number, 0]), number)
        can_start &= passage >= 0
        can_end &= passage >= 0
        return window
