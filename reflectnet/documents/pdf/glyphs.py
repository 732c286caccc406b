"""From single characters to pieces of lines, with their accents, superscripts and struck-out words dealt with."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

import regex

from reflectnet.documents import typography
from reflectnet.documents.pdf.page import Emphasis, Piece, Rule, merged, rows_of

# TeX draws an accent as a character of its own, over or under the letter.
_SPACING = "`\xb4\u02c6^\u02dc~¯˘˙¨˚˝ˇ\xb8\u02db"
_COMBINING = "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328"
_ACCENTS = dict(zip(_SPACING, _COMBINING, strict=True))
_PLAIN = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)} | dict.fromkeys(range(32))
_LEADER = regex.compile(r"_{3,}|(?:[.·] ?){5,}|…{2,}")
# Fonts often give their hyphen, and so a minus, the soft hyphen's code. Only at a word's break is it one.
_DRAWN_SOFT_HYPHEN = regex.compile(r"(?<!\p{L})\xad|\xad(?!$)")
_RIGHT_TO_LEFT = regex.compile(r"[\p{Hebrew}\p{Arabic}]")
_NEARBY = 3  # lines
# In ems:
_SPACE = 0.17
_NARROW_GAP = 0.45
_WIDE_GAP = 0.8
_WIDEST_SPACE = 1.8  # in a justified line


class Type(NamedTuple):
    font: str
    size: float
    base: float
    quarter: int
    """How far it is turned; -1 for a slant."""
    is_bold: bool
    is_fixed: bool
    owner: int
    """The address of the text object that it is drawn by."""
    emphasis: Emphasis
    """With no underline, which is a drawing of its own."""


class Glyph(NamedTuple):
    text: str
    left: float
    right: float
    type: Type
    is_spaced: bool
    """Whether a space comes before it."""
    is_hidden: bool = False
    hidden_width: float = 0
    """Of the hidden letters that follow it."""


def pieces(glyphs: list[Glyph], level: list[Rule], upright: list[Rule], struck: list[Rule]) -> list[Piece]:
    """`struck` are a reviewer's strike-outs, which need no telling from the lines of a drawing."""
    level, upright, struck = (sorted(rules, key=lambda rule: rule.at) for rules in (level, upright, struck))
    found, lines, gap_ends = list[Piece](), list[list[list[Glyph]]](), dict[int, float]()
    for line in _lines(_accented(glyphs)):
        main = max(line, key=lambda glyph: glyph.type.size).type
        walls = [rule.at for rule in upright if rule.start < main.base - main.size / 3 < rule.end]
        lines.append(list(_stretches(_with_underscores(_without_leaders(line), level), walls)))
    for at, stretches in enumerate(lines):
        for stretch in _in_line_with(stretches, lines[max(at - _NEARBY, 0) : at + _NEARBY + 1]):
            type = max(stretch[0].type, stretch[-1].type, key=lambda type: type.size)
            strikes = _strikes(level, type, stretch, stretches) + _near(struck, type, 0.05, 0.6)
            if piece := _piece(stretch, strikes[:50], len(found)):
                _mark_emphasis(piece, stretch, _near(level, type, -0.3, 0.02)[:50])
                found.append(piece)
                if stretch[-1].hidden_width > 0:
                    gap_ends[piece.order] = stretch[-1].right + stretch[-1].hidden_width
    return _bridged(found, gap_ends) if gap_ends else found


def _bridged(found: list[Piece], gap_ends: dict[int, float]) -> list[Piece]:
    """Hidden words leave no gap between columns, so their line is joined again, with what was typed over them."""
    joined = list[Piece]()
    for row in rows_of(found):
        reach = float("-inf")
        for piece in row:
            if piece.left < reach + _WIDE_GAP * piece.size:
                joined[-1] = merged([joined[-1], piece])
            else:
                joined.append(piece)
            reach = gap_ends.get(piece.order, reach)
    return sorted(joined, key=lambda piece: piece.order)


