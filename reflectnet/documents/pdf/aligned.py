"""Tables without lines, found by the gaps that run down between their columns."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Container, Iterator
from itertools import pairwise
from typing import NamedTuple

from reflectnet.documents.grid import is_figure
from reflectnet.documents.pdf import records
from reflectnet.documents.pdf.page import Box, Piece, Row, Rule, merged
from reflectnet.documents.pdf.ruled import Grid

Column = tuple[float, float]
_WIDEST_GAP = 3.6  # ems between rows
_MAX_COLUMNS = 60
_MAX_LONE = 8  # lines in a row with one piece, as in a tall cell


class _Rows(NamedTuple):
    start: int
    end: int
    columns: list[Column]


def split(rows: list[Row], level: list[Rule], above: Grid | None) -> Iterator[Row | Grid]:
    """The rows, with those that make a table replaced by it. They may go on with the table `above` them."""
    done = start = 0
    if above and not above.is_ruled and (rest := _continuation(rows, 0, above.columns)):
        yield Grid(_body(rows[: rest.end], rest.columns, level), rest.columns)
        done = start = rest.end
    while start < len(rows):
        end, columns = _extent(rows, start, [(piece.left, piece.right) for piece in rows[start]])
        if not _is_table(rows[start:end], columns):
            start += 1 if end - start < 20 else end - start
            continue
        top = start
        while top > max(done, start - 3) and _is_header(rows[top - 1], rows[top], columns):
            top -= 1
        yield from rows[done:top]
        headers = [_spanning(row, columns) for row in rows[top:start]]
        notes = set[int]()
        while after_note := _after_note(rows, rows[start], end, columns):
            notes.update(range(end - start, after_note.start - start))
            _, end, columns = after_note
        yield Grid(headers + _body(rows[start:end], columns, level, notes), columns)
        done = start = end
    yield from rows[done:]


def _continuation(rows: list[Row], start: int, columns: list[Column]) -> _Rows | None:
    """The rows from `start` on that keep to an earlier table's columns, if any do."""
    if len(rows[start]) < 2 or len(fitted := _fitted(rows[start], columns)) != len(columns):
        return None
    end, fitted = _extent(rows, start, fitted)
    return _Rows(start, end, fitted) if len(fitted) == len(columns) else None


def _after_note(rows: list[Row], header: Row, note_start: int, columns: list[Column]) -> _Rows | None:
    """The rows that go on with a table after a few lines across it."""
    for start in range(note_start + 1, min(note_start + records.NOTE_LINES + 1, len(rows))):
        if len(rows[start - 1]) > 1 or rows[start - 1][0].table is not None:
            break
        note = [row[0] for row in rows[note_start:start]]
        is_in_columns = all(last - first == 1 for first, last in (_reach(piece, columns) for piece in rows[start]))
        is_rest = is_in_columns and records.goes_on_after(note, header, rows[start])
        if (
            is_rest
            and _drop(rows[note_start - 1], note) < _WIDEST_GAP
            and (rest := _continuation(rows, start, columns))
        ):
            return rest
    return None


def _drop(above: Row, row: Row) -> float:
    """From the last line of one to the first of the next, in ems."""
    between = (
        row[0].base - above[0].base - (max(piece.height for piece in row) + max(piece.height for piece in above)) / 2
    )
    return between / row[0].size


def _extent(rows: list[Row], start: int, columns: list[Column]) -> tuple[int, list[Column]]:
    """Where the rows that keep to the same columns end, and those columns."""
    if not 1 < len(rows[start]) <= _MAX_COLUMNS or any(piece.table is not None for piece in rows[start]):
        return start, []
    trial, end = columns, start + 1
    for at in range(start + 1, len(rows)):
        row, above = rows[at], rows[at - 1]
        drop = _drop(above, row)
        if _is_apart(row, trial, rows[start]):
            break
        is_heading = len(row) == 1 and (row[0].size > 1.1 * rows[start][0].size or drop > _WIDEST_GAP * 0.75)
        if is_heading or drop > _WIDEST_GAP or at - end > _MAX_LONE or not (trial := _fitted(row, trial)):
            break
        is_wrapped = at == end and drop < 1.5 and (row[0].left > trial[0][1] or row[0].text[:1].islower())
        if len(row) > 1 or is_wrapped:
            columns, end = trial, at + 1
    return end, columns


def _is_apart(row: Row, columns: list[Column], first: Row) -> bool:
    """Whether it heads other columns, to the right of those of the labels and values above it."""
    return len(row) > 1 and row[0].left > columns[-1][1] and not any(is_figure(piece.text) for piece in row + first)


def _fitted(row: Row, columns: list[Column]) -> list[Column]:
    """The columns widened to hold this row. There are none if a piece bridges two, or two figures share one."""
    if len(row) == len(columns):  # a header may stand beside its figures and not over them
        paired = [(min(left, p.left), max(right, p.right)) for p, (left, right) in zip(row, columns, strict=True)]
        gaps = (max(p.left - right, left - p.right) / p.size for p, (left, right) in zip(row, columns, strict=True))
        is_apart = all(one[1] < other[0] for one, other in pairwise(paired))
        if is_apart and max(gaps) < 6 and all(piece.table is None for piece in row):
            return paired
    columns, previous = list(columns), -1
    for before, piece in zip([None, *row], row, strict=False):
        first, last = _reach(piece, columns)
        is_shared = before and first == previous and last > first and not _is_sign(before)
        if last - first > 1 or is_shared or piece.table is not None or len(columns) > _MAX_COLUMNS:
            return []
        left, right = columns[first] if last > first else (piece.left, piece.right)
        columns[first:last], previous = [(min(left, piece.left), max(right, piece.right))], first
    return columns


