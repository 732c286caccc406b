"""Which of a page's text a reader sees: none that is covered, cut off, turned off, or of its background's colour.

Bounds and colours tell which texts may be hidden. The page is then drawn with and without those, and a letter that
changes no pixel is not seen. Most pages have no such text, and are never drawn.
"""

import math
from collections.abc import Iterable
from ctypes import addressof, c_double
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pypdfium2 import raw

from reflectnet.documents.pdf.objects import Bounds, Shape, Text, painted

Mask = NDArray[np.bool_]
Boxes = NDArray[np.float64]
"""(texts, 4), each as `Bounds`."""

_SCALE = 1.5  # pixels to a point
_MAX_PIXELS = 4 * 10**6
_MAX_PAIRS = 2 * 10**7  # of a text and a shape; with more, drawing is quicker than comparing
_FAR_AWAY = 10**5  # points
_WHITE = (255, 255, 255)
_LIKE_COLOUR, _NOTICEABLE = 24, 6  # of 255
_LEAST_INK = 0.08  # of a letter's box. A cover that is a little too small leaves less
_SCANNED_SHARE = 0.6  # of a page, under pictures


class Sight:
    """Turns off the texts of which nothing is seen, and can tell of each letter of the others."""

    def __init__(self, page: Any, has_layers: bool) -> None:
        self.unseen: list[Any] = []
        """The texts that were turned off."""
        self._page, self._edges = page, page.get_bbox()
        self._changes: dict[int, Mask] = {}  # by a text's address: the pixels that it and others like it change
        self._covers: dict[int, list[Bounds]] = {}  # by the address of a text with no ink
        found = list(painted(page, has_layers))
        texts = [text for text in found if isinstance(text, Text)]
        shapes = [shape for shape in found if isinstance(shape, Shape)]
        self._check_inkless([text for text in texts if not text.has_ink], shapes)
        if suspects := _suspects([text for text in texts if text.has_ink], shapes, self._edges):
            self._check_by_drawing(suspects)
        set_active(self.unseen, False)
        # PDFium skips a text that repeats one in the same place, even one that is turned off.
        for handle in self.unseen:
            raw.FPDFPageObj_Transform(handle, 1, 0, 0, 1, _FAR_AWAY, _FAR_AWAY)

    def shows(self, address: int, layer: Any, index: int, box: Any) -> bool:
        """Of the character at `index` in the text layer, which has that loose box and is in the text at `address`."""
        middle = (box.left + box.right) / 2, (box.bottom + box.top) / 2
        if not _holds(self._edges, *middle):
            return False
        if address in self._covers:
            return not any(_holds(cover, *middle) for cover in self._covers[address])
        if address not in self._changes:
            return True
        left, bottom, right, top = ink_bounds(layer, index)
        if right <= left or top <= bottom:
            return True
        margin = min((right - left) / 5, 1 / self._scale)  # the next letter's edge may lie in the same pixels
        pixels = self._within(self._changes[address], (left + margin, bottom, right - margin, top))
        return bool(np.count_nonzero(pixels) > _LEAST_INK * pixels.size)

    def _check_inkless(self, texts: list[Text], shapes: list[Shape]) -> None:
        """Such text spells out a picture or letters drawn as shapes, as an OCR layer does, or else it is hidden."""
        if not texts or len(texts) * len(shapes) > _MAX_PAIRS:
            return
        boxes = _boxes(texts)
        is_pictured, covers = np.zeros(len(texts), bool), dict[int, list[Bounds]]()
        for shape in shapes:
            overlapping = _overlap(boxes, shape.bounds)
            if shape.is_solid:
                for index in np.flatnonzero(overlapping & is_pictured).tolist():
                    covers.setdefault(index, []).append(shape.bounds)
            elif shape.is_picture or shape.colour:
                is_pictured |= overlapping
                if shape.is_picture and covers:  # it is painted over those covers in turn
                    covers = {index: over for index, over in covers.items() if not overlapping[index]}
        self.unseen += [texts[index].handle for index in np.flatnonzero(~is_pictured)]
        self._covers = {addressof(texts[index].handle.contents): over for index, over in covers.items()}

    def _check_by_drawing(self, suspects: list[Text]) -> None:
        left, bottom, right, top = self._edges
        longer = max(right - left, top - bottom, 1)
        self._scale = min(_SCALE, math.sqrt(_MAX_PIXELS) / longer)
        boxes = _boxes(suspects)
        # Only the rows of pixels that hold them are drawn.
        self._first_row = math.floor(max(top - boxes[:, 3].max(), 0) * self._scale)
        self._row_count = max(math.ceil((top - max(boxes[:, 1].min(), bottom)) * self._scale) - self._first_row, 1)
        # What was typed over goes first and alone, or it would be credited with the pixels of what replaced it.
        is_overwritten = _are_overwritten(boxes)
        before = self._drawn()
        for chosen in (is_overwritten, ~is_overwritten):
            if group := [suspects[index] for index in np.flatnonzero(chosen)]:
                set_active([text.handle for text in group], False)
                after = self._drawn()
                changes = np.maximum(before, after) - np.minimum(before, after) > _NOTICEABLE
                for text in group:
                    if self._within(changes, text.bounds).any():
                        self._changes[addressof(text.handle.contents)] = changes
                    else:
                        self.unseen.append(text.handle)
                before = after
        set_active([text.handle for text in suspects], True)

    def _drawn(self) -> NDArray[np.uint8]:
        """(rows, columns, colours), of the page before it is turned for display."""
        left, bottom, right, top = self._edges
        width, height = (max(round(side * self._scale), 1) for side in (right - left, top - bottom))
        pixels = np.full((self._row_count, width, 3), 255, np.uint8)
        bitmap = raw.FPDFBitmap_CreateEx(width, self._row_count, raw.FPDFBitmap_BGR, pixels.ctypes.data, 3 * width)
        turns = -raw.FPDFPage_GetRotation(self._page) % 4
        raw.FPDF_RenderPageBitmap(bitmap, self._page, 0, -self._first_row, width, height, turns, raw.FPDF_ANNOT)
        raw.FPDFBitmap_Destroy(bitmap)
        return pixels

    def _within(self, changes: Mask, bounds: Bounds) -> Mask:
        """(rows, columns): the pixels that the bounds touch, and whether any of their colours changed."""
        page_left, _, _, page_top = self._edges
        left, right = ((x - page_left) * self._scale for x in (bounds[0], bounds[2]))
        top, bottom = ((page_top - y) * self._scale - self._first_row for y in (bounds[3], bounds[1]))
        rows = slice(max(math.floor(top), 0), max(math.ceil(bottom), 0))
        columns = slice(max(math.floor(left), 0), max(math.ceil(right), 0))
        return np.asarray(changes[rows, columns].any(axis=2))


