"""HTML: what a visitor reads, from the tree that a browser would build."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from reflectnet.documents import dingbats
from reflectnet.documents.assembly import extracted
from reflectnet.documents.cells import MarkedTable
from reflectnet.documents.css import Attributes
from reflectnet.documents.document import Document
from reflectnet.documents.inline import SPACE, Line
from reflectnet.documents.nesting import names, unclosed_tags, with_empty_tags_closed
from reflectnet.documents.parts import Part, PartKind, Run, Table
from reflectnet.documents.visibility import Visibility

_PANEL = 7  # the level of a tab's name or an accordion's question, which heads only its own panel
_LEVELS = {"title": 0, **{f"h{level}": level for level in range(1, 7)}, "summary": _PANEL}
_KINDS: dict[str, PartKind] = {"li": "list", "dd": "list", "dt": "paragraph", "td": "paragraph", "th": "paragraph"}
_BLOCKS = {*_LEVELS, *_KINDS} | names(
    "address article aside blockquote body caption center details dialog div dl fieldset figcaption figure footer form "
    "header hr legend main menu nav noscript ol p pre section table textarea tr ul"
)
_ASIDES = names("aside blockquote details dialog figure")  # whose headings are no part of the page's outline
_ASIDE_CLASSES = names("admonition alert callout sidebar modal")
_ASIDE_DEPTH = 8  # levels that its headings lie below those around it
_SYMBOL_FONT = re.compile(r"\b(?:wingdings(?: [23])?|webdings)\b", re.IGNORECASE)
_WHITE = re.compile(r"\s+")


class _Style(NamedTuple):
    """What an element's text inherits."""

    kind: PartKind = "paragraph"
    level: int = 1
    is_preformatted: bool = False
    is_math: bool = False
    floor: int = 0
    """What is added to a heading's level: more than 0 in an aside."""
    symbol_font: str = ""


@dataclass(slots=True)
class _Element:
    node: LexborNode
    tag: str
    children: Iterator[LexborNode]
    style: _Style
    first_run: int = 0
    count: int = 0
    """Of its child elements so far; in a numbered list, the next item's number."""
    is_block: bool = False
    ends_level: int | None = None
    """The level of the headings whose reach ends with it."""
    is_section: bool = False
    first_level: int | None = None
    """Of a section's first heading."""
    is_bracketed: bool = False
    attributes: Attributes = field(default_factory=dict)


def document(markup: str) -> Document:
    page = extracted(parts(markup))
    if len(page.passages) <= 1 and len(page.words) < 3 and "<script" in markup:
        return replace(page, notices=("it has no text but what scripts load. Save it from a browser, or as a PDF",))
    return page


def parts(markup: str, runs_of: Callable[[str], Sequence[Run]] | None = None) -> Iterator[Part | Table]:
    """`runs_of` is for markup whose texts only stand for runs of another source, which the parts then carry."""
    return _Reader(markup, runs_of).read()


