"""Rank, then read. BM25 proposes chunks, the ranker orders them, and the best are packed into a window.

It goes in rounds. Each ranks more of the text and gives the best that is still unread, so a reader can stop when sure.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reflectnet.documents.document import Integers
from reflectnet.retrieval.excerpts import Chunk, chunk_texts, chunks_of, cut, keyword_scores
from reflectnet.windows.tokenizer import WordTokenizer
from reflectnet.windows.tokens import UNRANKED, Excerpt, Query

Scores = NDArray[np.float32]
Rank = Callable[[str, Sequence[str]], Scores]

RANKER_BUDGETS = (2000, 4500, 8000, math.inf)  # sub-words ranked by the end of each round; the last reads all the rest
_DOCUMENTS_A_ROUND = 4
# How far below a chunk's logit these rank on its account.
_NEIGHBOUR = 4.0
_FIRST_ROW = 2.0


class Packed(NamedTuple):
    excerpt: Excerpt
    subwords: Integers
    """Which of its document's it holds."""


class Ranking:
    """One question's chunks, their scores so far, and which of them have been read."""

    def __init__(self, query: Query, chunks: Sequence[Chunk], scores: Scores | None = None) -> None:
        self.query = query
        self.chunks = chunks
        self.scores = np.full(len(chunks), -np.inf, np.float32) if scores is None else scores
        self.unread = np.ones(len(chunks), bool)

    def rank_in_rounds(self, tokenizer: WordTokenizer, rank: Rank) -> Iterator[float]:
        """Each turn ranks a round's worth more of what BM25 proposes, and gives that round's budget."""
        question = tokenizer.text(self.query.question)
        texts = chunk_texts(tokenizer, self.query, self.chunks)
        best_first = np.argsort(-keyword_scores(question, texts, self.chunks), kind="stable")
        # The ranker reads the question again with each chunk.
        cumulative_cost = np.cumsum([len(self.query.question) + self.chunks[index].length for index in best_first])
        ranked_count = 0
        for budget in RANKER_BUDGETS:
            affordable_count = int(cumulative_cost.searchsorted(budget)) + 1
            batch = best_first[ranked_count:affordable_count]
            ranked_count = affordable_count
            if len(batch):
                self.scores[batch] = rank(question, [texts[index] for index in batch])
            yield budget

    def priorities(self) -> Scores:
        """The scores, but a good chunk lifts those beside it, and the first row or item of its table or list."""
        lifted = self.scores.copy()
        document_changes = np.diff([chunk.document for chunk in self.chunks]) != 0  # from each chunk to the next
        neighbour_cost = np.where(document_changes, np.inf, _NEIGHBOUR)
        lifted[1:] = np.maximum(lifted[1:], self.scores[:-1] - neighbour_cost)
        lifted[:-1] = np.maximum(lifted[:-1], self.scores[1:] - neighbour_cost)

        # The chunks of one table or list lie in a run. `reduceat` takes the best score of each run.
        whole_starts = [self.query.documents[chunk.document].wholes[chunk.passage, 0] for chunk in self.chunks]
        first_rows = np.flatnonzero(np.append(True, (np.diff(whole_starts) != 0) | document_changes))
        best_of_whole = np.maximum.reduceat(self.scores, first_rows)
        lifted[first_rows] = np.maximum(lifted[first_rows], best_of_whole - _FIRST_ROW)
        return lifted

    def pack(self, priorities: Scores, room: int) -> Packed | None:
        """The best unread chunk, with as many more of its document as fit."""
        waiting = np.flatnonzero(self.unread & (priorities > -np.inf))
        if not len(waiting):
            return None
        best_first = waiting[np.argsort(-priorities[waiting], kind="stable")].tolist()
        document = self.chunks[best_first[0]].document
        relevance: dict[int, float] = {}  # by sub-word, of those that are packed
        for index in best_first:
            chunk = self.chunks[index]
            # Chunks overlap by half at most, so this one surely will not fit.
            is_too_long = bool(relevance) and chunk.length // 2 > room - len(relevance)
            if chunk.document != document or is_too_long:
                continue
            new = [subword for subword in chunk.subwords(self.query).tolist() if subword not in relevance]
            if not relevance or len(relevance) + len(new) <= room:
                relevance |= dict.fromkeys(new, max(float(self.scores[index]), UNRANKED))
                self.unread[index] = False
        subwords = np.array(sorted(relevance))
        tokens = cut(self.query.documents[document], subwords)
        scores = np.array([relevance[subword] for subword in subwords.tolist()])
        return Packed(Excerpt(self.query.question, tokens, document, scores), subwords)


def rounds(tokenizer: WordTokenizer, rank: Rank, query: Query, room: int) -> Iterator[list[Excerpt]]:
    """What to read in each round: a full window, or small ones from a few documents. It ends with the text."""
    chunks = chunks_of(query)
    if not chunks:
        return
    ranking = Ranking(query, chunks)
    for budget in ranking.rank_in_rounds(tokenizer, rank):
        priorities = ranking.priorities()
        excerpts: list[Excerpt] = []
        while packed := ranking.pack(priorities, room):
            excerpts.append(packed.excerpt)
            size = sum(len(excerpt.document.ids) for excerpt in excerpts)
            is_full = len(excerpts) == _DOCUMENTS_A_ROUND or 2 * size > room
            if is_full and budget < math.inf:
                break
        is_partial = bool(ranking.unread.any())
        yield [excerpt._replace(is_partial=is_partial) for excerpt in excerpts]
        if not is_partial:
            return
