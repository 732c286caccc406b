"""Files that are written whole or not at all, and work that processes share through them."""

import glob
import hashlib
import os
import shutil
import stat
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

import msgspec
from filelock import FileLock, Timeout

from reflectnet.errors import UserError
from reflectnet.system.outputs import Kind, is_output


@contextmanager
def whole(path: Path) -> Iterator[Path]:
    """Yield a draft path. The file or folder made there takes the place of `path` if the block ends well.

    A link is written through, and what is replaced passes on its mode.
    """
    target = _real(path)
    draft = target.parent / f".{target.name}.{uuid.uuid4().hex[:8]}.draft"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.is_file():
            draft.touch(0o600)  # the old file may be private
        yield draft
        for file in filter(Path.is_file, [draft, *draft.rglob("*")]):
            with file.open("r+b") as stream:
                os.fsync(stream.fileno())
        if target.is_file():
            shutil.copymode(target, draft)
        put_in_place(draft, target)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror or error}") from error
    finally:
        _remove(draft)


def put_in_place(made: Path, path: Path) -> None:
    """An empty folder is filled, not replaced: a shell may stand in it, and Windows refuses to rename onto it."""
    if made.is_dir() and path.is_dir() and not any(path.iterdir()):
        for entry in list(made.iterdir()):
            entry.rename(path / entry.name)
    else:
        made.replace(path)


def require_new_folder(path: Path) -> None:
    if path.is_file() or any(path.glob("*")):
        raise UserError(f"{path} is already there. Name a new folder with --output")
    _make_way(path)


def write_whole(path: Path, content: bytes) -> None:
    with whole(path) as draft:
        draft.write_bytes(content)


def write_json(path: Path, value: object) -> None:
    write_whole(path, msgspec.json.format(msgspec.json.encode(value)) + b"\n")


def digest_of(path: Path) -> str:
    """Of a file's content."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def check_output(
    path: Path, inputs: Iterable[Path], kind: Kind = "prediction file", force: bool = False, ids: Iterable[str] = ()
) -> None:
    """Refuse, before any work is done, an output that could not be written or that would destroy something.

    `ids` are those of the questions. They are gone through only if nothing else shows what the old file is.
    """
    if path.exists():
        if not path.is_file():
            raise UserError(f"{path} is not a regular file. Name a file to write")
        if any(map(path.samefile, inputs)):
            raise UserError(f"{path} is also an input. Name another file to write")
        if not force and not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
            raise UserError(f"{path} is read-only. Name another file to write, or replace it with --force")
        if not force and not is_output(path, kind, ids):
            raise UserError(f"{path} is not an earlier {kind}. Name another file to write, or replace it with --force")
    _make_way(path)


def remove_drafts(folder: Path, name: str | None = None) -> None:
    """Clear away what killed writers left. The caller is the only one that may write there."""
    for draft in folder.glob(f".{glob.escape(name) if name else '*'}.{'[0-9a-f]' * 8}.draft"):
        _remove(draft)


def share_out(jobs: Mapping[Path, Callable[[Path], object]]) -> Iterator[Path]:
    """Make each missing file, together with any other process that is given the same jobs. Yields each once it exists.

    A process takes whichever job is free, then waits on the locks of the rest. That needs no collective, so nothing can
    time out, and the job of a process that dies falls to the next.
    """
    taken = []
    for path, job in jobs.items():
        try:
            _make_once(path, job, wait=False)
        except Timeout:
            taken.append(path)
        else:
            yield path
    for path in taken:
        _make_once(path, jobs[path], wait=True)
        yield path


def _make_once(path: Path, job: Callable[[Path], object], wait: bool) -> None:
    if path.exists():
        return
    with FileLock(path.with_name(f".{path.name}.lock"), blocking=wait):
        if not path.exists():
            remove_drafts(path.parent, path.name)
            with whole(path) as draft:
                job(draft)


def _make_way(path: Path) -> None:
    target = _real(path)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=target.parent).close()
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}") from error
    remove_drafts(target.parent, target.name)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Path.resolve raises RuntimeError on a loop of links


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()
