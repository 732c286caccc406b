"""Asks PDFium what a page draws: its characters, its straight lines, its pictures and its filled-in fields."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from ctypes import c_float, c_int, c_ushort
from itertools import pairwise
from typing import Any

from pypdfium2 import raw

from reflectnet.documents.pdf import characters, glyphs
from reflectnet.documents.pdf.glyphs import Glyph
from reflectnet.documents.pdf.objects import bounds_of
from reflectnet.documents.pdf.page import Edges, Page, Piece, Rule, upright_box

_THIN = 3  # points; a filled box any thinner is a line
_DISPLAY_SIZE = 1 / 38  # of the page's width: 16 points on a letter
_ICON = 20  # points
_MAX_SEGMENTS = 5000  # more make a drawing, not a table
_SCAN_CHARACTERS = 100  # a scanner may stamp a few words on the page
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


def read(page: Any, layer: Any, has_layers: bool) -> Page:
    found, has_hidden_text, is_garbled = characters.read(page, layer, has_layers)
    quarter = max(Counter(glyph.type.quarter for glyph in found).items(), key=lambda each: each[1], default=(0, 0))[0]
    quarter = max(quarter, 0)
    left, top, right, bottom = upright_box(page.get_bbox(), quarter)
    level, upright, dots, pictured = _graphics(page, quarter)
    fields, struck = _annotations(page, quarter)
    ahead = [glyph for glyph in found if glyph.type.quarter == quarter]
    pieces = glyphs.pieces(ahead, level, upright, struck)
    _add_bullets(pieces, dots)
    fields = [(field, box) for field, box in fields if left < (box[0] + box[2]) / 2 < right and box[1] < bottom]
    pieces += (_beside(field, box, pieces) for field, box in fields if box[3] > top)
    turned = list(_turned([glyph for glyph in found if glyph.type.quarter != quarter], quarter))
    for piece in pieces + turned:
        piece.left, piece.right, piece.base = piece.left - left, piece.right - left, piece.base - top
    level = [Rule(rule.at - top, rule.start - left, rule.end - left) for rule in level]
    upright = [Rule(rule.at - left, rule.start - top, rule.end - top) for rule in upright]
    is_scan = _is_scan(
        page, pieces, len(found), bool(fields), pictured / max((right - left) * (bottom - top), 1), right - left
    )
    return Page(bottom - top, pieces, turned, level, upright, is_scan, is_garbled, has_hidden_text, right - left)


def _is_scan(
    page: Any, pieces: list[Piece], glyph_count: int, has_fields: bool, pictured_share: float, width: float
) -> bool:
    if not glyph_count and not has_fields and raw.FPDFPage_CountObjects(page) > 200:
        return True  # its letters are drawn as shapes
    # A cover or a slide has its title over a picture. A stamp on a scan is small, or in capitals.
    display_texts = (piece.text for piece in pieces if piece.size >= _DISPLAY_SIZE * width)
    if any(len(text) > 4 and not text.isupper() for text in display_texts):
        return False
    if pictured_share > 0.6:
        return glyph_count < _SCAN_CHARACTERS
    return pictured_share > 0.1 and glyph_count < 10 and not has_fields


def _turned(found: list[Glyph], quarter: int) -> Iterator[Piece]:
    """Each as a point where its middle is on the page. Slanted text, such as a watermark, is not read."""
    for text_quarter in range(4):
        for piece in glyphs.pieces([glyph for glyph in found if glyph.type.quarter == text_quarter], [], [], []):
            along, down = (piece.left + piece.right) / 2, piece.base - piece.size / 3
            x, y, _, _ = upright_box((along, -down) * 2, (quarter - text_quarter) % 4)
            yield Piece(piece.text, x, x, y, piece.size, piece.is_bold, order=piece.order, length=piece.width)


def _graphics(page: Any, quarter: int) -> tuple[list[Rule], list[Rule], list[Edges], float]:
    """The level lines, the upright lines, the dots, and the area of the pictures."""
    level, upright, dots, pictured = list[Rule](), list[Rule](), list[Edges](), 0.0
    small_shapes = list[Edges]()
    for drawn in page.get_objects(filter=(raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE)):
        if drawn.type == raw.FPDF_PAGEOBJ_IMAGE:
            matrix = _matrix(drawn)
            pictured += abs(matrix.a * matrix.d - matrix.b * matrix.c)
        elif len(level) + len(upright) + len(dots) < _MAX_SEGMENTS:
            left, top, right, bottom = whole = upright_box(drawn.get_bounds(), quarter)
            if min(right - left, bottom - top) > _THIN / 2 and max(right - left, bottom - top) < _ICON:
                small_shapes.append(whole)
            if not drawn.level and 2.2 < right - left < 7 and abs(right - left - bottom + top) < 0.3:
                dots.append(whole)
                continue
            for box in _lines(drawn):
                left, top, right, bottom = upright_box(box, quarter)
                if bottom - top < _THIN and 2 * (bottom - top) + 1 < right - left < 1e9:
                    level.append(Rule((top + bottom) / 2, left, right))
                elif right - left < _THIN < bottom - top < 1e9:
                    upright.append(Rule((left + right) / 2, top, bottom))
    return level, upright, list(_lone(set(dots), small_shapes)), pictured


def _lone(dots: set[Edges], shapes: list[Edges]) -> Iterator[Edges]:
    """The dots that touch no shape which was drawn just before or after them, as the parts of an icon do."""
    for index, dot in enumerate(shapes):
        others = (shape for shape in shapes[max(index - 4, 0) : index + 5] if shape != dot)
        gaps = (
            max(left - dot[2], dot[0] - right, top - dot[3], dot[1] - bottom) for left, top, right, bottom in others
        )
        if dot in dots and min(gaps, default=_THIN) >= _THIN:
            yield dot


def _add_bullets(pieces: list[Piece], dots: list[Edges]) -> None:
    """A browser draws a list's bullets as shapes."""
    ordered = sorted(pieces, key=lambda piece: piece.base) if dots else []
    for _, _, right, bottom in dots:
        first = bisect_left(ordered, bottom - 1, key=lambda piece: piece.base)
        for piece in ordered[first : first + 10]:
            if piece.base - bottom < piece.size / 3 and 0 < piece.left - right < 1.2 * piece.size:
                piece.text, piece.left = f"• {piece.text.removeprefix('• ')}", right


