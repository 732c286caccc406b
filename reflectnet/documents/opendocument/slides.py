"""An OpenDocument presentation (.odp): each slide's title, its shapes in reading order, and the speaker's notes."""

import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from reflectnet.documents import styled
from reflectnet.documents.assembly import extracted
from reflectnet.documents.document import Document, Place
from reflectnet.documents.notices import numbered
from reflectnet.documents.office import archive, typed
from reflectnet.documents.office.slide_order import Block, in_order
from reflectnet.documents.office.slide_shapes import Box, Shape, covered
from reflectnet.documents.opendocument.content import Content, is_shown
from reflectnet.documents.opendocument.package import DRAW, FO, PRESENTATION, STYLE, SVG, File, opened
from reflectnet.documents.parts import Part, Table, placed

_FURNITURE = ("page-number", "date-time", "footer", "header", "page")
_RECTANGLES = ("rect", "frame", "rectangle", "ooxml-rect", "mso-spt202")  # the last is PowerPoint's text box
_ANIMATION = "{urn:oasis:names:tc:opendocument:xmlns:animation:1.0}"
_LENGTH = re.compile(r"(-?[\d.]{1,24}+)(cm|mm|in|pt|pc|px)")
_POINTS = {"cm": 72 / 2.54, "mm": 7.2 / 2.54, "in": 72, "pt": 1, "pc": 12, "px": 0.75}


def document(content: bytes) -> Document:
    parts, hidden, pictures = list[Part | Table](), [], []
    with archive.reading():
        file = opened(content)
        slides = _Slides(file)
        for number, slide in enumerate(file.body.iterchildren(f"{DRAW}page"), start=1):
            if file.styles.look("drawing-page", slide.get(f"{DRAW}style-name")).get("visibility") == "hidden":
                hidden.append(number)
            elif found := list(slides.parts(slide)):
                # An empty heading ends the last slide's title, since this one may have none.
                parts += placed([Part("heading", ""), *found], Place(slide=number))
            elif slide.find(f".//{DRAW}image") is not None:
                pictures.append(number)
    notices = [f"not read, as hidden: {numbered('slide', hidden)}"] if hidden else []
    notices += [f"not read, as pictures with no text: {numbered('slide', pictures)}"] if pictures else []
    return extracted(parts, file.notices + notices)


class _Slides:
    def __init__(self, file: File) -> None:
        self._styles = file.styles
        self._content = Content(file.styles, line_break=" ")  # on a slide, lines are broken to fit
        layers = file.shared.iter(f"{DRAW}layer")
        self._hidden_layers = {layer.get(f"{DRAW}name") for layer in layers if not is_shown(layer)}
        layouts = {layout.get(f"{STYLE}name"): layout for layout in file.shared.iter(f"{STYLE}page-layout")}
        self._pages = {
            master.get(f"{STYLE}name"): _page(layouts.get(master.get(f"{STYLE}page-layout-name")))
            for master in file.shared.iter(f"{STYLE}master-page")
        }

    def parts(self, slide: Any) -> Iterator[Part | Table]:
        blocks, page = [], self._pages.get(slide.get(f"{DRAW}master-page-name"))
        shapes = [Shape(shape, _box(shape)) for shape in self._shapes(slide)]
        # An animation may uncover a shape. A turned one lies elsewhere than its box.
        upright = [shape for shape in shapes if shape.element.get(f"{DRAW}transform") is None]
        behind = set() if _is_animated(slide) else set(covered(upright, self._is_opaque_rectangle))
        for shape, box, _ in shapes:
            if shape in behind:
                continue
            if shape.get(f"{PRESENTATION}class") == "title":  # it names the slide even if it was put off the edge
                title = styled.text_of(self._content.blocks(shape)).removeprefix(f"{styled.BULLET} ")
                yield from [Part("heading", title)] if title else []
            elif (page is None or page.touches(box)) and (content := self._shape_parts(shape)):
                blocks.append(Block(box, content))
        yield from in_order(blocks)
        for notes in slide.iterchildren(f"{PRESENTATION}notes"):
            for shape in self._shapes(notes):
                yield from self._shape_parts(shape)

    def _shapes(self, container: Any) -> Iterator[Any]:
        for shape in container.iterchildren(f"{DRAW}*"):
            if not is_shown(shape) or shape.get(f"{DRAW}layer") in self._hidden_layers:
                continue
            if shape.tag in (f"{DRAW}g", f"{DRAW}a"):  # a group, or a link
                yield from self._shapes(shape)
            elif shape.get(f"{PRESENTATION}class") not in _FURNITURE:
                yield shape

    def _is_opaque_rectangle(self, shape: Any) -> bool:
        geometry = shape.find(f"{DRAW}enhanced-geometry")
        kind = etree.QName(shape).localname if geometry is None else geometry.get(f"{DRAW}type")
        look = self._styles.look("graphic", shape.get(f"{DRAW}style-name"))
        is_opaque = look.get("opacity", "100%") == "100%" and not look.get("opacity-name")
        return kind in _RECTANGLES and look.get("fill") == "solid" and is_opaque

    def _shape_parts(self, shape: Any) -> list[Part | Table]:
        """A bold line in one box does not head the other boxes."""
        return [
            part._replace(kind="paragraph") if isinstance(part, Part) and part.kind == "heading" else part
            for part in typed.mended(self._content.blocks(shape))
        ]


def _is_animated(slide: Any) -> bool:
    targets = (
        value for step in slide.iter(f"{_ANIMATION}*") for key, value in step.items() if key.endswith("}targetElement")
    )
    # A transition's target is the slide itself.
    return any(target != slide.get(f"{DRAW}id") for target in targets)


def _page(layout: Any) -> Box | None:
    properties = None if layout is None else layout.find(f"{STYLE}page-layout-properties[@{FO}page-width]")
    if properties is None:
        return None
    return Box(0, 0, _points(properties.get(f"{FO}page-width")), _points(properties.get(f"{FO}page-height")))


def _box(shape: Any) -> Box:
    left, top, width, height = (_points(shape.get(f"{SVG}{name}")) for name in ("x", "y", "width", "height"))
    if len(moved := _LENGTH.findall(shape.get(f"{DRAW}transform", ""))) == 2:  # a turned shape's place is given so
        left, top = (_points("".join(length)) for length in moved)
    return Box(left, top, left + width, top + height)


def _points(length: str | None) -> float:
    found = _LENGTH.fullmatch(length or "")
    return float(found[1]) * _POINTS[found[2]] if found else 0
