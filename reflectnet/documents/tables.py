"""A table read by rows, each cell after its column's headers: "Plan: Team; Price: $30". Every format uses this."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import NamedTuple

from reflectnet.documents.grid import Slot, is_figure, laid_out
from reflectnet.documents.headers import Headers, count_header_rows, holds_figures, is_marked_header
from reflectnet.documents.parts import Cell, Table

_OPENING_ROWS = 12  # in which headers are looked for
_LABEL_WORDS = 15
_TOTAL = re.compile(r"(sub-?)?total\b", re.IGNORECASE)


class Entry(NamedTuple):
    cue: str
    cell: Cell
    is_repeated: bool
    """Whether the cell spans down from a row above."""


class Row(NamedTuple):
    number: int
    """Its index among the table's rows."""
    entries: list[Entry]
    """From left to right. An empty cell has no cue."""
    labels: tuple[str, ...]
    """The caption, and the title row and group row above it."""


def rows(table: Table) -> Iterator[Row]:
    """Each row that has text of its own."""
    grid = laid_out(table.rows)
    opening = list(islice(grid, _OPENING_ROWS))
    width = max((slot.end for row in opening for slot in row if slot.cell.text), default=0)
    first = next((number for number, row in enumerate(opening) if not _is_banner(row)), 0)
    last = first + count_header_rows(opening[first:])
    # In a financial statement, a label alone in its row heads a group. Among records, it is one with empty fields.
    corner = [slot.cell for slot in chain(*opening[first:last]) if slot.cell.text and not slot.start]
    is_statement = not corner or (holds_figures(opening[last:]) and not any(cell.is_header for cell in corner))

    stack, headers, title, group = list[list[Slot]](), Headers([]), "", ""
    for number, (above, row) in enumerate(pairwise(chain([[]], opening, grid))):
        own = [slot for slot in row if slot.cell.text and not slot.is_repeated]
        if not own:
            group = "" if headers else group
            continue
        if first <= number < last or (number >= last and is_marked_header(row, above)):
            stack, group = [*stack[-_OPENING_ROWS:], row], "" if headers else group
            yield Row(number, _entries(row, None), _labels(table.caption, title, group))
            continue
        if stack:
            stack, headers = [], Headers(stack)
        label = own[0].cell.text
        is_alone, is_across = width > 1 and _is_banner(row), own[0].end >= width
        if number < first:
            is_label = first < last or not is_across  # in an infobox, it is a picture's caption
        else:
            is_label = bool(headers) and (is_across or (is_statement and not is_figure(label)))
        is_label |= own[0].cell.is_header or label.endswith(":")
        if is_alone and is_label and len(label.split(maxsplit=_LABEL_WORDS)) <= _LABEL_WORDS:
            yield Row(number, _entries(row, None), _labels(table.caption, title))
            title, group = (label, "") if number < first and not title else (title, label)
            continue
        entries = _entries(row, None if is_alone and is_across else headers)
        yield Row(number, entries, _labels(table.caption, title, *headers.notes, group))
        if _TOTAL.match(label):
            group = ""


def within_row(inner: Sequence[Table], texts: Sequence[str]) -> list[Table]:
    """Tables that stand in the cells of a row with these texts. Its first text says what they are about."""
    label = next(filter(None, texts), "")
    if len(label.split(maxsplit=_LABEL_WORDS)) > _LABEL_WORDS:
        return list(inner)
    return [table._replace(caption=" > ".join(_labels(label, table.caption))) for table in inner]


def unrepeated(entries: Sequence[Entry]) -> list[Entry]:
    """For a text that cannot be added to: a cell from a row above becomes part of the next cue, if there is one."""
    kept, carried = [], ""
    for cue, cell, is_repeated in entries:
        cue = f"{carried}{cue}" if cell.text else ""
        if is_repeated:
            carried = f"{cue} {cell.text}".lstrip()
        elif cell.text:
            kept.append(Entry(cue, cell, False))
            carried = ""
    return kept


def _is_banner(row: Sequence[Slot]) -> bool:
    """Whether the row has no text but in its first cell."""
    return not any(slot.cell.text for slot in row if slot.start)


def _entries(row: Sequence[Slot], headers: Headers | None) -> list[Entry]:
    """`headers` is None for a row that is under none: a header, a label or a note."""
    entries, before, filled = list[Entry](), None, sum(bool(slot.cell.text) for slot in row)
    for slot in row:
        if headers is None and slot.is_repeated:
            continue
        if not slot.cell.text:
            entries.append(Entry("", slot.cell, False))
            continue
        header = headers.above(slot.start, slot.end) if headers else ""
        if before is None:
            separator = ""
        elif before.text.endswith(":"):
            separator = "" if not header else ";"
        else:
            is_value = headers is not None and not header and (filled == 2 or before.is_header)
            separator = ":" if is_value and not headers else ";"
        entries.append(Entry(_cue(separator, header), slot.cell, slot.is_repeated))
        before = slot.cell
    while entries and not entries[-1].cell.text:
        entries.pop()
    return entries


def _cue(separator: str, header: str) -> str:
    return f"{separator} {header}:".lstrip() if header else separator


def _labels(*labels: str) -> tuple[str, ...]:
    return tuple(filter(None, labels))
