"""Passages that keep their place: under their headings, a list with its lead-in, a row with its table's caption."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from reflectnet.documents.annotation import Span
from reflectnet.documents.blocks import Block, RowEdges, section_end
from reflectnet.documents.clauses import with_clauses
from reflectnet.documents.document import Integers, Passage, PassageKind
from reflectnet.documents.parts import Part
from reflectnet.documents.releases import with_releases

CONTEXT_WORDS = 30
LIST_CHARACTERS = 1200  # a longer list is several passages, so that each can be ranked and read whole
_LABEL_CHARACTERS = 300
_SENTENCE_BREAK = re.compile(r"(?<=[^A-Z][.!?])\s+(?=[A-Z])")
_ANNOUNCES = re.compile(  # not "below the line" or "the following year"
    r"[:\uff1a]$|\bas follows\b|\bbelow\b(?! (the|an?|its|their|that|those|average|zero)\b| \W?\d)"
    r"|\b(the|these) following\b(?! (day|morning|night|week|month|season|year)\b)",
    re.IGNORECASE,
)


class Outline:
    """Takes a document's parts in order. Which of them are headings is settled only when it has them all."""

    def __init__(self) -> None:
        self._blocks: list[Block] = []

    @property
    def is_in_list(self) -> bool:
        return bool(self._blocks) and self._blocks[-1].kind == "list"

    def add_part(self, start: int, end: int, part: Part) -> None:
        as_read = part.text if len(part.text) == end - start else "".join([run.text for run in part.runs])
        self._blocks.append(Block(part.kind, as_read, start, part.level))

    def add_rows(self, rows: Sequence[RowEdges], has_caption: bool) -> None:
        if rows:
            self._blocks.append(Block("table", "", rows[0][0], rows=rows, has_caption=has_caption))

    def end_section(self, level: int) -> None:
        self._blocks.append(section_end(level))

    def passages(self, word_starts: Integers) -> list[Passage]:
        passages = _Passages()
        for block in with_clauses(list(with_releases(self._blocks))):
            passages.add(block)
        return passages.in_words(word_starts)


class _Heading(NamedTuple):
    level: int
    text: str
    is_read: bool = True
    """A clause's bare number is cited, but would tell the model nothing."""


class _Passages:
    """They are in characters until `in_words` is called."""

    def __init__(self) -> None:
        self._passages: list[Passage] = []
        self._above: list[_Heading] = []
        self._cited: tuple[str, ...] = ()  # the texts of those above, which all the passages of a section share
        self._read: tuple[str, ...] = ()
        self._previous = ""  # the last paragraph, if nothing has come since
        self._list_from: int | None = None  # the open list's first passage
        self._lead_in = ""

    def add(self, block: Block) -> None:
        if block.kind != "list":
            self._close_list()
        if block.kind == "list":
            self._add_item(block.start, block.end)
        elif block.kind == "table":
            self._add_rows(block)
        elif block.kind == "heading":
            self._add_heading(block)
        elif block.kind == "number":
            self._set_headings([*self._outside(block.level), _Heading(block.level, block.text, is_read=False)])
        elif block.kind == "code" and self._announcement() and block.end - self._passages[-1].start <= LIST_CHARACTERS:
            self._passages[-1] = self._passages[-1]._replace(end=block.end)
        else:
            self._add(block.start, block.end, "paragraph")
        self._previous = block.text if block.kind == "paragraph" else ""

    def in_words(self, word_starts: Integers) -> list[Passage]:
        self._close_list()
        edges = np.array([(each.start, each.end, *(each.whole or each)[:2]) for each in self._passages], np.int64)
        span = lru_cache(1)(Span)  # a table's rows share theirs
        return [
            Passage(start, end, each.kind, each.context, each.whole and span(first, last), each.headings)
            for each, (start, end, first, last) in zip(
                self._passages, word_starts.searchsorted(edges).tolist(), strict=True
            )
        ]

    def _add(
        self, start: int, end: int, kind: PassageKind, labels: Sequence[str] = (), whole: Span | None = None
    ) -> None:
        self._passages.append(Passage(start, end, kind, _context((*self._read, *labels)), whole, self._cited))

    def _add_rows(self, table: Block) -> None:
        """A sentence that announces the table stands in for a caption."""
        caption, whole = "" if table.has_caption else self._announcement(), Span(table.start, table.rows[-1][1])
        for start, end, labels in table.rows:
            self._add(start, end, "table", (caption, *labels), whole)

    def _add_heading(self, block: Block) -> None:
        above, text = self._outside(block.level), _shortened(block.text).rstrip(" -\u2013\u2014") or "-"
        is_under_title = [heading.level for heading in above] == [0] and block.level == 1
        if block.text and is_under_title and text.casefold() in above[0].text.casefold():
            above = []  # a page's title repeats its first heading, with the site's name
        self._set_headings(above)
        if block.text:
            self._add(block.start, block.end, "heading")
            self._set_headings([*above, _Heading(block.level, text)])

    def _outside(self, level: int) -> list[_Heading]:
        """The headings that one of this level stands under."""
        return [heading for heading in self._above if heading.level < level]

    def _set_headings(self, above: list[_Heading]) -> None:
        self._above = above
        self._cited = tuple(heading.text for heading in above)
        self._read = tuple(heading.text for heading in above if heading.is_read)

    def _add_item(self, start: int, end: int) -> None:
        if self._list_from is None:
            self._lead_in = self._announcement() or self._label()
            if self._lead_in:
                self._passages[-1] = self._passages[-1]._replace(end=end, kind="list")
            else:
                self._add(start, end, "list")
            self._list_from = len(self._passages) - 1
        elif end - self._passages[-1].start <= LIST_CHARACTERS:
            self._passages[-1] = self._passages[-1]._replace(end=end)
        else:
            self._add(start, end, "list", [self._lead_in])

    def _close_list(self) -> None:
        if self._list_from is not None and len(pieces := self._passages[self._list_from :]) > 1:
            whole = Span(pieces[0].start, pieces[-1].end)
            self._passages[self._list_from :] = [piece._replace(whole=whole) for piece in pieces]
        self._list_from = None

    def _announcement(self) -> str:
        """The last sentence of the paragraph just before, if it points to what comes next."""
        sentence = _SENTENCE_BREAK.split(" ".join(self._previous.rstrip()[-_LABEL_CHARACTERS:].split()))[-1]
        return sentence if _ANNOUNCES.search(sentence) else ""

    def _label(self) -> str:
        """The paragraph just before, if it is short: "To install the program", "Bring these things."."""
        return _shortened(self._previous) if len(self._previous) <= _LABEL_CHARACTERS // 2 else ""


def _shortened(text: str) -> str:
    return " ".join(text.strip()[:_LABEL_CHARACTERS].split()).replace("\xad", "")


@lru_cache(64)
def _context(labels: tuple[str, ...]) -> str:
    """The nearest labels that fit. None takes all the room."""
    kept, room = list[str](), CONTEXT_WORDS
    labels = tuple(_shortened(label).rstrip(":.") for label in labels if label)
    for at in reversed(range(len(labels))):
        if any(f" {labels[at]} " in f" {outer} " for outer in labels[:at]):  # an infobox repeats the title
            continue
        found = labels[at].split()[: CONTEXT_WORDS * 2 // 3]
        if len(found) <= room and found:
            kept.append(" ".join(found))
            room -= len(found)
    return " > ".join(reversed(kept)).encode(errors="replace").decode()
