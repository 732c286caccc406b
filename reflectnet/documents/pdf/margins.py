"""What is printed around the text and is no part of it: running headers and footers, page numbers and line numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise, takewhile
from statistics import median

from reflectnet.documents.pdf.page import Page, Piece, Row, merged, rows_of
from reflectnet.documents.text import ends_sentence

_NUMBER = re.compile(r"\d{1,5}")
_PAGE_NUMBER = re.compile(
    r"[-\u2013\u2014\[( ]*(?i:(?:p ?a ?g ?e|slide)(?: ?[|:])? |p\. ?)?(\d{1,4}|(?=[ivx])x{0,3}(i[xv]|v?i{0,3}))"
    r"( ?(of|/) ?\d{1,4})?(?i: ?\| ?p ?a ?g ?e)?[-\u2013\u2014\]) ]*"
)
_STAMP = re.compile(  # a page's number by name, or what a browser prints
    r"(?i:page )?\d+ ?(/|of) ?\d+|(?i:p ?a ?g ?e) ?\|? ?\d+|\d+ ?\| ?(?i:p ?a ?g ?e)"
    r"|\d{1,4}[/.-]\d\d?[/.-]\d{2,4}, \d\d?:\d\d( [AP]M)?"
)
_MARGIN = 0.15  # of the page's height
_MAX_ROWS = 6  # of a header
_TITLE_SIZE = 1.2  # times the usual one
_NEARBY = (-2, -1, 1, 2)  # odd and even pages may differ


def without_margins(pages: list[Page]) -> Iterator[list[Piece]]:
    """The pieces of each page."""
    edges, outermost = [_edges(page) for page in pages], [_outermost(page) for page in pages]
    repeats = Counter(key for sides in outermost for key in {_key(row) for rows in sides for row in rows})
    usual_size = median([piece.size for page in pages for piece in page.pieces] or [0])
    titles = set[tuple[str, int]]()
    for number, page in enumerate(pages):
        dropped = set[int]()
        for side, rows in enumerate(edges[number]):
            others = [
                (step, other)
                for step in _NEARBY
                if 0 <= number + step < len(pages)
                for other in edges[number + step][side]
            ]
            running = [row for row in rows if _is_running(row, others, len(pages))]
            # Text may come too close to a header to leave a gap. It is the same on most pages all the same.
            repeated = takewhile(lambda row: repeats[_key(row)] >= max(3, 0.6 * len(pages)), outermost[number][side])
            running += [row for row in repeated if len(row) == 1 and not _is_in_a_table(row[0], page)]
            # Large type is a title. It is read where it first stands, and again unless it stands on most pages.
            large = [row for row in running if not side and row[0].size > _TITLE_SIZE * usual_size]
            kept_titles = [row for row in large if _key(row) not in titles or repeats[_key(row)] < 0.6 * len(pages)]
            dropped |= {id(piece) for row in running if row not in kept_titles for piece in row}
            titles |= set(map(_key, large))
            dropped |= {id(piece) for row in rows[:1] for piece in (row[0], row[-1]) if _STAMP.fullmatch(piece.text)}
            named = (row for row in outermost[number][side] if _is_named_number(merged(row).text))
            dropped |= {id(piece) for row in named for piece in row}
        kept = [piece for piece in page.pieces if id(piece) not in dropped]
        numbers = _line_numbers(kept)
        yield [piece for piece in kept if id(piece) not in numbers]


def _outermost(page: Page) -> tuple[list[Row], list[Row]]:
    """The rows in the top and the bottom margin, each from the page's edge inwards."""
    rows = rows_of(page.pieces)
    top = [row for row in rows[:_MAX_ROWS] if row[0].base < _MARGIN * page.height]
    bottom = [row for row in rows[::-1][:_MAX_ROWS] if row[0].base > (1 - _MARGIN) * page.height]
    return top, bottom


def _key(row: Row) -> tuple[str, int]:
    return merged(row).text, round(row[0].base / 4)


def _is_named_number(text: str) -> bool:
    return bool(_STAMP.fullmatch(text)) and text.replace(" ", "").lower().count("page") == 1


def _edges(page: Page) -> tuple[list[Row], list[Row]]:
    """The rows at the top and at the bottom that a gap sets apart from the rest, or smaller type does."""
    rows, (top, bottom) = rows_of(page.pieces), _outermost(page)
    if len(rows) == 1:
        return ([], []) if not _PAGE_NUMBER.fullmatch(merged(rows[0]).text) else ([], bottom)
    return _set_apart(top, rows, page), _set_apart(bottom, rows[::-1], page)


