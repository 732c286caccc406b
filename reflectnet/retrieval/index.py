"""A collection that is stored in a folder, and so is parsed only once."""

from os import PathLike
from pathlib import Path
from typing import NamedTuple

import msgspec
from tantivy import DocAddress, Query

from reflectnet.documents.document import Document
from reflectnet.errors import UserError
from reflectnet.retrieval import engine
from reflectnet.retrieval.collection import SMALL, Selection
from reflectnet.retrieval.fragments import narrowed
from reflectnet.retrieval.index_folder import damaged, last_commit, read_manifest
from reflectnet.retrieval.packing import unpack

FILES = Query.term_query(engine.SCHEMA, "is_file", True)


class _Whole(NamedTuple):
    """All the documents that a searcher sees, or None if they are too many to give whole."""

    searcher: engine.Searcher
    selection: Selection | None


class Index:
    """What `reflectnet index` made. Give it to `Reader.ask` as the documents.

    Threads may share one. Each question sees the index as an update last committed it, with every file whole.
    """

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self._commit = last_commit(self.folder)
        self._whole: _Whole | None = None

    def __repr__(self) -> str:
        return f"Index({str(self.folder)!r})"

    def __len__(self) -> int:
        """The number of files."""
        return len(files(self._searcher()))

    def __bool__(self) -> bool:
        """Even with no files yet."""
        return True

    @property
    def is_complete(self) -> bool:
        """False while it is being updated, and after an update that was stopped."""
        return read_manifest(self.folder).complete

    def select(self, question: str) -> Selection:
        """A small index gives the same object until it is updated, so that it need be tokenised only once."""
        searcher = self._searcher()
        whole = self._whole
        if whole is None or whole.searcher is not searcher:
            whole = _Whole(searcher, self._all_if_small(searcher))
            self._whole = whole
        if whole.selection is not None:
            return whole.selection
        documents = [
            narrowed(self._document(searcher, _file(searcher, key)), spans)
            for key, spans in engine.best(searcher, question).items()
        ]
        return Selection(documents, list(map(_source, documents)), is_partial=True)

    def _all_if_small(self, searcher: engine.Searcher) -> Selection | None:
        word_count = searcher.aggregate(FILES, {"words": {"sum": {"field": "words"}}})["words"]["value"]
        if word_count > SMALL:
            return None
        documents = sorted((self._document(searcher, address) for address in files(searcher)), key=_source)
        return Selection(documents, list(map(_source, documents)), is_partial=False)

    def _searcher(self) -> engine.Searcher:
        commit = last_commit(self.folder, self._commit)
        self._commit = commit
        return commit.searcher

    def _document(self, searcher: engine.Searcher, address: DocAddress) -> Document:
        try:
            return unpack(searcher.doc(address)["document"][0])
        except msgspec.ValidationError as error:
            raise UserError(f"{self.folder} is from another version. Run `reflectnet index` on it again") from error
        except (ValueError, msgspec.DecodeError) as error:
            raise damaged(self.folder, error) from error


def files(searcher: engine.Searcher) -> list[DocAddress]:
    """Where the record of each file is."""
    count = searcher.doc_freq("is_file", True)  # with those that were deleted
    return [address for _, address in searcher.search(FILES, count + 1, count=False).hits]


def _file(searcher: engine.Searcher, key: int) -> DocAddress:
    query = FILES.and_must_match(Query.term_query(engine.SCHEMA, "key", key))
    [(_, address)] = searcher.search(query, 1).hits
    return address


def _source(document: Document) -> str:
    return document.source or ""
