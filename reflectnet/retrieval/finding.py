"""Finding a question's chunks: BM25 and an embedder each rank them, and the two rankings are fused."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from reflectnet.documents.document import Document
from reflectnet.retrieval import analysis
from reflectnet.retrieval.chunks import Chunk
from reflectnet.retrieval.scope import Located, Scope
from reflectnet.retrieval.vectors import ChunkVectors, Embeds

FUSION_OFFSET = 10  # a rank counts for 1 / (this + rank); the larger, the more it matters that both rankings agree
PAGE_CHUNKS = 150  # a lone document of up to this many costs more to embed than to rank outright


@dataclass(frozen=True)
class Hit:
    """A chunk that was found. Ranks count from 1, and equal scores share a rank."""

    document: int
    """Its number in `Findings.documents`."""
    chunk: Chunk
    word_rank: int | None
    """None if BM25 did not find it."""
    meaning_rank: int | None
    cosine: float | None
    """Both are None if it has no vector, or if meaning was not used."""


@dataclass(frozen=True)
class Findings:
    """What a collection has for one question."""

    documents: Sequence[Document]
    """Those with hits, whole, in the order of their best hits."""
    sources: Sequence[str | int]
    """Of each document: its path, or else its place among those given."""
    hits: Sequence[Hit]
    """Best first. No two have the same text."""
    is_partial: bool
    """Whether some chunk is not among the hits."""
    meaning_is_complete: bool
    """False if vectors could have changed the hits, and some or all of them were not there."""
    lacking_terms: frozenset[str]
    """Those of the question's terms that no file of the collection has, in its text or its name."""

    def lacks(self, word: str) -> bool:
        """Whether no file has this word of the question, or some part of it, such as the "210" of "VX-210"."""
        bare_word = word.removesuffix("'s").removesuffix("\u2019s")
        return not self.lacking_terms.isdisjoint(analysis.terms(bare_word))


@dataclass
class _Candidate:
    located: Located
    word_rank: int | None = None
    meaning_rank: int | None = None
    cosine: float | None = None

    @property
    def fused_score(self) -> float:
        """Reciprocal rank fusion."""
        return sum(1 / (FUSION_OFFSET + rank) for rank in (self.word_rank, self.meaning_rank) if rank is not None)


def find(
    scope: Scope,
    question: str,
    embedder: Embeds | None,
    count: int,
    vectors_of: Callable[[Embeds], ChunkVectors | None],
    page_chunks: int,
) -> Findings:
    """The best `count` chunks. `vectors_of` gives the scope's vectors, if any, and is called only if they matter."""
    if count < 1:
        raise ValueError(f"count is {count}, and must be at least 1")
    candidates = _by_words(scope, question)
    is_partial = len(candidates) > count or scope.has_more_chunks_than(count)
    is_one_page = len(scope.keys) == 1 and not scope.has_more_chunks_than(page_chunks)
    meaning_is_complete = not is_partial or is_one_page
    if embedder is not None and not meaning_is_complete:
        vectors = vectors_of(embedder)
        meaning_is_complete = vectors is not None and vectors.is_complete
        if vectors:
            _add_meaning(candidates, scope, vectors, vectors.cosines(embedder.question(question)), count)

    def best_first(candidate: _Candidate) -> tuple[float, tuple[str, int], int]:
        return -candidate.fused_score, scope.file_order(candidate.located.file.key), candidate.located.number

    best = sorted(candidates.values(), key=best_first)[:count]
    if len(best) < count:
        unranked = (located for located in scope.chunks_in_order() if located.digest not in candidates)
        best += map(_Candidate, islice(unranked, count - len(best)))

    documents = {candidate.located.file.key: candidate.located.file.document for candidate in best}
    return Findings(
        documents=list(documents.values()),
        sources=[scope.store.source(key) for key in documents],
        hits=_hits(best, documents.keys()),
        is_partial=is_partial,
        meaning_is_complete=meaning_is_complete,
        lacking_terms=analysis.lacking_terms(question, scope.has_term),
    )


def _by_words(scope: Scope, question: str) -> dict[int, _Candidate]:
    """By the digests of their texts."""
    matches = scope.word_matches(question)
    scores = np.array([score for _, score in matches])
    ranks = _ranks(scores, among=np.sort(scores))
    return {located.digest: _Candidate(located, rank) for (located, _), rank in zip(matches, ranks, strict=True)}


def _add_meaning(
    candidates: dict[int, _Candidate], scope: Scope, vectors: ChunkVectors, cosines: NDArray[np.float64], count: int
) -> None:
    """Adds the nearest chunks, and ranks every candidate by meaning. No other chunk could be among the best."""
    sorted_cosines = np.sort(cosines)
    # The `count` greatest cosines, and any that tie with the last of them.
    least_cosine = sorted_cosines[-count:][0]
    for number in np.flatnonzero(cosines >= least_cosine).tolist():
        digest = vectors.digest_of(number)
        if digest not in candidates:
            file = scope.store.chunked(min(vectors.keys_of(number), key=scope.file_order))
            if digest in file.digests:  # it is not if the stored digests are damaged
                candidates[digest] = _Candidate(Located(file, file.digests.index(digest)))

    numbers = {digest: vectors.number_of(digest) for digest in candidates}
    found_cosines = {digest: float(cosines[number]) for digest, number in numbers.items() if number is not None}
    ranks = _ranks(np.array(list(found_cosines.values())), among=sorted_cosines)
    for (digest, cosine), rank in zip(found_cosines.items(), ranks, strict=True):
        candidates[digest].meaning_rank = rank
        candidates[digest].cosine = cosine


def _ranks(scores: NDArray[np.float64], among: NDArray[np.float64]) -> list[int]:
    """For each score, one more than the number of greater ones. `among` is sorted."""
    greater_counts = len(among) - among.searchsorted(scores, side="right")
    ranks: list[int] = (greater_counts + 1).tolist()
    return ranks


def _hits(best: Iterable[_Candidate], keys: Iterable[int]) -> list[Hit]:
    document_numbers = {key: number for number, key in enumerate(keys)}
    return [
        Hit(
            document=document_numbers[candidate.located.file.key],
            chunk=candidate.located.chunk,
            word_rank=candidate.word_rank,
            meaning_rank=candidate.meaning_rank,
            cosine=candidate.cosine,
        )
        for candidate in best
    ]
