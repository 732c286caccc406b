"""One flow of an RTF file's text, such as its body, a note or a text box, gathered into paragraphs and tables."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from reflectnet.documents import styled
from reflectnet.documents.parts import Part, Table

_DEEPEST_TABLE = 8
_SAME_EDGE = 40  # twentieths of a point


@dataclass
class CellLayout:
    right: int = 0
    goes_on_across: bool = False
    """Whether it is merged into the cell before it."""
    goes_on_down: bool = False
    """Whether it is merged into the cell above it."""


class _Row(NamedTuple):
    cells: list[list[Part | Table]]
    layouts: list[CellLayout]
    is_header: bool


class OpenTable:
    def __init__(self) -> None:
        self.is_header_row = False
        self.layouts = [CellLayout()]
        """Those of the open row's cells, and then the one that is being described."""
        self.cell: list[Part | Table] = []
        self._cells: list[list[Part | Table]] = []
        self._rows: list[_Row] = []

    def end_cell(self) -> None:
        self._cells.append(self.cell)
        self.cell = []

    def end_row(self) -> None:
        self._rows.append(_Row(self._cells, self.layouts[: len(self._cells)], self.is_header_row))
        self._cells = []

    def ended(self) -> list[Part | Table]:
        """All that it holds. Its layouts stay, since a table may use those of the one before."""
        if self._cells:
            self.end_row()
        content = [*styled.table(_boxes(self._rows)), *self.cell] if self._rows else self.cell
        self._rows, self.cell = [], []
        return content


class Story:
    def __init__(self, is_in_margin: bool = False) -> None:
        self.is_in_margin = is_in_margin
        """Whether it is a page's header or footer, or a box in one."""
        self.runs: list[styled.Run] = []
        self.label: list[str] = []
        """The bullet or number of the open paragraph, which the file spells out."""
        self.asides: list[Part | Table] = []
        """The notes and text boxes of the open paragraph."""
        self.numbers_the_page = False
        self._tables = [OpenTable()]  # by depth. The story itself is the one cell of the first

    def table(self, depth: int) -> OpenTable:
        depth = min(depth, _DEEPEST_TABLE)
        self._tables += [OpenTable() for _ in range(len(self._tables), depth + 1)]
        return self._tables[depth]

    def end_paragraph(self, level: int | None, depth: int) -> None:
        """`depth` is the number of tables that it stands in."""
        label = "".join(self.label).strip()
        is_bullet = label == "o" or (label and not any(map(str.isalnum, label)))
        runs = [] if self.numbers_the_page and self.is_in_margin else list(_whole_characters(self.runs))
        self._end_tables_within(depth)
        self.table(depth).cell += [*styled.paragraph(runs, styled.BULLET if is_bullet else label, level), *self.asides]
        self.runs, self.label, self.asides, self.numbers_the_page = [], [], [], False

    def finished(self) -> list[Part | Table]:
        self._end_tables_within(0)
        return self._tables[0].cell

    def _end_tables_within(self, depth: int) -> None:
        for inner in range(len(self._tables) - 1, depth, -1):
            self._tables[inner - 1].cell += self._tables[inner].ended()


def _whole_characters(runs: list[styled.Run]) -> Iterator[styled.Run]:
    """An emoji is written as the two halves of its UTF-16."""
    for (is_raised, is_bold), alike in groupby(runs, lambda run: (run.is_raised, run.is_bold)):
        halves = "".join(run.text for run in alike).encode("utf-16", "surrogatepass")
        yield styled.Run(halves.decode("utf-16", "replace"), is_raised, is_bold)


def _boxes(rows: list[_Row]) -> list[list[styled.Box]]:
    """Each row says only where its cells end, so the table's columns lie between all those edges."""
    edges: list[int] = []
    for edge in sorted({layout.right for row in rows for layout in row.layouts}):
        if not edges or edge - edges[-1] > _SAME_EDGE:
            edges.append(edge)
    grid, above = list[list[styled.Box]](), dict[int, tuple[list[styled.Box], int]]()
    for row in rows:
        line, reaching, column = list[styled.Box](), {}, 0
        for index, content in enumerate(row.cells):
            layout = row.layouts[index] if index < len(row.layouts) else CellLayout()
            width = max(1, bisect_left(edges, layout.right - _SAME_EDGE) + 1 - column)
            if layout.goes_on_down and column in above:
                first_line, position = reaching[column] = above[column]
                first_line[position] = first_line[position]._replace(rows=first_line[position].rows + 1)
            elif layout.goes_on_across and line:
                line[-1] = line[-1]._replace(columns=line[-1].columns + width)
            else:
                reaching[column] = line, len(line)
                line.append(styled.Box(content, width, is_header=row.is_header))
            column += width
        grid.append(line)
        above = reaching
    return grid
