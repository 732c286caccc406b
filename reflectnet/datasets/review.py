"""The table that `extract` writes, and the labels that a person makes of it.

The details have a row for each file and question: they are the CSV file, and a workbook's second sheet. The overview, a
workbook's first sheet, has a row for each file. A cell becomes a label only through something that a person typed.
"""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from reflectnet.datasets.grids import Grid, column_name
from reflectnet.errors import UserError
from reflectnet.system import progress
from reflectnet.system.terminal import harmless

ANSWERED, UNSURE, NOT_FOUND, NOT_READ = "answered", "unsure", "not found", "not read"
RIGHT, ABSENT = "right", "not in the file"
"""What a reviewer may say of a cell."""
CHECKED = "checked"
"""The overview's column in which a reviewer vouches for a whole row."""

_UNSURE_MARK = f"({UNSURE})"
_WORDS_FOR_RIGHT = {RIGHT, "correct", "ok"}
_WORDS_FOR_ABSENT = {ABSENT, "not in file", NOT_FOUND}
_WORDS_FOR_CHECKED = {"yes", "y", "x", "true", "ok", CHECKED, "\u2713", "\u2714"}
_WORDS_FOR_UNCHECKED = {"", "no", "n", "false"}
_LONGEST_SHORT_ANSWER = 25  # words; a longer correction is a passage
_BETWEEN_TYPED_PARTS = re.compile(r"\s*[;\n]\s*")
_BETWEEN_GIVEN_PARTS = re.compile(r"[,;]? (?:and|or) |[,;] ")
_HOW_TO_REVIEW = f"Mark cells as {RIGHT!r} or {ABSENT!r} in the review column, or give their correction"

# A CSV cell that begins so is taken for a formula. Apostrophes count too, so that a guard can be undone.
_FORMULA = re.compile(r"""'*[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20]|'*[\t\r]""")
# Where the list separator is a semicolon, Excel overlooks the quotes, and starts new cells inside ours.
_INNER_FORMULA = re.compile(r"""(?<=[;\t\n])(?="*[=+\-@])""")


class Row(NamedTuple):
    """Of the details. The fields are the columns."""

    file: str = ""
    question: str = ""
    status: str = ""
    answer: str = ""
    best_guess: str = ""
    """Of an unsure cell. It has a column of its own, so that nobody takes it for an answer."""
    confidence: str = ""
    quote: str = ""
    citation: str = ""
    review: str = ""
    correction: str = ""
    evidence: str = ""
    """These three are the reviewer's."""
    note: str = ""
    type: str = ""
    checksum: str = ""
    """Begins with that of `shown` as it was written. It tells a person's text from the model's, on both sheets."""

    @property
    def shown(self) -> str:
        """As the overview has it. The words tell the kinds of cell apart where there is no colour."""
        if self.answer or self.status == ANSWERED:
            return self.answer
        return f"{_UNSURE_MARK} {self.best_guess}" if self.status == UNSURE else f"({self.status})"

    def is_as_written(self, shown: str) -> bool:
        return (self.checksum or checksum(self.shown)).startswith(checksum(shown))


class _Said(NamedTuple):
    """A reviewer's verdict on a cell."""

    is_right: bool = False
    correction: str = ""
    """If the cell is not right and this is empty, the file has no answer."""


class _Overview(NamedTuple):
    """A cell of the overview."""

    text: str
    is_checked: bool


def checksum(shown: str) -> str:
    """It begins with a letter, so that no spreadsheet takes it for a number."""
    # Saving may change the spacing, and openpyxl drops what looks like an escaped underscore.
    lasting = "".join(shown.split()).replace("x005F_", "")
    return "c" + hashlib.sha256(lasting.encode()).hexdigest()[:8]


def guarded(text: str) -> str:
    """For a CSV cell, which has no type that could keep it from being a formula."""
    text = _INNER_FORMULA.sub(" ", text)
    return f"'{text}" if _FORMULA.match(text) else text


def is_details(grid: Grid) -> bool:
    """Any three of its own columns will do, so that deleting some cannot turn the answers into labels."""
    names = set(grid.names)
    marks = names & {"status", "best_guess", "confidence", "citation", "checksum"}
    return {"file", "question"} <= names and len(marks) >= 3


def rows_of(details: Grid) -> dict[int, Row]:
    """By line."""
    names = details.names
    rows = {}
    for line in details.body:
        cells = line.cells if details.title else map(_unguarded, line.cells)
        fields = {name: cell.strip() for name, cell in zip(names, cells, strict=False) if name in Row._fields}
        rows[line.number] = Row(**fields)
    return rows


