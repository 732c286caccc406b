"""Questions in CSV or TSV, as spreadsheets and data frames save them."""

import ast
import csv
import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from reflectnet.documents.decoding import decode
from reflectnet.errors import UserError

HEADER_BYTES = 2**16  # within which the header must stand
_SOURCES = {"file", "context", "passage", "text"}
_ANSWER = re.compile(r"answers?(?:_text)?(?:[_.]?\d+)?")
_ARRAY = re.compile(r"array\((\[.*?\]),\s*dtype=\w+\)", re.DOTALL)  # as a data frame prints a list within a cell
_CELL_CHARACTERS = 2**31 - 1  # the file's own limit holds instead


def header(opening: bytes) -> tuple[int, str] | None:
    """The line that names a question column and a column for its source, and the delimiter there."""
    for number, line in enumerate(io.StringIO(decode(opening), newline=None), start=1):
        for delimiter in ",;\t|":
            names = set(map(_name, line.split(delimiter)))
            if "question" in names and names & _SOURCES:
                return number, delimiter
    return None


def rows(path: Path, content: bytes, first: int, delimiter: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each row below the header on line `first`, with the line that it starts on."""
    lines = io.StringIO(_decode(path, content), newline=None).readlines()[first - 1 :]
    csv.field_size_limit(_CELL_CHARACTERS)
    # Strict, because a quote that is never closed would swallow the rows after it.
    reader, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True), first
    try:
        names = list(map(_name, next(reader)))
        line = first + reader.line_num
        for cells in reader:
            if any(map(str.strip, cells)) and list(map(_name, cells)) != names:
                yield line, _fields(names, cells)
            line = first + reader.line_num
    except csv.Error as error:
        raise UserError(f"{path}, line {line}: {error}. Put the cell in quotes, and double each quote in it") from error
    except ValueError as error:
        raise UserError(f"{path}, line {line}: {error}") from error


def _decode(path: Path, content: bytes) -> str:
    text = decode(content)
    if text.count("\ufffd") > content.count("\ufffd".encode()):
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        raise UserError(f"{path}, line {line}: a character cannot be decoded. Save it as CSV UTF-8")
    return text


def _name(cell: str) -> str:
    return "_".join(cell.replace('"', "").lower().split())


def _fields(names: list[str], cells: list[str]) -> dict[str, Any]:
    """Each column of answers adds alternatives. With such a column, empty cells mean that there is no answer."""
    last = max(at for at, name in enumerate(names) if name)
    if any(map(str.strip, cells[last + 1 :])):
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
        elif name == "also_evidence":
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
