"""Reading order. A gutter between running text parts columns; one between the cells of a table does not."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, pairwise, takewhile
from statistics import median
from typing import NamedTuple

from reflectnet.documents import typography
from reflectnet.documents.grid import is_figure
from reflectnet.documents.pdf.page import Piece, Row, merged, rows_of
from reflectnet.documents.text import ends_sentence

_CANDIDATES = 8  # gutters tried in a region
_MAX_DEPTH = 8
_NARROWEST = 8  # ems, of a column's lines
_SMALLER = 0.92  # a margin note's type, of the text's
_CAPTION = re.compile(r"(Figure|Fig\.|Table|Photo|Chart|Plate) [A-Z]?\d+\w?[.:]? ")


class Region(NamedTuple):
    rows: list[Row]
    width: float
    """Between the margins or gutters on its two sides."""
    is_aside: bool = False
    """Whether it is a sidebar or a margin note, which the main text runs past."""


def regions(pieces: list[Piece], page_width: float) -> list[Region]:
    """The page's stretches of one column, in the order that they are read."""
    if not pieces:
        return []
    pieces = [piece for row in rows_of(pieces) for piece in _with_bullets_joined(row)]
    left = min(piece.left for piece in pieces)
    right = max(page_width - left, *(piece.right for piece in pieces))  # short lines leave the right margin unknown
    found = list(_regions(pieces, left, right, _MAX_DEPTH))
    return [region._replace(is_aside=any(_is_beside(region, main) for main in found)) for region in found]


def _is_beside(region: Region, main: Region) -> bool:
    """Whether it is much narrower than the other, or a little narrower and much shorter."""
    is_abreast = region.rows[0][0].base <= main.rows[-1][0].base and main.rows[0][0].base <= region.rows[-1][0].base
    if not is_abreast or region.width > 0.85 * main.width:
        return False
    return _length(region) < _length(main) / (1 if region.width < 0.65 * main.width else 3)


def _length(region: Region) -> int:
    return sum(len(piece.text) for row in region.rows for piece in row)


def _with_bullets_joined(row: Row) -> Row:
    """And words that were drawn out of turn, with only a space between. A lone dash may be a table's empty value."""
    joined = row[:1]
    for piece in row[1:]:
        mark = joined[-1]
        is_mark = 0 < len(mark.text) < 6 and " " not in mark.text and typography.item(f"{mark.text} A")
        is_near = piece.left - mark.right < (2 if mark.text in "-\u2013" else 3.5) * piece.size
        is_box = mark.text in ("☐", "☒", "✓")
        is_next_word = mark.text and piece.text and abs(piece.left - mark.right) < 0.4 * min(mark.size, piece.size)
        if is_next_word or ((is_mark or is_box) and is_near and any(map(str.isalpha, piece.text))):
            joined[-1] = merged([mark, piece])
        else:
            joined.append(piece)
    return joined


def _regions(pieces: list[Piece], left: float, right: float, depth: int) -> Iterator[Region]:
    rows = rows_of(pieces)
    gutters = _gutters(pieces) + _gutters_of_notes(rows) if depth else []
    bands = [(end - start, x, start, end) for x in gutters for start, end in _bands(rows, x)]
    if not bands:
        yield from [Region(rows, right - left)] if rows else []
        return
    _, x, start, end = max(bands, key=lambda band: (band[0], -band[1]))
    end += _overhang_length(rows, end, x)
    above, band, below = (list(chain.from_iterable(part)) for part in (rows[:start], rows[start:end], rows[end:]))
    near, far = [piece for piece in band if piece.left < x], [piece for piece in band if piece.left >= x]
    edge = min(piece.left for piece in far)
    yield from _regions(above, left, right, depth - 1)
    yield from _regions(near, left, edge, depth - 1)
    yield from _regions(far, edge, right, depth - 1)
    yield from _regions(below, left, right, depth - 1)


