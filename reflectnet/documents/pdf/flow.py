"""From lines and tables in reading order to paragraphs, lists and tables, which may run on over a page's end."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from reflectnet.documents import typography
from reflectnet.documents.document import Place
from reflectnet.documents.grid import is_figure
from reflectnet.documents.parts import Cell, Part, Table
from reflectnet.documents.pdf import records
from reflectnet.documents.pdf.hyphens import Joiner
from reflectnet.documents.pdf.page import Box, Emphasis, Piece, Row, merged
from reflectnet.documents.pdf.ruled import Grid
from reflectnet.documents.text import ends_sentence

LARGER = 1.12
"""How many times the usual size a heading's type is, at the least."""
_CLAUSE_NUMBER = re.compile(r"(\d{1,2}(\.\d{1,2})+|(ARTICLE|SECTION) [\dIVX.]+) [A-Z\"\u201c]")
_INLINE_ITEM = re.compile(r"\S \([a-z]{1,3}\) ")
_NARROWEST_PAGE, _NARROWEST_COLUMN = 26, 14  # ems; lines that are all shorter were not wrapped


class Line(NamedTuple):
    piece: Piece
    page: int
    region: int
    room: float
    """Between its end and its column's."""
    fill: float
    """The share of its column that it reaches across."""
    indent: float
    is_tabular: bool
    """Whether wide gaps part it as they do a table's row, or an entry in a table of contents."""

    @property
    def is_centred(self) -> bool:
        return self.indent > 2 * self.piece.size and abs(self.indent - self.room) < 3 * self.piece.size


class Placed(NamedTuple):
    grid: Grid
    page: int
    region: int


class Block(NamedTuple):
    part: Part | Table
    page: int
    lines: list[Line]
    """None of a table."""


@dataclass
class _Paragraph:
    lines: list[Line]
    notes: list["_Paragraph"] = field(default_factory=list)
    """Footnotes that stood between its lines."""


def measured(rows: list[Row], page: int, region: int, is_column: bool, widest: float) -> list[Line]:
    """A line for each row. `is_column` if the page has others. `widest` is the most room that a line has."""
    if not rows:
        return []
    pieces = list(map(merged, rows))
    left, right = min(piece.left for piece in pieces), max(piece.right for piece in pieces)
    right = max(right, left + min(widest, (_NARROWEST_COLUMN if is_column else _NARROWEST_PAGE) * pieces[0].size))
    lines = []
    for row, piece in zip(rows, pieces, strict=True):
        is_tabular = len(row) > 2 or (len(row) == 2 and row[-1].text.isdigit())
        fill = (piece.right - left) / (right - left)
        lines.append(Line(piece, page, region, right - piece.right, fill, piece.left - left, is_tabular))
    return lines


class Style:
    """The document's usual size of type and distance between lines, and how it spells its words."""

    def __init__(self, items: list[Line | Placed]) -> None:
        lines = [item for item in items if isinstance(item, Line)]
        grids = [item.grid for item in items if isinstance(item, Placed)]
        cells = [line for grid in grids for row in grid.rows for box in row for line in box.lines]
        self.joiner = Joiner(piece.text for piece in (*(line.piece for line in lines), *cells))
        self.sizes, drops = Counter[float](), Counter[float]()
        emphases = Counter[Emphasis]()
        for line in lines:
            self.sizes[round(line.piece.size * 2) / 2] += len(line.piece.text)
            emphases[line.piece.emphasis] += line.piece.emphasis_length
        for above, line in pairwise(lines):
            if above.region == line.region and above.fill > 0.4 and line.piece.text[0].islower():
                drops[round(_drop(above, line), 1)] += 1
        self.size = max(self.sizes, key=self.sizes.__getitem__, default=10)
        self.emphasis = max(emphases, key=emphases.__getitem__, default=Emphasis())
        self.leading = max(drops, key=drops.__getitem__, default=1.25)
        self.is_typeset = sum(line.piece.is_fixed for line in lines) < 0.7 * len(lines)
        """Whether letters of one width mark code. A typewriter has no others."""

    def is_usual_size(self, piece: Piece) -> bool:
        return 0.95 * self.size < round(piece.size * 2) / 2 <= LARGER * self.size

    def emphasis_of(self, piece: Piece) -> Emphasis | None:
        """What sets all of its letters apart from the usual text, if anything does."""
        is_apart = piece.emphasis != self.emphasis and piece.emphasis_length >= sum(map(str.isalpha, piece.text)) > 0
        return piece.emphasis if is_apart else None


