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
from reflectnet.models.ranker import Ranker
from reflectnet.reading.predictor import Predictor
from reflectnet.retrieval.excerpts import Stretch, matches, stretches
from reflectnet.retrieval.ranking import Ranking
from reflectnet.training.mining import cached
from reflectnet.windows.labels import split_windows
from reflectnet.windows.sampling import Drawn
from reflectnet.windows.slicing import Slicer
from reflectnet.windows.store import TokenStore
from reflectnet.windows.tokens import Excerpt, Target

_ROUNDS = 2
_SPREAD = 12.0  # BM25's scores are stretched to about the range of a ranker's logits
_NOISE = 1.0  # on the ranker's logits, so that each epoch sees the answer in other company


class _Ranked(NamedTuple):
    stretches: list[Stretch]
    scores: list[float]
    gold: list[int]
    """The stretches that hold the answer, in the order in which a window takes them."""
    barred: list[int]
    """Those that a negative window must not have, as the answer may be read from them."""


_decode = msgspec.msgpack.Decoder(_Ranked).decode


def rank_store(predictor: Predictor, store: TokenStore, cache: Path, chunk: int, by_ranker: bool) -> pa.Table:
    def work(questions: range) -> list[_Ranked]:
        return [_rank(predictor, store, question, by_ranker) for question in questions]

    key = cast(Ranker, predictor.model.ranker).source if by_ranker else "BM25"
    return cached(work, store, key, cache / "ranked", chunk, "Ranking")


class RankedSampler:
    """Each epoch has a positive window for each answer, a negative one for each question with none, and a fresh draw
    of negative ones for the others."""

    def __init__(
        self, store: TokenStore, ranked: pa.Table, questions: Sequence[int], slicer: Slicer, negatives: float
    ) -> None:
        self._store, self._ranked, self._slicer = store, ranked.column(0), slicer
        always, hard = [], []
        for question in questions:
            found, scores, gold, barred = _decode(self._ranked[question].as_py())
            length = slicer.lengths(*store.sizes(question))[0] if found else 0
            if gold or (found and store.target(question).type == AnswerType.NO_ANSWER):
                always.append((question, bool(gold), length))
            if gold and np.isfinite(np.delete(scores, barred)).any():
                hard.append((question, False, length))
        self._always, self._hard = (np.array(rows, np.int64).reshape(-1, 3) for rows in (always, hard))
        self.positives = int(self._always[:, 1].sum())
        self._draws = min(round(negatives * self.positives), len(hard))

    def __len__(self) -> int:
        return len(self._always) + self._draws

    def draw(self, random: np.random.Generator) -> Integers:
        """(windows, 4): the question, whether the window is positive, a seed, and about its length."""
        rows = np.concatenate([self._always, random.permutation(self._hard)[: self._draws]])
        return np.insert(rows, 2, random.integers(2**31, size=len(rows)), axis=1)

    def window(self, row: Sequence[int]) -> Drawn:
        question, is_positive, seed, _ = row
        found, scores, gold, barred = _decode(self._ranked[question].as_py())
        [query], target = self._store.queries([question]), self._store.target(question)
        ranking = Ranking(query, found, np.array(scores, np.float32))
        if is_positive:
            ranking.scores[gold[0]] = ranking.scores.max()
        else:
            ranking.scores[barred], ranking.unread[barred] = -np.inf, False
        priorities = ranking.priorities() + np.random.default_rng(seed).normal(0, _NOISE, len(found)).astype(np.float32)
        if is_positive:
            priorities[gold] = 1e6 - np.arange(len(gold))
        room = self._slicer.layout(len(query.question), 0).room
        excerpt, kept = cast(tuple[Excerpt, Integers], ranking.pack(priorities, room))
        if not is_positive:
            return Drawn(excerpt, self._slicer.window(excerpt, 0), Target(AnswerType.NO_ANSWER))
        spans = target.spans or [query.documents[0].passages[found[gold[0]].passage]]
        target = target._replace(spans=tuple((a, b) for a, b in kept.searchsorted(spans).tolist() if a < b))
        positive, _ = split_windows(self._slicer.layout(len(query.question), len(kept)), target)
        return Drawn(excerpt, self._slicer.window(excerpt, positive[0]), target)


def _rank(predictor: Predictor, store: TokenStore, question: int, by_ranker: bool) -> _Ranked:
    [query], target, text = store.queries([question]), store.target(question), predictor.model.tokenizer.text
    if not (found := stretches(query)):
        return _Ranked([], [], [], [])
    ranking, ids = Ranking(query, found), query.documents[0].ids
    if by_ranker:
        list(islice(ranking.score(predictor.model.tokenizer, predictor.rank), _ROUNDS))
    else:
        _, proposed = matches(predictor.model.tokenizer, query, found)
        ranking.scores[:] = _SPREAD * proposed / (proposed.max() or 1)
    held = np.array([sum(max(min(b, each.end) - max(a, each.start), 0) for a, b in target.spans) for each in found])
    gold = np.argsort(-held, kind="stable")[: np.count_nonzero(held)].tolist()
    barred = set(gold)
    if target.type in (AnswerType.YES, AnswerType.NO) and not gold:  # its label quotes no evidence
        gold, barred = [int(ranking.scores.argmax())], set(range(len(found)))
    elif target.type in (AnswerType.SINGLE_SPAN, AnswerType.MULTI_SPAN):
        answers = [text(ids[start:end]).strip().casefold() for start, end in target.spans]
        texts = (text(ids[each.start : each.end]).casefold() for each in found)
        barred |= {at for at, own in enumerate(texts) if any(answer in own for answer in answers)}
    else:
        gold.sort()  # a passage that no window holds is taught from its opening
    return _Ranked(found, ranking.scores.tolist(), gold, sorted(barred))