def _accented(glyphs: list[Glyph]) -> list[Glyph]:
    glyphs, used = list(glyphs), set[int]()
    for at, accent in [(at, glyph) for at, glyph in enumerate(glyphs) if glyph.text in _ACCENTS]:
        middle = (accent.left + accent.right) / 2
        for near in (at + 1, at - 1, at + 2, at - 2):
            letter = glyphs[near] if 0 <= near < len(glyphs) and near not in used else accent
            is_under = (
                letter.left < middle < letter.right and abs(letter.type.base - accent.type.base) < letter.type.size
            )
            if is_under and letter.text not in _ACCENTS and letter.text[0].isalpha():
                text = unicodedata.normalize("NFC", letter.text.replace("\u0131", "i") + _ACCENTS[accent.text])
                before = glyphs[min(at, near) - 1]
                is_spaced = letter.is_spaced if near < at else letter.left - before.right > 0.15 * letter.type.size
                glyphs[near] = letter._replace(text=text, is_spaced=is_spaced)
                if near < at < len(glyphs) - 1:
                    glyphs[at + 1] = glyphs[at + 1]._replace(is_spaced=False)  # its distance decides
                used.add(at)
                break
    return [glyph for at, glyph in enumerate(glyphs) if at not in used]


def _lines(glyphs: list[Glyph]) -> Iterator[list[Glyph]]:
    """What was drawn in one go along one line."""
    line: list[Glyph] = []
    for glyph in glyphs:
        if line:
            if glyph.left < line[-1].left and _fill_gap(line, glyph):
                continue
            last, size = line[-1], max(line[-1].type.size, glyph.type.size)
            is_back = glyph.left < last.left - size and not _RIGHT_TO_LEFT.search(last.text + glyph.text)
            is_near = glyph.left - last.right < _WIDE_GAP * size
            is_new = is_back or last.hidden_width > 0
            if is_new or abs(glyph.type.base - last.type.base) > (0.7 if is_near else 0.1) * size:
                yield line
                line = []
        line.append(glyph)
    if line:
        yield line


def _fill_gap(line: list[Glyph], glyph: Glyph) -> bool:
    """Puts it where the line has left room for it, if it has.

    LibreOffice draws a sign that the line's font lacks, such as a minus or a ticked box, after the rest of the line.
    """
    index = bisect_left(line, (glyph.left + glyph.right) / 2, key=lambda other: other.left)
    if not 0 < index < len(line):
        return False
    before, after, slack = line[index - 1], line[index], _SPACE * glyph.type.size
    fits = before.right - slack < glyph.left and glyph.right < after.left + slack and not before.hidden_width
    if not fits or glyph.type.font == after.type.font or abs(glyph.type.base - after.type.base) > slack:
        return False
    line[index : index + 1] = glyph._replace(is_spaced=False), after._replace(is_spaced=False)  # distances decide
    return True


def _without_leaders(line: list[Glyph]) -> list[Glyph]:
    """The dots in a table of contents and the blanks of a form are gaps."""
    text = "".join(glyph.text[0] for glyph in line)
    dropped = {at for found in _LEADER.finditer(text) for at in range(*found.span())}
    return [glyph for at, glyph in enumerate(line) if at not in dropped] if dropped else line


def _with_underscores(line: list[Glyph], level: list[Rule]) -> list[Glyph]:
    """TeX draws an underscore as a short line."""
    if not line or not level:
        return line
    type = line[0].type
    short = [rule for rule in _near(level, type, -0.2, 0.06) if rule.end - rule.start < 0.7 * type.size][:50]
    filled = line[:1]
    for last, glyph in pairwise(line) if short else ():
        if any(last.right <= rule.start and rule.end <= glyph.left < last.right + type.size for rule in short):
            filled += Glyph("_", last.right, glyph.left, last.type, False), glyph._replace(is_spaced=False)
        else:
            filled.append(glyph)
    return filled if short else line


def _near(level: list[Rule], type: Type, low: float, high: float) -> list[Rule]:
    """The lines between these heights over the text's base, in ems."""
    first = bisect_left(level, type.base - high * type.size, key=lambda rule: rule.at)
    return level[first : bisect_right(level, type.base - low * type.size, key=lambda rule: rule.at)]


def _stretches(line: list[Glyph], walls: list[float]) -> Iterator[list[Glyph]]:
    """Cut at ruled lines and at wide gaps, but not at the equal spaces of a justified line."""
    cuts, gaps, is_number = [], dict[int, float](), True
    for at, (last, glyph) in enumerate(pairwise(line), start=1):
        gap = max(glyph.left - last.right, last.left - glyph.right) / max(last.type.size, glyph.type.size)
        is_number = is_number and last.text.isdigit()
        if walls and bisect_left(walls, (last.left + last.right) / 2) != bisect_left(
            walls, (glyph.left + glyph.right) / 2
        ):
            cuts.append(at)
        elif gap > _WIDE_GAP or (is_number and gap > 0.5 and not glyph.type.is_fixed):
            gaps[at] = gap
    spaces = Counter(round(gap, 1) for at, gap in gaps.items() if gap < _WIDEST_SPACE and line[at].text.islower())
    cuts += [at for at, gap in gaps.items() if spaces[round(gap, 1)] < 2]
    for start, end in pairwise([0, *sorted(cuts), len(line)]):
        if end > start:
            yield line[start:end]


