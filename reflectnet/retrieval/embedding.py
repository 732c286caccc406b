"""Giving an index its meaning: a vector for each chunk of its stored documents. No file is parsed for it.

Questions can be asked meanwhile, and each file is found by meaning as soon as its vectors are committed.
"""

import time
from collections.abc import Container, Iterator, Sequence
from pathlib import Path

from reflectnet.errors import UserError
from reflectnet.retrieval.index_folder import last_commit, locked
from reflectnet.retrieval.index_store import IndexStore
from reflectnet.retrieval.indexing import COMMIT_SECONDS
from reflectnet.retrieval.scope import Chunked
from reflectnet.retrieval.vector_folder import VectorWriter
from reflectnet.retrieval.vectors import Batch, Embeds, embed_missing
from reflectnet.system import progress


class EmbedderUnavailable(UserError):
    """It cannot be loaded. The index is sound, and answers by its words."""


def update_meaning(folder: Path, embedder: Embeds) -> int:
    """Make the index hold vectors for all its chunks, and no others. Returns how many texts had to be embedded.

    If none has to be, the embedder is asked only for its name.
    """
    with locked(folder):
        store = IndexStore(folder, last_commit(folder).searcher)
        writer = VectorWriter(folder, embedder.name)
        waiting = sorted(writer.waiting(store.editions), key=store.source)
        earlier_count = len(writer.rows)
        if waiting:
            _add_files(store, waiting, writer, embedder)
        embedded_count = len(writer.rows) - earlier_count
        writer.keep(store.editions.values())
    return embedded_count


def _add_files(store: IndexStore, keys: Sequence[int], writer: VectorWriter, embedder: Embeds) -> None:
    last_commit_time = time.monotonic()

    def commit_if_due() -> None:
        nonlocal last_commit_time
        if time.monotonic() - last_commit_time >= COMMIT_SECONDS:
            writer.commit()
            last_commit_time = time.monotonic()

    total = sum(store.word_counts.values())
    words_done = total - sum(store.word_counts[key] for key in keys)
    with progress.bar("Embedding", "words", total=total, done=words_done) as bar:
        for key in keys:
            file = store.chunked(key)
            for batch in _batches(embedder, file, writer.rows):
                writer.add_vectors(batch.vectors)
                commit_if_due()
                bar.update(words_done + batch.words_done - bar.n)
            writer.add_file(store.editions[key], store.records[key].path_digest, file.digests)
            commit_if_due()
            words_done += store.word_counts[key]
            bar.update(words_done - bar.n)


def _batches(embedder: Embeds, file: Chunked, embedded: Container[int]) -> Iterator[Batch]:
    try:
        yield from embed_missing(embedder, file, embedded)
    except UserError as error:
        raise EmbedderUnavailable(str(error)) from error
