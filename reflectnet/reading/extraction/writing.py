"""A table as a file, and the care that it replaces nobody's work."""

import csv
import hashlib
import json
import os
import re
import stat
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from reflectnet.datasets import review
from reflectnet.datasets.review import Row
from reflectnet.errors import UserError
from reflectnet.reading.extraction import workbook
from reflectnet.reading.extraction.cells import Cell, Table
from reflectnet.system.files import check_output, whole

_ENDINGS = (".xlsx", ".csv", ".jsonl")
_UNWRITABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")  # XML lacks these, or spreadsheets change them
_LONGEST_TEXT = 32_000  # UTF-16 units. Excel's cells hold 32,767
_CSV_HEADER = "\ufeff" + ",".join(Row._fields)


def check_ending(path: Path) -> None:
    if path.suffix.lower() not in _ENDINGS:
        raise UserError(f"{path}: a table's name must end in {', '.join(_ENDINGS[:-1])} or {_ENDINGS[-1]}")


def check(path: Path, inputs: Iterable[Path], file_count: int, question_count: int, force: bool) -> None:
    """Refuse what could not be written, or would destroy something."""
    if path.suffix.lower() == ".xlsx" and file_count * (question_count + 1) > workbook.MAX_LINKS:
        raise UserError(
            f"{path}: the table would have more cells than the {workbook.MAX_LINKS:,} that Excel can link. "
            "Name a .csv or .jsonl file, or ask fewer at once"
        )
    check_output(path, filter(os.path.exists, inputs), force=True)
    if not force and not may_replace(path):
        raise UserError(
            f"{path} has been edited, is read-only, or is no table of extract's. "
            "Name another file to write, or replace it with --force"
        )


def may_replace(path: Path) -> bool:
    """Whether nothing would be lost: there is no file, or an empty one, or a table just as it was written."""
    if not path.exists() or not path.stat().st_size:
        return True
    if not path.stat().st_mode & stat.S_IWUSR:
        return False
    try:
        match path.suffix.lower():
            case ".xlsx":
                return workbook.is_as_written(path)
            case ".csv":
                return _is_csv_as_written(path)
        return _is_json_as_written(path)
    except (ValueError, csv.Error):
        return False


def write(path: Path, table: Table) -> None:
    cells = [replace(cell, file=_from_folder(cell.file, path.parent)) for cell in table.cells]
    with whole(path) as draft:
        match path.suffix.lower():
            case ".xlsx":
                file_notes = [_writable(row[0].file_note) for row in table.rows]
                workbook.write(draft, list(_rows(cells)), file_notes)
            case ".csv":
                _write_csv(draft, _rows(cells))
            case _:
                with draft.open("w", encoding="ascii", newline="\n") as stream:
                    stream.writelines(_json_line(cell.to_dict()) for cell in cells)


def _from_folder(name: str, folder: Path) -> str:
    """A table is a labels file once it is reviewed, and there a relative name starts from the file's folder."""
    real_folder = folder.resolve()
    if Path(name).is_absolute() or real_folder == Path.cwd():
        return name
    path = Path(name).parent.resolve() / Path(name).name
    is_nearby = path.parts[:2] == real_folder.parts[:2]
    return os.path.relpath(path, real_folder) if is_nearby else str(path)


def _rows(cells: Sequence[Cell]) -> Iterator[Row]:
    for cell in cells:
        row = Row(*map(_writable, cell.to_row()))
        yield row._replace(checksum=review.checksum(row.shown))


def _writable(text: str) -> str:
    text = text.encode(errors="backslashreplace").decode()  # a file's name may not be UTF-8
    text = _UNWRITABLE.sub(" ", text.replace("\r\n", "\n")).strip()
    return text.encode("utf-16-le")[: 2 * _LONGEST_TEXT].decode("utf-16-le", errors="ignore")


def _write_csv(path: Path, rows: Iterable[Row]) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        stream.write(f"{_CSV_HEADER}\r\n")  # without the byte-order mark, Excel takes it for a legacy encoding
        csv.writer(stream, quoting=csv.QUOTE_ALL).writerows(map(_csv_cells, rows))


def _csv_cells(row: Row) -> list[str]:
    """The checksum is the last. It goes on to cover the whole row, as a person may type in any column."""
    *cells, checksum = map(review.guarded, row)
    return [*cells, checksum + _digest(cells)]


def _json_line(fields: dict[str, Any]) -> str:
    return json.dumps(fields | {"checksum": _digest(fields)}) + "\n"


def _is_csv_as_written(path: Path) -> bool:
    with path.open(encoding="utf-8") as stream:
        if stream.readline(len(_CSV_HEADER) + 1) != f"{_CSV_HEADER}\n":
            return False
        return all(checksum.endswith(_digest(cells)) for *cells, checksum in csv.reader(stream))


def _is_json_as_written(path: Path) -> bool:
    with path.open("rb") as stream:
        records = map(json.loads, stream)
        return all(isinstance(fields, dict) and fields.pop("checksum", None) == _digest(fields) for fields in records)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:8]
