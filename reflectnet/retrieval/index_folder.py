"""The folder of an index: a manifest that marks it as one, and the search engine's files."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import msgspec
import tantivy
from filelock import FileLock, Timeout

from reflectnet.errors import UserError
from reflectnet.retrieval import analysis, engine
from reflectnet.system.files import remove_drafts, whole, write_json

FORMAT = 2  # raise it when an older release would misread an index. Format 1 has the same fields, and fewer terms
MANIFEST = "reflectnet-index.json"
_ENGINE = "tantivy-1"
_LISTING = "meta.json"  # where Tantivy names the files of its last commit


class Manifest(msgspec.Struct):
    format: int
    complete: bool = False
    """Whether the last update ran to its end."""
    analyser: str | None = None
    """The version of that which made the terms of the last complete update."""


def read_manifest(folder: Path) -> Manifest:
    try:
        manifest = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)
    except (FileNotFoundError, NotADirectoryError):
        raise UserError(f"{folder} is not an index. Make one with: reflectnet index PATH --output INDEX") from None
    except (OSError, msgspec.DecodeError) as error:
        raise damaged(folder, error) from error
    if manifest.format > FORMAT:
        raise UserError(f"{folder} has index format {manifest.format}, and this version reads {FORMAT}. Upgrade it")
    return manifest


def damaged(folder: Path, cause: Exception) -> UserError:
    reason = str(cause).splitlines()[0]
    way_out = "Give this user access" if "Permission denied" in reason else "Build the index again, in a new folder"
    return UserError(f"{folder} cannot be read ({reason}). {way_out}")


class Commit(NamedTuple):
    """An index as it stood at one moment. It stays readable when an update deletes its files."""

    listing: bytes
    searcher: engine.Searcher


def last_commit(folder: Path, known: Commit | None = None) -> Commit:
    """`known` is given back, unless there is a newer one to open."""
    manifest = read_manifest(folder)
    path = folder / _ENGINE
    if not manifest.complete and not path.exists():  # the first update has only just begun
        return Commit(b"", engine.create().searcher())
    try:
        listing = (path / _LISTING).read_bytes()
        if known and known.listing == listing:
            return known
        is_writable = os.access(path, os.W_OK) and os.access(path / _LISTING, os.W_OK)
        searcher = engine.reopen(path).searcher() if is_writable else _read_only_searcher(path, listing)
        return Commit(listing, searcher)
    except (OSError, ValueError) as error:
        if known and not read_manifest(folder).complete:  # without Tantivy's lock, an update can get in the way
            return known
        raise damaged(folder, error) from error


def _read_only_searcher(path: Path, listing: bytes) -> engine.Searcher:
    """Tantivy writes a lock even to read. So it gets a folder of links, which it no longer needs once it is open."""
    with TemporaryDirectory() as name:
        Path(name, _LISTING).write_bytes(listing)
        for file in path.iterdir():
            if file.name != _LISTING and not file.name.startswith("."):
                Path(name, file.name).symlink_to(file)
        return engine.reopen(Path(name)).searcher()


@contextmanager
def updating(folder: Path) -> Iterator[tantivy.Index]:
    """Make the folder, or take up one that is an index, as its only writer. It is complete if the block ends well."""
    if not (folder / MANIFEST).exists():
        _require_unused(folder)
        write_json(folder / MANIFEST, Manifest(FORMAT))
    with locked(folder):
        path = folder / _ENGINE
        remove_drafts(folder, MANIFEST)
        remove_drafts(folder, path.name)
        write_json(folder / MANIFEST, Manifest(FORMAT))
        if not path.exists():
            with whole(path) as draft:
                draft.mkdir()
                engine.create(draft)
        try:
            index = engine.reopen(path)
        except ValueError as error:
            raise damaged(folder, error) from error
        try:
            yield index
        finally:
            shutil.copymode(folder / MANIFEST, path / _LISTING)  # Tantivy lets only its owner read it
        write_json(folder / MANIFEST, Manifest(FORMAT, complete=True, analyser=analysis.VERSION))


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Be the only writer of an index that this version can read."""
    read_manifest(folder)
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise UserError(f"{folder} is being updated by another process. Wait until that has ended") from None
    with lock:
        yield


def _require_unused(folder: Path) -> None:
    """A run that was killed at its very start may have left a draft of the manifest."""
    other_entries = set(folder.glob("*")) - set(folder.glob(f".{MANIFEST}.*.draft"))
    if folder.is_file() or other_entries:
        raise UserError(f"{folder} is already there, and is not an index. Name a new folder with --output")
