"""The files that a question may draw on: all or some of a store, which is documents in memory or an index's commit."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from reflectnet.documents.annotation import Span
from reflectnet.documents.document import Document
from reflectnet.retrieval import engine, patterns
from reflectnet.retrieval.analysis import text_terms
from reflectnet.retrieval.chunks import Chunk, chunks
from reflectnet.retrieval.fragments import searched_name

SMALL = 50_000  # words: a collection of up to this many is given whole, and all its chunks are scored


class Chunked(NamedTuple):
    """A document with its chunks."""

    key: int
    document: Document
    chunks: list[Chunk]
    digests: list[int]
    """Of each chunk's text. Chunks with equal texts count once, and share a vector."""

    @classmethod
    def of(cls, key: int, document: Document) -> "Chunked":
        document_chunks = chunks(document)
        return cls(key, document, document_chunks, [engine.digest(chunk.text) for chunk in document_chunks])


class Located(NamedTuple):
    """A chunk with its file."""

    file: Chunked
    number: int

    @property
    def chunk(self) -> Chunk:
        return self.file.chunks[self.number]

    @property
    def digest(self) -> int:
        return self.file.digests[self.number]


class Store(Protocol):
    """Documents that do not change, by their keys."""

    @property
    def word_counts(self) -> Mapping[int, int]: ...

    @property
    def searcher(self) -> engine.Searcher:
        """Over the fragments of all of them."""

    def source(self, key: int) -> str | int:
        """The document's path, or else its place among those given."""

    def document(self, key: int) -> Document: ...

    def chunked(self, key: int) -> Chunked: ...


class Scope:
    """Some or all of a store's files. It keeps what can serve the next question too."""

    def __init__(self, store: Store, keys: Sequence[int] | None = None) -> None:
        self.store = store
        self.keys = list(store.word_counts) if keys is None else list(keys)
        self.is_small = sum(store.word_counts[key] for key in self.keys) <= SMALL
        self._engine_filter = None if len(self.keys) == len(store.word_counts) else self.keys
        self._has_more_chunks: dict[int, bool] = {}

    def __getstate__(self) -> dict[str, Any]:
        """Tantivy's objects cannot be pickled."""
        return {name: value for name, value in vars(self).items() if name != "_scorer"}

    def within(self, path_patterns: Sequence[str]) -> "Scope":
        sources = {key: self.store.source(key) for key in self.keys}
        paths = {key: source for key, source in sources.items() if isinstance(source, str)}
        matched = patterns.matching(paths, [path_patterns] if isinstance(path_patterns, str) else path_patterns)
        return Scope(self.store, [key for key in self.keys if key in matched])

    def file_order(self, key: int) -> tuple[str, int]:
        """Sorts files by their paths, and those that have none by their content."""
        source = self.store.source(key)
        return (source if isinstance(source, str) else "", key)

    def files_in_order(self) -> Iterator[Chunked]:
        """Each is read and cut only when its turn comes."""
        return map(self.store.chunked, sorted(self.keys, key=self.file_order))

    def chunks_in_order(self) -> Iterator[Located]:
        """Of equal texts, only the first."""
        seen: set[int] = set()
        for file in self.files_in_order():
            for number, digest in enumerate(file.digests):
                if digest not in seen:
                    seen.add(digest)
                    yield Located(file, number)

    def has_more_chunks_than(self, limit: int) -> bool:
        if limit not in self._has_more_chunks:
            digests: set[int] = set()
            # Short files come first, so that a huge one is cut only if the answer depends on it.
            for key in sorted(self.keys, key=self.store.word_counts.__getitem__):
                digests.update(self.store.chunked(key).digests)
                if len(digests) > limit:
                    break
            self._has_more_chunks[limit] = len(digests) > limit
        return self._has_more_chunks[limit]

    def best_fragments(self, question: str) -> dict[int, list[Span]]:
        return engine.best(self.store.searcher, question, self._engine_filter)

    def word_matches(self, question: str) -> list[tuple[Located, float]]:
        """Chunks that have a term of the question, with their BM25 scores. No two have the same text."""
        if self.is_small:
            candidates = self._all_chunks
            scores = self._scorer.scores(question)
        else:
            candidates = self._chunks_at(self.best_fragments(question))
            scores = engine.scores(question, [candidate.chunk.text for candidate in candidates])
        return [(candidate, score) for candidate, score in zip(candidates, scores.tolist(), strict=True) if score > 0]

    def has_term(self, term: str) -> bool:
        """Whether any file has it, in its text or in its name."""
        if self.is_small:
            return self._scorer.has_term(term) or term in self._name_terms
        return engine.has_term(self.store.searcher, term, self._engine_filter)

    def _chunks_at(self, spans_by_key: Mapping[int, Sequence[Span]]) -> list[Located]:
        """Those that overlap these spans. Of equal texts, only the first."""
        by_digest: dict[int, Located] = {}
        for key in sorted(spans_by_key, key=self.file_order):
            file = self.store.chunked(key)
            for number, chunk in enumerate(file.chunks):
                if any(chunk.start < span.end and span.start < chunk.end for span in spans_by_key[key]):
                    by_digest.setdefault(file.digests[number], Located(file, number))
        return list(by_digest.values())

    @cached_property
    def _all_chunks(self) -> list[Located]:
        return list(self.chunks_in_order())

    @cached_property
    def _scorer(self) -> engine.TextScorer:
        return engine.TextScorer([located.chunk.text for located in self._all_chunks])

    @cached_property
    def _name_terms(self) -> set[str]:
        """A chunk's title leaves out the folders and the ending, which the fragments of a large collection have."""
        sources = map(self.store.source, self.keys)
        return {term for source in sources if isinstance(source, str) for term in text_terms(searched_name(source))}
