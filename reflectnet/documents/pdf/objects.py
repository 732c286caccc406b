"""A page's texts, fills and pictures in the order of painting, with what decides whether each hides another."""

import re
from collections.abc import Iterator
from ctypes import addressof, c_float, c_int, c_uint, c_ulong, c_ushort
from typing import Any, NamedTuple

from pypdfium2 import PdfMatrix, raw

Bounds = tuple[float, float, float, float]
"""Left, bottom, right and top, as the PDF counts them: up is positive."""
Colour = tuple[int, int, int]

_THIN = 3  # points; a line any thinner hides no letter
_FAINT = 32  # opacity, of 255
_RECTANGLE_SEGMENTS = 5
_MAX_DEPTH = 40  # of forms within forms
_LAYER_MARK = "OC\0".encode("utf-16-le")
_COVERLESS_NOTES = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_TEXT, raw.FPDF_ANNOT_STRIKEOUT)


class Text(NamedTuple):
    handle: Any
    bounds: Bounds
    order: int
    colour: Colour
    has_ink: bool
    """An OCR layer has none."""
    may_be_masked: bool
    """Whether a clipping path, a layer or transparency may keep it from view."""


class Shape(NamedTuple):
    bounds: Bounds
    order: int
    colour: Colour | None = None
    """None for a picture, a gradient or an annotation."""
    is_solid: bool = False
    """Whether its colour fills all of its bounds."""
    is_picture: bool = False


class _Form(NamedTuple):
    """A group of objects with a space of its own."""

    matrix: Any = None
    """To the page's space; None for the page itself."""
    may_be_masked: bool = False
    depth: int = 0


def has_layers(content: bytes) -> bool:
    """Whether a form may be in a layer, which PDFium does not tell. A form's keys are never packed or encrypted."""
    return bool(re.search(rb"/OC[\s<]", content))


def painted(page: Any, has_layers: bool) -> Iterator[Text | Shape]:
    reader, order = _Reader(has_layers), 0
    handles = (raw.FPDFPage_GetObject(page, index) for index in range(raw.FPDFPage_CountObjects(page)))
    for order, (handle, kind, form) in enumerate(reader.flattened(handles, _Form())):
        if found := reader.read(handle, kind, form, order):
            yield found
    box = raw.FS_RECTF()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        if raw.FPDFAnnot_GetSubtype(note) not in _COVERLESS_NOTES and raw.FPDFAnnot_GetRect(note, box):
            yield Shape(bounds_of([(box.left, box.bottom), (box.right, box.top)]), order + 1)
        raw.FPDFPage_CloseAnnot(note)


def bounds_of(points: list[tuple[float, float]]) -> Bounds:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


