"""The files that an index is to hold, as they are on the disk now."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from reflectnet.documents.folders import Warn, files_in
from reflectnet.errors import UserError
from reflectnet.retrieval import engine


class File(NamedTuple):
    path: Path
    size: int
    signature: int
    """Differs if the file, the parsers or the analyser do."""


class Listing(NamedTuple):
    files: list[File]
    mounts: list[Path]
    """The mount points of the drives that they are on."""
    empty_folders: list[Path]
    """Those that were named, and have no document."""


def listed(paths: Sequence[Path], version: int, warn: Warn) -> Listing:
    """Each file once. Its change time moves with every edit, even one that restores the date.

    `version` is that of the code that reads and indexes them.
    """
    files: dict[Path, File] = {}  # by their real paths
    empty_folders = []
    for named in paths:
        if not (named.is_dir() or named.is_file()):
            raise UserError(f"{named}: {'Not a file or a folder' if named.exists() else 'No such file or directory'}")
        found = files_in(named, warn, paths) if named.is_dir() else [named]
        if not found:
            empty_folders.append(named)
        for path in found:
            try:
                status = path.stat()
                signature = engine.digest(version, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
                files.setdefault(path.resolve(), File(path, status.st_size, signature))
            except OSError as error:
                warn(f"Left out {path}: {error.strerror}")
    return Listing(list(files.values()), _mounts(files), empty_folders)


def require_mounted(mounts: Iterable[bytes], paths: Sequence[Path]) -> None:
    """A drive that is not mounted leaves an empty folder, as if all its files had been deleted."""
    for mount in map(Path, map(os.fsdecode, mounts)):
        is_named = any(mount.is_relative_to(path.resolve()) for path in paths)
        if is_named and mount.is_dir() and not os.path.ismount(mount) and not any(mount.glob("*")):
            raise UserError(
                f"{mount} is no longer mounted, so the index is left as it is. "
                "Mount it, or to drop its files, remove that empty folder"
            )


def _mounts(real_paths: Iterable[Path]) -> list[Path]:
    folders = {path.parent for path in real_paths}
    return list(filter(os.path.ismount, folders.union(*(folder.parents for folder in folders))))
