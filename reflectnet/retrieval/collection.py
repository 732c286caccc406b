"""Where a reader gets its documents: all of a small collection, and the likeliest parts of a large one."""

import time
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from reflectnet.documents.document import Document
from reflectnet.retrieval import engine, finding
from reflectnet.retrieval.finding import PAGE_CHUNKS, Findings
from reflectnet.retrieval.fragments import fragments, narrowed
from reflectnet.retrieval.scope import SMALL as SMALL
from reflectnet.retrieval.scope import Chunked, Scope
from reflectnet.retrieval.vectors import ChunkVectors, Embeds, Vectors, embed_missing
from reflectnet.system import progress

MAX_EMBEDDED_CHUNKS = 4000  # more would keep a question waiting for minutes: that is work for an index
QUIET_SECONDS = 2.0  # embedding that takes longer shows its progress


class Selection(NamedTuple):
    """What to read for one question."""

    documents: Sequence[Document]
    """In a narrowed one, the words that are left out are empty. Its text and all its offsets are the whole file's."""
    sources: Sequence[str | int]
    """Of each document: its path, or else its place among those given."""
    is_partial: bool
    """Whether anything was left out. If so, the document with the best match comes first."""


@runtime_checkable
class Collection(Protocol):
    def select(self, question: str) -> Selection:
        """All of a small collection, or else its documents narrowed to what BM25 finds."""

    def find(self, question: str, embedder: Embeds | None, count: int, page_chunks: int = PAGE_CHUNKS) -> Findings:
        """The best `count` chunks, by words and by meaning. Without an embedder, by words alone.

        So is a lone document of up to `page_chunks`.
        """

    def within(self, patterns: Sequence[str]) -> "Collection":
        """Only the files that are, lie under, or match one of these paths or globs. With no patterns, all of them."""


def narrowed_selection(scope: Scope, question: str) -> Selection:
    spans_by_key = scope.best_fragments(question)
    documents = [narrowed(scope.store.document(key), spans) for key, spans in spans_by_key.items()]
    return Selection(documents, [scope.store.source(key) for key in spans_by_key], is_partial=True)


class InMemory:
    """Documents that are already parsed.

    With `whole`, `select` leaves nothing out however large they are. If they have more chunks than
    `max_embedded_chunks`, `find` goes by words alone.
    """

    def __init__(
        self, documents: Sequence[Document], whole: bool = False, max_embedded_chunks: int | None = None
    ) -> None:
        sources = [document.source or number for number, document in enumerate(documents)]
        self._all = Selection(documents, sources, is_partial=False)
        self._is_always_whole = whole
        self._max_embedded_chunks = MAX_EMBEDDED_CHUNKS if max_embedded_chunks is None else max_embedded_chunks
        self._is_small = sum(len(document.words) for document in documents) <= SMALL
        self._vectors_by_embedder: dict[str, ChunkVectors] = {}

    def select(self, question: str) -> Selection:
        """A whole selection is the same object for every question, so that it need be tokenised only once."""
        if self._is_always_whole or self._is_small:
            return self._all
        return narrowed_selection(self._scope, question)

    def find(self, question: str, embedder: Embeds | None, count: int, page_chunks: int = PAGE_CHUNKS) -> Findings:
        """The chunks are embedded when a question first needs it."""
        return finding.find(self._scope, question, embedder, count, self._vectors, page_chunks)

    def within(self, patterns: Sequence[str]) -> "InMemory":
        if not patterns:
            return self
        scope = self._scope.within(patterns)
        documents = [scope.store.document(key) for key in scope.keys]
        subset = InMemory(documents, self._is_always_whole, self._max_embedded_chunks)
        # It searches the same store, so a word is as rare as it is in all the files. An index does the same.
        subset._scope = scope
        return subset

    @cached_property
    def _scope(self) -> Scope:
        return Scope(_MemoryStore(self._all))

    def _vectors(self, embedder: Embeds) -> ChunkVectors | None:
        if self._scope.has_more_chunks_than(self._max_embedded_chunks):
            return None
        if embedder.name not in self._vectors_by_embedder:
            self._vectors_by_embedder[embedder.name] = _embedded(list(self._scope.files_in_order()), embedder)
        return self._vectors_by_embedder[embedder.name]


class _MemoryStore:
    """Of equal documents, only the first is searched."""

    def __init__(self, given: Selection) -> None:
        self._given = given
        self._numbers: dict[int, int] = {}
        for number, document in enumerate(given.documents):
            self._numbers.setdefault(engine.key(document), number)
        self.word_counts = {key: len(self.document(key).words) for key in self._numbers}
        self._chunked: dict[int, Chunked] = {}

    def __getstate__(self) -> dict[str, Any]:
        """Tantivy's objects cannot be pickled."""
        return {name: value for name, value in vars(self).items() if name != "searcher"}

    @cached_property
    def searcher(self) -> engine.Searcher:
        index = engine.create()
        with engine.writer(index) as writer:
            for key in self._numbers:
                engine.add(writer, key, fragments(self.document(key)))
        index.reload()
        return index.searcher()

    def source(self, key: int) -> str | int:
        return self._given.sources[self._numbers[key]]

    def document(self, key: int) -> Document:
        return self._given.documents[self._numbers[key]]

    def chunked(self, key: int) -> Chunked:
        if key not in self._chunked:
            self._chunked[key] = Chunked.of(key, self.document(key))
        return self._chunked[key]


def _embedded(files: Sequence[Chunked], embedder: Embeds) -> ChunkVectors:
    vectors = _vectors_by_digest(files, embedder)
    rows = {digest: row for row, digest in enumerate(vectors)}
    return ChunkVectors(
        matrix=np.stack(list(vectors.values())),
        digests=np.array(list(vectors)),
        keys=np.array([file.key for file in files for _ in file.chunks]),
        rows=np.array([rows[digest] for file in files for digest in file.digests]),
        is_complete=True,
    )


def _vectors_by_digest(files: Sequence[Chunked], embedder: Embeds) -> dict[int, Vectors]:
    vectors: dict[int, Vectors] = {}
    batches = (batch for file in files for batch in embed_missing(embedder, file, vectors))
    quiet_until = time.monotonic() + QUIET_SECONDS
    for batch in batches:
        vectors |= batch.vectors
        if time.monotonic() >= quiet_until:
            break
    total = len({digest for file in files for digest in file.digests})
    if len(vectors) < total:
        with progress.bar("Embedding", "passages", total=total, done=len(vectors)) as bar:
            for batch in batches:
                vectors |= batch.vectors
                bar.update(len(batch.vectors))
    return vectors
