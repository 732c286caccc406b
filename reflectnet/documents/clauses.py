"""Numbered clauses as sections, so that a contract's citation names its clause and no other.

Contracts seldom style their headings, or style only some. Their numbering says where each clause starts and ends.
Where a number is missing from it, the text that may be that clause's is under none.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reflectnet.documents import numbering
from reflectnet.documents.annotation import Span
from reflectnet.documents.blocks import Block, section_end
from reflectnet.documents.document import Document
from reflectnet.documents.numbering import Number, Opening

_LEGAL = re.compile(
    r"\b(shall|here(by|in|of|under|to)|part(y|ies)|agree(s|ment)?|warrant\w*|liab\w+|licen[sc]\w+|these terms"
    r"|obligations?|compl(y|iance)|laws?|breach\w*|indemni\w+|terminat(es?|ion)|written (notice|consent)"
    # A contract in plain words binds a party by name, and defines its terms. A manual says "the printer will".
    r"|(?<=[\"\u201d] )means"
    r"|(provider|supplier|customer|client|contractor|vendor|buyer|seller|tenant|landlord|company) (will|must|may))\b",
    re.IGNORECASE,
)
_SIGNING = r"IN\s+WITNESS|In\s+[Ww]itness|(?<!\S)\[?(?i:signature\s+pages?\s+(?:to\s+)?follow)"
_ATTACHED = r"(?<!\S)(?:EXHIBIT|SCHEDULE|ANNEX|APPENDIX|ATTACHMENT)\s+\"?[A-Z\d]{1,3}\b"
_ENDS_ANY_CLAUSE = re.compile(_SIGNING)
_ENDS_LAST_CLAUSE = re.compile(
    rf"{_SIGNING}|{_ATTACHED}|(?<!\S)(?:B[Yy]:|/s/|Signed\b|(?:SIGNED|AGREED|ACCEPTED|EXECUTED)\b(?! THAT))"
)
_GOES_ON = re.compile(r"\s*(\(?\w{1,4}[.)]\s|[-*•]\s|[a-z\"\u201c])")  # an item, a definition, or half a sentence
_ONLY_A_NUMBER = re.compile(r"(?i:article|section|clause|§)?\s*(\d{1,2}(?:\.\d{1,2})*)[.)]?")
_ITEM_NUMBER = re.compile(r"\d+(?:(?:\.\d+)+\.?|[.)])\s+\S")
_NEARBY = 20  # characters
_UNSTYLED_LEVEL = 10**6  # below any heading that a style makes
_CITED_DEPTH = 2  # a deeper clause with no title is an item of the one above
_SAMPLE_CHARACTERS = 600  # of a clause, in which legal words are looked for
_SHORTEST_BODY = 25  # letters; an entry in a table of contents has fewer


class _Clause(NamedTuple):
    opening: Opening
    level: int
    following: Opening | None
    """The next clause of its series."""
    is_first: bool
    is_contract: bool


class _Section(NamedTuple):
    number: Number
    level: int
    has_title: bool = False
    is_styled: bool = False


class _End(NamedTuple):
    position: int
    depth: int
    """How many levels of the clause's number hold on from there."""


def with_clauses(blocks: Sequence[Block]) -> Iterator[Block]:
    """The blocks, with each clause's number and title as a heading. An ordinary numbered list stays as it is."""
    by_block = defaultdict[int, list[_Clause]](list)
    for clause in _clauses(blocks):
        by_block[clause.opening.block_index].append(clause)
    if not by_block:
        yield from blocks
        return
    writer = _Writer()
    for block_index, block in enumerate(blocks):
        clauses = sorted(by_block.get(block_index, ()), key=lambda clause: clause.opening.start)
        starts = [*(clause.opening.start for clause in clauses), len(block.text)]
        if not clauses or block.text[: starts[0]].strip():
            yield from writer.text(block.cut(0, starts[0]))
        for clause, end in zip(clauses, starts[1:], strict=True):
            yield from writer.clause(clause, block, end)


def is_only_a_number(document: Document, span: Span) -> bool:
    """Whether the span is the number of a clause or an item, which is no amount and answers nothing."""
    number, passage = _ONLY_A_NUMBER.fullmatch(document.quote(span)), document.holder(span.start)
    if not number or not passage or passage.kind == "table":
        return False
    start = int(document.characters[span.start, 0])
    before = document.text[max(start - _NEARBY, 0) : start]
    if passage.kind == "list":
        opens_line = span.start == passage.start or before.rstrip(" \t").endswith(("\n", "\r"))
        return opens_line and bool(_ITEM_NUMBER.match(document.text, start))
    # A clause's number opens its passage, perhaps after a word such as "Section".
    opening = _ONLY_A_NUMBER.match(document.rendered(Span(passage.start, min(span.end, passage.start + 3))))
    if not opening or span.start > passage.start + 1 or opening[1] != number[1]:
        return False
    if passage.kind == "heading":
        return bool(_ITEM_NUMBER.match(document.text, start)) or document.quote(Span(*passage[:2])).isupper()
    cited = _ONLY_A_NUMBER.fullmatch(passage.headings[-1]) if passage.headings else None
    return cited is not None and cited[1] == number[1]


