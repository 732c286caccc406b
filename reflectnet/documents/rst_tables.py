"""reStructuredText's tables: drawn as a grid, ruled with "=", or written as a list of lists."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from reflectnet.documents.limits import require_elements
from reflectnet.documents.parts import Cell, Run
from reflectnet.documents.rst_inline import runs

_GRID_RULE = re.compile(r"\s*+\+(?:[-=]++\+)++")
_SIMPLE_RULE = re.compile(r"\s*+=++(?: ++=++)++")
_SPAN_RULE = re.compile(r"[ -]*+")
_LIST_CELL = re.compile(r"\s*+(?P<row>[*+-] ++)?[*+-](?: ++|$)")
_HEADER_ROWS = re.compile(r":header-rows:\s*(\d{1,3})")


class Drawn(NamedTuple):
    rows: list[list[Cell]]
    end: int
    """The index of the line after it."""


class _Piece(NamedTuple):
    """What one line has of a cell."""

    run: Run
    columns: int = 1


_Row = list[list[_Piece]]
"""Its lines."""


def drawn(lines: Sequence[Run], first: int) -> Drawn | None:
    """The table whose top edge is that line, if it is one."""
    if _GRID_RULE.fullmatch(lines[first].text):
        return _grid(lines, first)
    return _simple(lines, first) if _SIMPLE_RULE.fullmatch(lines[first].text) else None


def listed(lines: Sequence[Run], options: Sequence[str]) -> list[list[Cell]]:
    """The rows of a `list-table`."""
    header_rows = int(found[1]) if (found := _HEADER_ROWS.search(" ".join(options))) else 0
    rows, cell_column = list[list[list[Run]]](), 0
    for line in lines:
        opening = _LIST_CELL.match(line.text)
        column = len(opening[0].rstrip()) if opening else 0
        if opening and (opening["row"] or not rows) and (not rows or column <= cell_column):
            rows.append([])
            cell_column = column
        if opening and column == cell_column:
            rows[-1].append([_slice(line, opening.end(), len(line.text))])
        elif rows and rows[-1]:
            rows[-1][-1].append(line)
    return [[_cell(cell, 1, is_header=index < header_rows) for cell in row] for index, row in enumerate(rows)]


def _grid(lines: Sequence[Run], first: int) -> Drawn:
    end = first
    while end < len(lines) and lines[end].text.lstrip()[:1] in ("+", "|"):
        end += 1
    rules = [line.text for line in lines[first:end] if _GRID_RULE.fullmatch(line.text)]
    edges = sorted({corner.start() for rule in rules for corner in re.finditer(r"\+", rule)})
    require_elements(len(edges) * (end - first))
    rows, header_rows = list[_Row](), 0
    for line in lines[first:end]:
        if _GRID_RULE.fullmatch(line.text) or "+--" in line.text:
            header_rows = len(rows) if "+=" in line.text else header_rows
            rows.append([])
            if _GRID_RULE.fullmatch(line.text):
                continue
        positions = _positions(line.text, edges)
        walls = [index for index, position in enumerate(positions) if line.text[position : position + 1] in "|+"]
        pieces = [
            _Piece(_slice(line, positions[left] + 1, positions[right]), right - left) for left, right in pairwise(walls)
        ]
        # Where a cell spans down, the rule between two rows stops short of it.
        rows[-1].append([piece._replace(run=Run("")) if piece.run.text.startswith("--") else piece for piece in pieces])
    return Drawn(_cells(rows, header_rows), end)


def _simple(lines: Sequence[Run], first: int) -> Drawn:
    """A line with nothing in its first column goes on with the row above."""
    edges = [column.start() for column in re.finditer("=+", lines[first].text)]
    rows, header_rows, end = list[_Row](), 0, first + 1
    for end in range(first + 2, len(lines) + 1):
        line = lines[end - 1]
        require_elements(len(edges) * (end - first))
        if _SIMPLE_RULE.fullmatch(line.text):
            if end == len(lines) or not lines[end].text:
                break
            header_rows = len(rows)
        elif not _SPAN_RULE.fullmatch(line.text):
            positions = [0, *_positions(line.text, edges[1:]), len(line.text)]
            # A cell that runs through the gap before a column spans that column.
            walls = [index for index, start in enumerate(positions[:-1]) if not line.text[start - 1 : start].strip()]
            walls = sorted({0, *walls, *(index for index, start in enumerate(positions) if start >= len(line.text))})
            pieces = [
                _Piece(_slice(line, positions[left], positions[right]), right - left) for left, right in pairwise(walls)
            ]
            if pieces[0].run.text or not rows or len(rows) == header_rows:
                rows.append([])
            rows[-1].append(pieces)
    return Drawn(_cells(rows, header_rows), end)


def _cells(rows: list[_Row], header_rows: int) -> list[list[Cell]]:
    return [cells for index, row in enumerate(rows) if row for cells in _row_cells(row, index < header_rows)]


def _row_cells(row: _Row, is_header: bool) -> list[list[Cell]]:
    """Words must keep the text's order. So where several cells run on, each line is a row under the first cell."""
    filled = [(column, piece) for line in row for column, piece in enumerate(line) if piece.run.text]
    is_in_order = all(left <= right for (left, _), (right, _) in pairwise(filled))
    if is_in_order and len(set(map(len, row))) == 1:
        columns = zip(*row, strict=True)
        return [[_cell([piece.run for piece in column], column[0].columns, is_header) for column in columns]]
    found = [[_cell([piece.run], piece.columns, is_header) for piece in line] for line in row if line]
    if found and not any(line[0].text for line in found[1:]):
        found = [[found[0][0]._replace(rows=len(found)), *found[0][1:]], *(line[1:] for line in found[1:])]
    return found


def _cell(lines: Sequence[Run], columns: int, is_header: bool) -> Cell:
    pieces = runs([line for line in lines if line.text])
    return Cell(" ".join("".join([piece.text for piece in pieces]).split()), columns, 1, is_header, pieces)


def _positions(text: str, edges: Sequence[int]) -> list[int]:
    """Which character stands at each of these places on the screen, where a Chinese one takes two."""
    if text.isascii():
        return [min(edge, len(text)) for edge in edges]
    widths = (0 if unicodedata.combining(sign) else 1 + (unicodedata.east_asian_width(sign) in "WF") for sign in text)
    places = [0, *accumulate(widths)]
    return [min(bisect_left(places, edge), len(text)) for edge in edges]


def _slice(line: Run, start: int, end: int) -> Run:
    """Without the space around it."""
    text = line.text[start:end].rstrip()
    end = line.start + start + len(text)
    return Run(text.lstrip(), end - len(text.lstrip()), end)