def blocks(items: list[Line | Placed], style: Style) -> list[Block]:
    found = []
    for group in _grouped(items, style):
        if isinstance(group, _Paragraph):
            paragraphs = (paragraph.lines for paragraph in (group, *group.notes))
            found += [Block(_part(lines, style), lines[0].page, lines) for lines in paragraphs]
        else:
            found.append(Block(_table(group, style.joiner), group[0].page, []))
    return found


def _drop(above: Line, line: Line) -> float:
    return (line.piece.base - above.piece.base) / max(line.piece.size, above.piece.size)


def _grouped(items: list[Line | Placed], style: Style) -> list[_Paragraph | list[Placed]]:
    blocks: list[_Paragraph | list[Placed]] = []
    for item in items:
        last = blocks[-1] if blocks else None
        if isinstance(item, Placed):
            if isinstance(last, list) and _table_goes_on(last[0], last[-1], item):
                last.append(item)
            elif len(blocks) > 1 and isinstance(table := blocks[-2], list) and (note := _note_row(table, last, item)):
                table += note, item
                blocks.pop()
            else:
                blocks.append([item])
        elif isinstance(last, _Paragraph) and last.lines[-1].region == item.region:
            if _goes_on(last.lines, item, style):
                last.lines.append(item)
            else:
                blocks.append(_Paragraph([item]))
        else:
            _turn(blocks, item, style)
    return blocks


def _turn(blocks: list[_Paragraph | list[Placed]], line: Line, style: Style) -> None:
    """Adds the first line of a column or page, which may go on with the paragraph above the footnotes."""
    notes: list[_Paragraph] = []
    is_heading = line.piece.size > LARGER * style.size and line.piece.text[0].isupper()
    for block in [] if is_heading else blocks[:-12:-1]:
        if not isinstance(block, _Paragraph):
            break
        above = block.lines[-1]
        if above.piece.size < 0.95 * line.piece.size and above.page >= line.page - 1:
            notes.insert(0, block)
            continue
        if above.page >= line.page - 1 and above.region != line.region and _runs_over(block.lines, line.piece):
            block.lines.append(line)
            block.notes += notes
            del blocks[len(blocks) - len(notes) :]
            return
        break
    blocks.append(_Paragraph([line]))


def _runs_over(lines: list[Line], piece: Piece) -> bool:
    """Whether the paragraph that ends a column goes on with the first line of the next."""
    above = lines[-1]
    if not _is_alike(above.piece, piece):
        return False
    if _is_cut(above.piece, piece):
        return True
    if _opens(piece) or above.piece.text.count(" ") < 3:
        return False
    return len(lines) > 1 and _is_full(above, piece) if ends_sentence(above.piece.text) else above.fill > 0.6


def _is_full(line: Line, following: Piece) -> bool:
    """Whether the next word had no room on it."""
    word = following.width * (len(following.text.partition(" ")[0]) + 1) / len(following.text)
    return line.room < word + following.size


def _is_narrowed(lines: list[Line], following: Piece) -> bool:
    """Whether it is prose whose last line is as full as those above it, as beside a picture."""
    if len(lines) < 2 or not _reads_as_prose(" ".join(line.piece.text for line in lines[-3:])):
        return False
    least_room = min(line.room for line in lines[-4:])
    last = lines[-1]._replace(room=lines[-1].room - least_room)
    return last.fill > 0.3 and _is_full(last, following) and not _opens(following)


def _is_alike(above: Piece, piece: Piece) -> bool:
    if abs(above.size - piece.size) > 0.1 * piece.size:
        return False
    return above.is_bold == piece.is_bold or _is_cut(above, piece)


def _is_cut(above: Piece, piece: Piece) -> bool:
    return typography.runs_on(above.text, piece.text)


def _opens(piece: Piece) -> bool:
    return bool(typography.item(piece.text) or typography.is_labelled(piece.text) or _CLAUSE_NUMBER.match(piece.text))


