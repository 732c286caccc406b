"""The files that a table has rows for: named ones, or those of an index. Each is opened only in its turn."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import NamedTuple, Protocol

from reflectnet.documents import formats
from reflectnet.documents.document import Document
from reflectnet.documents.folders import files_in, matching
from reflectnet.documents.loading import load
from reflectnet.errors import UserError
from reflectnet.retrieval import engine
from reflectnet.retrieval.index import Index
from reflectnet.system import progress
from reflectnet.system.files import digest_of
from reflectnet.system.terminal import harmless

_LEFT_OUT = "Left out "


class Unreadable(Exception):
    """A fault of one file, which does not stop the others."""


class Opened(NamedTuple):
    documents: Sequence[Document] | Index
    notices: tuple[str, ...] = ()


class Source(Protocol):
    @property
    def name(self) -> str:
        """The path by which answers cite it."""

    def version(self) -> str:
        """Changes whenever its answers could."""

    def open(self) -> Opened: ...


@dataclass(frozen=True)
class _File:
    name: str
    fault: str = ""
    """Why a folder's walk left it out."""

    def version(self) -> str:
        if self.fault:
            raise Unreadable(self.fault)
        try:
            return digest_of(Path(self.name))
        except OSError as error:
            raise Unreadable(error.strerror) from error

    def open(self) -> Opened:
        messages: list[str] = []
        try:
            documents = load(Path(self.name), warn=messages.append)
        except Exception as error:  # a parser that trips over one file must not make the whole job impossible
            cause = str(error) if isinstance(error, UserError) else f"it could not be parsed: {error!r}"
            raise Unreadable(self._without_name(cause)) from error
        notices = tuple(map(self._without_name, messages))
        if not any(document.words for document in documents):  # "not found" would be a claim on what it says
            raise Unreadable("; ".join(notices))
        return Opened(documents, notices)

    def _without_name(self, message: str) -> str:
        return message.removeprefix(f"{self.name}: ")


@dataclass(frozen=True)
class _Indexed:
    name: str
    index: Index

    def version(self) -> str:
        alone = self.index.only(self.name)
        return f"{engine.key(alone.document(self.name))} {alone.has_meaning} {alone.embedder_name}"

    def open(self) -> Opened:
        document = self.index.document(self.name)
        if not document.words:
            raise Unreadable("it has no text that can be read")
        return Opened(self.index.only(self.name), tuple(document.notices))


def indexed(index: Index) -> list[Source]:
    if not len(index):
        raise UserError(f"{index.folder} holds no file")
    return [_Indexed(name, index) for name in index.sources()]


def named(names: Iterable[str | PathLike[str]], not_in_folders: Iterable[Path]) -> list[Source]:
    """Each file once. `not_in_folders` are the questions and the table, which may lie among the documents."""
    passed_over = set(map(os.path.realpath, not_in_folders))
    files: dict[str, Source] = {}
    for name in [os.fspath(name) for name in names]:
        path = Path(name if os.path.lexists(name) else os.path.expanduser(name))  # noqa: PTH111 (raises on ~$a.docx)
        if os.path.isfile(path):  # noqa: PTH113 (Path raises in a folder that may not be entered)
            files.setdefault(os.path.realpath(path), _File(str(path)))
            continue
        found = {os.path.realpath(file.name): file for file in _found_by(path)}
        documents = {real_path: file for real_path, file in found.items() if real_path not in passed_over}
        if not documents:
            raise UserError(f"{name} is, holds or matches no {formats.NAMES} file")
        files |= {real_path: file for real_path, file in documents.items() if real_path not in files}
    if not files:
        raise UserError("Name the files or folders to read, or an index")
    return list(files.values())


def _found_by(path: Path) -> list[_File]:
    """The files of a folder or a pattern, with those that cannot be read, so that the table lacks none."""
    messages: list[str] = []
    files = []
    for match in [path] if os.path.lexists(path) else matching(str(path), messages.append):
        if os.path.isdir(match):  # noqa: PTH112
            files += [_File(str(file)) for file in files_in(match, messages.append, itemised=True)]
        elif os.path.isfile(match):  # noqa: PTH113
            files.append(_File(str(match)))
        else:
            files.append(_File(str(match), fault="it is no regular file, or a broken link"))
    for message in messages:
        left_out = _left_out(message)
        if left_out:
            files.append(left_out)
        else:
            progress.note(harmless(message))
    return sorted(files, key=lambda file: Path(file.name))


def _left_out(message: str) -> _File | None:
    """The file that a walk's "Left out PATH: cause" is about. The path and the cause may both hold colons."""
    said = message.removeprefix(_LEFT_OUT)
    for colon in re.finditer(": ", said):
        if os.path.lexists(said[: colon.start()]):
            return _File(said[: colon.start()], fault=said[colon.end() :])
    return None
