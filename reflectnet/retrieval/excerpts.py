"""Reading less: long documents are cut down to their likeliest chunks, which are then read like any document."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reflectnet.documents.document import Integers
from reflectnet.retrieval import engine
from reflectnet.windows.tokenizer import WordTokenizer
from reflectnet.windows.tokens import DocumentTokens, Excerpt, Query

_PAGE = 10_000  # past this many sub-words, the budget grows with the square root of the text
_CHUNK = 192  # a longer passage is ranked in chunks of this size, which overlap by half
_BEFORE_PASSAGE = 16  # what stands before a passage goes with it: its marker, and any heading
# Sub-words from a document's start: the prior is 1 / (_NEAR + distance), and flat past _FAR.
_NEAR = 500
_FAR = 8000


class Chunk(NamedTuple):
    """All or some of a passage, in sub-words."""

    document: int
    passage: int
    start: int
    end: int

    @property
    def length(self) -> int:
        return self.end - self.start

    def subwords(self, query: Query) -> Integers:
        """Its context's, and its own."""
        context = query.documents[self.document].contexts[self.passage]
        return np.concatenate([np.arange(*context), np.arange(self.start, self.end)])


def budget_for(size: int, page_budget: float) -> float:
    """How many sub-words are read of a text of this many."""
    return page_budget * math.sqrt(max(size / _PAGE, 1))


def within_budget(tokenizer: WordTokenizer, query: Query, page_budget: float) -> list[Excerpt]:
    """What is read of each document. The documents share one budget."""
    room = budget_for(query.size, page_budget)
    if query.size <= room:
        return [Excerpt(query.question, tokens, number) for number, tokens in _in_order(query)]
    chunks = chunks_of(query)
    scores = keyword_scores(tokenizer.text(query.question), chunk_texts(tokenizer, query, chunks), chunks)
    kept: dict[int, set[int]] = {}  # sub-words, by document
    for index in np.argsort(-scores, kind="stable"):
        subwords = kept.setdefault(chunks[index].document, set())
        new = set(chunks[index].subwords(query).tolist()) - subwords
        subwords |= new
        room -= len(new)
        if room <= 0:
            break
    return [
        Excerpt(query.question, cut(query.documents[number], np.array(sorted(subwords))), number, is_partial=True)
        for number, subwords in kept.items()
    ]


def chunks_of(query: Query) -> list[Chunk]:
    return [chunk for number, tokens in _in_order(query) for chunk in _chunks_of_document(number, tokens)]


def chunk_texts(tokenizer: WordTokenizer, query: Query, chunks: Sequence[Chunk]) -> list[str]:
    return [tokenizer.text(query.documents[chunk.document].ids[chunk.subwords(query)]) for chunk in chunks]


def keyword_scores(question: str, texts: Sequence[str], chunks: Sequence[Chunk]) -> NDArray[np.float64]:
    """BM25, and a prior for text that stands early in its document. Both are log-odds, so they add."""
    distances = np.minimum([chunk.start for chunk in chunks], _FAR)
    return np.asarray(engine.scores(question, texts) - np.log(_NEAR + distances))


def cut(tokens: DocumentTokens, kept: Integers) -> DocumentTokens:
    """Only these sub-words. Each unbroken piece of a passage becomes a passage, so that no answer spans a gap."""
    # For each kept sub-word, the first passage that ends after it. A marker or a context lies before that one's start.
    passage = tokens.passages[:, 1].searchsorted(kept, "right")
    inside = np.flatnonzero(kept >= tokens.passages[passage, 0])
    # A piece ends where a sub-word is skipped, or the passage changes.
    breaks = (np.diff(kept[inside]) > 1) | (np.diff(passage[inside]) > 0)
    piece_starts = inside[np.append(True, breaks)]
    piece_ends = inside[np.append(breaks, True)] + 1
    piece_passages = passage[piece_starts]
    return DocumentTokens(
        ids=tokens.ids[kept],
        words=tokens.words[kept],
        quotable=tokens.quotable[kept],
        bounds=tokens.bounds[piece_passages],
        passages=np.stack([piece_starts, piece_ends], axis=1),
        wholes=tokens.wholes[piece_passages],
        contexts=kept.searchsorted(tokens.contexts[piece_passages]),
    )


def _in_order(query: Query) -> list[tuple[int, DocumentTokens]]:
    """Each document after its number, in an order that does not depend on the one in which they were given."""
    return sorted(enumerate(query.documents), key=lambda numbered: numbered[1].digest)


def _chunks_of_document(document: int, tokens: DocumentTokens) -> Iterator[Chunk]:
    previous_end = 0
    for passage, (start, end) in enumerate(tokens.passages.tolist()):
        if start >= end:
            continue
        context_start, context_end = tokens.contexts[passage].tolist()
        first = max(start - _BEFORE_PASSAGE, previous_end, context_end if context_start < context_end else 0)
        previous_end = end
        for chunk_start in range(first, end - _CHUNK, _CHUNK // 2):
            yield Chunk(document, passage, chunk_start, chunk_start + _CHUNK)
        yield Chunk(document, passage, max(first, end - _CHUNK), end)