def labels(path: Path, grids: Sequence[Grid]) -> list[tuple[int, dict[str, Any]]]:
    """The reviewed cells as records of a labels file, each with its line in the details."""
    details, *copies = filter(is_details, grids)
    if copies:
        raise UserError(f"{path}: the sheets {details.title} and {copies[0].title} both have details. Remove one")
    rows = {line: row for line, row in rows_of(details).items() if row.status != NOT_READ}
    overview = _overview(path, [grid for grid in grids if "question" not in grid.names], list(rows.values()))
    verdicts = {}
    for line, row in rows.items():
        try:
            said = _verdict(row, overview.get((row.file, row.question)), is_workbook=bool(details.title))
        except ValueError as error:
            where = f"sheet {details.title}, row {line}" if details.title else f"line {line}"
            raise UserError(f"{path}, {where}: {error}") from error
        if said:
            verdicts[line] = said
    if not verdicts:
        or_rows = f", or type yes under {CHECKED} on the first sheet" if overview else ""
        raise UserError(
            f"{path}: no cell is reviewed, and the model's answers are no labels. {_HOW_TO_REVIEW}{or_rows}"
        )
    for notice in _notices(rows, verdicts):
        progress.note_once(harmless(f"{path}: {notice}"))
    return [(line, _record(rows[line], said)) for line, said in verdicts.items()]


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def _overview(path: Path, grids: Sequence[Grid], rows: Sequence[Row]) -> dict[tuple[str, str], _Overview]:
    """By file and question, so that rows and columns may be sorted, moved, added and deleted."""
    if not grids:
        return {}
    questions = {row.question for row in rows}
    files = {row.file for row in rows}
    grid = max(grids, key=lambda grid: len(questions.intersection(grid.header)))
    cells = {}
    named_files = set()
    for line in grid.body:
        # A row ends at its last filled cell, and an emptied cell says something.
        texts = [text.strip() for text in line.cells] + [""] * len(grid.header)
        by_name = dict(zip(grid.names, texts, strict=False))
        mark = by_name.get(CHECKED, "").lower()
        if mark not in _WORDS_FOR_CHECKED | _WORDS_FOR_UNCHECKED:
            raise UserError(f"{path}, sheet {grid.title}, row {line.number}: under {CHECKED}, type yes or nothing")
        named_files.add(by_name["file"])
        for question, text in zip(grid.header, texts, strict=False):
            cells[by_name["file"], question.strip()] = _Overview(text, mark in _WORDS_FOR_CHECKED)

    headings = {text.strip() for text in grid.header if column_name(text) not in ("", "file", CHECKED, "note")}
    for expected, found in ((questions, headings), (files, named_files - {""})):
        if expected - found and found - expected:  # so one was renamed, and its corrections would be lost
            missing = min(expected - found)
            raise UserError(f"{path}, sheet {grid.title}: {missing!r} is missing. Give it the name that it had")
    return cells


def _verdict(row: Row, overview: _Overview | None, is_workbook: bool) -> _Said | None:
    said = {_in_review_columns(row)} - {None}
    is_typed_over = not row.is_as_written(row.shown)
    # Saving a CSV file can change an answer, as "3 May" to "03-May". There it counts only if it is marked right.
    if is_typed_over and (is_workbook or _Said(is_right=True) in said):
        said = (said - {_Said(is_right=True)}) | {_typed(row.shown, row)}
    if overview and not row.is_as_written(overview.text):
        said.add(_typed(overview.text, row))
    if len(said) > 1:
        raise ValueError(f"{row.file} has two different reviews for {row.question!r}. Make them agree")
    if said:
        return said.pop()
    if row.review:
        raise ValueError(f"the answer is marked {row.review}. Give its correction, or mark it {ABSENT}")
    return _Said(is_right=True) if overview and overview.is_checked else None


def _in_review_columns(row: Row) -> _Said | None:
    review = row.review.lower()
    if review not in {"", "wrong", *_WORDS_FOR_RIGHT, *_WORDS_FOR_ABSENT}:
        raise ValueError(f"the review is {row.review!r}. Type {RIGHT} or {ABSENT}; an answer goes under correction")
    marked = _Said(is_right=True) if review in _WORDS_FOR_RIGHT else None
    if review in _WORDS_FOR_ABSENT:
        marked = _typed(ABSENT, row)
    corrected = _typed(row.correction, row) if row.correction else None
    if marked and corrected and marked != corrected:
        raise ValueError(f"the answer is marked {row.review}, and has a correction too. Remove one")
    return marked or corrected


def _typed(text: str, row: Row) -> _Said:
    """What a person means by putting this text in a cell's place."""
    text = text.removeprefix(_UNSURE_MARK).strip()
    word = text.lower().strip("()")
    if not text or word in _WORDS_FOR_ABSENT:
        return _Said(is_right=row.status == NOT_FOUND and not row.answer)
    is_given_text = text.split() == (row.answer or row.best_guess).split() and row.is_as_written(row.shown)
    return _Said(is_right=True) if is_given_text or word == RIGHT else _Said(correction=text)


def _record(row: Row, said: _Said) -> dict[str, Any]:
    record = {"question": row.question, "file": row.file}
    text = (row.answer or row.best_guess) if said.is_right else said.correction
    if not text:
        return record | {"answers": []}
    if row.type == "long_only" if said.is_right else len(text.split()) > _LONGEST_SHORT_ANSWER:
        return record | {"answers": [], "evidence": text, "also_evidence": [row.evidence]}
    if not said.is_right:
        return record | {"answers": [_BETWEEN_TYPED_PARTS.split(text)], "evidence": row.evidence}
    parts = _BETWEEN_GIVEN_PARTS.split(text) if row.type == "multi_span" else [text]
    kind = "span" if row.type == "single_span" else None  # such as a table's cell that says "No"
    return record | {"answers": [parts], "kind": kind, "evidence": row.evidence or row.quote}


def _notices(rows: Mapping[int, Row], verdicts: Mapping[int, _Said]) -> Iterator[str]:
    unreviewed = [line for line in rows if line not in verdicts]
    if unreviewed:
        yield f"{len(verdicts):,} of {len(rows):,} cells are reviewed. The others are left out"
    changed = [line for line in unreviewed if not rows[line].is_as_written(rows[line].shown)]
    if changed:
        yield f"{len(changed):,} answers were changed but not marked {RIGHT}, such as line {changed[0]}'s"
    if unreviewed and not any(said.is_right for said in verdicts.values()):
        yield "only mistakes are marked, so the model will seem always wrong. Mark the right cells too"