class _Reader:
    def __init__(self, markup: str, runs_of: Callable[[str], Sequence[Run]] | None) -> None:
        markup = with_empty_tags_closed(markup)
        unclosed = unclosed_tags(markup)
        self._tree = LexborHTMLParser(markup.encode(errors="replace"), options=LexborDocumentOptions.WO_EVENTS)
        self._runs_of = runs_of
        self._visibility = Visibility(self._tree, unclosed, self._text_of)
        self._line, self._bullet = Line(), list[Run]()
        self._finished: list[Part | Table] = []
        self._tables: list[MarkedTable] = []
        self._sections: list[_Element] = []  # the open ones that have no heading yet
        self._open_sections = 0
        self._deepest_level = 0  # no heading that still holds is deeper
        self._follows_heading = False
        self._has_symbol_fonts = bool(_SYMBOL_FONT.search(markup))

    def read(self) -> Iterator[Part | Table]:
        """Without recursion, since pages nest deeper than Python does."""
        root = self._tree.root
        assert root is not None
        stack = [_Element(root, "html", root.iter(include_text=True), _Style())]
        while stack:
            element = stack[-1]
            for node in element.children:
                tag = node.tag or "-comment"
                if tag == "-text":
                    self._add_text(node.text_content or "", element.style)
                elif self._visibility.is_read(node, tag, attributes := node.attributes):
                    stack.append(self._enter(node, tag, attributes, element))
                    break
            else:
                self._leave(stack.pop())
                if self._finished:
                    yield from self._finished
                    self._finished = []

    def _add_text(self, text: str, style: _Style) -> None:
        if self._runs_of:
            self._line.runs += self._runs_of(text)
        elif not (style.is_math and text.isspace()):
            text = dingbats.read(text, style.symbol_font) if style.symbol_font else text
            self._line.runs.append(Run(text if style.is_preformatted else _WHITE.sub(" ", text)))

    def _enter(self, node: LexborNode, tag: str, attributes: Attributes, parent: _Element) -> _Element:
        style = parent.style
        element = _Element(node, tag, node.iter(include_text=True), style, attributes=attributes)
        if self._has_symbol_fonts and (fonts := _fonts(attributes)):
            element.style = style._replace(symbol_font=found[0] if (found := _SYMBOL_FONT.match(fonts)) else "")
        is_question = tag == "button" and self._visibility.opens_a_panel(node)
        if style.kind == "heading" and (tag in _BLOCKS or is_question) and tag not in ("table", *_KINDS, *_LEVELS):
            self._line.runs.append(SPACE)
        elif tag in _BLOCKS or is_question:
            self._flush(style)
            element.is_block = True
            self._open_block(element, parent, _PANEL if is_question else _LEVELS.get(tag))
        elif tag == "br":
            if self._line.add_break() and style.kind in ("paragraph", "list"):
                self._flush(style)
        elif style.is_math:
            element.is_bracketed = self._line.enter_math(node, parent.tag, parent.count)
            parent.count += 1
        elif tag == "math":
            element.style = style._replace(is_math=True)
        elif not style.is_preformatted and self._line.may_touch_neighbour(node, tag):
            self._line.separate_from_neighbour(node, self._text_of(node))
        element.first_run = len(self._line.runs)
        return element

    def _open_block(self, element: _Element, parent: _Element, level: int | None) -> None:
        tag, attributes, style = element.tag, element.attributes, element.style
        if level is not None:
            # A summary is already within its details, all of whose headings it stands above.
            level = style.floor + (0 if tag == "summary" and parent.tag == "details" else level)
            element.style = _Style("heading", level, floor=style.floor)
        elif tag in _KINDS:
            element.style = _Style(_KINDS[tag], floor=style.floor, symbol_font=style.symbol_font)
        elif tag == "pre":
            element.style = _Style("list" if style.kind == "list" else "code", is_preformatted=True, floor=style.floor)
        else:
            self._limit_headings(element)

        if tag == "ol":
            element.count = _number(attributes, "start", 1)
        elif tag == "li":
            number = _number(attributes, "value", parent.count)
            parent.count = number + 1
            spelt = self._runs_of(attributes.get("data-bullet") or "") if self._runs_of else ()
            self._bullet = [*(spelt or [Run(f"{number}." if parent.tag == "ol" else "-")]), SPACE]
        elif tag == "table":
            self._tables.append(MarkedTable(attributes.get("role") in ("presentation", "none")))
        elif tag == "tr" and self._tables:
            self._tables[-1].open_row(parent.node.mem_id, is_in_head=parent.tag == "thead")
        elif tag in ("td", "th") and self._tables:
            spans = _number(attributes, "colspan", 1), _number(attributes, "rowspan", 1)
            self._tables[-1].open_cell(*spans, is_header=tag == "th")

    def _limit_headings(self, element: _Element) -> None:
        """A heading reaches no further than the panel, aside or section that it is in."""
        tag, attributes, floor = element.tag, element.attributes, element.style.floor
        role = attributes.get("role")
        toggle = self._visibility.toggles.get(attributes.get("id") or "")
        if tag != "details" and (toggle is not None or "hidden" in attributes or role == "tabpanel"):
            if toggle is not None and toggle.attributes.get("role") == "tab" and not self._runs_of:
                self._add(Part("heading", self._text_of(toggle)[:200], floor + _PANEL))
            element.style, element.ends_level = element.style._replace(floor=floor + _ASIDE_DEPTH), floor + _PANEL
        elif tag in _ASIDES or role == "complementary" or _has_aside_class(element):
            element.style, element.ends_level = element.style._replace(floor=floor + _ASIDE_DEPTH), floor + _ASIDE_DEPTH
        elif tag in ("section", "article"):
            self._sections.append(element)
            self._open_sections += 1
            element.is_section = True
        elif tag == "main" or role == "main":
            self._end_headings(floor + 2)  # a sidebar's, but not the page's own name
            element.ends_level = floor + 1
        elif (tag == "footer" and not self._open_sections and not floor) or role == "contentinfo":
            self._end_headings(floor + 1)

    def _leave_section(self, section: _Element) -> None:
        """One that holds only a heading is a banner over what follows. The page's main heading reaches on as well."""
        self._open_sections -= 1
        if self._sections and self._sections[-1] is section:
            self._sections.pop()
        elif section.first_level is not None and not self._follows_heading:
            self._end_headings(max(section.first_level, 2))

    def _end_headings(self, level: int) -> None:
        """Where there is none to end, that would only part a list from its lead-in."""
        if self._deepest_level >= level:
            self._deepest_level = level - 1
            self._add(Part("heading", "", level))

    def _leave(self, element: _Element) -> None:
        tag = element.tag
        if element.is_block:
            if tag == "dt" and (term := "".join([run.text for run in self._line.runs]).rstrip()) and term[-1].isalnum():
                self._line.runs.append(Run(":"))
            self._flush(element.style)
            if tag == "li":
                self._bullet = []
            elif tag == "table":
                for part in self._tables.pop().finish():
                    self._add(part)
            elif tag in ("td", "th") and self._tables:
                self._tables[-1].close_cell()
            if element.is_section:
                self._leave_section(element)
            elif element.ends_level is not None:
                self._end_headings(element.ends_level)
        elif tag in ("sup", "sub") and element.first_run < len(self._line.runs):
            after = "" if (following := element.node.next) is None else self._text_of(following, strip=False)
            (self._line.end_superscript if tag == "sup" else self._line.end_subscript)(element.first_run, after)
        elif element.is_bracketed:
            self._line.runs.append(Run(")"))
        elif tag in _BLOCKS or tag == "button":
            self._line.runs.append(SPACE)

    def _flush(self, style: _Style) -> None:
        if not (runs := self._line.take()):
            return
        text = "".join([run.text for run in runs]).replace("\xad", "")
        if style.is_preformatted:
            text = text.strip("\n").rstrip()
        else:
            text = "\n".join([" ".join(line.split()) for line in text.split("\n")]).strip()
        if not text:
            return
        if self._bullet and style.kind == "list":
            bullet, start = self._bullet[0], next((run.start for run in runs if run.text.strip()), -1)
            text = f"{bullet.text} {text}"
            runs = [bullet if bullet.start >= 0 else Run(bullet.text, start, start), SPACE, *runs]
        self._bullet = []
        self._add(Part(style.kind, text, style.level, runs=runs if self._runs_of else ()))

    def _add(self, part: Part | Table) -> None:
        if isinstance(part, Table) or part.text:
            self._follows_heading = isinstance(part, Part) and part.kind == "heading"
        if isinstance(part, Part) and part.kind == "heading" and part.text:
            self._deepest_level = part.level
            while self._sections:
                self._sections.pop().first_level = part.level
        (self._tables[-1].content if self._tables else self._finished).append(part)

    def _text_of(self, node: LexborNode, strip: bool = True) -> str:
        text = node.text()
        text = "".join([run.text for run in self._runs_of(text)]) if self._runs_of else text
        return " ".join(text.split()) if strip else text


def _has_aside_class(element: _Element) -> bool:
    """A page that has a sidebar may say so on its body."""
    return element.tag == "div" and not _ASIDE_CLASSES.isdisjoint((element.attributes.get("class") or "").split())


def _fonts(attributes: Attributes) -> str:
    """The names of those that the element sets, if any."""
    declared = (attributes.get("style") or "").lower().partition("font-family")[2]
    return (attributes.get("face") or declared).strip(" :'\"")


def _number(attributes: Attributes, name: str, default: int) -> int:
    digits = re.match(r"\s*(\d{1,9})", attributes.get(name) or "") if name in attributes else None
    return int(digits[1]) if digits else default
