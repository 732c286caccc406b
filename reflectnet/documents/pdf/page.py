"""What is drawn on a page, in points from its top left once its text is upright."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct

Edges = tuple[float, float, float, float]


class Emphasis(NamedTuple):
    """How letters are marked, other than by their size and weight."""

    colour: int = 0
    """As 0xRRGGBB."""
    is_italic: bool = False
    is_underlined: bool = False


class Piece(Struct, array_like=True, gc=False):
    """A stretch of a line, with no wide gap or ruled line in it."""

    text: str
    left: float
    right: float
    base: float
    """The height that its letters stand on."""
    size: float
    is_bold: bool = False
    is_fixed: bool = False
    """Whether its letters are all of one width, as in a program's text."""
    order: int = 0
    """When it was drawn."""
    table: int | None = None
    """Of a piece with no text that holds the place of a ruled table: which one."""
    bold_length: int = 0
    """How many letters it starts with in bold."""
    length: float = 0
    """Of turned text, whose other fields give only its middle."""
    height: float = 0
    """Of a cell of several lines, whose base is its middle line's: from its first line's base to its last's."""
    emphasis: Emphasis = Emphasis()
    """Of its first letter."""
    emphasis_length: int = 0
    """How many letters it starts with that have that emphasis."""

    @property
    def width(self) -> float:
        return self.right - self.left


class Rule(Struct, array_like=True, gc=False):
    """A level or upright line."""

    at: float
    start: float
    end: float


class Page(Struct, array_like=True):
    height: float
    pieces: list[Piece]
    turned: list[Piece]
    """Text that runs another way than most, such as a stamp or a narrow column's header."""
    level: list[Rule]
    upright: list[Rule]
    is_scan: bool = False
    is_garbled: bool = False
    has_hidden_text: bool = False
    width: float = 0
    """0 if it is not known."""


Row = list[Piece]


class Box(NamedTuple):
    """A cell."""

    lines: list[Piece]
    columns: int = 1
    rows: int = 1
    width: float = 0
    """Between its walls, if it has them."""


def upright_box(box: Edges, quarter: int) -> Edges:
    """Left, top, right and bottom, of a box on a page whose text is turned by so many quarters. Down is positive."""
    left, bottom, right, top = box
    if quarter <= 0:
        return left, -top, right, -bottom
    return [(bottom, left, top, right), (-right, bottom, -left, top), (-top, -right, -bottom, -left)][quarter - 1]


def rows_of(pieces: Iterable[Piece]) -> list[Row]:
    """From the top down, each from left to right."""
    rows: list[Row] = []
    for piece in sorted(pieces, key=lambda piece: piece.base):
        if rows and piece.base - rows[-1][0].base <= 0.55 * min(piece.size, rows[-1][0].size):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [sorted(row, key=lambda piece: piece.left) for row in rows]


def merged(row: Row) -> Piece:
    """One piece, in the type of the longest."""
    if len(row) == 1:
        return row[0]
    main = max(row, key=lambda piece: len(piece.text))
    is_bold = all(piece.is_bold for piece in row if any(map(str.isalpha, piece.text)))
    text, right = " ".join(piece.text for piece in row), max(piece.right for piece in row)
    whole = Piece(text, row[0].left, right, main.base, main.size, is_bold, main.is_fixed, row[0].order)
    first = next((piece for piece in row if any(map(str.isalpha, piece.text))), row[0])
    whole.bold_length, whole.emphasis, whole.emphasis_length = first.bold_length, first.emphasis, first.emphasis_length
    return whole