def _clauses(blocks: Sequence[Block]) -> Iterator[_Clause]:
    """Those of each series that is the document's own: no list, no table of contents, and within no other series."""
    taken: list[int] = []  # where each series so far starts and ends, in order
    length = max((block.end for block in blocks), default=0)
    has_outline = sum(block.kind == "heading" and bool(block.text) for block in blocks) > 2
    for members in sorted(numbering.series(blocks), key=len, reverse=True):
        first, last = (blocks[member.block_index].start + member.start for member in (members[0], members[-1]))
        place = bisect_left(taken, first)
        if len(members) < 2 or place % 2 or place != bisect_left(taken, last):
            continue
        bodies = [_body(blocks, *pair) for pair in zip(members, [*members[1:], None], strict=True)]
        is_contract = _most([bool(_LEGAL.search(body)) for body in bodies], 0.4)
        has_bodies = _most([sum(map(str.isalpha, body)) >= _SHORTEST_BODY for body in bodies], 0.5)
        is_outline = not has_outline and last - first > length / 3
        if not any(member.is_heading for member in members):
            if not (has_bodies and _are_sections(blocks, members, is_contract, is_outline)):
                continue
            members = _without_stranded(members, bodies)
        elif not is_contract:  # a list's items may happen to count on from a heading
            members = [member for member in members if member.is_heading or _stands_out(blocks, member)]
        taken[place:place] = first, last
        for member, level, following in zip(members, _levels(blocks, members), [*members[1:], None], strict=False):
            yield _Clause(member, level, following, member is members[0], is_contract)


def _without_stranded(members: list[Opening], bodies: list[str]) -> list[Opening]:
    """Text drawn from a PDF may have a page's numbers first, and then all their clauses: "4.1 4.2 4.3 The fee..."."""
    stranded = set[Opening]()
    for member, following, body in zip(members, members[1:], bodies, strict=False):
        if _ONLY_A_NUMBER.fullmatch(body.strip()) and following.number[: len(member.number)] != member.number:
            stranded |= {member, following}
    return [member for member in members if member not in stranded]


def _are_sections(blocks: Sequence[Block], members: list[Opening], is_contract: bool, is_outline: bool) -> bool:
    """Of a series that no style marks. `is_outline` if it spans much of a text that has no other headings."""
    has_titles = _most([member.title_end is not None for member in members], 0.5)
    has_levels = any(len(member.number) > 1 for member in members)
    if is_contract:
        return has_titles or has_levels or is_outline or members[0].form.word != ""
    return _most([_stands_out(blocks, member) for member in members], 0.5 if has_levels else 0.7)


def _stands_out(blocks: Sequence[Block], member: Opening) -> bool:
    """Whether it has a title that no item of a list has: under several levels, in capitals, or alone above prose."""
    text, following = blocks[member.block_index].text, blocks[member.block_index + 1 : member.block_index + 2]
    if member.title_end is None:
        return False
    if len(member.number) > 1 or member.form.word or text[member.start : member.title_end].isupper():
        return True
    is_alone = member.is_plain and not text[member.title_end :].strip()
    return is_alone and any(block.kind in ("paragraph", "table") for block in following)


def _most(facts: list[bool], share: float) -> bool:
    return sum(facts) >= share * len(facts)


def _body(blocks: Sequence[Block], member: Opening, following: Opening | None) -> str:
    """How the clause's text begins."""
    texts = []
    for block_index, block in enumerate(blocks[member.block_index : member.block_index + 3], member.block_index):
        is_last = following is not None and block_index == following.block_index
        start = (member.title_end or member.start) if block_index == member.block_index else 0
        end = following.start if following and is_last else len(block.text)
        texts.append(block.text[start : min(end, start + _SAMPLE_CHARACTERS)])
        if is_last:
            break
    return " ".join(texts)


def _levels(blocks: Sequence[Block], members: list[Opening]) -> Iterator[int]:
    """A clause that is not styled as a heading takes the level of those at its depth that are."""
    by_depth = {len(member.number): blocks[member.block_index].level for member in members if member.is_heading}
    for member in members:
        depth = len(member.number)
        if member.is_heading:
            yield blocks[member.block_index].level
        elif member.title_end is not None and depth in by_depth:
            yield max(by_depth[depth], 1)
        else:
            yield _UNSTYLED_LEVEL + depth


