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
from joblib import cpu_count

from reflectnet import documents
from reflectnet.documents.folders import Warn, files_in
from reflectnet.documents.loading import load
from reflectnet.errors import UserError
from reflectnet.retrieval import analysis, engine
from reflectnet.retrieval.fragments import Fragment, fragments
from reflectnet.retrieval.index_folder import updating
from reflectnet.retrieval.index_store import records
from reflectnet.retrieval.packing import pack
from reflectnet.system import progress
from reflectnet.system.workers import unordered_map

COMMIT_SECONDS = 5.0  # the most work that a kill can undo
WORKER_BYTES = 200_000  # a worker costs more to start than it saves on less


class Changes(NamedTuple):
    """Numbers of files."""

    added: int = 0
    changed: int = 0
    removed: int = 0
    unchanged: int = 0
    left_out: int = 0


class _File(NamedTuple):
    path: Path
    size: int
    signature: int
    """Differs if the file, the parsers or the analyser do."""


class _Parsed(NamedTuple):
    key: int
    word_count: int
    packed: bytes
    fragments: list[Fragment]


class _Outcome(NamedTuple):
    """What a worker made of a file."""

    file: _File
    parsed: _Parsed | None
    """None if it cannot be read."""
    notes: list[str]


def update(paths: Sequence[Path], folder: Path, workers: int | None = None, warn: Warn = warnings.warn) -> Changes:
    """Make the index in `folder` hold these files and folders, and nothing else. By default, every core parses."""
    wanted = {engine.digest(file.path): file for file in _listed(paths, warn)}
    with updating(folder) as index, _writing(index, folder) as writer:
        stored = {record.path_digest: record for record in records(index.searcher())}
        outdated = [
            file
            for path_digest, file in wanted.items()
            if path_digest not in stored or stored[path_digest].signature != file.signature
        ]
        counts = Counter(unchanged=len(wanted) - len(outdated))
        last_commit_time = time.monotonic()
        for file, parsed, notes in _parse_all(outdated, workers or cpu_count()):
            for note in notes:
                warn(note)
            old = stored.get(engine.digest(file.path))
            if old:
                writer.delete_documents_by_term("key", old.key)
            if parsed:
                _add(writer, file, parsed)
                counts["changed" if old else "added"] += 1
            else:
                counts["left_out"] += 1
            if time.monotonic() - last_commit_time >= COMMIT_SECONDS:
                writer.commit()
                last_commit_time = time.monotonic()
        if counts["left_out"] == len(wanted):
            raise UserError(f"None of the files in {', '.join(map(str, paths))} can be read")
        # Last, so that a file that has moved can be found all along.
        for path_digest in stored.keys() - wanted.keys():
            writer.delete_documents_by_term("key", stored[path_digest].key)
            counts["removed"] += 1
    return Changes(**counts)


def _add(writer: tantivy.IndexWriter, file: _File, parsed: _Parsed) -> None:
    engine.add(
        writer,
        parsed.key,
        parsed.fragments,
        path=engine.digest(file.path),
        signature=file.signature,
        words=parsed.word_count,
        document=parsed.packed,
    )


def parsers_version() -> int:
    """A hash of their source, which nobody has to remember to raise."""
    modules = sorted(Path(documents.__file__).parent.rglob("*.py"))
    return engine.digest(*(module.read_text("utf-8") for module in modules))


def _listed(paths: Iterable[Path], warn: Warn) -> Iterator[_File]:
    """Each file once. Its change time moves with every edit, even one that restores the date."""
    version = engine.digest(parsers_version(), analysis.VERSION)
    seen: set[Path] = set()
    for named in map(Path.expanduser, paths):
        if not (named.is_dir() or named.is_file()):
            raise UserError(f"{named}: {'Not a file or a folder' if named.exists() else 'No such file or directory'}")
        for path in files_in(named, warn) if named.is_dir() else [named]:
            try:
                status = path.stat()
                target = path.resolve()
            except OSError as error:
                warn(f"Left out {path}: {error.strerror}")
                continue
            if target not in seen:
                seen.add(target)
                signature = engine.digest(version, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
                yield _File(path, status.st_size, signature)
    if not seen:
        raise UserError(f"There is no document in {', '.join(map(str, paths))}")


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


def _parse_all(outdated: Sequence[_File], workers: int) -> Iterator[_Outcome]:
    if not outdated:
        return
    worthwhile_workers = sum(file.size for file in outdated) // WORKER_BYTES + 1
    workers = min(workers, len(outdated), worthwhile_workers)
    try:
        yield from progress.bar("Indexing", "files", unordered_map(_parse, outdated, workers), len(outdated))
    except BrokenExecutor as error:
        raise UserError("A parsing process died, perhaps for lack of memory. Continue with fewer --workers") from error


def _parse(file: _File) -> _Outcome:
    notes: list[str] = []
    try:
        [document] = load(file.path, warn=notes.append)
    except UserError as error:
        return _Outcome(file, None, [f"Left out {error}"])
    parsed = _Parsed(engine.key(document), len(document.words), pack(document), list(fragments(document)))
    return _Outcome(file, parsed, notes)