def _goes_on(lines: list[Line], line: Line, style: Style) -> bool:
    above, piece, drop = lines[-1], line.piece, _drop(lines[-1], line)
    if above.piece.is_fixed and piece.is_fixed and style.is_typeset:
        return drop < 1.6
    is_cut, is_ended = _is_cut(above.piece, piece), ends_sentence(above.piece.text)
    is_narrowed = not is_ended and _is_narrowed(lines, piece)
    is_full = is_narrowed or _is_full(above, piece)
    is_broken_off = is_cut and not is_ended and (above.fill > 0.6 or is_narrowed)
    if drop > max(style.leading * 1.22, 1.35) and not (is_broken_off and drop < 2.8):
        return False
    if not _is_alike(above.piece, piece) and not (
        is_full and not is_ended and abs(above.piece.size - piece.size) < 1.5
    ):
        return False
    if is_ended and _CLAUSE_NUMBER.match(piece.text):
        return False
    if is_cut:
        return not (is_ended and above.fill < 0.5 and not typography.is_unfinished(above.piece.text))
    if _parts_a_title(lines, line, style, is_full):
        return False
    in_item = bool(typography.item(lines[0].piece.text))
    if item := typography.item(piece.text):  # "room / 12. The" and "by / A. Smith" only look like items
        is_wrapped = is_full and len(lines) > 1 and not is_ended and not above.piece.text.endswith((":", ";"))
        is_inline = abs(piece.left - above.piece.left) < 1 and any(
            _INLINE_ITEM.search(line.piece.text) for line in lines[-5:]
        )
        return is_wrapped and (not in_item or (is_inline and item.startswith("("))) and not item.startswith("-")
    if is_full and not is_ended and len(lines) > 1 and piece.text[0].islower():
        return True
    if typography.is_labelled(piece.text) and (not is_full or is_ended or typography.is_labelled(above.piece.text)):
        return False
    if piece.size > LARGER * style.size and not is_ended:  # a title is broken where it looks best
        return above.fill > 0.6
    if is_ended:
        is_indented = piece.left > above.piece.left + piece.size / 2 and not (in_item and len(lines) == 1)
        is_outdented = in_item and piece.left < lines[0].piece.left + piece.size / 3 and not is_full
        return (is_full or above.fill > 0.85) and not is_indented and not is_outdented
    if in_item and not is_full:
        return piece.left > lines[0].piece.left + piece.size / 3
    return is_full or (above.fill > 0.55 and not above.piece.text.endswith(":") and _reads_as_prose(above.piece.text))


def _parts_a_title(lines: list[Line], line: Line, style: Style, is_full: bool) -> bool:
    """Whether an emphasis sets this line, or the one above, apart as a title. `is_full` is of the one above."""
    above, piece = lines[-1].piece, line.piece
    if style.emphasis_of(above) == style.emphasis_of(piece):
        return False
    if len(lines) == 1 and not is_full and style.emphasis_of(above):
        return typography.could_be_heading(above.text)
    return bool(style.emphasis_of(piece)) and ends_sentence(above.text) and typography.could_be_heading(piece.text)


def _reads_as_prose(text: str) -> bool:
    words = text.split()
    return sum(word[0].islower() for word in words) > max(2, len(words) / 2)


def _part(lines: list[Line], style: Style) -> Part:
    pieces, place = [line.piece for line in lines], Place(page=lines[0].page)
    is_code = style.is_typeset and all(piece.is_fixed for piece in pieces)
    texts = [piece.text for piece in pieces]
    item = "" if is_code else typography.item(texts[0])
    texts[0] = item or texts[0]
    texts = [f"{text}\n" for text in texts[:-1]] + texts[-1:] if is_code else _ended(texts, style.joiner)
    turns, length = [], 0
    for (above, line), text in zip(pairwise(lines), texts, strict=False):
        length += len(text)
        if line.page != above.page:
            turns.append((length, Place(page=line.page)))
    text = "".join(texts)
    return Part("code" if is_code else "list" if item else "paragraph", text, place=place, turns=turns)


def _ended(texts: list[str], joiner: Joiner) -> list[str]:
    return [joiner.ending(text, following) for text, following in pairwise(texts)] + texts[-1:]