class _Writer:
    """Takes the text and the clauses in order, and ends each section where it ends or its reach is in doubt."""

    def __init__(self) -> None:
        self._sections: list[_Section] = []
        self._clause: _Clause | None = None
        self._has_body = False  # whether any text has followed the last clause's number, or the last heading
        self._stray_level: int | None = None  # of a heading within the clause's text

    def clause(self, clause: _Clause, block: Block, end: int) -> Iterator[Block]:
        """The block's text from the clause's number to `end`."""
        opening, number = clause.opening, clause.opening.number
        yield from self._end_before(clause)
        self._clause, self._has_body, self._stray_level = clause, False, None
        body = block.cut(opening.title_end or opening.start, end)
        if opening.is_heading or (opening.title_end and not _is_all_title(clause, body)):
            yield block.cut(opening.start, body.start - block.start)._replace(kind="heading", level=clause.level)
            self._sections.append(_Section(number, clause.level, has_title=True, is_styled=opening.is_heading))
            yield from self._body(body._replace(kind="paragraph"))
        elif len(number) > _CITED_DEPTH:
            yield from self._body(block.cut(opening.start, end))
        else:
            level = _UNSTYLED_LEVEL + len(number)
            yield Block("number", f"clause {opening.label}" if opening.label.isdigit() else opening.label, level=level)
            self._sections.append(_Section(number, level))
            yield from self._body(block.cut(opening.start, end)._replace(kind="paragraph"))
            self._has_body = len(body.text.split(maxsplit=2)) > 2  # more than "Article 4"

    def text(self, block: Block) -> Iterator[Block]:
        """A block, or the start of one, in which no clause starts."""
        if block.kind == "heading":
            self._sections = [section for section in self._sections if section.level < block.level]
            if block.text:
                self._stray_level, self._has_body = min(block.level, self._stray_level or block.level), False
            yield block
            return
        if self._sections and self._clause and self._has_body:
            yield from self._end_sections(self._sure_count(self._clause, block))
        yield from [block] if block.kind == "table" else self._body(block)

    def _end_before(self, clause: _Clause) -> Iterator[Block]:
        """Ends the sections that this clause is not within."""
        opening, number = clause.opening, clause.opening.number
        if clause.is_first:  # of another series, which may well stand under a styled heading of the last
            self._sections = [section for section in self._sections if not section.is_styled]
            yield from self._end_sections(0)
            return
        above = [section for section in self._sections if number[: len(section.number)] == section.number]
        if len(number) <= _CITED_DEPTH:  # "7.2" says all that "clause 7" would
            above = [section for section in above if section.has_title]
        yield from self._end_sections(len(above))
        # A bold line in the middle of one clause does not head the next.
        if self._stray_level and self._has_body and len(number) == 1 and opening.title_end and not opening.is_heading:
            yield section_end(self._stray_level)

    def _body(self, block: Block) -> Iterator[Block]:
        if not block.text.strip():
            return
        self._has_body = True
        if self._sections and self._clause and (early := _early_end(self._clause, block.text)):
            if block.text[: early.position].strip():
                yield block.cut(0, early.position)
            yield from self._end_sections(self._count_down_to(early.depth))
            block = block.cut(early.position, len(block.text))
        yield block

    def _sure_count(self, clause: _Clause, block: Block) -> int:
        """How many of the open sections this further text is sure to stand in."""
        opening, following = clause.opening, clause.following
        if following is None:  # nothing marks the last clause's end, but for a style's next heading
            if _GOES_ON.match(block.text):
                return len(self._sections)
            return sum(section.level < _UNSTYLED_LEVEL for section in self._sections)
        if (opening.is_heading and following.is_heading) or not numbering.skipped(opening.number, following.number):
            return len(self._sections)
        return self._count_down_to(numbering.shared_depth(opening.number, following.number))

    def _count_down_to(self, depth: int) -> int:
        return sum(len(section.number) <= depth for section in self._sections)

    def _end_sections(self, kept: int) -> Iterator[Block]:
        if ended := self._sections[kept:]:
            del self._sections[kept:]
            yield section_end(min(section.level for section in ended))


def _is_all_title(clause: _Clause, body: Block) -> bool:
    """Whether the next clause follows at once and is not within it, so that its title is all that it says."""
    following, number = clause.following, clause.opening.number
    if following is None or body.text.strip() or following.number[: len(number)] == number:
        return False
    blocks_on = following.block_index - clause.opening.block_index
    return blocks_on == 0 or (blocks_on == 1 and following.is_plain)


def _early_end(clause: _Clause, text: str) -> _End | None:
    """Where in this text the clause ends before the next starts."""
    closing = _ENDS_ANY_CLAUSE if clause.following else _ENDS_LAST_CLAUSE
    if clause.is_contract and (found := closing.search(text)):
        return _End(found.start(), 0)
    number = clause.opening.number
    if clause.following is None or not numbering.skipped(number, clause.following.number):
        return None
    # The missing clause may start at any mention of its number. Where others are styled, it opens a paragraph.
    depth = numbering.shared_depth(number, clause.following.number)
    missing = ".".join(map(str, [*number[:depth], (*number, 0)[depth] + 1]))
    mention = re.compile(rf"(?<!\S){re.escape(missing)}\b")
    found = mention.match(text) if clause.opening.is_heading else mention.search(text)
    return _End(found.start(), depth) if found else None