class _Reader:
    """Keeps the buffers that PDFium writes to, since some pages have an object for every letter."""

    def __init__(self, has_layers: bool) -> None:
        self._has_layers = has_layers
        self._edges = c_float(), c_float(), c_float(), c_float()
        self._channels = c_uint(), c_uint(), c_uint(), c_uint()
        self._name = (c_ushort * (len(_LAYER_MARK) // 2))()
        self._clips: dict[int, Bounds | None] = {}

    def flattened(self, handles: Iterator[Any], form: _Form) -> Iterator[tuple[Any, int, _Form]]:
        """Each object that is no form, its kind, and the form that it is in."""
        for handle in handles:
            kind = raw.FPDFPageObj_GetType(handle)
            if kind != raw.FPDF_PAGEOBJ_FORM:
                yield handle, kind, form
            elif form.depth < _MAX_DEPTH:
                raw.FPDFPageObj_GetMatrix(handle, raw_matrix := raw.FS_MATRIX())
                matrix = PdfMatrix.from_raw(raw_matrix).multiply(form.matrix or PdfMatrix())
                may_be_masked = self._has_layers or self._may_be_masked(handle, self._fill(handle)[1], form)
                count = raw.FPDFFormObj_CountObjects(handle)
                children = (raw.FPDFFormObj_GetObject(handle, index) for index in range(count))
                yield from self.flattened(children, _Form(matrix, may_be_masked, form.depth + 1))

    def read(self, handle: Any, kind: int, form: _Form, order: int) -> Text | Shape | None:
        bounds = form.matrix.on_rect(*self._bounds(handle)) if form.matrix else self._bounds(handle)
        shorter_side = min(bounds[2] - bounds[0], bounds[3] - bounds[1])
        if not (shorter_side > 0 and sum(map(abs, bounds)) < 1e9):
            return None
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            return self._text(handle, bounds, order, form)
        if shorter_side < _THIN:
            return None
        if kind == raw.FPDF_PAGEOBJ_PATH:
            return self._path(handle, bounds, order)
        return Shape(bounds, order, is_picture=True)

    def _text(self, handle: Any, bounds: Bounds, order: int, form: _Form) -> Text:
        colour, opacity = self._fill(handle)
        mode = raw.FPDFTextObj_GetTextRenderMode(handle)
        has_ink = mode != raw.FPDF_TEXTRENDERMODE_INVISIBLE and (opacity > 0 or mode != raw.FPDF_TEXTRENDERMODE_FILL)
        may_be_masked = self._may_be_masked(handle, opacity, form)
        # Letters that clip show what is painted through them.
        return Text(handle, bounds, order, colour, has_ink and mode != raw.FPDF_TEXTRENDERMODE_CLIP, may_be_masked)

    def _path(self, handle: Any, bounds: Bounds, order: int) -> Shape | None:
        is_filled, is_stroked, stroke_width = c_int(), c_int(), c_float()
        raw.FPDFPath_GetDrawMode(handle, is_filled, is_stroked)
        if is_filled.value:
            colour, opacity = self._fill(handle)
            is_solid = opacity == 255 and raw.FPDFPath_CountSegments(handle) <= _RECTANGLE_SEGMENTS
            return Shape(bounds, order, colour, is_solid)
        raw.FPDFPageObj_GetStrokeWidth(handle, stroke_width)
        return Shape(bounds, order) if is_stroked.value and stroke_width.value >= _THIN else None

    def _bounds(self, handle: Any) -> Bounds:
        """In its form's space."""
        left, bottom, right, top = self._edges
        is_known = raw.FPDFPageObj_GetBounds(handle, left, bottom, right, top)
        return (left.value, bottom.value, right.value, top.value) if is_known else (0, 0, 0, 0)

    def _may_be_masked(self, handle: Any, opacity: int, form: _Form) -> bool:
        return form.may_be_masked or opacity < _FAINT or self._is_in_layer(handle) or self._is_clipped(handle)

    def _fill(self, handle: Any) -> tuple[Colour, int]:
        red, green, blue, opacity = self._channels
        if not raw.FPDFPageObj_GetFillColor(handle, red, green, blue, opacity):
            return (0, 0, 0), 255
        return (red.value, green.value, blue.value), opacity.value

    def _is_in_layer(self, handle: Any) -> bool:
        for index in range(raw.FPDFPageObj_CountMarks(handle)):
            size = c_ulong()
            raw.FPDFPageObjMark_GetName(raw.FPDFPageObj_GetMark(handle, index), self._name, len(_LAYER_MARK), size)
            if size.value == len(_LAYER_MARK) and bytes(self._name) == _LAYER_MARK:
                return True
        return False

    def _is_clipped(self, handle: Any) -> bool:
        clip = raw.FPDFPageObj_GetClipPath(handle)
        for path in range(raw.FPDFClipPath_CountPaths(clip)):
            first = raw.FPDFClipPath_GetPathSegment(clip, path, 0)
            key = addressof(first.contents) if first else 0  # objects share their clipping paths
            if key not in self._clips:
                self._clips[key] = self._rectangle(clip, path)
            if (window := self._clips[key]) is None:
                return True
            bounds = self._bounds(handle)
            if max(window[0] - bounds[0], window[1] - bounds[1], bounds[2] - window[2], bounds[3] - window[3]) > 2:
                return True
        return False

    def _rectangle(self, clip: Any, path: int) -> Bounds | None:
        """None for a path of another shape."""
        count, points = raw.FPDFClipPath_CountPathSegments(clip, path), []
        if not 0 < count <= _RECTANGLE_SEGMENTS:
            return None
        x, y = self._edges[:2]
        for index in range(count):
            raw.FPDFPathSegment_GetPoint(raw.FPDFClipPath_GetPathSegment(clip, path, index), x, y)
            points.append((x.value, y.value))
        return bounds_of(points)