def _table_goes_on(top: Placed, above: Placed, table: Placed) -> bool:
    """On the next page, or in the next column, with the same columns of its own."""
    if table.region == above.region or table.page > above.page + 1 or not _have_same_columns(above.grid, table.grid):
        return False
    first, header = _first_row(table.grid), _first_row(top.grid)
    if all(line.is_bold for line in first) and [line.text for line in first] != [line.text for line in header]:
        return not first  # it has a header of its own
    return True


def _have_same_columns(grid: Grid, other: Grid) -> bool:
    ours, theirs = ([left - columns[0][0] for left, _ in columns] for columns in (grid.columns, other.columns))
    return len(ours) == len(theirs) and all(abs(one - two) < 40 for one, two in zip(ours, theirs, strict=True))


def _first_row(grid: Grid) -> list[Piece]:
    return [line for box in grid.rows[0] for line in box.lines]


def _note_row(table: list[Placed], between: _Paragraph | list[Placed] | None, rest: Placed) -> Placed | None:
    """The paragraph as a row across a ruled table, if the rows after it go on under the table's header."""
    if not isinstance(between, _Paragraph) or not rest.grid.is_ruled or table[-1].region != rest.region:
        return None
    note, header, first = [line.piece for line in between.lines], _first_row(table[0].grid), _first_row(rest.grid)
    if not _have_same_columns(table[-1].grid, rest.grid) or not records.goes_on_after(note, header, first):
        return None
    return rest._replace(grid=rest.grid._replace(rows=[[Box(note, len(rest.grid.columns))]]))


def _table(pieces: list[Placed], joiner: Joiner) -> Table:
    rows, places = list[list[Cell]](), list[Place]()
    for grid, page, _ in pieces:
        found = [
            [Cell(_cell_text([line.text for line in box.lines], joiner), box.columns, box.rows) for box in row]
            for row in grid.rows
        ]
        repeated = next((at for at, (one, other) in enumerate(zip(rows, found, strict=False)) if one != other), 0)
        found = found[repeated:]
        if rows and _is_rest(found[0], rows[-1]):
            rest = zip(rows[-1], found.pop(0), strict=True)
            rows[-1] = [cell._replace(text=f"{cell.text} {more.text}".strip()) for cell, more in rest]
        rows += found
        places += [Place(page=page)] * len(found)
    return Table(_with_header_marked(rows, pieces[0].grid), places=places)


def _with_header_marked(rows: list[list[Cell]], grid: Grid) -> list[list[Cell]]:
    """Among words, only bold type tells a header. Figures tell more, such as how many rows it has."""
    filled = [[box.lines for box in row if box.lines] for row in grid.rows]
    is_bold = [all(line.is_bold for lines in row for line in lines) for row in filled]
    first = next((index for index, row in enumerate(filled) if len(row) > 1), 0)
    values = [cell.text for row in rows[first + 1 :] for cell in row[1:] if cell.text]
    if not is_bold[first] or all(is_bold[first:]) or 2 * sum(map(is_figure, values)) > len(values):
        return rows
    names = {cell.text for cell in rows[first] if cell.text}
    if (
        not rows[first][0].text
        or len(names) < 2
        or any(is_figure(name) or typography.is_labelled(name) for name in names)
    ):
        return rows
    marked = list(rows)
    for index, row in enumerate(rows[: len(grid.rows)]):
        if index == first or (index > first and is_bold[index] and any(cell.text in names for cell in row)):
            marked[index] = [cell._replace(is_header=True) for cell in row]
    return marked


def _cell_text(texts: list[str], joiner: Joiner) -> str:
    return "".join(_ended([typography.item(text) or text for text in texts], joiner))


def _is_rest(row: list[Cell], above: list[Cell]) -> bool:
    """Whether it is the end of a row that the page cut."""
    if len(row) != len(above) or any(cell.rows > 1 for cell in row) or any(is_figure(cell.text) for cell in row):
        return False
    return not row[0].text or (
        any(cell.text[:1].islower() and top.text[:1].isupper() for cell, top in zip(row, above, strict=True))
        and not all(cell.text for cell in row)
    )
