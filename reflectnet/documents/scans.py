"""A scanned page as the pieces and ruled lines that a PDF's page has, so that both are laid out by the same code."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PIL.Image import Image, Resampling

from reflectnet.documents import ink, ocr
from reflectnet.documents.pdf.page import Page, Piece, Rule
from reflectnet.documents.recognised import Doubts

DPI = 200
"""What to draw a PDF's page at. More is slower, and is read no better."""

_MAX_PIXELS, _LONGEST_SIDE = 9 * 10**6, 8000  # a page at 300 dpi, and a long receipt. More is shrunk
_POINTS_AN_INCH = 72
_NOISE = 0.45  # a line with less confidence is a speck, a signature or a drawing
_SURE = 0.9  # a figure with this confidence is not doubted
_SAME_SIZE = 0.13  # sizes that differ by a smaller share are errors of measurement
_SHORT_LINE = 4  # letters, too few to measure
_BOLDER, _BOLDER_CAPITALS = 1.25, 1.4  # times the usual weight
_MID_GREY = 128


class Scan(NamedTuple):
    page: Page
    doubts: Doubts


class _Line(NamedTuple):
    text: str
    words: list[ocr.Word]
    type: ink.Type
    is_turned: bool


def read(picture: Image, dpi: float) -> Scan:
    scale = min(1, math.sqrt(_MAX_PIXELS / (picture.width * picture.height)), _LONGEST_SIDE / max(picture.size))
    size = math.ceil(picture.width * scale), math.ceil(picture.height * scale)
    dpi *= scale
    grey, boxes = ocr.straightened(np.asarray(picture.convert("L").resize(size, Resampling.BOX)))
    level, upright, unruled = ink.ruled_lines(grey, dpi)
    usual_height = float(np.median(np.minimum(*ocr.sides(boxes)))) if len(boxes) else 0
    cells = (cell for box in ink.with_marks(unruled, boxes) for cell in _cut_at_walls(box, upright))
    lines = [line for cell in cells if (line := _line(grey, unruled, cell, usual_height))]
    lines.sort(key=lambda line: (line.type.base, line.type.left))
    points = _POINTS_AN_INCH / dpi
    pieces = list(zip(_pieces(lines, points), lines, strict=True))
    page = Page(
        height=len(grey) * points,
        pieces=[piece for piece, line in pieces if not line.is_turned],
        turned=[piece for piece, line in pieces if line.is_turned],
        level=_rules(level, points),
        upright=_rules(upright, points),
    )
    return Scan(page, _doubts(lines))


def _cut_at_walls(box: ocr.Boxes, upright: list[ink.Stroke]) -> list[ocr.Boxes]:
    """The detector takes neighbouring cells for one line if their text nearly touches."""
    (left, top), (right, bottom) = box.min(axis=0), box.max(axis=0)
    margin, middle = (bottom - top) / 2, (top + bottom) / 2
    crossing = [wall.position for wall in upright if wall.start < middle < wall.end]
    walls = sorted(position for position in crossing if left + margin < position < right - margin)
    if not walls:
        return [box]
    return [
        np.array([(start, top), (end, top), (end, bottom), (start, bottom)], np.float32)
        for start, end in pairwise([left, *walls, right])
    ]


def _line(grey: ocr.Grey, unruled: ocr.Grey, box: ocr.Boxes, usual_height: float) -> _Line | None:
    width, height = map(float, ocr.sides(box))
    is_turned = height > 2 * max(width, usual_height)
    # An underline hides the spaces above it. But around light type on a dark ground, thin dark strips are not lines.
    picture = unruled if np.median(ocr.cut_out(grey, box)) > _MID_GREY else grey
    # Sideways text may run up or down.
    ways = [np.roll(box, turns, axis=0) for turns in ((1, -1) if is_turned else (0,))]
    readings = [(ocr.words(ocr.cut_out(picture, way)), way) for way in ways]
    words, way = max(readings, key=lambda reading: ocr.mean_confidence(reading[0]))
    text = " ".join(word.text for word in words)
    if ocr.mean_confidence(words) < _NOISE or not (measured := ink.type_of(ocr.cut_out(picture, way), text)):
        return None
    left, top = float(box[[0, 3], 0].mean()), float(box[:2, 1].mean())
    if is_turned:
        placed = measured._replace(left=left, right=left + width, base=top + height / 2)
    else:
        placed = measured._replace(left=left + measured.left, right=left + measured.right, base=top + measured.base)
    return _Line(text, words, placed, is_turned)


def _pieces(lines: list[_Line], points: float) -> list[Piece]:
    if not lines:
        return []
    lengths = [len(line.text) for line in lines]
    usual_size = float(np.median(np.repeat([line.type.size for line in lines], lengths)))
    usual_weight = float(np.median(np.repeat([line.type.weight for line in lines], lengths)))
    pieces = []
    for order, line in enumerate(lines):
        left, right, base, size, weight = line.type
        letter_count = sum(map(str.isalnum, line.text))
        is_unsure = (letter_count < _SHORT_LINE and size < 1.5 * usual_size) or (
            letter_count < 2 * _SHORT_LINE and size < usual_size  # its one tall letter may have been missed
        )
        if is_unsure or abs(size - usual_size) < _SAME_SIZE * usual_size:
            size = usual_size
        is_bold = weight > (_BOLDER_CAPITALS if line.text.isupper() else _BOLDER) * usual_weight
        pieces.append(
            Piece(line.text, left * points, right * points, base * points, size * points, is_bold, order=order)
        )
    return pieces


def _rules(strokes: list[ink.Stroke], points: float) -> list[Rule]:
    return [Rule(stroke.position * points, stroke.start * points, stroke.end * points) for stroke in strokes]


def _doubts(lines: list[_Line]) -> Doubts:
    figures = [word for line in lines for word in line.words if any(map(str.isdigit, word.text))]
    surest_first = sorted(figures, key=lambda word: -word.confidence)  # so that a repeated figure keeps its lowest
    return {word.text: round(word.confidence, 2) for word in surest_first if word.confidence < _SURE}
