"""A sheet of cells, from Excel or CSV, as titles, notes and tables. Nothing in it says where a table starts or ends."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from reflectnet.documents import typography
from reflectnet.documents.document import Place
from reflectnet.documents.grid import is_figure
from reflectnet.documents.parts import Cell, Part, Table

TITLE_LEVEL = 2  # below the sheet's name
_EMPTY = Cell("")
_CAPTION_TITLES = 3
_MAX_BLANKS = 8
_MAX_FIELDS = 20
_MAX_HANGING = 100
_WIDEST = 1000  # columns that one cell can span


class Row(NamedTuple):
    number: int
    columns: Sequence[int]
    cells: Sequence[Cell]
    """Only those that have text, with the column of each. The first column is 0."""


def parts(rows: Iterable[Row], sheet: str | None = None, has_header: bool = False) -> Iterator[Part | Table]:
    """`has_header` is for a format whose tables nearly always open with their column names."""
    untitled_level = TITLE_LEVEL  # which a table with no title ends: only the first title may be the whole sheet's
    for index, block in enumerate(_blocks([row for row in rows if row.cells])):
        first = next((at for at, row in enumerate(block) if len(row.cells) > 1), len(block))
        if first == len(block) and len(block) > 2 and has_header:  # one column
            first = 0
        elif 0 < first < len(block) and _heads_columns(block[first - 1], block[first]):
            first -= 1
        above = list(_lone_cells(block[:first], sheet, has_table_below=first < len(block)))
        caption = ""
        if _has_later_titles(block[first:]):
            # Those above may head only its first rows, so they are not cited, but for the one that opens the sheet.
            kept = int(index == 0)
            caption = " > ".join([part.text for part in above[kept:] if part.kind == "heading"][-_CAPTION_TITLES:])
            above[kept:] = [part._replace(kind="paragraph") for part in above[kept:]]
        if any(part.kind == "heading" for part in above):
            yield Part("heading", "", TITLE_LEVEL)
            untitled_level = TITLE_LEVEL + (index == 0)
        elif first < len(block):
            yield Part("heading", "", untitled_level)
        yield from above
        end = first + _count_fields(block[first : first + _MAX_FIELDS])
        for row in block[first:end]:
            text = ": ".join(cell.text.rstrip(": ") for cell in row.cells)
            yield Part("paragraph", text, place=_place(row, sheet))
        for table in _side_by_side(block[end:]) if end < len(block) else []:
            yield _table(table, sheet, has_header)._replace(caption=caption)


def _lone_cells(rows: list[Row], sheet: str | None, has_table_below: bool) -> Iterator[Part]:
    for index, row in enumerate(rows):
        cell = row.cells[0]
        is_title = has_table_below and not cell.remark and typography.could_be_heading(cell.text)
        yield Part("heading" if is_title else "paragraph", cell.text, TITLE_LEVEL + min(index, 2), _place(row, sheet))


def _has_later_titles(table: list[Row]) -> bool:
    """Whether a row within it may be the title of the wider rows below: a lone cell, or a few words after a gap."""
    for above, row, below in zip(table, table[1:], table[2:], strict=False):
        is_apart = len(row.cells) == 1 or (row.number > above.number + 1 and 2 * len(row.cells) < len(below.cells))
        if is_apart and len(below.cells) > 1 and not _has_figures(row):
            return True
    return False


def _place(row: Row, sheet: str | None) -> Place:
    return Place(sheet=sheet, row=row.number, remark=next((cell.remark for cell in row.cells if cell.remark), None))


def _blocks(rows: list[Row]) -> Iterator[list[Row]]:
    """Each table with the lone cells above it. It goes on past empty rows, unless another one starts there."""
    runs = [[row for _, row in run] for _, run in groupby(enumerate(rows), lambda each: each[1].number - each[0])]
    block, wide = list[Row](), list[Row]()
    for run in runs:
        if wide and _starts_a_table(run, wide):
            end = _table_end(block)
            yield block[:end]
            block, wide = block[end:], []
        block += run
        wide += [row for row in run if len(row.cells) > 1]
    end = _table_end(block) if wide else len(block)
    yield from filter(None, (block[:end], block[end:]))


def _table_end(block: list[Row]) -> int:
    """Lone cells below a gap are notes, or the next table's title."""
    end = len(block)
    while len(block[end - 1].cells) == 1:
        end -= 1
    return end + sum(row.number == block[end - 1].number + at for at, row in enumerate(block[end:], 1))


