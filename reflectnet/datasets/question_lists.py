"""A list of questions with no files or answers: one a line, or a sheet's question column."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from reflectnet.datasets import grids
from reflectnet.datasets.grids import Grid
from reflectnet.documents import formats
from reflectnet.errors import UserError

MAX_QUESTIONS = 1000
_MAX_BYTES = 20 * 10**6
_COLUMNS = ("question", "questions")
_NO_DELIMITER = "\x1f"
_LAYOUTS = "Give a text file with one question a line, or a sheet with a column named question"


def read(path: Path) -> list[str]:
    try:
        with path.open("rb") as stream:
            content = stream.read(_MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}. {_LAYOUTS}") from error
    if len(content) > _MAX_BYTES:
        raise UserError(f"{path}: over the limit of {_MAX_BYTES // 10**6} MB. {_LAYOUTS}")
    return distinct(_texts(path, content), str(path))


def distinct(texts: Iterable[str], source: str) -> list[str]:
    """Each on one line, once, in order. A rule or a code fence that was copied along is no question."""
    lines = (" ".join(unicodedata.normalize("NFC", text).split()) for text in texts)
    questions = list(dict.fromkeys(line for line in lines if re.search(r"\w", line) and not line.startswith("```")))
    if not questions:
        raise UserError(f"{source} holds no question")
    if len(questions) > MAX_QUESTIONS:
        raise UserError(f"{source} holds {len(questions):,} questions, and the limit is {MAX_QUESTIONS:,}. Split it")
    return questions


def _texts(path: Path, content: bytes) -> list[str]:
    if grids.is_workbook(content):
        return _column(path, grids.from_workbook(path, content, _is_header))
    format = formats.of_name(path.name)
    if content.startswith((b"%PDF-", b"{")) or format not in (None, "text", "markdown", "csv", "tsv"):
        raise UserError(f"{path} is no list of questions. {_LAYOUTS}")
    text = grids.text_of(path, content)
    if "\0" in text:
        raise UserError(f"{path} is a binary file. {_LAYOUTS}")
    lines = re.split(r"\r\n?|\n", text)
    is_sheet = format in ("csv", "tsv")
    # Only a sheet can have a title above its header. In a text file, those lines would be questions.
    first_filled = next((number for number, line in enumerate(lines, 1) if line.strip()), 0)
    header = grids.find_header(text if is_sheet else "\n".join(lines[:first_filled]), _is_header)
    if not header:
        return _column(path, []) if is_sheet else lines
    number, delimiter = header
    if delimiter not in lines[number - 1]:  # with one column, a comma is part of the question
        delimiter = _NO_DELIMITER
    return _column(path, [grids.from_delimited(path, text, number, delimiter)])


def _is_header(names: set[str]) -> bool:
    return not names.isdisjoint(_COLUMNS)


def _column(path: Path, found: list[Grid]) -> list[str]:
    """Of the first sheet that has one."""
    if not found:
        raise UserError(f"{path} has no column named question. Put that word above the questions")
    grid = found[0]
    column = next(number for number, name in enumerate(grid.names) if name in _COLUMNS)
    questions = []
    for line in grid.body:
        if not grid.title and any(map(str.strip, line.cells[len(grid.header) :])):
            advice = "Put a question that holds the delimiter in quotes"
            raise UserError(f"{path}, line {line.number}: the row has more cells than the header. {advice}")
        questions += line.cells[column : column + 1]
    return questions
