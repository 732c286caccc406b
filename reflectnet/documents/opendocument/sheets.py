"""An OpenDocument spreadsheet (.ods). The file holds each cell's text as it is shown."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import Any, NamedTuple

from reflectnet.documents import sheet
from reflectnet.documents.assembly import extracted
from reflectnet.documents.document import Document, Place
from reflectnet.documents.office import archive
from reflectnet.documents.opendocument.content import CELL, PARAGRAPHS, Content, rows_of
from reflectnet.documents.opendocument.package import OFFICE, TABLE, File, count, opened
from reflectnet.documents.parts import Cell, Part, Table

_VALUES = [f"{OFFICE}{name}" for name in ("value", "date-value", "string-value", "boolean-value")]


def document(content: bytes) -> Document:
    with archive.reading():
        book = _Book(opened(content))
        parts = list(book.parts())
    return extracted(parts, book.notices)


class _Column(NamedTuple):
    is_hidden: bool = False
    cell_style: str | None = None


class _Columns:
    """As the file has them: in runs of like ones."""

    def __init__(self, table: Any) -> None:
        runs = list(table.iter(f"{TABLE}table-column"))
        self._ends = list(accumulate(count(run, "columns-repeated") for run in runs))
        self._columns = [
            *(_Column(_is_hidden(run), run.get(f"{TABLE}default-cell-style-name")) for run in runs),
            _Column(),
        ]

    def __getitem__(self, index: int) -> _Column:
        return self._columns[bisect_right(self._ends, index)]


class _Book:
    def __init__(self, file: File) -> None:
        self.notices: list[str] = []
        self._file, self._content = file, Content(file.styles)
        self._uncalculated = 0

    def parts(self) -> Iterator[Part | Table]:
        for table in self._file.body.iterchildren(f"{TABLE}table"):
            name, self._uncalculated = table.get(f"{TABLE}name", ""), 0
            if self._file.styles.look("table", table.get(f"{TABLE}style-name")).get("display") == "false":
                self.notices.append(f"not read, as hidden: sheet {name}")
            elif rows := list(self._rows(table)):
                yield Part("heading", "" if name.rstrip("0123456789 ") == "Sheet" else name, place=Place(sheet=name))
                yield from sheet.parts(rows, name)
            if self._uncalculated:
                self.notices.append(
                    f"not read, as never calculated: {self._uncalculated:,} of the formulas in sheet {name}. "
                    "Open the file in LibreOffice, and save it again"
                )

    def _rows(self, table: Any) -> Iterator[sheet.Row]:
        """Empty rows and cells are only counted: a sheet often ends in a million of them."""
        columns, number = _Columns(table), 1
        for row in rows_of(table):
            copies = count(row, "rows-repeated")
            if cells := dict(self._cells(row, copies, columns)):
                indices, found = list(cells), list(cells.values())
                yield from (sheet.Row(number + copy, indices, found) for copy in range(copies))
            number += copies

    def _cells(self, row: Any, row_copies: int, columns: _Columns) -> Iterator[tuple[int, Cell]]:
        index, row_remark = 0, "hidden row" if _is_hidden(row) else None
        for element in row:  # a cell that another spans is there too, and may have text that is not shown
            copies = count(element, "columns-repeated")
            if element.tag == CELL and (text := self._text(element, columns[index])):
                self._content.spend(row_copies * copies, row_copies * copies * len(text))
                width, height = count(element, "columns-spanned"), count(element, "rows-spanned")
                for column in range(index, index + copies):
                    is_hidden = columns[column].is_hidden and columns[column + width - 1].is_hidden
                    yield column, Cell(text, width, height, remark="hidden column" if is_hidden else row_remark)
            index += copies

    def _text(self, cell: Any, column: _Column) -> str:
        if next(cell.iterchildren(*PARAGRAPHS), None) is not None:
            style = cell.get(f"{TABLE}style-name", column.cell_style)
            return self._content.text(cell, self._file.styles.look("table-cell", style))
        # A program that writes the file may give only the value, and a placeholder for a formula's.
        value = next(filter(None, map(cell.get, _VALUES)), "")
        if cell.get(f"{TABLE}formula") and value in ("", "0") and cell.get(f"{OFFICE}value-type") != "string":
            self._uncalculated += 1
            return ""
        return " ".join(value.split())


def _is_hidden(row_or_column: Any) -> bool:
    return row_or_column.get(f"{TABLE}visibility") in ("collapse", "filter")
