"""An HTML table, gathered cell by cell. Only at its end is it known whether it holds data or lays out a page."""

import re
from collections.abc import Sequence

from reflectnet.documents import tables
from reflectnet.documents.parts import Cell, Part, Run, Table

_LAYOUT_CHARACTERS = 2000  # in one cell of several paragraphs
_LINE_BEFORE_A_NAME = re.compile(r"(?<=[\w)])\n(?=[A-Z])")
_Content = Sequence[Part | Table]


class MarkedTable:
    def __init__(self, is_presentation: bool) -> None:
        self.content: list[Part | Table] = []
        """Everything in the table so far, in order."""
        self._is_presentation = is_presentation
        self._rows: list[list[Cell]] = []
        self._caption: _Content = ()
        self._row_from: list[int] = []
        self._nesting_rows: set[int] = set()  # which hold whole tables
        self._cell, self._cell_from = Cell(""), 0
        self._section, self._section_from, self._is_in_head = 0, 0, False
        self._has_headers = self._has_sections = self._has_long_cell = False

    def open_row(self, section: int, is_in_head: bool) -> None:
        """`section` tells apart the head, the bodies and the foot, from one of which no cell spans into the next."""
        if not self._rows:
            self._caption = list(self.content)
        if section != self._section:
            for number in range(self._section_from, len(self._rows)):
                room = len(self._rows) - number
                self._rows[number] = [c._replace(rows=room) if c.rows > room else c for c in self._rows[number]]
            self._section, self._section_from = section, len(self._rows)
        self._rows.append([])
        self._row_from.append(len(self.content))
        self._is_in_head = is_in_head

    def open_cell(self, columns: int, rows: int, is_header: bool) -> None:
        self._cell = Cell("", columns, rows or 2**16, is_header or self._is_in_head)  # 0 rows means all the rest
        self._cell_from = len(self.content)
        self._has_headers |= self._cell.is_header

    def close_cell(self) -> None:
        content = self.content[self._cell_from :]
        if not self._rows:  # a cell of MathML or SVG
            return
        text, runs = _flattened(content)
        if "\n" in text:
            is_label = self._cell.is_header or (len(self._rows) == 1 and not self._has_headers)
            text = " ".join((text if is_label or runs else _LINE_BEFORE_A_NAME.sub(", ", text)).split())
        if any(isinstance(each, Table) and len(each.rows) > 2 for each in content):
            self._nesting_rows.add(len(self._rows) - 1)
        if not any(isinstance(part, Part) and part.kind == "heading" for part in content):
            self._name_inner_tables()
        self._rows[-1].append(self._cell._replace(text=text, runs=runs))
        self._has_sections |= any(
            isinstance(each, Table) or (each.kind == "heading" and each.level < 7) for each in content
        )
        self._has_long_cell |= len(content) > 1 and len(text) > _LAYOUT_CHARACTERS

    def _name_inner_tables(self) -> None:
        """Those in the cell that is being closed, after the first cell of its row."""
        for index in range(self._cell_from, len(self.content)):
            if isinstance(table := self.content[index], Table):
                self.content[index] = tables.within_row([table], [cell.text for cell in self._rows[-1][:1]])[0]

    def finish(self) -> _Content:
        has_columns = any(sum(bool(cell.text) for cell in row) > 1 for row in self._rows)
        is_layout = not self._has_headers and (self._has_sections or self._has_long_cell)
        if self._is_presentation or is_layout or not (has_columns or (self._has_headers and not self._has_sections)):
            return self.content
        parts, caption, first = list(self._caption), _flattened(self._caption)[0], 0
        edges = [*self._row_from, len(self.content)]
        for number in sorted(self._nesting_rows):
            parts += [Table(self._rows[first:number], caption), *self.content[edges[number] : edges[number + 1]]]
            first = number + 1
        return [*parts, Table(self._rows[first:], caption)]


def _flattened(content: _Content) -> tuple[str, Sequence[Run]]:
    """The text, with a line for each block, and its runs."""
    if len(content) == 1 and isinstance(content[0], Part):
        return content[0].text, content[0].runs
    blocks: list[Part | Cell] = []
    for each in content:
        blocks += [cell for row in each.rows for cell in row] if isinstance(each, Table) else [each]
    runs = [run for block in blocks if block.runs for run in (*block.runs, Run(" "))]
    return "\n".join(block.text for block in blocks if block.text), runs
