"""A collection that is stored in a folder, and so is parsed and embedded only once."""

import copy
from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path

from reflectnet.retrieval import analysis, finding
from reflectnet.retrieval.collection import Selection, narrowed_selection
from reflectnet.retrieval.finding import Findings
from reflectnet.retrieval.index_folder import last_commit, read_manifest
from reflectnet.retrieval.index_store import IndexStore
from reflectnet.retrieval.scope import Scope
from reflectnet.retrieval.vector_folder import StoredVectors, read_vectors
from reflectnet.retrieval.vectors import ChunkVectors, Embeds


class Index:
    """What `reflectnet index` made. Give it to `Reader.ask` as the documents.

    Threads may share one. Each question sees the index as an update last committed it, with every file whole.
    """

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self._latest = _Latest(self.folder)
        self._restrictions: tuple[Sequence[str], ...] = ()  # the patterns of each call of `within`
        self._known_view: _View | None = None

    def __repr__(self) -> str:
        return f"Index({str(self.folder)!r})" + "".join(f".within({patterns!r})" for patterns in self._restrictions)

    def __len__(self) -> int:
        """The number of files."""
        return len(self._view().scope.keys)

    def __bool__(self) -> bool:
        """Even with no files yet."""
        return True

    @property
    def is_complete(self) -> bool:
        """Whether every file can be found by its words. False during an update, and after one that was stopped."""
        return read_manifest(self.folder).complete

    @property
    def is_current(self) -> bool:
        """False if another release made its terms. It then answers, but may miss some words until it is updated."""
        return read_manifest(self.folder).analyser == analysis.VERSION

    @property
    def has_meaning(self) -> bool:
        """Whether every file has its vectors."""
        stored = self._latest.vectors()
        return stored is not None and self._view().vectors(stored).is_complete

    @property
    def embedder_name(self) -> str | None:
        """Whose vectors it has, if any."""
        stored = self._latest.vectors()
        return stored.manifest.embedder if stored else None

    def select(self, question: str) -> Selection:
        """A small index gives the same object until it is updated, so that it need be tokenised only once."""
        view = self._view()
        return view.whole if view.scope.is_small else narrowed_selection(view.scope, question)

    def find(self, question: str, embedder: Embeds | None, count: int) -> Findings:
        """By meaning, it finds only what has stored vectors from this embedder. It embeds nothing but the question."""
        view = self._view()

        def vectors_of(embedder: Embeds) -> ChunkVectors | None:
            stored = self._latest.vectors()
            return view.vectors(stored) if stored and stored.manifest.embedder == embedder.name else None

        return finding.find(view.scope, question, embedder, count, vectors_of)

    def within(self, patterns: Sequence[str]) -> "Index":
        """Only the files that are, lie under, or match one of these paths or globs, now and after any update."""
        if not patterns:
            return self
        view = self._view()
        subset = copy.copy(self)
        subset._restrictions = (*self._restrictions, copy.copy(patterns))
        subset._known_view = _View(view.store, view.scope.within(patterns))
        return subset

    def _view(self) -> "_View":
        store = self._latest.store()
        view = self._known_view
        if view is None or view.store is not store:
            scope = Scope(store)
            for patterns in self._restrictions:
                scope = scope.within(patterns)
            view = _View(store, scope)
            self._known_view = view
        return view


class _Latest:
    """Follows a folder's commits. An index shares it with those that `within` makes of it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._commit = last_commit(folder)
        self._store: IndexStore | None = None
        self._vectors: StoredVectors | None = None

    def store(self) -> IndexStore:
        commit = last_commit(self._folder, self._commit)
        store = self._store
        if store is None or store.searcher is not commit.searcher:
            store = IndexStore(self._folder, commit.searcher)
        self._commit = commit
        self._store = store
        return store

    def vectors(self) -> StoredVectors | None:
        stored = read_vectors(self._folder, self._vectors)
        self._vectors = stored
        return stored


class _View:
    """An index's files at one commit, with what can serve the next question too."""

    def __init__(self, store: IndexStore, scope: Scope) -> None:
        self.store = store
        self.scope = scope
        self._known_vectors: tuple[StoredVectors, ChunkVectors] | None = None

    @cached_property
    def whole(self) -> Selection:
        keys = sorted(self.scope.keys, key=self.scope.file_order)
        return Selection(list(map(self.store.document, keys)), list(map(self.store.source, keys)), is_partial=False)

    def vectors(self, stored: StoredVectors) -> ChunkVectors:
        """Those of the stored vectors that belong to these files as they now are."""
        known_stored, vectors = self._known_vectors or (None, None)
        if vectors is None or known_stored is not stored:
            vectors = stored.of_files({self.store.editions[key]: key for key in self.scope.keys})
            self._known_vectors = (stored, vectors)
        return vectors
