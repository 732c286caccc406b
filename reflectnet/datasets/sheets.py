"""Questions in CSV, TSV or Excel, as spreadsheets and data frames save them."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from reflectnet.datasets import grids, review
from reflectnet.datasets.grids import Grid
from reflectnet.documents.decoding import decode
from reflectnet.errors import UserError

HEADER_BYTES = 2**16  # within which the header must stand
_SOURCES = {"file", "context", "passage", "text"}
_LISTS = {"also_evidence", "also_files", "starts"}
_ANSWER = re.compile(r"answers?(?:_text)?(?:[_.]?\d+)?")
_ARRAY = re.compile(r"array\((\[.*?\]),\s*dtype=\w+\)", re.DOTALL)  # as a data frame prints a list within a cell


def header(opening: bytes) -> tuple[int, str | None] | None:
    """The line that names a question column and a column for its source, and the delimiter there.

    A workbook has no delimiter, and its header is looked for once it is unpacked.
    """
    return (1, None) if grids.is_workbook(opening) else grids.find_header(decode(opening), _is_header)


def rows(path: Path, content: bytes, first: int, delimiter: str | None) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each row below the header on line `first`, with the line that it starts on.

    Of a table from `extract`, only the rows that a person has reviewed.
    """
    found = _grids(path, content, first, delimiter)
    if any(map(review.is_details, found)):
        yield from review.labels(path, found)
        return
    with_questions = [grid for grid in found if _is_header(set(grid.names))]
    if len(with_questions) != 1:
        how_many = "several sheets have" if with_questions else "no sheet has"
        raise UserError(f"{path}: {how_many} the columns question and file. Keep the questions on one such sheet")
    [grid] = with_questions
    names = grid.names
    for line in grid.body:
        try:
            yield line.number, _fields(names, line.cells)
        except ValueError as error:
            raise UserError(f"{path}, line {line.number}: {error}") from error


def extracted_rows(path: Path) -> dict[int, review.Row] | None:
    """By line, if the file is a sheet that `extract` wrote."""
    with path.open("rb") as stream:
        found_header = header(stream.read(HEADER_BYTES))
    found = _grids(path, path.read_bytes(), *found_header) if found_header else []
    details = next(filter(review.is_details, found), None)
    return review.rows_of(details) if details else None


def _grids(path: Path, content: bytes, first: int, delimiter: str | None) -> list[Grid]:
    if delimiter is None:
        return grids.from_workbook(path, content, lambda names: _is_header(names) or "file" in names)
    return [grids.from_delimited(path, grids.text_of(path, content), first, delimiter)]


def _is_header(names: set[str]) -> bool:
    return "question" in names and not names.isdisjoint(_SOURCES)


def _fields(names: list[str], cells: list[str]) -> dict[str, Any]:
    """Each column of answers adds alternatives. With such a column, empty cells mean that there is no answer."""
    last_named = max(column for column, name in enumerate(names) if name)
    if any(map(str.strip, cells[last_named + 1 :])):
        raise ValueError("the row has more cells than the header. Put a cell that holds the delimiter in quotes")
    fields: dict[str, Any] = {"answers": []} if any(map(_ANSWER.fullmatch, names)) else {}
    for name, cell in zip(names, cells, strict=False):
        if not cell.strip():
            continue
        if _ANSWER.fullmatch(name):
            value = _literal(cell.strip())
            fields["answers"] += value if isinstance(value, list) else [value]
        elif name in fields:
            raise ValueError(f"two columns are named {name}")
        elif name in _LISTS:
            fields[name] = _literal(cell.strip())
        elif name:
            fields[name] = cell if name in _SOURCES - {"file"} else cell.strip()
    return fields


def _literal(cell: str) -> Any:
    """A list or an object, as JSON or as Python prints it; or else the text itself."""
    if cell.startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(cell, parse_float=str)
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            return json.loads(json.dumps(ast.literal_eval(_ARRAY.sub(r"\1", cell))))
    return cell
