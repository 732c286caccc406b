"""A table as an Excel workbook: an overview whose cells link to their details, and how to review both."""

import hashlib
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Border, Font, NamedStyle, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.hyperlink import Hyperlink

from reflectnet.datasets import review
from reflectnet.datasets.review import ABSENT, CHECKED, RIGHT, Row

MAX_LINKS = 65_000  # a sheet can hold 65,530

_OVERVIEW, _DETAILS, _GUIDE = "Answers", "Details", "How to review"
_REVIEWER_COLUMNS = ("review", "correction", "evidence")
_ANSWER_WIDTH = 36  # characters, as are the other widths
_DETAILS_WIDTHS = {"status": 11, "confidence": 14, "quote": 64, "review": 15, "type": 13}
_OTHER_WIDTH = 25
_WIDEST_NAME = 60
_FILLED = 0.85  # of a line, on average, once its words are wrapped
_MOST_LINES = 7  # shown of a cell other than a quote, so that one long passage does not fill the screen
_MOST_QUOTE_LINES = 27  # no row can be higher
_LINE_POINTS = 15
_LIKE_AN_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")  # Excel would read "_x0041_" as "A"


class _Column(NamedTuple):
    name: str
    width: int
    most_lines: int = _MOST_LINES


class _Look(NamedTuple):
    colour: str = "000000"
    background: str | None = None
    is_bold: bool = False
    is_italic: bool = False


_LOOKS = {
    "plain": _Look(),
    "header": _Look("FFFFFF", "24425F", is_bold=True),
    "reviewer": _Look(background="E6F0FA"),
    review.ANSWERED: _Look(),
    review.UNSURE: _Look("5C4400", "FFEFB8", is_italic=True),
    review.NOT_FOUND: _Look("5F5F5F", "EFEFEF"),
    review.NOT_READ: _Look("9C0006", "FFD7D7", is_bold=True),
}
_GUIDE_ROWS = [
    ("header", "A cell that reads", "means"),
    (
        review.ANSWERED,
        "30 days",
        f"The model is sure enough of it. Its link, or that of the file, leads to its quote in {_DETAILS}.",
    ),
    (review.UNSURE, "(unsure) 30 days", "Only a guess. Check it before you use it."),
    (review.NOT_FOUND, "(not found)", f"Nothing in the file seems to answer. {_DETAILS} quotes the closest passage."),
    (review.NOT_READ, "(not read)", "The file could not be read. The note says why."),
    ("header", "To say that", "do either of these"),
    ("plain", "a whole row is right", f'{_OVERVIEW}: type "yes" under "{CHECKED}", once you have corrected the row.'),
    ("plain", "a cell is right", f'{_OVERVIEW}: delete its "(unsure)".\n{_DETAILS}: choose "{RIGHT}" under "review".'),
    (
        "plain",
        "the answer is another",
        f'{_OVERVIEW}: type it over the cell.\n{_DETAILS}: type it under "correction".\n'
        "Use the file's own words, or yes or no. Put semicolons between the parts of a list.",
    ),
    ("plain", "the file has no answer", f'{_OVERVIEW}: empty the cell.\n{_DETAILS}: choose "{ABSENT}" under "review".'),
    ("header", "Then", "save it as .xlsx in the same folder"),
    ("plain", "to score the model", "reflectnet evaluate THIS.xlsx --report report.html"),
    ("plain", "to teach it", "reflectnet teach THIS.xlsx --output my-model"),
    ("plain", "", "Only the cells that you have reviewed count. Review right ones as well as wrong ones."),
]


def write(path: Path, rows: Sequence[Row], file_notes: Sequence[str]) -> None:
    """`rows` go file by file, and each file has a note, which may be empty."""
    workbook = Workbook(write_only=True)
    workbook.properties.creator = "ReflectNet"
    for name, look in _LOOKS.items():
        workbook.add_named_style(_style(name, look))
    _write_overview(workbook.create_sheet(_OVERVIEW), rows, file_notes)
    _write_details(workbook.create_sheet(_DETAILS), rows)
    _write_guide(workbook.create_sheet(_GUIDE))
    workbook.save(path)
    with ZipFile(path, "a") as archive:
        archive.comment = _seal(archive)


def is_as_written(path: Path) -> bool:
    """False once any program has saved it. That covers comments and colours too, which no cell's text shows."""
    try:
        with ZipFile(path) as archive:
            return archive.comment == _seal(archive)
    except BadZipFile:
        return False


def _seal(archive: ZipFile) -> bytes:
    contents = [(member.filename, member.CRC) for member in archive.infolist()]
    return hashlib.sha256(repr(contents).encode()).hexdigest().encode()


def _write_overview(sheet: Any, rows: Sequence[Row], file_notes: Sequence[str]) -> None:
    question_count = len(rows) // len(file_notes)
    name_width = min(math.ceil(max(len(row.file) for row in rows) / _FILLED) + 1, _WIDEST_NAME)
    columns = [_Column("file", name_width), *(_Column(row.question, _ANSWER_WIDTH) for row in rows[:question_count])]
    columns.append(_Column(CHECKED, 12))
    prompt = "Type yes if every cell in this row is right as it now stands. To correct a cell, type over it."
    _offer(sheet, len(columns), len(file_notes), ["yes"], prompt)
    has_notes = any(file_notes)
    if has_notes:
        columns.append(_Column("note", _ANSWER_WIDTH))
    _begin(sheet, columns, len(file_notes), frozen_columns=1)

    for file_number, note in enumerate(file_notes):
        first = file_number * question_count
        cells = [_text(sheet, rows[first].file)]
        if _line_count(rows[first].file, name_width) == 1:
            _link(cells[0], first)
        for row_number in range(first, first + question_count):
            row = rows[row_number]
            shown = " ".join(row.shown.split())
            cells.append(_text(sheet, shown, row.status))
            # LibreOffice shows only one line of a link, which would hide most of a long answer.
            if row.status != review.ANSWERED or _line_count(shown, _ANSWER_WIDTH) == 1:
                _link(cells[-1], row_number)
        cells.append(_text(sheet, "", "reviewer"))
        if has_notes:
            cells.append(_text(sheet, note))
        _append(sheet, file_number + 2, cells, columns)