def _is_sign(piece: Piece) -> bool:
    return len(piece.text) == 1 and not piece.text.isalnum()


def _reach(piece: Piece, columns: list[Column]) -> tuple[int, int]:
    """The columns that it overlaps."""
    first = bisect_right(columns, piece.left, key=lambda column: column[1])
    return first, max(first, bisect_left(columns, piece.right, key=lambda column: column[0]))


def _is_table(rows: list[Row], columns: list[Column]) -> bool:
    """Two columns may instead be labels and their values, or numbered paragraphs. Chance gaps do not line up."""
    wide = [row for row in rows if len(row) > 1]
    if len(wide) < 2 or sum(map(len, wide)) < 0.5 * len(wide) * len(columns):
        return False
    if (
        sum(":" in row[0].text.rstrip("0123456789apm -") and not row[0].text[0].isdigit() for row in wide)
        > len(wide) / 2
    ):
        return False
    has_figures = any(is_figure(row[-1].text) for row in wide)
    if len(columns) == 2:
        is_numbered = all(row[0].text.strip("[(.)]").replace(".", "").isdigit() for row in wide)
        return (len(wide) > 2 or has_figures) and not (is_numbered and not has_figures)
    return len(wide) > 2 or len(wide[0]) >= len(wide[1]) - 1


def _is_header(row: Row, below: Row, columns: list[Column]) -> bool:
    """Whether it stands over some of the columns, and is no line of text that starts at the margin."""
    if _drop(row, below) > 2.2 or any(piece.table is not None for piece in row):
        return False
    return (
        (len(row) > 1 or row[0].left > columns[0][1])
        and _reach(row[0], columns)[0] < len(columns)
        and not any(_reach(piece, columns)[0] == 0 and _reach(piece, columns)[1] > 1 for piece in row)
    )


def _spanning(row: Row, columns: list[Column]) -> list[Box]:
    """Each column after the first goes to the nearest header."""
    corner = [piece for piece in row if piece.left < columns[0][1]]
    labels, boxes, last = row[len(corner) :], [Box([merged(corner)] if corner else [])], None
    for left, right in columns[1:]:
        nearest = min(labels, key=lambda piece: abs(piece.left + piece.right - left - right), default=None)
        if nearest is not None and nearest is last:
            boxes[-1] = boxes[-1]._replace(columns=boxes[-1].columns + 1)
        else:
            boxes.append(Box([nearest] if nearest else []))
        last = nearest
    for label in labels:  # one that no column is nearest to
        if not any(label in box.lines for box in boxes):
            min(
                (box for box in boxes[1:] if box.lines), key=lambda box: abs(box.lines[0].left - label.left)
            ).lines.append(label)
    return boxes


def _body(rows: list[Row], columns: list[Column], level: list[Rule], notes: Container[int] = ()) -> list[list[Box]]:
    """Where lines part most rows, all that stands between two of them is one. `notes` index lines across it."""
    drops = [_drop(above, below) * below[0].size for above, below in pairwise(rows)]
    found, tightest = list[list[Box]](), min(drops, default=0)
    is_spaced = max(drops, default=0) > 1.25 * tightest and tightest < 1.45 * rows[0][0].size
    floors = sorted(rule.at for rule in level if rule.start - 2 < columns[0][0] and columns[0][1] < rule.end - 2)
    bands = [bisect_left(floors, row[0].base - row[0].size / 3) for row in rows]
    heights = Counter(bands)
    for index, (row, drop) in enumerate(zip(rows, [0, *drops], strict=True)):
        is_under_line = not index or bands[index] != bands[index - 1]
        if index in notes:
            if index - 1 not in notes or is_under_line:
                found.append([Box([], len(columns))])
            found[-1][0].lines.extend(row)
            continue
        cells = [(min(_reach(piece, columns)[0], len(columns) - 1), piece) for piece in row]
        if is_under_line or index - 1 in notes or _repeats_a_figure(cells, found[-1]):
            is_wrapped = False
        elif len(heights) > 3 and heights[bands[index]] < len(rows) / 2:
            is_wrapped = True
        else:
            is_wrapped = drop < 1.12 * tightest and _is_wrapped(cells, found[-1], is_spaced)
        if not is_wrapped:
            found.append([Box([]) for _ in columns])
        for column, piece in cells:
            found[-1][column].lines.append(piece)
    return found


def _repeats_a_figure(cells: list[tuple[int, Piece]], above: list[Box]) -> bool:
    return any(above[column].lines and is_figure(piece.text) for column, piece in cells)


def _is_wrapped(cells: list[tuple[int, Piece]], above: list[Box], is_spaced: bool) -> bool:
    """Whether this line only goes on with the cells above it. `is_spaced` if rows are further apart than lines."""
    has_label, is_partial = cells[0][0] == 0, len(cells) < sum(bool(box.lines) for box in above)
    if has_label and cells[0][1].text[0].islower() and above[0].lines and not above[0].lines[0].text[0].islower():
        return is_partial or not any(box.lines for box in above[1:])
    if not has_label:
        return is_partial or (len(cells) == 1 and not above[0].lines)
    return is_partial and is_spaced and len(cells) > 1
