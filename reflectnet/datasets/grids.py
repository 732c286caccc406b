"""A CSV file or an Excel workbook as rows of text cells, each row with the number that a person sees beside it."""

import csv
import io
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, time, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from reflectnet.documents.decoding import decode
from reflectnet.documents.office import archive
from reflectnet.errors import UserError

IsHeader = Callable[[set[str]], bool]
"""Tells a header by the names of its columns."""

_CELL_CHARACTERS = 2**31 - 1  # the file's own limit holds instead
_ESCAPES = {"_x005F_": "_", "_x000D_": ""}  # of an underscore and a carriage return, which openpyxl leaves in
_ESCAPE = re.compile("|".join(_ESCAPES))


class Line(NamedTuple):
    number: int
    cells: list[str]


class Grid(NamedTuple):
    title: str
    """Of a workbook's sheet."""
    header: list[str]
    body: Iterable[Line]
    """The rows below the header, less those that are empty or repeat it."""

    @property
    def names(self) -> list[str]:
        return list(map(column_name, self.header))


def column_name(cell: str) -> str:
    return "_".join(cell.replace('"', "").lower().split())


def find_header(text: str, is_header: IsHeader) -> tuple[int, str] | None:
    """The number of the first line that is a header, and the delimiter there."""
    for number, line in enumerate(io.StringIO(text, newline=None), start=1):
        for delimiter in ",;\t|":
            if is_header(set(map(column_name, line.split(delimiter)))):
                return number, delimiter
    return None


def text_of(path: Path, content: bytes) -> str:
    text = decode(content)
    if text.count("\ufffd") > content.count("\ufffd".encode()):
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        raise UserError(f"{path}, line {line}: a character cannot be decoded. Save it as CSV UTF-8")
    return text


def from_delimited(path: Path, text: str, header_line: int, delimiter: str) -> Grid:
    lines = _delimited_lines(path, text, header_line, delimiter)
    header = next(lines).cells
    return Grid("", header, _body(header, lines))


def is_workbook(opening: bytes) -> bool:
    """Or another Office file, which `from_workbook` then names as such."""
    return opening.startswith(archive.MAGIC)


def from_workbook(path: Path, content: bytes, is_header: IsHeader) -> list[Grid]:
    """The sheets that have such a header."""
    grids = []
    for title, lines in _sheets(path, content):
        for position, line in enumerate(lines):
            if is_header(set(map(column_name, line.cells))):
                grids.append(Grid(title, line.cells, list(_body(line.cells, lines[position + 1 :]))))
                break
    return grids


def _delimited_lines(path: Path, text: str, first: int, delimiter: str) -> Iterator[Line]:
    csv.field_size_limit(_CELL_CHARACTERS)
    lines = io.StringIO(text, newline=None).readlines()[first - 1 :]
    # Strict, because a quote that is never closed would swallow the rows after it.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = first
    try:
        for cells in reader:
            yield Line(number, cells)
            number = first + reader.line_num
    except csv.Error as error:
        advice = "Put the cell in quotes, and double each quote in it"
        raise UserError(f"{path}, line {number}: {error}. {advice}") from error


def _body(header: Sequence[str], lines: Iterable[Line]) -> Iterator[Line]:
    names = list(map(column_name, header))
    return (line for line in lines if any(map(str.strip, line.cells)) and list(map(column_name, line.cells)) != names)


def _sheets(path: Path, content: bytes) -> list[tuple[str, list[Line]]]:
    from openpyxl import load_workbook

    try:
        if archive.kind(content) != "xlsx":
            raise ValueError("it is no Excel workbook. Save it as .xlsx or .csv")
        with archive.reading(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # they are about what would be lost by saving
            workbook = load_workbook(archive.checked(content), read_only=True, data_only=True, keep_links=False)
            return [(sheet.title, list(_sheet_lines(sheet))) for sheet in workbook.worksheets]
    except ValueError as error:
        raise UserError(f"{path}: {error}") from error


def _sheet_lines(sheet: Any) -> Iterator[Line]:
    sheet.reset_dimensions()  # which some programs state wrongly
    for number, cells in enumerate(sheet.iter_rows(), start=1):
        texts = list(map(_cell_text, cells))
        if any(texts):
            yield Line(number, texts)


def _cell_text(cell: Any) -> str:
    """As it is shown, so that a typed "5%" is not read as 0.05."""
    from openpyxl.utils.datetime import to_excel

    from reflectnet.documents.office.cell_formats import shown

    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str | bool):
        return _ESCAPE.sub(lambda escape: _ESCAPES[escape[0]], str(value))
    number = to_excel(value) if isinstance(value, date | time | timedelta) else value
    return shown(number, cell.number_format)
