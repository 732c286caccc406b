"""Paragraphs, lists and tables as they are shown: without what is hidden, struck out, or deleted but still tracked."""

from collections.abc import Iterator
from typing import Any

from reflectnet.documents import dingbats, limits, styled
from reflectnet.documents.assembly import MAX_CHARACTERS
from reflectnet.documents.opendocument.numbering import Numbering
from reflectnet.documents.opendocument.package import DRAW, OFFICE, SVG, TABLE, TEXT, Look, Styles, count
from reflectnet.documents.parts import Part, Table

CELL = f"{TABLE}table-cell"
PARAGRAPHS = (f"{TEXT}p", f"{TEXT}h")
NO_COLOUR = ("transparent", "#ffffff")
_ID = "{http://www.w3.org/XML/1998/namespace}id"
_UNREAD = {
    *(f"{TEXT}{name}" for name in ("tracked-changes", "table-of-content", "alphabetical-index", "illustration-index")),
    *(f"{TEXT}{name}" for name in ("table-index", "note-citation", "number", "ruby-text", "placeholder", "script")),
    *(f"{OFFICE}{name}" for name in ("annotation", "forms", "binary-data")),
    *(f"{SVG}{name}" for name in ("title", "desc")),
}
_SPACES = str.maketrans("\t\r\n", "   ")  # as the XML itself has them, they only indent it
_ROW_GROUPS = {f"{TABLE}table-{name}" for name in ("header-rows", "rows", "row-group")}


