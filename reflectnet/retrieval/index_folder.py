"""The folder of an index: a manifest that marks it as one, and the search engine's files."""

import os
import shutil
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import msgspec
import tantivy
from filelock import FileLock, Timeout

from reflectnet.documents.folders import INDEX_MANIFEST, Warn
from reflectnet.errors import UserError
from reflectnet.retrieval import access, analysis, engine, segments
from reflectnet.retrieval.segments import LISTING
from reflectnet.system.files import remove_drafts, whole, write_json

FORMAT = 2  # raise it when an older release would misread an index. Format 1 has the same fields, and fewer terms
MANIFEST = INDEX_MANIFEST
_ENGINE = "tantivy-1"
_LOCK = ".lock"
_CONTENTS = (MANIFEST, _LOCK, _ENGINE, f"{_ENGINE}/*", "vectors-*", "vectors-*/*")  # anything else is the user's
_DAMAGE = (OSError, ValueError, msgspec.DecodeError)


class UnreadableIndex(UserError):
    """A fault of the index itself: it is missing, damaged, closed to this user, or from a later release."""


class _Damaged(UnreadableIndex):
    """An update can mend it."""


class Manifest(msgspec.Struct):
    format: int
    complete: bool = False
    """Whether the last update ran to its end."""
    analyser: str | None = None
    """The version of that which made the terms of the last complete update."""
    mounts: Sequence[bytes] = ()
    """The mount points of the drives that its files were on."""


def read_manifest(folder: Path) -> Manifest:
    try:
        manifest = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)
    except (FileNotFoundError, NotADirectoryError) as error:
        if (folder / _ENGINE).exists():
            raise damaged(folder, error) from error
        way_out = "Make one with: reflectnet index PATH --output INDEX"
        raise UnreadableIndex(f"{folder} is not an index. {way_out}") from None
    except _DAMAGE as error:
        raise damaged(folder, error) from error
    if manifest.format > FORMAT:
        cause = f"has index format {manifest.format}, and this version reads {FORMAT}"
        raise UnreadableIndex(f"{folder} {cause}. Upgrade it")
    return manifest


def earlier_manifest(folder: Path) -> Manifest:
    """What an update starts from. It is blank for an index that is new, or whose manifest cannot be read."""
    try:
        return read_manifest(folder)
    except UnreadableIndex:
        return Manifest(FORMAT)


def damaged(folder: Path, cause: Exception) -> UnreadableIndex:
    reason = str(cause).partition("\n")[0]
    if isinstance(cause, PermissionError) or "Permission denied" in reason:
        return UnreadableIndex(f"{folder} is closed to this user. Its owner can index it again with --readable-by")
    return _Damaged(f"{folder} is damaged ({reason}). Build the index again, with the command that made it")


class Commit(NamedTuple):
    """An index as it stood at one moment. It stays readable when an update deletes its files."""

    listing: bytes
    searcher: engine.Searcher


def last_commit(folder: Path, known: Commit | None = None) -> Commit:
    """`known` is given back, unless there is a newer one to open. Damage is found here, before it can be read."""
    manifest = read_manifest(folder)
    path = folder / _ENGINE
    if not manifest.complete and not path.exists():  # the first update has only just begun
        return Commit(b"", engine.create().searcher())
    listing = None
    while True:
        try:
            listing = (path / LISTING).read_bytes()
            segments.verify(path, listing)
            return known if known and known.listing == listing else _open(path, listing)
        except _DAMAGE as error:
            if _has_newer_listing(path, listing):  # an update has deleted the files of that one
                continue
            # Without Tantivy's lock, an update can get in the way of opening its commit.
            if known and known.listing != listing and not read_manifest(folder).complete:
                return known
            raise damaged(folder, error) from error


def _has_newer_listing(path: Path, listing: bytes | None) -> bool:
    try:
        return (path / LISTING).read_bytes() != listing
    except OSError:
        return False


