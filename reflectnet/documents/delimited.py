"""CSV and TSV files. Cells are read as they are written, and rows are numbered as a spreadsheet shows them."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from io import StringIO
from itertools import chain, islice
from typing import Any

from reflectnet.documents import sheet
from reflectnet.documents.assembly import MAX_CHARACTERS, extracted
from reflectnet.documents.document import Document, Place
from reflectnet.documents.grid import is_figure
from reflectnet.documents.limits import require_elements
from reflectnet.documents.parts import Cell, Part

_DELIMITERS = "\t;,|"  # in a tie the first wins
_DECLARED = re.compile(r'"?sep=(.)"?\r?\n', re.IGNORECASE)  # as Excel reads it
_COMMENT = re.compile(r"(?:#+(?: [^\r\n]*)?|#[^\r\n,;\t|]*)?(?:\r\n?|\n)")
_QUOTED = re.compile(r'(?<![^\r\n,;\t|]) *"(?:[^"\\]|""|\\"(?![,;\t|\r\n])|\\)*+"')
_ESCAPED = re.compile(r'\\(["\\])')
_SAMPLE_CHARACTERS, _SAMPLE_ROWS = 100_000, 100
# What a line counts for in favour of a delimiter, where one that it cuts into the usual number of cells counts 1.
_RAGGED, _AS_IN_PROSE = 0.75, 0.25
_WITHOUT_HEADER = 0.3


def document(text: str, delimiter: str | None = None) -> Document:
    """`delimiter` is the one that the file's name suggests. Another is taken if it fits the rows better."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))
    text = text.removeprefix("\ufeff")
    if declared := _DECLARED.match(text):
        text, delimiter = text[declared.end() :], declared[1]
    comments = _opening_comments(text)
    if not (declared and delimiter):
        lines = _sample_lines(text[sum(map(len, comments)) :] or text)
        delimiter = max((delimiter or "") + _DELIMITERS, key=lambda candidate: _fit(lines, candidate))
    if comments and _is_header(comments[-1], text[sum(map(len, comments)) :], delimiter):
        comments.pop()
    rows = _rows(text[sum(map(len, comments)) :], delimiter, first_number=len(comments) + 1)
    remarks = [
        Part("paragraph", " ".join(line.strip(f"#\r\n{delimiter}").split()), place=Place(row=number))
        for number, line in enumerate(comments, start=1)
    ]
    return extracted(chain(remarks, sheet.parts(rows, has_header=True)))


def _opening_comments(text: str) -> list[str]:
    """The lines above the table that instruments and programs begin with "#", and the empty ones among them."""
    comments, start = list[str](), 0
    while line := _COMMENT.match(text, start):
        comments.append(line[0])
        require_elements(len(comments))
        start = line.end()
    return comments


def _is_header(comment: str, table: str, delimiter: str) -> bool:
    """Whether the last comment names the columns, as in "# of rooms,Price" or "# time,level" above rows of figures."""
    names, first = (next(_records(text[:_SAMPLE_CHARACTERS], delimiter), []) for text in (comment, table))
    return len(names) == len(first) > 1 and any(map(is_figure, first))


def _sample_lines(text: str) -> list[str]:
    """The first ones, without what is in quotation marks."""
    lines = _QUOTED.sub("text", text[:_SAMPLE_CHARACTERS]).splitlines()
    return list(islice(filter(str.strip, lines), _SAMPLE_ROWS))


def _fit(lines: list[str], delimiter: str) -> float:
    """How much these lines look as if it parts their cells. `csv.Sniffer` gives up at a title or a ragged row."""
    counts = [line.count(delimiter) for line in lines]
    if not any(counts):
        return 0
    usual = Counter(filter(None, counts)).most_common(1)[0][0]
    rivals = _DELIMITERS.replace(delimiter, "")
    fit = 0.0
    for line, count in zip(lines, counts, strict=True):
        if count:
            is_prose = delimiter in ",;" and _is_punctuation(line, delimiter, rivals)
            fit += (1 if count == usual else _RAGGED) * (_AS_IN_PROSE if is_prose else 1)
    # If another delimiter cuts its first line and the header above that, this one only occurs within cells.
    first = next(index for index, count in enumerate(counts) if count)
    lacks_header = first > 0 and any(rival in lines[first - 1] and rival in lines[first] for rival in rivals)
    return fit * (_WITHOUT_HEADER if lacks_header else 1)


def _is_punctuation(line: str, mark: str, rivals: str) -> bool:
    """Whether a space follows it each time, or it is a decimal comma in a line that something else can part."""
    decimals = len(re.findall(r"\d,(?=\d)", line)) if mark == "," and any(map(line.__contains__, rivals)) else 0
    return line.count(mark) == line.count(f"{mark} ") + decimals


def _records(text: str, delimiter: str, **options: Any) -> Iterator[list[str]]:
    return csv.reader(StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, **options)


def _rows(text: str, delimiter: str, first_number: int) -> list[sheet.Row]:
    """A quotation mark that is never closed would take in the rows after it."""

    def read(source: str, **options: Any) -> list[sheet.Row]:
        return _read(_records(source, delimiter, **options), first_number)

    try:
        return read(text, strict=True)
    except csv.Error as error:
        if '\\"' in text:  # as MySQL and PHP write a quotation mark within a cell
            with suppress(csv.Error):
                return read(_ESCAPED.sub(lambda escape: escape[1].replace('"', '""'), text), strict=True)
        if delimiter == "\t":  # such files often leave quotation marks as they are
            return read(text, quoting=csv.QUOTE_NONE)
        rows = read(text)
        if "unexpected end" in str(error):
            last = rows[-1].number if rows else first_number
            raise ValueError(f"row {last} opens a quotation mark that is never closed. Close or remove it") from error
        return rows


def _read(records: Iterator[list[str]], first_number: int) -> list[sheet.Row]:
    rows, count = [], 0
    for number, record in enumerate(records, start=first_number):
        if columns := [column for column, field in enumerate(record) if field.strip()]:
            require_elements(count := count + len(columns))
            rows.append(sheet.Row(number, columns, [Cell(" ".join(record[column].split())) for column in columns]))
    return rows
