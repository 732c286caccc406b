"""reStructuredText, read as it is rendered, while offsets index the user's own text.

docutils gives no offsets, and knows none of the directives that Sphinx and each project add. So lines are read here.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from reflectnet.documents import rst_tables
from reflectnet.documents.assembly import in_place
from reflectnet.documents.document import Document
from reflectnet.documents.limits import require_elements
from reflectnet.documents.nesting import names
from reflectnet.documents.parts import Part, PartKind, Run, Table
from reflectnet.documents.rst_inline import joined, runs

_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_RULE = re.compile(r"([!-/:-@\[-`{-~])\1+")
_ITEM = re.compile(r"(?:[-*+\u2022]|\(?(?:\d{1,3}|#|[a-z])[.)]) +\S")
_EXPLICIT = re.compile(r"\s*\.\.(?:\s+|$)(?:(?P<directive>[\w:.+-]+?) ?::(?:\s+|$)|(?P<note>\[\S+\]\s+))?")
_OPTION = re.compile(r"\s*:[\w-]+:(?:\s|$)")
_UNSHOWN = names(
    "toctree contents image raw include literalinclude index meta highlight role default-role module currentmodule "
    "sectnum tabularcolumns todo automodule autoclass autofunction autosummary graphviz testsetup testcleanup"
)
_CODE = names("code code-block sourcecode math parsed-literal doctest testcode")
_UNSHOWN_ARGUMENT = _CODE | names("figure container only class rst-class")
_VERSION_NOTES = names("versionadded versionchanged versionremoved deprecated")  # whose name says what happened


def document(text: str) -> Document:
    require_elements(max(text.count("\n"), text.count("\r")))
    lines = [Run(line := found[1].rstrip(), found.start(), found.start() + len(line)) for found in _LINE.finditer(text)]
    return in_place(text, _Reader(lines).parts())


class _Reader:
    def __init__(self, lines: Sequence[Run]) -> None:
        self._lines = lines
        self._index = 0
        self._levels: dict[tuple[str, bool], int] = {}  # by a title's rule and whether it has two, as they first occur

    def parts(self) -> Iterator[Part | Table]:
        while self._index < len(self._lines):
            line = self._lines[self._index]
            if not line.text:
                self._index += 1
            elif found := _EXPLICIT.match(line.text):
                yield from self._explicit(line, found)
            elif table := rst_tables.drawn(self._lines, self._index):
                self._index = table.end
                yield Table(table.rows)
            elif title := self._title():
                yield title
            elif _RULE.fullmatch(line.text) and len(line.text) > 3:  # a transition
                self._index += 1
            else:
                yield from self._paragraph()

    def _title(self) -> Part | None:
        first, second, third = (self._text(offset) for offset in range(3))
        has_two = first == third and bool(second and _RULE.fullmatch(first))
        title, rule = (second, third) if has_two else (first, second)
        if not _RULE.fullmatch(rule) or len(rule) < min(len(title), 4) or (title[0].isspace() and not has_two):
            return None
        level = self._levels.setdefault((rule[0], has_two), len(self._levels) + 1)
        line = self._lines[self._index + has_two]
        self._index += 2 + has_two
        return _part("heading", [line])._replace(level=level)

    def _paragraph(self) -> Iterator[Part]:
        """One that ends with "::" announces code."""
        lines = [self._lines[self._index]]
        is_item = bool(_ITEM.match(lines[0].text.lstrip()))
        self._index += 1
        while (text := self._text()) and not _EXPLICIT.match(text) and not (is_item and _ITEM.match(text.lstrip())):
            lines.append(self._lines[self._index])
            self._index += 1
        last = lines[-1]
        if not last.text.endswith("::"):
            yield _part("list" if is_item else "paragraph", lines)
            return
        cut = 2 if last.text[-3:-2] in ("", " ") else 1
        yield _part(
            "list" if is_item else "paragraph", [*lines[:-1], Run(last.text[:-cut], last.start, last.end - cut)]
        )
        yield _code(self._indented(_indent(last) + 2 * (is_item and len(lines) == 1)))

    def _explicit(self, line: Run, found: re.Match[str]) -> Iterator[Part | Table]:
        """A directive, a footnote, or else a comment or a target, which is not shown."""
        directive = (found["directive"] or "").lower()
        self._index += 1
        if directive in _UNSHOWN or not (directive or found["note"]):
            is_empty_comment = line.text.strip() == ".." and not self._text()
            if not is_empty_comment:
                self._indented(_indent(line))
            return
        start = found.start("directive") if directive in _VERSION_NOTES else found.end()
        opening = [] if directive in _UNSHOWN_ARGUMENT else [Run(line.text[start:], line.start + start, line.end)]
        options = list[str]()
        while self._text() and _indent(following := self._lines[self._index]) > _indent(line):
            if options or _OPTION.match(following.text):
                options.append(following.text)
            elif directive in _CODE or directive == "list-table":
                break
            else:
                opening.append(following)
            self._index += 1
        yield (caption := _part("paragraph", opening))
        if directive in _CODE:
            yield _code(self._indented(_indent(line)))
        elif directive == "list-table":
            yield Table(rst_tables.listed(self._indented(_indent(line)), options), caption.text.strip())

    def _indented(self, indent: int) -> list[Run]:
        """Takes the lines from here on that are indented further."""
        following = (self._lines[index] for index in range(self._index, len(self._lines)))
        lines = list(takewhile(lambda line: not line.text or _indent(line) > indent, following))
        self._index += len(lines)
        return lines

    def _text(self, offset: int = 0) -> str:
        return self._lines[self._index + offset].text if self._index + offset < len(self._lines) else ""


def _indent(line: Run) -> int:
    return len(line.text) - len(line.text.lstrip())


def _part(kind: PartKind, lines: Sequence[Run]) -> Part:
    pieces = runs(lines)
    return Part(kind, "".join([piece.text for piece in pieces]), runs=pieces)


def _code(lines: Sequence[Run]) -> Part:
    pieces = joined(lines)
    return Part("code", "".join([piece.text for piece in pieces]), runs=pieces)
