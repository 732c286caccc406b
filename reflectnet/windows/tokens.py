"""Questions and documents in sub-words: all that training and reading need of them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reflectnet.documents.annotation import AnswerType, Span
from reflectnet.documents.document import Integers

UNRANKED = -12.0  # below any logit that a ranker gives


def short_hash(content: bytes) -> int:
    """A hash of 63 bits, so that it fits a signed 64-bit integer."""
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest()) >> 1


class Target(NamedTuple):
    """What the MRC model should learn for a question."""

    type: AnswerType
    spans: tuple[tuple[int, int], ...] = ()
    """In sub-words, in order: the short spans, or else the long answer."""
    whole: bool = False
    """Whether the long answer is a table or a list, rather than one of its rows or items."""

    @property
    def cover(self) -> tuple[int, int]:
        """The gold span: the smallest that covers all the spans."""
        first_start, _ = self.spans[0]
        return first_start, max(end for _, end in self.spans)


@dataclass(frozen=True)
class DocumentTokens:
    """A document as the encoder reads it.

    Three kinds of text are inserted, which the model reads but never quotes: before a passage, its context (such as
    its headings) and a marker of its kind; and before a word, its cue (such as the header of a cell's column).
    """

    ids: Integers
    """(sub-words,): the document's sub-words, with the inserted ones."""
    words: Integers
    """(sub-words,): the word that each belongs to, in rising order. Inserted text belongs to the word after it."""
    quotable: Integers
    """(sub-words,): 0 for inserted text, and 1 for the document's own."""
    bounds: Integers
    """(passages, 2): each passage's start and end, in words."""
    passages: Integers
    """(passages, 2): the same in sub-words, without the context and the marker."""
    wholes: Integers
    """(passages, 2), in words: the table or list that each is part of, or else the passage itself."""
    contexts: Integers
    """(passages, 2), in sub-words. Consecutive passages with the same context share one copy, before the first."""

    @cached_property
    def digest(self) -> int:
        """Breaks ties between documents, so that the order in which they were given cannot matter."""
        return short_hash(self.ids.tobytes())

    def to_subwords(self, span: Span) -> tuple[int, int]:
        """The sub-words of a span of words, without any text that was inserted before its first word."""
        word_bounds = np.array([span.start, span.end], self.words.dtype)  # with another dtype, `words` would be copied
        start, end = self.words.searchsorted(word_bounds).tolist()
        if start < end:
            start += int(self.quotable[start:end].argmax())  # on to the first quotable sub-word
        return start, end

    def to_words(self, start: int, end: int) -> Span:
        """The words that these sub-words belong to."""
        return Span(int(self.words[start]), int(self.words[end - 1]) + 1)

    def own_ids(self, start: int, end: int) -> Integers:
        """The quotable sub-words in this range."""
        return self.ids[start:end][self.quotable[start:end] > 0]


class Query(NamedTuple):
    """A question, and the documents that it is asked of."""

    question: Integers
    documents: Sequence[DocumentTokens]

    @property
    def size(self) -> int:
        """Sub-words in all the documents."""
        return sum(len(tokens.ids) for tokens in self.documents)

    @property
    def key(self) -> int:
        """A hash of what the model reads, by which a question is known under any id or page name."""
        arrays = [self.question, *(tokens.ids for tokens in self.documents)]
        return short_hash(b"".join(array.tobytes() for array in arrays))


class Excerpt(NamedTuple):
    """What windows are sliced from: a question, and all or some of one of its documents."""

    question: Integers
    document: DocumentTokens
    number: int = 0
    """The document's index among the query's."""
    relevance: NDArray[np.float64] | None = None
    """For each sub-word, the ranker's score of the chunk of text that it lies in."""
    is_partial: bool = False
    """Whether some of the query's text is still unread after this."""
