"""A collection that is stored in a folder, and so is parsed and embedded only once."""

import copy
from collections.abc import Callable, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from reflectnet.documents.document import Document
from reflectnet.errors import UserError
from reflectnet.retrieval import analysis, engine, finding
from reflectnet.retrieval.collection import Selection, narrowed_selection
from reflectnet.retrieval.finding import PAGE_CHUNKS, Findings
from reflectnet.retrieval.index_folder import last_commit, read_manifest
from reflectnet.retrieval.index_store import IndexStore
from reflectnet.retrieval.scope import Scope
from reflectnet.retrieval.vector_folder import StoredVectors, read_vectors
from reflectnet.retrieval.vectors import ChunkVectors, Embeds

_SHOWN_CHARACTERS = 200


class _Restriction(NamedTuple):
    call: str
    """As the user wrote it."""
    apply: Callable[["_View"], Scope]


class Index:
    """What `reflectnet index` made. Give it to `Reader.ask` as the documents.

    Threads may share one. Each question sees the index as an update last committed it, with every file whole.
    """

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self._latest = _Latest(self.folder)
        self._restrictions: tuple[_Restriction, ...] = ()
        self._known_view: _View | None = None

    def __repr__(self) -> str:
        return f"Index({str(self.folder)!r})" + "".join(restriction.call for restriction in self._restrictions)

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

    def sources(self) -> list[str]:
        """The paths of its files as answers cite them, sorted."""
        view = self._view()
        return sorted(map(view.store.source, view.scope.keys))

    def document(self, source: str) -> Document:
        """The stored document that has exactly this path."""
        view = self._view()
        return view.store.document(view.key_of(source))

    def select(self, question: str) -> Selection:
        """A small index gives the same object until it is updated, so that it need be tokenised only once."""
        view = self._view()
        return view.whole if view.scope.is_small else narrowed_selection(view.scope, question)

    def find(self, question: str, embedder: Embeds | None, count: int, page_chunks: int = PAGE_CHUNKS) -> Findings:
        """By meaning, it finds only what has stored vectors from this embedder. It embeds nothing but the question."""
        view = self._view()

        def vectors_of(embedder: Embeds) -> ChunkVectors | None:
            stored = self._latest.vectors()
            return view.vectors(stored) if stored and stored.manifest.embedder == embedder.name else None

        return finding.find(view.scope, question, embedder, count, vectors_of, page_chunks)

    def within(self, patterns: Sequence[str]) -> "Index":
        """Only the files that are, lie under, or match one of these paths or globs, now and after any update."""
        if not patterns:
            return self
        kept = copy.copy(patterns)
        return self._restricted(_Restriction(f".within({kept!r})", lambda view: view.scope.within(kept)))

    def only(self, source: str) -> "Index":
        """Only the file that has exactly this path. Unlike `within`, it is as quick in a large index as in a small."""
        return self._restricted(_Restriction(f".only({source!r})", lambda view: view.only(source)))

    def _restricted(self, restriction: _Restriction) -> "Index":
        view = self._view()
        subset = copy.copy(self)
        subset._restrictions = (*self._restrictions, restriction)
        subset._known_view = _View(view.store, restriction.apply(view))
        return subset

    def _view(self) -> "_View":
        store = self._latest.store()
        view = self._known_view
        if view is None or view.store is not store:
            view = _View(store, Scope(store))
            for restriction in self._restrictions:
                view = _View(store, restriction.apply(view))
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

    def key_of(self, source: str) -> int:
        key = self.store.keys_by_path.get(engine.digest(source))
        if key is None or key not in self._keys:
            raise UserError(f"The index has no file {source[:_SHOWN_CHARACTERS]!r}")
        return key

    def only(self, source: str) -> Scope:
        return Scope(self.store, [self.key_of(source)])

    @cached_property
    def _keys(self) -> frozenset[int]:
        return frozenset(self.scope.keys)

    def vectors(self, stored: StoredVectors) -> ChunkVectors:
        """Those of the stored vectors that belong to these files as they now are."""
        known_stored, vectors = self._known_vectors or (None, None)
        if vectors is None or known_stored is not stored:
            vectors = stored.of_files({self.store.editions[key]: key for key in self.scope.keys})
            self._known_vectors = (stored, vectors)
        return vectors
