"""Cells that do not stand on their row's line are brought onto it: upright headers, and cells centred on their row."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from reflectnet.documents import typography
from reflectnet.documents.grid import is_figure
from reflectnet.documents.pdf.page import Piece, Row, merged, rows_of

_MAX_TURNED = 200  # on a page; more make a chart
_TALLEST_ROW = 9  # baselines
# In ems:
_HEADER_GAP = 4
_WIDEST_LEADING = 1.65
_INTERLOCKED = 0.85  # no two lines of one cell are this close


def with_upright_headers(pieces: list[Piece], turned: list[Piece]) -> tuple[list[Piece], list[Piece]]:
    """The pieces, with a row for the turned ones that stand over a table's columns, and the other turned ones."""
    if not 1 < len(turned) <= _MAX_TURNED:
        return pieces, turned
    rows, added, used = rows_of(pieces), list[Piece](), set[int]()
    for group in _abreast(turned):
        top = min(piece.base - _length(piece) / 2 for piece in group)
        bottom = max(piece.base + _length(piece) / 2 for piece in group)
        below = [row for row in rows if row[0].base - row[0].size / 2 > bottom][:3]
        if not below or len(below[0]) < 2 or below[0][0].base - bottom > _HEADER_GAP * below[0][0].size:
            continue
        if headers := _over_columns(group, below):
            beside = [row for row in rows if top < row[0].base < below[0][0].base]
            base = beside[-1][0].base if len(beside) > 1 else below[0][0].base - 1.6 * below[0][0].size
            for piece in [*headers, *(beside[-1] if beside else [])]:
                piece.base = base
            added += headers
            used |= set(map(id, group))
    return pieces + added, [piece for piece in turned if id(piece) not in used]


def _length(turned: Piece) -> float:
    return turned.length or len(turned.text) * turned.size / 2


def _abreast(turned: list[Piece]) -> list[list[Piece]]:
    groups: list[list[Piece]] = []
    bottom = float("-inf")
    for piece in sorted(turned, key=lambda piece: piece.base - _length(piece) / 2):
        if piece.base - _length(piece) / 2 > bottom:
            groups.append([])
        groups[-1].append(piece)
        bottom = max(bottom, piece.base + _length(piece) / 2)
    return groups


def _over_columns(turned: list[Piece], rows: list[Row]) -> list[Piece]:
    """A level header for each column, or none if some turned piece is over no column."""
    first_cells = max(rows, key=len)
    lines = defaultdict[int, list[Piece]](list)
    for piece in sorted(turned, key=lambda piece: piece.order):
        middle = (piece.left + piece.right) / 2
        distances = [max(cell.left - middle, middle - cell.right) for cell in first_cells]
        if min(distances) > 3 * piece.size:
            return []
        lines[distances.index(min(distances))].append(piece)
    return [
        replace(merged(header), left=cell.left, right=cell.right, size=cell.size)
        for column, header in lines.items()
        if len(lines) > 1 and (cell := first_cells[column])
    ]


def with_centred_cells(rows: list[Row]) -> Iterator[Row]:
    """Where cells of one and of several lines share their middle, their lines become one row."""
    start = 0
    while start < len(rows):
        for end in range(min(start + _TALLEST_ROW, len(rows)), start + 2, -1):
            if len(rows[start]) == len(rows[end - 1]) and (cells := _centred(rows, start, end)):
                middle = (rows[start][0].base + rows[end - 1][0].base) / 2
                yield [_stacked(cell, middle) for cell in cells]
                start = end
                break
        else:
            yield rows[start]
            start += 1


def _centred(rows: list[Row], start: int, end: int) -> list[list[Piece]]:
    """The lines of each cell, if these rows are one row of centred cells."""
    size, height = rows[start][0].size, rows[end - 1][0].base - rows[start][0].base
    cells = _stacks([piece for row in rows[start:end] for piece in row])
    if len(cells) <= len(rows[start]) or any(piece.table is not None for cell in cells for piece in cell):
        return []
    middle = rows[start][0].base + height / 2
    if any(abs((cell[0].base + cell[-1].base) / 2 - middle) > 0.3 * size for cell in cells):
        return []
    leadings = [below.base - above.base for cell in cells for above, below in pairwise(cell)]
    if not leadings or min(leadings) < _INTERLOCKED * size or max(leadings) > _WIDEST_LEADING * size:
        return []
    if any(len(cell) > 1 and all(is_figure(line.text) for line in cell) for cell in cells):
        return []
    # Evenly spaced rows with empty cells look the same, unless these lines interlock or stand apart from the others.
    is_interlocked = any(
        below[0].base - above[0].base < _INTERLOCKED * size for above, below in pairwise(rows[start:end])
    )
    outer_drops = [rows[index][0].base - rows[index - 1][0].base for index in (start, end) if 0 < index < len(rows)]
    return cells if is_interlocked or min(outer_drops, default=0) > 1.1 * max(leadings) else []


def _stacks(pieces: list[Piece]) -> list[list[Piece]]:
    """Those that stand over one another, from left to right, each from the top down."""
    stacks: list[list[Piece]] = []
    right = float("-inf")
    for piece in sorted(pieces, key=lambda piece: piece.left):
        if piece.left >= right:
            stacks.append([])
        stacks[-1].append(piece)
        right = max(right, piece.right)
    return [sorted(stack, key=lambda piece: piece.base) for stack in stacks]


def _stacked(lines: list[Piece], base: float) -> Piece:
    texts = [typography.item(line.text) or line.text for line in lines]
    text = "".join(text if text.endswith(("-", "\xad")) else f"{text} " for text in texts)
    left = min(line.left for line in lines)
    return replace(
        merged(lines),
        text=text.replace("\xad", "").strip(),
        left=left,
        base=base,
        height=lines[-1].base - lines[0].base,
    )