def _open(path: Path, listing: bytes) -> Commit:
    if os.access(path, os.W_OK) and os.access(path / LISTING, os.W_OK):
        return Commit(listing, engine.reopen(path).searcher())
    # Tantivy writes a lock even to read. So it gets a folder of links, which it no longer needs once it is open.
    with TemporaryDirectory() as links:
        Path(links, LISTING).write_bytes(listing)
        for name in segments.file_names(listing):
            Path(links, name).symlink_to(path.absolute() / name)
        return Commit(listing, engine.reopen(Path(links)).searcher())


def last_segments(folder: Path) -> list[segments.Segment]:
    return segments.listed((folder / _ENGINE / LISTING).read_bytes())


def is_index(folder: Path) -> bool:
    """Even a damaged one."""
    return os.path.lexists(folder / MANIFEST) or os.path.lexists(folder / _ENGINE)


@contextmanager
def updating(
    folder: Path, readers: access.Readers = "owner", mounts: Sequence[Path] = (), warn: Warn = warnings.warn
) -> Iterator[tantivy.Index]:
    """Make the folder, or take up one that is an index, as its only writer. It is complete if the block ends well.

    A damaged index is emptied.
    """
    if not is_index(folder):
        _create(folder, readers)
    with suppress(_Damaged):  # the manifest is written anew
        read_manifest(folder)
    with _only_writer(folder):
        if access.restrict(folder, readers):
            warn(f"{folder} can now be read only by its {readers}. To share it, use --readable-by")
        manifest = Manifest(FORMAT, mounts=sorted(map(os.fsencode, mounts)))
        remove_drafts(folder)
        write_json(folder / MANIFEST, manifest)
        yield _sound_engine(folder, warn)
        _remove_unlisted(folder / _ENGINE)
        write_json(folder / MANIFEST, msgspec.structs.replace(manifest, complete=True, analyser=analysis.VERSION))


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Be the only writer of an index that this version can read."""
    read_manifest(folder)
    with _only_writer(folder):
        yield


@contextmanager
def _only_writer(folder: Path) -> Iterator[None]:
    try:
        lock = FileLock(folder / _LOCK).acquire(blocking=False)
    except Timeout:
        raise UserError(f"{folder} is being updated by another process. Wait until that has ended") from None
    except OSError as error:
        raise UserError(f"Cannot write {folder}: {error.strerror}") from error
    with lock:
        try:
            yield
        finally:
            access.spread(folder, _CONTENTS)


def _create(folder: Path, readers: access.Readers) -> None:
    # A run that was killed at its very start may have left a draft of the manifest.
    other_entries = set(folder.glob("*")) - set(folder.glob(f".{MANIFEST}.*.draft"))
    if folder.is_file() or other_entries:
        raise UserError(f"{folder} is already there, and is not an index. Name a new folder with --output")
    try:
        folder.resolve().mkdir(access.FOLDER_MODES[readers], parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"Cannot write {folder}: {error.strerror}") from error
    access.restrict(folder, readers)
    write_json(folder / MANIFEST, Manifest(FORMAT))


def _sound_engine(folder: Path, warn: Warn) -> tantivy.Index:
    path = folder / _ENGINE
    if path.exists():
        try:
            segments.verify(path, (path / LISTING).read_bytes())
            return engine.reopen(path)
        except PermissionError as error:
            raise damaged(folder, error) from error
        except _DAMAGE:
            warn(f"{folder} is damaged, so it is being built again")
            shutil.rmtree(path)
    with whole(path) as draft:
        draft.mkdir()
        engine.create(draft)
    return engine.reopen(path)


def _remove_unlisted(path: Path) -> None:
    """Tantivy deletes only the old files that it remembers, and a copy of an index may have lost that list."""
    in_use = {LISTING, *segments.file_names((path / LISTING).read_bytes())}
    for file in path.glob("[!.]*"):
        if file.name not in in_use:
            with suppress(OSError):  # Windows keeps a file that a reader has mapped. The next update removes it
                file.unlink()