def _set_apart(outer: list[Row], rows: list[Row], page: Page) -> list[Row]:
    for count in range(min(len(outer), len(rows) - 1), 0, -1):
        last, first = merged(rows[count - 1]), merged(rows[count])
        gap = abs(first.base - last.base)
        usual = min((abs(one[0].base - two[0].base) for one, two in pairwise(rows[count : count + 6])), default=0)
        is_apart = gap > max(1.7 * last.size, min(1.15 * usual, 3 * last.size))
        if is_apart or last.size < 0.95 * first.size or (_PAGE_NUMBER.fullmatch(last.text) and gap > 1.4 * last.size):
            return [row for row in outer[:count] if not _is_in_a_table(row[0], page)]
    return []


def _is_in_a_table(piece: Piece, page: Page) -> bool:
    """A table's header row is repeated on each page too."""
    walls = [rule for rule in page.upright if rule.start < piece.base < rule.end]
    ends = {round(edge) for rule in walls for edge in (rule.start, rule.end)}
    joins = [rule for rule in page.upright if rule not in walls[:50] and {round(rule.start), round(rule.end)} & ends]
    return len(walls) > 2 and (bool(joins) or walls[0].end - walls[0].start > 4 * piece.size)


def _is_running(row: Row, others: list[tuple[int, Row]], pages: int) -> bool:
    line = merged(row)
    if _PAGE_NUMBER.fullmatch(line.text) and not (len(line.text) == 4 and line.text.isdigit() and pages < 1000):
        return True
    for step, other in others:
        twin = merged(other)
        if abs(twin.base - line.base) < line.size and abs(twin.size - line.size) < 0.5:
            if _is_repeat(line.text, twin.text, step):
                return True
            # A chapter's name may change beside the page number, and change sides with it.
            ours, theirs = (_outer_numbers(each) for each in (row, other))
            if any(number + step in theirs for number in ours) and len(row) < 4:
                return True
    return False


def _is_repeat(text: str, other: str, step: int) -> bool:
    """Whether they differ in no more than a page number. "Question 4" and "Question 5" are headings, though."""
    if _NUMBER.sub("0", text) != _NUMBER.sub("0", other):
        return False
    pairs = zip(_NUMBER.findall(text), _NUMBER.findall(other), strict=True)
    steps = {int(theirs) - int(ours) for ours, theirs in pairs} - {0}
    return not steps or (steps == {step} and not re.fullmatch(r"(?!(?i:seite|p[aá]gin))[^\W\d]+:? \d+.?", text))


def _outer_numbers(row: Row) -> list[int]:
    ends = [row[0].text, row[-1].text] if len(row) > 1 else []
    return [int(found[0]) for text in ends if _PAGE_NUMBER.fullmatch(text) and (found := _NUMBER.search(text))]


def _line_numbers(pieces: list[Piece]) -> set[int]:
    """The ids of numbers that count evenly down the side of running text. A ranking's rows do not run on."""
    numbers, stacks = [piece for piece in pieces if _NUMBER.fullmatch(piece.text)], defaultdict(list)
    if len(numbers) < 3:
        return set()
    edge = float("-inf")
    for piece in sorted(numbers, key=lambda piece: piece.right):
        edge = piece.right if piece.right - edge > 1.5 * piece.size else edge
        stacks[edge].append(piece)
    found = set[int]()
    rows = rows_of(pieces)
    places = {id(piece): (number, at) for number, row in enumerate(rows) for at, piece in enumerate(row)}
    for stack in stacks.values():
        stack.sort(key=lambda piece: piece.base)
        steps = [int(below.text) - int(above.text) for above, below in pairwise(stack)]
        if len(stack) < 3 or steps[0] not in (1, 5, 10) or steps.count(steps[0]) < 0.8 * len(steps):
            continue
        own = {id(piece) for piece in stack}
        beside = [
            min(rest, key=lambda piece: min(abs(piece.left - stack[0].right), abs(piece.right - stack[0].left)))
            for row in rows[places[id(stack[0])][0] : places[id(stack[-1])][0] + 1]
            if (rest := [piece for piece in row if id(piece) not in own])
        ]
        is_off_the_lines = sum(len(rows[places[id(piece)][0]]) == 1 for piece in stack) > len(stack) / 4
        if _runs_on(beside) or (is_off_the_lines and len(stack) >= 20):
            found |= own
    return found


def _runs_on(lines: list[Piece]) -> bool:
    long = [line for line in lines if line.text.count(" ") >= 4]
    broken = sum(
        above.text.count(" ") >= 4 and not ends_sentence(above.text) and (below.text[0].islower() or "." in below.text)
        for above, below in pairwise(lines)
    )
    return len(long) >= len(lines) / 2 and broken >= max(1, len(lines) / 5)
