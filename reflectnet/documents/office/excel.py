"""An Excel workbook, sheet by sheet, with each cell as it is shown."""

from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Any

from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.worksheet.cell_range import CellRange

from reflectnet.documents import sheet
from reflectnet.documents.assembly import MAX_CHARACTERS, extracted
from reflectnet.documents.document import Document, Place
from reflectnet.documents.office import archive, drawings
from reflectnet.documents.office.excel_cells import Cells, X
from reflectnet.documents.office.package import TRUE, Member, Package, R, required
from reflectnet.documents.parts import Cell, Part, Table

_XDR = "{http://schemas.openxmlformats.org/drawingml/2006/spreadsheetDrawing}"
_LAST_COLUMN = 16_384
_MAX_ARRAYS = 100  # formulas that fill a range, side by side
_COLOURING = (f"{X}conditionalFormatting", f"{X}tableParts", f"{X}picture")  # may put a colour behind a cell


def document(content: bytes) -> Document:
    with archive.reading():
        package = Package(content)
        found = list(parts(package))
    return extracted(found, package.notices)


def parts(package: Package) -> Iterator[Part | Table]:
    """A workbook that is embedded in another file shows only a frame on the sheet that was last open."""
    workbook = package.main
    book = _Book(workbook)
    entries = list(workbook.root.find(f"{X}sheets"))
    if book.is_embedded and len(entries) > 1:
        views = workbook.root.iterfind(f"{X}bookViews/{X}workbookView")
        entries = [entries[next((int(view.get("activeTab", "0")) for view in views), 0)]]
        package.notify("not read, as out of view: the other sheets of an embedded workbook")
    for entry in entries:
        name = entry.get("name", "")
        if entry.get("state", "visible") != "visible":
            package.notify(f"not read, as hidden: sheet {name}")
        elif (member := required(workbook.linked(entry.get(f"{R}id")))).claim():
            yield from _Sheet(book, member, name).parts()


class _Book:
    def __init__(self, workbook: Member) -> None:
        self.cells = Cells(workbook)
        self.characters = 0
        self.is_embedded = workbook.package.depth > 0
        self._frame = next((CellRange(size.get("ref")) for size in workbook.root.iterfind(f"{X}oleSize")), None)
        # A program that cannot calculate stores 0 for each formula, and asks Excel to calculate on opening the file.
        self.awaits_calculation = any(
            setting.get("fullCalcOnLoad") in TRUE or setting.get("calcOnSave", "1") not in TRUE
            for setting in workbook.root.iterfind(f"{X}calcPr")
        )

    def shows(self, cell: Cell, row: int, column: int) -> bool:
        """Of an embedded workbook, which is cropped to a frame."""
        return not cell.remark and (self._frame is None or _holds(self._frame, row, column))

    def count(self, text: str) -> None:
        self.characters += len(text)
        if self.characters > MAX_CHARACTERS:  # cells can share one long string
            raise archive.Refusal(f"its text is over the limit of {MAX_CHARACTERS:,} characters")


