"""Bringing an index up to date with its files.

The engine holds all that is known of a file, and commits it at once. So a stopped update leaves each file as it was
or as it is, and the next one need only compare the index with the disk, as any update does.
"""

import time
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import tantivy

from reflectnet import documents
from reflectnet.documents import ocr
from reflectnet.documents.document import Document
from reflectnet.documents.folders import Warn
from reflectnet.documents.loading import load
from reflectnet.errors import UserError
from reflectnet.retrieval import analysis, engine, erasing
from reflectnet.retrieval.access import Readers
from reflectnet.retrieval.fragments import Fragment, fragments
from reflectnet.retrieval.index_folder import (
    UnreadableIndex,
    earlier_manifest,
    is_index,
    last_commit,
    last_segments,
    updating,
)
from reflectnet.retrieval.index_store import IndexStore
from reflectnet.retrieval.listing import File, Listing, listed, require_mounted
from reflectnet.retrieval.packing import pack
from reflectnet.system import progress
from reflectnet.system.workers import core_count, unordered_map

COMMIT_SECONDS = 5.0  # the most work that a kill can undo
REWRITTEN_WORDS = 2_000_000  # some seconds' work: the most that is spent on erasing what edits replaced
WORKER_BYTES = 200_000  # a worker costs more to start than it saves on less


class Changes(NamedTuple):
    """Numbers of files."""

    added: int = 0
    changed: int = 0
    removed: int = 0
    unchanged: int = 0
    left_out: int = 0


class _Parsed(NamedTuple):
    key: int
    word_count: int
    packed: bytes
    fragments: list[Fragment]

    @classmethod
    def of(cls, document: Document, key: int) -> "_Parsed":
        return cls(key, len(document.words), pack(document), list(fragments(document)))


class _Outcome(NamedTuple):
    """What a worker made of a file."""

    file: File
    parsed: _Parsed | None
    """None if it cannot be read."""
    notes: list[str]


def update(
    paths: Sequence[Path],
    folder: Path,
    workers: int | None = None,
    warn: Warn = warnings.warn,
    readers: Readers = "owner",
) -> Changes:
    """Make the index in `folder` hold these files and folders, and nothing else. By default, every core parses."""
    paths = [path.expanduser() for path in paths]
    listing = listed(paths, engine.digest(parsers_version(), analysis.VERSION), warn)
    earlier = earlier_manifest(folder)
    require_mounted(earlier.mounts, paths)
    named = ", ".join(map(str, paths))
    if not listing.files and not _may_be_emptied(folder, paths):
        raise UserError(f"There is no document in {named}")
    with updating(folder, readers, listing.mounts, warn) as index:
        store = _last_store(index, folder)
        with _writing(index, folder) as writer:
            changes = _write_changes(writer, store, listing.files, workers, warn)
            has_failed = 0 < changes.left_out == len(listing.files)
            dropped = _unwanted_keys(store, listing.files)
            if has_failed:  # the wrong folder may have been named, so only what was deleted from this one goes
                dropped = _keys_under(paths, store, dropped)
            _delete(writer, dropped)  # last, so that a file that has moved can be found all along
        _tell_of_emptied(listing, store, dropped, warn)
        _erase(index, folder, store, was_stopped=not earlier.complete)
        if has_failed:
            raise UserError(f"None of the files in {named} can be read")
    return changes._replace(removed=len(dropped))


def parsers_version() -> int:
    """A hash of their source, which nobody has to remember to raise, and of whether they can read scans."""
    modules = sorted(Path(documents.__file__).parent.rglob("*.py"))
    return engine.digest(ocr.is_installed(), *(module.read_text("utf-8") for module in modules))


def _may_be_emptied(folder: Path, paths: Sequence[Path]) -> bool:
    """Whether it is an index of these paths. If all its files came from elsewhere, the command has a mistake."""
    try:
        store = IndexStore(folder, last_commit(folder).searcher)
    except UnreadableIndex:
        return is_index(folder)
    return not store.records or bool(_keys_under(paths, store, store.records))


def _last_store(index: tantivy.Index, folder: Path) -> IndexStore:
    index.reload()
    return IndexStore(folder, index.searcher())


