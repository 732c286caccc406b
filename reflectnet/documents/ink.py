"""What a scan's ink shows besides its words: ruled lines, and each line's size and weight of type. In pixels."""

import re
from typing import NamedTuple

import cv2
import numpy as np

from reflectnet.documents.ocr import Boxes, Grey

_TALL_LETTER = re.compile(r"[^\Wacemnorstuvwxz_]")  # it reaches above or below the small ones
_TALL_HEIGHT, _SMALL_HEIGHT = 0.715, 0.5  # ems, in common fonts
_CONTRAST = 12  # shades of grey by which a line is darker than what is around it
_BLACK = 140  # the lightest grey that counts as ink
_MARK_REACH = 1.6  # heights of a line, from a bullet to its text
# In inches:
_SHORTEST_LEVEL, _SHORTEST_UPRIGHT, _THICKEST_RULE = 0.3, 0.18, 0.035


class Stroke(NamedTuple):
    """A level or upright line."""

    position: float
    start: float
    end: float


class Type(NamedTuple):
    left: float
    right: float
    base: float
    size: float
    weight: float
    """The thickness of the strokes in its lightest words, in ems."""


def ruled_lines(picture: Grey, dpi: float) -> tuple[list[Stroke], list[Stroke], Grey]:
    """The level lines, the upright lines, and the picture without them."""
    reach = round(_THICKEST_RULE * dpi) | 1
    # The picture with its thin strokes filled in from around them. A shaded cell stays.
    paper = np.asarray(cv2.morphologyEx(picture, cv2.MORPH_CLOSE, np.ones((reach, reach), np.uint8)), np.uint8)
    darkness = paper - picture
    level, level_mask = _level_lines(darkness, _SHORTEST_LEVEL * dpi)
    upright, upright_mask = _level_lines(np.ascontiguousarray(darkness.T), _SHORTEST_UPRIGHT * dpi)
    # The stem of a large letter is as long as a cell's wall, but meets no level line.
    meets_level = cv2.dilate(level_mask, np.ones((7, 7), np.uint8))
    walls = [line for line in upright if meets_level[int(line.start) : int(line.end), int(line.position)].any()]
    for stem in set(upright) - set(walls):
        position, start, end = map(int, stem)
        upright_mask[max(position - reach, 0) : position + reach, start:end] = 0
    is_ruled = cv2.dilate(level_mask | upright_mask.T, np.ones((3, 3), np.uint8))
    return level, walls, np.where(is_ruled, paper, picture)


def with_marks(picture: Grey, boxes: Boxes) -> Boxes:
    """The boxes, each widened to take in a bullet or a minus sign just before it, which the detector often misses."""
    uncovered = picture.copy()
    for box in boxes:
        cv2.fillConvexPoly(uncovered, box.round().astype(np.int32), (255,))
    widened = boxes.copy()
    for box in widened:
        left, (top, bottom) = int(box[[0, 3], 0].min()), box[[0, 3], 1]
        height = bottom - top
        rows = slice(max(0, int(top + height / 4)), max(0, int(bottom - height / 4)))
        before = uncovered[rows, max(0, int(left - _MARK_REACH * height)) : max(0, left)]
        inked = np.flatnonzero((before < _BLACK).any(axis=0))
        if len(inked) and inked[0] > 0 and height / 12 < inked[-1] - inked[0] < height / 2:
            box[[0, 3], 0] -= before.shape[1] - inked[0] + height / 6
    return widened


def type_of(line: Grey, text: str) -> Type | None:
    """Measured from the corner of the line's picture. None if it has no ink."""
    threshold, is_ink = cv2.threshold(line, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
    if is_ink.mean() > 0.5:  # light type on a dark ground
        line, is_ink, threshold = 255 - line, 1 - is_ink, 254 - threshold
    left, top, width, height, _ = cv2.connectedComponentsWithStats(is_ink)[2][1:].T
    # The box also cuts through the lines above and below.
    is_in_line = (top < 0.6 * len(line)) & (top + height > 0.4 * len(line))
    if not is_in_line.any():
        return None
    is_letter = is_in_line & (height >= 0.4 * height[is_in_line].max())
    tall_share = len(_TALL_LETTER.findall(text)) / max(sum(map(str.isalnum, text)), 1)
    typical = np.quantile(height[is_letter], 1 - (tall_share or 1) / 2, method="nearest")
    # Heights are whole pixels, and the mean of the like ones is finer.
    size = float(height[is_letter & (abs(height - typical) <= 0.08 * typical)].mean())
    size /= _TALL_HEIGHT if tall_share else _SMALL_HEIGHT
    start, end = left[is_in_line].min(), (left + width)[is_in_line].max()
    base = np.quantile((top + height)[is_letter], 0.4)
    letters = line[max(0, int(base - 0.8 * size)) : int(base) + 2, start:end]
    return Type(float(start), float(end), float(base), size, _thinnest(letters, threshold, size) / size)


def _thinnest(letters: Grey, threshold: float, size: float) -> float:
    """A stroke's thickness is twice its area over its outline. It is measured for every few letters."""
    enlarged = cv2.resize(letters, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    is_ink = np.pad(enlarged <= threshold, 1)
    outline = (is_ink[1:, 1:] != is_ink[:-1, 1:]).sum(axis=0) + (is_ink[1:, 1:] != is_ink[1:, :-1]).sum(axis=0)
    chunk_count = max(1, int(letters.shape[1] / (3 * size)))
    starts = np.linspace(0, len(outline), chunk_count, endpoint=False).astype(int)
    areas, outlines = (np.add.reduceat(counts, starts) for counts in (is_ink[1:, 1:].sum(axis=0), outline))
    return float(np.quantile(areas / np.maximum(outlines, 1), 0.25))


def _level_lines(darkness: Grey, shortest: float) -> tuple[list[Stroke], Grey]:
    """The long, unbroken strokes, and a mask of them."""
    length = np.ones((1, round(shortest) | 1), np.uint8)
    # Serifs nearly touch, and make a faint line too. A ruled line is evenly dark.
    steady = cv2.morphologyEx(darkness, cv2.MORPH_OPEN, length)
    is_line = ((steady > _CONTRAST) & (steady > darkness // 3)).astype(np.uint8)
    joined = cv2.morphologyEx(is_line, cv2.MORPH_CLOSE, np.ones((1, 7), np.uint8))  # where darker lines cross
    mask = cv2.morphologyEx(joined, cv2.MORPH_OPEN, length)
    found = cv2.connectedComponentsWithStats(mask)[2][1:].tolist()
    return [Stroke(top + height / 2, left, left + width) for left, top, width, height, _ in found], np.asarray(mask)
