"""A Word file as it reads with every tracked change accepted."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from reflectnet.documents import dingbats, styled, tables
from reflectnet.documents.assembly import extracted
from reflectnet.documents.document import Document
from reflectnet.documents.office import archive, drawings, embedded, equations, typed, word_styles
from reflectnet.documents.office.package import TRUE, Member, Package, R
from reflectnet.documents.office.word_numbering import Numbering
from reflectnet.documents.office.word_styles import Properties, Styles, W, is_on, value
from reflectnet.documents.parts import Cell, Part, Table
from reflectnet.documents.styled import Run

_UNREAD = {f"{W}{name}" for name in ("del", "moveFrom", "pPr", "rPr", "sdtPr", "sectPr", "rt")}
_CHARACTERS = {f"{W}tab": "\t", f"{W}ptab": "\t", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
_NOTES = {f"{W}footnoteReference": "footnotes", f"{W}endnoteReference": "endnotes"}
_INLINE = {f"{W}r", f"{equations.MATH}oMath"}
_BLOCKS = {f"{W}p", f"{W}tbl", embedded.CHUNK}
_FLOATING = {f"{W}txbxContent", *embedded.TAGS}
_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing}"
_BACKDROPS = (f"{W}background", f"{W}pict", f"{_DRAWING}anchor")
_PAGE_FIELD = re.compile(r"\s*(PAGE|NUMPAGES|SECTIONPAGES)\b")
_HIDDEN_SHAPE = re.compile(r"visibility:\s*hidden")
_BODY_LEVEL = 9  # the outline level of what is no heading


def document(content: bytes) -> Document:
    with archive.reading():
        package = Package(content)
        found = list(parts(package))
    return extracted(found, package.notices)


def parts(package: Package) -> Iterator[Part | Table]:
    return _File(package.main).parts()


class _Fields:
    """A field is its code and then its result. Only a result is shown, and not one within another field's code."""

    def __init__(self, root: Any) -> None:
        self._open: list[bool] = []  # for each, whether its code has yet to end
        self.open_codes = 0
        marks = Counter(mark.get(f"{W}fldCharType") for mark in root.iter(f"{W}fldChar"))
        self._all_end = marks["begin"] == marks["end"]

    def meet(self, mark: str) -> None:
        if mark == "begin":
            self._open.append(True)
            self.open_codes += 1
        elif self._open:
            self.open_codes -= self._open.pop()
            if mark == "separate":
                self._open.append(False)

    def end_paragraph(self) -> None:
        """A field that never ends must not hide the rest of the file."""
        if not self._all_end:
            self._open, self.open_codes = [], 0


