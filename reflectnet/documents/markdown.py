"""Markdown, read as it is rendered, while offsets index the user's own text.

It becomes HTML with numbers of runs in place of text. So the rules for HTML hold for it, and for the HTML in it.
"""

import re
from array import array
from html import unescape
from typing import Any

import numpy as np
import pyromark
from pyromark import Options

from reflectnet.documents import html, site_markup
from reflectnet.documents.assembly import in_place
from reflectnet.documents.document import Document
from reflectnet.documents.limits import require, require_elements
from reflectnet.documents.nesting import SELF_ENDING, VOID
from reflectnet.documents.parts import Run

MAX_DEPTH = 50  # lists and quotations
MAX_MARKS = 3 * 10**6  # each may start a run, which takes half a kilobyte
_PARSER = pyromark.Markdown(
    options=Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_DEFINITION_LIST
    | Options.ENABLE_GFM
)
_TAGS = {
    "Paragraph": "p",
    "CodeBlock": "pre",
    "BlockQuote": "blockquote",
    "List": "ul",
    "FootnoteDefinition": "div",
    "DefinitionList": "dl",
    "DefinitionListTitle": "dt",
    "DefinitionListDefinition": "dd",
    "Table": "table",
    "TableHead": "thead",
    "TableRow": "tr",
    "TableCell": "td",
    "Image": "template",  # which is not read
}
_FRONT_MATTER = re.compile(
    rb"\s*(---|\+\+\+)[ \t]*\r?\n(?=[\w\"'-]+ ?[:=])(.{0,20000}?)^(?:\1|\.\.\.)[ \t]*\r?$", re.S | re.M
)
_TITLE = re.compile(rb"^title ?[:=][ \t]*[\"']?(\w[^\r\n]*?)[\"']?\r?$", re.MULTILINE)
_BULLET = re.compile(rb"\s*(\d+[.)]|[-+*])")
_IN_HTML = re.compile(
    rb"<!--.*?(?:-->|\Z)|(</?[A-Za-z](?:\"[^\"<]*\"|'[^'<]*'|[^<>])*+>)|<[!?][^<>]*>|(&#?\w{1,32};)|([^<&]+|.)", re.S
)
_TAG_NAME = re.compile(rb"</?([\w:-]*)")
_REFERENCE = re.compile("\ufdd0(\\d+)-(\\d+);| ")  # a code point that Unicode keeps for such uses


def document(text: str) -> Document:
    source = re.sub(r"\r(?!\n)", "\n", text).replace("\ufdd0", "?")
    require(sum(map(source.count, "\n|*_~`[<&\\")), MAX_MARKS, "lines and markup characters")
    page = _Page(source.encode(errors="replace"))
    return in_place(text, html.parts(page.markup(), page.runs_of))


