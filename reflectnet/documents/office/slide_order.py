"""The order in which a slide's boxes of text are read: from the top down, but side-by-side cards one at a time."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reflectnet.documents.office.slide_shapes import Box
from reflectnet.documents.parts import Cell, Part, Table

_OVERLAP = (
    0.2  # the share of a box at each edge that may overlap a neighbour, as boxes are drawn larger than their text
)
_MAX_DEPTH = 6
_MAX_COLUMNS = 12
_MAX_CARD_LINES = 4
_LONGEST_LABEL = 60


class Block(NamedTuple):
    """A shape or a group that has text."""

    box: Box
    parts: Sequence[Part | Table]
    look: tuple[str, ...] = ()
    """The size and weight of its type."""


_Stack = list[Block]
"""The blocks that one column has in one row."""
_Row = list[_Stack]


def in_order(blocks: Sequence[Block], depth: int = 0) -> Iterator[Part | Table]:
    """The slide is cut into rows wherever a gap runs across it, and each row into columns, and so on."""
    if len(blocks) < 2 or depth == _MAX_DEPTH:
        for block in sorted(blocks, key=lambda block: (block.box.top, block.box.left)):
            yield from block.parts
        return
    for grid in _grids([_cut(row, is_across=False) for row in _cut(blocks, is_across=True)]):
        if not _has_labels_on_top(grid):
            for row in grid:
                contents = [list(in_order(stack, depth + 1)) for stack in row]
                are_cards = len(row) > 1 and len(_looks(row)) == 1 and all(map(_is_short_card, contents))
                yield from (part for content in contents for part in (_card(content) if are_cards else content))
        elif table := _as_table(grid):
            yield table
        else:
            for label in grid[0]:
                stacks = [stack for row in grid for stack in row if _is_below(stack, label)]
                yield from _card([part for stack in stacks for part in in_order(stack, depth + 1)])


def _cut(blocks: Sequence[Block], is_across: bool) -> list[_Stack]:
    def core(block: Block) -> tuple[float, float]:
        start, end = (block.box.top, block.box.bottom) if is_across else (block.box.left, block.box.right)
        margin = (end - start) * _OVERLAP if is_across else (end - start) * _OVERLAP / 2
        return start + margin, end - margin

    pieces, reached = list[_Stack](), float("-inf")
    for block in sorted(blocks, key=core):
        start, end = core(block)
        if start > reached or not pieces:
            pieces.append([])
        pieces[-1].append(block)
        reached = max(reached, end)
    return pieces


def _grids(rows: list[_Row]) -> Iterator[list[_Row]]:
    """Runs of rows that keep to the columns of their first."""
    grid: list[_Row] = []
    for row in rows:
        if grid and not _goes_on(grid, row):
            yield grid
            grid = []
        grid.append(row)
    yield grid


def _goes_on(grid: list[_Row], row: _Row) -> bool:
    labels = grid[0]
    if not 1 < len(labels) <= _MAX_COLUMNS or (len(grid) == 1 and len(row) == 1):
        return False
    if len(grid) > 1 and _looks(row) == _looks(labels) != _looks(grid[1]):  # the labels of more cards
        return False
    return all(sum(_is_below(stack, label) for label in labels) == 1 for stack in row)


def _is_below(stack: _Stack, label: _Stack) -> bool:
    (left, right), (label_left, label_right) = _sides(stack), _sides(label)
    shared = min(right, label_right) - max(left, label_left)
    return shared > _OVERLAP * min(right - left, label_right - label_left)


def _sides(stack: _Stack) -> tuple[float, float]:
    return min(block.box.left for block in stack), max(block.box.right for block in stack)


def _looks(row: _Row) -> set[tuple[str, ...]]:
    return {stack[0].look for stack in row}


def _length(stack: _Stack) -> int:
    return sum(
        len(part.text) if isinstance(part, Part) else 2 * _LONGEST_LABEL for block in stack for part in block.parts
    )


def _has_labels_on_top(grid: list[_Row]) -> bool:
    """Whether the first row is set apart from the second. In a list of labels and values, the first column is."""
    if len(grid) < 2 or len(_looks(grid[0])) > 1:
        return False
    if not all(_is_below(label, label) for label in grid[0]):  # a box with no width has nothing below it
        return False
    if any(_is_below(label, other) for label in grid[0] for other in grid[0] if other is not label):
        return False
    if _looks(grid[0]).isdisjoint(_looks(grid[1])):
        return True
    return max(map(_length, grid[0])) < min(_LONGEST_LABEL, *map(_length, grid[1]))


def _as_table(grid: list[_Row]) -> Table | None:
    """Several full rows that look alike below the labels are a table that was drawn with boxes."""
    if len(grid) < 3 or any(len(row) != len(grid[0]) or _looks(row) != _looks(grid[1]) for row in grid[1:]):
        return None
    rows = list[list[Cell]]()
    for row in grid:
        lines = [_lines([part for block in stack for part in block.parts]) for stack in row]
        if any(len(cell) != 1 for cell in lines):
            return None
        rows.append([Cell(cell[0], is_header=not rows) for cell in lines])
    return Table(rows)


def _card(content: Sequence[Part | Table]) -> Sequence[Part | Table]:
    """A short card is one row with its label as the caption, so that no passage has two cards' text."""
    lines = _lines(content)
    return [Table([list(map(Cell, lines))], caption=lines[0])] if _is_short_card(content) else content


def _is_short_card(content: Sequence[Part | Table]) -> bool:
    lines = _lines(content)
    return 1 < len(lines) <= _MAX_CARD_LINES and len(lines[0]) <= _LONGEST_LABEL


def _lines(content: Sequence[Part | Table]) -> list[str]:
    """Empty unless it is all plain paragraphs."""
    lines = [part.text for part in content if isinstance(part, Part) and part.kind == "paragraph"]
    return lines if len(lines) == len(content) else []
