"""Where a reader gets its documents: all of a small collection, and the likeliest parts of a large one."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Protocol, runtime_checkable

from reflectnet.documents.document import Document
from reflectnet.retrieval import engine
from reflectnet.retrieval.fragments import fragments, narrowed

SMALL = 50_000  # words: a collection of up to this many is given whole


class Selection(NamedTuple):
    """What to read for one question."""

    documents: Sequence[Document]
    """In a narrowed one, the words that are left out are empty. Its text and all its offsets are the whole file's."""
    sources: Sequence[str | int]
    """Of each document: its path, or else its place among those given."""
    is_partial: bool
    """Whether anything was left out. If so, the document with the best match comes first."""

    def select(self, question: str) -> "Selection":
        """It stands for its collection, so that a search can be made ahead, or in another process."""
        return self


@runtime_checkable
class Collection(Protocol):
    def select(self, question: str) -> Selection: ...


class InMemory:
    """Documents that are already parsed. With `whole`, nothing is left out however large they are."""

    def __init__(self, documents: Sequence[Document], whole: bool = False) -> None:
        sources = [document.source or number for number, document in enumerate(documents)]
        self._all = Selection(documents, sources, is_partial=False)
        self._is_whole = whole or sum(len(document.words) for document in documents) <= SMALL

    def select(self, question: str) -> Selection:
        """A whole selection is the same object for every question, so that it need be tokenised only once."""
        if self._is_whole:
            return self._all
        documents = []
        sources = []
        for key, spans in engine.best(self._searcher, question).items():
            number = self._numbers_by_key[key]
            documents.append(narrowed(self._all.documents[number], spans))
            sources.append(self._all.sources[number])
        return Selection(documents, sources, is_partial=True)

    @cached_property
    def _numbers_by_key(self) -> dict[int, int]:
        """Of equal documents, only the first is searched."""
        numbers: dict[int, int] = {}
        for number, document in enumerate(self._all.documents):
            numbers.setdefault(engine.key(document), number)
        return numbers

    @cached_property
    def _searcher(self) -> engine.Searcher:
        index = engine.create()
        with engine.writer(index) as writer:
            for key, number in self._numbers_by_key.items():
                engine.add(writer, key, fragments(self._all.documents[number]))
        index.reload()
        return index.searcher()
