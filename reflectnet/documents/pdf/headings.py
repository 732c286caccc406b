"""Which paragraphs are headings, by their type, and how far each one reaches.

A citation that names the wrong section is a wrong answer, so a section ends wherever its reach is in doubt.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from reflectnet.documents import typography
from reflectnet.documents.parts import Part, Table
from reflectnet.documents.pdf import emphasised
from reflectnet.documents.pdf.flow import LARGER, Block, Style
from reflectnet.documents.pdf.page import Page
from reflectnet.documents.text import ends_sentence

_TITLE = 0  # its level
_SECTION_NUMBER = re.compile(r"(\d{1,2}(\.\d{1,2})*)\.? ")
_NO_SUBJECT = re.compile(  # an address, an aside, a date or a version
    r"(https?:|www\.|\S+@)\S+|\(.*\)|(\d{1,2} )?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|spring|summer|fall"
    r"|autumn|winter)[a-z]{0,6}\.?( \d{1,2})?,? \d{4}|(version|rev(ision)?\.?|v) ?\d[\d.]*",
    re.IGNORECASE,
)
_CLAUSE_TITLE = re.compile(r"\d{1,2}\. ([^\s.]+ ){0,6}[A-Z][^\s.]+\.")  # its full stop ends no sentence
_CONTENTS = re.compile(r"(table of )?contents:?", re.IGNORECASE)
_RUN_IN = re.compile(r"(?!(?i:please )?(?i:note|important|warning|caution|tip|example)\b)[A-Z][^:.]{2,60}(?=[:.])")
_ITALIC_DEPTH = 5  # levels
_MAX_LINES = 3
_COVER_WORDS = 80
_PROSE_CHARACTERS = 80
_IMPRINT_WORDS, _IMPRINT_GAP = 40, 8  # ems
_SMALL_PRINT = 0.85  # of the usual size


class _Look(NamedTuple):
    size: float
    is_bold: bool
    is_centred: bool


class _Section(NamedTuple):
    level: int
    block: Block
    is_leaf: bool
    """Whether no other heading stands under it."""


def outlined(blocks: list[Block], asides: list[list[Block]], style: Style, pages: list[Page]) -> Iterator[Part | Table]:
    """The main text, and then each sidebar, which stands under no heading of the main text but the title."""
    outliner = _Outliner(style)
    yield from outliner.main(blocks, pages)
    for aside in asides:
        yield from outliner.aside(aside)


class _Outliner:
    def __init__(self, style: Style) -> None:
        self._style, self._sections = style, list[_Section]()
        self._bold_level = self._level_of(style.size)
        self._has_run_ins = False  # whether the open section began with a paragraph that has a bold label
        self._heading_colours = set[int]()

    def main(self, blocks: list[Block], pages: list[Page]) -> Iterator[Part | Table]:
        blocks = list(self._with_run_in_clauses(self._with_headings(blocks)))
        emphases = (self._style.emphasis_of(block.lines[0].piece) for block in blocks if _is_heading(block))
        self._heading_colours = {emphasis.colour for emphasis in emphases if emphasis} - {self._style.emphasis.colour}
        are_slides = all(page.width > page.height for page in pages)
        cover_end = _cover_end(blocks)
        title = self._title(blocks, cover_end)
        counts = Counter(_look(block) for block in blocks if _is_heading(block))
        page_tops = (block for above, block in pairwise(blocks) if block.page != above.page)
        top_counts = Counter(_look(block) for block in page_tops if _is_heading(block))
        opening_end, imprint_start = cover_end or _opening_end(blocks), self._imprint_start(blocks)
        for index, block in enumerate(blocks):
            if index and index == cover_end:
                yield from self._end(_TITLE)
            is_new_page = index > 0 and block.page != blocks[index - 1].page
            if is_new_page and are_slides:
                yield from self._end(_TITLE)
            elif is_new_page and any(page.has_hidden_text for page in pages[blocks[index - 1].page - 1 : block.page]):
                yield from self._end(_TITLE + 1)  # a heading may be among what was cut off
            elif is_new_page and self._is_in_contents():
                yield from self._end(self._sections[-1].level)
            # Headings that each start a page are the outermost, though some display type is larger.
            is_chapter = _is_heading(block) and top_counts[_look(block)] >= max(3, 0.7 * counts[_look(block)])
            if index == imprint_start or is_chapter:
                yield from self._end(_TITLE + 1)
            if isinstance(block.part, Part) and _is_heading(block):
                is_unique = counts[_look(block)] == 1
                is_followed = index + 1 < len(blocks) and _is_heading(blocks[index + 1])
                is_subtitle = index < opening_end and is_unique and (is_followed or _look(block).is_centred)
                if index == title:
                    yield from self._open(block._replace(part=block.part._replace(level=_TITLE)), is_leaf=False)
                elif index < cover_end or is_subtitle:
                    yield block.part._replace(kind="paragraph")
                else:
                    yield from self._open(block, is_leaf=is_unique or bool(_CONTENTS.fullmatch(block.part.text)))
            else:
                yield from self._add(block, is_first=index > 0 and _is_heading(blocks[index - 1]))

    def aside(self, blocks: list[Block]) -> Iterator[Part | Table]:
        yield from self._end(_TITLE + 1)
        for block in self._with_headings(blocks):
            yield from self._open(block, is_leaf=True) if _is_heading(block) else [block.part]

    def _open(self, block: Block, is_leaf: bool) -> Iterator[Part]:
        assert isinstance(block.part, Part)
        if self._sections and (self._sections[-1].is_leaf or _is_unnumbered_peer(self._sections[-1].block, block)):
            yield from self._end(self._sections[-1].level)
        self._sections = [section for section in self._sections if section.level < block.part.level]
        self._sections.append(_Section(block.part.level, block, is_leaf))
        yield block.part

    def _add(self, block: Block, is_first: bool) -> Iterator[Part | Table]:
        """Text that looks like the open heading may be its peer, though it is no heading."""
        label = _bold_label(block)
        self._has_run_ins = bool(label) if is_first else self._has_run_ins
        if not is_first and self._is_coloured_as_heading(block):
            yield from self._end(self._bold_level)
        if self._sections and isinstance(block.part, Part) and block.part.kind == "paragraph":
            section, first = self._sections[-1], block.lines[0].piece
            is_alike = label.isupper() == _text(section.block).isupper()
            if label and section.level >= self._bold_level and is_alike and not self._has_run_ins:
                yield from self._end(section.level)
            elif peer := self._emphasised_peer(block):
                yield from self._end(peer.level)
            elif not is_first and len(block.lines) <= _MAX_LINES and not ends_sentence(block.part.text):
                peers = [other for other in self._sections if _look(other.block)[:2] == _look(block)[:2]]
                is_styled = self._is_larger(first.size) or all(line.piece.is_bold for line in block.lines)
                if is_styled and peers and peers[-1].level != _TITLE:
                    yield from self._end(peers[-1].level)
        yield block.part

    def _is_coloured_as_heading(self, block: Block) -> bool:
        """Of a numbered line, such as "E. Policies", whose weight or length keeps it from being one."""
        text, emphases = _text(block), [self._style.emphasis_of(line.piece) for line in block.lines]
        if not typography.item(text)[:1].isalnum() or ends_sentence(text) or len(emphases) > _MAX_LINES:
            return False
        return all(emphasis and emphasis.colour in self._heading_colours for emphasis in emphases)

    def _emphasised_peer(self, block: Block) -> _Section | None:
        """The open section whose heading is marked by the emphasis that this block's label, or its only line, has."""
        first, label = block.lines[0].piece, _RUN_IN.match(_text(block))
        is_label = label is not None and sum(map(str.isalpha, label[0])) == first.emphasis_length
        is_line = len(block.lines) == 1 and self._style.emphasis_of(first) and typography.could_be_heading(first.text)
        if not (is_label or is_line):
            return None
        for section in reversed(self._sections):
            heading = section.block.lines[0].piece
            if (
                section.level >= self._bold_level
                and not heading.is_bold
                and self._style.emphasis_of(heading) == first.emphasis
            ):
                return section
        return None

    def _end(self, level: int) -> Iterator[Part]:
        self._sections = [section for section in self._sections if section.level < level]
        yield Part("heading", "", level)

    def _is_in_contents(self) -> bool:
        return bool(self._sections and _CONTENTS.fullmatch(_text(self._sections[-1].block)))

    def _is_larger(self, size: float) -> bool:
        return round(size * 2) / 2 > LARGER * self._style.size

    def _level_of(self, size: float) -> int:
        """Larger type is further out. Ten levels apart leaves room for the depths of section numbers."""
        return 1 + 10 * sum(self._is_larger(other) and other > round(size * 2) / 2 for other in self._style.sizes)

    def _with_headings(self, blocks: list[Block]) -> list[Block]:
        faint = {index for index in range(len(blocks) - 1) if self._stands_out_over_prose(*blocks[index : index + 2])}
        faint = faint if len(faint) > 1 else set()
        by_emphasis = emphasised.headings(blocks, self._style) - faint
        marked: list[Block] = []
        for index, block in enumerate(blocks):
            if marked and _is_heading(marked[-1]) and self._goes_on(marked[-1], block):
                above = marked.pop()
                assert isinstance(above.part, Part)
                part = above.part._replace(text=f"{_text(above)} {_text(block)}")
                marked.append(Block(part, above.page, above.lines + block.lines))
            elif isinstance(block.part, Part) and (
                self._looks_like_heading(block)
                or index in faint
                or (index in by_emphasis and not _NO_SUBJECT.fullmatch(block.part.text))
            ):
                text, first = block.part.text.removeprefix("- "), block.lines[0].piece
                number = _SECTION_NUMBER.match(text)
                level = self._level_of(first.size) + (number[1].count(".") if number else 0)
                # Italics rank below bold type. A colour or an underline may not, so it ends a bold heading's reach.
                level += _ITALIC_DEPTH if index in by_emphasis and first.emphasis.is_italic else 0
                marked.append(
                    block._replace(part=block.part._replace(kind="heading", text=text, level=level, turns=()))
                )
            else:
                marked.append(block)
        return marked

    def _with_run_in_clauses(self, blocks: list[Block]) -> Iterator[Block]:
        """Where some clauses' bold titles stand alone, those that start their paragraph are headings too."""
        has_clauses = any(_is_heading(block) and _CLAUSE_TITLE.fullmatch(_text(block)) for block in blocks)
        for block in blocks:
            title = _CLAUSE_TITLE.match(_text(block)) if has_clauses and not _is_heading(block) else None
            if not title or not isinstance(block.part, Part) or not _is_bold_start(title[0], block):
                yield block
                continue
            start = title.end() + 1
            turns = [(offset - start, place) for offset, place in block.part.turns if offset >= start]
            yield block._replace(part=Part("heading", title[0], self._bold_level, block.part.place))
            yield block._replace(part=block.part._replace(kind="paragraph", text=block.part.text[start:], turns=turns))

    def _looks_like_heading(self, block: Block) -> bool:
        text, lines = _text(block), block.lines
        if len(lines) > _MAX_LINES or not any(map(str.isalpha, text)) or _NO_SUBJECT.fullmatch(text):
            return False
        if any(line.is_tabular for line in lines) or ("://" in text and not lines[0].piece.is_bold):
            return False
        is_bold, has_bullet = all(line.piece.is_bold for line in lines), text.startswith("- ")
        if not self._is_larger(lines[0].piece.size):
            is_small = lines[0].piece.size < _SMALL_PRINT * self._style.size
            title = text.removesuffix(".") if _CLAUSE_TITLE.fullmatch(text) else text
            return is_bold and not has_bullet and not is_small and typography.could_be_heading(title)
        is_statement = ends_sentence(text) and not text.endswith("?")
        return typography.fits_heading(text) and (lines[0].piece.is_bold or not (is_statement or has_bullet))

    def _stands_out_over_prose(self, block: Block, following: Block) -> bool:
        """Whether it is a line in capitals, or in type a little larger than the prose under it."""
        text = _text(block)
        if len(block.lines) != 1 or block.lines[0].is_tabular or len(_text(following)) <= _PROSE_CHARACTERS:
            return False
        size = block.lines[0].piece.size
        is_larger = size > 1.04 * max(self._style.size, following.lines[0].piece.size)
        is_capitals = (
            text.isupper() and len(text) > 3 and size > 0.95 * self._style.size and not _text(following).isupper()
        )
        is_named = text[0].isalpha() and not any(map(str.isdigit, text))
        return (is_larger or is_capitals) and is_named and typography.could_be_heading(text)

    def _goes_on(self, heading: Block, block: Block) -> bool:
        """A title is broken where it looks best, and not where its line is full."""
        if not block.lines or _look(heading)[:2] != _look(block)[:2] or len(heading.lines + block.lines) > _MAX_LINES:
            return False
        above, line = heading.lines[-1], block.lines[0]
        is_close = above.region == line.region and line.piece.base - above.piece.base < 1.45 * line.piece.size
        is_display = self._is_larger(line.piece.size) or (_look(heading).is_centred and _look(block).is_centred)
        text = _text(block)
        is_new = (
            typography.item(text)
            or _SECTION_NUMBER.match(text)
            or (typography.is_labelled(text) and not text.endswith(":"))
            or line.is_tabular
            or "://" in text
        )
        return is_close and is_display and not is_new and typography.fits_heading(f"{_text(heading)} {text}")

    def _title(self, blocks: list[Block], cover_end: int) -> int | None:
        """The index of the largest heading at the document's start, unless later ones look the same or are larger."""
        opening_end = cover_end or _opening_end(blocks)
        opening = [index for index in range(opening_end) if _is_heading(blocks[index])]
        if not opening:
            return None
        index = max(opening, key=lambda index: _look(blocks[index]).size)
        look = _look(blocks[index])
        others = [_look(block) for block in blocks[cover_end or index + 1 :] if _is_heading(block)]
        is_alone = all(other != look and other.size <= look.size for other in others)
        is_marked = look.is_centred or self._is_larger(look.size)
        is_section = _SECTION_NUMBER.match(_text(blocks[index])) or _CONTENTS.fullmatch(_text(blocks[index]))
        return index if cover_end or (is_alone and is_marked and not is_section) else None

    def _imprint_start(self, blocks: list[Block]) -> int:
        """Small print after the last section, or a few words far below it, are no part of it."""
        start, word_count, is_small = len(blocks), 0, True
        for index in range(len(blocks) - 1, 0, -1):
            above, block = blocks[index - 1 : index + 1]
            if not block.lines or _is_heading(block) or _is_heading(above):
                break
            first = block.lines[0].piece
            word_count += len(_text(block).split())
            is_small &= first.size < _SMALL_PRINT * self._style.size
            if not is_small and word_count > _IMPRINT_WORDS:
                break
            if is_small or (above.lines and first.base - above.lines[-1].piece.base > _IMPRINT_GAP * first.size):
                start = index
        return start


