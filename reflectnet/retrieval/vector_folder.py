"""The vectors of an index on disk: three flat arrays, and a manifest that says how much of each is committed.

A writer appends to the arrays and then replaces the manifest, so a reader never sees half of anything, and a kill
loses only what was not committed. To remove vectors, it copies the rest to the arrays of a new generation.
"""

import os
import shutil
import uuid
import zlib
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
    checksums: tuple[int, ...] | None = None
    """CRC-32 of each array, as far as it is committed. The first release wrote none."""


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

    def is_all_of(self, editions: Iterable[int]) -> bool:
        """Whether every vector belongs to one of these files."""
        rows = self.entries["row"]
        return self.editions() <= set(editions) and len(np.unique(rows[rows != _NO_ROW])) == len(self.digests)

    def checksums(self) -> tuple[int, ...]:
        return tuple(zlib.crc32(array.data) for array in (self.matrix, self.digests, self.entries))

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
            stored = _open(folder, manifest)
            has_only_grown = known is not None and known.manifest.generation == manifest.generation
            if has_only_grown or manifest.checksums in (None, stored.checksums()):
                return stored
        # A writer may have moved on to a new generation since the manifest was read.
        newer = _read_manifest(folder)
        manifest = None if newer == manifest else newer
    return None


def remove_vectors(index_folder: Path) -> None:
    shutil.rmtree(_folder_in(index_folder), ignore_errors=True)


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

    def waiting(self, editions_by_key: Mapping[int, int]) -> list[int]:
        """The keys of the files that do not have all their vectors."""
        done = self._stored.editions()
        return [key for key, edition in editions_by_key.items() if edition not in done]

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
            msgspec.structs.replace(old, dimensions=dimensions, checksums=old.checksums or self._stored.checksums()),
            vector_blocks=[np.array(self._new_vectors, _COMPONENT)],
            digests=np.array(self._new_digests, _DIGEST),
            entries=np.array(self._new_entries, _ENTRY),
        )
        self._new_vectors.clear()
        self._new_digests.clear()
        self._new_entries.clear()

    def keep(self, editions: Iterable[int], digests: Iterable[int] = ()) -> None:
        """Commits, and removes every vector that is neither of one of these files nor of one of these texts."""
        self.commit()
        old = self._stored
        is_kept = np.isin(old.entries["edition"], np.fromiter(editions, np.int64))
        entries = old.entries[is_kept]
        has_row = entries["row"] != _NO_ROW
        rows_of_texts = np.flatnonzero(np.isin(old.digests, np.fromiter(digests, np.int64)))
        kept_rows = np.union1d(entries["row"][has_row], rows_of_texts)
        if is_kept.all() and len(kept_rows) == old.manifest.row_count:
            return
        entries["row"][has_row] = kept_rows.searchsorted(entries["row"][has_row])  # its place among those kept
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
        offsets = (
            base.row_count * base.dimensions * _COMPONENT.itemsize,
            base.row_count * _DIGEST.itemsize,
            base.entry_count * _ENTRY.itemsize,
        )
        try:
            self._folder.mkdir(exist_ok=True)
            additions: list[Iterable[NDArray[Any]]] = [vector_blocks, [digests], [entries]]
            checksums = tuple(map(_write_at, paths, offsets, additions, base.checksums or (0, 0, 0)))
        except OSError as error:
            raise UserError(f"Cannot write {self._folder}: {error.strerror}") from error
        manifest = msgspec.structs.replace(
            base,
            row_count=base.row_count + len(digests),
            entry_count=base.entry_count + len(entries),
            checksums=checksums,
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


def _write_at(path: Path, offset: int, arrays: Iterable[NDArray[Any]], checksum: int) -> int:
    """Carries on the checksum. Whatever lies past the offset was left by a killed run, and no reader looks there."""
    with path.open("ab") as stream:
        if stream.tell() > offset:
            stream.truncate(offset)
        for array in arrays:
            content = array.tobytes()
            stream.write(content)
            checksum = zlib.crc32(content, checksum)
        stream.flush()
        os.fsync(stream.fileno())
    return checksum


def _remove_all_but(folder: Path, manifest: VectorManifest) -> None:
    """Other generations, and drafts of the manifest."""
    for path in set(folder.iterdir()) - {folder / _MANIFEST, *_array_paths(folder, manifest)}:
        with suppress(OSError):  # Windows keeps a file that a reader has mapped. The next update removes it
            path.unlink()
