"""Training windows for a model with a ranker: packed as in reading, but with the answer surely in, or surely out.

A window with the answer left out holds the passages that the ranker likes next best, so it is a hard negative.
"""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple, cast

import msgspec
import numpy as np
import pyarrow as pa

from reflectnet.documents.annotation import AnswerType
from reflectnet.documents.document import Integers
from reflectnet.methods.caching import cached
from reflectnet.methods.ranked.packed.ranking import Packed, Rank, Ranking, Scores
from reflectnet.models.ranker import Ranker
from reflectnet.retrieval.excerpts import Chunk, chunk_texts, chunks_of, keyword_scores
from reflectnet.windows.labels import split_windows
from reflectnet.windows.sampling import Drawn
from reflectnet.windows.slicing import Slicer
from reflectnet.windows.store import TokenStore
from reflectnet.windows.tokenizer import WordTokenizer
from reflectnet.windows.tokens import Query, Target

_ROUNDS = 2
_SPREAD = 12.0  # BM25's scores are scaled to about the range of a ranker's logits
_NOISE = 1.0  # on the ranker's logits, so that each epoch sees the answer in other company


class _Ranked(NamedTuple):
    """One training question."""

    chunks: list[Chunk]
    scores: list[float]
    gold: list[int]
    """The chunks that hold the answer, in the order in which a window takes them."""
    barred: list[int]
    """Those that a negative window must not have, as the answer may be read from them."""


_decode = msgspec.msgpack.Decoder(_Ranked).decode


def rank_store(
    store: TokenStore, tokenizer: WordTokenizer, ranker: Ranker | None, cache: Path, chunk_size: int
) -> pa.Table:
    """Every question's chunks, scored by the ranker or, with none, by BM25."""

    def work(questions: range) -> list[_Ranked]:
        targets = map(store.target, questions)
        return [
            _rank(query, target, tokenizer, ranker)
            for query, target in zip(store.queries(questions), targets, strict=True)
        ]

    key = ranker.source if ranker else "BM25"
    return cached(work, store, key, cache / "ranked", chunk_size, "Ranking")


class RankedSampler:
    """Each epoch has a positive window for each answer, a negative one for each question with none, and a fresh draw
    of negative ones for the others."""

    def __init__(
        self, store: TokenStore, ranked: pa.Table, questions: Sequence[int], slicer: Slicer, negatives: float
    ) -> None:
        self._store = store
        self._ranked = ranked.column(0)
        self._slicer = slicer
        self.positives = 0
        # Rows of the question, whether the window is positive, and about its length.
        always: list[tuple[int, bool, int]] = []
        hard: list[tuple[int, bool, int]] = []
        for question in questions:
            chunks, scores, gold, barred = _decode(self._ranked[question].as_py())
            if not chunks:
                continue
            length = slicer.lengths(*store.sizes(question))[0]
            if gold:
                self.positives += 1
                always.append((question, True, length))
                if np.isfinite(np.delete(scores, barred)).any():
                    hard.append((question, False, length))
            elif store.target(question).type == AnswerType.NO_ANSWER:
                always.append((question, False, length))
        self._always = np.array(always, np.int64).reshape(-1, 3)
        self._hard = np.array(hard, np.int64).reshape(-1, 3)
        self._hard_count = min(round(negatives * self.positives), len(hard))

    def __len__(self) -> int:
        return len(self._always) + self._hard_count

    def draw(self, random: np.random.Generator) -> Integers:
        """(windows, 4): the question, whether the window is positive, a seed, and about its length."""
        rows = np.concatenate([self._always, random.permutation(self._hard)[: self._hard_count]])
        return np.insert(rows, 2, random.integers(2**31, size=len(rows)), axis=1)

    def window(self, row: Sequence[int]) -> Drawn:
        question, is_positive, seed, _ = row
        ranked = _decode(self._ranked[question].as_py())
        [query] = self._store.queries([question])
        ranking = Ranking(query, ranked.chunks, np.array(ranked.scores, np.float32))
        noise = np.random.default_rng(seed).normal(0, _NOISE, len(ranked.chunks)).astype(np.float32)
        if is_positive:
            return self._positive(ranking, ranked.gold, noise, self._store.target(question))
        ranking.scores[ranked.barred] = -np.inf
        ranking.unread[ranked.barred] = False
        excerpt, _ = self._pack(ranking, ranking.priorities() + noise)
        return Drawn(excerpt, self._slicer.window(excerpt, 0), Target(AnswerType.NO_ANSWER))

    def _positive(self, ranking: Ranking, gold: list[int], noise: Scores, target: Target) -> Drawn:
        query = ranking.query
        ranking.scores[gold[0]] = ranking.scores.max()
        priorities = ranking.priorities() + noise
        priorities[gold] = 1e6 - np.arange(len(gold))  # before all others, and in their own order
        excerpt, subwords = self._pack(ranking, priorities)

        # From the document's sub-words to the excerpt's. A yes or no with no evidence points at its passage.
        spans = target.spans or [query.documents[0].passages[ranking.chunks[gold[0]].passage]]
        moved = subwords.searchsorted(spans).tolist()
        target = target._replace(spans=tuple((start, end) for start, end in moved if start < end))
        positive, _ = split_windows(self._slicer.layout(len(query.question), len(subwords)), target)
        return Drawn(excerpt, self._slicer.window(excerpt, positive[0]), target)

    def _pack(self, ranking: Ranking, priorities: Scores) -> Packed:
        room = self._slicer.layout(len(ranking.query.question), 0).room
        return cast(Packed, ranking.pack(priorities, room))


def _rank(query: Query, target: Target, tokenizer: WordTokenizer, rank: Rank | None) -> _Ranked:
    chunks = chunks_of(query)
    if not chunks:
        return _Ranked([], [], [], [])
    ranking = Ranking(query, chunks)
    if rank:
        list(islice(ranking.rank_in_rounds(tokenizer, rank), _ROUNDS))
    else:
        scores = keyword_scores(tokenizer.text(query.question), chunk_texts(tokenizer, query, chunks), chunks)
        ranking.scores[:] = _SPREAD * (scores - scores.min()) / (np.ptp(scores) or 1)

    held = np.array([_subwords_held(chunk, target) for chunk in chunks])
    gold = np.argsort(-held, kind="stable")[: np.count_nonzero(held)].tolist()
    barred = set(gold)
    if target.type in (AnswerType.YES, AnswerType.NO) and not gold:  # its label quotes no evidence
        gold = [int(ranking.scores.argmax())]
        barred = set(range(len(chunks)))
    elif target.type in (AnswerType.SINGLE_SPAN, AnswerType.MULTI_SPAN):
        ids = query.documents[0].ids
        answers = [tokenizer.text(ids[start:end]).strip().casefold() for start, end in target.spans]
        texts = (tokenizer.text(ids[chunk.start : chunk.end]).casefold() for chunk in chunks)
        barred |= {index for index, text in enumerate(texts) if any(answer in text for answer in answers)}
    else:
        gold.sort()  # a passage that no window holds is taught from its opening
    return _Ranked(chunks, ranking.scores.tolist(), gold, sorted(barred))


def _subwords_held(chunk: Chunk, target: Target) -> int:
    return sum(max(min(end, chunk.end) - max(start, chunk.start), 0) for start, end in target.spans)
