"""Tables whose cells are drawn with lines."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from reflectnet.documents import typography
from reflectnet.documents.grid import is_figure
from reflectnet.documents.pdf import records
from reflectnet.documents.pdf.page import Box, Piece, Rule, merged, rows_of

_SLACK = 3.0  # points by which lines may miss each other
_MAX_CELLS = 20_000  # on one page; more make graph paper

_Crossings = set[tuple[int, int]]
"""Each line's place, with each strip that it crosses."""
_Strips = dict[tuple[int, int], list[Piece]]
"""The pieces between each two upright and each two level lines, by column and row."""


class Grid(NamedTuple):
    rows: list[list[Box]]
    columns: list[tuple[float, float]]
    """The left and right of each."""
    is_ruled: bool = False


def take_tables(
    pieces: list[Piece], turned: list[Piece], level: list[Rule], upright: list[Rule]
) -> tuple[list[Piece], list[Piece], list[Grid]]:
    """The pieces and the turned pieces that are in no table, and the tables. Each leaves a piece in its place."""
    grids, taken, holders = list[Grid](), set[int](), []
    ordered = sorted(pieces + turned, key=lambda piece: piece.base)
    for across, down in _frames(_joined(level), _joined(upright)):
        xs = _distinct([rule.at for rule in down] + [min(r.start for r in across), max(r.end for r in across)])
        ys = _distinct([rule.at for rule in across] + [min(r.start for r in down), max(r.end for r in down)])
        if len(xs) < 2 or len(ys) < 2 or len(xs) * len(ys) > _MAX_CELLS:
            continue
        first, last = (bisect_left(ordered, y, key=lambda piece: piece.base) for y in (ys[0], ys[-1] + _SLACK))
        abreast = [
            piece for piece in ordered[first:last] if ys[0] < _middle(piece)[1] < ys[-1] and id(piece) not in taken
        ]
        xs = _with_stub(xs, abreast) if len(xs) > 2 else xs
        inside = [piece for piece in abreast if xs[0] < _middle(piece)[0] < xs[-1]]
        rows = _cells(inside, xs, ys, across, down)
        if _lacks_walls(rows, inside):
            continue
        rows = [[box._replace(lines=list(map(merged, rows_of(box.lines)))) for box in row] for row in rows]
        if _is_table(rows, ys[-1] - ys[0]) or _is_label(rows):
            taken |= set(map(id, inside))
            holders.append(Piece("", xs[0], xs[-1], ys[0] + 10, 10, order=inside[0].order, table=len(grids)))
            grids.append(Grid(list(records.of(rows)), list(pairwise(xs)), is_ruled=True))
    kept, aside = ([piece for piece in each if id(piece) not in taken] for each in (pieces, turned))
    return kept + holders, aside, grids


def _middle(piece: Piece) -> tuple[float, float]:
    return (piece.left + piece.right) / 2, piece.base - piece.size / 3


def _distinct(values: list[float]) -> list[float]:
    kept: list[float] = []
    for value in sorted(values):
        if not kept or value - kept[-1] > _SLACK:
            kept.append(value)
    return kept


def _joined(rules: list[Rule]) -> list[Rule]:
    """Word draws a line cell by cell."""
    places, joined = _distinct([rule.at for rule in rules]), list[Rule]()
    for at, start, end in sorted((places[bisect_right(places, rule.at) - 1], rule.start, rule.end) for rule in rules):
        if joined and joined[-1].at == at and start <= joined[-1].end + _SLACK:
            joined[-1].end = max(joined[-1].end, end)
        else:
            joined.append(Rule(at, start, end))
    return joined


def _frames(level: list[Rule], upright: list[Rule]) -> Iterator[tuple[list[Rule], list[Rule]]]:
    """The level and the upright lines of each set that touch one another, the smallest set first."""
    parents = list(range(len(level) + len(upright)))

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    for number, down in enumerate(upright, start=len(level)):
        first = bisect_left(level, down.start - _SLACK, key=lambda rule: rule.at)
        for index in range(first, bisect_right(level, down.end + _SLACK, key=lambda rule: rule.at)):
            if level[index].start - _SLACK <= down.at <= level[index].end + _SLACK:
                parents[root(index)] = root(number)
    frames = defaultdict[int, tuple[list[Rule], list[Rule]]](lambda: ([], []))
    for index, rule in enumerate(level + upright):
        frames[root(index)][index >= len(level)].append(rule)
    yield from sorted(filter(all, frames.values()), key=lambda frame: frame[0][-1].at - frame[0][0].at)


def _cells(
    pieces: list[Piece], xs: list[float], ys: list[float], across: list[Rule], down: list[Rule]
) -> list[list[Box]]:
    """A cell reaches to the right and downwards until it meets a line."""
    floors, walls = _crossed(across, ys, xs), _crossed(down, xs, ys)
    strips = defaultdict[tuple[int, int], list[Piece]](list)  # by column and row
    for piece in pieces:
        x, y = _middle(piece)
        strips[bisect_left(xs, x) - 1, bisect_left(ys, y) - 1].append(piece)
    walls |= _implied_walls(strips, xs, floors, walls)
    floors |= _implied_floors(strips, xs, floors, walls)
    width, height = len(xs) - 1, len(ys) - 1
    owners, rows = dict[tuple[int, int], Box](), list[list[Box]]()
    for y in range(height):
        rows.append([])
        for x in (x for x in range(width) if (x, y) not in owners):
            right = next((at for at in range(x + 1, width) if (at, y) in walls or (at, y) in owners), width)
            bottom = next(
                (at for at in range(y + 1, height) if any((at, i) in floors for i in range(x, right))), height
            )
            rows[-1].append(box := Box([], right - x, bottom - y, xs[right] - xs[x]))
            owners |= {(column, row): box for column in range(x, right) for row in range(y, bottom)}
    for strip, lines in strips.items():
        owners[strip].lines.extend(lines)
    return rows


