"""From a word processor's paragraphs and tables to parts, for Word, OpenDocument and RTF alike."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from reflectnet.documents import tables, typography
from reflectnet.documents.office import typed
from reflectnet.documents.parts import Cell, Part, Table

BULLET = "-"
_BOLD_LEVEL = 11  # below the ten levels of heading that a style can give


class Run(NamedTuple):
    text: str
    is_raised: bool = False
    is_bold: bool = False


class Box(NamedTuple):
    """A table's cell, which holds paragraphs and tables."""

    content: Sequence[Part | Table]
    columns: int = 1
    rows: int = 1
    is_header: bool = False


def paragraph(runs: Sequence[Run], label: str = "", level: int | None = None) -> list[Part]:
    """`label` is its bullet or number, and `level` is that of its style, if that is a heading's.

    `typed.mended` must follow.
    """
    text = text_of_runs(runs).strip()
    if not text:
        return []
    whole = " ".join(f"{label} {text}".split())
    if level is not None and typography.fits_heading(whole):
        return [Part("heading", whole.removeprefix(f"{BULLET} "), level)]
    is_bold = all(run.is_bold for run in runs if run.text.strip())
    is_one_line = "\n" not in text and "\t" not in text.lstrip("0123456789.\t")
    if is_bold and is_one_line and typography.could_be_heading(whole) and not typography.item(whole).startswith(BULLET):
        return [Part("heading", whole, _BOLD_LEVEL)]
    return [Part("list", whole)] if label else typed.lines(text)


def table(rows: Sequence[Sequence[Box]]) -> Iterator[Part | Table]:
    """A table of one column only frames its text. A table within a cell is read after the one around it."""
    if all(len(row) < 2 for row in rows):
        yield from (part for row in rows for box in row for part in box.content)
        return
    yield Table([[Cell(text_of(box.content), box.columns, box.rows, box.is_header) for box in row] for row in rows])
    for row in rows:
        if inner := [part for box in row for part in box.content if isinstance(part, Table)]:
            yield from tables.within_row(inner, [text_of(box.content) for box in row])


def margins(content: Iterable[Part | Table]) -> Iterator[Part]:
    """Each line of the pages' headers and footers once, as a heading so that it is under no other."""
    lines = (
        " ".join(text.split())
        for part in content
        for text in ([part.text] if isinstance(part, Part) else [cell.text for row in part.rows for cell in row])
    )
    return (Part("heading", line, level=1) for line in dict.fromkeys(lines) if line)


def text_of_runs(runs: Iterable[Run]) -> str:
    return typography.joined((run.text, run.is_raised) for run in runs if run.text)


def text_of(content: Iterable[Part | Table]) -> str:
    """The paragraphs, on one line."""
    return " ".join(word for part in content if isinstance(part, Part) for word in part.text.split())