def ink_bounds(layer: Any, index: int) -> Bounds:
    """Of a character in the text layer."""
    left, right, bottom, top = c_double(), c_double(), c_double(), c_double()
    raw.FPDFText_GetCharBox(layer, index, left, right, bottom, top)
    bounds = left.value, bottom.value, right.value, top.value
    return bounds if sum(map(abs, bounds)) < 1e9 else (0, 0, 0, 0)


def _suspects(texts: list[Text], shapes: list[Shape], edges: Bounds) -> list[Text]:
    """Those that may be hidden."""
    if not texts or len(texts) * len(shapes) > _MAX_PAIRS:
        return texts
    boxes, orders = _boxes(texts), np.array([text.order for text in texts])
    colours = np.array([text.colour for text in texts])  # (texts, 3)
    blends_in = _are_like(colours, _WHITE)
    is_covered, is_under_picture = np.zeros(len(texts), bool), np.zeros(len(texts), bool)
    for shape in shapes:
        if not (overlapping := _overlap(boxes, shape.bounds)).any():
            continue
        is_over = overlapping & (orders < shape.order)
        if shape.is_picture:
            is_under_picture |= is_over
        else:
            is_covered |= is_over
        if shape.is_picture or shape.is_solid:  # it is the new ground of the texts that lie within it
            is_within = (boxes[:, :2] >= shape.bounds[:2]).all(axis=1) & (boxes[:, 2:] <= shape.bounds[2:]).all(axis=1)
            blends_in &= ~is_within | is_over
        if shape.colour:
            blends_in |= overlapping & _are_like(colours, shape.colour)
    # Some OCR programs put their text in ink, under the scan.
    pictured = sum(_area(shape.bounds) for shape in shapes if shape.is_picture)
    if pictured > _SCANNED_SHARE * _area(edges) and is_under_picture.mean() > 0.9:
        return [text for text, is_kept in zip(texts, is_under_picture, strict=True) if not is_kept]
    is_suspect = blends_in | is_covered | is_under_picture
    return [text for text, suspected in zip(texts, is_suspect, strict=True) if suspected or text.may_be_masked]


def _are_overwritten(boxes: Boxes) -> Mask:
    """Whether a later text lies across the middle of each, or has its middle within it."""
    found = np.zeros(len(boxes), bool)
    if len(boxes) ** 2 > 2 * _MAX_PAIRS:
        return found
    middles = (boxes[:, :2] + boxes[:, 2:]) / 2  # (texts, 2)
    for index, (box, middle) in enumerate(zip(boxes, middles, strict=True)):
        holds_its_middle = (boxes[:index, :2] < middle) & (middle < boxes[:index, 2:])
        has_middle_in_it = (box[:2] < middles[:index]) & (middles[:index] < box[2:])
        found[:index] |= (holds_its_middle | has_middle_in_it).all(axis=1)
    return found


def _boxes(texts: list[Text]) -> Boxes:
    return np.array([text.bounds for text in texts], np.float64)


def _overlap(boxes: Boxes, bounds: Bounds) -> Mask:
    left, bottom, right, top = bounds
    return (boxes[:, 0] < right) & (left < boxes[:, 2]) & (boxes[:, 1] < top - 1) & (bottom + 1 < boxes[:, 3])


def _are_like(colours: NDArray[np.int64], colour: tuple[int, int, int]) -> Mask:
    return np.asarray(np.abs(colours - colour).max(axis=1) < _LIKE_COLOUR)


def _holds(bounds: Bounds, x: float, y: float) -> bool:
    return bounds[0] <= x <= bounds[2] and bounds[1] <= y <= bounds[3]


def _area(bounds: Bounds) -> float:
    return (bounds[2] - bounds[0]) * (bounds[3] - bounds[1])


def set_active(handles: Iterable[Any], is_active: bool) -> None:
    for handle in handles:
        raw.FPDFPageObj_SetIsActive(handle, is_active)