def _with_stub(xs: list[float], abreast: list[Piece]) -> list[float]:
    """The edges of the columns, with one more for labels that stand outside a grid of figures, one to a row."""
    lines = [row for row in rows_of(abreast) if any(xs[0] < piece.left < xs[1] for piece in row)]
    labels, figure_count = [], 0
    for row in lines:
        first = next(index for index, piece in enumerate(row) if xs[0] < piece.left)
        figure_count += is_figure(row[first].text)
        if first and row[first - 1].right < xs[0] + _SLACK and not row[first - 1].text[0].islower():
            labels.append(row[first - 1])
    if min(len(labels), figure_count) < max(2, len(lines) - 2, 0.7 * len(lines)):
        return xs
    return [min(label.left for label in labels) - 1, *xs]


def _implied_walls(strips: _Strips, xs: list[float], floors: _Crossings, walls: _Crossings) -> _Crossings:
    """A shaded header often has no lines between its cells. Texts that keep to their own columns are not one cell."""
    implied = set()
    for (x, y), (next_x, next_y) in pairwise(sorted(strips, key=lambda strip: strip[::-1])):
        if y != next_y or any((between, y) in walls for between in range(x + 1, next_x + 1)):
            continue
        right, left = max(line.right for line in strips[x, y]), min(line.left for line in strips[next_x, y])
        edges = [between for between in range(x + 1, next_x + 1) if right < xs[between] < left]
        if edges and not _is_mark(strips[x, y][0]):
            is_at_left_edge = left - xs[edges[-1]] < strips[next_x, y][0].size
            implied.add((edges[-1] if is_at_left_edge else edges[0], y))
    # Two tall cells are apart all the way up, though the line between them stops short.
    implied |= {(x, y - 1) for x, y in walls if y and (y, x - 1) not in floors and (y, x) not in floors}
    return implied


def _implied_floors(
    strips: _Strips,
    xs: list[float],
    floors: _Crossings,
    walls: _Crossings,
) -> _Crossings:
    """Labels often have no lines between them, though the cells beside them do. A merged cell's text is wrapped."""
    bases, implied = defaultdict[int, list[tuple[int, float]]](list), set()
    for (x, y), lines in strips.items():
        bases[y] += [(x, line.base) for line in lines]

    def is_level(x: int, y: int) -> bool:
        others = (base for column, base in bases[y] if column != x and (y, column) in floors)
        return any(abs(strips[x, y][0].base - base) < 1.5 for base in others)

    for (x, y), lines in strips.items():
        if (
            (y, x) in floors
            or not (above := strips.get((x, y - 1)))
            or typography.runs_on(above[-1].text, lines[0].text)
        ):
            continue
        is_open = (x, y) not in walls and x == 0
        had_room = records.had_room(above[-1], lines[0], xs[x + 1] - xs[x])
        is_apart = lines[0].base - above[-1].base > 1.4 * lines[0].size
        if (is_open or is_level(x, y)) and (had_room or is_apart) and len(lines) + len(above) <= 4:
            implied.add((y, x))
    return implied


def _lacks_walls(rows: list[list[Box]], pieces: list[Piece]) -> bool:
    """Whether its cells hold columns of their own. Then the lines only frame a table, which its gaps tell better."""
    line_count, figure_rows = len(rows_of(pieces)), 0
    for box in (box for row in rows for box in row):
        lines = [[piece for piece in line if not _is_mark(piece)] for line in rows_of(box.lines)]
        figure_rows += sum(sum(is_figure(piece.text) for piece in line) > 1 for line in lines)
        if sum(len(line) > 1 for line in lines) >= max(3, 0.4 * line_count):
            return True
    return figure_rows >= max(2, 0.2 * line_count)


def _is_mark(piece: Piece) -> bool:
    """A bullet, an item's number or a currency's sign."""
    return not any(map(str.isalnum, piece.text)) or (len(piece.text) < 5 and bool(typography.item(f"{piece.text} A")))


def _crossed(rules: list[Rule], places: list[float], others: list[float]) -> _Crossings:
    """Each line's place, with each of the strips between `others` that it crosses."""
    middles = [(one + other) / 2 for one, other in pairwise(others)]
    return {
        (bisect_right(places, rule.at) - 1, strip)
        for rule in rules
        for strip in range(bisect_left(middles, rule.start), bisect_right(middles, rule.end))
    }


def _is_table(rows: list[list[Box]], height: float) -> bool:
    """Not a chart's grid, nor the frame and column rules of a newsletter."""
    filled = [count for row in rows if (count := sum(bool(box.lines) for box in row))]
    wide = [count for count in filled if count > 1]
    lines = [line for row in rows for box in row for line in box.lines]
    is_wordy = sum(line.text.count(" ") > 3 for line in lines) > len(lines) * 0.7
    is_page = len(wide) == 1 and height > 300 and is_wordy
    return bool(wide) and not is_page and sum(filled) > sum(map(len, rows)) / 8


def _is_label(rows: list[list[Box]]) -> bool:
    """A few words on several lines in a box of their own, as in a diagram, which must not be read across."""
    box = rows[0][0]
    is_one_box = len(rows) == len(rows[0]) == 1
    return is_one_box and 1 < len(box.lines) < 5 and box.width < 12 * box.lines[0].size