def _matrix(drawn: Any) -> Any:
    matrix = drawn.get_matrix()
    while (drawn := drawn.container) is not None:
        matrix = matrix.multiply(drawn.get_matrix())
    return matrix


def _lines(path: Any) -> Iterator[Edges]:
    """The box around each straight stroke, or around each shape that is only filled."""
    fill, is_stroked, x, y = c_int(), c_int(), c_float(), c_float()
    raw.FPDFPath_GetDrawMode(path, fill, is_stroked)
    matrix, shapes = _matrix(path), list[list[tuple[float, float]]]()
    for index in range(min(raw.FPDFPath_CountSegments(path), _MAX_SEGMENTS)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if not shapes or raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO:
            shapes.append([])
        shapes[-1].append(matrix.on_point(x.value, y.value))
    for shape in shapes:
        for points in pairwise(shape) if is_stroked.value else [shape]:
            yield bounds_of(list(points))


def _annotations(page: Any, quarter: int) -> tuple[list[tuple[str, Edges]], list[Rule]]:
    """What was typed or ticked on the page, and the lines with which a reviewer struck text out."""
    fields, struck, box, quad = [], [], raw.FS_RECTF(), raw.FS_QUADPOINTSF()
    start, end = raw.FS_POINTF(), raw.FS_POINTF()
    for index in range(min(raw.FPDFPage_GetAnnotCount(page), _MAX_SEGMENTS)):
        note = raw.FPDFPage_GetAnnot(page, index)
        if note and not raw.FPDFAnnot_GetFlags(note) & _UNSEEN:
            kind = raw.FPDFAnnot_GetSubtype(note)
            if kind == raw.FPDF_ANNOT_STRIKEOUT:
                for number in range(raw.FPDFAnnot_CountAttachmentPoints(note)):
                    raw.FPDFAnnot_GetAttachmentPoints(note, number, quad)
                    corners = [(quad.x1, quad.y1), (quad.x2, quad.y2), (quad.x3, quad.y3), (quad.x4, quad.y4)]
                    left, top, right, bottom = upright_box(bounds_of(corners), quarter)
                    struck.append(Rule((top + bottom) / 2, left, right))
            elif kind == raw.FPDF_ANNOT_LINE and raw.FPDFAnnot_GetLine(note, start, end):
                left, top, right, bottom = upright_box(bounds_of([(start.x, start.y), (end.x, end.y)]), quarter)
                struck += [Rule((top + bottom) / 2, left, right)] if bottom - top < _THIN else []
            elif (text := _entered(page, note, kind)) and raw.FPDFAnnot_GetRect(note, box):
                fields.append((text, upright_box(bounds_of([(box.left, box.bottom), (box.right, box.top)]), quarter)))
        raw.FPDFPage_CloseAnnot(note)
    return fields, struck


def _entered(page: Any, note: Any, kind: int) -> str:
    if kind == raw.FPDF_ANNOT_FREETEXT:
        return _string(raw.FPDFAnnot_GetStringValue, note, b"Contents")
    if kind != raw.FPDF_ANNOT_WIDGET:
        return ""
    form = page.pdf.formenv
    field = raw.FPDFAnnot_GetFormFieldType(form, note) if form else -1
    if field in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return "☒" if raw.FPDFAnnot_IsChecked(form, note) else "☐"
    if field in (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX):
        options = range(raw.FPDFAnnot_GetOptionCount(form, note))
        if chosen := [option for option in options if raw.FPDFAnnot_IsOptionSelected(form, note, option)]:
            return ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, note, option) for option in chosen)
    if field < 0:  # merging files can leave a field outside any form
        return _string(raw.FPDFAnnot_GetStringValue, note, b"V")
    is_secret = raw.FPDFAnnot_GetFormFieldFlags(form, note) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
    is_typed = field not in (raw.FPDF_FORMFIELD_PUSHBUTTON, raw.FPDF_FORMFIELD_SIGNATURE)
    return _string(raw.FPDFAnnot_GetFormFieldValue, form, note) if is_typed and not is_secret else ""


def _string(function: Any, *arguments: Any) -> str:
    size = function(*arguments, None, 0)
    buffer = (c_ushort * (size // 2))()
    function(*arguments, buffer, size)
    return " ".join(bytes(buffer).decode("utf-16-le", "replace").replace("\0", "").split())


def _beside(text: str, box: Edges, pieces: list[Piece]) -> Piece:
    """A field's value, on the line of the nearest label that stands beside it."""
    left, top, right, bottom = box
    beside = [piece for piece in pieces[:_MAX_SEGMENTS] if top + 2 < piece.base < bottom + 3]
    label = min(beside, key=lambda piece: abs(piece.right - left), default=Piece("", 0, 0, min(top + 11, bottom), 10))
    return Piece(text, left, min(right, left + label.size * len(text) / 2), label.base, label.size, order=label.order)