class _File:
    def __init__(self, main: Member) -> None:
        self._owner = self._main = main  # whose links the XML in hand names
        self._styles = Styles(main.linked_root("styles"))
        self._numbering = Numbering(main.linked_root("numbering"))
        self._fields = _Fields(main.root)
        self._notes = {
            (kind, note.get(f"{W}id")): (member, note)
            for kind in _NOTES.values()
            for member in main.all_linked(kind)[:1]
            for note in member.root
        }

    def parts(self) -> Iterator[Part | Table]:
        """The body, and then each line of the headers and footers once, unless it numbers the page."""
        yield from typed.mended(self._blocks(self._main.root.find(f"{W}body")))
        margins = list[Part | Table]()
        for member in self._margins:
            self._owner, self._fields = member, _Fields(member.root)
            for paragraph in list(filter(_numbers_the_page, member.root.iter(f"{W}p"))):
                paragraph.clear()
            margins += self._blocks(member.root)
        yield from styled.margins(margins)

    @cached_property
    def _margins(self) -> list[Member]:
        """The headers and footers that some page shows. Word keeps those that were switched off."""
        has_even_pages = value(self._main.linked_root("settings"), f"{W}evenAndOddHeaders") in TRUE
        links, shown = dict[tuple[str, str], str](), list[Member | None]()
        for section in self._main.root.iter(f"{W}sectPr"):
            if section.getparent().tag == f"{W}sectPrChange":
                continue
            is_used = {"default": True, "first": value(section, f"{W}titlePg") in TRUE, "even": has_even_pages}
            # A section has those of the section before, unless it names others.
            for link in section.iterchildren(f"{W}headerReference", f"{W}footerReference"):
                if (pages := link.get(f"{W}type", "default")) in is_used:
                    links[link.tag, pages] = link.get(f"{R}id")
            shown += [self._main.linked(link_id) for (_, pages), link_id in links.items() if is_used[pages]]
        return list(dict.fromkeys(filter(None, shown)))

    @cached_property
    def _has_white_pages(self) -> bool:
        """Whether nothing can lie behind the text, such as a page colour or the picture on a cover."""
        return all(next(member.root.iter(*_BACKDROPS), None) is None for member in (self._main, *self._margins))

    def _blocks(self, container: Any) -> Iterator[Part | Table]:
        runs, asides = list[Run](), list[Any]()
        for block in _find(container, _BLOCKS):
            if block.tag == f"{W}tbl":
                yield from self._table(block)
                continue
            if block.tag == embedded.CHUNK:
                yield from embedded.parts(block, self._owner)
                continue
            properties = self._styles.of_paragraph(block)
            runs += self._runs(block, properties, asides)
            self._fields.end_paragraph()
            # A paragraph whose mark is gone runs on into the next. With no text left, it takes no number.
            mark = self._styles.of_run(block.find(f"{W}pPr"), properties)
            is_removed = is_on(mark, "del", "moveFrom")
            if is_removed and block.getnext() is not None:
                continue
            if not (is_removed or is_on(mark, "vanish")) or any(run.text.strip() for run in runs):
                yield from self._paragraph(runs, properties)
            yield from self._asides(asides)
            runs, asides = [], []
        yield from self._paragraph(runs, {})

    def _paragraph(self, runs: list[Run], properties: Properties) -> Iterator[Part]:
        label, style = self._numbering.next_label(properties), properties.get("name", "")
        if not style.startswith("toc "):
            outline = int(properties.get("outlineLvl", str(_BODY_LEVEL)))
            level = 0 if style == "title" else outline + 1 if outline < _BODY_LEVEL else None
            yield from styled.paragraph(runs, label, level)

    def _runs(self, paragraph: Any, inherited: Properties, asides: list[Any]) -> Iterator[Run]:
        """Notes and drawings are added to `asides`, to be read after the paragraph."""
        for run in _find(paragraph, _INLINE):
            if run.tag != f"{W}r":
                yield Run("" if is_on(inherited, "vanish") else equations.linear(run))
                continue
            properties = self._styles.of_run(run, inherited)
            is_unseen = word_styles.is_unseen(properties)
            is_white = word_styles.is_white_on_white(properties) and self._lies_on_white(run)
            is_raised, is_bold = word_styles.is_superscript(properties), is_on(properties, "b")
            for child in run:
                is_code = self._fields.open_codes > 0
                if child.tag == f"{W}fldChar":
                    self._fields.meet(child.get(f"{W}fldCharType"))
                if child.tag == f"{W}t" and not is_code:
                    text = dingbats.read((child.text or "").replace("\n", " "), properties.get("font", ""))
                    if is_white or is_unseen:
                        yield Run(" " * (is_white or " " in text))
                    else:
                        yield Run(text, is_raised, is_bold)
                elif is_unseen or is_code:
                    continue
                elif child.tag in _NOTES:
                    asides.append(child)
                elif child.tag != f"{W}rPr":
                    asides += _find(child, _FLOATING)
                    yield Run(_character(child), is_bold=is_bold)

    def _lies_on_white(self, run: Any) -> bool:
        """A cell or a box may have a colour of its own."""
        return self._has_white_pages and next(run.iterancestors(f"{W}tc", f"{W}txbxContent"), None) is None

    def _asides(self, asides: Iterable[Any]) -> Iterator[Part | Table]:
        for aside in asides:
            if aside.tag in embedded.TAGS:
                yield from embedded.parts(aside, self._owner)
            elif aside.tag in _NOTES:
                owner = self._owner
                self._owner, note = self._notes.pop((_NOTES[aside.tag], aside.get(f"{W}id")), (owner, ()))
                yield from embedded.aside(self._blocks(note))
                self._owner = owner
            else:
                # A box that ends with its heading is a banner over the text below it.
                box = list(self._blocks(aside))
                is_banner = bool(box) and isinstance(box[-1], Part) and box[-1].kind == "heading"
                yield from box if is_banner else embedded.aside(box)

    def _table(self, table: Any) -> Iterator[Part | Table]:
        """A table of one column only frames its text. A table within a cell is read after the one around it."""
        rows = [
            (row, list(_find(row, {f"{W}tc"})))
            for row in _find(table, {f"{W}tr"})
            if row.find(f"{W}trPr/{W}del") is None and value(row, f"{W}trPr/{W}hidden") not in TRUE
        ]
        if all(len(cells) < 2 for _, cells in rows):
            yield from (part for _, cells in rows for cell in cells for part in self._blocks(cell))
            return
        grid, nested = list[list[Cell]](), list[Table]()
        above: dict[int, tuple[list[Cell], int]] = {}  # by column, the row and index of the cell that reaches there
        for row, cells in rows:
            column = int(value(row, f"{W}trPr/{W}gridBefore", "0"))
            is_header = value(row, f"{W}trPr/{W}tblHeader") in TRUE
            line, reaching, inner_tables = [Cell("", column)] if column else [], {}, list[Table]()
            for cell in cells:
                columns = int(value(cell, f"{W}tcPr/{W}gridSpan", "1"))
                if value(cell, f"{W}tcPr/{W}vMerge", "restart") != "restart" and column in above:
                    first, index = reaching[column] = above[column]
                    first[index] = first[index]._replace(rows=first[index].rows + 1)
                else:
                    content = list(self._blocks(cell))
                    inner_tables += [part for part in content if isinstance(part, Table)]
                    reaching[column] = line, len(line)
                    line.append(Cell(styled.text_of(content), columns, is_header=is_header))
                column += columns
            if inner_tables:
                nested += tables.within_row(inner_tables, [first[index].text for first, index in reaching.values()])
            grid.append(line)
            above = reaching
        yield Table(grid)
        yield from nested