def _starts_a_table(run: list[Row], above: list[Row]) -> bool:
    """Whether these rows open with column names, after the rows `above` and a gap."""
    wide = [row for row in run if len(row.cells) > 1]
    if not wide:
        return False
    if len(above) == 1:
        return len(wide[0].cells) > len(above[0].cells) and not _has_figures(wide[0]) and len(wide) > 1
    if len(wide) == 1 or _has_figures(wide[0]):
        return False
    is_titled = len(run[0].cells) == 1 and not set(wide[0].columns) <= {*above[0].columns, *above[1].columns}
    is_wider = wide[0].columns[-1] > max(row.columns[-1] for row in above[:3] + above[-3:])
    names_figures = any(_has_figures(row) for row in wide[1:3]) and not _leaves_figures_out(wide[0], above[-1])
    return is_titled or is_wider or names_figures or (_has_figures(above[-1]) and not any(map(_has_figures, wide[:3])))


def _leaves_figures_out(row: Row, above: Row) -> bool:
    """Whether it may be a record like the one above, whose figures are empty."""
    figures = {column for column, cell in zip(above.columns, above.cells, strict=True) if is_figure(cell.text)}
    return bool(figures) and figures.isdisjoint(row.columns) and set(row.columns) <= set(above.columns)


def _has_figures(row: Row) -> bool:
    return any(is_figure(cell.text) for cell in row.cells)


def _heads_columns(row: Row, below: Row) -> bool:
    """Whether a lone cell is a header over some of the columns, and not a title over all of them."""
    return row.number + 1 == below.number and row.columns[0] > below.columns[0]


def _count_fields(rows: list[Row]) -> int:
    """How many rows such as "Account | 4471" stand above a wider table's column names, as in a bank's export."""
    for at, (row, below) in enumerate(pairwise(rows)):
        if len(row.cells) > 2:
            is_header = not _has_figures(row) and _has_figures(below) and row.columns[0] == rows[0].columns[0]
            return at if is_header and 2 < len(below.cells) <= len(row.cells) else 0
        if row.columns[-1] > rows[0].columns[0] + 1 or any(cell.columns > 1 or cell.rows > 1 for cell in row.cells):
            break
    return 0


def _side_by_side(rows: list[Row]) -> list[list[Row]]:
    """Tables that an empty column parts. Each has labels and figures of its own, so a spacer column parts nothing."""
    used = sorted({column for row in rows for column in row.columns})
    edges = [after for before, after in pairwise(used) if after > before + 1]
    if not edges or len(rows) < 2:
        return [rows]
    tables: list[list[Row]] = [[] for _ in range(len(edges) + 1)]
    for row in rows:
        first = 0
        for index, count in Counter(bisect_right(edges, column) for column in row.columns).items():
            cut, first = slice(first, first + count), first + count
            tables[index].append(Row(row.number, row.columns[cut], row.cells[cut]))
    stands_alone = [
        len(table) > 1 and not is_figure(table[1].cells[0].text) and _has_figures(table[1]) for table in tables
    ]
    return tables if all(stands_alone) else [rows]


def _table(rows: list[Row], sheet: str | None, has_header: bool) -> Table:
    """Columns with no text are left out, so a far-off cell costs nothing."""
    used = sorted({column for row in rows for column in row.columns})
    grid, places, hanging = list[list[Cell]](), list[Place](), list[tuple[int, int, int]]()
    numbers = [row.number for row in rows]
    for at, row in enumerate(rows):
        hanging = [each for each in hanging if each[2] > at]
        line, reached = list[Cell](), 0
        for column, cell in zip(row.columns, row.cells, strict=True):
            start = end = bisect_left(used, column)
            if start > reached:
                covered = sum(max(0, min(right, start) - max(left, reached)) for left, right, _ in hanging)
                line += _blanks(start - reached - covered, is_beside_span=bool(covered))
            end += 1
            if cell.columns > 1 or cell.rows > 1:
                end, last = bisect_left(used, column + cell.columns), bisect_left(numbers, row.number + cell.rows)
                cell = cell._replace(columns=end - start, rows=last - at)
                hanging = [*hanging[-_MAX_HANGING:], (start, end, last)] if cell.rows > 1 else hanging
            line.append(cell)
            reached = end
        grid.append(line)
        places.append(Place(sheet=sheet, row=row.number))
    if has_header and len(rows) > 1 and not _has_figures(rows[0]) and not _has_stacked_headers(rows):
        grid[0] = [cell._replace(is_header=True) for cell in grid[0]]
    return Table(grid, places=places)


def _has_stacked_headers(rows: list[Row]) -> bool:
    is_wider = len(rows) > 2 and len(rows[0].cells) < len(rows[1].cells)
    return is_wider and not _has_figures(rows[1]) and _has_figures(rows[2])


def _blanks(count: int, is_beside_span: bool) -> list[Cell]:
    """A long stretch of empty cells is a few wide ones, or a sparse sheet would cost its whole area."""
    if count <= _MAX_BLANKS or (is_beside_span and count <= _MAX_HANGING):
        return [_EMPTY] * count
    return [Cell("", min(count - done, _WIDEST)) for done in range(0, count, _WIDEST)]
