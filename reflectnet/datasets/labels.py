"""Questions on the user's own files, which are read as `ask` reads them."""

import hashlib
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import get_args

from msgspec import UNSET

from reflectnet.datasets.example import Accepted, Example, Kind, Label
from reflectnet.datasets.locating import Locator, locate, yes_or_no
from reflectnet.datasets.questions import Question
from reflectnet.documents.annotation import Annotation
from reflectnet.documents.document import Document
from reflectnet.documents.loading import load
from reflectnet.errors import UserError

_KEPT_CHARACTERS = 4 * 10**6  # of the files parsed before the last one
_BETWEEN_PARTS = re.compile(r"\s*[;\n]\s*")


def label(question: Question) -> Label | None:
    """None if the question is unlabelled. Without a kind, the other fields decide it."""
    if question.answers is None and not question.kind and not question.evidence:
        return None
    answers = question.accepted or ()
    kind = question.kind.replace("/", "-").replace("_", "-")
    if kind == "several" and answers and all(len(parts) == 1 for parts in answers):  # the parts are in no list
        listed = [text for [text] in answers]
        answers = (tuple(listed if len(listed) > 1 else filter(None, _BETWEEN_PARTS.split(listed[0]))),)
    found = _kind(answers, question.evidence)
    if kind and kind not in get_args(Kind):
        raise ValueError(f"the kind {question.kind!r} is none of {', '.join(get_args(Kind))}")
    if kind == "span" and found == "yes-no":  # such as a table's cell that says "No"
        found = "span"
    elif kind == "several" and found == "span":
        found = "several"
    elif kind and kind != found:
        raise ValueError(f"the kind is {kind}, but the answers and the evidence make it {found}. Mend one of them")
    if found == "yes-no":
        answers = ((yes_or_no(answers).lower(),),)
    return Label(found, answers, question.evidence, question.also_evidence or UNSET)


def named_path(labels: Path, name: str) -> Path:
    """A relative name starts from the labels file's folder. It may have been written on Windows."""
    path = labels.parent / os.path.expanduser(name)  # noqa: PTH111 (Path raises on a name such as ~$draft.docx)
    return path if os.path.exists(path) else Path(str(path).replace("\\", "/"))  # noqa: PTH110 (and on a long one)


@dataclass
class _File:
    document: Document

    @cached_property
    def locator(self) -> Locator:
        return Locator(self.document)

    @cached_property
    def real_path(self) -> str:
        return os.path.realpath(self.document.source or "")

    @cached_property
    def page(self) -> str:
        """From the content, so that it is the same in every checkout, whatever its line ends."""
        return hashlib.sha256(Path(self.document.source or "").read_bytes().replace(b"\r\n", b"\n")).hexdigest()


class Library:
    """The files that one labels file names. The latest are kept, so that a file is parsed once for many questions."""

    def __init__(self, labels: Path, warn: Callable[[str], None]) -> None:
        self._labels, self._warn = labels, warn
        self._kept: dict[Path, list[_File]] = {}
        self._characters = 0

    def example(self, question: Question, name: str) -> Example:
        right = label(question)
        files = self._files(named_path(self._labels, name))
        also_asked = [file for other in question.also_files for file in self._files(named_path(self._labels, other))]
        # A file may be named twice, or lie in a folder that is named too.
        asked = {file.real_path: file for file in [*also_asked, *files]}.values()
        found = _places(right, question, files) if right else []
        holder = files[found[0][0] if found else 0]
        annotations = tuple(annotation for number, annotation in found if files[number] is holder)
        if right and right.kind in ("yes-no", "none") and not annotations:
            annotations = (Annotation(yes_no=yes_or_no(right.answers)),)
        places_meant = max(len(right.quotes), 1) if right else 1
        return Example(
            question.id,
            question.text,
            holder.document,
            annotations,
            question.page or holder.page,
            "files",
            label=right,
            others=tuple(file.document for file in asked if file is not holder),
            ambiguous=len(found) > places_meant,
        )

    def _files(self, path: Path) -> list[_File]:
        if (files := self._kept.pop(path, None)) is None:
            while self._characters > _KEPT_CHARACTERS:
                self._characters -= _size(self._kept.pop(next(iter(self._kept))))
            if not os.path.lexists(path):
                raise ValueError(f"there is no file {path}. A relative name starts from the labels file's folder")
            try:
                documents = load(path, warn=self._warn)
            except UserError as error:
                raise ValueError(error) from error
            # A sheet of labels may lie in the folder that it is about, and would give its answers away.
            files = [_File(each) for each in documents if not self._labels.samefile(each.source or "")]
            if not files:
                raise ValueError(f"{path} holds no document but the labels")
            self._characters += _size(files)
        self._kept[path] = files
        return files


def _places(right: Label, question: Question, files: list[_File]) -> list[tuple[int, Annotation]]:
    """Each passage that the label may mean, with the number of its file."""
    if not right.evidence and right.kind not in ("span", "several"):
        return []
    marked = files[0].locator.marked(right, question.starts) if question.starts and len(files) == 1 else None
    return [(0, marked)] if marked else locate(right, question.text, [file.locator for file in files])


def _kind(answers: Accepted, evidence: str) -> Kind:
    if not answers:
        return "passage" if evidence else "none"
    if any(len(parts) > 1 for parts in answers):
        return "several"
    return "span" if yes_or_no(answers) == "NONE" else "yes-no"


def _size(files: list[_File]) -> int:
    return sum(len(file.document.text) for file in files)