def _find(element: Any, tags: set[str]) -> Iterator[Any]:
    """The outermost such elements that are shown, through links, insertions and content controls."""
    children = element[:1] if getattr(element, "tag", None) == drawings.ALTERNATIVES else element
    for child in children:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNREAD and len(child) and not _is_hidden(child):
            yield from _find(child, tags)


def _is_hidden(element: Any) -> bool:
    """Whether it is a content control that shows only its prompt, or a drawing that is switched off."""
    if element.tag == f"{W}sdt":
        return element.find(f"{W}sdtPr/{W}showingPlcHdr") is not None
    if element.tag.startswith(W):
        return False
    is_switched_off = any(setting.get("hidden") in TRUE for setting in element.iterchildren("{*}docPr", "{*}cNvPr"))
    return is_switched_off or bool(_HIDDEN_SHAPE.search(element.get("style", "")))


def _character(element: Any) -> str:
    if element.tag == f"{W}sym":
        return dingbats.symbol(int(element.get(f"{W}char", "20"), 16), element.get(f"{W}font", ""))
    if element.tag == f"{W}ruby":
        return "".join(text.text or "" for text in element.iterfind(f"{W}rubyBase//{W}t"))
    if element.tag == f"{W}fldChar" and len(element):  # a form's field
        if (box := element.find(f"{W}ffData/{W}checkBox")) is not None:
            return "☒ " if value(box, f"{W}checked", value(box, f"{W}default")) in TRUE else "☐ "
        if choices := element.findall(f"{W}ffData/{W}ddList/{W}listEntry"):
            return str(choices[int(value(element, f"{W}ffData/{W}ddList/{W}result", "0"))].get(f"{W}val"))
    return _CHARACTERS.get(element.tag, "")


def _numbers_the_page(paragraph: Any) -> bool:
    codes = [field.get(f"{W}instr", "") for field in paragraph.iter(f"{W}fldSimple")]
    return any(map(_PAGE_FIELD.match, [*codes, *paragraph.itertext(f"{W}instrText")]))