def _write_details(sheet: Any, rows: Sequence[Row]) -> None:
    columns = [
        _Column(name, _DETAILS_WIDTHS.get(name, _OTHER_WIDTH), _MOST_QUOTE_LINES if name == "quote" else _MOST_LINES)
        for name in Row._fields
    ]
    prompt = f"Choose {RIGHT} or {ABSENT}. Or leave this empty, and type the right answer under correction."
    _offer(sheet, Row._fields.index("review") + 1, len(rows), [RIGHT, ABSENT], prompt)
    sheet.column_dimensions[get_column_letter(Row._fields.index("checksum") + 1)].hidden = True
    _begin(sheet, columns, len(rows), frozen_columns=2)
    for number, row in enumerate(rows, start=2):
        looks = dict.fromkeys(_REVIEWER_COLUMNS, "reviewer") | {"status": row.status}
        if row.best_guess:
            looks["best_guess"] = row.status
        cells = {name: _text(sheet, text, looks.get(name, "plain")) for name, text in row._asdict().items()}
        if row.confidence:
            cells["confidence"].value = float(row.confidence)
            cells["confidence"].number_format = "0.00"
        _append(sheet, number, list(cells.values()), columns)


def _write_guide(sheet: Any) -> None:
    columns = [_Column("", 28), _Column("", 100)]
    _lay_out(sheet, columns)
    for number, (look, topic, text) in enumerate(_GUIDE_ROWS, start=1):
        cells = [_text(sheet, topic, look), _text(sheet, text, "header" if look == "header" else "plain")]
        _append(sheet, number, cells, columns)


def _begin(sheet: Any, columns: Sequence[_Column], row_count: int, frozen_columns: int) -> None:
    _lay_out(sheet, columns)
    sheet.freeze_panes = f"{get_column_letter(frozen_columns + 1)}2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(columns))}{row_count + 1}"
    _append(sheet, 1, [_text(sheet, column.name, "header") for column in columns], columns)


def _append(sheet: Any, number: int, cells: Sequence[Any], columns: Sequence[_Column]) -> None:
    """LibreOffice does not fit a row's height to its text on opening, so it is set here."""
    line_counts = [
        min(_line_count(str(cell.value or ""), column.width), column.most_lines)
        for cell, column in zip(cells, columns, strict=True)
    ]
    sheet.row_dimensions[number].height = max(line_counts) * _LINE_POINTS
    sheet.append(cells)


def _link(cell: Any, row_index: int) -> None:
    """To the status of that row of the details, which is the first column that scrolls."""
    cell.hyperlink = Hyperlink(ref="", location=f"{_DETAILS}!C{row_index + 2}")


def _lay_out(sheet: Any, columns: Sequence[_Column]) -> None:
    for number, column in enumerate(columns, start=1):
        sheet.column_dimensions[get_column_letter(number)].width = column.width
    # Printed, a row stays on one page.
    sheet.page_setup.orientation = "landscape"
    sheet.page_setup.fitToHeight = 0
    sheet.sheet_properties.pageSetUpPr.fitToPage = True


def _offer(sheet: Any, column: int, row_count: int, choices: Sequence[str], prompt: str) -> None:
    """A drop-down list, with a prompt that shows when a cell is selected."""
    letter = get_column_letter(column)
    validation = DataValidation(
        type="list", formula1=f'"{",".join(choices)}"', allow_blank=True, showInputMessage=True, prompt=prompt
    )
    validation.add(f"{letter}2:{letter}{row_count + 1}")
    sheet.data_validations.append(validation)


def _text(sheet: Any, text: str, look: str = "plain") -> Any:
    cell = WriteOnlyCell(sheet, _LIKE_AN_ESCAPE.sub("_x005F_", text) or None)
    cell.style = f"ReflectNet {look}"
    if text:
        cell.data_type = "s"  # openpyxl takes "=1+1" for a formula, and "#N/A" for an error
    return cell


def _style(name: str, look: _Look) -> NamedStyle:
    rule = Side(style="thin", color="C8C8C8")
    return NamedStyle(
        f"ReflectNet {name}",
        font=Font(name="Calibri", size=11, color=look.colour, bold=look.is_bold, italic=look.is_italic),
        fill=PatternFill("solid", start_color=look.background) if look.background else PatternFill(),
        border=Border(left=rule, right=rule, top=rule, bottom=rule),
        alignment=Alignment(horizontal="left", vertical="top", wrap_text=True),
        number_format="@",  # so that what is edited or typed stays text, and "3 May" does not become a date
    )


def _line_count(text: str, width: int) -> int:
    return sum(max(math.ceil(len(line) / (width * _FILLED)), 1) for line in text.split("\n"))
