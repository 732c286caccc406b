"""The vectors of an index on disk: three flat arrays, and a manifest that says how much of each is committed.

A writer appends to the arrays and then replaces the manifest, so a reader never sees half of anything, and a kill
loses only what was not committed. To remove vectors, it copies the rest to the arrays of a new generation.
"""

import os
import uuid
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import DTypeLike, NDArray

from reflectnet.errors import UserError
from reflectnet.retrieval.vectors import ChunkVectors, Numbers, Vectors
from reflectnet.system.files import write_json

VECTOR_FORMAT = 1  # it names the folder, so a release that has another format sees no vectors, and misreads none
_MANIFEST = "manifest.json"
_COMPONENT = np.dtype("<i2")
_DIGEST = np.dtype("<i8")
# An entry says that this edition of the file at this path has the text of this row. A file's are committed together.
_ENTRY = np.dtype([("edition", "<i8"), ("path_digest", "<i8"), ("row", "<i8")])
_NO_ROW = -1  # in the one entry of a file that has no chunks
_COPIED_ROWS = 4096  # at once


class VectorManifest(msgspec.Struct, frozen=True):
    embedder: str
    generation: str
    """Names the files of the arrays."""
    dimensions: int = 0
    row_count: int = 0
    entry_count: int = 0


class StoredVectors(NamedTuple):
    """As they were committed at one moment. They are mapped from disk, and stay readable when their files are gone."""

    manifest: VectorManifest
    matrix: Vectors
    """(rows, dimensions): one row for each distinct text."""
    digests: Numbers
    """(rows,): of those texts."""
    entries: NDArray[np.void]

    def editions(self) -> set[int]:
        """Of the files that have all their vectors."""
        return set(np.unique(self.entries["edition"]).tolist())

    def of_files(self, keys_by_edition: Mapping[int, int]) -> ChunkVectors:
        editions = np.array(sorted(keys_by_edition), dtype=np.int64)
        keys = np.array([keys_by_edition[edition] for edition in editions.tolist()], dtype=np.int64)
        entries = self.entries[np.isin(self.entries["edition"], editions)]
        is_complete = len(np.unique(entries["edition"])) == len(editions)
        entries = entries[entries["row"] != _NO_ROW]
        # `editions` is sorted and `keys` goes with it, so the place of an entry's edition gives its key.
        entry_keys = keys[editions.searchsorted(entries["edition"])]
        return ChunkVectors(self.matrix, self.digests, entry_keys, entries["row"].copy(), is_complete)


def read_vectors(index_folder: Path, known: StoredVectors | None = None) -> StoredVectors | None:
    """`known` is given back unless there is a newer commit. Vectors that cannot be read count as not made yet."""
    folder = _folder_in(index_folder)
    manifest = _read_manifest(folder)
    while manifest is not None:
        if known and known.manifest == manifest:
            return known
        with suppress(OSError, ValueError):
            return _open(folder, manifest)
        # A writer may have moved on to a new generation since the manifest was read.
        newer = _read_manifest(folder)
        manifest = None if newer == manifest else newer
    return None