def _overhang_length(rows: list[Row], end: int, x: float) -> int:
    """How many rows go on with the left column, though they are wider, once the right column has ended."""
    if any(row[-1].left >= x for row in rows[max(end - 3, 0) : end]):
        return 0
    following = pairwise(rows[end - 1 :])
    return sum(1 for _ in takewhile(lambda pair: pair[1][-1].left < x and _drop(*pair) < 2, following))


def _gutters_of_notes(rows: list[Row]) -> list[float]:
    """Between a line of text and a few words beside it, and between captions. These may be too narrow for columns."""
    found = Counter[int]()
    for row, below in pairwise([*rows, []]):
        # A note's lines need not be level with the text's.
        nearby = sorted(
            row + [piece for piece in below if piece.base - row[0].base < piece.size], key=lambda piece: piece.left
        )
        for near, far in pairwise(nearby):
            is_text = max(near.width / near.size, far.width / far.size) > 2 * _NARROWEST
            if near.right < far.left and (is_text or _CAPTION.match(far.text)):
                found[
                    round(far.left - min(2, (far.left - near.right) / 2) if is_text else (near.right + far.left) / 2)
                ] += 1
    return [float(x) for x, _ in found.most_common(_CANDIDATES // 2)]


def _gutters(pieces: list[Piece]) -> list[float]:
    """Just left of where several long lines start, and just right of a column after which drawing starts anew."""
    margin = min((piece.left for piece in pieces), default=0)
    inner = [piece for piece in pieces if piece.left > margin + _NARROWEST * piece.size]
    starts = Counter(round(piece.left) for piece in inner if piece.width > _NARROWEST * piece.size)
    drawn = sorted(pieces, key=lambda piece: piece.order)
    jumps = [
        max(piece.right for piece in drawn[max(at - 10, 0) : at + 1]) + 2
        for at, (last, piece) in enumerate(pairwise(drawn))
        if piece.left > last.right and last.base - piece.base > 8 * piece.size
    ]
    jumps += [piece.right + 2 for piece in pieces if piece.table is not None]
    return [x - 2.0 for x, count in starts.most_common(_CANDIDATES) if count > 1] + jumps[:_CANDIDATES]


def _bands(rows: list[Row], x: float) -> Iterator[tuple[int, int]]:
    """Each run of rows in which `x` lies between two columns."""
    for start, end in _uncrossed(rows, x):
        # What stands well above or below both columns, such as a short title, is in neither.
        while end - start > 2 and _drop(rows[start], rows[start + 1]) > 2.5 and rows[start][0].left >= x:
            start += 1
        start += _letterhead_length(rows[start:end], x)
        while end - start > 2 and _drop(rows[end - 2], rows[end - 1]) > 3.5 and len(rows[end - 1]) == 1:
            end -= 1
        near = [side[-1] for row in rows[start:end] if (side := [piece for piece in row if piece.left < x])]
        far = [side[0] for row in rows[start:end] if (side := [piece for piece in row if piece.left >= x])]
        if not near or not far:
            continue
        are_captions = _CAPTION.match(near[0].text) and _CAPTION.match(far[0].text)
        has_notes = _are_notes(near, far) or _are_notes(far, near)
        if are_captions or has_notes or (len(far) > 1 and _are_columns(near, far, end - start)):
            yield start, end


def _letterhead_length(rows: list[Row], x: float) -> int:
    """How many of the first rows end with a lone line on the right, which is far above the column under it."""
    far = list(islice((index for index, row in enumerate(rows) if row[-1].left >= x), 4))
    is_lone = len(far) > 3 and far[0] < 3 and _drop(rows[far[0]][-1:], rows[far[1]][-1:]) > 10
    return far[0] + 1 if is_lone else 0


def _uncrossed(rows: list[Row], x: float) -> Iterator[tuple[int, int]]:
    """Each run of rows with nothing at `x`. It also ends where, below a gap, drawing goes back to the left."""
    start, last_left, rights = 0, -1, list[int]()
    for at, row in enumerate(rows):
        is_crossed = any(piece.left < x < piece.right for piece in row)
        is_back = len(rights) > 1 and row[0].left < x and last_left < rights[0] < row[0].order
        if is_crossed or (is_back and _drop(rows[at - 1], row) > 1.5):
            yield start, at
            start, last_left, rights = at + is_crossed, -1, []
        if not is_crossed:
            last_left = max([last_left, *(piece.order for piece in row if piece.left < x)])
            rights += [piece.order for piece in row if piece.left >= x]
    yield start, len(rows)


def _drop(above: Row, below: Row) -> float:
    return (below[0].base - above[0].base) / min(above[0].size, below[0].size)


def _are_columns(near: list[Piece], far: list[Piece], rows: int) -> bool:
    """`near` and `far` are the pieces on either side of the gutter."""
    if (_flows(near) and _flows(far)) or (near[0].table is not None and (len(near) < 2 or near[1].base > far[1].base)):
        return True
    # A table is drawn row by row. A sidebar, or a column that holds a table or a list, is drawn all at once.
    orders = sorted([(piece.order, False) for piece in near] + [(piece.order, True) for piece in far])
    is_in_turn = sum(one[1] != other[1] for one, other in pairwise(orders)) <= 1 + len(orders) // 20
    is_abreast = len(near) + len(far) - rows > 0.8 * min(len(near), len(far))
    if not is_in_turn or min(len(near), len(far)) < 3:
        return False
    if len(near) != len(far) and _is_headed_list(near) and _is_headed_list(far):
        return True
    return _flows(near) or _flows(far) or (not is_abreast and rows > 8) or (_is_wordy(near) and _is_wordy(far))


def _are_notes(notes: list[Piece], lines: list[Piece]) -> bool:
    """Whether they stand beside running text. A table's cells are of one size, and start level with each other."""
    if len(lines) < 2 or len(notes) > 3 * len(lines) or any(note.table is not None for note in notes):
        return False
    firsts = [notes[0], *(note for above, note in pairwise(notes) if note.base - above.base > 1.6 * note.size)]
    if sum(note.text.count(" ") + 1 for note in notes) < 3 * len(firsts) or not _flows(lines):
        return False
    if median(note.size for note in notes) < _SMALLER * median(line.size for line in lines):
        return True
    orders = [line.order for line in lines]
    is_drawn_apart = not any(min(orders) < note.order < max(orders) for note in (notes[0], notes[-1]))
    if is_drawn_apart and len(firsts) < len(notes) < len(lines) / 4:
        return True
    is_prose = len(notes) > len(firsts) and any(note.text[:1].islower() for note in notes)
    return is_prose and len(firsts) < 5 and all(_is_within_a_sentence(first, lines) for first in firsts)


def _is_within_a_sentence(note: Piece, lines: list[Piece]) -> bool:
    """Whether it starts level with a line that goes on from the one above, as no cell that is set at the top does."""
    return any(
        abs(line.base - note.base) < line.size / 2 and typography.runs_on(above.text, line.text)
        for above, line in pairwise(lines)
    )


def _is_headed_list(lines: list[Piece]) -> bool:
    return lines[0].is_bold and not lines[1].is_bold and not any(is_figure(line.text) for line in lines)


def _is_wordy(lines: list[Piece]) -> bool:
    return sum(line.width > _NARROWEST * line.size for line in lines) > len(lines) / 3


def _flows(lines: list[Piece]) -> bool:
    """Whether many lines fill the column, and break off within a sentence."""
    widest = sorted(line.width for line in lines)[len(lines) * 9 // 10]
    full = [line.width > max(0.7 * widest, _NARROWEST * line.size) for line in lines]
    broken = sum(
        is_full and not ends_sentence(line.text) and _goes_on(below.text) and below.base - line.base < 2.6 * line.size
        for is_full, (line, below) in zip(full, pairwise(lines), strict=False)
    )
    is_prose = any(ends_sentence(line.text) or ". " in line.text or ", " in line.text for line in lines)
    return is_prose and sum(full) >= 0.4 * len(lines) and broken >= max(1, 0.2 * len(lines))


def _goes_on(text: str) -> bool:
    return (text[:1].isalpha() and not text[0].isupper()) or ", " in text or ". " in text or ends_sentence(text)