class Content:
    def __init__(self, styles: Styles, is_on_white: bool = False, line_break: str = "\n") -> None:
        """`is_on_white` if nothing lies behind the pages, so that white text on them cannot be seen."""
        self._styles, self._is_on_white = styles, is_on_white
        self._spacers = {f"{TEXT}s": " ", f"{TEXT}tab": "\t", f"{TEXT}line-break": line_break}
        self._outline = Numbering(styles.outline)
        self._lists_by_id: dict[str, Numbering] = {}
        self._lists_by_style: dict[str | None, Numbering] = {}
        self._elements = self._characters = 0

    def blocks(self, container: Any) -> Iterator[Part | Table]:
        for element in container:
            yield from self._block(element)

    def text(self, cell: Any, look: Look) -> str:
        """A sheet's cell, on one line."""
        paragraphs = (self._runs(paragraph, look, []) for paragraph in cell.iterchildren(*PARAGRAPHS))
        return " ".join(word for runs in paragraphs for word in styled.text_of_runs(runs).split())

    def spend(self, elements: int, characters: int) -> None:
        """Call it before repeating anything: a few bytes can ask for a billion copies."""
        self._elements += elements
        self._characters += characters
        limits.require_elements(self._elements)
        limits.require(self._characters, MAX_CHARACTERS, "characters of text")

    def _block(self, element: Any, label: str = "") -> Iterator[Part | Table]:
        if element.tag in PARAGRAPHS:
            yield from self._paragraph(element, label)
        elif element.tag == f"{TEXT}list":
            yield from self._list(element, self._numbering(element), level=0)
        elif element.tag == f"{TABLE}table":
            yield from styled.table(list(self._rows(element)))
        elif is_shown(element):
            yield from self.blocks(element)

    def _paragraph(self, paragraph: Any, label: str) -> Iterator[Part | Table]:
        look = self._styles.look("paragraph", paragraph.get(f"{TEXT}style-name"))
        name, level = look.get("name", ""), None
        if paragraph.tag == f"{TEXT}h":
            level = max(int(paragraph.get(f"{TEXT}outline-level", "1")), 1)
            label = label or self._heading_label(paragraph, look, level)
        elif name == "title":
            level = 0
        asides: list[Any] = []
        runs = list(self._runs(paragraph, look, asides))
        self.spend(1, sum(len(run.text) for run in runs))
        hiders = paragraph.iter(f"{TEXT}hidden-paragraph")
        if not name.startswith("contents ") and all(map(is_shown, hiders)):
            yield from styled.paragraph(runs, label, level)
            yield from self.blocks(asides)

    def _heading_label(self, heading: Any, look: Look, level: int) -> str:
        is_listed = heading.getparent().tag in (f"{TEXT}list-item", f"{TEXT}list-header")
        if is_listed or look.get("list-style-name") == "" or heading.get(f"{TEXT}is-list-header") == "true":
            return ""
        return self._outline.next_label(level - 1, heading.get(f"{TEXT}start-value"))

    def _runs(self, element: Any, look: Look, asides: list[Any]) -> Iterator[styled.Run]:
        """Notes and drawings are added to `asides`, to be read after the paragraph."""
        is_unseen = self._is_unseen(element, look)
        yield _run(element.text, look, is_unseen)
        for child in element:
            if child.tag in self._spacers:
                yield styled.Run(self._spacers[child.tag])
            elif child.tag == f"{TEXT}note" or child.tag.startswith(DRAW):
                asides += [] if is_unseen else [child]
            elif is_shown(child):
                inner_look = {**look, **self._styles.look("text", child.get(f"{TEXT}style-name"))}
                yield from self._runs(child, inner_look, asides)
            yield _run(child.tail, look, is_unseen)

    def _is_unseen(self, element: Any, look: Look) -> bool:
        if look.get("display") == "none" or look.get("text-line-through-style", "none") != "none":
            return True
        if not self._is_on_white or look.get("color", "").lower() != "#ffffff":
            return False
        has_background = look.get("background-color", "transparent").lower() not in NO_COLOUR
        # A cell or a box may have a colour of its own.
        return not has_background and next(element.iterancestors(CELL, f"{DRAW}*"), None) is None

    def _numbering(self, element: Any) -> Numbering:
        name = element.get(f"{TEXT}style-name")
        if name is None and (first := next(element.iter(*PARAGRAPHS), None)) is not None:
            name = self._styles.look("paragraph", first.get(f"{TEXT}style-name")).get("list-style-name")
        continued = self._lists_by_id.get(element.get(f"{TEXT}continue-list"))
        if not continued and element.get(f"{TEXT}continue-numbering") == "true":
            continued = self._lists_by_style.get(name)
        numbering = self._lists_by_style[name] = continued or Numbering(self._styles.lists.get(name))
        if list_id := element.get(_ID):
            self._lists_by_id[list_id] = numbering
        return numbering

    def _list(self, element: Any, numbering: Numbering, level: int) -> Iterator[Part | Table]:
        for item in element:
            needs_label = item.tag == f"{TEXT}list-item"
            for child in item:
                if child.tag == f"{TEXT}list":
                    yield from self._list(child, numbering, level + 1)
                elif needs_label and child.tag in PARAGRAPHS:
                    yield from self._block(child, numbering.next_label(level, item.get(f"{TEXT}start-value")))
                    needs_label = False
                else:
                    yield from self._block(child)

    def _rows(self, table: Any) -> Iterator[list[styled.Box]]:
        for row in rows_of(table):
            is_header = row.getparent().tag == f"{TABLE}table-header-rows"
            boxes, row_copies = list[styled.Box](), count(row, "rows-repeated")
            for cell in row.iterchildren(CELL):
                copies = count(cell, "columns-repeated")
                content = self._cell_content(cell, row_copies * copies)
                box = styled.Box(content, count(cell, "columns-spanned"), count(cell, "rows-spanned"), is_header)
                boxes += [box] * copies
            yield from [boxes] * (row_copies if boxes else 1)

    def _cell_content(self, cell: Any, copies: int) -> list[Part | Table]:
        elements, characters = self._elements, self._characters
        content = list(self.blocks(cell))
        # Each further copy costs what the first did, with any tables within it.
        self.spend((copies - 1) * max(self._elements - elements, 1), (copies - 1) * (self._characters - characters))
        return content


def rows_of(table: Any) -> Iterator[Any]:
    for child in table:
        if child.tag == f"{TABLE}table-row":
            yield child
        elif child.tag in _ROW_GROUPS:
            yield from rows_of(child)


def is_shown(element: Any) -> bool:
    """Of a section, a field or a drawing."""
    if element.tag in _UNREAD or element.get(f"{TEXT}is-hidden") == "true":
        return False
    return "none" not in (element.get(f"{TEXT}display"), element.get(f"{DRAW}display"))


def _run(text: str | None, look: Look, is_unseen: bool) -> styled.Run:
    if not text or is_unseen:
        return styled.Run(" " if text and " " in text else "")
    height = look.get("text-position", "0").partition(" ")[0]  # "super", "sub" or a signed percentage
    is_raised = height == "super" or height.startswith(tuple("123456789"))
    is_bold = look.get("font-weight") in ("bold", "600", "700", "800", "900")
    return styled.Run(dingbats.read(text.translate(_SPACES), look.get("font-name", "")), is_raised, is_bold)
