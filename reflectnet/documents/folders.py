"""Finding documents in folders, and telling the user what was not taken.

No link is followed. What it leads to is either found under its real name, or was not asked for.
"""

import glob
import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from reflectnet.documents import formats

Warn = Callable[[str], None]

INDEX_MANIFEST = "reflectnet-index.json"
_CLUTTER = {"node_modules", "__pycache__", "__MACOSX", "@eaDir", "System Volume Information"}
# These hold what was deleted or replaced. In lower case.
_BINS = {"$recycle.bin", "recycler", "recycle bin", "#recycle", "@recycle", "trash", "network trash folder"}
_BINS |= {"deleted items", "lost+found", "#snapshot", "~snapshot", "@recently-snapshot"}
ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_MOST_SHOWN = 5  # names or endings in a notice


def files_in(folder: Path, warn: Warn, named: Iterable[Path] = (), itemised: bool = False) -> list[Path]:
    """The files in and below a folder that are of a format that is read, sorted.

    `named` are the other paths that are being read. A link into one of them needs no notice.
    With `itemised`, each document of another format gets a message of its own.
    """
    walk = _Walk(folder, warn)
    files = sorted(path for path in walk.files if formats.is_read(path.name))
    unread = sorted(path for path in walk.files if not formats.is_read(path.name))
    walk.tell_passed_over(files, named)
    if itemised:
        for path in unread:
            if formats.is_other_document(path.name):
                warn(f"Left out {path}: its format is not read. Save it as {formats.NAMES}")
        unread = [path for path in unread if not formats.is_other_document(path.name)]
    if unread:
        warn(_unread_notice(folder, unread))
    return files


def matching(pattern: str, warn: Warn) -> list[Path]:
    """What a shell would make of a pattern, except that ** passes over what the reading of a folder does."""
    parts = Path(pattern).parts
    if "**" not in parts:
        return sorted(map(Path, glob.glob(pattern)))  # noqa: PTH207 (Path.glob takes no absolute pattern)
    position = parts.index("**")
    tops = list(filter(os.path.isdir, matching(str(Path(*parts[:position])), warn)))
    rest = parts[position + 1 :]
    if not rest:
        return tops
    matches: set[Path] = set()
    for top in tops:
        walk = _Walk(top, warn)
        walk.tell_passed_over(walk.files)
        passed_over = {*walk.links, *walk.unwanted_folders}
        for folder in walk.folders:
            in_folder = matching(str(Path(glob.escape(str(folder)), *rest)), warn)
            matches.update(path for path in in_folder if passed_over.isdisjoint([path, *path.parents]))
    return sorted(matches)


def is_passed_over(name: str) -> bool:
    """Whether a file or a folder is left out for its name alone."""
    return _is_clutter(name) or _is_unwanted_folder(name)


def _is_clutter(name: str) -> bool:
    """Nobody expects it to be read, so it gets no notice. "~$" begins the name of Office's lock."""
    return name.startswith((".", "~$")) or name in _CLUTTER


def _is_unwanted_folder(name: str) -> bool:
    return name.casefold() in _BINS or name == "site-packages"


class _Walk:
    """All that lies in and below a folder, by kind."""

    def __init__(self, top: Path, warn: Warn) -> None:
        self._top = top
        self._real_top = _real(top)
        self._warn = warn
        self.files: list[Path] = []
        self.links: list[Path] = []
        self.unwanted_folders: list[Path] = []
        self.folders = [top]
        for folder in self.folders:  # it grows as they are entered
            self._enter(folder)

    def tell_passed_over(self, taken: Iterable[Path], named: Iterable[Path] = ()) -> None:
        """`taken` are the files that will be read."""
        way_out = "Name one to have it read"
        if self.unwanted_folders:
            kinds = "deleted files or installed packages"
            self._warn(f"Passed over {_listed(self.unwanted_folders)}, for holding {kinds}. {way_out}")
        if not self.links:
            return
        covered = {self._real_path(path) for path in [*taken, *self.folders]}
        elsewhere = set(map(_real, named)) - {self._real_top, *self._real_top.parents}

        def is_covered(target: Path) -> bool:
            return target in covered or not elsewhere.isdisjoint([target, *target.parents])

        lost = [link for link in self.links if not is_covered(_real(link))]
        if lost:
            reason = f"for linking out of {self._top}, or to what is not read"
            self._warn(f"Passed over {_listed(lost)}, {reason}. {way_out}")

    def _enter(self, folder: Path) -> None:
        try:
            with os.scandir(folder) as scan:
                entries = sorted(scan, key=lambda entry: entry.name)
        except OSError as error:
            self._warn(f"Left out {folder}: {error.strerror}")
            return
        for entry in entries:
            try:
                if not _is_clutter(entry.name):
                    self._sort(entry)
            except OSError as error:
                self._warn(f"Left out {entry.path}: {error.strerror}")

    def _sort(self, entry: os.DirEntry[str]) -> None:
        path = Path(entry)
        # A Windows junction is no symbolic link, and shows only in its real path.
        if entry.is_symlink() or (entry.is_dir() and _real(path) != self._real_path(path)):
            entry.stat()  # raises for a broken link
            self.links.append(path)
        elif entry.is_file():
            self.files.append(path)
        elif entry.is_dir() and not _holds(path, INDEX_MANIFEST):
            is_unwanted = _is_unwanted_folder(entry.name) or any(_holds(path, mark) for mark in ENVIRONMENT_MARKS)
            (self.unwanted_folders if is_unwanted else self.folders).append(path)

    def _real_path(self, path: Path) -> Path:
        """Of something that was reached through no link."""
        return self._real_top / path.relative_to(self._top)


def _real(path: Path) -> Path:
    """Unlike `Path.resolve`, it does not raise for a loop of links."""
    return Path(os.path.realpath(path))


def _holds(folder: Path, name: str) -> bool:
    return os.path.lexists(folder / name)


def _unread_notice(folder: Path, unread: Sequence[Path]) -> str:
    """Pictures and programs are only counted. Documents are named, as the user may expect them to be read."""
    endings = Counter(path.suffix.lower() or "with no ending" for path in unread)
    counts = [f"{count:,} {ending}" for ending, count in endings.most_common(_MOST_SHOWN)]
    if len(endings) > _MOST_SHOWN:
        counts.append("and others")
    files = "1 file" if len(unread) == 1 else f"{len(unread):,} files"
    notice = f"Left out {files} in {folder} whose format is not read ({', '.join(counts)})"
    documents = [path for path in unread if formats.is_other_document(path.name)]
    return f"{notice}. Save {_listed(documents)} as {formats.NAMES}" if documents else notice


def _listed(paths: Sequence[Path]) -> str:
    shown = ", ".join(map(str, paths[:_MOST_SHOWN]))
    return f"{shown} and {len(paths) - _MOST_SHOWN:,} more" if len(paths) > _MOST_SHOWN else shown