class _Page:
    def __init__(self, source: bytes) -> None:
        self._source = source
        self._continuations = np.flatnonzero(np.frombuffer(source, np.uint8) >> 6 == 2)  # bytes that start no character
        self._pieces: list[str] = []
        self._texts: list[str] = []
        self._edges = array("q")  # each run's start and end: in bytes, and once `markup` is done in characters
        self._referred = 0  # how many runs the markup has so far
        self._closings: list[str] = []
        self._depth = self._elements = 0

    def markup(self) -> str:
        offset = self._front_matter()
        self._source = self._source[:offset] + site_markup.masked(self._source[offset:])
        body = self._source[offset:].decode()
        fields = self._definitions_of_no_link(body, offset)
        html_block: list[tuple[int, int]] = []
        for event, stretch in _PARSER.events_with_range(body):
            start, end = offset + stretch["start"], offset + stretch["end"]
            kind, value = _named(event)
            while fields and fields[-1][0] < start:
                self._paragraph(*fields.pop())
            if kind == "Text":
                self._run(value, start, end)
            elif kind == "Start":
                self._open(*_named(value), start, end)
            elif kind == "End":
                if html_block:
                    self._html_block(html_block)
                    html_block = []
                self._close(end)
            elif kind == "Html":
                html_block.append((start, end))
            else:
                self._leaf(kind, value, start, end)
        while fields:
            self._paragraph(*fields.pop())
        self._tag("")
        if len(self._continuations):
            edges = np.frombuffer(self._edges, np.int64)
            edges -= self._continuations.searchsorted(edges)
        markup, self._pieces = "".join(self._pieces), []
        return markup

    def runs_of(self, text: str) -> list[Run]:
        runs, texts, edges = list[Run](), self._texts, self._edges
        for first, end in _REFERENCE.findall(text):
            numbers = range(int(first), min(int(end), len(texts))) if first else ()
            runs += [Run(texts[at], edges[2 * at], edges[2 * at + 1]) for at in numbers] or [Run(" ")]
        return runs

    def _front_matter(self) -> int:
        """Read it, with its title as the document's, and give where it ends."""
        if not (matter := _FRONT_MATTER.match(self._source)):
            return 0
        start, end = matter.span(2)
        if title := _TITLE.search(self._source, start, end):
            self._paragraph(start, title.start())
            self._paragraph(*title.span(1), tag="title")
            start = title.end()
        self._paragraph(start, end)
        return matter.end()

    def _definitions_of_no_link(self, body: str, offset: int) -> list[tuple[int, int]]:
        """From the last to the first. "[Port]: 8080" defines a link to Markdown, but was not meant to."""
        found = _PARSER.reference_definitions(body).values() if "]:" in body else ()
        spans = [each["span"] for each in found if each["dest"] and not re.search(r"[/#:]|\.[a-z]", each["dest"])]
        return sorted(((offset + span["start"], offset + span["end"]) for span in spans), reverse=True)

    def _open(self, name: str, details: Any, start: int, end: int) -> None:
        tag = details["level"].lower() if name == "Heading" else _TAGS.get(name, "")
        if name == "Item" and (bullet := _BULLET.match(self._source, start)):
            self._tag('<li data-bullet="')
            self._slice(*bullet.span(1))
            self._tag('">')
            tag = "li"
        elif name == "Link" and details["dest_url"].startswith("#"):
            self._tag('<a href="#">')
            tag = "a"
        elif name == "Strikethrough" and not self._source.startswith(b"~~", start):  # "3~5 days"
            self._slice(start, start + 1)
            tag = "~"
        elif tag := "del" if name == "Strikethrough" else tag:
            self._tag(f"<{tag}>")
        self._closings.append(tag)
        self._depth += tag in ("ul", "blockquote")
        self._elements += bool(tag)
        require_elements(self._elements)
        if self._depth > MAX_DEPTH:
            raise ValueError(f"lists or quotations are nested more than {MAX_DEPTH} deep")

    def _close(self, end: int) -> None:
        tag = self._closings.pop()
        self._depth -= tag in ("ul", "blockquote")
        if tag == "~":
            self._slice(end - 1, end)
        elif tag:
            self._tag(f"</{tag}>")

    def _leaf(self, kind: str, value: str, start: int, end: int) -> None:
        if kind == "Code":
            spelt = self._source[start:end]
            start, end = end - len(spelt.lstrip(b"`").lstrip()), start + len(spelt.rstrip(b"`").rstrip())
            if "\\|" not in value:  # in a table, a bar is escaped even in code
                while (escape := self._source.find(b"\\|", start, end)) >= 0:
                    self._slice(start, escape)
                    start = escape + 1
            self._slice(start, max(start, end))
        elif kind == "SoftBreak":
            self._run("\n", start, end)
        elif kind in ("HardBreak", "Rule"):
            self._tag("<br>" if kind == "HardBreak" else "<hr>")
        elif kind == "InlineHtml" and self._is_markup(start, end):
            self._tag(value)

    def _is_markup(self, start: int, end: int) -> bool:
        """A tag that is never closed is a placeholder or a mention, such as <title>, and must not swallow the rest."""
        opening = _TAG_NAME.match(self._source, start)
        if not opening or not opening[1]:
            return False
        if opening[0].startswith(b"</") or opening[1].decode().lower() in VOID | SELF_ENDING:
            return True
        return b"</" + opening[1].lower() in self._source[end : end + 5000].partition(b"\n\n")[0].lower()

    def _html_block(self, lines: list[tuple[int, int]]) -> None:
        first = lines[0][0]
        block = bytearray(b" " * (lines[-1][1] - first))  # without the ">" of a quotation around it
        for start, end in lines:
            block[start - first : end - first] = self._source[start:end]
        for piece in _IN_HTML.finditer(block):
            tag, reference, text = piece.groups()
            if tag:
                self._tag("" if tag.endswith(b"/>") and tag[1:2].isupper() else tag.decode())  # <Chart /> of MDX
            elif text and text.isspace():  # as a run, it would be text that a table pushes out
                self._tag(" ")
            elif reference or text:
                self._run(
                    unescape(reference.decode()) if reference else text.decode(),
                    first + piece.start(),
                    first + piece.end(),
                )

    def _paragraph(self, start: int, end: int, tag: str = "p") -> None:
        self._tag(f"<{tag}>")
        self._slice(start, end)
        self._tag(f"</{tag}>")

    def _slice(self, start: int, end: int) -> None:
        self._run(self._source[start:end].decode(), start, end)

    def _run(self, text: str, start: int, end: int) -> None:
        if site_markup.MASK in text:
            for run in site_markup.unmasked(self._source, start, end):
                self._run(*run)
            return
        self._texts.append(text)
        self._edges.extend((start, end))

    def _tag(self, markup: str) -> None:
        if self._referred < len(self._texts):
            self._pieces.append(f"\ufdd0{self._referred}-{len(self._texts)};")
            self._referred = len(self._texts)
        self._pieces.append(markup)


def _named(event: Any) -> tuple[str, Any]:
    """pyromark gives a name alone, or a name with its details."""
    return (event, None) if isinstance(event, str) else next(iter(event.items()))
