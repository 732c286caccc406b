"""A PowerPoint file: each slide's title, its shapes in reading order, and then the speaker's notes."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from reflectnet.documents.assembly import extracted
from reflectnet.documents.document import Document, Place
from reflectnet.documents.notices import numbered
from reflectnet.documents.office import archive, drawings, embedded, slide_shapes
from reflectnet.documents.office.drawings import A
from reflectnet.documents.office.package import TRUE, Member, Package, R, required
from reflectnet.documents.office.slide_order import Block, in_order
from reflectnet.documents.office.slide_shapes import Box, P, Shape, Template, role
from reflectnet.documents.parts import Cell, Part, Table, placed

_TITLES = ("title", "ctrTitle")
_FURNITURE = ("sldNum", "dt", "ftr", "hdr", "sldImg")


def document(content: bytes) -> Document:
    with archive.reading():
        package = Package(content)
        found = list(parts(package))
    return extracted(found, package.notices)


def parts(package: Package) -> Iterator[Part | Table]:
    @cache
    def template(member: Member, kind: str) -> Template | None:
        for linked in member.all_linked(kind):
            return loaded(linked, template(linked, "slideMaster") if kind == "slideLayout" else None)
        return None

    loaded = cache(Template)
    presentation = package.main.root
    sizes = presentation.iterfind(f"{P}sldSz")
    page = next((Box(0, 0, float(size.get("cx")), float(size.get("cy"))) for size in sizes), None)
    hidden, pictures = [], []
    for number, entry in enumerate(presentation.iterfind(f"{P}sldIdLst/{P}sldId"), start=1):
        slide = required(package.main.linked(entry.get(f"{R}id")))
        if slide.root.get("show", "1") not in TRUE:
            hidden.append(number)
        elif slide.claim():
            found = list(_slide(slide, template(slide, "slideLayout"), page))
            if not found and slide.root.find(f".//{P}pic") is not None:
                pictures.append(number)
            yield Part("heading", "")  # which ends the last slide's title, since this one may have none
            yield from placed(found, Place(slide=number))
    if hidden:
        package.notify(f"not read, as hidden: {numbered('slide', hidden)}")
    if pictures:
        package.notify(f"not read, as pictures with no text: {numbered('slide', pictures)}")


def _slide(slide: Member, layout: Template | None, page: Box | None) -> Iterator[Part | Table]:
    # A title is often put off the slide or behind a picture, where it still names the slide in the outline.
    for element in slide.root.iterfind(f"{P}cSld/{P}spTree/{P}sp"):
        if role(element) in _TITLES and not drawings.is_hidden(element) and (title := drawings.whole_text(element)):
            yield Part("heading", title)
            element.clear()
    yield from in_order(_blocks(slide_shapes.shown(slide.root, layout, page), slide))
    for notes in filter(Member.claim, slide.all_linked("notesSlide")):
        for shape in slide_shapes.shown(notes.root, None, None):
            if role(shape.element) not in _FURNITURE:
                yield from drawings.paragraphs(shape.element)


def _blocks(shapes: Sequence[Shape], slide: Member) -> list[Block]:
    """A group's shapes stay together."""
    blocks = []
    for shape in shapes:
        if shape.element.tag == f"{P}grpSp":
            content = list(in_order(_blocks(shape.members, slide)))
        else:
            content = list(_content(shape.element, slide))
        if any(isinstance(part, Table) or part.text for part in content):
            blocks.append(Block(shape.box, content, _look(shape.element)))
    return blocks


def _content(shape: Any, slide: Member) -> Iterator[Part | Table]:
    if (table := shape.find(f".//{A}tbl")) is not None:
        yield _table(table)
    elif role(shape) not in _FURNITURE:
        yield from drawings.paragraphs(shape, has_bullets=role(shape) in ("body", "obj"))
        for link in shape.iter(*embedded.TAGS):
            yield from embedded.parts(link, slide)


def _look(shape: Any) -> tuple[str, ...]:
    """Of its first run. A placeholder has its look from the layout, so its role stands for that."""
    paragraph = next((run.getparent() for run in shape.iter(f"{A}r")), shape)
    styles = [*paragraph.findall(f"{A}r[1]/{A}rPr"), *paragraph.findall(f"{A}pPr/{A}defRPr")]
    size, weight = (next(filter(None, (style.get(name) for style in styles)), "") for name in ("sz", "b"))
    return role(shape) or "", size, "bold" * (weight in TRUE)


def _table(table: Any) -> Table:
    """Every new table is styled with a header row, so that style says nothing of what the row holds."""
    return Table(
        [
            [
                Cell(drawings.whole_text(cell), int(cell.get("gridSpan", "1")), int(cell.get("rowSpan", "1")))
                for cell in row.iterfind(f"{A}tc")
                if cell.get("hMerge") not in TRUE and cell.get("vMerge") not in TRUE
            ]
            for row in table.iterfind(f"{A}tr")
        ]
    )