def _in_line_with(stretches: list[list[Glyph]], lines: list[list[list[Glyph]]]) -> Iterator[list[Glyph]]:
    """A column's widest cell nearly touches the next. It is cut where a wide gap ends or starts in the lines around."""
    gaps = [pair for line in lines for pair in pairwise(line)]
    starts, ends = {round(after[0].left) for _, after in gaps}, {round(before[-1].right) for before, _ in gaps}
    for stretch in stretches:
        cuts = [
            at
            for at, (last, glyph) in enumerate(pairwise(stretch) if gaps else (), start=1)
            if glyph.left - last.right > _NARROW_GAP * glyph.type.size
            and not glyph.type.is_fixed
            and (round(glyph.left) in starts or round(last.right) in ends)
        ]
        yield from (stretch[start:end] for start, end in pairwise([0, *cuts, len(stretch)]))


def _piece(glyphs: list[Glyph], strikes: list[Rule], order: int) -> Piece | None:
    types = [(type, len(list(run))) for type, run in groupby(glyph.type for glyph in glyphs)]
    sizes = Counter[float]()
    for type, count in types:
        sizes[type.size] += count
    main = next(type for type, _ in types if type.size == max(sizes, key=lambda size: (sizes[size] * size**2, size)))
    left, right = min(glyph.left for glyph in glyphs), max(glyph.right for glyph in glyphs)
    runs, last, is_spaced = list[tuple[str, bool]](), glyphs[0], False
    squeeze = 0.0
    for glyph in glyphs:
        gap = glyph.left - last.right if glyph is not last else 0
        is_spaced |= glyph.is_spaced or gap - squeeze > _SPACE * main.size
        squeeze = min(max(gap, -0.04 * main.size), 0)  # condensed type has narrower spaces too
        if not strikes or not any(rule.start < (glyph.left + glyph.right) / 2 < rule.end for rule in strikes):
            is_raised = glyph.type.size < 0.92 * main.size and main.base - glyph.type.base > 0.15 * main.size
            if is_spaced and runs:
                runs.append((" ", is_raised and runs[-1][1]))
            runs.append((glyph.text, is_raised))
            is_spaced = False
        last = glyph
    text = typography.joined(runs).translate(_PLAIN).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if not (text := _DRAWN_SOFT_HYPHEN.sub("-", " ".join(text.split()))):
        return None
    is_bold = main.is_bold or any(type.is_bold for type, _ in types)
    is_bold = is_bold and all(glyph.type.is_bold for glyph in glyphs if glyph.text.isalpha())
    letters = (glyph for glyph in glyphs if glyph.text.isalpha())
    bold_length = sum(1 for _ in takewhile(lambda glyph: glyph.type.is_bold, letters))
    is_fixed = all(type.is_fixed for type, _ in types)
    return Piece(text, left, right, main.base, main.size, is_bold, is_fixed, order, bold_length=bold_length)


def _mark_emphasis(piece: Piece, glyphs: list[Glyph], below: list[Rule]) -> None:
    """`below` are the lines just under the text. One that goes on past it is a border, and no underline."""
    underlines = [
        rule for rule in below if glyphs[0].left - piece.size < rule.start and rule.end < piece.right + piece.size
    ]

    def emphasis_of(glyph: Glyph) -> Emphasis:
        # A browser breaks the line around a letter's tail.
        if underlines and any(rule.start < glyph.right + 1 and glyph.left - 1 < rule.end for rule in underlines):
            return glyph.type.emphasis._replace(is_underlined=True)
        return glyph.type.emphasis

    for emphasis, letters in groupby((glyph for glyph in glyphs if glyph.text.isalpha()), emphasis_of):
        piece.emphasis, piece.emphasis_length = emphasis, sum(len(glyph.text.translate(_PLAIN)) for glyph in letters)
        break


def _strikes(level: list[Rule], type: Type, glyphs: list[Glyph], line: list[list[Glyph]]) -> list[Rule]:
    """The lines through the middle of these letters, or of all their line. One that goes on is a drawing's."""
    strikes = []
    for rule in _near(level, type, 0.15, 0.45):
        for first, last in ((glyphs[0], glyphs[-1]), (line[0][0], line[-1][-1])):
            shorter, longer = sorted([first.left - rule.start, rule.end - last.right])  # by which it overshoots
            if shorter < 0.6 * type.size and longer < 2 * type.size:
                strikes.append(rule)
    return strikes