class VectorWriter:
    """Adds and removes an index's vectors. The caller holds the index's lock.

    Another embedder's vectors are left alone until there is something to put in their place.
    """

    def __init__(self, index_folder: Path, embedder_name: str) -> None:
        self._folder = _folder_in(index_folder)
        stored = read_vectors(index_folder)
        if stored and stored.manifest.embedder == embedder_name:
            _remove_all_but(self._folder, stored.manifest)
        else:
            stored = _open(self._folder, VectorManifest(embedder_name, _new_generation()))
        self._stored = stored
        self._new_vectors: list[Vectors] = []
        self._new_digests: list[int] = []
        self._new_entries: list[tuple[int, int, int]] = []
        self.rows = _rows_by_digest(stored)
        """Of every text that has a vector, committed or not."""

    def editions(self) -> set[int]:
        return self._stored.editions()

    def add_vectors(self, vectors_by_digest: Mapping[int, Vectors]) -> None:
        for digest, vector in vectors_by_digest.items():
            self.rows[digest] = len(self.rows)
            self._new_digests.append(digest)
            self._new_vectors.append(vector)

    def add_file(self, edition: int, path_digest: int, digests: Sequence[int]) -> None:
        """Once the texts of all its chunks have vectors."""
        rows = [self.rows[digest] for digest in dict.fromkeys(digests)] or [_NO_ROW]
        self._new_entries += [(edition, path_digest, row) for row in rows]

    def commit(self) -> None:
        if not (self._new_vectors or self._new_entries):
            return
        old = self._stored.manifest
        dimensions = len(self._new_vectors[0]) if self._new_vectors else old.dimensions
        self._append(
            msgspec.structs.replace(old, dimensions=dimensions),
            vector_blocks=[np.array(self._new_vectors, _COMPONENT)],
            digests=np.array(self._new_digests, _DIGEST),
            entries=np.array(self._new_entries, _ENTRY),
        )
        self._new_vectors.clear()
        self._new_digests.clear()
        self._new_entries.clear()

    def keep_editions(self, editions: Iterable[int]) -> None:
        """Commits, and removes every vector that none of these files has."""
        self.commit()
        self._keep(np.isin(self._stored.entries["edition"], np.fromiter(editions, np.int64)))

    def keep_paths(self, path_digests: Iterable[int]) -> None:
        """The same, but the vectors of a changed file stay, as most of them will serve its new edition."""
        self.commit()
        is_kept = np.isin(self._stored.entries["path_digest"], np.fromiter(path_digests, np.int64))
        if not is_kept.all():  # or else the vectors of a file that is half done would go for no reason
            self._keep(is_kept)

    def _keep(self, is_kept: NDArray[np.bool_]) -> None:
        old = self._stored
        entries = old.entries[is_kept]
        has_row = entries["row"] != _NO_ROW
        # The rows that are still in use, and each entry's place among them, which is its new row.
        kept_rows, new_rows = np.unique(entries["row"][has_row], return_inverse=True)
        if is_kept.all() and len(kept_rows) == old.manifest.row_count:
            return
        entries["row"][has_row] = new_rows
        starts = range(0, len(kept_rows), _COPIED_ROWS)
        self._append(
            VectorManifest(old.manifest.embedder, _new_generation(), old.manifest.dimensions),
            vector_blocks=(old.matrix[kept_rows[start : start + _COPIED_ROWS]] for start in starts),
            digests=old.digests[kept_rows],
            entries=entries,
        )
        self.rows = _rows_by_digest(self._stored)

    def _append(
        self, base: VectorManifest, vector_blocks: Iterable[Vectors], digests: Numbers, entries: NDArray[np.void]
    ) -> None:
        """Writes these after what `base` counts, and commits."""
        paths = _array_paths(self._folder, base)
        try:
            self._folder.mkdir(exist_ok=True)
            _write_at(paths.matrix, base.row_count * base.dimensions * _COMPONENT.itemsize, vector_blocks)
            _write_at(paths.digests, base.row_count * _DIGEST.itemsize, [digests])
            _write_at(paths.entries, base.entry_count * _ENTRY.itemsize, [entries])
        except OSError as error:
            raise UserError(f"Cannot write {self._folder}: {error.strerror}") from error
        manifest = msgspec.structs.replace(
            base, row_count=base.row_count + len(digests), entry_count=base.entry_count + len(entries)
        )
        write_json(self._folder / _MANIFEST, manifest)
        self._stored = _open(self._folder, manifest)
        _remove_all_but(self._folder, manifest)


class _ArrayPaths(NamedTuple):
    matrix: Path
    digests: Path
    entries: Path


def _folder_in(index_folder: Path) -> Path:
    return index_folder / f"vectors-{VECTOR_FORMAT}"


def _array_paths(folder: Path, manifest: VectorManifest) -> _ArrayPaths:
    return _ArrayPaths(*(folder / f"{manifest.generation}.{name}" for name in _ArrayPaths._fields))


def _new_generation() -> str:
    return uuid.uuid4().hex


def _rows_by_digest(stored: StoredVectors) -> dict[int, int]:
    return {digest: row for row, digest in enumerate(stored.digests.tolist())}


def _read_manifest(folder: Path) -> VectorManifest | None:
    try:
        manifest = msgspec.json.decode((folder / _MANIFEST).read_bytes(), type=VectorManifest)
    except (OSError, msgspec.DecodeError):
        return None
    return manifest if manifest.generation.isalnum() else None  # it must not name a file outside the folder


def _open(folder: Path, manifest: VectorManifest) -> StoredVectors:
    paths = _array_paths(folder, manifest)
    matrix = _mapped(paths.matrix, _COMPONENT, manifest.row_count, manifest.dimensions)
    digests = _mapped(paths.digests, _DIGEST, manifest.row_count)
    entries = _mapped(paths.entries, _ENTRY, manifest.entry_count)
    if ((entries["row"] < _NO_ROW) | (entries["row"] >= manifest.row_count)).any():
        raise ValueError("an entry names a row that is not there")
    return StoredVectors(manifest, matrix, digests, entries)


def _mapped(path: Path, dtype: DTypeLike, *shape: int) -> NDArray[Any]:
    if 0 in shape:  # nothing can be mapped of an empty file
        return np.empty(shape, dtype)
    return np.asarray(np.memmap(path, dtype, mode="r", shape=shape))


def _write_at(path: Path, offset: int, arrays: Iterable[NDArray[Any]]) -> None:
    """Whatever lies past the offset was left by a run that was killed, and no reader looks there."""
    with path.open("ab") as stream:
        if stream.tell() > offset:
            stream.truncate(offset)
        for array in arrays:
            stream.write(array.tobytes())
        stream.flush()
        os.fsync(stream.fileno())


def _remove_all_but(folder: Path, manifest: VectorManifest) -> None:
    """Other generations, and drafts of the manifest."""
    for path in set(folder.iterdir()) - {folder / _MANIFEST, *_array_paths(folder, manifest)}:
        with suppress(OSError):  # Windows keeps a file that a reader has mapped. The next update removes it
            path.unlink()