def _write_changes(
    writer: tantivy.IndexWriter, store: IndexStore, files: Sequence[File], workers: int | None, warn: Warn
) -> Changes:
    """Parse the files that are new or have changed."""
    current = {(record.path_digest, record.signature) for record in store.records.values()}
    outdated = [file for file in files if (engine.digest(file.path), file.signature) not in current]
    counts = Counter(unchanged=len(files) - len(outdated))
    unreadable_keys = []
    last_commit_time = time.monotonic()
    for file, parsed, notes in _parse_all(outdated, workers):
        for note in notes:
            warn(note)
        path_digest = engine.digest(file.path)
        old_keys = [store.keys_by_path[path_digest]] if path_digest in store.keys_by_path else []
        if parsed:
            _delete(writer, old_keys)
            _add(writer, parsed, path_digest, file.signature)
            counts["changed" if old_keys else "added"] += 1
        else:
            unreadable_keys += old_keys
            counts["left_out"] += 1
        if time.monotonic() - last_commit_time >= COMMIT_SECONDS:
            writer.commit()
            last_commit_time = time.monotonic()
    if counts["left_out"] < len(files):
        _delete(writer, unreadable_keys)
    return Changes(**counts)


def _add(writer: tantivy.IndexWriter, parsed: _Parsed, path_digest: int, signature: int) -> None:
    engine.add(
        writer,
        parsed.key,
        parsed.fragments,
        path=path_digest,
        signature=signature,
        words=parsed.word_count,
        document=parsed.packed,
    )


def _delete(writer: tantivy.IndexWriter, keys: Iterable[int]) -> None:
    for key in keys:
        writer.delete_documents_by_term("key", key)


def _unwanted_keys(store: IndexStore, files: Iterable[File]) -> list[int]:
    wanted = {engine.digest(file.path) for file in files}
    return [key for key, record in store.records.items() if record.path_digest not in wanted]


def _keys_under(paths: Sequence[Path], store: IndexStore, keys: Iterable[int]) -> list[int]:
    return [key for key in keys if any(map(Path(store.source(key)).is_relative_to, paths))]


def _tell_of_emptied(listing: Listing, store: IndexStore, dropped: Sequence[int], warn: Warn) -> None:
    for folder in listing.empty_folders:
        count = len(_keys_under([folder], store, dropped))
        if count:
            warn(f"{folder} has no document any more, so the index has lost the {count:,} that it had from there")


def _erase(index: tantivy.Index, folder: Path, before: IndexStore, was_stopped: bool) -> None:
    """Take old text and old vectors off the disk. A stopped update may have removed a file without doing so."""
    store = _last_store(index, folder)
    keys = erasing.keys_to_rewrite(store.searcher, last_segments(folder))
    has_lost_file = was_stopped or not before.keys_by_path.keys() <= store.keys_by_path.keys()
    is_quick = sum(store.word_counts[key] for key in keys) <= REWRITTEN_WORDS
    if keys and (has_lost_file or is_quick):
        with _writing(index, folder) as writer:
            for key in progress.bar("Erasing old text", "files", sorted(keys)):
                record = store.records[key]
                _delete(writer, [key])
                _add(writer, _Parsed.of(store.document(key), key), record.path_digest, record.signature)
    erasing.drop_stale_vectors(folder, store)


@contextmanager
def _writing(index: tantivy.Index, folder: Path) -> Iterator[tantivy.IndexWriter]:
    """Commits only if the block ends well, because an interrupt may fall within a file."""
    try:
        writer = engine.writer(index)
        try:
            yield writer
            writer.commit()
        finally:
            writer.wait_merging_threads()
    except ValueError as error:  # how Tantivy reports a full disk, among others
        raise UserError(f"Cannot write {folder}: {str(error).splitlines()[0]}") from error


def _parse_all(outdated: Sequence[File], workers: int | None) -> Iterator[_Outcome]:
    if not outdated:
        return
    worthwhile_workers = min(sum(file.size for file in outdated) // WORKER_BYTES + 1, len(outdated))
    workers = 1 if worthwhile_workers == 1 else min(workers or core_count(), worthwhile_workers)
    try:
        yield from progress.bar("Indexing", "files", unordered_map(_parse, outdated, workers), len(outdated))
    except BrokenExecutor as error:
        raise UserError("A parsing process died, perhaps for lack of memory. Continue with fewer --workers") from error


def _parse(file: File) -> _Outcome:
    notes: list[str] = []
    try:
        [document] = load(file.path, warn=notes.append)
        return _Outcome(file, _Parsed.of(document, engine.key(document)), notes)
    except UserError as error:
        return _Outcome(file, None, [f"Left out {error}"])
    except MemoryError:
        return _Outcome(file, None, [f"Left out {file.path}: there is not enough memory to read it"])
