"""Where a table's rows start and go on, when it has no lines between them or a note stands among them."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise

from reflectnet.documents import typography
from reflectnet.documents.grid import is_figure
from reflectnet.documents.pdf.page import Box, Piece, Row, rows_of

NOTE_LINES = 3
_CAPTION = re.compile(r"(Table|Figure|Fig\.) [A-Z]?\d")
_PADDING = 12  # points, on a cell's two sides together


def of(bands: list[list[Box]]) -> Iterator[list[Box]]:
    """`bands` are the cells between each level line and the next."""
    heights = [max((len(box.lines) for box in band), default=0) for band in bands]
    total = sum(heights)
    for index, (band, height) in enumerate(zip(bands, heights, strict=True)):
        starts: list[Row] = []
        if all(box.rows == 1 for box in band):
            is_header = index == 0 and len(bands) > 1 and 2 * height <= total
            starts = _figure_starts(band) or ([] if is_header else _word_starts(band, is_main=2 * height > total))
        yield from _split(band, starts) if starts else [band]


def goes_on_after(note: list[Piece], header: list[Piece], row: list[Piece]) -> bool:
    """Whether a row that follows a note, and keeps to the columns above the note, stands under their header."""
    if not header or not row or len(note) > NOTE_LINES or _CAPTION.match(note[0].text):
        return False
    is_close = row[0].base - note[-1].base < 3.5 * note[0].size and note[0].size < 1.1 * row[0].size
    if not is_close or any(is_figure(line.text) for line in header):
        return False
    if all(line.is_bold for line in row):
        return False
    is_record = any(is_figure(line.text) for line in row) or (len(row) > 2 and not note[0].is_bold)
    return is_record or all(line.is_bold for line in header)


def had_room(line: Piece, following: Piece, width: float) -> bool:
    """Whether the next word would have fitted on the line, so that it was not wrapped."""
    word = following.width * (len(following.text.partition(" ")[0]) + 1) / len(following.text)
    return line.width + word + _PADDING < width


def _figure_starts(band: list[Box]) -> list[Row]:
    """In a statement, each line with a figure starts a row."""
    stacks = [box.lines for box in band if box.lines and all(is_figure(line.text) for line in box.lines)]
    height = max(map(len, stacks), default=0)
    if height == 2:
        # Two figures may also be one value, with its error or its share in brackets below.
        pairs = [stack for stack in stacks if len(stack) == 2 and not stack[1].text.startswith("(")]
        has_two_labels = any(len(_fresh_lines(box)) == 2 for box in band if box.lines not in stacks)
        if not pairs or not has_two_labels or (len(pairs) == 1 and len(band[0].lines) != 2):
            return []
    elif height < 3 or sum(len(box.lines) > 2 for box in band) < 2:
        return []
    return rows_of(line for stack in stacks for line in stack)


def _word_starts(band: list[Box], is_main: bool) -> list[Row]:
    """A row starts where most columns, the first among them, start afresh on one line.

    `is_main` if the band has most of the table's lines. Any other may be a row whose cells have several.
    """
    filled = [box for box in band if box.lines]
    if len(filled) < (2 if is_main else 3) or any(typography.item(box.lines[0].text).startswith("-") for box in filled):
        return []
    labels = set(map(id, filled[0].lines))
    starts = [
        row
        for row in rows_of(line for box in filled for line in _fresh_lines(box))
        if len(row) >= max(2, 0.6 * len(filled)) and id(row[0]) in labels
    ]
    fewest = 2 if is_main and len(filled) > 2 else 3
    longest = max(len(box.lines) for box in filled)
    return starts if len(starts) >= max(fewest, longest / 3, len(labels) / 2) else []


def _fresh_lines(box: Box) -> list[Piece]:
    """Those that do not go on from the line above."""
    return box.lines[:1] + [
        line
        for above, line in pairwise(box.lines)
        if line.base - above.base > 1.45 * line.size
        or (had_room(above, line, box.width) and not typography.is_unfinished(above.text))
    ]


def _split(band: list[Box], starts: list[Row]) -> list[list[Box]]:
    tops = [start[0].base - start[0].size / 2 for start in starts[1:]]
    rows = [[Box([], box.columns) for box in band] for _ in starts]
    for column, box in reversed(list(enumerate(band))):
        if _is_centred_label(box, starts):
            rows[0][column] = box._replace(rows=len(rows))
            for row in rows[1:]:
                del row[column]
        else:
            for line in box.lines:
                rows[bisect_left(tops, line.base)][column].lines.append(line)
    return rows


def _is_centred_label(box: Box, starts: list[Row]) -> bool:
    """Whether it is one line in the middle of these rows and level with none, so that it holds for them all."""
    if len(box.lines) != 1:
        return False
    line, middle = box.lines[0], (starts[0][0].base + starts[-1][0].base) / 2
    is_level = any(abs(start[0].base - line.base) < line.size / 4 for start in starts)
    return abs(line.base - middle) < line.size / 4 and not is_level