def _text(block: Block) -> str:
    return block.part.text if isinstance(block.part, Part) else ""


def _is_heading(block: Block) -> bool:
    return isinstance(block.part, Part) and block.part.kind == "heading"


def _look(block: Block) -> _Look:
    line = block.lines[0]
    is_bold = line.piece.is_bold or (_is_heading(block) and line.piece.bold_length > 0)
    return _Look(round(line.piece.size * 2) / 2, is_bold, line.is_centred)


def _bold_label(block: Block) -> str:
    """Such as "Grading", of a paragraph that starts with that in bold and a colon."""
    label = _RUN_IN.match(_text(block))
    return label[0] if label and _is_bold_start(label[0], block) else ""


def _is_bold_start(text: str, block: Block) -> bool:
    """Whether that much of the block's start is bold, and no more."""
    return sum(map(str.isalpha, text)) == block.lines[0].piece.bold_length


def _is_unnumbered_peer(heading: Block, following: Block) -> bool:
    """A section number makes "2.1" a level deeper, but not under a heading of its type that has no number."""
    is_numbered = _SECTION_NUMBER.match(_text(following)) and not _SECTION_NUMBER.match(_text(heading))
    return bool(is_numbered) and _look(heading) == _look(following)


def _cover_end(blocks: list[Block]) -> int:
    """How many blocks are on a cover page; 0 if the first page is none."""
    end = next((index for index, block in enumerate(blocks) if block.page != blocks[0].page), 0)
    is_brief = sum(len(_text(block).split()) for block in blocks[:end]) < _COVER_WORDS
    is_whole = all(block.lines and block.lines[-1].page == block.page for block in blocks[:end])
    looks = Counter(_look(block) for block in blocks[:end] if _is_heading(block))
    later_looks = {_look(block) for block in blocks[end:] if _is_heading(block)}
    has_sections = max(looks.values(), default=0) > 3 or any(
        _is_heading(block) and _look(block) in later_looks and len(_text(following)) > _PROSE_CHARACTERS
        for block, following in pairwise(blocks[:end])
    )
    return end if is_brief and is_whole and not has_sections else 0


def _opening_end(blocks: list[Block]) -> int:
    """How many blocks come before the first table or prose, on the first page."""
    for index, block in enumerate(blocks):
        is_prose = len(_text(block)) > _PROSE_CHARACTERS and not _is_heading(block)
        if is_prose or not block.lines or block.page != blocks[0].page:
            return index
    return len(blocks)
