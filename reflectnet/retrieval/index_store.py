"""The documents of an index, as one commit has them."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec
from tantivy import DocAddress, Query

from reflectnet.documents.document import Document
from reflectnet.retrieval import engine
from reflectnet.retrieval.chunks import CHUNKING
from reflectnet.retrieval.index_folder import UnreadableIndex, damaged
from reflectnet.retrieval.packing import unpack, unpack_source
from reflectnet.retrieval.scope import Chunked

CACHED_WORDS = 1_000_000  # of the documents that were used last, which are kept unpacked and cut into chunks
_FILES = Query.term_query(engine.SCHEMA, "is_file", True)
_Unpacked = TypeVar("_Unpacked")


class Record(NamedTuple):
    """What the engine has of a file, besides its fragments."""

    address: DocAddress
    key: int
    path_digest: int
    signature: int
    word_count: int


def records(searcher: engine.Searcher) -> list[Record]:
    count = searcher.doc_freq("is_file", True)  # with those that were deleted
    addresses = [address for _, address in searcher.search(_FILES, count + 1, count=False).hits]
    values = engine.field_values(searcher, addresses, "key", "path", "signature", "words")
    return [Record(address, *fields) for address, fields in zip(addresses, values, strict=True)]


class IndexStore:
    """Threads may share one."""

    def __init__(self, folder: Path, searcher: engine.Searcher) -> None:
        self.searcher = searcher
        self.records = {record.key: record for record in records(searcher)}
        self.word_counts = {key: record.word_count for key, record in self.records.items()}
        self._folder = folder
        self._sources: dict[int, str] = {}
        self._cache: OrderedDict[int, Chunked] = OrderedDict()  # the one that was used last is last
        self._cached_words = 0
        self._cache_lock = threading.Lock()

    @cached_property
    def editions(self) -> dict[int, int]:
        """For each key, a number that changes whenever the file's chunks may have."""
        return {key: engine.digest(key, record.signature, CHUNKING) for key, record in self.records.items()}

    @cached_property
    def keys_by_path(self) -> dict[int, int]:
        """By the digest of the path, so that no document need be read to find one."""
        return {record.path_digest: key for key, record in self.records.items()}

    def source(self, key: int) -> str:
        if key not in self._sources:
            self._sources[key] = self._read(key, unpack_source)
        return self._sources[key]

    def document(self, key: int) -> Document:
        document = self._read(key, unpack)
        self._sources[key] = document.source or ""
        return document

    def chunked(self, key: int) -> Chunked:
        with self._cache_lock:
            if key not in self._cache:
                self._cache[key] = Chunked.of(key, self.document(key))
                self._cached_words += self.word_counts[key]
            self._cache.move_to_end(key)
            while self._cached_words > CACHED_WORDS and len(self._cache) > 1:
                oldest_key, _ = self._cache.popitem(last=False)
                self._cached_words -= self.word_counts[oldest_key]
            return self._cache[key]

    def _read(self, key: int, decode: Callable[[bytes], _Unpacked]) -> _Unpacked:
        try:
            return decode(self.searcher.doc(self.records[key].address)["document"][0])
        except msgspec.ValidationError as error:
            way_out = "Run `reflectnet index` on it again"
            raise UnreadableIndex(f"{self._folder} is from another version. {way_out}") from error
        except (ValueError, msgspec.DecodeError) as error:
            raise damaged(self._folder, error) from error
