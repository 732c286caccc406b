"""Taking off the disk what an index no longer holds.

Tantivy only marks an entry as deleted, and drops a segment once all its entries are. So a segment is erased by
writing its remaining files anew.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from tantivy import Query

from reflectnet.retrieval import engine
from reflectnet.retrieval.index_store import IndexStore
from reflectnet.retrieval.segments import Segment
from reflectnet.retrieval.vector_folder import VectorWriter, read_vectors, remove_vectors


def keys_to_rewrite(searcher: engine.Searcher, segments: Sequence[Segment]) -> set[int]:
    """The files that share a segment with deleted entries."""
    doomed = {number for number, segment in enumerate(segments) if segment.deleted_count}
    if not doomed:
        return set()
    keys_by_segment = _keys_by_segment(searcher)
    keys: set[int] = set()
    while doomed:
        keys.update(*(keys_by_segment.pop(number, ()) for number in doomed))
        # A file may reach into another segment, where rewriting it would leave deleted entries in turn.
        doomed = {number for number, segment_keys in keys_by_segment.items() if not keys.isdisjoint(segment_keys)}
    return keys


def _keys_by_segment(searcher: engine.Searcher) -> dict[int, set[int]]:
    addresses = [address for _, address in searcher.search(Query.all_query(), searcher.num_docs + 1).hits]
    keys_by_segment = defaultdict(set)
    for address, (key,) in zip(addresses, engine.field_values(searcher, addresses, "key"), strict=True):
        keys_by_segment[address.segment_ord].add(key)
    return keys_by_segment


def drop_stale_vectors(folder: Path, store: IndexStore) -> None:
    """Keep only the vectors of texts that the index still has. The caller holds the index's lock.

    A file that has changed or moved takes over the vectors of its old text. Nothing is embedded.
    """
    stored = read_vectors(folder)
    if stored is None:
        remove_vectors(folder)  # whatever is there cannot be read
        return
    writer = VectorWriter(folder, stored.manifest.embedder)
    if not stored.is_all_of(store.editions.values()):
        waiting_digests = _take_over(writer, store, writer.waiting(store.editions))
        writer.keep(store.editions.values(), waiting_digests)


def _take_over(writer: VectorWriter, store: IndexStore, keys: Iterable[int]) -> set[int]:
    """Enter the files whose texts all have vectors. Returns the digests of the other files' texts."""
    waiting_digests: set[int] = set()
    for key in keys:
        digests = store.chunked(key).digests
        if all(digest in writer.rows for digest in digests):
            writer.add_file(store.editions[key], store.records[key].path_digest, digests)
        else:
            waiting_digests.update(digests)
    return waiting_digests