class _Sheet:
    def __init__(self, book: _Book, member: Member, name: str) -> None:
        self._book, self._member, self._name = book, member, name
        self._rows = defaultdict[int, dict[int, Cell]](dict)  # rows count from 1, and columns from 0
        self._row_number = 0
        self._hidden_rows: set[int] = set()
        self._hidden_columns = bytearray(_LAST_COLUMN)
        self._white_cells: list[tuple[int, int]] = []
        self._uncalculated = 0
        self._uncalculated_ranges = deque[CellRange](maxlen=_MAX_ARRAYS)

    def parts(self) -> Iterator[Part | Table]:
        self._read()
        content = [*sheet.parts(self._sheet_rows(), self._name), *self._text_boxes()]
        if any(isinstance(part, Table) or part.text for part in content):
            is_unnamed = self._name.rstrip("0123456789 ") == "Sheet"
            yield Part("heading", "" if is_unnamed else self._name, place=Place(sheet=self._name))
            yield from content
        if self._uncalculated:
            self._member.package.notify(
                f"not read, as never calculated: {self._uncalculated:,} of the formulas in sheet {self._name}. "
                "Open the file in Excel, and save it again"
            )

    def _read(self) -> None:
        for element in self._member.streamed(f"{X}col", f"{X}row", f"{X}mergeCell", *_COLOURING):
            if element.tag == f"{X}row":
                self._read_row(element)
            elif element.tag == f"{X}mergeCell":
                self._merge(CellRange(element.get("ref")))
            elif element.tag in _COLOURING:
                self._white_cells.clear()
            elif _is_hidden(element, size="width"):
                first, last = max(int(element.get("min")), 1), min(int(element.get("max")), _LAST_COLUMN)
                self._hidden_columns[first - 1 : last] = b"\1" * (last - first + 1)
        for number, column in self._white_cells:
            self._rows[number].pop(column, None)

    def _read_row(self, row: Any) -> None:
        """A row or a cell that does not say where it is follows the one before."""
        self._row_number = number = int(float(row.get("r", self._row_number + 1)))
        if _is_hidden(row, size="ht"):
            self._hidden_rows.add(number)
        column = -1
        for cell in row.iterchildren(f"{X}c"):
            column = coordinate_to_tuple(address)[1] - 1 if (address := cell.get("r")) else column + 1
            if not len(cell):
                continue
            stored = cell.findtext(f"{X}v", "")
            if self._is_uncalculated(cell, stored, column):
                self._uncalculated += 1
            elif text := self._book.cells.shown(cell, stored):
                self._book.count(text)
                self._rows[number][column] = Cell(text)
                if self._book.cells.is_white_on_white(cell) and not self._book.is_embedded:
                    self._white_cells.append((number, column))

    def _is_uncalculated(self, cell: Any, stored: str, column: int) -> bool:
        is_empty = not stored and cell.get("t") not in ("str", "inlineStr")
        if not (is_empty or (self._book.awaits_calculation and stored in ("0", "0.0"))):
            return False
        formula = cell.find(f"{X}f")
        if formula is None:  # of the cells that one formula fills, only the first holds it
            return any(_holds(filled, self._row_number, column) for filled in self._uncalculated_ranges)
        if formula.get("t") == "array" and formula.get("ref"):
            self._uncalculated_ranges.append(CellRange(formula.get("ref")))
        return True

    def _merge(self, merged: CellRange) -> None:
        row, column = self._rows.get(merged.min_row, {}), merged.min_col - 1
        if column in row:
            row[column] = row[column]._replace(columns=merged.size["columns"], rows=merged.size["rows"])

    def _sheet_rows(self) -> Iterator[sheet.Row]:
        for number in sorted(self._rows):
            cells = self._rows.pop(number)
            cells = {column: self._remarked(cells[column], number, column) for column in sorted(cells)}
            if self._book.is_embedded:  # its cells have no place of their own, so none can be cited as hidden
                cells = {column: cell for column, cell in cells.items() if self._book.shows(cell, number, column)}
            yield sheet.Row(number, list(cells), list(cells.values()))

    def _remarked(self, cell: Cell, number: int, column: int) -> Cell:
        """A merged cell is seen as long as any of its columns and rows is."""
        if self._hidden_columns[column] and 0 not in self._hidden_columns[column : column + cell.columns]:
            return cell._replace(remark="hidden column")
        if number in self._hidden_rows and number + cell.rows - 1 in self._hidden_rows:
            return cell._replace(remark="hidden row")
        return cell

    def _text_boxes(self) -> Iterator[Part]:
        """Each is cited by the row of its top edge, and is under no table's title."""
        for drawing in filter(Member.claim, self._member.all_linked("drawing")):
            yield Part("heading", "", sheet.TITLE_LEVEL)
            for anchor in drawings.children(drawing.root):
                top = anchor.findtext(f"{_XDR}from/{_XDR}row")
                place = Place(sheet=self._name, row=int(top) + 1 if top else None, remark="text box")
                for paragraph in _shown_paragraphs(anchor):
                    yield paragraph._replace(place=place)


def _holds(cells: CellRange, row: int, column: int) -> bool:
    return bool(cells.min_row <= row <= cells.max_row and cells.min_col <= column + 1 <= cells.max_col)


def _is_hidden(row_or_column: Any, size: str) -> bool:
    return row_or_column.get("hidden") in TRUE or row_or_column.get(size) == "0"


def _shown_paragraphs(group: Any) -> Iterator[Part]:
    for shape in drawings.children(group):
        if shape.tag == f"{_XDR}grpSp" and not drawings.is_hidden(shape):
            yield from _shown_paragraphs(shape)
        elif shape.tag == f"{_XDR}sp" and not drawings.is_hidden(shape):
            yield from drawings.paragraphs(shape)
